"""The calls of the Cube core: the way into L1 and L0, the multiplication, and the way out."""
