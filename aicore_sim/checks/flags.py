"""Sets and waits that do not pair up."""

from collections import Counter
from collections.abc import Mapping, Sized

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.base.phrases import file_and_line
from aicore_sim.program.op import Flag, Kind, Op
from aicore_sim.program.stream import Program
from aicore_sim.report.finding import Journal


class FlagFaults:
    def __init__(self, program: Program, core: int, journal: Journal) -> None:
        self._program, self._core, self._journal = program, core, journal
        self._stream = program.streams[core]
        self._misused: set[Flag | None] = set()

    def set_twice(self, first: Op, second: Op) -> None:
        if second.flag in self._misused:
            return
        self._misused.add(second.flag)
        queue = first.step or second.step
        fault = self._journal.add(
            "flag-misuse",
            f"{self._name(second)} is set twice with no wait between, which can hang the card",
            (first.where, f"{first.call} sets it"),
            (second.where, f"{second.call} sets it again"),
            fix=f"{queue.queue} is using that ID; take yours from AllocEventID or FetchEventID"
            if queue
            else "wait for the flag before setting it again, or use another ID",
            core=self._core,
        )
        fault.subject = self._event(second)

    def left_raised(self, sets: list[Op]) -> None:
        for op in sets:
            if self._stream.finished and op.flag not in self._misused:
                fault = self._journal.add(
                    "leak",
                    f"{self._name(op)} is still set at the kernel's end, "
                    "which can break the next kernel on that core",
                    (op.where, "set here, and never awaited"),
                    fix="wait for it before the kernel returns",
                    core=self._core,
                    # This has hung a card, where the flag was the one that frees L0C.
                    severity="error" if self._event(op) == "FIX_M" and not op.automatic else None,
                )
                fault.subject = self._event(op)

    def unmatched_wait(self, index: int, raised: Mapping[Flag | None, Sized]) -> None:
        """The wait at `index` has no set before it."""
        wait, *later = (self._program.ops[op] for op in self._stream.ops[index:].tolist())
        pipe = self._program.arch.pipes[wait.pipe].name
        sets = [op for op in later if op.kind is Kind.SET_FLAG and op.flag == wait.flag]
        waits = sum(op.kind is Kind.WAIT_FLAG and op.flag == wait.flag for op in later)
        if len(sets) > waits and _is_released(wait, later, raised):
            raise NotSimulatedError(
                f"{file_and_line(*wait.where)}: a wait for "
                f"{self._name(wait)} before its set is legal on a card, but is not simulated"
            )
        behind = [(sets[0].where, "sets it, but only after that wait")] if sets else []
        self._journal.add(
            "deadlock",
            f"{pipe} waits for {self._name(wait)}, which is never set in time",
            (wait.where, f"{pipe} waits here for ever"),
            *behind,
            fix="set the flag before its first wait; a loop needs each of its IDs primed",
            core=self._core,
            cause=wait.where,
        )

    def _name(self, op: Op) -> str:
        assert op.flag is not None
        return f"{self._event(op)} flag {op.flag.id}"

    def _event(self, op: Op) -> str:
        assert op.flag is not None
        return self._program.arch.event(op.flag.source, op.flag.target)


def _is_released(wait: Op, later: list[Op], raised: Mapping[Flag | None, Sized]) -> bool:
    """Whether a later set of the flag can fire while the wait holds up its pipe."""
    held = {wait.pipe}
    ready = Counter({flag: len(sets) for flag, sets in raised.items()})
    for op in later:
        if SCALAR in held or (op.kind is Kind.BARRIER and op.pipe == SCALAR):
            break
        if op.kind is Kind.SET_FLAG and op.pipe not in held:
            if op.flag == wait.flag:
                return True
            ready[op.flag] += 1
        elif op.kind is Kind.WAIT_FLAG:
            ready[op.flag] -= 1
            if ready[op.flag] < 0:
                held.add(op.pipe)
    return False
