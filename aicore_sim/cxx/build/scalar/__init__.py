"""Makes a kernel's own scalar code visible: counters on its statements, and its raw pointers."""
