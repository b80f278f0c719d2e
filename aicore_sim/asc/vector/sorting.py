"""Sorting, from high scores to low.

Sorted data is a list of 8-byte records: a score in the low bytes, a uint32 index in the high four.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType, data_type, float32, uint32
from aicore_sim.arch.language import BLOCK, REPEAT
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import NAMES, Call, Overload, declare, struct
from aicore_sim.asc.decode import decoded, vector_only
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.gathers import GatherMaskParams, pack
from aicore_sim.asc.vector.moves import issue_copy
from aicore_sim.asc.vector.operands import issue
from aicore_sim.asc.vector.reductions import FLOATS
from aicore_sim.asc.vector.regions import barrier, load_tagged, require_apart, rows, stretch, within
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.memory.storage import ValuesNeeded
from aicore_sim.program.access import Walk
from aicore_sim.program.op import Cost

_RECORD = 8
_GROUP = 32
_WAYS = 4


@dataclass
class _Taken:
    """From each list, by the latest MrgSort."""

    counts: tuple[int, ...] = ()


@struct("<dtype as T>(...)")
@dataclass
class MrgSortSrcList:
    """Two to four sorted lists."""

    dtype: DataType
    src1: LocalTensor
    src2: LocalTensor
    src3: LocalTensor | None = None
    src4: LocalTensor | None = None


@struct("(element_lengths: uint16_t[4], ...)")
@dataclass
class MrgSort4Info:
    """Each list's length in records. `valid_bit` is 3, 7 or 15 for two, three or four lists."""

    element_lengths: Sequence[int]
    if_exhausted_suspension: bool = False
    valid_bit: int = 15
    repeat_times: int = 1


@declare("Sort32", "<T>(dst, src0, src1: Local<uint32_t>, ...)", types=FLOATS)
@decoded
def sort32(dst: LocalTensor, src0: LocalTensor, src1: LocalTensor, repeat_time: int) -> None:
    """Sort each 32 scores of src0, with their indices in src1, into records. Ties keep order."""
    core = _begin(sort32, dst, src0)
    _sort_groups(core, dst, src0, src1, within(core, "repeat_time", repeat_time, 255))


@declare(
    "MrgSort",
    "<T>(dst, sort_list: MrgSortSrcList<T>, params)",
    Overload(
        "<T, is_exhausted_suspension=false>(dst, sort_list: MrgSortSrcList<T>, "
        "params as lengths: uint16_t[4], sorted_num: uint32_t *, ...)",
        sorted_num="taken",
        body="""
            Object taken(Py_BuildValue("[]"));
            $call;
            if (taken.size()) unpack(taken, sortedNum[0], sortedNum[1], sortedNum[2], sortedNum[3]);
        """,
    ),
    types=FLOATS,
)
@vector_only
def mrg_sort(
    dst: LocalTensor,
    sort_list: MrgSortSrcList,
    params: MrgSort4Info | Sequence[int] | None = None,
    sorted_num: list[int] | None = None,
    valid_bit: int = 15,
    repeat_time: int = 1,
    is_exhausted_suspension: bool = False,
    *,
    element_count_list: Sequence[int] = (),
) -> None:
    """Merge up to four sorted lists of records. A tie goes to the earlier list.

    Either `params` is a MrgSort4Info, or the lengths and its other fields come one by one. Then a
    merge that stops at an exhausted list puts the number taken from each into `sorted_num`.
    """
    if not isinstance(params, MrgSort4Info):
        counts = element_count_list if params is None else params
        params = MrgSort4Info(counts, is_exhausted_suspension, valid_bit, repeat_time)
    core = enter(NAMES[mrg_sort])
    require(
        core,
        params.valid_bit in (3, 7, 15),
        f"needs a valid_bit of 3, 7 or 15, not {params.valid_bit}",
    )
    ways, stop = int(params.valid_bit).bit_length(), params.if_exhausted_suspension
    given = sort_list.src1, sort_list.src2, sort_list.src3, sort_list.src4
    lists = [each for each in given[:ways] if each is not None]
    lengths = [within(core, "a list's length", n, 4095) for n in params.element_lengths[:ways]]
    require(core, len(lists) == len(lengths) == ways, f"needs {ways} lists and their lengths")
    require_same_type(core, dst.dtype, *(each.dtype for each in lists))
    require_type(core, dst.dtype, mrg_sort)
    times = within(core, "repeat_times", params.repeat_times, 255)
    packed = [lists[0].address + way * lengths[0] * _RECORD for way in range(_WAYS)]
    if stop or len(set(lengths)) > 1 or [each.address for each in lists] != packed:
        times = min(times, 1)
    taken = _merge(core, dst, lists, lengths, times, stop)
    core.state(_Taken).counts = taken = (*taken, 0, 0)[:_WAYS]
    if stop and sorted_num is not None:
        core.handshake("V_S")
        sorted_num[:] = taken


