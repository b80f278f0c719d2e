"""From an element back to the inputs, through the calls that made it.

A result may depend on thousands of elements and calls. So of the elements that a call combines, one
is followed for each line that wrote them, and a call that a loop repeats is shown once.
"""

import linecache
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from aicore_sim.arch.dtypes import DataType
from aicore_sim.machine.memory.allocation import Allocation
from aicore_sim.program.op import Kind
from aicore_sim.report.lineage import MANY, Element, Step
from aicore_sim.run.debug.dependence import Source, scalar_sources, sources_of, taken_value
from aicore_sim.run.debug.history import Event, History
from aicore_sim.run.debug.parts import Spot, describe, is_finite, is_same, name_of
from aicore_sim.run.debug.writers import Write, Writers, Written

MOST_VISITED = 1000
_MOST_LINES = 3
"""How many of the lines that wrote a call's combined elements are followed."""


class _Node(NamedTuple):
    event: Event
    spot: Spot


class _Input(NamedTuple):
    """An operand, and the calls that are to be followed for it."""

    element: Element | None
    makers: tuple[_Node, ...] = ()
    note: str = ""
    miss: tuple[Event, Step] | None = None
    """A write that passed this element over, and the step that says so."""


@dataclass
class Chain:
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_written: bool = False
    value: Any = None
    inputs: set[int] = field(default_factory=set)
    """The regions of GM whose initial contents the chain reaches."""
    computed_by: Step | None = None
    """The last step on a vector unit or the Cube."""


