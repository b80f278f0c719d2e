"""From Ascend C sources to a shared library, with the system's compiler.

`library` drives the steps: `preprocessor`, then `dialect` to turn Ascend C into C++, `scalar` to
add counters, and `compilation`. Beside them, `device` looks for what a card's compiler would
refuse.
"""
