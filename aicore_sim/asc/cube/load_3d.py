"""LoadData in its 3D form, which loads a part of the image-to-column matrix of a feature map."""

from collections.abc import Callable
from functools import partial

import numpy as np

from aicore_sim.arch.dtypes import DataType, int4
from aicore_sim.arch.language import BLOCK
from aicore_sim.arch.scalars import to_bytes
from aicore_sim.asc.arguments import forbid, require
from aicore_sim.asc.cube.fields import field, lies_in
from aicore_sim.asc.cube.image import PAD, FeatureMap, Image, Indices, Sweep
from aicore_sim.asc.cube.layout import FRACTAL, SIDE, Layout, Scattered, Tagged
from aicore_sim.asc.cube.load_2d import transposed
from aicore_sim.asc.cube.load_registers import (
    LoadData3DParamsV2,
    LoadRegisters,
    Repeat,
    feature_map,
)
from aicore_sim.asc.cube.move import Convert, prepare
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.memory.tensor import Tensor, whole
from aicore_sim.machine.core import Core, Step
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.storage import CLEAN, FRESH, Bytes
from aicore_sim.program.op import CopyWork, Kind, Transform

_MOST_START = 32767
_MOST_STRIDE = 63
_HINT = "check l1_h, l1_w, channel_size and the extensions against the buffers' sizes"


