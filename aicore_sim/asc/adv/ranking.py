"""TopK: the largest or the smallest elements of each row."""

from dataclasses import dataclass

from aicore_sim.arch.dtypes import float32, int32, uint32
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import check_size, step
from aicore_sim.asc.adv.library import FLOATS, Scratch, barrier, check_apart, library_call
from aicore_sim.asc.adv.rows import Matrix, copy
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import Overload, declare, struct
from aicore_sim.asc.decode import vector_only
from aicore_sim.asc.enums import TopKMode
from aicore_sim.asc.hosts import HOST_FUNCTIONS, HostFunction, tiling
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_GROUP = 32
"""The elements that one repeat of Sort32 orders."""
_RECORD = 8
_LONGEST_ROW = 4096
_MOST_REPEATS = 248


@struct("{...}", integer="int32_t")
@dataclass
class TopKInfo:
    """`outter` rows of `inner` elements, a multiple of 32, of which `n` are not padding."""

    outter: int = 1
    inner: int = 0
    n: int = 0


_SIGNED = (
    "allDataSize innerDataSize sortRepeat mrgSortRepeat kAlignFourBytes kAlignTwoBytes maskOffset "
    "maskVreducev2FourBytes maskVreducev2TwoBytes mrgSortSrc1offset mrgSortSrc2offset "
    "mrgSortSrc3offset mrgSortTwoQueueSrc1Offset mrgFourQueueTailPara1 mrgFourQueueTailPara2 "
    "srcIndexOffset copyUbToUbBlockCount topkMrgSrc1MaskSizeOffset topkNSmallSrcIndexOffset"
)


@tiling(
    unread=[
        *(f"int32_t {name}" for name in _SIGNED.split()),
        *(f"vreduce{part}Mask{word}" for part in ("Val", "Idx") for word in range(2)),
        *(f"uint16_t vreducehalfValMask{word}" for word in range(8)),
    ]
)
@dataclass
class TopkTiling:
    """TopK's scratch space, in floats. The call itself works from its TopKInfo."""

    tmp_local_size: int = 0


def topk_bytes(
    inner: int, outter: int, itemsize: int, has_indices: bool, mode: TopKMode, is_largest: bool
) -> int:
    """The scratch space: records, their indices, and room to merge or to negate."""
    each = _RECORD + (0 if has_indices else int32.size)
    if mode == TopKMode.TOPK_NSMALL:
        return inner * outter * (each + (0 if is_largest else itemsize))
    return inner * (each + _RECORD)


_BYTES = (
    'uint32_t bytes = call<uint32_t>({}, "adv.ranking.topk_bytes", inner, outter, typeSize,\n'
    "                                isInitIndex, mode, isLargest);\n"
)
_FORM = "isInitIndex, TopKMode mode, isLargest"
HOST_FUNCTIONS += [
    HostFunction(
        "bool",
        "GetTopKMaxMinTmpSize",
        f"platform, inner, outter, isReuseSource, {_FORM}, typeSize, sizes",
        f"{_BYTES}maxValue = minValue = bytes;\nreturn true;",
    ),
    HostFunction(
        "bool",
        "TopKTilingFunc",
        f"platform, inner, outter, k, typeSize, {_FORM}, tiling",
        f"{_BYTES}tiling.set({{bytes / {float32.size}}});\nreturn inner % {_GROUP} == 0;",
        "TopkTiling",
    ),
]


