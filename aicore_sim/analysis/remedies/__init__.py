"""The kinds of advice. Each is a function from the Evidence of a run to an Advice, or None."""
