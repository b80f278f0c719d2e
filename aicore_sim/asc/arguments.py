"""What the card makes of a call's arguments."""

from typing import SupportsIndex

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.declarations import Call, Types, legal_types
from aicore_sim.machine.core import Core


def narrow(core: Core, name: str, value: SupportsIndex, bits: int) -> int:
    """The value that an unsigned field of this width really holds."""
    asked = int(value.__index__())
    kept = asked & ((1 << bits) - 1)
    if kept != asked:
        core.report(
            "truncated",
            f"{name} of {core.call} holds {bits} bits, so {asked} became {kept}"
            + (" and nothing was done" if kept == 0 and "stride" not in name else ""),
            fix=f"keep {name} within 0-{(1 << bits) - 1}; split larger work over several calls",
        )
    return kept


def require(core: Core, holds: bool, problem: str, fix: str = "") -> None:
    """End the core with an `invalid-argument` finding unless the condition holds."""
    if not holds:
        raise core.halt("invalid-argument", f"{core.call} {problem}", fix=fix)


def forbid(core: Core, problem: str, fix: str) -> None:
    """Report an argument that the card does not take, but with which the run can go on."""
    core.report("invalid-argument", f"{core.call} {problem}", fix=fix)


def warn_of_no_elements(core: Core) -> None:
    if not core.nested:
        core.report(
            "invalid-argument",
            f"{core.call} is given a count of 0, which has stopped a card with error 507035",
            fix="skip the call when the count is 0",
            severity="warning",
        )


def require_type(core: Core, dtype: DataType, legal: Call | Types) -> None:
    """`legal` is a declared call, or the types themselves."""
    allowed = legal_types(core, legal)
    if allowed and dtype not in allowed:
        raise core.halt(
            "invalid-argument",
            f"{core.call} does not take {dtype} on this chip, only {', '.join(map(str, allowed))}",
            fix="Cast to one of those first",
        )


def require_same_type(core: Core, first: DataType, *others: DataType) -> None:
    for other in others:
        if other is not first:
            raise core.halt(
                "invalid-argument",
                f"{core.call} needs tensors of one type, but has {first} and {other}",
                fix="Cast one of them, or use reinterpret_cast if the bits are meant",
            )
