"""DataCopy and DataCopyPad: between GM and UB or L1, within UB, and from L1 to the tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import index

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import BLOCK
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.arguments import forbid, narrow, require, require_same_type, warn_of_no_elements
from aicore_sim.asc.copies.fractals import Nd2NzParams, Nz2NdParamsFull, copy_to_nd, copy_to_nz
from aicore_sim.asc.copies.l1 import TABLE_UNITS, copy_to_l1, copy_to_table
from aicore_sim.asc.copies.padding import Padding, PadRegister
from aicore_sim.asc.copies.slices import SliceInfo, slice_rows
from aicore_sim.asc.copies.transfer import move
from aicore_sim.asc.cube.fields import lies_in
from aicore_sim.asc.cube.fixpipe import DataCopyCO12DstParams, copy_result
from aicore_sim.asc.declarations import NAMES, declare, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.memory.tensor import GlobalTensor, Tensor
from aicore_sim.machine.core import Core, enter
from aicore_sim.program.access import Access
from aicore_sim.program.op import Kind

_LONGEST = BLOCK << 16

_DIRECTIONS = (
    "dst: Local<T>, src: Global<T>",
    "dst: Global<T>, src: Local<T>",
    "dst: Local<T>, src: Local<T>",
)
_EXTENTS = (
    "count",
    "count as params: DataCopyParams",
    "count as dstSlices: SliceInfo[dims], slice_list2 as srcSlices: SliceInfo[dims], "
    "dim_value as dims: uint32_t = 1",
)
_IN, _OUT = _DIRECTIONS[:2]


@struct("(block_count, block_len, src_stride as srcStride|srcGap, dst_stride as dstStride|dstGap)")
@dataclass
class DataCopyParams:
    """Rows to copy. The strides are gaps, from the end of one row to the start of the next.

    For `data_copy` the length and gaps count 32-byte blocks. For `data_copy_pad` the length and
    the gap in GM count bytes, and the gap in UB counts blocks.
    """

    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


@struct("(..., _rsv)")
@dataclass
class DataCopyExtParams(DataCopyParams):
    """The same for `data_copy_pad`, with wider fields."""

    rsv: int = 0


@struct("(..., padding_value: uint64_t)")
@dataclass
class DataCopyPadParams:
    """Elements to put before and after each row. `padding_value` holds the element's bits."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: int = 0


@struct("<dtype as T>(..., padding_value: T = T(0))")
@dataclass
class DataCopyPadExtParams:
    """Elements to put before and after each row."""

    dtype: DataType | None = None
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


_Params = DataCopyParams | Nd2NzParams | Nz2NdParamsFull | DataCopyCO12DstParams


