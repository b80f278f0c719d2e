"""The count and mask forms of a call whose every result depends on the same lane of each source."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, bfloat16, float16
from aicore_sim.arch.halves import widened
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.arguments import narrow
from aicore_sim.asc.declarations import (
    struct,
)
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.operands import Operand, issue, worst
from aicore_sim.asc.vector.overlaps import check_overlaps
from aicore_sim.asc.vector.rounding import saturate
from aicore_sim.asc.vector.specials import CANONICALIZE
from aicore_sim.machine.core import Core, Step
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.access import Access
from aicore_sim.program.op import Cost

Function = Callable[..., NDArray[Any]]


@struct()
@dataclass
class UnaryRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8
    _: KW_ONLY
    # pyasc's published signature gives the same four fields these names.
    block_count: InitVar[int | None] = None
    block_len: InitVar[int | None] = None
    src_stride: InitVar[int | None] = None
    dst_stride: InitVar[int | None] = None

    def __post_init__(self, *aliases: int | None) -> None:
        for field, value in zip(list(vars(self)), aliases, strict=True):
            if value is not None:
                setattr(self, field, value)

    def strides(self, core: Core) -> list[tuple[int, int]]:
        return [_pair(core, self, "dst", 16), _pair(core, self, "src", 16)]


@struct(reserved="blockNumber repeatStrideMode strideSizeMode")
@dataclass
class BinaryRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8

    def strides(self, core: Core) -> list[tuple[int, int]]:
        return [_pair(core, self, operand, 8) for operand in ("dst", "src0", "src1")]


RepeatParams = UnaryRepeatParams | BinaryRepeatParams


def _pair(core: Core, params: RepeatParams, operand: str, block_bits: int) -> tuple[int, int]:
    block, repeat = f"{operand}_blk_stride", f"{operand}_rep_stride"
    return (
        narrow(core, block, getattr(params, block), block_bits),
        narrow(core, repeat, getattr(params, repeat), 8),
    )


class Form(NamedTuple):
    """The lanes and the operands of a call in either form. The destination comes first."""

    lanes: Lanes
    operands: list[Operand]

    @property
    def sources(self) -> list[Operand]:
        return self.operands[1:]

    def apply(
        self,
        core: Core,
        cost: Cost,
        function: Function,
        scalar: DataType | None = None,
        reads_dst: bool = False,
    ) -> None:
        """Issue one instruction and compute it.

        `function` is given the sources' values, then the call's scalar as the type `scalar` if it
        has one, then dst's values if it `reads_dst`.
        """
        lanes, warns = self.lanes, not core.nested
        check_overlaps(core, lanes, self.operands[0], self.sources)
        parts = [
            _lanewise(function, each, scalar, reads_dst, warns) for each in self._split(reads_dst)
        ]

        def in_turn(core: Core) -> None:
            for part in parts:
                part(core)

        compute = parts[0] if len(parts) == 1 else in_turn
        issue(core, cost, lanes.width, lanes.repeats, self.operands[0], self.sources, compute)

    def _split(self, reads_dst: bool) -> Iterable[Sequence[Operand]]:
        """All repeats are computed at once, unless one may read what an earlier one wrote."""
        if self.lanes.repeats > 1:
            for source in self.operands if reads_dst else self.sources:
                if _feeds(self.operands[0].accesses, source.accesses):
                    return zip(*map(self.lanes.one_by_one, self.operands), strict=True)
        return [self.operands]


def address(
    core: Core,
    width: int,
    tensors: Sequence[LocalTensor],
    extent: Mask | None,
    repeat_times: int | None,
    params: RepeatParams | None,
    is_set_mask: bool,
    kind: type[RepeatParams],
) -> Form:
    """`extent` is the call's count or its mask."""
    if params is None and extent is not None and not isinstance(extent, list | tuple):
        if isinstance(repeat_times, bool):  # the count form takes is_set_mask in this place
            is_set_mask = repeat_times
        if repeat_times is None or isinstance(repeat_times, bool):
            lanes = Lanes.counted(core, width, extent, is_set_mask)  # type: ignore[arg-type]
            return Form(lanes, [lanes.operand(tensor) for tensor in tensors])
    if extent is None or repeat_times is None or not isinstance(params, kind):
        raise TypeError(
            f"{core.call} takes either a count, or a mask, repeat_times and {kind.__name__}"
        )
    lanes = Lanes.masked(core, width, extent, repeat_times, is_set_mask)
    strides = zip(tensors, params.strides(core), strict=False)
    return Form(lanes, [lanes.operand(tensor, *pair) for tensor, pair in strides])


def _feeds(written: tuple[Access, ...], read: tuple[Access, ...]) -> bool:
    """Whether a repeat may read what an earlier one wrote."""
    if written[0].base >= max(read[0].end, read[-1].end):
        return False
    if read[0].base >= max(written[0].end, written[-1].end):
        return False
    first = written[0]
    in_place = written == read and len(written) == 1
    return not in_place or (first.count > 1 and first.stride < first.length)


def _lanewise(
    function: Function,
    operands: Sequence[Operand],
    scalar: DataType | None,
    reads_dst: bool,
    warns: bool,
) -> Step:
    """A library call's steps may pass through inf on their way to a result, so none `warns`."""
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
    return any(w.base < r.end and r.base < w.end for w in dst.accesses for r in reads)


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
