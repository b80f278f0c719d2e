"""DataCopy and DataCopyPad: between GM and UB on the MTE pipes, and within UB on V."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import index

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.arch.scalars import to_element
from aicore_sim.asc.arguments import narrow, require, require_same_type
from aicore_sim.asc.copies.atomic import combine
from aicore_sim.asc.copies.slices import SliceInfo, slice_rows
from aicore_sim.asc.enums import CacheRwMode, TPosition
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.cores.polling import Post, undo
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import FRESH, Bytes, offsets
from aicore_sim.program.access import UB, Access, Walk, stretch
from aicore_sim.program.instruction import Bookkeeping, Copy, Pipe, Vector
from aicore_sim.program.op import Cost

_MTE2, _MTE3 = Pipe.MTE2, Pipe.MTE3
_LONGEST = BLOCK << 16
_READ, _WRITE = int(CacheRwMode.READ), int(CacheRwMode.WRITE)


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


@dataclass
class DataCopyExtParams(DataCopyParams):
    """The same for `data_copy_pad`, with wider fields."""

    rsv: int = 0


@dataclass
class DataCopyPadParams:
    """Elements to put before and after each row. `padding_value` holds the element's bits."""

    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: int = 0


@dataclass
class DataCopyPadExtParams:
    """Elements to put before and after each row."""

    dtype: DataType | None = None
    is_pad: bool = False
    left_padding: int = 0
    right_padding: int = 0
    padding_value: float = 0


def data_copy(
    dst: Tensor,
    src: Tensor,
    count: int | DataCopyParams | Sequence[SliceInfo] | None = None,
    slice_list2: Sequence[SliceInfo] | None = None,
    dim_value: int = 1,
    *,
    repeat_params: DataCopyParams | None = None,
    intri_params: DataCopyParams | None = None,
    slice_list1: Sequence[SliceInfo] | None = None,
) -> None:
    """Copy `count` elements rounded down to whole 32-byte blocks, rows of blocks, or a slice."""
    core = enter("DataCopy")
    form = repeat_params or intri_params or slice_list1 or count
    if type(form) is int and dst.dtype is src.dtype:
        length = form * dst.dtype.bits >> 3
        if not length % BLOCK and 0 < length < _LONGEST:  # the usual copy
            target = stretch(dst.allocation.memory.space, dst.address, length)
            source = stretch(src.allocation.memory.space, src.address, length)
            _move(core, dst, target, src, source)
            return
    if isinstance(form, Sequence):
        _copy_slice(core, dst, src, form[:dim_value], (slice_list2 or ())[:dim_value])
        return
    if isinstance(form, DataCopyParams):
        rows, length, src_gap, dst_gap = (
            narrow(core, "block_count", form.block_count, 12),
            BLOCK * narrow(core, "block_len", form.block_len, 16),
            BLOCK * narrow(core, "src_stride", form.src_stride, 16),
            BLOCK * narrow(core, "dst_stride", form.dst_stride, 16),
        )
    elif form is None:
        raise TypeError("data_copy needs a count or a DataCopyParams")
    else:
        rows, length, src_gap, dst_gap = 1, _whole_blocks(core, index(form), dst.dtype), 0, 0
    if dst.dtype is not src.dtype:
        require_same_type(core, dst.dtype, src.dtype)
    if rows and length:
        _move(core, dst, _rows(dst, rows, length, dst_gap), src, _rows(src, rows, length, src_gap))
    else:
        core.sync.emit(Bookkeeping(Pipe.S, core.call, core.where))


