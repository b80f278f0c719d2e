"""DataCopy between ND in GM and NZ in UB. On this chip it is a copy for each strip of columns."""

from dataclasses import dataclass

from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import narrow, require
from aicore_sim.asc.copies.padding import Padding
from aicore_sim.asc.copies.transfer import move
from aicore_sim.asc.declarations import struct
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor
from aicore_sim.machine.core import Core
from aicore_sim.program.access import Access

_SIDE = 16
"""Of a fractal, in elements."""


@struct()
@dataclass
class Nd2NzParams:
    """`nd_num` matrices of `n_value` rows and `d_value` columns, cut into strips one block wide.

    Strides run from start to start. They count blocks from strip to strip (`dst_nz_c0_stride`) and
    from row to row in a strip (`dst_nz_n_stride`), and otherwise elements.
    """

    nd_num: int = 0
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 0
    src_d_value: int = 0
    dst_nz_c0_stride: int = 0
    dst_nz_n_stride: int = 0
    dst_nz_matrix_stride: int = 0


@struct()
@dataclass
class Nz2NdParamsFull:
    """`nd_num` matrices of `n_value` rows and `d_value` columns, in strips of 16 columns.

    Strides run from start to start. They count 256 elements between the source's matrices, 16
    between its strips, and single elements in the destination.
    """

    nd_num: int = 1
    n_value: int = 0
    d_value: int = 0
    src_nd_matrix_stride: int = 1
    src_n_stride: int = 0
    dst_d_stride: int = 0
    dst_nd_matrix_stride: int = 1


def copy_to_nz(core: Core, dst: Tensor, src: Tensor, params: Nd2NzParams) -> None:
    inward = isinstance(dst, LocalTensor) and isinstance(src, GlobalTensor)
    require(core, inward, "takes an Nd2NzParams only from GM to UB or L1")
    size, (matrices, rows, columns) = dst.dtype.size, _extents(core, params)
    for matrix in range(matrices if rows else 0):
        for strip, column in enumerate(range(0, columns, BLOCK // size)):
            length = min(BLOCK, (columns - column) * size)
            start = matrix * params.dst_nz_matrix_stride * size
            start += strip * params.dst_nz_c0_stride * BLOCK
            target = _rows(dst, start, BLOCK, params.dst_nz_n_stride * BLOCK, rows)
            start = (matrix * params.src_nd_matrix_stride + column) * size
            source = _rows(src, start, length, params.src_d_value * size, rows)
            zeros = Padding(dst.dtype, 0, length, BLOCK - length, bytes(size))
            move(core, dst, target, src, source, padding=zeros if length < BLOCK else None)


def copy_to_nd(core: Core, dst: Tensor, src: Tensor, params: Nz2NdParamsFull) -> None:
    outward = isinstance(dst, GlobalTensor) and isinstance(src, LocalTensor)
    require(core, outward, "takes an Nz2NdParamsFull only from UB or L1 to GM")
    size, (matrices, rows, columns) = dst.dtype.size, _extents(core, params)
    require(core, columns % _SIDE == 0, f"needs a d_value that is a multiple of 16, not {columns}")
    length = _SIDE * size
    for matrix in range(matrices if rows else 0):
        for strip in range(columns // _SIDE):
            start = matrix * params.src_nd_matrix_stride * _SIDE + strip * params.src_n_stride
            source = _rows(src, start * length, length, length, rows)
            start = matrix * params.dst_nd_matrix_stride * size + strip * length
            move(
                core, dst, _rows(dst, start, length, params.dst_d_stride * size, rows), src, source
            )


def _extents(core: Core, params: Nd2NzParams | Nz2NdParamsFull) -> list[int]:
    fields = {"nd_num": 12, "n_value": 16, "d_value": 16}
    return [narrow(core, name, getattr(params, name), bits) for name, bits in fields.items()]


def _rows(tensor: Tensor, start: int, length: int, stride: int, rows: int) -> Access:
    space = tensor.allocation.memory.space
    return Access(space, tensor.address + start, length, stride if rows > 1 else 0, rows)
