"""The count and mask forms of a call whose every result depends on the same lane of each source."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, InitVar, dataclass
from typing import NamedTuple

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.arguments import narrow
from aicore_sim.asc.declarations import struct
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes, Mask
from aicore_sim.asc.vector.lanewise import Formula, Function, computation
from aicore_sim.asc.vector.operands import Operand, issue
from aicore_sim.asc.vector.overlaps import check_overlaps
from aicore_sim.machine.core import Core
from aicore_sim.program.op import Cost


@struct()
@dataclass
class UnaryRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    src_blk_stride: int = 1
    dst_rep_stride: int = 8
    src_rep_stride: int = 8
    _: KW_ONLY
    # pyasc's published signature gives the same four fields these names.
    block_count: InitVar[int | None] = None
    block_len: InitVar[int | None] = None
    src_stride: InitVar[int | None] = None
    dst_stride: InitVar[int | None] = None

    def __post_init__(self, *aliases: int | None) -> None:
        for field, value in zip(list(vars(self)), aliases, strict=True):
            if value is not None:
                setattr(self, field, value)

    def strides(self, core: Core) -> list[tuple[int, int]]:
        return [_pair(core, self, "dst", 16), _pair(core, self, "src", 16)]


@struct(reserved="blockNumber repeatStrideMode strideSizeMode")
@dataclass
class BinaryRepeatParams:
    """Strides in 32-byte blocks, from start to start."""

    dst_blk_stride: int = 1
    src0_blk_stride: int = 1
    src1_blk_stride: int = 1
    dst_rep_stride: int = 8
    src0_rep_stride: int = 8
    src1_rep_stride: int = 8

    def strides(self, core: Core) -> list[tuple[int, int]]:
        return [_pair(core, self, operand, 8) for operand in ("dst", "src0", "src1")]


RepeatParams = UnaryRepeatParams | BinaryRepeatParams


def _pair(core: Core, params: RepeatParams, operand: str, block_bits: int) -> tuple[int, int]:
    block, repeat = f"{operand}_blk_stride", f"{operand}_rep_stride"
    return (
        narrow(core, block, getattr(params, block), block_bits),
        narrow(core, repeat, getattr(params, repeat), 8),
    )


class Form(NamedTuple):
    """The lanes and the operands of a call in either form. The destination comes first."""

    lanes: Lanes
    operands: list[Operand]

    @property
    def sources(self) -> list[Operand]:
        return self.operands[1:]

    def apply(
        self,
        core: Core,
        cost: Cost,
        function: Function,
        scalar: DataType | None = None,
        reads_dst: bool = False,
        selects: bool = False,
    ) -> None:
        """Issue one instruction and compute it. `Formula` explains the arguments."""
        lanes, (dst, *sources) = self
        check_overlaps(core, lanes, dst, sources)
        formula = Formula(function, scalar, reads_dst, warns=not core.nested, selects=selects)
        compute = computation(formula, lanes, self.operands)
        issue(core, cost, lanes.width, lanes.repeats, dst, sources, compute)


def address(
    core: Core,
    width: int,
    tensors: Sequence[LocalTensor],
    extent: Mask | None,
    repeat_times: int | None,
    params: RepeatParams | None,
    is_set_mask: bool,
    kind: type[RepeatParams],
) -> Form:
    """`extent` is the call's count or its mask."""
    if params is None and extent is not None and not isinstance(extent, list | tuple):
        if isinstance(repeat_times, bool):  # the count form takes is_set_mask in this place
            is_set_mask = repeat_times
        if repeat_times is None or isinstance(repeat_times, bool):
            lanes = Lanes.counted(core, width, extent, is_set_mask)  # type: ignore[arg-type]
            return Form(lanes, [lanes.operand(tensor) for tensor in tensors])
    if extent is None or repeat_times is None or not isinstance(params, kind):
        raise TypeError(
            f"{core.call} takes either a count, or a mask, repeat_times and {kind.__name__}"
        )
    lanes = Lanes.masked(core, width, extent, repeat_times, is_set_mask)
    strides = zip(tensors, params.strides(core), strict=False)
    return Form(lanes, [lanes.operand(tensor, *pair) for tensor, pair in strides])
