"""One launch from start to end, and its settings."""