def data_copy_pad(
    dst: Tensor,
    src: Tensor,
    data_copy_params: DataCopyParams,
    pad_params: DataCopyPadExtParams | DataCopyPadParams | None = None,
) -> None:
    """Copy rows of any length in bytes. In UB each row starts a new 32-byte block."""
    core = enter("DataCopyPad")
    require_same_type(core, dst.dtype, src.dtype)
    inward = isinstance(src, GlobalTensor)
    require(core, inward != isinstance(dst, GlobalTensor), "copies only between GM and UB")
    wide = isinstance(data_copy_params, DataCopyExtParams)
    rows = narrow(core, "block_count", data_copy_params.block_count, 12)
    length = narrow(core, "block_len", data_copy_params.block_len, 21 if wide else 16)
    src_gap = narrow(core, "src_stride", data_copy_params.src_stride, 32 if wide else 16)
    dst_gap = narrow(core, "dst_stride", data_copy_params.dst_stride, 32 if wide else 16)
    if not rows or not length:
        core.sync.emit(Bookkeeping(Pipe.S, core.call, core.where))
        return
    ub_gap = dst_gap if inward else src_gap
    hint = ""
    if ub_gap and rows > 1:
        hint = f"the gap in UB counts blocks, so {ub_gap} means {ub_gap * BLOCK} bytes"
    if inward:
        padding = _Padding(core, dst.dtype, length, pad_params or DataCopyPadParams())
        target = _rows(dst, rows, padding.row, ub_gap * BLOCK)
        _move(core, dst, target, src, _rows(src, rows, length, src_gap), hint, padding)
    else:
        source = _rows(src, rows, length, ub_gap * BLOCK + -length % BLOCK)
        _move(core, dst, _rows(dst, rows, length, dst_gap), src, source, hint)


def set_pad_value(padding_value: float, pos: TPosition = TPosition.MAX) -> None:
    """What `data_copy_pad` pads with when `is_pad` is false."""
    enter("SetPadValue").registers["pad_value"] = padding_value


class _Padding:
    """Widens each row of a padded load: left pad, data, right pad, then filler to a whole block."""

    def __init__(
        self,
        core: Core,
        dtype: DataType,
        length: int,
        params: DataCopyPadExtParams | DataCopyPadParams,
    ) -> None:
        self._size = dtype.size
        self._length = length
        self._left = narrow(core, "left_padding", params.left_padding, 8) * dtype.size
        right = narrow(core, "right_padding", params.right_padding, 8) * dtype.size
        require(core, max(self._left, right) <= BLOCK, "pads at most 32 bytes on either side")
        self.row = round_up(self._left + length + right)
        self._repeats_first = not self._left and not right
        self._value: Bytes | None = None
        if params.is_pad and isinstance(params, DataCopyPadParams):
            bits = int(params.padding_value) % (1 << 8 * dtype.size)
            self._value = np.frombuffer(bits.to_bytes(dtype.size, "little"), np.uint8)
        elif params.is_pad or "pad_value" in core.registers:
            value = params.padding_value if params.is_pad else core.registers["pad_value"]
            self._value = to_element(value, dtype).reshape(1).view(np.uint8)

    def apply(self, junk: Bytes, data: Bytes, tags: Bytes | None) -> tuple[Bytes, Bytes | None]:
        if self.row == self._length:
            return data, tags
        if tags is None:
            tags = np.zeros_like(data)
        if self._repeats_first:
            return self._widen(data, None), self._widen(tags, None)
        if self._value is None:
            return self._widen(data, junk[: self._size]), self._widen(
                tags, np.array([FRESH], np.uint8)
            )
        return self._widen(data, self._value), self._widen(tags, np.zeros(1, np.uint8))

    def _widen(self, data: Bytes, fill: Bytes | None) -> Bytes:
        rows = data.reshape(-1, self._length)
        element = rows[:, : self._size] if fill is None else np.tile(fill, (len(rows), 1))
        wide: Bytes = element[:, np.arange(self.row) % element.shape[1]].copy(order="C")
        wide[:, self._left : self._left + self._length] = rows
        return wide.ravel()