@declare(
    "GetMrgSortResult",
    "(list1: out uint16_t, list2: out uint16_t, list3: out uint16_t, list4: out uint16_t)",
)
def get_mrg_sort_result() -> tuple[int, ...]:
    """How many records the latest mrg_sort took from each of its four lists."""
    core = enter(NAMES[get_mrg_sort_result])
    taken = core.state(_Taken).counts
    require(core, bool(taken), "has nothing to read before MrgSort has run")
    core.handshake("V_S")
    return taken


@declare(
    "Concat",
    Overload(
        "<T>(dst: Local<T> &, ...)",
        body='dst = LocalTensor<T>(call<Object>(here, "LocalTensor"));\n$call;',
    ),
    types=FLOATS,
)
def concat(dst: LocalTensor, src: LocalTensor, tmp: LocalTensor, repeat_time: int) -> None:
    """Prepare scores for sort. This chip needs no preparation, so dst becomes a view of src."""
    core = enter(NAMES[concat])
    require_type(core, src.dtype, concat)
    within(core, "repeat_time", repeat_time, 255)
    dst.dtype = src.dtype
    dst.set_addr_with_offset(src, 0)


@declare("Sort", "<T, is_full_sort>(dst, concat, index: Local<uint32_t>, ...)", types=FLOATS)
@vector_only
def sort(
    dst: LocalTensor,
    concat: LocalTensor,
    index: LocalTensor,
    tmp: LocalTensor,
    repeat_time: int,
    is_full_sort: bool = False,
) -> None:
    """Sort 32 scores a repeat into records; with `is_full_sort`, merge them all into one list."""
    core = _begin(sort, dst, concat)
    groups = within(core, "repeat_time", repeat_time, 255)
    total = groups * _GROUP
    runs = [run for level in range(4) if is_full_sort and (run := _GROUP * _WAYS**level) < total]
    here, there = dst, tmp.reinterpret_cast(dst.dtype) if runs else tmp
    _sort_groups(core, here, concat, index, groups)
    slots = _RECORD // dst.dtype.size
    for run in runs:
        barrier(core)
        full, spare = divmod(total, _WAYS * run)
        for start, size, times in (0, _WAYS * run, full), (total - spare, spare, 1):
            if size and times:
                firsts = range(start, start + size, run)
                lists = [here[first * slots :] for first in firsts]
                lengths = [min(run, start + size - first) for first in firsts]
                _merge(core, there[start * slots :], lists, lengths, times, False)
        here, there = there, here
    if here is not dst:
        barrier(core)
        target, source = stretch(dst, total * _RECORD), stretch(here, total * _RECORD)
        issue_copy(core, dst.dtype.size, groups, target, source)


