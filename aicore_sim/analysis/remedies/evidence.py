"""What the remedies know of a run, and the floors below which its time cannot go.

Each figure is worked out when it is first asked for, so a remedy that gives up early costs little.
Times are cycles from the start of the launch.
"""

import linecache
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from aicore_sim.analysis.path import WORK, critical_path
from aicore_sim.arch.chip import Chip
from aicore_sim.program.access import Access, merge_intervals
from aicore_sim.program.instruction import Bookkeeping, Copy, Instruction, Pipe, Vector
from aicore_sim.program.legacy import Program
from aicore_sim.program.op import Location
from aicore_sim.program.stream import Buffer
from aicore_sim.program.timeline import Stall, Timeline
from aicore_sim.report.advice import Advice
from aicore_sim.report.finding import Mark

LEAST_GAIN = {"prediction": 0.03, "bound": 0.05}
"""The share of the task time below which a change is not worth the reader's attention."""

COPY_PIPES = (Pipe.MTE2, Pipe.MTE3)
MOST_MARKS = 4

Kind = TypeVar("Kind", bound=Instruction)
Estimate = Literal["prediction", "bound"]


class Evidence:
    def __init__(
        self, program: Program, timeline: Timeline, chip: Chip, l2: Literal["cold", "warm"]
    ) -> None:
        self.program, self.timeline, self.chip, self.l2 = program, timeline, chip, l2
        self.end = max(core.end for core in timeline.cores)
        self.cores = min(len(timeline.cores), chip.cores)
        block = timeline.slowest
        self.core, self.stream = timeline.cores[block], program.streams[block]
        """The slowest block, whose lines and names the advice quotes."""
        self.spans = [self.core.spans[self.core.spans["pipe"] == pipe] for pipe in range(len(Pipe))]
        self._task_cycles = timeline.task_us * chip.clock_mhz
        self._by_type: dict[type, list[Any]] = {}

    def every(self, kind: type[Kind]) -> list[Kind]:
        """The slowest block's instructions of one type."""
        if kind not in self._by_type:
            self._by_type[kind] = [each for each in self.stream.instructions if type(each) is kind]
        return self._by_type[kind]

    def buffer_at(self, address: int) -> Buffer | None:
        buffers = reversed(self.stream.buffers)
        return next((b for b in buffers if b.address <= address < b.address + b.nbytes), None)

    def waited(self, pipe: Pipe, *causes: Stall) -> int:
        stalls = self.core.stalls
        return duration(stalls[(stalls["pipe"] == pipe) & np.isin(stalls["cause"], causes)])

    def launch_wide(self, cycles: float) -> float:
        """Cycles that the slowest block saves, with the other blocks that share its core."""
        return cycles * -(-len(self.timeline.cores) // self.cores)

    def worth(self, cycles: float, estimate: Estimate = "bound") -> bool:
        return cycles > 0 and cycles >= LEAST_GAIN[estimate] * self._task_cycles

    def advice(
        self,
        kind: str,
        summary: str,
        fix: str,
        marks: Iterable[tuple[Location, str]],
        cycles: float,
        estimate: Estimate = "bound",
    ) -> Advice | None:
        """Advice that saves `cycles`, unless that is too little."""
        if not self.worth(cycles, estimate):
            return None
        locations = tuple(
            Mark(*where, note, linecache.getline(*where).strip())
            for where, note in list(dict.fromkeys(marks))[:MOST_MARKS]
        )
        gain, gain_us = float(cycles / self._task_cycles), float(cycles / self.chip.clock_mhz)
        return Advice(kind, summary, fix, locations, gain, gain_us, estimate)

    def room(self, *floors: float) -> float:
        """The most that can be saved while the slowest block still takes each of `floors`."""
        return min(self.launch_wide(self.core.cycles - max(floors)), self.end - self.shared_floor)

    @cached_property
    def critical(self) -> NDArray[np.void]:
        """The work on the critical path. It is the dearest figure here, so ask for it last."""
        steps = critical_path(self.timeline)
        work: NDArray[np.void] = steps[steps["kind"] == WORK]
        return work

    @cached_property
    def lead_in(self) -> int:
        """The slowest block's cycles before it gives any pipe work."""
        starts = [int(spans["start"][0]) for spans in self.spans[1:] if len(spans)]
        return min(starts, default=self.core.start) - self.core.start

    def floor(self, pipe: Pipe) -> int:
        """The cycles that one pipe's work takes when it never waits, for memory or other pipes."""
        spans = self.spans[pipe]
        lost = sum(int(spans[loss].sum()) for loss in ("latency", "contention", "conflict"))
        return duration(spans) - lost + (0 if pipe is Pipe.S else self.lead_in)

    def streaming(self, pipe: Pipe, nbytes: float) -> float:
        """The cycles in which one core's port moves `nbytes`, in large aligned copies."""
        port = self.chip.copy
        if pipe is Pipe.MTE3:
            return nbytes / port.write_bytes_per_cycle
        hit = 1 / port.read_bytes_per_cycle
        miss = max(self.chip.clock_mhz / 1000 / port.miss_gb_per_s, hit)
        missed = min(self._fetched / (self.traffic[pipe] or 1), 1)
        return nbytes * (missed * miss + (1 - missed) * hit)

    @cached_property
    def repeat_cycles(self) -> float:
        """V's work without the start-up of each instruction."""
        rates = vars(self.chip.vector)
        return float(
            sum(
                each.repeats
                * (rates[each.cost].repeat16 if each.width <= 2 else rates[each.cost].repeat32)
                for each in self.every(Vector)
            )
        )

    @cached_property
    def bulk_floor(self) -> float:
        """The slowest block's cycles if a few large calls did all of its work."""
        ports = (self.streaming(pipe, moved(self.spans[pipe])) for pipe in COPY_PIPES)
        return min(self.lead_in, self.set_up) + max(self.repeat_cycles, *ports)

    @cached_property
    def set_up(self) -> float:
        """Scalar's cycles that do not grow with the data: starting, fetching code, InitBuffer."""
        timing = self.chip.scalar
        return timing.start_cycles + self.fetch + len(self.allocations) * timing.init_buffer_cycles

    @cached_property
    def fetch(self) -> float:
        calls = {each.call for each in self.stream.instructions} if self.l2 == "cold" else ()
        return len(calls) * self.chip.scalar.fetch_ns * self.chip.clock_mhz / 1000

    @cached_property
    def allocations(self) -> list[Bookkeeping]:
        return [each for each in self.every(Bookkeeping) if each.call == "InitBuffer"]

    @cached_property
    def copies(self) -> list[Copy]:
        """Those of every block."""
        streams = self.program.streams
        if len(streams) == 1:
            return self.every(Copy)
        return [each for stream in streams for each in stream.instructions if type(each) is Copy]

    @cached_property
    def traffic(self) -> dict[Pipe, int]:
        """The bytes that all blocks load, and that they store."""
        totals = sum(
            np.bincount(core.spans["pipe"], core.spans["nbytes"], len(Pipe))
            for core in self.timeline.cores
        )
        return {pipe: int(np.asarray(totals)[pipe]) for pipe in COPY_PIPES}

    @cached_property
    def shared_cycles(self) -> dict[str, float]:
        """The least time for which the launch keeps HBM busy, and L2."""
        chip, memory = self.chip, self.chip.memory
        per_ns = chip.clock_mhz / 1000
        evicted = max(self._footprints[1] - chip.l2_bytes, 0)
        hbm_bytes = self._fetched + evicted * memory.write_back_cost
        l2_bytes = self.traffic[Pipe.MTE2] + self.traffic[Pipe.MTE3] * memory.l2_write_cost
        return {
            "HBM": hbm_bytes * per_ns / (chip.hbm_gb_per_s * memory.hbm_efficiency),
            "L2": l2_bytes * per_ns / (chip.l2_gb_per_s * memory.l2_efficiency),
        }

    @cached_property
    def shared_floor(self) -> float:
        """When the launch would end if the bandwidth that the cores share were never idle."""
        return min(self.lead_in, self.set_up) + max(self.shared_cycles.values())

    @cached_property
    def _fetched(self) -> int:
        """The bytes that have to come from HBM."""
        return max(self._footprints[0] - (self.chip.l2_bytes if self.l2 == "warm" else 0), 0)

    @cached_property
    def _footprints(self) -> tuple[int, int]:
        """The bytes of GM that are read before they are written, and those that are written."""
        touched: dict[tuple[int, Pipe], set[Access]] = defaultdict(set)
        for copy in self.copies:
            touched[copy.gm.space, copy.pipe].add(copy.gm)
        read, written, filled = 0, 0, set()
        for (space, pipe), accesses in touched.items():  # in the order of their first use
            if pipe is Pipe.MTE3:
                written += _distinct_bytes(accesses)
                filled.add(space)
            elif space not in filled:
                read += _distinct_bytes(accesses)
        return read, written


def _distinct_bytes(accesses: set[Access]) -> int:
    _, *columns, _ = zip(*accesses, strict=True)
    base, length, stride, count = (np.array(column, np.int64) for column in columns)
    starts, ends = merge_intervals(base, base + (count - 1) * stride + length)
    return max(int(min((ends - starts).sum(), (length * count).sum())), 0)


def duration(rows: NDArray[np.void]) -> int:
    return int((rows["end"] - rows["start"]).sum())


def moved(spans: NDArray[np.void]) -> int:
    return int(spans["nbytes"].sum())


def size(nbytes: float) -> str:
    if nbytes < 1024:
        return f"{nbytes:.0f} bytes"
    unit, name = (2**20, "MiB") if nbytes >= 2**20 else (2**10, "KiB")
    return f"{nbytes / unit:.1f}".removesuffix(".0") + f" {name}"


def listed(names: Iterable[str]) -> str:
    """Such as "x, y and z"."""
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
