"""From an option's text to its values."""

import re
from collections.abc import Iterable
from pathlib import Path

from aicore_sim.base.errors import UsageError
from aicore_sim.targets.arguments.tensor_files import SUFFIXES
from aicore_sim.targets.arguments.tensors import TensorSource


def named_values(option: str, items: Iterable[str] | None) -> dict[str, str]:
    """Parse the NAME=VALUE items of an option."""
    values: dict[str, str] = {}
    for item in items or ():
        name, sign, value = (part.strip() for part in item.partition("="))
        if not name or not (value or (sign and option == "--attr")):  # a string may be empty
            raise UsageError(f"{option} takes NAME=VALUE, not {item!r}")
        if name in values:
            raise UsageError(f"{option} gives {name} twice")
        values[name] = value
    return values


def split_list(option: str, text: str | None) -> list[str]:
    """Split at the commas that are not inside brackets."""
    if text is None:
        return []
    items = [item.strip() for item in re.split(r",(?![^\[(]*[\])])", text) if item.strip()]
    if not items:
        raise UsageError(f"{option} has no values")
    return items


def named_lists(option: str, items: Iterable[str] | None) -> dict[str, list[str]]:
    """Parse NAME=A,B,C items. The name of an existing file is not split at its commas."""
    return {
        name: [text]
        if text.lower().endswith(SUFFIXES) and Path(text).is_file()
        else split_list(f"{option} {name}", text)
        for name, text in named_values(option, items).items()
    }


def whole_number(option: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        hint = "; only compare takes lists" if "," in text else ""
        raise UsageError(f"{option} must be a whole number, not {text!r}{hint}") from None


def core_ranges(text: str) -> list[range]:
    """`0,4-7` as ranges."""
    ranges = []
    for item in split_list("--show-cores", text):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", item)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise UsageError(f"--show-cores takes cores and ranges such as 0,4-7, not {item!r}")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return ranges


def cycle_window(text: str) -> tuple[int | None, int | None]:
    """`START:END`, of which either may be left out."""
    match = re.fullmatch(r"(\d*):(\d*)", text.strip())
    if not match:
        raise UsageError(f"--window takes START:END in cycles, such as 0:5000, not {text!r}")
    start, end = (int(bound) if bound else None for bound in match.groups())
    if end is not None and end <= (start or 0):
        raise UsageError(f"--window {text} must end after it starts")
    return start, end


def named_tensors(option: str, items: list[str] | None) -> dict[str, TensorSource]:
    texts = named_values(option, items)
    for name, text in texts.items():
        if re.search(r"\]\s*,", text):
            raise UsageError(
                f"{option} {name} takes one tensor; only compare takes lists of inputs"
            )
    sources = {name: TensorSource.parse(text) for name, text in texts.items()}
    for name, source in sources.items():
        if source.zeros and option == "--output":
            raise UsageError(f"--output cannot fill {name}; say --input {name}=zeros")
        if source.path is None and option == "--expect":
            raise UsageError(f"{option} {name} needs a file, such as {name}.npy")
    return sources
