"""The timing model against published measurements. Run `python -m benchmarks.accuracy`."""
