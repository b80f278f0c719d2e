"""Edge shapes: which they are, trying a kernel on them, and the report of that."""
