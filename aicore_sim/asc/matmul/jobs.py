"""The jobs that a Matmul sends to its Cube core. Each is made on the core that asks for it."""

from collections.abc import Sequence

from aicore_sim.asc.cube.mmad import set_hf32_mode, set_hf32_trans_mode
from aicore_sim.asc.matmul.engine import Engine
from aicore_sim.asc.matmul.output import Target
from aicore_sim.asc.matmul.ports import Job, Reply
from aicore_sim.asc.matmul.product import Product
from aicore_sim.asc.matmul.staging import for_cube_core, seen_from_cube
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core, current


def multiply_tile(
    matmul: int, product: Product, tile: int, adds: bool, into: LocalTensor | None, replies: bool
) -> Job:
    """Compute one tile, and leave it in L0C. `matmul` is the number of the Matmul object."""
    client = current()

    def job(engine: Engine, reply: Reply) -> None:
        local = for_cube_core(product, client, matmul)
        # Only a product of one tile can be added to.
        engine.multiply(local, tile, adds, into, is_final=len(product.tiles) > 1)
        if replies:
            reply("MTE2")

    return job


def store_tile(target: Target) -> Job:
    """Copy out the tile that is in L0C."""
    client = current()

    def job(engine: Engine, reply: Reply) -> None:
        engine.store(_seen_from_cube(target, client))
        reply("FIX")

    return job


def multiply_each_tile(matmul: int, product: Product, targets: Sequence[Target]) -> Job:
    """Compute each tile into a target of its own, and reply after each."""
    client = current()

    def job(engine: Engine, reply: Reply) -> None:
        local = for_cube_core(product, client, matmul)
        for tile, target in enumerate(targets):
            engine.multiply(local, tile)
            engine.store(_seen_from_cube(target, client))
            reply("FIX")

    return job


def multiply_all(matmul: int, work: Sequence[tuple[Product, Target]], replies: bool) -> Job:
    """Compute and copy out every tile of some products."""
    client = current()

    def job(engine: Engine, reply: Reply) -> None:
        for product, target in work:
            local = for_cube_core(product, client, matmul)
            engine.multiply_all(local, _seen_from_cube(target, client))
        if replies:
            reply("FIX")

    return job


def set_hf32(is_enabled: bool, trans_mode: bool) -> Job:
    def job(engine: Engine, reply: Reply) -> None:
        set_hf32_mode(is_enabled)
        set_hf32_trans_mode(trans_mode)

    return job


def _seen_from_cube(target: Target, client: Core) -> Target:
    return target._replace(scale=seen_from_cube(target.scale, client))
