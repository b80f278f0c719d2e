"""GM and the cores' own memories: bytes, their bounds, and whether they can be trusted."""
