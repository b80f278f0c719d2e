"""Files for other programs: JSON, Chrome traces, the profiler's CSV files and saved runs."""
