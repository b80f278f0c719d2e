"""The debugger for values. It runs a launch again, on cores that note what each call touches."""
