"""Reports of a Result: text, JSON, plots, traces and saved runs. None of them simulates."""
