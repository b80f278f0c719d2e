"""A chip's numbers by their dotted names, such as `vector.add.start`."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from operator import attrgetter
from typing import Any, TypeVar

from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError, unknown

Section = TypeVar("Section")


def ranges(section: Any = Chip, prefix: str = "") -> dict[str, tuple[float, float]]:
    """The least and the most of each number that can be fitted. Counts and sizes cannot."""
    found: dict[str, tuple[float, float]] = {}
    for item in fields(section):
        if is_dataclass(item.type):
            found |= ranges(item.type, f"{prefix}{item.name}.")
        elif item.type is float:
            found[prefix + item.name] = (item.metadata["ge"], item.metadata["le"])
    return found


def require_fittable(names: Iterable[str]) -> None:
    for name in names:
        if name not in ranges():
            raise UsageError(unknown("number to fit", name, ranges()))


def estimates() -> list[str]:
    """The numbers that are our estimates. The clock, the peaks and the vector rates are
    published."""
    published = ("repeat16", "repeat32", "conflict_weight")
    return [name for name in ranges() if "." in name and not name.endswith(published)]


def value_of(chip: Chip, name: str) -> float:
    return float(attrgetter(name)(chip))


def with_values(chip: Section, values: Mapping[str, float]) -> Section:
    """A copy of a chip, or of one of its sections, with these numbers changed."""
    changed: Any = chip
    for name, value in values.items():
        head, _, rest = name.partition(".")
        new = with_values(getattr(changed, head), {rest: value}) if rest else value
        changed = replace(changed, **{head: new})
    result: Section = changed
    return result
