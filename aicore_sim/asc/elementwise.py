"""Calls whose every output lane depends on the same lane of each source."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.asc.arguments import narrow, require_same_type, require_type
from aicore_sim.asc.lanes import Lanes, Mask, Operand, issue, worst
from aicore_sim.asc.tensor import LocalTensor
from aicore_sim.isa.dtypes import float16, float32, int16, int32
from aicore_sim.isa.instruction import Cost
from aicore_sim.machine.core import Core, enter

Function = Callable[..., NDArray[Any]]


@dataclass
class BinaryRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8


def add(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    mask: Mask | None = None,
    repeat_times: int | None = None,
    repeat_params: BinaryRepeatParams | None = None,
    is_set_mask: bool = True,
    *,
    count: int | None = None,
) -> None:
    """dst = src0 + src1, over `count` elements or under a mask."""
    core = enter("Add")
    require_same_type(core, dst.dtype, src0.dtype, src1.dtype)
    require_type(core, dst.dtype, (float16, float32, int16, int32))
    tensors = dst, src0, src1
    if repeat_params is None:
        lanes = Lanes.counted(core, dst.dtype.size, mask if count is None else count, is_set_mask)  # type: ignore[arg-type]
        operands = [lanes.operand(tensor) for tensor in tensors]
    else:
        lanes = Lanes.masked(core, dst.dtype.size, mask, repeat_times, is_set_mask)  # type: ignore[arg-type]
        strides = [narrow(core, name, value, 8) for name, value in vars(repeat_params).items()]
        operands = [
            lanes.operand(*each) for each in zip(tensors, strides, strides[3:], strict=False)
        ]
    apply(core, Cost.ADD, lanes, np.add, tensors, operands)


def apply(
    core: Core,
    cost: Cost,
    lanes: Lanes,
    function: Function,
    tensors: Sequence[LocalTensor],
    operands: Sequence[Operand],
) -> None:
    """Issue one instruction and compute it. The destination comes first."""
    dst, *sources = operands
    if not issue(core, cost, lanes.width, lanes.repeats, dst, sources):
        return
    if lanes.repeats > 1 and any(_feeds(dst, source) for source in sources):
        steps = (lanes.one_by_one(t, o.walk) for t, o in zip(tensors, operands, strict=True))
        for dst, *sources in zip(*steps, strict=True):
            _compute(core, function, dst, sources)
    else:
        _compute(core, function, dst, sources)


def _feeds(dst: Operand, source: Operand) -> bool:
    """Whether a repeat may read what an earlier one wrote."""
    written, read = dst.accesses, source.accesses
    if written[0].base >= read[-1].end or read[0].base >= written[-1].end:
        return False
    first = written[0]
    in_place = written == read and len(written) == 1
    return not in_place or (first.count > 1 and first.stride < first.length)


def _compute(core: Core, function: Function, dst: Operand, sources: Sequence[Operand]) -> None:
    values, tags = zip(*[source.load(core) for source in sources], strict=True)
    dst.store(function(*values), worst(*tags))
