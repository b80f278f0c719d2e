"""Many launches of one kernel: sweeps, edge shapes and calibration."""