@declare(
    "DataCopy",
    *(f"<T>({tensors}, {extent})" for tensors in _DIRECTIONS for extent in _EXTENTS),
    "<T, U>(dst: Local<T>, src: Local<U>, count as params: DataCopyParams)",
    f"<T>({_IN}, count as params: Nd2NzParams)",
    f"<T>({_OUT}, count as params: Nz2NdParamsFull)",
    "<T, U>(dst: Global<T>, src: Local<U>, count as params: DataCopyCO12DstParams)",
    "<T, U>(dst: Local<T>, src: Local<U>, count as params: DataCopyCO12DstParams)",
)
@decoded
def data_copy(
    dst: Tensor,
    src: Tensor,
    count: int | _Params | Sequence[SliceInfo] | None = None,
    slice_list2: Sequence[SliceInfo] | None = None,
    dim_value: int = 1,
    *,
    repeat_params: DataCopyParams | None = None,
    intri_params: _Params | None = None,
    slice_list1: Sequence[SliceInfo] | None = None,
) -> None:
    """Copy `count` elements rounded down to whole 32-byte blocks, rows of blocks, or a slice.

    An Nd2NzParams or an Nz2NdParamsFull converts matrices on the way. From L1, the length and
    `dst_stride` count 64 bytes to the bias table, where half becomes float, and 128 to the
    fixpipe buffer.
    """
    core = enter(NAMES[data_copy])
    memory = lies_in(core, dst)
    form = repeat_params or intri_params or slice_list1 or count
    if isinstance(form, DataCopyCO12DstParams):
        copy_result(core, dst, src, form)
        return
    if isinstance(form, Sequence):
        _copy_slice(core, dst, src, form[:dim_value], (slice_list2 or ())[:dim_value])
        return
    if isinstance(form, Nd2NzParams | Nz2NdParamsFull):
        require_same_type(core, dst.dtype, src.dtype)
        if isinstance(form, Nd2NzParams):
            (copy_to_l1 if memory == "L1" else copy_to_nz)(core, dst, src, form)
        else:
            copy_to_nd(core, dst, src, form)
        return
    if isinstance(form, DataCopyParams):
        unit = TABLE_UNITS.get(memory, BLOCK)
        rows, length, src_gap, dst_gap = (
            narrow(core, "block_count", form.block_count, 12),
            unit * narrow(core, "block_len", form.block_len, 16),
            BLOCK * narrow(core, "src_stride", form.src_stride, 16),
            unit * narrow(core, "dst_stride", form.dst_stride, 16),
        )
    elif form is None:
        raise TypeError("data_copy needs a count or a DataCopyParams")
    else:
        rows, length, src_gap, dst_gap = 1, _whole_blocks(core, index(form), dst.dtype), 0, 0
        if form == 0 and memory == lies_in(core, src) == "UB":
            warn_of_no_elements(core)
    _copy_rows(core, dst, src, rows, length, src_gap, dst_gap)


@declare(
    "DataCopyPad",
    f"<T>({_IN}, data_copy_params: DataCopyExtParams, pad_params: DataCopyPadExtParams<Scalar<T>>)",
    f"<T>({_IN}, data_copy_params, pad_params: DataCopyPadParams)",
    f"<T>({_OUT}, data_copy_params: DataCopyExtParams)",
    f"<T>({_OUT}, data_copy_params)",
)
@decoded
def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | None = None,
) -> None:
    """Copy rows of any length in bytes. In UB each row starts a new 32-byte block."""
    core = enter(NAMES[data_copy_pad])
    require_same_type(core, dst.dtype, src.dtype)
    inward = isinstance(src, GlobalTensor)
    require(core, inward != isinstance(dst, GlobalTensor), "copies only between GM and UB")
    memory = lies_in(core, dst if inward else src)
    require(core, memory in ("UB", "L1"), f"cannot copy between GM and {memory}")
    if memory == "L1":
        core.report(
            "invalid-argument",
            "DataCopyPad is not documented for L1 on this chip; here it does as it does for UB",
            fix="use DataCopy, which with an Nd2NzParams takes rows of any length",
            severity="warning",
        )
    wide = isinstance(data_copy_params, DataCopyExtParams)
    rows = narrow(core, "block_count", data_copy_params.block_count, 12)
    length = narrow(core, "block_len", data_copy_params.block_len, 21 if wide else 16)
    src_gap = narrow(core, "src_stride", data_copy_params.src_stride, 32 if wide else 16)
    dst_gap = narrow(core, "dst_stride", data_copy_params.dst_stride, 32 if wide else 16)
    if not rows or not length:
        core.emit(Kind.BOOKKEEPING)
        return
    ub_gap = dst_gap if inward else src_gap
    hint = ""
    if ub_gap and rows > 1:
        hint = f"the gap in {memory} counts blocks, so {ub_gap} means {ub_gap * BLOCK} bytes"
    if inward:
        if length % dst.dtype.size:
            problem = f"loads rows of {length} bytes, which is not a whole number of {dst.dtype}"
            forbid(core, problem, f"block_len counts bytes: multiply it by {dst.dtype.size}")
        padding = _padding(core, dst.dtype, length, pad_params or DataCopyPadParams())
        target = _rows(dst, rows, padding.row, ub_gap * BLOCK)
        source = _rows(src, rows, length, src_gap)
        move(core, dst, target, src, source, hint, padding if padding.row != length else None)
    else:
        source = _rows(src, rows, length, ub_gap * BLOCK + -length % BLOCK)
        move(core, dst, _rows(dst, rows, length, dst_gap), src, source, hint)


