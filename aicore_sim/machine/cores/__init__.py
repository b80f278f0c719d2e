"""How the cores take turns, and wait for each other."""
