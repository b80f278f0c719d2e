"""The debugger for values. It runs a launch again, on cores that note what each call touches.

`questions` drives it. `history` records the second run, `writers` and `dependence` look back
through that, `chain` answers --why, and `watch` answers --watch.
"""
