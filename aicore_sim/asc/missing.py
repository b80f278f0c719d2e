"""Tells a real name that is not simulated from a mistake."""

from functools import cache
from pathlib import Path

from aicore_sim.base.errors import NotSimulatedError

METHODS = frozenset(
    {
        *("GetAbsAddr", "GetBaseAddr", "GetBufferAddr", "GetBufferHandle", "SetAddr"),
        *("Print", "ToFile", "GetTensorTrait", "SetTensorTrait"),
    }
)
"""Those that the real tensors, queues and pipes have, and ours lack."""


@cache
def documented_names() -> dict[str, str]:
    """Every name of the real API, by its spelling without case or underscores."""
    text = Path(__file__).with_name("documented.txt").read_text(encoding="utf-8")
    names = (name for line in text.splitlines() if line[:1] != "#" for name in line.split())
    return {_plain(name): name for name in names}


class MissingCallError(NotSimulatedError, AttributeError):
    """An AttributeError too, so that `hasattr` can ask whether a call is simulated."""


def no_such_name(module: str, name: str, offered: list[str]) -> AttributeError:
    from difflib import get_close_matches

    if name.startswith("_"):
        return AttributeError(name)
    ours = {_plain(each): each for each in offered}
    real = documented_names() if module.startswith("asc") else set(map(_plain, METHODS))
    if _plain(name) in real and _plain(name) not in ours:
        return MissingCallError(f"{module}.{name} exists on a card, but is not simulated")
    close = get_close_matches(_plain(name), ours, n=1)
    hint = f"; did you mean {ours[close[0]]!r}?" if close else ""
    return AttributeError(f"{module} has no {name!r}{hint}")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
