"""The unit flags, by which Mmad and Fixpipe hand L0C to each other with no SetFlag.

Each 512 bytes of L0C have a bit. An instruction that uses the flags waits for its bits: an Mmad
for 0 and a Fixpipe for 1. With the value 3 it then flips them, and with 2 it leaves them.

The stream gets ordinary flags for this, with IDs below 0: a set after each instruction that flips
bits, and its wait before the first instruction of the other pipe that needs one of them.
"""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core
from aicore_sim.program.op import Flag, Kind, Location, Op

UNIT = 512
KEEP, FLIP = 2, 3
"""The values of unitFlag that turn the feature on."""
_IN_TURN = -1
"""The ID that orders the pipes after a hang. Lower ones name the first unit of a flip."""


class Use(NamedTuple):
    """What one instruction does with the flags."""

    units: int
    """A bit for each unit of L0C that it touches."""
    writes: bool
    flips: bool
    accumulates: bool = False


class _Flip(NamedTuple):
    units: int
    flag: Flag


class _Stall(NamedTuple):
    use: Use
    missing: int
    where: Location


def units_of(starts: Iterable[int], length: int, capacity: int) -> int:
    """The units that some stretches of L0C touch."""
    units = 0
    for start in starts:
        first, end = (min(max(edge, 0), capacity) for edge in (start, start + length))
        units |= (1 << -(-end // UNIT)) - (1 << first // UNIT)
    return units


class UnitFlags:
    def __init__(self) -> None:
        self._raised = 0
        self._unawaited: dict[bool, list[_Flip]] = {True: [], False: []}
        """Those of Mmad under True, and those of Fixpipe under False."""
        self._results: dict[Location, int] = {}
        """By the line of an Mmad, the units that it raised and no Fixpipe has lowered."""
        self._stall: _Stall | None = None
        """The first instruction whose bits were not ready when it was issued."""

    def before(self, core: Core, use: Use) -> None:
        missing = use.units & (self._raised if use.writes else ~self._raised)
        if missing and self._stall is None:
            if use.accumulates:
                raise core.halt(
                    "flag-misuse",
                    "Mmad adds to a result whose unit flags have already handed it to Fixpipe",
                    (self._raiser(missing), "unitFlag 3 raises them"),
                    (core.where, "waits until a Fixpipe has copied the unfinished sum"),
                    fix="give every Mmad of a K loop unitFlag 2, and only the last one 3",
                )
            self._stall = _Stall(use, missing, core.where)
        if self._stall is not None:
            # What follows a hang is no race, so the two pipes go in turn from here on.
            self._await(core, _set(core, not use.writes, _IN_TURN))
        self._collect(core, not use.writes, use.units)

    def after(self, core: Core, use: Use) -> None:
        if not use.flips or not use.units:
            return
        if stall := self._stall:
            if use.writes != stall.use.writes and not use.units & ~self._ready_for(use):
                self._release(stall, use.units)
            return
        self._raised ^= use.units
        if use.writes:
            self._results[core.where] = self._results.get(core.where, 0) | use.units
        else:
            self._results = {at: units & ~use.units for at, units in self._results.items()}
        flag = _set(core, use.writes, _IN_TURN - (use.units & -use.units).bit_length())
        self._unawaited[use.writes].append(_Flip(use.units, flag))

    def clear(self, core: Core) -> None:
        """Lower every bit, as FIX does once it gets this far."""
        if self._raised and self._stall is None:
            rest = Use(self._raised, writes=False, flips=True)
            self.before(core, rest)
            self.after(core, rest)

    def finish(self, core: Core) -> None:
        """At the kernel's end."""
        for writes in self._unawaited:
            self._collect(core, writes, -1)
        if self._stall is not None:
            self._report_hang(core, self._stall)
        elif self._raised:
            core.report(
                "flag-misuse",
                f"the unit flags of {self._raised.bit_count() * UNIT} bytes of L0C are still "
                "raised at the kernel's end, so the next Mmad that uses them would hang",
                (self._raiser(self._raised), "raises them, and no Fixpipe lowers them"),
                fix="copy all that Mmad computes with a Fixpipe whose unitFlag is 3, "
                "or clear the rest with SetFixPipeConfig",
            )

    def _ready_for(self, use: Use) -> int:
        return ~self._raised if use.writes else self._raised

    def _release(self, stall: _Stall, units: int) -> None:
        if missing := stall.missing & ~units:
            self._stall = stall._replace(missing=missing)
            return
        raise NotSimulatedError(
            f"{PurePath(stall.where.file).name}:{stall.where.line}: a wait for unit flags that "
            "only a later instruction flips is legal on a card, but is not simulated"
        )

    def _collect(self, core: Core, writes: bool, units: int) -> None:
        """Wait for one pipe's flips of any of these units."""
        flips = self._unawaited[writes]
        for flip in [each for each in flips if each.units & units]:
            flips.remove(flip)
            self._await(core, flip.flag)

    def _await(self, core: Core, flag: Flag) -> None:
        core.rows += core.table.row(_op(Kind.WAIT_FLAG, flag, core.call, core.where))

    def _raiser(self, units: int) -> Location:
        return next(where for where, raised in self._results.items() if raised & units)

    def _report_hang(self, core: Core, stall: _Stall) -> None:
        size = f"{stall.missing.bit_count() * UNIT} bytes of L0C"
        if stall.use.writes:
            core.report(
                "deadlock",
                f"Mmad waits for the unit flags of {size}, which no Fixpipe lowers",
                (self._raiser(stall.missing), "raises them"),
                (stall.where, "M waits here for ever"),
                fix="copy all that Mmad computes with a Fixpipe whose unitFlag is 3",
            )
        else:
            core.report(
                "deadlock",
                f"Fixpipe waits for the unit flags of {size}, which no Mmad raises",
                (stall.where, "FIX waits here for ever"),
                fix="give the last Mmad unitFlag 3, and copy no more than it computes",
            )


def _set(core: Core, by_mmad: bool, flag_id: int) -> Flag:
    matrix, fixpipe = core.pipe("M"), core.pipe("FIX")
    flag = Flag(matrix, fixpipe, flag_id) if by_mmad else Flag(fixpipe, matrix, flag_id)
    core.rows += core.table.row(_op(Kind.SET_FLAG, flag, core.call, core.where))
    return flag


@lru_cache(maxsize=256)
def _op(kind: Kind, flag: Flag, call: str, where: Location) -> Op:
    pipe = flag.source if kind is Kind.SET_FLAG else flag.target
    return Op(kind, pipe, call, where, flag=flag, automatic=True)
