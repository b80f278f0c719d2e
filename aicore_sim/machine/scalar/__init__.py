"""Scalar's own reads and writes, and its data cache."""
