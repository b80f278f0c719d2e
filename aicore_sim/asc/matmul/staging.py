"""How a vector core's own tensors reach the Cube core, and how results come back to UB."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc.copies.data_copy import data_copy
from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.matmul.engine import Engine
from aicore_sim.asc.matmul.ports import Client, Reply, Served
from aicore_sim.asc.matmul.product import Product
from aicore_sim.asc.memory.tensor import GlobalTensor, LocalTensor, Tensor, space_of, whole
from aicore_sim.machine.core import UB, Core, current, enter
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.machine.memory.gm import GlobalAddress

T = TypeVar("T")


class Staging:
    """A vector core's part of the system's workspace. UB and the Cube core meet only there."""

    def __init__(self) -> None:
        self._areas: dict[object, Allocation] = {}
        self._sizes: Counter[object] = Counter()

    def area(self, purpose: object, dtype: DataType, count: int) -> GlobalTensor:
        core, nbytes = current(), round_up(-(-count * dtype.bits // 8))
        if nbytes > self._sizes[purpose] or purpose not in self._areas:
            name, data = "Matmul's workspace", np.zeros(nbytes, np.uint8)
            memory = core.device.gm.allocate(name, data, dtype.size, fresh=core.values)
            self._areas[purpose], self._sizes[purpose] = Allocation(memory, name, 0, nbytes), nbytes
        tensor = GlobalTensor()
        tensor.set_global_buffer(GlobalAddress(self._areas[purpose], 0, dtype), count)
        return tensor

    def hand_over(self, purpose: object, tensor: LocalTensor) -> GlobalTensor:
        """Copy a tensor in UB to where the Cube core can read it."""
        count = round_up(tensor.nbytes) * 8 // tensor.dtype.bits
        area = self.area(purpose, tensor.dtype, count)
        current().handshake("V_MTE3")
        data_copy(area, tensor, count)
        return area


def _in_l1(tensor: LocalTensor, client: Core) -> LocalTensor:
    """A vector core's TSCM tensor. Those lie at L1's end, with a copy for each vector core."""
    core, buffer = current(), tensor.allocation
    memory, nbytes = core.memory(buffer.memory.space), buffer.end - buffer.start
    depth = core.lineup.vector_cores * buffer.end
    engine, start = core.state(Engine), memory.size - depth + client.sub_block * nbytes
    engine.l1_at_top = max(engine.l1_at_top, depth)
    own = whole(Allocation(memory, buffer.name, start, nbytes), tensor.dtype, TPosition.TSCM)
    return own.view(start + tensor.address - buffer.start, tensor.nbytes, tensor.dtype)


def for_cube_core(product: Product, client: Core, matmul: int) -> Product:
    """The product with the Cube core's own L1 and callbacks, in place of its sender's."""
    if current() is client:
        return product
    sources = product.a.source, product.b.source, product.bias
    if not any(isinstance(each, LocalTensor) for each in sources) and not any(product.callbacks):
        return product
    return replace(
        product,
        a=product.a._replace(source=seen_from_cube(product.a.source, client)),
        b=product.b._replace(source=seen_from_cube(product.b.source, client)),
        bias=seen_from_cube(product.bias, client),
        callbacks=current().state(Served).callbacks[matmul],
    )


def seen_from_cube(thing: T, client: Core) -> T:
    """Only a tensor in L1 is another thing there."""
    if isinstance(thing, LocalTensor) and current() is not client:
        return cast(T, _in_l1(thing, client))
    return thing


def bring_in(tensor: Tensor, result: GlobalTensor, count: int, sync: bool = True) -> None:
    """Finish the way of a result whose destination is in UB."""
    if not isinstance(tensor, LocalTensor):
        return
    core, count = current(), min(count, tensor.get_size()) if tensor.nbytes else count
    core.handshake("V_MTE2")
    data_copy(tensor, result, round_up(count, BLOCK // tensor.dtype.size))
    if sync:
        core.handshake("MTE2_V")


def relay(call: Callable[..., None], args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """A vector core's DataCopy into L1 is done by the server. False for any other call."""
    client = current()
    if call is not data_copy or len(args) < 2 or not isinstance(args[0], LocalTensor):
        return False
    dst, src, *rest = args
    if dst.allocation.memory.space != space_of(client, TPosition.TSCM):
        return False
    enter("DataCopy")
    if isinstance(src, LocalTensor) and src.allocation.memory.space == UB:
        outer, client.nested = client.nested, True
        src = client.state(Staging).hand_over(dst.address, src)
        client.nested = outer

    def job(engine: Engine, reply: Reply) -> None:
        engine.guard_l1(lambda: data_copy(_in_l1(dst, client), src, *rest, **kwargs))

    Client(-1).send(job)
    return True