class Tracer:
    def __init__(
        self, history: History, outputs: Collection[int], name_core: Callable[[int], str]
    ) -> None:
        """`outputs` are the regions of GM that start out unwritten."""
        self._history, self._outputs, self._name_core = history, outputs, name_core
        self._writers, self._chain = Writers(history.events), Chain()
        self._steps: dict[object, tuple[Event, Step]] = {}
        self._repeats: Counter[object] = Counter()
        self._left = MOST_VISITED

    def trace(self, argument: Allocation, index: int, dtype: DataType) -> Chain:
        chain, now = self._chain, self._history.count
        address = 8 * argument.start + index * dtype.bits
        writes = self._writers.of(argument.memory.space, 0)
        _, write, places = next(writes.last_to(np.array([address]), now))
        if write is not None:
            root = _node(write, int(places[0]), dtype)
            chain.is_written, chain.value = True, Spot(write.part, int(places[0]), dtype).value
            self._walk(root)
        elif near := writes.nearest(argument, address, now):
            self._steps[None] = self._miss(near, Element(argument.name, index, None), dtype)
        ordered = sorted(self._steps.items(), key=lambda item: item[1][0].number)
        for key, (event, step) in ordered:
            chain.steps.append(step._replace(times=1 + self._repeats[key]))
            if step.value is not None and event.op and event.op.kind != Kind.COPY:
                chain.computed_by = step
        return chain

    def _walk(self, root: _Node) -> None:
        queue, seen = deque([root]), set()
        while queue and self._left > 0:
            event, spot = node = queue.popleft()
            if (event.number, spot.place) in seen:
                continue
            seen.add((event.number, spot.place))
            inputs, note = self._inputs_of_call(node)
            operands = tuple(each.element for each in inputs if each.element)
            result = spot.element() if event.write else Element("Scalar", None, spot.value)
            if not is_finite(result.value):
                spoilt = [e for e in inputs if e.element and not is_finite(e.element.value)]
                if any(each.makers for each in spoilt):
                    inputs = spoilt
                elif operands and not spoilt:
                    note = _joined(f"the {result.value} starts here", note)
            note = _joined(note, *(each.note for each in inputs))
            step = self._step(event, result, operands, note)
            # A repeat is still shown if it has something to say, such as where a NaN starts.
            tensors = frozenset((each.tensor, is_finite(each.value)) for each in operands)
            key = event.where, event.call, result.tensor, is_finite(result.value), tensors, note
            if key in self._steps:
                self._repeats[key] += 1
            self._steps.setdefault(key, (event, step))
            for each in inputs:
                queue += each.makers
                if each.miss:
                    self._steps.setdefault(
                        (each.miss[0].where, each.miss[1].result.tensor), each.miss
                    )
        if queue:
            self._chain.notes.append(f"the chain is cut short after {MOST_VISITED:,} instructions")

    def _inputs_of_call(self, node: _Node) -> tuple[list[_Input], str]:
        """The inputs of a whole call, with a note. The steps inside a library call, or the repeats
        that feed each other, are followed here and not shown."""
        queue, seen = deque([node]), set[tuple[int, int]]()
        outer: dict[object, _Input] = {}
        notes, combined = [], set()
        while queue and len(seen) < MOST_VISITED:
            event, spot = each = queue.popleft()
            if (event.number, spot.place) in seen:
                continue
            seen.add((event.number, spot.place))
            inputs, doubt = self._inputs(each)
            notes.append(doubt)
            for at, found in enumerate(inputs):
                inner = [maker for maker in found.makers if _is_inside(maker.event, node.event)]
                queue += inner
                is_combined = event.number in combined
                if is_combined or (found.element and found.element.among):
                    combined |= {maker.event.number for maker in inner}
                if is_combined and found.element:
                    found = found._replace(element=found.element._replace(among=MANY))
                if inner or (found.element and found.element.index is None and event.nested):
                    continue
                key = at if each is node else found.element and found.element.tensor
                if key not in outer or _is_spoilt(found) > _is_spoilt(outer[key]):
                    outer[key] = found
        self._left -= 1 + len(seen) // 8
        if queue:
            notes.append("it has too many steps to follow them all")
        return list(outer.values()), _joined(*notes)

    def _inputs(self, node: _Node) -> tuple[list[_Input], str]:
        event, spot = node
        sources, doubt = sources_of(event, spot)
        inputs = [each for source in sources for each in self._followed(event, source)]
        if event.scalar is not None:
            value = spot.value if event.op is None else np.asarray(event.scalar).item()
            reads, guess = scalar_sources(event, value, spot.dtype)
            makers = tuple(_Node(read, taken_value(read, spot.dtype)) for read in reads)
            inputs.append(_Input(Element("scalar", None, value), makers, guess))
        return inputs, doubt

    def _followed(self, reader: Event, source: Source) -> Iterator[_Input]:
        part, places, dtype, is_used = source
        if not is_used:
            yield _Input(Spot(part, int(places[0]), dtype).element())
            return
        writes = self._writers.of(part.space, reader.core)
        by_line: dict[object, list[Written]] = {}
        for found in writes.last_to(part.addresses(places), reader.number):
            by_line.setdefault(found.write and found.write.event.where, []).append(found)
        weights = _weights(part.values(places, dtype), reader)
        groups = sorted(
            by_line.values(),
            key=lambda group: (group[0].write is None, max(weights[f.which].max() for f in group)),
            reverse=True,
        )
        if groups[_MOST_LINES:]:
            yield _Input(None, note=f"{len(groups) - _MOST_LINES} more lines wrote what it reads")
        for group in groups[:_MOST_LINES]:
            which, write, written = max(group, key=lambda found: weights[found.which].max())
            best = int(weights[which].argmax())
            spot = Spot(part, int(places[which[best]]), dtype)
            covered = places[np.concatenate([found.which for found in group])]
            element = spot.element(
                describe(part.indices(covered, dtype)) if len(places) > 1 else ""
            )
            if write is None:
                yield self._unwritten(reader, spot, element)
                continue
            note, miss = "", None
            if not is_same(Spot(write.part, int(written[best]), dtype).value, spot.value):
                note = f"{_label(element)} is not what the last call that was seen wrote there"
            if part.space < 0 and (later := writes.passing_over(write, reader, part)):
                miss = None if later.event.nested else self._miss(later, element, dtype)
            yield _Input(element, (_node(write, int(written[best]), dtype),), note, miss)

    def _unwritten(self, reader: Event, spot: Spot, element: Element) -> _Input:
        part, label = spot.part, _label(element)
        if not part.buffer.start <= spot.address // 8 < part.buffer.end:
            return _Input(element, note=f"{label} is out of bounds")
        is_given = part.space >= 0 and part.space not in self._outputs
        if is_given and not (self._history.has_forgotten and part.buffer.memory.stored):
            self._chain.inputs.add(part.space)
            return _Input(element)
        if self._history.has_forgotten:
            return _Input(element, note=f"what wrote {label} is too far back to be followed")
        writes = self._writers.of(part.space, reader.core)
        near = writes.nearest(part.buffer, spot.address, reader.number)
        miss = self._miss(near, element, spot.dtype) if near else None
        return _Input(element, note=f"nothing has written {label}", miss=miss)

    def _miss(self, write: Write, element: Element, dtype: DataType) -> tuple[Event, Step]:
        """The step for a write that lands near an element, but does not cover it."""
        event, part = write
        covered = describe(part.indices(np.arange(0, 8 * len(part.data), dtype.bits), dtype))
        note = f"it writes {name_of(part, dtype)}[{covered}], and leaves out {_label(element)}"
        return event, self._step(event, element._replace(value=None, among=""), (), note)

    def _step(
        self, event: Event, result: Element, operands: tuple[Element, ...], note: str
    ) -> Step:
        code, core = linecache.getline(*event.where).strip(), self._name_core(event.core)
        is_product = event.op is not None and event.op.kind == Kind.MATRIX
        call = f"Mmad in {event.call}" if is_product and event.call != "Mmad" else event.call
        return Step(*event.where, call, result.value, result, operands, core, note, code)


def _node(write: Write, place: int, dtype: DataType) -> _Node:
    """The element of a write that holds a place, in the type of the call that computed it."""
    event, part = write
    if not event.copies:
        dtype, place = part.dtype, place - place % part.dtype.bits
    return _Node(event, Spot(part, place, dtype))


def _is_inside(event: Event, call: Event) -> bool:
    """Whether an event is an inner step of a call. A Matmul's copies and products are shown
    separately, since each tells where its element lay."""
    on_cube = any(each.op and each.op.kind != Kind.VECTOR for each in (event, call))
    return (event.core, event.visit) == (call.core, call.visit) and not on_cube


def _weights(values: Any, reader: Event) -> Any:
    """Ranks the elements to follow: a NaN first, or else the minimum or maximum, or else the
    largest."""
    reals = values.astype(np.float64)
    winning = -reals if "Min" in reader.call else reals if "Max" in reader.call else np.abs(reals)
    return np.where(np.isnan(reals), np.inf, winning)


def _is_spoilt(found: _Input) -> bool:
    return bool(found.note) or (found.element is not None and not is_finite(found.element.value))


def _label(element: Element) -> str:
    return f"{element.tensor}[{element.index}]"


def _joined(*notes: str) -> str:
    return "; ".join(dict.fromkeys(note for note in notes if note))
