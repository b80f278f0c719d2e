"""Lists of tensors. Options and reports name the members of the list `x` as `x[0]`, `x[1]`..."""

import re
from collections.abc import Mapping
from typing import Any

from aicore_sim.base.errors import UsageError

_MEMBER = re.compile(r"(\w+)\[(\d+)\]")
_MOST_MEMBERS = 1 << 16
"""Members that are filled in. A larger index is a slip, and is refused for its gap."""


def is_workspace(name: str) -> bool:
    """A kernel's scratch space in GM is known only by its argument's name."""
    return "workspace" in name.lower()


def split_member(name: str) -> tuple[str, int | None]:
    """The list and the index in it. Any other name has no index."""
    match = _MEMBER.fullmatch(name)
    return (match[1], int(match[2])) if match else (name, None)


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """With the members of each list in its place."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, list):
            flat |= {f"{name}[{index}]": member for index, member in enumerate(value)}
        else:
            flat[name] = value
    return flat


def without_gaps(values: Mapping[str, Any]) -> dict[str, Any]:
    """With None for each member that is missing before a later one."""
    members = map(split_member, values)
    earlier = (
        f"{name}[{index}]"
        for name, last in members
        for index in range(min(last or 0, _MOST_MEMBERS))
    )
    return {**dict.fromkeys(earlier), **values}


def gathered(values: Mapping[str, Any]) -> dict[str, Any]:
    """With each list in the place of its members."""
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
