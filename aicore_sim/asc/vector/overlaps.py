"""How a lanewise call's destination may overlap its sources.

Within a repeat the two must coincide or lie apart, and no repeat may read what an earlier one
wrote. A few calls may also accumulate in their second source.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import float16, float32, int32
from aicore_sim.asc.vector.lanes import Lanes
from aicore_sim.asc.vector.operands import Operand
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.storage import offsets
from aicore_sim.report.finding import Severity

_ACCUMULATORS = frozenset({"Add", "Sub", "Mul", "Max", "Min", "AddRelu", "SubRelu"})
_ACCUMULATED = float16, float32, int32
_NEVER = np.iinfo(np.intp).max
_WIDEST = 1 << 20
"""Operands that span more bytes lie far outside UB, and are not worth a look at each byte."""


def check_overlaps(core: Core, lanes: Lanes, dst: Operand, sources: Sequence[Operand]) -> None:
    if core.nested or not lanes.repeats:
        return
    for place, source in enumerate(sources):
        if _is_plainly_safe(core, dst, source):
            continue
        stands_still = 0 in (dst.walk.repeat_stride, source.walk.repeat_stride)
        accumulates = stands_still and core.call in _ACCUMULATORS and dst.dtype in _ACCUMULATED
        if accumulates and place == 1:
            continue
        if fault := _fault(lanes, dst, source):
            problem, severity = fault
            core.report(
                "invalid-argument",
                f"{core.call}'s destination overlaps a source in {source.allocation.name}: "
                f"{problem}",
                fix="pass the tensor that accumulates as the second source"
                if accumulates
                else "give the destination a buffer of its own, or exactly the source's elements",
                severity=severity,
            )


def reads_earlier_repeat(lanes: Lanes, dst: Operand, source: Operand) -> bool:
    """Whether a repeat may read a byte that an earlier one wrote."""
    if lanes.repeats < 2:
        return False
    (start, end), (source_start, source_end) = _extent(dst), _extent(source)
    if end <= source_start or source_end <= start:
        return False
    first, *others = dst.accesses
    if dst.accesses == source.accesses and not others:
        return first.count > 1 and first.stride < first.length
    if max(end, source_end) - min(start, source_start) > _WIDEST:
        return True
    writers, readers = _shared_lanes(dst, source)
    repeat_of = lanes.active().nonzero()[0]
    return bool((repeat_of[writers] < repeat_of[readers]).any())


def _is_plainly_safe(core: Core, dst: Operand, source: Operand) -> bool:
    """Spares the usual cases a look at each byte. What leaves UB is out of bounds already."""
    (start, end), (source_start, source_end) = _extent(dst), _extent(source)
    if end <= source_start or source_end <= start:
        return True
    if min(start, source_start) < 0 or max(end, source_end) > core.ub.size:
        return True
    written, read = dst.accesses[0], source.accesses[0]
    if len(dst.accesses) > 1 or len(source.accesses) > 1:
        return False
    if written == read:
        return written.count == 1 or written.stride >= written.length
    dense = all(each.count == 1 and not each.runs for each in (written, read))
    return dense and start <= source_start and dst.dtype.bits < source.dtype.bits


def _fault(lanes: Lanes, dst: Operand, source: Operand) -> tuple[str, Severity] | None:
    """It is a warning where a card that reads a whole repeat before it writes would forgive it."""
    writers, readers = _shared_lanes(dst, source)
    repeat_of = lanes.active().nonzero()[0]
    if (repeat_of[writers] < repeat_of[readers]).any():
        in_place = dst.accesses == source.accesses
        return "a repeat reads what an earlier one writes", "warning" if in_place else "error"
    together = repeat_of[writers] == repeat_of[readers]
    same_width = dst.dtype.bits == source.dtype.bits
    if (together & (writers < readers)).any():
        shifted = same_width and dst.walk.block_stride == source.walk.block_stride
        return "an element is read where an earlier one is written", (
            "error" if shifted else "warning"
        )
    if same_width and (together & (writers > readers)).any():
        return "within a repeat they must coincide or lie apart", "warning"
    return None


def _shared_lanes(dst: Operand, source: Operand) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each read of a byte that is also written: the first lane to write it, and the reader."""
    (written, writers), (read, readers) = _bytes_and_lanes(dst), _bytes_and_lanes(source)
    lowest = min(written.min(), read.min())
    written, read = written - lowest, read - lowest
    first_writer = np.full(max(written.max(), read.max()) + 1, _NEVER)
    np.minimum.at(first_writer, written, writers)
    shared = first_writer[read] != _NEVER
    return first_writer[read[shared]], readers[shared]


def _extent(operand: Operand) -> tuple[int, int]:
    return operand.accesses[0].base, max(each.end for each in operand.accesses)


def _bytes_and_lanes(operand: Operand) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The address of each byte, and which of the active lanes it belongs to."""
    addresses = np.concatenate([offsets(each) for each in operand.accesses])
    return addresses, np.arange(len(addresses)) * 8 // operand.dtype.bits
