"""Compiles an operator's host side, and its kernel for each choice of types and tiling key."""
