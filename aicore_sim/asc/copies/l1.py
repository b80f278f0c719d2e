"""The forms of DataCopy that only the Cube core has: ND to NZ into L1, and L1 to the tables."""

import numpy as np

from aicore_sim.arch.dtypes import float16, float32, int32, uint64
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.arguments import forbid, require
from aicore_sim.asc.copies.fractals import Nd2NzParams
from aicore_sim.asc.cube.fields import field, lies_in, step
from aicore_sim.asc.cube.layout import Layout, Tagged
from aicore_sim.asc.cube.move import forbid_overlap, move, rearranging
from aicore_sim.asc.memory.tensor import Tensor
from aicore_sim.machine.core import Core
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.program.op import CopyWork, Kind, Transform

TABLE_UNITS = {"BT": 64, "FB": 128}
"""The bytes that a length counts on the way to the bias table, and to the fixpipe buffer."""

_TABLE_TYPES = {
    "BT": ((float16, float32), (float32, float32), (int32, int32)),
    "FB": ((uint64, uint64),),
}
_MOST_ROWS = 16384


def copy_to_l1(core: Core, dst: Tensor, src: Tensor, params: Nd2NzParams) -> None:
    """Cut each row into blocks, of which zeros fill the last. The parameters take int4 as bytes."""
    require(core, lies_in(core, src) == "GM", "takes an Nd2NzParams only from GM")
    size, matrices = dst.dtype.size, field(core, params, "nd_num", 12)
    rows = field(core, params, "n_value", 16, _MOST_ROWS)
    length = field(core, params, "d_value", 16) * size
    if not (matrices and rows and length):
        core.emit(Kind.BOOKKEEPING)
        return
    if rows > 1 and params.src_d_value == 0:
        forbid(core, "is given a src_d_value of 0", "give the elements from one row to the next")
    strips = -(-length // BLOCK)
    source = Layout(
        src,
        (matrices, step(core, params, "src_nd_matrix_stride", matrices) * size),
        (rows, step(core, params, "src_d_value", rows) * size),
        length=length,
    )
    matrix_stride = step(core, params, "dst_nz_matrix_stride", matrices) * size
    if matrix_stride % BLOCK:
        problem = f"puts matrices {matrix_stride} bytes apart in L1, which is not whole blocks"
        forbid(core, problem, "dst_nz_matrix_stride counts elements, not blocks")
    target = Layout(
        dst,
        (matrices, matrix_stride // BLOCK * BLOCK),
        (rows, step(core, params, "dst_nz_n_stride", rows, _MOST_ROWS) * BLOCK),
        (strips, step(core, params, "dst_nz_c0_stride", strips, _MOST_ROWS) * BLOCK),
        length=BLOCK,
    )

    def whole_blocks(data: Bytes) -> Bytes:
        return np.pad(data, ((0, 0), (0, 0), (0, -length % BLOCK))) if length % BLOCK else data

    hint = "dst_nz_c0_stride counts blocks, and is normally the rows rounded up to 16"
    work = CopyWork(Transform.ND2NZ, target.nbytes)
    move(core, dst, target, src, source, work, rearranging(whole_blocks), hint=hint)
    forbid_overlap(core, target, hint)


def copy_to_table(
    core: Core, dst: Tensor, src: Tensor, rows: int, length: int, src_gap: int, dst_gap: int
) -> None:
    """The length, which is the source's, and the gaps count bytes. A bias of half becomes float."""
    table = lies_in(core, dst)
    legal = _TABLE_TYPES[table]
    if (src.dtype, dst.dtype) not in legal:
        problem = f"cannot copy {src.dtype} to {dst.dtype} in {table}"
        fix = "it takes " + ", ".join(f"{old} to {new}" for old, new in legal)
        require(core, src.dtype is dst.dtype, problem, fix)
        forbid(core, problem, fix)
    wide = length * dst.dtype.size // src.dtype.size
    source = Layout(src, (rows, length + src_gap), length=length)
    target = Layout(dst, (rows, wide + dst_gap), length=wide)
    hint = f"on the way to {table}, block_len counts {TABLE_UNITS[table]} bytes of the source"
    move(core, dst, target, src, source, None, _widen if wide > length else None, hint=hint)


def _widen(core: Core, data: Bytes, tags: Bytes | None) -> Tagged:
    floats = data.view(np.float16).astype(np.float32).view(np.uint8)
    return floats, None if tags is None else tags.reshape(-1, 2).max(axis=1).repeat(4)
