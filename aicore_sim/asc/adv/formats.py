"""Transpose and TransData, which move a tensor from one format to another.

A format is given by its places: for each element, its offset in memory. Both calls are timed as
passes of TransDataTo5HD over the data, without the loops that Scalar runs round them on a card.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.dtypes import bfloat16, float16, float32, int16, int32, uint8, uint16, uint32
from aicore_sim.arch.language import REPEAT, round_up
from aicore_sim.asc.adv.batches import check_size
from aicore_sim.asc.adv.library import Scratch, barrier, check_apart, library_call
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.enums import DataFormat, TransposeType
from aicore_sim.asc.hosts import HostFunction, max_min, on_host, tiling
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.operands import issue
from aicore_sim.asc.vector.regions import load_tagged, require_apart, stretch
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.storage import CLEAN, FRESH
from aicore_sim.program.op import Cost

_SIDE = 16
"""Of a fractal, in elements."""


class _Places(NamedTuple):
    offsets: NDArray[np.intp]
    size: int
    """In elements, with the padding."""


def _nd(*shape: int) -> _Places:
    """Rows that are padded to whole fractals."""
    padded = *shape[:-1], round_up(shape[-1], _SIDE)
    return _Places(np.arange(prod(padded)).reshape(padded)[..., : shape[-1]], prod(padded))


def _nz(*shape: int) -> _Places:
    """Each matrix is strips of 16 columns, one after another."""
    *batch, rows, columns = shape
    strips = *batch, -(-columns // _SIDE), round_up(rows, _SIDE), _SIDE
    offsets = np.arange(prod(strips)).reshape(strips).swapaxes(-3, -2)
    return _Places(offsets.reshape(*batch, strips[-2], -1)[..., :rows, :columns], prod(strips))


# The axes of the source and of the result. H is N and D together.
_HEADS = {
    TransposeType.TRANSPOSE_NZ2ND_0213: ((_nz, "BNSD"), (_nd, "BSND")),
    TransposeType.TRANSPOSE_NZ2NZ_0213: ((_nz, "BNSD"), (_nz, "BSND")),
    TransposeType.TRANSPOSE_NZ2NZ_012_WITH_N: ((_nz, "BSH"), (_nz, "BNSD")),
    TransposeType.TRANSPOSE_NZ2ND_012_WITH_N: ((_nz, "BSH"), (_nd, "BNSD")),
    TransposeType.TRANSPOSE_NZ2ND_012_WITHOUT_N: ((_nz, "BNSD"), (_nd, "BSH")),
    TransposeType.TRANSPOSE_NZ2NZ_012_WITHOUT_N: ((_nz, "BNSD"), (_nz, "BSH")),
}


def _head_places(kind: TransposeType, b: int, n: int, s: int, d: int) -> list[_Places]:
    """Those of the source and of the result, both indexed as [B, N, S, D]."""
    extents, places = {"B": b, "N": n, "S": s, "D": d, "H": n * d}, []
    for format_, axes in _HEADS[kind]:
        offsets, size = format_(*(extents[axis] for axis in axes))
        by_head = offsets if axes == "BNSD" else offsets.reshape(b, s, n, d).swapaxes(1, 2)
        places.append(_Places(by_head, size))
    return places


def _volume_places(format_: DataFormat, n: int, c: int, d: int, pixels: int) -> _Places:
    """Indexed as [N, C, D, H * W]."""
    if format_ == DataFormat.NCDHW:
        return _nd(n, c, d, pixels)
    c1, images = -(-c // _SIDE), n if format_ == DataFormat.NDC1HWC0 else round_up(n, _SIDE)
    offsets = np.arange(images * d * c1 * pixels * _SIDE)
    if format_ == DataFormat.NDC1HWC0:
        offsets = offsets.reshape(images, d, c1, pixels, _SIDE).transpose(0, 2, 4, 1, 3)
    else:
        offsets = offsets.reshape(d, c1, pixels, images, _SIDE).transpose(3, 1, 4, 0, 2)
    return _Places(offsets.reshape(images, -1, d, pixels)[:n, :c], offsets.size)


def _fractal_bytes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    return (_SIDE * _SIDE * itemsize,) * 2


def _check(core: Core, dst: LocalTensor, src: LocalTensor, shape: Sequence[int], rank: int) -> None:
    require_same_type(core, dst.dtype, src.dtype)
    require(
        core,
        len(shape) == rank and min(shape) > 0,
        f"needs a shape of {rank} positive numbers, not {list(shape)}",
    )
    check_size(core, src, prod(shape))


def _move(
    core: Core,
    dst: LocalTensor,
    to: _Places,
    src: LocalTensor,
    origin: _Places,
    scratch: Scratch | None,
    padding_tag: int = CLEAN,
) -> None:
    """One pass or, through scratch space, two. The result's padding is zeros."""
    width = dst.dtype.size
    check_size(core, dst, max(to.size, origin.size))
    target, source = stretch(dst, to.size * width), stretch(src, origin.size * width)
    require_apart(core, target, source)
    source.feeds = lambda element: origin.offsets[to.offsets == element]

    def compute(core: Core) -> None:
        values, tags = load_tagged(core, source)
        moved, marks = np.zeros(to.size, values.dtype), np.full(to.size, padding_tag, np.uint8)
        moved[to.offsets], marks[to.offsets] = values[origin.offsets], tags[origin.offsets]
        target.store(core, moved, marks)

    sources = [source]
    if scratch:
        nbytes = _fractal_bytes((), width)[0]
        tile = stretch(scratch.take(uint8, nbytes), nbytes)
        issue(core, Cost.TRANSPOSE, width, -(-origin.size * width // REPEAT), tile, sources)
        barrier(core)
        sources = [tile]
    issue(core, Cost.TRANSPOSE, width, -(-to.size * width // REPEAT), target, sources, compute)
    barrier(core)


@tiling(unread=[f"param{number}" for number in range(4, 18)])
@dataclass
class ConfusionTransposeTiling:
    """B, N, S and D. For TRANSPOSE_ND2ND_ONLY, `param1` is the height and `param2` the width."""

    param0: int = 0
    param1: int = 0
    param2: int = 0
    param3: int = 0


_MATRIX = "{32 / typeSize, rows_of(shape), columns_of(shape)}"
_FILL = f"""auto dim = [&](size_t axis) {{ return uint32_t(shape.GetDim(axis)); }};
if (kind == {TransposeType.TRANSPOSE_ND2ND_ONLY:d}) return tiling.set({_MATRIX});
tiling.set({{dim(0), dim(1), dim(2), dim(3)}});"""


@on_host(
    _fractal_bytes,
    *(
        function
        for name in ("Transpose", "ConfusionTranspose")
        for function in (
            max_min("shape, typeSize, kind, sizes", name=f"Get{name}MaxMinTmpSize"),
            HostFunction(
                "void",
                f"Get{name}TilingInfo",
                "shape, scratchSize, typeSize, kind, tiling",
                _FILL,
                "ConfusionTransposeTiling",
            ),
        )
    ),
    HostFunction(
        "void",
        "GetConfusionTransposeOnlyTilingInfo",
        "shape, scratchSize, typeSize, tiling",
        f"tiling.set({_MATRIX});",
        "ConfusionTransposeTiling",
    ),
)
@declare(
    "Transpose",
    "<T>(dst, src, temp_buffer?, transpose_type, shape as tiling: ConfusionTransposeTiling)",
    types=(int16, uint16, float16, int32, uint32, float32),
    also="ConfusionTranspose",
)
@decoded
def transpose(
    dst: LocalTensor,
    src: LocalTensor,
    transpose_type: TransposeType,
    shape: Sequence[int] | ConfusionTransposeTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """Exchange, split or join the heads of a tensor in NZ format, of the shape [B, N, S, D].

    TRANSPOSE_ND2ND_ONLY transposes a matrix [H, W] whose sides are multiples of 16.
    """
    with library_call(transpose, dst, src) as core:
        plain = transpose_type == TransposeType.TRANSPOSE_ND2ND_ONLY
        name = TransposeType(transpose_type).name
        require(core, plain or transpose_type in _HEADS, f"does not support {name} on this chip")
        if isinstance(shape, ConfusionTransposeTiling):
            shape = astuple(shape)[1:3] if plain else astuple(shape)
        _check(core, dst, src, shape, 2 if plain else 4)
        if plain:
            height, width = shape
            whole = height % _SIDE == width % _SIDE == 0
            require(core, whole, f"needs sides that are multiples of 16, not {height} and {width}")
            offsets, size = _nd(width, height)
            _move(core, dst, _Places(offsets.T, size), src, _nd(height, width), None)
            return
        origin, to = _head_places(transpose_type, *shape)
        least = _fractal_bytes(shape, src.dtype.size)[1]
        scratch = Scratch(core, temp_buffer, least, (dst, to.size), (src, origin.size))
        _move(core, dst, to, src, origin, scratch)


@on_host(
    _fractal_bytes,
    max_min(
        "platform, shape, dstShape, dataType, const TransDataConfig &config, sizes",
        size="ge::GetSizeByDataType(dataType)",
    ),
)
@declare(
    "TransData",
    Overload(
        "<_config: const TransDataConfig &, T, U, S>"
        "(dst, src, temp_buffer?, _params: TransDataParams<U, S>)",
        src_format="config.srcFormat",
        dst_format="config.dstFormat",
        shape="config.srcFormat == DataFormat::NCDHW ? shape_of(params.srcLayout) "
        ": shape_of(params.dstLayout)",
    ),
    types=(int16, uint16, float16, bfloat16),
)
@decoded
def trans_data(
    dst: LocalTensor,
    src: LocalTensor,
    src_format: DataFormat,
    dst_format: DataFormat,
    shape: Sequence[int],
    temp_buffer: LocalTensor | None = None,
) -> None:
    """Convert [N, C, D, H, W] from NCDHW to NDC1HWC0 or FRACTAL_Z_3D, or back.

    In NCDHW each H * W is padded to whole blocks with junk. The other two pad with zeros.
    """
    with library_call(trans_data, dst, src) as core:
        formats = src_format, dst_format
        require(
            core,
            DataFormat.NCDHW in formats
            and (DataFormat.NDC1HWC0 in formats or DataFormat.FRACTAL_Z_3D in formats),
            "converts only between NCDHW and NDC1HWC0 or FRACTAL_Z_3D",
        )
        _check(core, dst, src, shape, 5)
        n, c, d, h, w = shape
        origin, to = (_volume_places(each, n, c, d, h * w) for each in formats)
        check_apart(core, (dst, to.size), (src, origin.size))
        least = _fractal_bytes(shape, src.dtype.size)[1]
        scratch = Scratch(core, temp_buffer, least, (dst, to.size), (src, origin.size))
        padding_tag = FRESH if dst_format == DataFormat.NCDHW else CLEAN
        _move(core, dst, to, src, origin, scratch, padding_tag)
