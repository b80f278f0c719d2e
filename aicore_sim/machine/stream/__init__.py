"""A core's stream while it grows, and the synchronisation that the compiler adds to it."""
