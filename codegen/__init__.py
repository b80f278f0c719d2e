"""Writes the C++ headers, the exports of `asc` and the reference from the declarations."""
