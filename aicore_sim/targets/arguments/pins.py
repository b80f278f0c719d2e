"""Pins: `-p` values that fix a field of Matmul's tiling, unless the target has that name itself."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager

from aicore_sim.asc.matmul.context import PINNABLE, context, fresh_context
from aicore_sim.base.errors import UsageError
from aicore_sim.views.result import Result

_CHOICES = {"db_l0a": (1, 2), "db_l0b": (1, 2), "db_l0c": (1, 2), "iterate_order": (0, 1)}


def split_pins(
    params: Mapping[str, str], own: Container[str] = ()
) -> tuple[dict[str, str], dict[str, int]]:
    """Part the target's own parameters from the pins. Both keep the names that the user typed."""
    pins = {k: _value(k, text) for k, text in params.items() if k in PINNABLE and k not in own}
    return {name: text for name, text in params.items() if name not in pins}, pins


@contextmanager
def pinning(pins: Mapping[str, int]) -> Iterator[None]:
    """Apply the pins while the host makes its tilings and the kernel uses them."""
    with fresh_context(pins={**context().pins, **{PINNABLE[k]: v for k, v in pins.items()}}):
        yield


def require_pins_used(pins: Iterable[str], results: list[Result]) -> None:
    if results and all(result.ok and not result.matmul_tilings for result in results):
        for name in pins:
            raise UsageError(f"-p {name} sets a field of Matmul's tiling, but no Matmul has run")


def _value(name: str, text: str) -> int:
    choices = _CHOICES.get(PINNABLE[name])
    if not (text.isdecimal() and int(text) in (choices or range(1, 1 << 31))):
        wanted = "{} or {}".format(*choices) if choices else "a whole number above 0"
        raise UsageError(f"{name} must be {wanted}, not {text!r}")
    return int(text)
