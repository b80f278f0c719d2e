"""Finds code that the compiler here takes, and that a card's refuses or builds otherwise."""
