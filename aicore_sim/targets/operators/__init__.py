"""Custom-operator projects: a folder with `op_host/` and `op_kernel/`."""
