"""What a tensor's name says. The members of the list `x` are named `x[0]`, `x[1]` and so on."""

import re
from collections.abc import Mapping
from typing import Any

from aicore_sim.base.errors import UsageError

_MEMBER = re.compile(r"(\w+)\[(\d+)\]")
_MOST_MEMBERS = 1 << 16
"""How many missing members are filled in. A larger index is a typing error, and leaves a gap."""


def is_workspace(name: str) -> bool:
    """A kernel's scratch space in GM is known only by its argument's name."""
    return "workspace" in name.lower()


def split_member(name: str) -> tuple[str, int | None]:
    """Split `x[1]` into "x" and 1. For any other name, the index is None."""
    match = _MEMBER.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, None)


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each list `x` with its members `x[0]`, `x[1]` and so on."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, list):
            flat |= {f"{name}[{index}]": member for index, member in enumerate(value)}
        else:
            flat[name] = value
    return flat


def without_gaps(values: Mapping[str, Any]) -> dict[str, Any]:
    """Add None for each member that is missing before a later one."""
    members = map(split_member, values)
    earlier = (
        f"{name}[{index}]"
        for name, last in members
        for index in range(min(last or 0, _MOST_MEMBERS))
    )
    return {**dict.fromkeys(earlier), **values}


def gathered(values: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `flattened`: replace the members with their lists."""
    whole: dict[str, Any] = {}
    lists: dict[str, dict[int, Any]] = {}
    for key, value in values.items():
        name, index = split_member(key)
        if index is None:
            whole[name] = value
        else:
            lists.setdefault(name, {})[index] = value
    for name, members in lists.items():
        if name in whole or sorted(members) != list(range(len(members))):
            raise UsageError(f"give the list {name} as {name}[0], {name}[1] and so on, with no gap")
        whole[name] = [members[index] for index in sorted(members)]
    return whole
