"""REGIST_MATMUL_OBJ, which gives each core its part: a client, the server, or on its own."""

from typing import Any

from aicore_sim.asc.declarations import public
from aicore_sim.asc.matmul import ports
from aicore_sim.asc.matmul.api import Matmul
from aicore_sim.asc.matmul.staging import relay
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.machine.core import current, enter
from aicore_sim.machine.stream.recorder import NeedsCube, Return


def register(pairs: list[tuple[Matmul, TCubeTiling | None]], serves: bool) -> bool:
    """The result is whether this core has been the server, and so is done."""
    core = enter("REGIST_MATMUL_OBJ")
    is_cube, serves = core.index in core.lineup.cubes, serves and core.lineup.is_mixed
    is_dual = any(matmul.design.config.enable_mix_dual_master for matmul, _ in pairs)
    # Kernels spare their vector cores the copy of a tiling that only the server reads.
    shared = core.device.exchange.shared.setdefault(("tilings", core.block), {}) if serves else {}
    outer, core.nested = core.nested, True
    try:
        for number, (matmul, tiling) in enumerate(pairs):
            matmul.number = number
            if is_cube:
                shared[number] = tiling
            if serves:
                matmul.port = ports.DualMaster(number) if is_dual else ports.Client(number)
                core.relay = None if is_cube or is_dual else relay
            if not (serves and is_cube) or is_dual:
                matmul.init(tiling or shared.get(number))
        if serves and is_cube and not is_dual:
            core.state(ports.Served).callbacks = [matmul.callbacks for matmul, _ in pairs]
            ports.serve(core)
            return True
    finally:
        core.nested = outer
    return False


@public
def register_matmul(
    pipe: object, workspace: object, matmul: Matmul, tiling: TCubeTiling | None = None, *more: Any
) -> None:
    """Start Matmul objects, each followed by its tiling.

    In a mixed kernel the Cube core then serves its vector cores, and runs no more of the kernel.
    """
    core = current()
    declared = core.device.kernel_type
    if declared is None:
        raise NeedsCube
    pairs = list(zip((matmul, *more[::2]), (tiling, *more[1::2]), strict=True))
    if register(pairs, not declared.is_matmul_cube_only):
        raise Return
