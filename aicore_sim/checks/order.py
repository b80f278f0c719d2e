"""Happens-before: what each pipe knows to be complete, and the accesses that nothing orders.

A pipe starts its instructions in order but may finish them out of order, so it learns even of its
own work only through a barrier, or through flags that come back round. What Scalar knows,
everything that it dispatches later knows too.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from operator import ge

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import GM, SCALAR
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.checks.accesses import Trace, tabulate
from aicore_sim.checks.cells import touches
from aicore_sim.checks.clocks import Clock, Signals, join
from aicore_sim.checks.dependences import NONE, Dependences
from aicore_sim.checks.flags import FlagFaults
from aicore_sim.checks.races import Races
from aicore_sim.checks.shadow import Event, Shadow, partial_blocks
from aicore_sim.checks.spills import forgive_spills
from aicore_sim.program.op import Flag, Kind, Op
from aicore_sim.program.stream import Program
from aicore_sim.report.finding import Journal

# Why a card forgives two kinds of race between vector calls, which shipped kernels have.
_IN_ORDER = "the calls start in order, so the read is likely to come first"
_AFTER_A_COPY = "it waits for a load in between, so the first is likely to have finished"


def check_program(program: Program, journal: Journal) -> None:
    """Check each stream in one pass. A core that waits for others is set aside until they
    signal."""
    if not program.streams:
        return
    forgive_spills(program, journal)
    launch = _Launch(program, journal)
    faultless, waiting = set(), []
    for core in range(len(program.streams)):
        outline, noted = launch.outline(core), journal.noted
        if outline in faultless:
            continue
        walk = _Core(launch, core).walk()
        if next(walk, False):
            waiting.append(walk)
        elif outline and journal.noted == noted:
            faultless.add(outline)
    # A core still waits at the end only if one that it waits for has hung, which is a finding.
    sent = 0
    while waiting and launch.signals.sent > sent:
        sent = launch.signals.sent
        waiting = [walk for walk in waiting if next(walk, False)]


class _Launch:
    """What is worked out for all the cores before any is walked."""

    def __init__(self, program: Program, journal: Journal) -> None:
        self.program, self.journal, self.races = program, journal, Races(program, journal)
        trace, pipes = Trace.of(program.streams), program.arch.pipes

        # Twins execute the same Ops, and so do the same in their own memories.
        twins: dict[bytes, int] = {}
        self._twins = [twins.setdefault(s.ops.tobytes(), len(twins)) for s in program.streams]
        distinct = Trace.of(list(dict(zip(self._twins, program.streams, strict=True)).values()))

        self._local, self._in_gm = Dependences(distinct, pipes), Dependences(trace, pipes)
        self.bytes, self.blocks = Shadow(trace), Shadow(trace)
        for space, table in tabulate(program.ops).items():
            accesses = table.accesses(distinct if space < GM else trace)
            for batch in touches(accesses.intervals, accesses.footprints):
                (self._local if space < GM else self._in_gm).add(accesses, batch)
                if space >= GM:
                    self.bytes.watch(accesses, batch)
            if space >= GM:
                stores = partial_blocks(accesses)
                for batch in touches(stores.intervals, stores.footprints):
                    self.blocks.watch(stores, batch)

        kinds = np.array([op.kind for op in program.ops], np.int8)[trace.ops]
        self.signals = Signals(program, trace.operands[kinds == Kind.AWAIT].tolist())
        across = np.flatnonzero((kinds == Kind.AWAIT) | (kinds == Kind.SIGNAL))
        self._communicating = {
            *trace.streams_at(across).tolist(),
            *self.bytes.watched,
            *self.blocks.watched,
        }

    def outline(self, core: int) -> tuple[int, bool, bytes] | None:
        """Everything that a core's verdict depends on, so that cores with equal outlines are
        checked once. None if other cores have a part in the verdict."""
        if core in self._communicating:
            return None
        in_gm = self._in_gm.of_stream(core).tobytes()
        return self._twins[core], self.program.streams[core].finished, in_gm

    def dependences(self, core: int) -> NDArray[np.int32]:
        return np.maximum(self._local.of_stream(self._twins[core]), self._in_gm.of_stream(core))


class _Core:
    def __init__(self, launch: _Launch, core: int) -> None:
        self._launch, self._core, self._stream = launch, core, launch.program.streams[core]
        self._faults = FlagFaults(launch.program, core, launch.journal)
        pipes = len(launch.program.arch.pipes)
        self._clocks: list[Clock] = [[0] * pipes] * pipes
        self._known = launch.signals.start
        self._raised: defaultdict[Flag | None, deque[tuple[Clock, Op]]] = defaultdict(deque)

    def walk(self) -> Iterator[bool]:
        """Check the core's stream. It yields True each time that it has to wait for another
        core."""
        launch, core, clocks, raised = self._launch, self._core, self._clocks, self._raised
        watched = {*launch.bytes.watched[core], *launch.blocks.watched[core]}
        ops = map(launch.program.ops.__getitem__, self._stream.ops.tolist())
        dependences = zip(*launch.dependences(core).tolist(), strict=True)
        # Looking up a member of an enum would take a good part of each round.
        set_flag, wait_flag, barrier = Kind.SET_FLAG, Kind.WAIT_FLAG, Kind.BARRIER
        signal, await_ = Kind.SIGNAL, Kind.AWAIT
        for position, op, needs in zip(count(), ops, dependences):
            kind, pipe = op.kind, op.pipe
            if kind is set_flag:
                sets = raised[op.flag]
                if sets:
                    self._faults.set_twice(sets[-1][1], op)
                sets.append((self._completed(pipe, position), op))
            elif kind is wait_flag:
                sets = raised[op.flag]
                if not sets:
                    self._faults.unmatched_wait(position, raised)
                    return
                self._learn(pipe, sets.popleft()[0])
            elif kind is barrier:
                if pipe == SCALAR:
                    clocks[:] = [[position] * len(clocks)] * len(clocks)
                else:
                    clocks[pipe] = self._completed(pipe, position)
            elif kind is signal:
                token = self._stream.operands.item(position)
                launch.signals.send(token, self._known, core, self._completed(pipe, position))
            elif kind is await_:
                yield from self._await(op, self._stream.operands.item(position))
            elif (
                position in watched
                or any(map(ge, needs, clock := clocks[pipe]))
                or needs[-1] >= clock[pipe]
            ):
                self._check(Event(core, position, pipe), op, needs)
        self._faults.left_raised([sets[0][1] for sets in raised.values() if sets])

    def _completed(self, pipe: int, position: int) -> Clock:
        """What is known once `pipe` has finished all that it was given before `position`."""
        clock = self._clocks[pipe].copy()
        clock[pipe] = position
        return clock

    def _learn(self, pipe: int, clock: Clock) -> None:
        if pipe == SCALAR:
            self._clocks[:] = [join(each, clock) for each in self._clocks]
        else:
            self._clocks[pipe] = join(self._clocks[pipe], clock)

    def _await(self, op: Op, group: int) -> Iterator[bool]:
        if op.pipe != SCALAR:
            raise NotSimulatedError(f"{op.call}: only Scalar can wait for another core")
        while not self._launch.signals.is_ready(group):
            yield True
        self._known = self._launch.signals.receive(group, self._known)
        self._learn(SCALAR, self._known.cores[self._core].tolist())

    def _check(self, event: Event, op: Op, needs: Sequence[int]) -> None:
        """Report the races of one instruction.

        After each, go on as if its fix were in place: one missing flag is then one finding. The
        latest access on another pipe comes first, since its fix orders the most.
        """
        launch, clocks, core = self._launch, self._clocks, self._core
        earlier = launch.bytes.visit(event, op, self._known)
        *latest, overwritten = needs
        for pipe, position in enumerate(latest):
            if position >= clocks[op.pipe][pipe]:
                earlier.append(Event(core, position, pipe))
        earlier.sort(key=lambda other: (other.pipe != op.pipe, other), reverse=True)
        for other in earlier:
            if other.core != core:
                launch.races.between_cores(other, event)
            elif other.position >= clocks[op.pipe][other.pipe]:
                excuse = _AFTER_A_COPY if self._is_held_back(other, op.pipe) else ""
                launch.races.within_core(other, event, excuse)
                if not excuse:
                    self._learn(op.pipe, self._completed(other.pipe, event.position))
        if overwritten >= clocks[op.pipe][op.pipe]:
            launch.races.within_core(Event(core, overwritten, op.pipe), event, _IN_ORDER)
        for other in sorted(launch.blocks.visit(event, op, self._known)):
            launch.races.shared_block(other, event)

    def _is_held_back(self, earlier: Event, pipe: int) -> bool:
        """Whether a vector pipe has since waited for a load that was issued after its own call."""
        pipes = self._launch.program.arch.pipes
        if earlier.pipe != pipe or pipes[pipe].unit != "vector":
            return False
        return any(
            self._last_load(other, known) > earlier.position
            for other, known in enumerate(self._clocks[pipe])
        )

    def _last_load(self, pipe: int, before: int) -> int:
        """The position of a pipe's last load from GM before another position."""
        loads = self._loads[pipe]
        count = bisect_left(loads, before)
        return loads[count - 1] if count else NONE

    @cached_property
    def _loads(self) -> defaultdict[int, list[int]]:
        loads = defaultdict(list)
        for position, number in enumerate(self._stream.ops.tolist()):
            op = self._launch.program.ops[number]
            if op.kind is Kind.COPY and any(access.in_gm for access in op.reads):
                loads[op.pipe].append(position)
        return loads
