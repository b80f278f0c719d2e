"""What a load makes of its parameters' fields, and where its tensors lie."""

from aicore_sim.asc.arguments import forbid, narrow
from aicore_sim.asc.memory.tensor import Tensor
from aicore_sim.machine.core import Core


def lies_in(core: Core, tensor: Tensor) -> str:
    """The name of its memory, such as "GM" or "L0A"."""
    return core.arch.memory_name(tensor.allocation.memory.space)


def field(core: Core, params: object, name: str, bits: int, most: int | None = None) -> int:
    """What a field of so many bits holds. `most` is its documented limit, if that is lower."""
    value = narrow(core, name, getattr(params, name), bits)
    if most is not None and value > most:
        forbid(core, f"is given a {name} of {value}", f"keep {name} within 0-{most}")
    return value


def step(core: Core, params: object, name: str, count: int, most: int | None = None) -> int:
    """A 16-bit stride or gap between `count` things. With only one of them it may hold anything."""
    return field(core, params, name, 16, most) if count > 1 else 0
