"""The memories that pipes compete for: GM with its L2 and HBM, and the banks inside a core."""
