"""The values of an instruction whose every result depends on the same lane of each source."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, float16
from aicore_sim.arch.halves import widened
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.vector.lanes import Lanes
from aicore_sim.asc.vector.operands import Operand, worst
from aicore_sim.asc.vector.overlaps import reads_earlier_repeat
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE
from aicore_sim.machine.core import Core, Step
from aicore_sim.machine.memory.storage import Bytes

Function = Callable[..., NDArray[Any]]


class Formula(NamedTuple):
    function: Function
    """It is given the sources' values, then the call's scalar, then the destination's values."""
    scalar: DataType | None
    """The type of the call's scalar, if it has one."""
    reads_dst: bool
    warns: bool
    """Of inf and NaN. A library call's steps may pass through inf on their way to a result."""
    selects: bool
    """It is a maximum or a minimum, whose operands may come in any order, and more than once."""


def computation(formula: Formula, lanes: Lanes, operands: Sequence[Operand]) -> Step:
    """All repeats are computed at once, unless one reads what an earlier one wrote.

    The destination is the first of the operands.
    """
    dst, *sources = operands
    read = operands if formula.reads_dst else sources
    if not any(reads_earlier_repeat(lanes, dst, each) for each in read):
        return _at_once(formula, operands)

    @cache
    def repeats() -> list[Step]:
        split = zip(*map(lanes.one_by_one, operands), strict=True)
        return [_at_once(formula, each) for each in split]

    def in_turn(core: Core) -> None:
        for repeat in repeats():
            repeat(core)

    stands_still = dst.walk.repeat_stride == 0 and dst.walk.block_stride > 0
    if stands_still and lanes.last == lanes.mask and len(sources) == 2 and not formula.reads_dst:
        for total, terms in sources, sources[::-1]:
            is_dst = (total.accesses, total.dtype) == (dst.accesses, dst.dtype)
            if is_dst and not _overlap(dst, [terms]):
                return _running_total(formula, lanes, total, terms, total is sources[0], in_turn)
    return in_turn


def _running_total(
    formula: Formula, lanes: Lanes, total: Operand, terms: Operand, is_first: bool, in_turn: Step
) -> Step:
    """Every repeat adds its terms to the same elements, which are loaded and stored only once.

    Junk, saturation and warnings are left to `in_turn`.
    """
    function, total = formula.function, next(lanes.one_by_one(total))
    canonicalize = CANONICALIZE.get(total.dtype)

    def summed(core: Core) -> NDArray[Any] | None:
        values, rows = total.load_if_clean(core), terms.load_if_clean(core)
        if values is None or rows is None or core.saturates_halves:
            return None
        rows, core.float_exception = rows.reshape(lanes.repeats, -1), False
        while formula.selects and (half := (len(rows) + 1) // 2) < len(rows):
            rows = function(rows[:half], rows[-half:])
        for row in rows:
            values = function(values, row) if is_first else function(row, values)
        return None if core.float_exception else values

    def compute(core: Core) -> None:
        if (values := summed(core)) is None:
            in_turn(core)
            return
        if canonicalize is not None:
            canonicalize(values)
        total.store(core, values)

    return compute


def _at_once(formula: Formula, operands: Sequence[Operand]) -> Step:
    function, scalar, reads_dst, warns, _ = formula
    dst, *sources = operands
    saturable = dst.dtype in (float16, bfloat16)
    untrapped = dst.dtype is bfloat16  # NumPy raises no flag when one overflows
    canonicalize = None if function is np.abs else CANONICALIZE.get(dst.dtype)

    loaded = [*sources, dst] if reads_dst else sources

    # A ufunc can write straight into UB, unless a warning may need the inputs that it overwrites.
    direct = isinstance(function, np.ufunc) and not (warns and _overlap(dst, loaded))

    latest: tuple[object, Any] = None, None
    """The scalar, and it as an element. A kernel most often gives the same constant again."""

    def compute(core: Core) -> None:
        nonlocal latest
        views = core.ub.clean_views
        inputs: list[Any] = []
        tags = None
        for operand in loaded:
            if (values := views.get(operand)) is None:
                inputs, tags = _load_all(core, loaded, function is np.bitwise_and)
                break
            inputs.append(values)
        if scalar is not None:
            if (value := core.immediate) is not latest[0] or type(value) not in (float, int):
                latest = value, to_element(value, scalar)
            inputs.insert(len(sources), latest[1])
        core.float_exception = False
        saturates = saturable and core.saturates_halves
        target = views.get(dst) if direct and tags is None and not saturates else None
        result = function(*inputs) if target is None else function(*inputs, target)
        if saturates:
            result = saturate(result, dst.dtype)
        elif warns and (core.float_exception or untrapped):
            report_non_finite(core, result, inputs, tags)
        if canonicalize is not None:
            canonicalize(result)
        if target is None:
            dst.store(core, result, tags)

    return compute


def _overlap(dst: Operand, sources: Sequence[Operand]) -> bool:
    reads = [access for source in sources for access in source.accesses]
    return any(written.overlaps(read) for written in dst.accesses for read in reads)


def _load_all(
    core: Core, operands: Sequence[Operand], is_and: bool
) -> tuple[list[NDArray[Any]], Bytes | None]:
    """The operands' values, and the tags of a result that depends on them all."""
    loaded = [operand.load(core) for operand in operands]
    tags = worst(*(marks for _, marks in loaded))
    if tags is not None and is_and:
        for values, marks in loaded:  # a true 0 masks junk away
            tags = np.where((values == 0) & (marks is None or marks == 0), 0, tags)
    return [values for values, _ in loaded], tags


def report_non_finite(
    core: Core, result: NDArray[Any], inputs: Sequence[NDArray[Any]], tags: Bytes | None
) -> None:
    """Warn if a lane has become inf or NaN from inputs that were finite and to be trusted."""
    finite = np.isfinite(widened(result))
    if np.count_nonzero(finite) == finite.size:  # quicker than `all`
        return
    made = ~finite
    for values in inputs:
        made &= np.isfinite(values)
    if tags is not None:
        made &= tags == 0
    if made.any():
        lane = made.argmax()
        given = " and ".join(f"{float(v[lane] if v.ndim else v):g}" for v in inputs)
        core.report(
            "non-finite",
            f"{core.call} makes {float(result[lane])} in {result.dtype} from {given}",
            fix="scale or clamp the inputs, or compute in a wider type",
            cause="the first of the launch",
        )
