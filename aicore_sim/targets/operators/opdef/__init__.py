"""What an OpDef declares: an operator's tensors, their types and formats, and its attributes."""