@declare("SetPadValue", "<T, _pos=TPosition::MAX>(padding_value: T)")
def set_pad_value(padding_value: float, pos: TPosition = TPosition.MAX) -> None:
    """What `data_copy_pad` pads with when `is_pad` is false, until a load has it true."""
    enter(NAMES[set_pad_value]).state(PadRegister).value = padding_value


def _padding(
    core: Core, dtype: DataType, length: int, params: DataCopyPadExtParams | DataCopyPadParams
) -> Padding:
    left = narrow(core, "left_padding", params.left_padding, 8) * dtype.size
    right = narrow(core, "right_padding", params.right_padding, 8) * dtype.size
    require(core, max(left, right) <= BLOCK, "pads at most 32 bytes on either side")
    value = None
    if params.is_pad and isinstance(params, DataCopyPadParams):
        bits = int(params.padding_value) % (1 << 8 * dtype.size)
        value = bits.to_bytes(dtype.size, "little")
    elif params.is_pad:
        value = to_element(params.padding_value, dtype).tobytes()
    if value is not None:
        core.do(lambda core: setattr(core.state(PadRegister), "value", value))
    if dtype.size == 8 and params.is_pad and left + right and params.padding_value != 0:
        forbid(core, f"pads {dtype} only with 0", "pad with 0, then write the other value")
    return Padding(dtype, left, length, right, value)


def _copy_rows(
    core: Core, dst: Tensor, src: Tensor, rows: int, length: int, src_gap: int, dst_gap: int
) -> None:
    to, from_ = lies_in(core, dst), lies_in(core, src)
    if to not in TABLE_UNITS:
        require_same_type(core, dst.dtype, src.dtype)
    require(core, to not in ("L0A", "L0B"), f"cannot copy to {to}", "use LoadData")
    require(core, from_ != "L0C", "cannot copy plain rows from L0C", "use Fixpipe")
    if not rows or not length:
        core.emit(Kind.BOOKKEEPING)
    elif to in TABLE_UNITS:
        copy_to_table(core, dst, src, rows, length, src_gap, dst_gap)
    else:
        move(core, dst, _rows(dst, rows, length, dst_gap), src, _rows(src, rows, length, src_gap))


def _copy_slice(
    core: Core, dst: Tensor, src: Tensor, to: Sequence[SliceInfo], from_: Sequence[SliceInfo]
) -> None:
    require_same_type(core, dst.dtype, src.dtype)
    size = dst.dtype.size
    for dst_start, src_start, pieces in slice_rows(core, to, from_, size):
        length = to[0].burst_len * BLOCK
        target = _rows(dst[dst_start:], pieces, length, to[0].stride * size)
        move(core, dst, target, src, _rows(src[src_start:], pieces, length, from_[0].stride * size))


def _whole_blocks(core: Core, count: int, dtype: DataType) -> int:
    asked = count * dtype.bits // 8
    if not 0 <= asked < _LONGEST:
        require(core, count >= 0, f"is given a negative count, {count}")
        return BLOCK * narrow(core, "the length in blocks", asked // BLOCK, 16)
    moved = asked - asked % BLOCK
    if moved != asked:
        core.report(
            "truncated",
            f"DataCopy moves whole 32-byte blocks: {asked} bytes asked, {moved} moved, "
            f"which leaves the last {count - moved * 8 // dtype.bits} of {count} elements behind",
            fix="use DataCopyPad for a length that is not a multiple of 32 bytes",
        )
    return moved


def _rows(tensor: Tensor, rows: int, length: int, gap: int) -> Access:
    stride = length + gap if rows != 1 else 0
    return Access(tensor.allocation.memory.space, tensor.address, length, stride, rows)
