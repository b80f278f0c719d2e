"""What the user gives a kernel: its parameters, its tensors and a reference for its outputs."""
