"""The calls that put a multiplication's operands into L0A and L0B."""

from dataclasses import dataclass

import numpy as np

from aicore_sim.arch.dtypes import int16, uint16
from aicore_sim.arch.scalars import to_bytes
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.cube.fields import field, lies_in, step
from aicore_sim.asc.cube.layout import Layout
from aicore_sim.asc.cube.load_2d import (
    TYPES,
    LoadData2DParams,
    LoadData2dTransposeParams,
    load_fractals,
    load_squares,
)
from aicore_sim.asc.cube.load_3d import ImageLoad, set_registers
from aicore_sim.asc.cube.load_registers import LoadData3DParamsV2, LoadData3DParamsV2Pro, unpacked
from aicore_sim.asc.cube.move import check
from aicore_sim.asc.declarations import NAMES, Overload, declare, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import LocalTensor, Tensor
from aicore_sim.machine.core import Core, enter
from aicore_sim.program.op import CopyWork, Kind, Op, Transform

_L0 = ("L0A", "L0B")
_MATRIX_TYPES = tuple(each for each in TYPES if each not in (int16, uint16))
_MOST_FILLED = 32767


@struct("<T>(..., init_value: T)")
@dataclass
class InitConstValueParams:
    """Rows of `block_num` blocks, with `dst_gap` between. A block is 32 bytes, or 512 in L0."""

    repeat_times: int = 0
    block_num: int = 0
    dst_gap: int = 0
    init_value: float = 0


@declare(
    "LoadData",
    "<T>(dst, src: Local<T>, params)",
    "<T>(dst, src: Global<T>, params)",
    Overload(
        "<T, _config: const IsResetLoad3dConfig & = IS_RESER_LOAD3D_DEFAULT_CONFIG>"
        "(dst, src: Local<T>, params: LoadData3DParamsV2<Scalar<T>>)",
        is_set_fmatrix="config.isSetFMatrix",
        is_set_padding="config.isSetPadding",
    ),
    "<T>(dst, src: Local<T>, params: LoadData3DParamsV2Pro)",
    types=TYPES,
)
@decoded
def load_data(
    dst: LocalTensor,
    src: Tensor,
    params: LoadData2DParams | LoadData3DParamsV2 | LoadData3DParamsV2Pro,
    is_set_fmatrix: bool = True,
    is_set_padding: bool = True,
) -> None:
    """Load fractals from GM or L1, or a part of a feature map's image-to-column matrix from L1.

    The 3D form writes Zz in L0A and Zn in L0B, where it always transposes. With `is_set_fmatrix` or
    `is_set_padding` false, it takes the feature map or the pad value that was set before.
    """
    core = enter(NAMES[load_data])
    require_same_type(core, dst.dtype, src.dtype)
    if isinstance(params, LoadData2DParams):
        require_type(core, dst.dtype, load_data)
        _require_places(core, dst, ("L1", *_L0), src, ("GM", "L1"))
        load_fractals(core, dst, src, params)
        return
    require_type(core, dst.dtype, _MATRIX_TYPES)
    _require_places(core, dst, _L0, src, ("L1",))
    if isinstance(params, LoadData3DParamsV2Pro):
        params = unpacked(params)
    else:
        set_registers(core, params, dst.dtype, is_set_fmatrix, is_set_padding)
    core.do(ImageLoad(core, dst, src, params).execute)


@declare("LoadDataWithTranspose", types=_MATRIX_TYPES)
@decoded
def load_data_with_transpose(
    dst: LocalTensor, src: LocalTensor, params: LoadData2dTransposeParams
) -> None:
    """Load squares of adjacent fractals from L1, and transpose each."""
    core = enter(NAMES[load_data_with_transpose])
    require_same_type(core, dst.dtype, src.dtype)
    require_type(core, dst.dtype, load_data_with_transpose)
    _require_places(core, dst, _L0, src, ("L1",))
    load_squares(core, dst, src, params)


@declare(
    "InitConstValue",
    "<T>(dst, init_const_value_params: InitConstValueParams<Scalar<T>>)",
    types=tuple(each for each in TYPES if each.bits >= 16),
    also="Fill",
)
@decoded
def init_const_value(dst: LocalTensor, init_const_value_params: InitConstValueParams) -> None:
    """Fill rows of L1, on MTE2, or of L0A or L0B, on MTE1, with one value."""
    core, params = enter(NAMES[init_const_value]), init_const_value_params
    require_type(core, dst.dtype, init_const_value)
    memory = lies_in(core, dst)
    require(core, memory in ("L1", *_L0), f"fills only L1, L0A and L0B, not {memory}")
    unit = core.arch.memories[dst.allocation.memory.space].alignment
    rows = field(core, params, "repeat_times", 16, _MOST_FILLED)
    length = field(core, params, "block_num", 16, _MOST_FILLED) * unit
    if not rows or not length:
        core.emit(Kind.BOOKKEEPING)
        return
    gap = step(core, params, "dst_gap", rows, _MOST_FILLED) * unit
    target = Layout(dst, (rows, length + gap), length=length)
    check(core, target, write=True, hint=f"in {memory}, block_num and dst_gap count {unit} bytes")
    core.find_tile([dst.allocation])
    pipe = core.pipe("MTE2" if memory == "L1" else "MTE1")
    work = CopyWork(Transform.FILL, target.nbytes)
    op = Op(Kind.COPY, pipe, core.call, core.where, (), (target.access,), work)
    fill = core.device.footprints.add(op)
    core.do(lambda core: core.sync.emit_copy(fill, 0, core.tile))
    if core.values:
        row = to_bytes(params.init_value, dst.dtype) * (length // dst.dtype.size)
        data = np.broadcast_to(np.frombuffer(row, np.uint8), target.shape)
        core.do(lambda core: target.store(core, data, None))


def _require_places(
    core: Core, dst: Tensor, targets: tuple[str, ...], src: Tensor, sources: tuple[str, ...]
) -> None:
    to, from_ = lies_in(core, dst), lies_in(core, src)
    fix = f"in this form it loads from {' or '.join(sources)} to {' or '.join(targets)}"
    require(core, to in targets and from_ in sources, f"cannot load from {from_} to {to}", fix)
