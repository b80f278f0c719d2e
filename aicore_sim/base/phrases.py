"""Small pieces of English that messages and reports share."""

from collections.abc import Iterable
from pathlib import PurePath


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def counted(number: float, noun: str) -> str:
    """Such as "1 core", "1,024 cores" or "0.5 seconds"."""
    return f"{number:,.12g} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """Such as "x, y and z". A name that is repeated is given once."""
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def file_and_line(file: str, line: int) -> str:
    """Such as "add.py:12", without the file's folder."""
    return f"{PurePath(file).name}:{line}"


def shape_text(shape: Iterable[int], dtype: str = "") -> str:
    """As the command line takes it: "[8,2048]", or with a type "float16[8,2048]"."""
    return f"{dtype}[{','.join(map(str, shape))}]"
