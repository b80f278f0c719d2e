"""Happens-before: what each pipe knows to be complete, and the accesses that nothing orders.

A clock holds a stream position for each pipe of a core: all of that pipe's work before there is
complete. A pipe starts its instructions in order but may finish them out of order, so it learns
even of its own work only through a barrier, or through flags that come back round. What Scalar
knows, everything that it dispatches later knows too.
"""

from collections import deque
from collections.abc import Iterator

from aicore_sim.checks.flags import FlagFaults
from aicore_sim.checks.overlaps import Use, find_uses
from aicore_sim.checks.races import Races
from aicore_sim.program.instruction import (
    Await,
    Barrier,
    Bookkeeping,
    Flag,
    Instruction,
    Pipe,
    SetFlag,
    Signal,
    WaitFlag,
)
from aicore_sim.program.legacy import Program, Stream, as_old
from aicore_sim.report.finding import Journal

Clock = tuple[int, int, int, int]
Remote = dict[int, Clock]
"""The clocks of other cores, as far as this one has heard."""

_S, _MTE2, _V = Pipe.S, Pipe.MTE2, Pipe.V
_ORDERING = {SetFlag, WaitFlag, Barrier, Signal, Await}


def check_program(program: Program, journal: Journal) -> None:
    """Walk each stream at most once. A core that waits for others is put aside till they signal."""
    program = as_old(program)
    uses = find_uses(program)
    signals: dict[int, Remote] = {}
    races, start, waiting = Races(program, journal), 0, []
    sound: object = None
    for core, stream in enumerate(program.streams):
        # A core needs no walk if it does just what the last sound one did. Uses are equal only if
        # they are the same object, which those in GM never are for two cores.
        outline = (stream.finished, uses[core], _syncs(stream)) if len(uses) > 1 else None
        if outline and outline == sound:
            continue
        order = _CoreOrder(core, start, signals, races, FlagFaults(core, stream, journal))
        walk, noted = order.walk(stream.instructions, iter(uses[core])), journal.noted
        if next(walk, False):
            waiting.append(walk)
        elif journal.noted == noted:
            sound = outline
        start += len(stream.instructions)
    heard = 0
    while waiting and len(signals) > heard:  # or the cores that they wait for have hung
        heard = len(signals)
        waiting = [walk for walk in waiting if next(walk, False)]


def _syncs(stream: Stream) -> list[Instruction | type]:
    """The stream, with just its kind in the place of each instruction that orders nothing."""
    return [step if type(step) in _ORDERING else type(step) for step in stream.instructions]


class _CoreOrder:
    """Positions run on from stream to stream, so an earlier core's uses of UB look complete."""

    def __init__(
        self, core: int, start: int, signals: dict[int, Remote], races: Races, faults: FlagFaults
    ) -> None:
        self._core, self._start = core, start
        self._signals, self._races, self._faults = signals, races, faults
        self._clocks: list[Clock] = [(start, start, start, start)] * len(Pipe)
        self._remote: Remote = {}

    def walk(self, stream: list[Instruction], uses: Iterator[tuple[Use, ...]]) -> Iterator[bool]:
        """Yields True each time that it cannot go on without another core."""
        clocks, core = self._clocks, self._core
        raised: dict[Flag, deque[tuple[Clock, SetFlag]]] = {}
        for position, step in enumerate(stream, self._start):
            if type(step) is SetFlag:
                sets = raised.get(step.flag)
                if sets is None:
                    sets = raised[step.flag] = deque()
                elif sets:
                    self._faults.set_twice(sets[-1][1], step)
                sets.append((self._complete(step.pipe, position), step))
            elif type(step) is WaitFlag:
                sets = raised.get(step.flag)
                if not sets:
                    self._faults.unmatched_wait(position - self._start, raised)
                    return
                if pipe := step.pipe:
                    clocks[pipe] = _latest(clocks[pipe], sets.popleft()[0])
                else:
                    self._learn(pipe, sets.popleft()[0])
            elif type(step) is Barrier:
                if (pipe := step.pipe) is _S:
                    clocks[:] = [(position, position, position, position)] * len(Pipe)
                else:
                    clocks[pipe] = self._complete(pipe, position)
            elif type(step) is Signal:
                done = self._complete(step.pipe, position)
                self._signals[step.token] = self._remote | {core: done}
            elif type(step) is Await:
                while not all(token in self._signals for token in step.tokens):
                    yield True
                self._hear(step.tokens)
            elif type(step) is not Bookkeeping:
                touched, clock = next(uses), clocks[step.pipe]
                for use in touched:
                    for rival in use.rivals:
                        if rival.position >= clock[rival.pipe] or -1 != rival.core != core:
                            self._look_closer(touched, step, position)
                            clock = clocks[step.pipe]
                            break
                    if use.neighbours:
                        self._check_neighbours(use, step)
                for use in touched:
                    use.position, use.instruction = position, step
        self._faults.left_raised([sets[0][1] for sets in raised.values() if sets])

    def _complete(self, pipe: Pipe, position: int) -> Clock:
        """What is known once `pipe` has finished all that it was given before `position`."""
        s, mte2, v, mte3 = self._clocks[pipe]
        if pipe is _V:
            return s, mte2, position, mte3
        if pipe is _MTE2:
            return s, position, v, mte3
        return (position, mte2, v, mte3) if pipe is _S else (s, mte2, v, position)

    def _learn(self, pipe: Pipe, news: Clock) -> None:
        if pipe is _S:
            self._clocks[:] = [_latest(clock, news) for clock in self._clocks]
        else:
            self._clocks[pipe] = _latest(self._clocks[pipe], news)

    def _hear(self, tokens: tuple[int, ...]) -> None:
        remote = dict(self._remote)
        for token in tokens:
            for core, clock in self._signals[token].items():
                known = remote.get(core)
                if known is not clock:
                    remote[core] = clock if known is None else _latest(known, clock)
        if self._core in remote:
            self._learn(_S, remote[self._core])
        self._remote = remote

    def _look_closer(self, touched: tuple[Use, ...], step: Instruction, position: int) -> None:
        """Report the races of one instruction.

        After each, go on as if its fix were in place: one missing flag is then one finding. The
        latest rival on another pipe comes first, since its fix orders the most.
        """
        pairs = [(rival, use) for use in touched for rival in use.rivals if rival.position >= 0]
        pairs.sort(key=lambda pair: (pair[0].pipe is step.pipe, -pair[0].position))
        for rival, use in pairs:
            if rival.core not in (-1, self._core):
                if not self._heard_of(rival):
                    self._races.between_cores(rival, use, step)
            elif rival.position >= self._clocks[step.pipe][rival.pipe] and not _in_order(
                rival, use
            ):
                self._races.within_core(self._core, rival, use, step)
                self._learn(step.pipe, self._complete(rival.pipe, position))

    def _check_neighbours(self, use: Use, step: Instruction) -> None:
        for neighbour in use.neighbours:
            if neighbour.position >= 0 and not self._heard_of(neighbour):
                self._races.shared_block(neighbour, use, step)

    def _heard_of(self, use: Use) -> bool:
        return use.core in self._remote and use.position < self._remote[use.core][use.pipe]


def _in_order(earlier: Use, later: Use) -> bool:
    """Scalar runs in order, and has the value of a read before it dispatches anything more."""
    return earlier.pipe is _S and (later.pipe is _S or not earlier.write)


def _latest(first: Clock, second: Clock) -> Clock:
    a, b, c, d = first
    e, f, g, h = second
    return a if a > e else e, b if b > f else f, c if c > g else g, d if d > h else h
