"""The kinds of advice. Each is a function from the Evidence of a run to an Advice, or None.

A remedy looks for its fault in `evidence` and `traffic`, edits the recorded Program with
`rewriting` or `tiles`, and has `prediction` time the result.
"""
