"""Finds code that compiles here, but that a card's compiler refuses or builds differently."""
