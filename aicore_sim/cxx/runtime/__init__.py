"""Runs a built library in a child process, and answers its calls from Python."""