@declare(
    "TopK",
    Overload(
        "<T, _is_init_index: bool = false, _is_hasfinish: bool = false, "
        "_is_reuse_src: bool = false, mode=TopKMode::TOPK_NORMAL>"
        "(dst_value, dst_index: Local<int32_t>, src, _src_index: Local<int32_t>, "
        "_finish: Local<bool>, temp_buffer?, k: int32_t, _tiling: TopkTiling, info, "
        "is_largest=true)",
        src_index="isInitIndex ? to_python(srcIndex) : Object()",
        finish="isHasfinish ? to_python(finish) : Object()",
    ),
    types=FLOATS,
)
@vector_only
def topk(
    dst_value: LocalTensor,
    dst_index: LocalTensor,
    src: LocalTensor,
    k: int,
    info: TopKInfo,
    is_largest: bool = True,
    src_index: LocalTensor | None = None,
    finish: LocalTensor | None = None,
    mode: TopKMode = TopKMode.TOPK_NORMAL,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """The `k` largest or smallest of each row, in order, with their indices. Ties keep their order.

    TOPK_NORMAL starts each row of the results on a block. Its `src_index` is one row that serves
    all, and a row that is true in `finish` gets `info.n` for every index. TOPK_NSMALL takes rows
    of 32, each with its own indices, and leaves no gaps.
    """
    with library_call(topk, dst_value, src) as core:
        small = mode == TopKMode.TOPK_NSMALL
        require_same_type(core, dst_value.dtype, src.dtype)
        for indices in dst_index, src_index or dst_index:
            require_type(core, indices.dtype, (int32,))
        _check(core, k, info, small)
        require(core, not small or finish is None, "takes no finished rows in TOPK_NSMALL mode")
        check_size(core, src, info.outter * info.inner)
        check_apart(core, (dst_value, info.outter * k), (src, info.outter * info.inner))
        size, given = src.dtype.size, src_index is not None
        least = topk_bytes(info.inner, info.outter, size, given, mode, is_largest)
        scratch = Scratch(core, temp_buffer, least, (src, info.outter * info.inner))
        if src_index is None:
            src_index = _count_up(core, scratch, info.outter if small else 1, info.inner)
        results, labels = (dst_value, dst_index), src_index.reinterpret_cast(uint32)
        (_all_rows if small else _row_by_row)(
            core, scratch, results, src, labels, k, info, is_largest
        )
        if finish is not None:
            core.handshake("V_S")
            for row in range(info.outter):
                if finish.get_value(row):
                    basic.duplicate(dst_index[row * round_up(k, BLOCK // int32.size) :], info.n, k)
            barrier(core)


def _check(core: Core, k: int, info: TopKInfo, small: bool) -> None:
    longest = _GROUP if small else _LONGEST_ROW
    require(
        core,
        info.inner % _GROUP == 0 and 0 < info.inner <= longest,
        f"needs rows of a multiple of {_GROUP} elements, at most {longest}, not {info.inner}",
        "pad each row with values that sort last",
    )
    require(core, info.outter > 0, f"needs at least one row, not {info.outter}")
    require(
        core,
        1 <= k <= info.n <= info.inner,
        f"needs 1 <= k <= n <= inner, but they are {k}, {info.n} and {info.inner}",
    )


def _count_up(core: Core, scratch: Scratch, rows: int, columns: int) -> LocalTensor:
    indices = scratch.take(int32, rows * columns)
    step(core, basic.create_vec_index, indices, 0, columns)
    if rows > 1:
        copy(core, Matrix(indices[columns:], columns), Matrix(indices, 0), rows - 1, columns)
    return indices


def _row_by_row(
    core: Core,
    scratch: Scratch,
    results: tuple[LocalTensor, LocalTensor],
    src: LocalTensor,
    labels: LocalTensor,
    k: int,
    info: TopKInfo,
    is_largest: bool,
) -> None:
    records, spare = (scratch.take(src.dtype, info.inner * _RECORD // src.dtype.size) for _ in "ab")
    for row in range(info.outter):
        scores = src[row * info.inner :]
        if not is_largest:
            step(core, basic.muls, spare, scores, -1, info.inner)
            scores = spare
        step(core, basic.sort, records, scores, labels, spare, info.inner // _GROUP, True)
        values, indices = (each[row * round_up(k, BLOCK // each.dtype.size) :] for each in results)
        _take_first(core, values, indices, records, k, 1, is_largest)


def _all_rows(
    core: Core,
    scratch: Scratch,
    results: tuple[LocalTensor, LocalTensor],
    src: LocalTensor,
    labels: LocalTensor,
    k: int,
    info: TopKInfo,
    is_largest: bool,
) -> None:
    total, slots = info.outter * _GROUP, _RECORD // src.dtype.size
    records, scores = scratch.take(src.dtype, total * slots), src
    if not is_largest:
        scores = scratch.take(src.dtype, total)
        step(core, basic.muls, scores, src, -1, total)
    for row in range(0, info.outter, _MOST_REPEATS):
        first, repeats = row * _GROUP, min(info.outter - row, _MOST_REPEATS)
        basic.sort32(records[first * slots :], scores[first:], labels[first:], repeats)
    barrier(core)
    _take_first(core, *results, records, k, info.outter, is_largest)


def _take_first(
    core: Core,
    values: LocalTensor,
    indices: LocalTensor,
    records: LocalTensor,
    k: int,
    groups: int,
    is_largest: bool,
) -> None:
    """Split the first `k` records of each group, and give the scores their signs back."""
    params, slots = basic.GatherMaskParams(1, groups, REPEAT // BLOCK), _RECORD // values.dtype.size
    basic.gather_mask(values, records, 1 if slots == 2 else 3, True, k * slots, params)
    step(core, basic.gather_mask, indices, records.reinterpret_cast(int32), 2, True, 2 * k, params)
    if not is_largest:
        step(core, basic.muls, values, values, -1, k * groups)
