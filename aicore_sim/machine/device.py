"""Runs a kernel once on each core, and records what the cores execute."""

from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from random import Random

import numpy as np

from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError
from aicore_sim.machine.core import Core, Halt, running
from aicore_sim.machine.cores.polling import Polling
from aicore_sim.machine.cores.scheduler import Scheduler, Wait
from aicore_sim.machine.cores.signals import Signals
from aicore_sim.machine.memory.gm import GlobalMemory
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.machine.memory.taint import Origins
from aicore_sim.machine.pace import SAMPLE, projected_instructions
from aicore_sim.machine.scalar.dcache import Coherence
from aicore_sim.machine.source import PythonSource
from aicore_sim.machine.watchdog import Runaway, watchdog
from aicore_sim.program.instruction import Await, SetFlag, WaitFlag
from aicore_sim.program.legacy import Program, Stream
from aicore_sim.report.finding import Journal, describe_cores
from aicore_sim.run.settings import MAX_BLOCKS, MAX_INSTRUCTIONS, TIMEOUT_FIX, Settings

_KEPT_OF_A_RUNAWAY = 10_000
_PLAINLY_TOO_MANY = MAX_INSTRUCTIONS * 3 // 2
"""A projection is rough, so one that is near the limit stops nothing."""


class Device:
    """The card for the length of one launch."""

    def __init__(
        self,
        gm: GlobalMemory,
        blocks: int,
        settings: Settings,
        journal: Journal,
        source: PythonSource | None = None,
    ) -> None:
        if not 1 <= blocks <= MAX_BLOCKS:
            raise UsageError(f"a launch has between 1 and {MAX_BLOCKS} blocks, not {blocks}")
        self.gm = gm
        self.blocks = blocks
        self.settings = settings
        self.journal = journal
        self.origins = Origins(journal)
        self.source = source or PythonSource()
        self.junk = _junk(settings.chip.ub_bytes, settings.seed)
        self.scheduler = Scheduler(blocks, settings.chip.cores)
        self.signals = Signals()
        self.polling = Polling()
        self.coherence = Coherence()
        self.queue_flags: dict[object, SetFlag | WaitFlag] = {}
        """Loops and cores emit the same few over and over, so each is made once."""
        self._streams = [Stream([], [], finished=False) for _ in range(blocks)]
        self._limit = MAX_INSTRUCTIONS
        self._projection: int | None = None

    @property
    def is_hopeless(self) -> bool:
        """At the pace at which it began, the kernel would go far past the limit."""
        return (self._projection or 0) > _PLAINLY_TOO_MANY

    def record(self, kernel: Callable[[], object], limit: int = MAX_INSTRUCTIONS) -> Program:
        self._limit = limit
        seconds = self.settings.seconds_allowed
        try:
            with watchdog(seconds, self._has_too_many_instructions):
                stuck = self.scheduler.run(lambda index: self._run(kernel, index))
        except Runaway as runaway:
            self._report_runaway(runaway, seconds)
        else:
            self._report_stuck(stuck)
            self.signals.insert_into(self._streams)
        return Program(self._streams, self.gm.regions)

    def _run(self, kernel: Callable[[], object], index: int) -> None:
        core = Core(self, index, self._streams[index])

        def trap(kind: str, flag: int) -> None:
            core.float_exception = True

        running.set(core)
        try:
            with np.errstate(all="call", under="ignore", call=trap):
                kernel()
            core.scalar.cache.flush()  # the compiler adds this at every kernel's exit
            core.stream.finished = True
        except Halt:
            pass
        finally:
            core.scalar.close_windows()
        core.release()

    def _has_too_many_instructions(self) -> bool:
        started = self._streams[: self.scheduler.started]
        issued = sum(len(stream.instructions) for stream in started)
        progress.tell(f"simulating: block {len(started)} of {self.blocks}, {issued:,} instructions")
        if self._projection is None and issued >= SAMPLE:
            partly = "unwritten-output" in self.settings.ignore
            self._projection = 0 if partly else projected_instructions(started, self.gm.outputs)
        return issued > self._limit or self.is_hopeless

    def _report_runaway(self, runaway: Runaway, seconds: float) -> None:
        too_many = self._has_too_many_instructions()
        if self.is_hopeless:
            summary = (
                f"at its pace the kernel needs about {(self._projection or 0) / 1e6:,.0f} million "
                f"instructions to fill its output, and the limit is {MAX_INSTRUCTIONS:,}"
            )
            fix = "use larger tiles, or simulate a smaller size"
        elif too_many:
            summary = (
                f"the kernel has issued more than the limit of {MAX_INSTRUCTIONS:,} instructions"
            )
            fix = "look for a loop that never ends, or simulate a smaller size"
        else:
            summary = f"the kernel is still running after {seconds:g} seconds"
            fix = TIMEOUT_FIX
        where = self.source.reached(runaway)
        marks = [(where, "stopped here")] if where else []
        self.journal.add("timeout", summary, *marks, fix=fix)
        # What follows only shows how the run began, so it need not take as long again.
        for stream in self._streams:
            stream.finished = False
            kept = stream.instructions[: _KEPT_OF_A_RUNAWAY // self.blocks]
            stream.instructions = list(takewhile(lambda step: type(step) is not Await, kept))

    def _report_stuck(self, waits: list[Wait]) -> None:
        ended = self.scheduler.ended
        if not waits or not all(self._streams[block].finished for block in ended):
            return  # a core that a fault ended is the cause, and has been reported
        missing = {block for wait in waits for block in wait.missing()}
        left = missing & ended
        unstarted = {block for block in missing if block >= self.scheduler.started}
        reasons = [
            (left, "left without it", "make every core reach the call, even one with no work"),
            (
                unstarted,
                f"cannot start, since the chip has {self.settings.chip.cores} cores",
                "launch no more blocks than there are cores",
            ),
            (missing, "cannot get there", "make the cores' calls pair up, in the same order"),
        ]
        blocks, reason, fix = next(each for each in reasons if each[0])
        places = {wait.where: [w.block for w in waits if w.where == wait.where] for wait in waits}
        self.journal.add(
            "deadlock",
            f"{waits[0].call} on {describe_cores(wait.block for wait in waits)} can never finish: "
            f"{describe_cores(blocks)} {reason}",
            *((where, f"{describe_cores(cores)}, waiting") for where, cores in places.items()),
            fix=fix,
        )


@lru_cache(maxsize=4)
def _junk(nbytes: int, seed: int) -> Bytes:
    """What the kernel before left in UB."""
    return np.frombuffer(Random(seed).randbytes(nbytes), np.uint8)
