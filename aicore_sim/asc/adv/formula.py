"""Elementwise formulas, and the one driver that runs them as basic calls.

A formula is an ordinary function of `Term`s. Calling it builds a graph, which becomes a `Plan`:
a list of basic calls over as few scratch slots as their order allows. The driver repeats the plan
for each chunk of the tensors that the scratch space can hold.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count as naturals
from operator import index
from typing import Any, NamedTuple

from numpy.typing import NDArray

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import BLOCK, REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.library import Scratch, barrier, check_apart, check_card_scratch, overlap
from aicore_sim.asc.adv.limits import MAY_OVERLAP
from aicore_sim.asc.arguments import require
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.lanes import Lanes
from aicore_sim.asc.vector.lanewise import report_non_finite
from aicore_sim.asc.vector.operands import Operand
from aicore_sim.machine.core import Core


class Term:
    """The result of the basic call named `call`, made on its operands' bits seen as `view`."""

    def __init__(self, call: str, *arguments: Any, view: DataType | None = None) -> None:
        self.call, self.arguments, self.view = call, arguments, view
        self.operands = [argument for argument in arguments if isinstance(argument, Term)]

    def __add__(self, other: "Term | float") -> "Term":
        return Term("add" if isinstance(other, Term) else "adds", self, other)

    def __mul__(self, other: "Term | float") -> "Term":
        return Term("mul" if isinstance(other, Term) else "muls", self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Term":
        return self * -1

    def __abs__(self) -> "Term":
        return Term("abs", self)

    def __sub__(self, other: "Term | float") -> "Term":
        return Term("sub", self, other) if isinstance(other, Term) else self + -other

    def __rsub__(self, other: float) -> "Term":
        return -self + other

    def __truediv__(self, other: "Term") -> "Term":
        return Term("div", self, other)

    def __rtruediv__(self, other: float) -> "Term":
        return constant(other) / self

    # The chip has logic only for 16-bit integers, so wider elements count as two.
    def __and__(self, other: "Term") -> "Term":
        return Term("bitwise_and", self, other, view=basic.int16)

    def __or__(self, other: "Term") -> "Term":
        return Term("bitwise_or", self, other, view=basic.int16)

    def __invert__(self) -> "Term":
        return Term("bitwise_not", self, view=basic.int16)

    def __lshift__(self, bits: int) -> "Term":
        return Term("shift_left", self, bits, view=basic.int32)

    def __rshift__(self, bits: int) -> "Term":
        return Term("shift_right", self, bits, view=basic.int32)


def constant(value: float) -> Term:
    return Term("duplicate", value)


Formula = Callable[..., Term]


class Plan(NamedTuple):
    """Places are numbered: the sources first, then the destination, then the scratch slots."""

    steps: list[Term]
    places: dict[Term, int]
    slots: int
    """How many places there are after the destination."""
    work: DataType
    granule: int
    """The fewest elements that fill whole blocks of every tensor."""

    def scratch_bytes(self, count: int) -> int:
        return self.slots * self.work.size * round_up(count, self.granule)


def plan(
    formula: Formula,
    arguments: tuple[DataType | float, ...],
    result: DataType,
    work: DataType,
    in_place: bool = False,
) -> Plan:
    """Each argument is a source tensor's type, or a scalar. The formula is computed in `work`."""
    places: dict[Term, int] = {}
    inputs: list[Term | float] = []
    for argument in arguments:
        if isinstance(argument, DataType):
            source = Term("source")
            places[source] = len(places)
            inputs.append(source if argument is work else _convert(source))
        else:
            inputs.append(argument)
    last = formula(*inputs)
    if result is not work:
        # Cast has no default rounding to bfloat16.
        rounded = Term("cast", last, basic.RoundMode.CAST_RINT)
        last = rounded if result is basic.bfloat16 else _convert(last)
    dst = len(places)
    steps = _in_order(last)
    last_use = {operand: at for at, step in enumerate(steps) for operand in step.operands}
    # The destination serves as a slot too, once no source that shares its bytes is still needed.
    sources_done = max(last_use.get(source, 0) for source in places) if in_place else 0
    live: dict[int, int] = {}
    for at, step in enumerate(steps[:-1]):
        first = dst if result is work and at >= sources_done else dst + 1
        places[step] = next(place for place in naturals(first) if live.get(place, 0) <= at)
        live[places[step]] = last_use[step]
    places[last] = dst
    return Plan(
        steps, places, max(places.values()) - dst, work, BLOCK // _narrowest(arguments, result)
    )


def _narrowest(arguments: Sequence[DataType | float], result: DataType) -> int:
    return min(dtype.size for dtype in (*arguments, result) if isinstance(dtype, DataType))


def _convert(term: Term) -> Term:
    return Term("cast", term, basic.RoundMode.CAST_NONE)


def _in_order(last: Term) -> list[Term]:
    """Operands before their uses. The deeper one goes first, which keeps fewer alive."""
    depths: dict[Term, int] = {}
    ordered: dict[Term, None] = {}

    def depth(term: Term) -> int:
        if term not in depths:
            depths[term] = 1 + max(map(depth, term.operands), default=0)
        return depths[term]

    def visit(term: Term) -> None:
        if term not in ordered and term.call != "source":
            for operand in sorted(term.operands, key=depth, reverse=True):
                visit(operand)
            ordered[term] = None

    visit(last)
    return list(ordered)


def evaluate(
    core: Core,
    formula: Formula,
    work: DataType,
    dst: LocalTensor,
    arguments: Sequence[LocalTensor | float],
    count: Any,
    temp_buffer: Any,
    is_usual: bool = True,
) -> None:
    """Set `dst` to the formula of the arguments. C++ has the buffer before the count.

    `is_usual` says that this is the form of the call for which a card's least scratch is known.
    """
    if isinstance(count, LocalTensor):
        count, temp_buffer = temp_buffer, count
    sources = [argument for argument in arguments if isinstance(argument, LocalTensor)]
    count = sources[0].get_size() if count is None else index(count)
    require(core, count >= 0, f"is given a negative count, {count}")
    if count * dst.dtype.size > core.ub.size:
        raise core.halt("out-of-bounds", f"{core.call} over {count} elements outruns UB")
    if not count:
        return
    kinds = tuple(a.dtype if isinstance(a, LocalTensor) else a for a in arguments)
    in_place = any(overlap((dst, count), (source, count)) for source in sources)
    if core.call not in MAY_OVERLAP:
        given = sources[:1] if core.call == "Axpy" else sources  # Axpy reads its dst too
        check_apart(core, (dst, count), *((source, count) for source in given))
    chosen = plan(formula, kinds, dst.dtype, work, in_place)
    itemsize = sources[0].dtype.size
    check_card_scratch(core, temp_buffer, count, itemsize, chosen.scratch_bytes(1), is_usual)
    tensors = [*sources, dst]
    chunk, slots = count, []
    if chosen.slots:
        least = chosen.scratch_bytes(1)
        scratch = Scratch(core, temp_buffer, least, *((tensor, count) for tensor in tensors))
        room = scratch.nbytes // least * chosen.granule
        lanes = REPEAT // work.size
        if room < count:
            chunk = room // lanes * lanes or room
        slots = [scratch.take(work, chunk) for _ in range(chosen.slots)]
    watched = core.values and dst.dtype.is_float()
    if watched:
        *inputs, output = (Lanes.of_count(t.dtype.size, count).operand(t) for t in tensors)
        core.do(partial(_keep_inputs, inputs, in_place))
    for start in range(0, count, chunk):
        places = [tensor[start:] for tensor in tensors] + slots
        for step in chosen.steps:
            _issue(step, chosen, places, min(chunk, count - start))
            barrier(core)
    if watched:
        core.do(partial(_check_result, output))


class _Inputs(list[NDArray[Any]]):
    """Those of the formula in progress, to tell whether it is to blame for an inf or a NaN."""


def _keep_inputs(inputs: list[Operand], in_place: bool, core: Core) -> None:
    loaded = (each.load(core)[0] for each in inputs)
    core.state(_Inputs)[:] = (values.copy() if in_place else values for values in loaded)


def _check_result(output: Operand, core: Core) -> None:
    result, tags = output.load(core)
    report_non_finite(core, result, core.state(_Inputs), tags)


def _issue(step: Term, chosen: Plan, places: list[LocalTensor], count: int) -> None:
    def tensor(term: Term) -> LocalTensor:
        place = places[chosen.places[term]]
        return place.reinterpret_cast(step.view) if step.view else place

    if step.view:
        count = count * chosen.work.size // step.view.size
    # Axpy adds to its destination, which is also its first operand.
    given = step.arguments[1:] if step.call == "axpy" else step.arguments
    arguments = (tensor(a) if isinstance(a, Term) else a for a in given)
    getattr(basic, step.call)(tensor(step), *arguments, count=count)
