"""The library has the basic calls for sorting too, under the same names."""

from aicore_sim.asc.vector.sorting import concat, extract, sort

__all__ = ["concat", "extract", "sort"]
