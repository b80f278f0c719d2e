"""What the remedies know of a run, and the floors below which its time cannot go.

Each figure is worked out when it is first asked for, so a remedy that gives up early costs little.
Times are cycles from the start of the launch.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.path import LOSSES, WORK, critical_path
from aicore_sim.analysis.remedies.traffic import CopyTable
from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import ceil_div
from aicore_sim.program.op import Cost, Kind, LibraryWork, Location, Op, Routine, VectorWork
from aicore_sim.program.stream import Buffer, Program
from aicore_sim.program.timeline import L2State, Stall, Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import mark_at
from aicore_sim.timing.decode import fetch_cycles

LEAST_GAIN = {"prediction": 0.03, "bound": 0.05}
"""The share of the task time below which a change is not worth the reader's attention."""

MOST_MARKS = 4

Estimate = Literal["prediction", "bound"]


class Evidence:
    """A launch, seen from one core: the slowest, unless `block` gives the index of another."""

    def __init__(
        self,
        program: Program,
        timeline: Timeline,
        chip: Chip,
        l2: L2State,
        block: int | None = None,
    ) -> None:
        self.program, self.timeline, self.chip, self.l2 = program, timeline, chip, l2
        self.end = max(core.end for core in timeline.cores)
        self.block = block = timeline.slowest if block is None else block
        self.core, self.stream = timeline.cores[block], program.streams[block]
        """The core whose lines and names the advice quotes."""
        self.peers = [n for n, core in enumerate(timeline.cores) if core.kind == self.core.kind]
        """The indices of all the streams of the same kind of core."""
        self.cores = sum(timeline.cores[peer].follows < 0 for peer in self.peers)
        """How many of them run at once."""
        self.ceiling = float(self.end)
        """The most that any change to this kind of core can save."""
        self.pipes = {pipe.number: pipe for pipe in timeline.pipes_of(block)}
        self.gm_pipes = [number for number, pipe in self.pipes.items() if pipe.reaches_gm]
        self.loaders = [pipe for pipe in self.gm_pipes if self.pipes[pipe].reads_gm]
        self.local_pipes = [pipe for pipe in self.pipes if pipe not in (SCALAR, *self.gm_pipes)]
        """The pipes whose work stays inside the core, apart from Scalar."""
        self.workers = self.gm_pipes + self.local_pipes
        spans = self.core.spans
        self.spans = {pipe: spans.compress(spans["pipe"] == pipe) for pipe in self.pipes}
        self.is_thorough = False
        """Whether a change is timed on the whole launch, however long that is."""
        self.models: dict[tuple[int, int], Evidence] = {}
        """The scale models that have been timed, by their cores and each one's instructions."""
        self._task_cycles = timeline.task_us * chip.clock_mhz

    def seen_from(self, block: int) -> "Evidence":
        other = Evidence(self.program, self.timeline, self.chip, self.l2, block)
        other.traffic = self.traffic
        return other

    @cached_property
    def executed(self) -> list[tuple[Op, int]]:
        """This core's Ops in the order of their first use, and how often each one runs."""
        counts = Counter(self.stream.ops.tolist())
        return [(self.program.ops[number], count) for number, count in counts.items()]

    def every(self, kind: Kind) -> list[tuple[Op, int]]:
        """This core's Ops of one kind, and how often each one runs."""
        return [each for each in self.executed if each[0].kind == kind]

    def times(self, chosen: Callable[[Op], bool]) -> int:
        """How often this core executes the Ops that `chosen` picks."""
        return sum(count for op, count in self.executed if chosen(op))

    @cached_property
    def routines(self) -> dict[Routine, Op]:
        """The work that a library has Scalar do between the instructions."""
        return {op.work.routine: op for op, _ in self.executed if isinstance(op.work, LibraryWork)}

    def buffer_at(self, space: int, address: int) -> Buffer | None:
        buffers = (buffer for buffer in reversed(self.stream.buffers) if buffer.space == space)
        return next((b for b in buffers if b.address <= address < b.address + b.nbytes), None)

    def spare_bytes(self, space: int) -> int:
        return self.chip.capacity(space) - self.stream.bytes_used(space)

    def waited(self, pipe: int, *causes: Stall) -> int:
        stalls = self.core.stalls
        return duration(stalls[(stalls["pipe"] == pipe) & np.isin(stalls["cause"], causes)])

    def stalls_by_line(self, *causes: Stall) -> Counter[Location]:
        stalls = self.core.stalls
        stalls = stalls[np.isin(stalls["cause"], causes) & (stalls["site"] >= 0)]
        cycles = np.bincount(stalls["site"], stalls["end"] - stalls["start"])
        lines: Counter[Location] = Counter()
        for site in np.flatnonzero(cycles).tolist():
            lines[self.timeline.sites[site].where] += int(cycles[site])
        return lines

    def launch_wide(self, cycles: float) -> float:
        """What the launch saves if each block saves `cycles`, since blocks take turns on a core."""
        return cycles * ceil_div(len(self.peers), self.cores)

    def worth(self, cycles: float, estimate: Estimate = "bound") -> bool:
        """Whether saving so many cycles is enough to tell the user about."""
        return cycles > 0 and min(cycles, self.ceiling) >= LEAST_GAIN[estimate] * self._task_cycles

    def may_save(self, waits: float) -> bool:
        """Whether a change is worth timing, if all that it does is end `waits` cycles of
        waiting."""
        return self.worth(self.launch_wide(waits), "prediction") and self.worth(
            self.room(*map(self.floor, self.workers)), "prediction"
        )

    def advice(
        self,
        kind: str,
        summary: str,
        fix: str,
        marks: Iterable[tuple[Location, str]],
        cycles: float,
        estimate: Estimate = "bound",
        most_marks: int = MOST_MARKS,
    ) -> Advice | None:
        """Advice that saves `cycles`, unless that is too little."""
        if not self.worth(cycles, estimate):
            return None
        cycles = min(cycles, self.ceiling)
        locations = tuple(
            mark_at(where, note) for where, note in list(dict.fromkeys(marks))[:most_marks]
        )
        gain, gain_us = float(cycles / self._task_cycles), float(cycles / self.chip.clock_mhz)
        return Advice(kind, summary, fix, locations, gain, gain_us, estimate)

    def room(self, *floors: float) -> float:
        """The most that can be saved if this core still takes as long as the largest of
        `floors`."""
        return min(self.launch_wide(self.core.cycles - max(floors)), self.end - self.shared_floor)

    @cached_property
    def critical(self) -> NDArray[np.void]:
        """The work on the critical path. It is slow to work out, so ask for it last."""
        steps = critical_path(self.timeline)
        work: NDArray[np.void] = steps[steps["kind"] == WORK]
        return work

    def busiest_lines(self, spans: NDArray[np.void]) -> list[tuple[Location, str]]:
        cycles = np.bincount(spans["site"], spans["end"] - spans["start"])
        marks = []
        for number in np.argsort(-cycles, kind="stable")[: min(np.count_nonzero(cycles), 2)]:
            site, rows = self.timeline.sites[number], spans[spans["site"] == number]
            note = (
                f"{size_text(bytes_moved(rows))} of {site.subject}"
                if bytes_moved(rows)
                else f"{duration(rows):,} cycles"
            )
            marks.append((site.where, note))
        return marks

    @cached_property
    def lead_in(self) -> int:
        """This core's cycles before it gives any pipe work."""
        starts = [int(start) for pipe in self.workers for start in self.spans[pipe]["start"][:1]]
        return min(starts, default=self.core.start) - self.core.start

    def floor(self, pipe: int) -> int:
        """The cycles that one pipe's work takes when it never waits, for memory or other pipes."""
        spans = self.spans[pipe]
        lost = sum(int(spans[loss].sum()) for loss in LOSSES)
        return duration(spans) - lost + (0 if pipe == SCALAR else self.lead_in)

    def streaming(self, pipe: int, nbytes: float) -> float:
        """The cycles in which one core's port moves `nbytes`, in large aligned copies."""
        port = self.chip.copy
        if not self.pipes[pipe].reads_gm:
            return nbytes / port.write_bytes_per_cycle
        hit = 1 / port.read_bytes_per_cycle
        miss = max(self.chip.clock_mhz / 1000 / port.miss_gb_per_s, hit)
        missed = min(self.fetched / (self.traffic.loaded or 1), 1)
        return nbytes * (missed * miss + (1 - missed) * hit)

    def cycles_per_repeat(self, cost: Cost, width: int) -> float:
        """For a vector instruction on elements of `width` bytes."""
        rates = getattr(self.chip.vector, cost)
        return float(rates.repeat16 if width <= 2 else rates.repeat32)

    @cached_property
    def repeat_cycles(self) -> float:
        """The vector unit's work without the start-up of each instruction."""
        return sum(
            count * work.repeats * self.cycles_per_repeat(work.cost, work.width)
            for op, count in self.executed
            if isinstance(work := op.work, VectorWork)
        )

    @cached_property
    def bulk_floor(self) -> float:
        """This core's cycles if a few large calls did all of its work."""
        ports = (self.streaming(pipe, bytes_moved(self.spans[pipe])) for pipe in self.gm_pipes)
        return min(self.lead_in, self.set_up) + max([self.repeat_cycles, *ports])

    @cached_property
    def set_up(self) -> float:
        """Scalar's cycles that do not grow with the data: starting, fetching code, the TPipe."""
        timing = self.chip.scalar
        buffers = sum(count for _, count in self.allocations)
        pipes = sum(count for op, count in self.executed if op.call == "TPipe" and not op.flag)
        calls = pipes * timing.pipe_cycles + buffers * timing.init_buffer_cycles
        return timing.start_cycles + self.fetch + calls

    @cached_property
    def fetch(self) -> float:
        """The cycles that fetching the kernel's code takes."""
        size = self.program.code_size(self.stream)
        return fetch_cycles(size, self.chip, cores=self.cores, cold=self.l2 != "warm")

    @cached_property
    def allocations(self) -> list[tuple[Op, int]]:
        return [each for each in self.every(Kind.BOOKKEEPING) if each[0].call == "InitBuffer"]

    @cached_property
    def traffic(self) -> CopyTable:
        return CopyTable(self.program)

    @cached_property
    def shared_cycles(self) -> dict[str, float]:
        """The least time for which the launch keeps HBM busy, and L2."""
        chip, memory = self.chip, self.chip.memory
        per_ns = chip.clock_mhz / 1000
        evicted: float = max(self.traffic.footprints[1] - chip.l2_bytes, 0)
        if self.l2 == "dirty":  # the kernel's sectors push out what was there
            evicted += min(max(self.traffic.footprints), chip.l2_bytes) * memory.dirty_share
        hbm_bytes = self.fetched + evicted * memory.write_back_cost
        l2_bytes = self.traffic.loaded + self.traffic.stored * memory.l2_write_cost
        return {
            "HBM": hbm_bytes * per_ns / (chip.hbm_gb_per_s * memory.hbm_efficiency),
            "L2": l2_bytes * per_ns / (chip.l2_gb_per_s * memory.l2_efficiency),
        }

    @cached_property
    def shared_floor(self) -> float:
        """When the launch would end if the bandwidth that the cores share were never idle."""
        return min(self.lead_in, self.set_up) + max(self.shared_cycles.values())

    @cached_property
    def fetched(self) -> int:
        """The bytes that have to come from HBM."""
        return max(self.traffic.footprints[0] - (self.chip.l2_bytes if self.l2 == "warm" else 0), 0)


def duration(rows: NDArray[np.void]) -> int:
    return int((rows["end"] - rows["start"]).sum())


def bytes_moved(spans: NDArray[np.void]) -> int:
    return int(spans["nbytes"].sum())


def size_text(nbytes: float) -> str:
    if nbytes < 1024:
        return f"{nbytes:.0f} bytes"
    unit, name = (2**20, "MiB") if nbytes >= 2**20 else (2**10, "KiB")
    return f"{nbytes / unit:.1f}".removesuffix(".0") + f" {name}"
