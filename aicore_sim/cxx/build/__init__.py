"""From Ascend C sources to a shared library, with the system's compiler."""
