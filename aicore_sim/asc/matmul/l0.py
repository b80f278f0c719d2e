"""The loads of a base block from L1 into L0A or L0B, for every type and either way round."""

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.cube.layout import FRACTAL, SIDE
from aicore_sim.asc.cube.load_2d import LoadData2DParams, LoadData2dTransposeParams
from aicore_sim.asc.cube.load_registers import LoadData3DParamsV2
from aicore_sim.asc.cube.loads import (
    InitConstValueParams,
    init_const_value,
    load_data,
    load_data_with_transpose,
)
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.matmul.l1 import per_block
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import enter

_MOST_REPEATS = 255


def padded_outer(length: int, dtype: DataType, k_is_rows: bool) -> int:
    """How much of M or N a block fills in L0."""
    return round_up(length, max(SIDE, per_block(dtype)) if k_is_rows else SIDE)


@decoded
def split(
    dst: LocalTensor,
    src: LocalTensor,
    pitch: int,
    row: int,
    column: int,
    outer: int,
    k: int,
    is_a: bool,
    k_is_rows: bool,
) -> None:
    """Load `outer` by `k` elements from a row and a column of an Nz matrix of `pitch` rows."""
    enter("Matmul")
    dtype, width = dst.dtype, per_block(dst.dtype)
    src = src.reinterpret_cast(dtype)[column * pitch :]
    if not is_a and not k_is_rows:
        _load_strips(dst, src[row * width :], pitch, -(-outer // SIDE), -(-k // width))
    elif k_is_rows and dtype.bits < 16:
        _load_squares(dst, src[row * width :], pitch, -(-outer // width), -(-k // width), is_a)
    else:
        rows, columns = (k, round_up(outer, SIDE)) if k_is_rows else (outer, round_up(k, width))
        params = LoadData3DParamsV2(
            l1_h=1,
            l1_w=pitch,
            channel_size=columns,
            k_extension=columns,
            m_extension=round_up(rows, SIDE if is_a else width),
            m_start_pt=row,
            en_transpose=is_a and k_is_rows,
        )
        load_data(dst, src, params)


def fill(dst: LocalTensor, value: float, outer: int, k: int) -> None:
    """For an operand that is one number."""
    fractals = -(-outer // SIDE) * -(-k // per_block(dst.dtype))
    init_const_value(dst, InitConstValueParams(1, fractals, 0, value))


def _load_strips(dst: LocalTensor, src: LocalTensor, pitch: int, down: int, strips: int) -> None:
    """A transposed B has L0B's layout already, but for the rows that are not this block's."""
    if down * SIDE == pitch:
        down, strips = down * strips, 1
    fractal = FRACTAL * 8 // dst.dtype.bits
    for strip in range(strips):
        for first in range(0, down, _MOST_REPEATS):
            params = LoadData2DParams(0, min(down - first, _MOST_REPEATS), 1)
            source = src[(strip * pitch // SIDE + first) * fractal :]
            load_data(dst[(strip * down + first) * fractal :], source, params)


def _load_squares(
    dst: LocalTensor, src: LocalTensor, pitch: int, strips: int, deep: int, is_a: bool
) -> None:
    """Each strip of L1 is `deep` squares along K. A square becomes some fractals along M or N."""
    width = per_block(dst.dtype)
    parts, fractal = width // SIDE, FRACTAL * 8 // dst.dtype.bits
    if is_a:
        params, stride = LoadData2dTransposeParams(0, deep, 1, 0, deep - 1), parts * deep
    else:
        params, stride = LoadData2dTransposeParams(0, deep, 1, parts * strips - 1, 0), parts
    for strip in range(strips):
        source = src[strip * pitch * BLOCK * 8 // dst.dtype.bits :]
        load_data_with_transpose(dst[strip * stride * fractal :], source, params)
