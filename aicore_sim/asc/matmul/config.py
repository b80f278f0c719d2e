"""What a Matmul is told when it is made: its operands' types, and how it is to work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.declarations import public
from aicore_sim.asc.enums import TPosition


@public
class CubeFormat(IntEnum):
    ND = 0
    NZ = 1
    ZN = 2
    ZZ = 3
    NN = 4
    ND_ALIGN = 5
    SCALAR = 6
    VECTOR = 7


@public
class LayoutMode(IntEnum):
    """How the matrices of a batch lie among each other."""

    NONE = 0
    BSNGD = 1
    SBNGD = 2
    BNGS1S2 = 3
    NORMAL = 4


@public
class BatchMode(IntEnum):
    NONE = 0
    BATCH_LESS_THAN_L1 = 1
    BATCH_LARGE_THAN_L1 = 2
    SINGLE_LARGE_THAN_L1 = 3


@public
class IterateOrder(IntEnum):
    ORDER_M = 0
    ORDER_N = 1
    UNDEF = 2


@public
class ScheduleType(IntEnum):
    INNER_PRODUCT = 0
    OUTER_PRODUCT = 1


@public
class MatmulPolicy(IntEnum):
    MATMUL_POLICY = 0
    TRIAN_UPPER_MATMUL_POLICY = 1
    TRIAN_LOWER_MATMUL_POLICY = 2
    N_BUFFER_33_MATMUL_POLICY = 3


@public
class MatmulType(NamedTuple):
    """Where one of Matmul's matrices lies, and in what form.

    With `ib_share`, a block's two vector cores give the same matrix, and it is loaded once.
    """

    position: TPosition
    format: CubeFormat
    dtype: DataType
    is_trans: bool = False
    layout: LayoutMode = LayoutMode.NONE
    ib_share: bool = False


@public
@dataclass(frozen=True, kw_only=True)
class MatmulConfig:
    """Matmul's schedule and options. The default is NORM, which loads a base block at a time.

    `do_multi_data_load` is MDL, which loads as many as the tiling's steps say at once. The fields
    from `do_norm` on change nothing here.
    """

    do_multi_data_load: bool = False
    do_special_mdl: bool = False
    en_unit_flag: bool = True
    do_mte2_preload: int = 0
    intrinsics_check: bool = False
    is_bias_batch: bool = True
    is_partial_output: bool = False
    is_enable_channel_split: bool = False
    enable_kdim_reorder_load: bool = False
    enable_mix_dual_master: bool = False
    intra_block_part_sum: bool = False
    schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT
    do_norm: bool = True
    do_basic_block: bool = False
    do_ib_share_norm: bool = False
    is_n_batch: bool = False
    batch_mode: BatchMode = BatchMode.NONE
    iterate_order: IterateOrder = IterateOrder.UNDEF


class Callbacks(NamedTuple):
    """A C++ kernel's own functions for the copies to and from GM."""

    copy_out: Callable[..., None] | None = None
    copy_a: Callable[..., None] | None = None
    copy_b: Callable[..., None] | None = None


class Design(NamedTuple):
    """All that a Matmul's template parameters say."""

    a: MatmulType
    b: MatmulType
    c: MatmulType
    bias: MatmulType
    config: MatmulConfig
    policy: MatmulPolicy
    has_constant_tiling: bool = False

    @property
    def is_mdl(self) -> bool:
        return self.config.do_multi_data_load or self.config.do_special_mdl


_RENAMED = {"intrinsics_limit": "intrinsics_check", "batch_loop": "is_n_batch"}
_RENAMED |= {"bmm_mode": "batch_mode"}


def _configured(config: MatmulConfig, options: dict[str, Any]) -> MatmulConfig:
    return replace(config, **{_RENAMED.get(name, name): each for name, each in options.items()})


@public
def get_normal_config(**options: Any) -> MatmulConfig:
    """The NORM schedule. The keywords are MatmulConfig's fields."""
    return _configured(MatmulConfig(), options)


@public
def get_mdl_config(**options: Any) -> MatmulConfig:
    """The MDL schedule, which by default does without the unit flag."""
    mdl = MatmulConfig(do_norm=False, do_multi_data_load=True, en_unit_flag=False)
    return _configured(mdl, options)


@public
def get_ib_share_norm_config(**options: Any) -> MatmulConfig:
    """The NORM schedule, for a Matmul with an operand whose type has `ib_share`."""
    return _configured(MatmulConfig(do_norm=False, do_ib_share_norm=True), options)
