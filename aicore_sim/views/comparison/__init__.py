"""Several runs side by side: how each row stands, and why it differs from the others."""
