"""Ascend C sources: built with the system's compiler, and run against the Python calls in `asc`."""
