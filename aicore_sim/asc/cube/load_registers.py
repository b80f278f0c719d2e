"""The parameters of LoadData's 3D form, and the registers that hold the rest of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from aicore_sim.arch.dtypes import DataType, data_type
from aicore_sim.arch.scalars import to_bytes
from aicore_sim.asc.arguments import forbid, narrow, require
from aicore_sim.asc.cube.image import FeatureMap
from aicore_sim.asc.declarations import NAMES, Overload, declare, enumeration, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.machine.core import Core, enter
from aicore_sim.program.op import Kind

_LEAST_BOUNDARY = 1024


@enumeration()
class FmatrixMode(IntEnum):
    FMATRIX_LEFT = 0
    FMATRIX_RIGHT = 1


_FIELDS = (
    "pad_list: uint8_t[4], l1_h, l1_w, channel_size, k_extension, m_extension, k_start_pt, "
    "m_start_pt, stride_w, stride_h, filter_w, filter_h, dilation_filter_w, dilation_filter_h, "
    "en_transpose, en_small_k, pad_value: T = {}"
)


@struct(f"<T>({_FIELDS}, filter_size_w, filter_size_h, f_matrix_ctrl)", f"({_FIELDS})")
@dataclass
class LoadData3DParamsV2:
    """A feature map, a filter, and the part of their image-to-column matrix to load.

    `pad_list` is left, right, top and bottom. The part has `m_extension` rows from `m_start_pt` and
    `k_extension` columns from `k_start_pt`. With the default filter the matrix is the feature map
    itself: `l1_h * l1_w` rows of `channel_size` columns, in the NZ layout.
    """

    pad_list: Sequence[int] = (0, 0, 0, 0)
    l1_h: int = 0
    l1_w: int = 0
    channel_size: int = 0
    k_extension: int = 0
    m_extension: int = 0
    k_start_pt: int = 0
    m_start_pt: int = 0
    stride_w: int = 1
    stride_h: int = 1
    filter_w: int = 1
    filter_h: int = 1
    dilation_filter_w: int = 1
    dilation_filter_h: int = 1
    en_transpose: bool = False
    pad_value: float = 0
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False
    en_small_k: bool = False


@struct("(..., ext_config: uint64_t, filter_config: uint64_t)")
@dataclass
class LoadData3DParamsV2Pro:
    """The same, packed, for the feature map and the pad value that the registers have.

    From their low ends, `ext_config` has 16 bits each for k_extension, m_extension, k_start_pt and
    m_start_pt, and `filter_config` 8 each for the strides, sizes and dilations, W before H.
    """

    channel_size: int = 0
    en_transpose: bool = False
    en_small_k: bool = False
    filter_size_w: bool = False
    filter_size_h: bool = False
    f_matrix_ctrl: bool = False
    ext_config: int = 0
    filter_config: int = 0x010101010101


@struct("(repeat_stride, repeat_time, repeat_mode)")
@dataclass
class LoadDataRepeatParam:
    """`repeat_stride` counts 16 rows down in mode 0, and blocks across in mode 1."""

    repeat_time: int = 1
    repeat_stride: int = 0
    repeat_mode: int = 0


class Repeat(NamedTuple):
    times: int = 1
    stride: int = 0
    along_k: bool = False


@dataclass
class LoadRegisters:
    maps: list[FeatureMap | None] = field(default_factory=lambda: [None, None])
    """By FmatrixMode."""
    pad: bytes = b""
    repeat: Repeat = field(default_factory=Repeat)
    boundary: int = 0


@declare(
    "SetFmatrix",
    "(l1_h, l1_w, pad_list: uint8_t[4], fmatrix_mode)",
    Overload("(l1_h, l1_w, pad_list: uint8_t[4])", name="Load3DSetFMatrixCal"),
)
@decoded
def set_fmatrix(
    l1_h: int,
    l1_w: int,
    pad_list: Sequence[int] = (0, 0, 0, 0),
    fmatrix_mode: FmatrixMode = FmatrixMode.FMATRIX_LEFT,
) -> None:
    """The feature map of 3D loads that do not set their own. `f_matrix_ctrl` picks the side."""
    core = enter(NAMES[set_fmatrix])
    side, map_ = int(fmatrix_mode), feature_map(core, l1_h, l1_w, pad_list)
    core.do(lambda core: core.state(LoadRegisters).maps.__setitem__(side, map_))
    core.emit(Kind.BOOKKEEPING)


@declare("SetLoadDataPaddingValue", "<dtype as T>(pad_value: T)")
@decoded
def set_load_data_padding_value(pad_value: float, dtype: DataType | None = None) -> None:
    """The pad of 3D loads that do not set their own. Unless it is 0, give its type."""
    core = enter(NAMES[set_load_data_padding_value])
    require(core, dtype is not None or pad_value == 0, f"needs the dtype of {pad_value}")
    _set(core, "pad", b"" if dtype is None else to_bytes(pad_value, data_type(dtype)))


@declare("SetLoadDataRepeat")
@decoded
def set_load_data_repeat(param: LoadDataRepeatParam) -> None:
    """Make each later 3D load take several parts of its matrix, and join them."""
    core = enter(NAMES[set_load_data_repeat])
    times = narrow(core, "repeat_time", param.repeat_time, 8)
    stride = narrow(core, "repeat_stride", param.repeat_stride, 16)
    along_k = bool(narrow(core, "repeat_mode", param.repeat_mode, 1))
    _set(core, "repeat", Repeat(times, stride, along_k))


@declare("SetLoadDataBoundary")
@decoded
def set_load_data_boundary(boundary: int) -> None:
    """Make 3D loads go round to the start of L1 from this address on. 0 lifts it."""
    core = enter(NAMES[set_load_data_boundary])
    if 0 < (boundary := narrow(core, "boundary", boundary, 32)) < _LEAST_BOUNDARY:
        forbid(core, f"is given {boundary}", f"give 0, or at least {_LEAST_BOUNDARY} bytes")
    _set(core, "boundary", boundary)


def feature_map(core: Core, height: int, width: int, pads: Sequence[int]) -> FeatureMap:
    require(core, len(pads) == 4, "needs a pad_list of left, right, top and bottom")
    extents = narrow(core, "l1_h", height, 15), narrow(core, "l1_w", width, 15)
    return FeatureMap(*extents, *(narrow(core, "pad_list", each, 8) for each in pads))


def unpacked(params: LoadData3DParamsV2Pro) -> LoadData3DParamsV2:
    fields = dict(vars(params))
    extents, filter_ = fields.pop("ext_config"), fields.pop("filter_config")
    for at, name in enumerate(("k_extension", "m_extension", "k_start_pt", "m_start_pt")):
        fields[name] = extents >> 16 * at & 0xFFFF
    for at, name in enumerate(("stride", "filter", "dilation_filter")):
        fields[f"{name}_h"], fields[f"{name}_w"] = divmod(filter_ >> 16 * at & 0xFFFF, 256)
    return LoadData3DParamsV2(**fields)


def _set(core: Core, register: str, value: object) -> None:
    core.do(lambda core: setattr(core.state(LoadRegisters), register, value))
    core.emit(Kind.BOOKKEEPING)
