"""Python files as targets: those with a `case` function, and programs that launch kernels."""
