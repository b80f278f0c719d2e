"""What every library call does: name itself, find scratch space, and order its steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from aicore_sim.arch.dtypes import DataType, float16, float32, uint8
from aicore_sim.arch.language import round_up
from aicore_sim.asc import basic
from aicore_sim.asc.arguments import require, require_type
from aicore_sim.asc.declarations import (
    NAMES,
    Call,
    legal_types,
)
from aicore_sim.asc.memory.pipe import free_ub
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import FULL_MASK, Core, enter

FLOATS = (float16, float32)

Span = tuple[LocalTensor, int]
"""A tensor, and how many of its elements a call uses."""

REUSE = "_is_reuse_source: bool = false"
BASIC_BLOCK = "_is_basic_block: bool = false"
ANY_COUNT = "count: OptionalCount = {}"
"""Parameters that many of the library's overloads have."""


@contextmanager
def library_call(
    call: Call, *tensors: LocalTensor, others: Sequence[DataType] = ()
) -> Iterator[Core]:
    """Enter a declared call. `others` are the types of its tensors beside the declared ones."""
    name = NAMES[call]
    core = enter(name)
    types = *legal_types(core, call), *others
    for tensor in tensors:
        if not isinstance(tensor, LocalTensor):
            raise TypeError(f"{name} works on LocalTensors, not on {type(tensor).__name__}")
        require_type(core, tensor.dtype, types)
    core.find_tile(tensor.allocation for tensor in tensors)
    outer, core.nested = core.nested, True
    try:
        if core.mask_is_count:
            basic.set_mask_norm()
        yield core
    finally:
        core.nested = outer
    core.mask = FULL_MASK


def barrier(core: Core) -> None:
    core.barrier(core.pipe("V"), "PipeBarrier")


def overlap(first: Span, second: Span) -> bool:
    (a, m), (b, n) = first, second
    return max(a.get_phy_addr(), b.get_phy_addr()) < min(a.get_phy_addr(m), b.get_phy_addr(n))


class Scratch:
    """The buffer that a call was given, or else the free UB, handed out from its start."""

    def __init__(self, core: Core, given: LocalTensor | None, least: int, *operands: Span) -> None:
        if given is not None and not isinstance(given, LocalTensor):
            raise TypeError(f"temp_buffer must be a LocalTensor, not {type(given).__name__}")
        self._core, self._operands = core, operands
        self._rest = free_ub(core, uint8) if given is None else given.reinterpret_cast(uint8)
        self.nbytes = self._rest.get_length()
        place = "the free UB" if given is None else "its temporary buffer"
        require(
            core,
            self.nbytes >= least,
            f"needs at least {least} bytes of scratch space, but {place} has {self.nbytes}",
            "leave more of UB unallocated" if given is None else "pass a larger buffer",
        )

    def take(self, dtype: DataType, count: int) -> LocalTensor:
        part = self._rest.reinterpret_cast(dtype)
        self._rest = self._rest[round_up(count * dtype.size) :]
        require(
            self._core,
            not any(overlap((part, count), operand) for operand in self._operands),
            "has scratch space that overlaps one of its operands",
            "give it a temporary buffer of its own",
        )
        return part
