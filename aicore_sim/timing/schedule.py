"""Who does what in a block, and who waits for whom.

None of this depends on a time or an address, so streams with the same ops share one Schedule.
A position is an index into the stream. The position after the last instruction is the block's END.
"""

from collections import defaultdict, deque
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.timing.decode import BARRIER, END, MARK, SET, WAIT, WORK, Decoder, Step

Positions = NDArray[np.int64]

NONE = -1
"""In place of a position, when there is no such instruction."""


class Schedule:
    def __init__(self, ops: NDArray[np.int32], kind: str, decoder: Decoder, chip: Chip) -> None:
        numbers = list(dict.fromkeys(ops.tolist()))
        self._distinct = [*(decoder.step(number, kind) for number in numbers), END]
        places = np.zeros(max(numbers, default=0) + 1, np.int64)
        places[numbers] = np.arange(len(numbers))
        self._places = np.append(places[ops], len(numbers))

        self.end = len(ops)
        self.steps: list[Step] = np.array(self._distinct, object)[self._places].tolist()

        pipes, roles = self.column("pipe"), self.column("role")
        others = sorted(set(chip.arch.kinds[kind].pipes) - {SCALAR})
        self.positions = {pipe: np.flatnonzero(pipes == pipe) for pipe in others}
        """What each pipe but Scalar works through."""
        self.ahead = self._queue_up(pipes, roles, chip, kind)
        """The instruction that has to leave its queue before Scalar can send this one. Where Scalar
        has to stop and execute this one itself, it is the END, which never leaves."""
        self.sets = self._pair_flags(roles)
        """For a wait, the set that it takes."""
        self.overlaps = self._pair_unit_flags(roles)
        """For a wait on the unit flag, the work that hands L0C over and the work that takes it."""
        vector_pipes = [pipe for pipe in others if chip.arch.pipes[pipe].unit == "vector"]
        beside_vector = self._loads_beside_vector(pipes, roles, vector_pipes)
        self.scalar_cycles = (
            self.column("scalar_cycles") + beside_vector * chip.scalar.busy_load_cycles
        )
        self.lookahead = self._order_loads(pipes, roles, vector_pipes)
        """For each pipe's loads in turn, a position. No vector instruction up to there can start
        after the load, so the vector pipe need not wait to see whether it does."""

    def column(self, field: str) -> NDArray[Any]:
        """A field of Step, by position."""
        return np.array(list(map(attrgetter(field), self._distinct))).take(self._places)

    def _queue_up(self, pipes: Positions, roles: Positions, chip: Chip, kind: str) -> Positions:
        ahead = np.where((pipes == SCALAR) & (roles != MARK) & (roles != SET), self.end, NONE)
        takes_room = self.column("queued")
        for pipe, positions in self.positions.items():
            queued, depth = positions[takes_room[positions]], chip.queue_depth(pipe, kind)
            ahead[queued[depth:]] = queued[:-depth]
        return ahead

    def _pair_flags(self, roles: Positions) -> Positions:
        sets = [NONE] * len(roles)
        unclaimed: dict[int, deque[int]] = defaultdict(deque)
        for position in np.flatnonzero((roles == SET) | (roles == WAIT)).tolist():
            step = self.steps[position]
            if step.role == SET:
                unclaimed[step.flag].append(position)
            elif raised := unclaimed[step.flag]:
                sets[position] = raised.popleft()
        return np.array(sets)

    def _pair_unit_flags(self, roles: Positions) -> dict[int, tuple[int, int]]:
        waits = np.flatnonzero(self.column("unit_flag") & (self.sets != NONE))
        if not len(waits):
            return {}
        before, after = np.full((2, len(roles)), NONE)
        queued = self.column("queued")
        for positions in self.positions.values():
            instructions = positions[queued[positions]]
            works = np.r_[NONE, np.where(roles[instructions] == WORK, instructions, NONE), NONE]
            places = np.searchsorted(instructions, positions)
            before[positions], after[positions] = works[places], works[places + 1]
        pairs = zip(before[self.sets[waits]].tolist(), after[waits].tolist(), strict=True)
        found = zip(waits.tolist(), pairs, strict=True)
        return {wait: pair for wait, pair in found if NONE not in pair}

    def _loads_beside_vector(
        self, pipes: Positions, roles: Positions, vector_pipes: list[int]
    ) -> NDArray[np.bool_]:
        """Scalar's loads from UB after vector work that it has not waited for."""
        loads: NDArray[np.bool_] = self.column("waits_for_ub")
        if not loads.any():
            return loads
        for_vector = (roles == WAIT) & np.isin(self.column("source"), vector_pipes)
        waits = (pipes == SCALAR) & (for_vector | (roles == BARRIER))
        works = (roles == WORK) & np.isin(pipes, vector_pipes)
        latest = np.maximum.accumulate(np.where(works | waits, np.arange(len(roles)), 0))
        return np.asarray(loads & works[latest])

    def _order_loads(
        self, pipes: Positions, roles: Positions, vector_pipes: list[int]
    ) -> dict[int, list[int]]:
        """Follow the flags with a vector clock that has one entry, that of the vector pipe."""
        vector = vector_pipes[0] if len(vector_pipes) == 1 else None
        drains = (pipes == SCALAR) & (roles == BARRIER) & (vector is not None)
        waits = (self.sets != NONE) & (pipes != vector)  # its own waits teach that pipe nothing
        matters = waits | drains | self.column("loads")
        matters[self.sets[waits]] = True
        moves = np.flatnonzero(matters)
        # What has left the vector pipe's queue has started, apart from the setup of the last one.
        left = np.maximum.accumulate(np.where(pipes == vector, self.ahead - 1, NONE))

        known: dict[int, int] = defaultdict(lambda: NONE)
        stamps: dict[int, int] = {}
        lookahead: dict[int, list[int]] = defaultdict(list)
        rows = zip(moves.tolist(), left[moves].tolist(), self.sets[moves].tolist(), strict=True)
        for position, started, its_set in rows:
            step = self.steps[position]
            if step.role == WAIT:
                if stamps[its_set] > known[step.pipe]:
                    known[step.pipe] = stamps[its_set]
            elif step.role == BARRIER:
                known[SCALAR] = position
            elif step.role == WORK:
                lookahead[step.pipe].append(max(known[step.pipe], known[SCALAR], started))
            elif step.pipe == vector:
                stamps[position] = position
            else:
                stamps[position] = max(known[step.pipe], known[SCALAR], started)
        return dict(lookahead)
