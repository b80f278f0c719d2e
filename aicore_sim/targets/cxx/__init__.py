"""Ascend C sources as targets: one entry, or a program with a `main`."""
