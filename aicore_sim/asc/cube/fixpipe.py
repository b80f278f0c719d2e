"""Fixpipe, which copies a result from L0C to GM or L1, and the DataCopy that does the same."""

from dataclasses import dataclass
from enum import IntEnum

from aicore_sim.asc.arguments import require
from aicore_sim.asc.cube.copy_out import FixpipeParamsV220, copy_out
from aicore_sim.asc.cube.quantization import CONVERSIONS, QuantModes
from aicore_sim.asc.cube.results import require_memory
from aicore_sim.asc.declarations import NAMES, Overload, declare, enumeration, public, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor, is_for_this_core
from aicore_sim.asc.vector.masks import enter_setter
from aicore_sim.machine.core import Core, enter
from aicore_sim.machine.unit_flags import UnitFlags
from aicore_sim.program.op import Kind

_CONFIG = "_config: const FixpipeConfig & = CFG_ROW_MAJOR"
_DESTINATIONS = "dst: Global<T>, src: Local<U>", "dst: Local<T>, src: Local<U>"


@enumeration()
class CO2Layout(IntEnum):
    NZ = 0
    ROW_MAJOR = 1
    COLUMN_MAJOR = 2


@public
@dataclass(frozen=True)
class FixpipeConfig:
    """The layout that `fixpipe` writes."""

    layout: CO2Layout

    @classmethod
    def cfg_nz(cls) -> "FixpipeConfig":
        return cls(CO2Layout.NZ)

    @classmethod
    def cfg_row_major(cls) -> "FixpipeConfig":
        return cls(CO2Layout.ROW_MAJOR)


@struct(
    "(..., nz2nd_en as nz2ndEn, unit_flag, _sid: uint8_t)",
    "(n_size, m_size, dst_stride, src_stride, quant_pre, relu_pre, channel_split, nz2nd_en)",
)
@dataclass
class DataCopyCO12DstParams:
    """Makes `data_copy` a Fixpipe, whose other settings come from the `set_fix*` calls."""

    n_size: int = 0
    m_size: int = 0
    dst_stride: int = 0
    src_stride: int = 0
    quant_pre: QuantModes = QuantModes.NoQuant
    relu_pre: int = 0
    channel_split: bool = False
    nz2nd_en: bool = False
    unit_flag: int = 0


@dataclass
class _Registers:
    matrices: tuple[int, int, int] | None = None
    """How many, and their strides in the source and in the destination."""
    scale: int | None = None
    scales: LocalTensor | None = None


@declare(
    "Fixpipe",
    *(
        Overload(f"<T, U, {_CONFIG}{s}>({ends}{scales}, params)", config="config.format")
        for ends in _DESTINATIONS
        for s, scales in (("", ""), (", S=uint64_t", ", cbuf_workspace: Local<S>"))
    ),
)
@decoded
def fixpipe(
    dst: Tensor,
    src: LocalTensor,
    cbuf_workspace: LocalTensor | FixpipeParamsV220 | None = None,
    params: FixpipeParamsV220 | FixpipeConfig | None = None,
    config: FixpipeConfig | CO2Layout = CO2Layout.ROW_MAJOR,
) -> None:
    """Copy a result out as ND or Nz, with ReLU and a conversion on the way. `cbuf_workspace`, in
    L1, has a scale for each column, and may be left out."""
    core = enter(NAMES[fixpipe])
    if isinstance(params, FixpipeConfig):
        config = params
    if isinstance(cbuf_workspace, FixpipeParamsV220):
        cbuf_workspace, params = None, cbuf_workspace
    if not isinstance(params, FixpipeParamsV220):
        raise TypeError("fixpipe needs a FixpipeParamsV220")
    layout = config.layout if isinstance(config, FixpipeConfig) else config
    require(core, layout != CO2Layout.COLUMN_MAJOR, "cannot write column-major on this chip")
    if cbuf_workspace is not None:
        require_memory(core, cbuf_workspace, "its scales", "L1")
    copy_out(core, dst, src, params, layout == CO2Layout.ROW_MAJOR, cbuf_workspace)


@declare("SetFixpipeNz2ndFlag")
def set_fixpipe_nz2nd_flag(nd_num: int, src_nd_stride: int, dst_nd_stride: int) -> None:
    """The matrices that `data_copy` takes from L0C as ND, as in FixpipeParamsV220."""
    registers = enter_setter(set_fixpipe_nz2nd_flag).state(_Registers)
    registers.matrices = nd_num, src_nd_stride, dst_nd_stride


@declare("SetFixpipePreQuantFlag", "(config: uint64_t)")
def set_fix_pipe_pre_quant_flag(config: int) -> None:
    """The one scale of a `data_copy` from L0C."""
    enter_setter(set_fix_pipe_pre_quant_flag).state(_Registers).scale = config


@declare(
    "SetFixPipeConfig",
    Overload(
        "<T, _set_relu: bool = false>(quant_pre, is_unit_flag=false)",
        refuses={"setRelu": "SetFixPipeConfig with a ReLU tensor"},
    ),
    "<T>(_relu_pre: Local<T>, quant_pre, is_unit_flag=false)",
)
def set_fix_pipe_config(quant_pre: LocalTensor, is_unit_flag: bool = False) -> None:
    """The scales, in the fixpipe buffer, of a `data_copy` from L0C. `is_unit_flag` lowers all the
    unit flags, and the tensor may then be any in L0C."""
    core = enter_setter(set_fix_pipe_config)
    if not is_for_this_core(core, core.call, [quant_pre]):
        return
    if is_unit_flag:
        core.do(lambda core: core.state(UnitFlags).clear(core))
    if not is_unit_flag or core.arch.memory_name(quant_pre.allocation.memory.space) != "L0C":
        require_memory(core, quant_pre, "its scales", "FB")
        core.state(_Registers).scales = quant_pre
        # The vendor's example has no other barrier between loading the scales and using them.
        core.emit(Kind.BARRIER, core.pipe("FIX"), automatic=True)


def copy_result(core: Core, dst: Tensor, src: Tensor, given: DataCopyCO12DstParams) -> None:
    """Decode a DataCopy from L0C."""
    registers, conversion = core.state(_Registers), CONVERSIONS[QuantModes(given.quant_pre)]
    core.nested_calls += 1  # the call depends on registers, so it must not count as decoded whole
    needs = (
        (given.nz2nd_en and isinstance(dst, GlobalTensor), registers.matrices, "pipeNz2ndFlag"),
        (conversion.scaled and not conversion.by_column, registers.scale, "pipePreQuantFlag"),
        (conversion.by_column, registers.scales, "PipeConfig"),
    )
    for needed, value, setter in needs:
        problem, fix = "uses a register that nothing has set", f"call SetFix{setter} first"
        require(core, not needed or value is not None, problem, fix)
    require(core, given.relu_pre in (0, 1), f"takes a reluPre of 0 or 1, not {given.relu_pre}")
    p = FixpipeParamsV220(given.n_size, given.m_size, given.src_stride, given.dst_stride)
    p.quant_pre, p.deq_scalar = given.quant_pre, registers.scale or 0
    p.relu_en, p.is_channel_split = bool(given.relu_pre), given.channel_split
    p.nd_num, p.src_nd_stride, p.dst_nd_stride = registers.matrices or (1, 0, 0)
    p.unit_flag = given.unit_flag
    copy_out(core, dst, src, p, given.nz2nd_en, registers.scales)