@declare("Extract", "<T>(dst_value, dst_index: Local<uint32_t>, ...)", types=FLOATS)
@vector_only
def extract(
    dst_value: LocalTensor, dst_index: LocalTensor, src: LocalTensor, repeat_time: int
) -> None:
    """Split records, 32 a repeat, into their scores and their indices."""
    core, width = _begin(extract, dst_value, src), src.dtype.size
    _require_indices(core, dst_index)
    params = GatherMaskParams(1, within(core, "repeat_time", repeat_time, 255), REPEAT // BLOCK)
    pack(core, dst_value, src, 1 if width == 4 else 3, REPEAT // width, params)
    barrier(core)
    pack(core, dst_index, src.reinterpret_cast(uint32), 2, REPEAT // uint32.size, params)


@declare("GetSortOffset", "<dtype>(elem_offset: uint32_t) -> uint32_t", types=FLOATS)
def get_sort_offset(elem_offset: int, dtype: DataType = float32) -> int:
    """Where a record starts, in elements of `dtype`."""
    return _in_elements(get_sort_offset, elem_offset, dtype)


@declare("GetSortLen", "<dtype>(elem_count: uint32_t) -> uint32_t", types=FLOATS)
def get_sort_len(elem_count: int, dtype: DataType = float32) -> int:
    """The length of so many records, in elements of `dtype`."""
    return _in_elements(get_sort_len, elem_count, dtype)


def _in_elements(call: Call, records: int, dtype: DataType) -> int:
    dtype = data_type(dtype)
    require_type(enter(NAMES[call]), dtype, call)
    return records * _RECORD // dtype.size


def _begin(call: Call, dst: LocalTensor, src: LocalTensor) -> Core:
    core = enter(NAMES[call])
    require_same_type(core, dst.dtype, src.dtype)
    require_type(core, dst.dtype, call)
    return core


def _require_indices(core: Core, tensor: LocalTensor) -> None:
    require(
        core,
        tensor.dtype is uint32,
        f"needs indices of uint32, not {tensor.dtype}",
        "use reinterpret_cast(uint32)",
    )


def _rank(scores: NDArray[Any]) -> NDArray[Any]:
    """Keys that rise as the scores fall. NaN counts as infinity."""
    return np.where(np.isnan(scores), -np.inf, -scores)


def _sort_groups(
    core: Core, dst: LocalTensor, scores: LocalTensor, indices: LocalTensor, groups: int
) -> None:
    _require_indices(core, indices)
    width = scores.dtype.size
    target = rows(dst.reinterpret_cast(uint32), REPEAT, REPEAT, groups)
    sources = [
        rows(each, _GROUP * each.dtype.size, _GROUP * each.dtype.size, groups)
        for each in (scores, indices)
    ]

    def compute(core: Core) -> None:
        (values, value_tags), (labels, label_tags) = (load_tagged(core, each) for each in sources)
        order = _rank(values).reshape(groups, _GROUP).argsort(axis=1, kind="stable")
        order = (order + _GROUP * np.arange(groups)[:, None]).ravel()
        # A junk score may land anywhere in its group, and so displaces all the others.
        doubts = value_tags.reshape(groups, _GROUP).max(axis=1).repeat(_GROUP)
        target.store(
            core,
            np.stack([values.view(f"u{width}")[order].astype(np.uint32), labels[order]], axis=1),
            np.stack([doubts, np.maximum(doubts, label_tags[order])], axis=1).ravel(),
        )

    issue(core, Cost.SORT, width, groups, target, sources, compute)


def _merge(
    core: Core,
    dst: LocalTensor,
    lists: Sequence[LocalTensor],
    lengths: Sequence[int],
    times: int,
    stop: bool,
) -> tuple[int, ...]:
    """One merge instruction. The result is how many records it took from each list."""
    total, width = sum(lengths), dst.dtype.size
    sources = []
    for tensor, length in zip(lists, lengths, strict=True):
        if length and times:
            tensor.allocation.check_alignment(core, tensor.address, _RECORD)
            source = rows(tensor, length * _RECORD, total * _RECORD, times)
            # A list may start inside a block, and gives about a quarter of each repeat.
            source.walk = Walk(tensor.address // BLOCK * BLOCK, 1, 2, 0b11)
            sources.append(source)
    if stop and not core.values:
        raise ValuesNeeded
    taken = tuple(lengths) if times else (0,) * len(lists)
    result = None
    if core.values and sources:
        loaded = [
            [part.reshape(times, -1, _RECORD // width) for part in load_tagged(core, source)]
            for source in sources
        ]
        # Only heads are compared, so in an unsorted list a record waits behind any lower one.
        keys = [np.maximum.accumulate(_rank(part[..., 0]), axis=1) for part, _ in loaded]
        order = np.hstack(keys).argsort(axis=1, kind="stable")
        if stop:
            ends = np.cumsum([length for length in lengths if length]) - 1
            order = order[:, : np.isin(order[0], ends).argmax() + 1]
            owners = np.repeat(np.arange(len(lists)), lengths)[order[0]]
            taken = tuple(np.bincount(owners, minlength=len(lists)).tolist())
        records, tags = (
            np.take_along_axis(np.hstack(parts), order[..., None], axis=1)
            for parts in zip(*loaded, strict=True)
        )
        result = records, np.maximum(tags, tags[..., :1].max(axis=1, keepdims=True)).ravel()
    target = stretch(dst, times * sum(taken) * _RECORD)
    require_apart(core, target, *sources)
    issue(core, Cost.SORT, width, -(-times * sum(taken) // _GROUP), target, sources)
    if result is not None:
        target.store(core, *result)
    return taken
