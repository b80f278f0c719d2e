"""What `matmul.h` calls. It passes enumerators as numbers, and a configuration field by field."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aicore_sim.arch.dtypes import DataType
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.matmul import api, ports, registration
from aicore_sim.asc.matmul.config import (
    Callbacks,
    CubeFormat,
    LayoutMode,
    MatmulConfig,
    MatmulPolicy,
    MatmulType,
)
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.machine.core import enter

close = ports.close


def operand_type(
    position: TPosition, form: int, dtype: DataType, is_trans: bool, layout: int, ib_share: bool
) -> MatmulType:
    return MatmulType(position, CubeFormat(form), dtype, is_trans, LayoutMode(layout), ib_share)


def make(
    is_impl: bool,
    types: tuple[MatmulType, MatmulType, MatmulType, MatmulType],
    callbacks: tuple[Callable[..., None] | None, ...],
    policy: int,
    is_constant: bool,
    **config: Any,
) -> api.Matmul:
    return (api.MatmulImpl if is_impl else api.Matmul)(
        *types,
        MatmulConfig(**config),
        MatmulPolicy(policy),
        has_constant_tiling=is_constant,
        callbacks=Callbacks(*callbacks),
    )


def with_constants(given: TCubeTiling | None, constants: TCubeTiling) -> TCubeTiling:
    """A constant tiling's fields are -1 where they are left to the given one.

    With none given, the matrices are one core's share until SetOrgShape says otherwise.
    """
    known = {name: value for name, value in vars(constants).items() if value != -1}
    m, n, k = constants.single_core_m, constants.single_core_n, constants.single_core_k
    return replace(given or TCubeTiling(m=m, n=n, k_a=k, k_b=k), **known)


def register(serves: bool, pairs: list[tuple[api.Matmul, TCubeTiling | None]]) -> bool:
    core = enter("REGIST_MATMUL_OBJ")
    is_dual = any(matmul.design.config.enable_mix_dual_master for matmul, _ in pairs)
    serves &= not all(isinstance(matmul, api.MatmulImpl) for matmul, _ in pairs)
    if serves and not is_dual and not core.lineup.vector_cores:
        core.report(
            "deadlock",
            "REGIST_MATMUL_OBJ may make the Cube core wait for vector cores, and the kernel has "
            "none; here it runs the kernel itself",
            fix="define ASCENDC_CUBE_ONLY before including lib/matmul_intf.h",
            severity="warning",
        )
    return registration.register(pairs, serves)
