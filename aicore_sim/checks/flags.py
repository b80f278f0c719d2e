"""Sets and waits that do not pair up."""

from collections import Counter
from collections.abc import Mapping, Sized
from pathlib import PurePath

from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.program.instruction import Barrier, Flag, Instruction, Pipe, SetFlag, WaitFlag
from aicore_sim.program.legacy import Stream
from aicore_sim.report.finding import Journal


class FlagFaults:
    def __init__(self, core: int, stream: Stream, journal: Journal) -> None:
        self._core, self._stream, self._journal = core, stream, journal
        self._misused: set[Flag] = set()

    def set_twice(self, first: SetFlag, second: SetFlag) -> None:
        if second.flag in self._misused:
            return
        self._misused.add(second.flag)
        queue = first.step or second.step
        self._journal.add(
            "flag-misuse",
            f"{_name(second.flag)} is set twice with no wait between, which can hang the card",
            (first.where, f"{first.call} sets it"),
            (second.where, f"{second.call} sets it again"),
            fix=f"{queue.queue} is using that ID; take yours from AllocEventID or FetchEventID"
            if queue
            else "wait for the flag before setting it again, or use another ID",
            core=self._core,
        )

    def left_raised(self, sets: list[SetFlag]) -> None:
        for step in sets:
            if self._stream.finished and step.flag not in self._misused:
                self._journal.add(
                    "leak",
                    f"{_name(step.flag)} is still set at the kernel's end, "
                    "which can break the next kernel on that core",
                    (step.where, "set here, and never awaited"),
                    fix="wait for it before the kernel returns",
                    core=self._core,
                )

    def unmatched_wait(self, index: int, raised: Mapping[Flag, Sized]) -> None:
        """The wait at `index` has no set before it."""
        wait, *later = self._stream.instructions[index:]
        assert isinstance(wait, WaitFlag)
        sets = [step for step in later if type(step) is SetFlag and step.flag == wait.flag]
        waits = sum(type(step) is WaitFlag and step.flag == wait.flag for step in later)
        if len(sets) > waits and _is_released(wait, later, raised):
            raise NotSimulatedError(
                f"{PurePath(wait.where.file).name}:{wait.where.line}: a wait for "
                f"{_name(wait.flag)} before its set is legal on a card, but is not simulated"
            )
        behind = [(sets[0].where, "sets it, but only after that wait")] if sets else []
        self._journal.add(
            "deadlock",
            f"{wait.pipe.name} waits for {_name(wait.flag)}, which is never set in time",
            (wait.where, f"{wait.pipe.name} waits here for ever"),
            *behind,
            fix="set the flag before its first wait; a loop needs each of its IDs primed",
            core=self._core,
            cause=wait.where,
        )


def _is_released(wait: WaitFlag, later: list[Instruction], raised: Mapping[Flag, Sized]) -> bool:
    """Whether a later set of the flag can fire while the wait holds up its pipe."""
    held = {wait.pipe}
    ready = Counter({flag: len(sets) for flag, sets in raised.items()})
    for step in later:
        if Pipe.S in held or (type(step) is Barrier and step.pipe is Pipe.S):
            break
        if type(step) is SetFlag and step.pipe not in held:
            if step.flag == wait.flag:
                return True
            ready[step.flag] += 1
        elif type(step) is WaitFlag:
            ready[step.flag] -= 1
            if ready[step.flag] < 0:
                held.add(step.pipe)
    return False


def _name(flag: Flag) -> str:
    return f"{flag.event} flag {flag.id}"