class ImageLoad:
    """What it moves depends on registers, so it is decoded for each state that it finds them in."""

    def __init__(self, core: Core, dst: Tensor, src: Tensor, params: LoadData3DParamsV2) -> None:
        self._dst, self._src = dst[0], src[0]  # copies, as a kernel may point its own elsewhere
        self._side = int(bool(params.f_matrix_ctrl))
        self._to_b, self._bits = lies_in(core, dst) == "L0B", src.dtype.bits
        self._transposes = self._to_b or bool(params.en_transpose)
        self._channel_bytes = self._bytes(field(core, params, "channel_size", 16))
        self._row_bytes = self._bytes(field(core, params, "k_extension", 16))
        self._first_byte = self._bytes(field(core, params, "k_start_pt", 16))
        self._rows = field(core, params, "m_extension", 16)
        self._first_row = field(core, params, "m_start_pt", 16, _MOST_START)
        self._sweeps = _sweep(core, params, "h"), _sweep(core, params, "w")
        self._steps: dict[object, Step] = {}

        dtype, left = src.dtype, self._channel_bytes % BLOCK
        require(
            core,
            self._bits >= 16 or not self._transposes,
            f"cannot transpose {dtype} in its 3D form, which always transposes on the way to L0B",
            "use LoadDataWithTranspose",
        )
        require(
            core,
            left in (0, 4, 8, 16) and params.channel_size % 4 == 0,
            f"cannot take a channel_size of {params.channel_size} for {dtype}",
            f"round it up to a multiple of {BLOCK * 8 // self._bits}",
        )
        problem = f"needs a k_start_pt that is a multiple of {BLOCK * 8 // self._bits} for {dtype}"
        require(core, self._first_byte % BLOCK == 0, problem)
        if params.en_small_k:
            forbid(core, "is given en_small_k, which this chip no longer has", "leave it false")
        core.find_tile((dst.allocation, src.allocation))

    def execute(self, core: Core) -> None:
        registers = core.state(LoadRegisters)
        state = registers.maps[self._side], registers.pad, registers.repeat, registers.boundary
        if (step := self._steps.get(state)) is None:
            noted, step = core.journal.noted, self._decode(core, *state)
            if core.journal.noted == noted:
                self._steps[state] = step
        step(core)

    def _bytes(self, elements: int) -> int:
        return -(-elements * self._bits // 8)

    def _decode(
        self, core: Core, map_: FeatureMap | None, pad: bytes, repeat: Repeat, boundary: int
    ) -> Step:
        problem = f"finds no feature map in the {('left', 'right')[self._side]} register"
        require(core, map_ is not None, problem, "call SetFmatrix first, with that FmatrixMode")
        assert map_ is not None
        image = Image(map_, self._channel_bytes, *self._sweeps)
        if not all((*map_[:2], image.row_bytes, self._rows, self._row_bytes, repeat.times)):
            return lambda core: core.emit(Kind.BOOKKEEPING)
        require(core, image.rows > 0, "has a filter that is larger than its padded feature map")
        self._check_extents(core, image, repeat)
        rows, strips = self._selection(image, repeat)
        target, arrange = self._target(len(rows), len(strips))
        source, fetch = self._source(core, image, rows, strips, pad, boundary)
        stale = self._transposes and len(strips) * BLOCK * 8 // self._bits % SIDE != 0

        def convert(core: Core, data: Bytes, tags: Bytes | None) -> Tagged:
            if fetch is not None:
                data, tags = fetch(core, data, tags)
            if stale:  # an odd strip of 32-bit columns is half a fractal; the rest is not written
                tags = np.zeros_like(data) if tags is None else tags
                data = np.concatenate([data, np.zeros_like(data[:1])])
                tags = np.concatenate([tags, np.full_like(tags[:1], FRESH)])
            return arrange(data), None if tags is None else arrange(tags)

        work = CopyWork(Transform.IMAGE_TO_COLUMN, target.nbytes)
        return prepare(core, self._dst, target, self._src, source, work, convert, hint=_HINT)

    def _check_extents(self, core: Core, image: Image, repeat: Repeat) -> None:
        if repeat.times * self._rows * self._row_bytes > 4 * self._dst.allocation.memory.size:
            memory = lies_in(core, self._dst)
            problem = f"{core.call} moves far more bytes than {memory} holds"
            raise core.halt("out-of-bounds", problem, fix=_HINT)
        short = self._first_byte + self._row_bytes < image.row_bytes
        if short and self._row_bytes % BLOCK:
            problem = "has a k_extension that ends inside a fractal, before the last column"
            forbid(core, problem, f"round it up to a multiple of {BLOCK * 8 // self._bits}")
        if self._first_row + self._rows < image.rows and self._rows % SIDE and self._bits < 32:
            problem = "has an m_extension that ends inside a fractal, before the last row"
            forbid(core, problem, "round it up to a multiple of 16")

    def _selection(self, image: Image, repeat: Repeat) -> tuple[Indices, Indices]:
        """The rows of the matrix that it loads, and its strips, which are a block wide.

        All the repeats make one matrix. Rows that only complete a fractal are padding.
        """
        height = BLOCK * 8 // self._bits if self._to_b else SIDE
        rows = self._first_row + np.arange(-(-self._rows // height) * height)
        strips = self._first_byte // BLOCK + np.arange(-(-self._row_bytes // BLOCK))
        rows[self._rows :] = image.rows
        starts = np.arange(repeat.times)[:, None] * repeat.stride
        if repeat.along_k:
            return rows, (starts + strips).ravel()
        return (starts * SIDE + rows).ravel(), strips

    def _target(self, rows: int, strips: int) -> tuple[Layout, Callable[[Bytes], Bytes]]:
        """Its layout, and what makes that of an array of [strips, rows, 32 bytes]."""
        size = self._src.dtype.size
        if not self._transposes:
            axes = (rows // SIDE, strips * FRACTAL), (strips, FRACTAL)
            target = Layout(self._dst, *axes, length=FRACTAL)
            return target, lambda nz: nz.reshape(strips, -1, FRACTAL).swapaxes(0, 1)
        depth, width = rows * size // BLOCK, -(-strips * BLOCK // size // SIDE)
        to_b = self._to_b

        def arrange(nz: Bytes) -> Bytes:
            squares = nz.reshape(width, -1, depth, BLOCK // size, BLOCK)
            order = (2, 0, 1, 3, 4) if to_b else (0, 2, 1, 3, 4)
            return transposed(squares.transpose(order), size)

        return Layout(self._dst, length=depth * width * FRACTAL), arrange

    def _source(
        self, core: Core, image: Image, rows: Indices, strips: Indices, pad: bytes, boundary: int
    ) -> tuple[Layout, Convert | None]:
        """Its layout, and what makes an array of [strips, rows, 32 bytes] of that."""
        src, plane = self._src, image.rows * BLOCK
        if boundary and src.address >= boundary:
            problem = f"starts at L1 address {src.address}, beyond the boundary of {boundary}"
            forbid(core, problem, "raise the boundary, or lift it with SetLoadDataBoundary(0)")
        inside = rows[-1] < image.rows and strips[-1] * BLOCK < image.row_bytes
        in_turn = (np.diff(rows) == 1).all() and (np.diff(strips) == 1).all()
        if image.is_matrix and inside and in_turn and not boundary:
            axes, first = ((len(strips), plane), (len(rows), BLOCK)), strips[0] * plane
            return Layout(src, *axes, length=BLOCK, offset=int(first + rows[0] * BLOCK)), None

        columns = (strips[:, None] * BLOCK + np.arange(0, BLOCK, image.piece)).ravel()
        offsets = image.offsets(rows, columns).reshape(len(rows), len(strips), -1).swapaxes(0, 1)
        addresses = src.address + offsets[offsets >= 0]
        if boundary and (addresses >= boundary).any():
            l1, addresses = src.allocation.memory, addresses % boundary
            src = whole(Allocation(l1, "L1", 0, l1.size), src.dtype, TPosition.A1)
        starts, places = np.unique(addresses, return_inverse=True)
        index = offsets.copy()
        index[offsets >= 0] = places
        fillers = np.zeros((2, image.piece), np.uint8)
        element = pad.ljust(4, b"\0")[: src.dtype.size]
        fillers[PAD] = np.resize(np.frombuffer(element, np.uint8), image.piece)
        return Scattered(src, starts, image.piece), partial(_gather, index, fillers)


def set_registers(
    core: Core, params: LoadData3DParamsV2, dtype: DataType, sets_map: bool, sets_pad: bool
) -> None:
    """Put the load's own feature map and pad value into the registers, where they stay."""
    if sets_map:
        side = int(bool(params.f_matrix_ctrl))
        map_ = feature_map(core, params.l1_h, params.l1_w, params.pad_list)
        core.do(lambda core: core.state(LoadRegisters).maps.__setitem__(side, map_))
    if sets_pad:
        pad = to_bytes(params.pad_value, dtype)
        pad = bytes([pad[0] % 16 * 17]) if dtype is int4 else pad
        core.do(lambda core: setattr(core.state(LoadRegisters), "pad", pad))


def _sweep(core: Core, params: LoadData3DParamsV2, axis: str) -> Sweep:
    taps = field(core, params, f"filter_{axis}", 8)
    taps += 256 * bool(getattr(params, f"filter_size_{axis}"))
    stride = field(core, params, f"stride_{axis}", 8, _MOST_STRIDE)
    return Sweep(taps, stride, field(core, params, f"dilation_filter_{axis}", 8))


def _gather(index: Indices, fillers: Bytes, core: Core, data: Bytes, tags: Bytes | None) -> Tagged:
    """Indices below 0 pick the fillers, which follow the pieces."""

    def take(pieces: Bytes, last: Bytes) -> Bytes:
        return np.concatenate([pieces, last]).take(index, axis=0).reshape(len(index), -1, BLOCK)

    return take(data, fillers), None if tags is None else take(tags, np.full_like(fillers, CLEAN))