def _copy_slice(
    core: Core, dst: Tensor, src: Tensor, to: Sequence[SliceInfo], from_: Sequence[SliceInfo]
) -> None:
    require_same_type(core, dst.dtype, src.dtype)
    size = dst.dtype.size
    for dst_start, src_start, pieces in slice_rows(core, to, from_, size):
        length = to[0].burst_len * BLOCK
        target = _rows(dst[dst_start:], pieces, length, to[0].stride * size)
        _move(
            core, dst, target, src, _rows(src[src_start:], pieces, length, from_[0].stride * size)
        )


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
    space = tensor.allocation.memory.space
    if rows == 1:
        return stretch(space, tensor.address, length)
    return Access(space, tensor.address, length, length + gap, rows)


def _move(
    core: Core,
    dst: Tensor,
    target: Access,
    src: Tensor,
    source: Access,
    hint: str = "",
    padding: _Padding | None = None,
) -> None:
    """Check a copy, add it to the stream, and move its bytes."""
    to, from_ = dst.allocation, src.allocation
    to_space, to_base, to_length, to_stride, rows, _ = target
    from_space, from_base, from_length, from_stride, _, _ = source
    if (
        (to_space != UB and from_space != UB)
        or (to_space == UB and to_base % BLOCK)
        or (from_space == UB and from_base % BLOCK)
        or to.freed_at
        or from_.freed_at
        or not to.start <= to_base <= to.end - to_length - (rows - 1) * to_stride
        or not from_.start <= from_base <= from_.end - from_length - (rows - 1) * from_stride
    ):
        _report_faults(core, to, target, from_, source, hint)
    atomic = None
    hidden: Sequence[Post] = ()
    device = core.device
    if from_space != UB:
        assert isinstance(src, GlobalTensor)
        tile = core.tile((to,))
        load = Copy(
            _MTE2, core.call, core.where, source, target, tile, False, src.bypass_l2 & _READ > 0
        )
        hidden = device.polling.before_read(core, load, source)
        core.sync.emit_copy(load)
        if hidden or device.coherence.dirty:
            device.coherence.before_read(core, source, hidden)
    elif to_space != UB:
        assert isinstance(dst, GlobalTensor)
        atomic, bypass, tile = core.atomic, dst.bypass_l2 & _WRITE > 0, core.tile((from_,))
        store = Copy(_MTE3, core.call, core.where, target, source, tile, atomic is not None, bypass)
        if device.settings.hosted and core.values and to.memory.stored and atomic is None:
            store.redundant = np.array_equal(to.memory.load(target)[0], core.ub.load(source)[0])
        core.sync.emit_copy(store)
        device.polling.before_write(core, _MTE3, to.memory, target)
    else:
        assert isinstance(dst, LocalTensor)
        repeats = source.count * -(-source.length // REPEAT)
        walks = (Walk(source.base),), Walk(target.base)
        core.sync.emit_vector(
            Vector(
                *(Pipe.V, core.call, core.where, Cost.SIMPLE, dst.dtype.size, repeats),
                *(*walks, (source,), (target,), core.tile((to, from_))),
            )
        )
    if not core.values:
        to.memory.skipped = True
        return
    data, tags = from_.load(core, source, src.dtype.size)
    if hidden:
        data = undo(hidden, data, offsets(source))
    if atomic is not None:
        data, tags = combine(core, atomic, to, target, data, tags)
    if padding is not None:
        data, tags = padding.apply(core.device.junk, data, tags)
    to.memory.store(target, data, tags)


def _report_faults(
    core: Core, to: Allocation, target: Access, from_: Allocation, source: Access, hint: str
) -> None:
    in_ub = [access for access in (target, source) if access.space == UB]
    require(core, bool(in_ub), "cannot copy from GM to GM", "copy through a LocalTensor")
    from_.check_alignment(core, source.base)
    to.check_alignment(core, target.base)
    from_.check(core, source, write=False, hint=hint if source.space == UB else "")
    to.check(core, target, write=True, hint=hint if target.space == UB else "")
    if in_ub[0].nbytes > 64 * core.ub.size:
        raise core.halt("out-of-bounds", f"{core.call} moves far more bytes than UB holds")
