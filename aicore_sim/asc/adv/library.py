"""What every library call does: name itself, find scratch space, and order its steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from aicore_sim.arch.dtypes import DataType, float16, float32, uint8
from aicore_sim.arch.language import round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.limits import SHIPPED_IN_PLACE, card_sizes
from aicore_sim.asc.arguments import forbid, require, require_type
from aicore_sim.asc.declarations import NAMES, Call, legal_types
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


def _warn(core: Core, problem: str, fix: str) -> None:
    """As a step, so that the call is still decoded only once."""
    summary = f"{core.call} {problem}"
    core.do(lambda core: core.report("invalid-argument", summary, fix=fix, severity="warning"))


def check_apart(core: Core, dst: Span, *sources: Span) -> None:
    """For a call whose page forbids its destination to overlap a source."""
    starts = {source[0].address for source in sources if overlap(dst, source)}
    if not starts:
        return
    problem = "has a destination that overlaps a source, which its reference page forbids"
    fix = "give the result a buffer of its own"
    require(core, core.call in SHIPPED_IN_PLACE and starts == {dst[0].address}, problem, fix)
    _warn(core, problem, fix)


def _room(core: Core, given: LocalTensor | None) -> LocalTensor:
    if given is not None and not isinstance(given, LocalTensor):
        raise TypeError(f"temp_buffer must be a LocalTensor, not {type(given).__name__}")
    return free_ub(core, uint8) if given is None else given.reinterpret_cast(uint8)


def _shortage(given: LocalTensor | None, least: int, nbytes: int) -> tuple[str, str]:
    """The problem and its fix."""
    place = "the free UB" if given is None else "its temporary buffer"
    return (
        f"needs at least {least} bytes of scratch space, but {place} has {nbytes}",
        "leave more of UB unallocated" if given is None else "pass a larger buffer",
    )


def check_card_scratch(
    core: Core,
    given: LocalTensor | None,
    columns: int,
    itemsize: int,
    own: int,
    is_certain: bool = False,
) -> None:
    """A buffer under a card's minimum is an error if that is known for this form of the call.

    So is too little for the simulated call, which needs `own` bytes. Any other shortage warns:
    shipped operators leave a little less than the minimum of UB free.
    """
    _, least = card_sizes(core.call, [columns], itemsize) or (0, 0)
    nbytes = scratch_length(core, given)
    if nbytes < least:
        problem, fix = _shortage(given, max(least, own), nbytes)
        require(core, nbytes >= own and (given is None or not is_certain), problem, fix)
        _warn(core, f"probably {problem}", fix)


def scratch_length(core: Core, given: LocalTensor | None) -> int:
    return _room(core, given).get_length()


class Scratch:
    """The buffer that a call was given, or else the free UB, handed out from its start."""

    def __init__(self, core: Core, given: LocalTensor | None, least: int, *operands: Span) -> None:
        self._core, self._operands, self._rest = core, operands, _room(core, given)
        self.nbytes = self._rest.get_length()
        require(core, self.nbytes >= least, *_shortage(given, least, self.nbytes))

    def take(self, dtype: DataType, count: int) -> LocalTensor:
        """An operand in the way is a fault, but the call goes on behind it if there is room."""
        part, nbytes = self._rest.reinterpret_cast(dtype), round_up(count * dtype.size)
        for tensor, length in self._operands:
            if overlap((part, count), (tensor, length)):
                problem = "has scratch space that overlaps one of its operands"
                fix = "give it a temporary buffer of its own"
                skipped = round_up(tensor.get_phy_addr(length) - part.get_phy_addr())
                require(self._core, skipped + nbytes <= self._rest.get_length(), problem, fix)
                forbid(self._core, problem, fix)
                self._rest = self._rest[skipped:]
                return self.take(dtype, count)
        self._rest = self._rest[nbytes:]
        return part
