"""The card without its clock: GM, UB and the cores that record a Program as a kernel runs."""
