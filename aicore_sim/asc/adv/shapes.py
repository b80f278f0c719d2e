"""The shapes and tilings that library calls take."""

from dataclasses import dataclass

from aicore_sim.asc.declarations import Overload, struct
from aicore_sim.asc.hosts import tiling


@struct("{...}", integer="uint32_t")
@dataclass
class SumParams:
    """`outter` rows, `inner` elements apart, of which the first `n` count."""

    outter: int = 1
    inner: int = 0
    n: int = 0


@struct("{...}", integer="uint32_t")
@dataclass
class MeanParams(SumParams):
    """`outter` rows, `inner` elements apart, of which the first `n` count."""


@struct("{...}", integer="uint32_t")
@dataclass
class SoftMaxShapeInfo:
    """Rows and columns as stored, then without their padding."""

    src_m: int = 0
    src_k: int = 0
    ori_src_m: int = 0
    ori_src_k: int = 0


@tiling("SoftMaxTiling", "LogSoftMaxTiling")
@dataclass
class SoftmaxTiling:
    """Only src_m and src_k are read, and only if nothing else gives the shape."""

    src_m: int = 0
    src_k: int = 0
    src_size: int = 0
    out_max_m: int = 0
    out_max_k: int = 0
    out_max_size: int = 0
    split_m: int = 0
    split_k: int = 0
    split_size: int = 0
    reduce_m: int = 0
    reduce_k: int = 0
    reduce_size: int = 0
    range_m: int = 0
    tail_m: int = 0
    tail_split_size: int = 0
    tail_reduce_size: int = 0


@tiling()
@dataclass
class RmsNormTiling:
    """Only the first five fields are read; the scratch space decides how the rows are split."""

    b_length: int = 0
    s_length: int = 0
    h_length: int = 0
    original_h_length: int = 0
    reciprocal_of_h_length: float = 0.0
    main_bsh_length: int = 0
    main_bs_length: int = 0
    main_bs_length_align: int = 0
    loop_round: int = 0
    input_tail_pos: int = 0
    tail_bsh_length: int = 0
    tail_bs_length: int = 0


@tiling(
    unread=(
        *("inputXSize", "meanVarSize", "numberOfTmpBuf", "meanTmpTensorPos", "meanTmpTensorSize"),
        *("varianceTmpTensorPos", "varianceTmpTensorSize", "tmpBufSize", "oneTmpSize"),
        *("firstTmpStartPos", "secondTmpStartPos", "thirdTmpStartPos", "loopRound"),
        *("inputRoundSize", "inputTailSize", "inputTailPos", "meanVarRoundSize", "meanVarTailSize"),
        *("meanVarTailPos", "bshCurLength", "bsCurLength", "float lastDimValueBack"),
    )
)
@dataclass
class LayerNormTiling:
    """The shape [b, s, h], and h without its padding. The scratch space decides the rest."""

    b_length: int = 0
    s_length: int = 0
    h_length: int = 0
    original_h_length: int = 0


@struct("{...}", integer="uint32_t")
@dataclass
class CumSumInfo:
    """`outter` rows of `inner` elements."""

    outter: int = 0
    inner: int = 0


@struct(
    Overload("{...}", name="DropOutShapeInfo"),
    Overload("{...}", name="SelectWithBytesMaskShapeInfo"),
    integer="uint32_t",
)
@dataclass
class MaskShapeInfo:
    """The number of rows, and the length of a row of the source and of its mask."""

    first_axis: int = 0
    src_last_axis: int = 0
    mask_last_axis: int = 0


@struct(
    "(..., pad_value: int32_t)",
    Overload("(left_pad, right_pad)", name="UnPadParams"),
    integer="uint16_t",
)
@dataclass
class PadParams:
    """How many columns come or go on each side, and the value of those that come."""

    left_pad: int = 0
    right_pad: int = 0
    pad_value: int = 0


@tiling()
@dataclass
class PadTiling:
    """The source's rows and columns as stored, and how many of the columns hold data."""

    src_height: int = 0
    src_width: int = 0
    src_ori_width: int = 0


@tiling()
@dataclass
class UnPadTiling:
    """The source's rows and columns as stored."""

    src_height: int = 0
    src_width: int = 0


@struct("{...}", integer="uint32_t")
@dataclass
class DequantParams:
    """`m` rows, `n` elements apart, of which the first `cal_count` count."""

    m: int = 0
    n: int = 0
    cal_count: int = 0
