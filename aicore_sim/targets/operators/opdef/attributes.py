"""An operator's attributes, from the user's text to the bytes that its host side reads."""

import ast
import re
import struct
from itertools import accumulate
from typing import Any, NamedTuple

from aicore_sim.base.errors import UsageError

_LIST = "list of "
_CODES = {"int": "q", "float": "f", "bool": "?"}
_PYTHON: dict[str, type] = {"int": int, "float": float, "bool": bool, "string": str}
_WORD = 8


class AttributeDef(NamedTuple):
    name: str
    kind: str
    """int, float, bool or string, or a list of one of the first three, or a list of list of int."""
    option: int
    default: Any
    version: int = 0

    @property
    def empty(self) -> Any:
        """The value of an optional attribute that has no default."""
        return () if self.kind.startswith(_LIST) else _PYTHON[self.kind]()

    def pack(self, value: Any) -> bytes:
        """A value as the bytes that gert::RuntimeAttrs hands out. Text is parsed first."""
        return _packed(self.kind, self.typed(value))

    def typed(self, value: Any) -> Any:
        """A value in the Python type of this attribute. Text is parsed first."""
        try:
            if isinstance(value, str) and self.kind != "string":
                truths = re.sub("(?i)true|false", lambda word: word[0].capitalize(), value)
                value = ast.literal_eval(truths)
            return _typed(self.kind, value)
        except (ValueError, SyntaxError, OverflowError, struct.error):
            raise UsageError(f"the attribute {self.name} is {self.kind}, not {value!r}") from None


def pack_default(value: Any) -> bytes:
    """Pack a private attribute, whose kind is that of its default value."""
    first = next(iter(value), 0) if isinstance(value, list) else value
    (kind,) = (name for name, python in _PYTHON.items() if type(first) is python)
    return _packed(_LIST * isinstance(value, list) + kind, value)


def _typed(kind: str, value: Any) -> Any:
    if kind.startswith(_LIST):
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_typed(kind.removeprefix(_LIST), each) for each in items)
    if kind != "string":
        struct.pack("f" if kind == "float" else "q", value)  # refuses a value of another kind
    return _PYTHON[kind](value)


def _packed(kind: str, value: Any) -> bytes:
    if kind == "string":
        return f"{value}\0".encode()
    if kind in _CODES:
        return struct.pack(_CODES[kind], value).ljust(_WORD, b"\0")
    element, count = kind.removeprefix(_LIST), len(value)
    if element in _CODES:
        return struct.pack(f"Q{count}{_CODES[element]}", count, *value)
    rows = [_packed(element, each) for each in value]
    *starts, _ = accumulate(map(len, rows), initial=_WORD * (1 + count))
    return struct.pack(f"Q{count}Q", count, *starts) + b"".join(rows)
