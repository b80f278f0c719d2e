"""The first step of a launch: run its kernel for each block, and keep what the cores execute."""

import inspect
import math
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace

import numpy as np

from aicore_sim.asc.memory.misuse import explain
from aicore_sim.asc.memory.pipe import end_kernel
from aicore_sim.asc.sync.cross_core import check_flags_at_exit, report_unanswered_flags
from aicore_sim.base import progress
from aicore_sim.base.errors import TooLargeError, UsageError
from aicore_sim.base.phrases import counted
from aicore_sim.machine.core import Core, running
from aicore_sim.machine.cores.scheduler import Wait
from aicore_sim.machine.device import Device
from aicore_sim.machine.lasting import LastingRegisters, report_modes_left_on
from aicore_sim.machine.memory.gm import GlobalMemory
from aicore_sim.machine.raw import raw_writes_noted
from aicore_sim.machine.source import PythonSource
from aicore_sim.machine.stream.recorder import Halt, Recorder, Return
from aicore_sim.machine.unit_flags import UnitFlags
from aicore_sim.program.op import Kind, Op
from aicore_sim.program.stream import Program, Stream
from aicore_sim.report.finding import Journal
from aicore_sim.run.exits import forks_ended
from aicore_sim.run.launch import Launch
from aicore_sim.run.pace import SAMPLE, projected_instructions
from aicore_sim.run.settings import MAX_BLOCKS, MAX_INSTRUCTIONS, TIMEOUT_FIX, Settings
from aicore_sim.run.watchdog import Runaway, watchdog

_KEPT_OF_A_RUNAWAY = 10_000
_ROUGHLY = 1.2
"""The factor by which a projection may be out."""


class Recording:
    def __init__(
        self,
        launch: Launch,
        settings: Settings,
        journal: Journal,
        new_core: Callable[[Device, int], Core] = Core,
    ) -> None:
        self._new_core = new_core
        blocks = settings.cores or launch.cores
        if not 1 <= blocks <= MAX_BLOCKS:
            raise UsageError(f"a launch has between 1 and {MAX_BLOCKS} blocks, not {blocks}")
        self._launch, self._settings, self._journal = launch, settings, journal
        chip, source = settings.chip, launch.source or PythonSource()
        gm, self._kernel = place_arguments(launch, settings)
        options = settings.values, settings.seed, settings.auto_sync, settings.hosted
        self.device = Device(chip, gm, blocks, journal, source, *options, launch.kernel_type)
        self._left: dict[int, LastingRegisters] = {}
        """By core. A recording may be abandoned, so the launch has these only at its end."""
        self._cores: dict[int, Stream | Recorder] = {}
        """Those that have started. Each becomes a Stream when it ends."""
        self._limit = MAX_INSTRUCTIONS
        self._projection: int | None = None
        self._issued_at_limit = 0

    @property
    def issued(self) -> int:
        return sum(map(len, list(self._cores.values())))  # the watchdog's thread asks too

    @property
    def is_hopeless(self) -> bool:
        """At the pace at which it began, the kernel would go far past the limit."""
        return (self._projection or 0) > _ROUGHLY * MAX_INSTRUCTIONS

    def finished_streams(self, blocks: Iterable[int]) -> dict[int, Stream]:
        """By core, for those of the blocks' cores that have run to their ends."""
        cores = ((core, self._cores.get(core)) for core in self.device.lineup.cores_of(blocks))
        return {core: each for core, each in cores if isinstance(each, Stream) and each.finished}

    def has_finished(self, blocks: Collection[int]) -> bool:
        return len(self.finished_streams(blocks)) == len(blocks) * len(self.device.lineup.kinds)

    def run(self, limit: int = MAX_INSTRUCTIONS) -> Program:
        self._limit, device = limit, self.device
        with raw_writes_noted(device) if self._launch.source else nullcontext():
            try:
                stuck = self._run_cores()
            except Runaway as runaway:
                self._report_runaway(runaway)
                streams = [self._beginning(stream) for stream in self._streams()]
            else:
                streams = self._streams()
                self._report_stuck(stuck, streams)
                report_unanswered_flags(device, streams)
                device.exchange.insert_signals(streams, device.table)
        device.source.allow(math.inf)  # checking and timing take as long as they take
        device.gm.write_back()
        if self._launch.registers is not None:
            self._launch.registers.update(self._left)
        for known in device.decoded.values():
            known.clear()
        return replace(self._program(streams), ops=list(_without_idle_polls(device.table.ops)))

    def _program(self, streams: list[Stream]) -> Program:
        device = self.device
        ops, groups = device.table.ops, device.exchange.groups
        statements = device.source.statements
        allowed = frozenset(() if statements else {op.call for op in ops} - device.library_calls)
        regions = device.gm.regions
        return Program(device.chip.arch, ops, streams, regions, groups, statements, allowed)

    def _run_cores(self) -> list[Wait]:
        with self._watched(), closing(self._turns(range(self.device.blocks))) as turns:
            return self.device.scheduler.run(self._run_core, turns)

    def _turns(self, blocks: range) -> Generator[int, None, None]:
        """The cores to start. A block's cores get as far as they can before the next one begins."""
        lineup = self.device.lineup
        for block in blocks:
            yield from lineup.cores_of([block])
            if lineup.is_mixed:
                self.device.scheduler.settle()

    def _watched(self) -> AbstractContextManager[None]:
        seconds = self._settings.seconds_allowed
        return watchdog(seconds, self._has_too_many_instructions, self._earns_more_time)

    def _earns_more_time(self) -> bool:
        """The default limit is for endless loops, so it spares a kernel that fills its outputs."""
        before, self._issued_at_limit = self._issued_at_limit, self.issued
        if self._settings.timeout or not before < self.issued < _ROUGHLY * (self._projection or 0):
            return False
        self.device.source.allow(self._settings.seconds_allowed)
        return True

    def _run_core(self, index: int) -> None:
        core = self._new_core(self.device, index)
        self._cores[index] = core
        physical = self.device.lineup.hardware(index)
        if self._launch.registers and physical in self._launch.registers:
            self._launch.registers[physical].restore(core)

        def trap(kind: str, flag: int) -> None:
            core.float_exception = True

        running.set(core)
        try:
            with np.errstate(all="call", under="ignore", call=trap), forks_ended():
                try:
                    self._kernel()
                except AttributeError as error:
                    explain(error)
                    raise
                except Return:
                    pass
                end_kernel()
            report_modes_left_on(core)
            core.state(UnitFlags).finish(core)
            check_flags_at_exit(core)
            core.scalar.cache.flush()  # the compiler adds this at every kernel's exit
            finished = True
        except Halt:
            finished = False
        finally:
            core.close_windows()
        self._cores[index] = core.stream(finished=finished)
        self._left[physical] = LastingRegisters.left_by(core)
        core.release()

    def _streams(self) -> list[Stream]:
        """One for every core, though it be stuck or never have started."""
        device = self.device
        blocks = (
            self._cores[index]
            if index in self._cores
            else Recorder(index, device.chip.arch, device.lineup, device.table, self._journal)
            for index in device.lineup.cores
        )
        return [b if isinstance(b, Stream) else b.stream(finished=False) for b in blocks]

    def _executed(self) -> Iterator[Op]:
        for block in list(self._cores.values()):
            numbers = block.ops.tolist() if isinstance(block, Stream) else block.op_numbers()
            yield from map(self.device.table.ops.__getitem__, numbers)

    def _has_too_many_instructions(self) -> bool:
        started, issued = len(self._cores), self.issued
        block = -(-started // len(self.device.lineup.kinds))
        progress.tell(f"simulating: block {block} of {self.device.blocks}, {issued:,} instructions")
        if self._projection is None and issued >= SAMPLE:
            partly = "unwritten-output" in self._settings.ignore
            outputs = {} if partly else self.device.gm.outputs
            self._projection = projected_instructions(self._executed(), outputs)
        return issued > self._limit or self.is_hopeless

    def _report_runaway(self, runaway: Runaway) -> None:
        too_many = self._has_too_many_instructions()
        needed = self._projection or 0
        if self.is_hopeless or MAX_INSTRUCTIONS < self.issued < _ROUGHLY * needed:
            advice = (
                "" if self._settings.estimate else "take its time from a sample with --estimate, "
            )
            raise TooLargeError(
                f"{self._launch.name} is too large to simulate whole: at its pace it needs about "
                f"{max(needed, self.issued) / 1e6:,.0f} million instructions to fill its output, "
                f"and the limit is {MAX_INSTRUCTIONS:,}; {advice}use larger tiles, or simulate "
                "a smaller size"
            ) from None
        if too_many:
            summary = (
                f"the kernel has issued more than the limit of {MAX_INSTRUCTIONS:,} instructions"
            )
            fix = "look for a loop that never ends; if the launch is only large, use --estimate"
        else:
            seconds = counted(self._settings.seconds_allowed, "second")
            summary, fix = f"the kernel is still running after {seconds}", TIMEOUT_FIX
        where = self.device.source.reached(runaway)
        marks = [(where, "stopped here")] if where else []
        self._journal.add("timeout", summary, *marks, fix=fix)

    def _beginning(self, stream: Stream) -> Stream:
        """A runaway's report only shows how the run began, so it need not take as long again."""
        kept = stream.ops[: _KEPT_OF_A_RUNAWAY // len(self.device.lineup.cores)].tolist()
        kinds = [self.device.table.ops[number].kind for number in kept]
        beginning = stream.select(slice([*kinds, Kind.AWAIT].index(Kind.AWAIT)))
        beginning.finished = False
        return beginning

    def _report_stuck(self, waits: list[Wait], streams: list[Stream]) -> None:
        scheduler, lineup = self.device.scheduler, self.device.lineup
        describe = lineup.describe
        if not waits or not all(streams[block].finished for block in scheduler.ended):
            return  # a core that a fault ended is the cause, and has been reported
        missing = {block for wait in waits for block in wait.missing()}
        left = missing & scheduler.ended
        unstarted = {block for block in missing if block >= scheduler.started}
        reasons = [
            (left, "left without it", "make every core reach the call, even one with no work"),
            (
                unstarted,
                f"cannot start, since the chip has {lineup.blocks_at_once} "
                + ("Cube cores" if lineup.cube_cores else "cores"),
                "launch no more blocks than there are cores",
            ),
            (missing, "cannot get there", "make the cores' calls pair up, in the same order"),
        ]
        blocks, reason, fix = next(each for each in reasons if each[0])
        places = {wait.where: [w.block for w in waits if w.where == wait.where] for wait in waits}
        self._journal.add(
            "deadlock",
            f"{waits[0].call} on {describe(wait.block for wait in waits)} can never finish: "
            f"{describe(blocks)} {reason}",
            *((where, f"{describe(cores)}, waiting") for where, cores in places.items()),
            fix=fix,
        )


def _without_idle_polls(ops: list[Op]) -> Iterator[Op]:
    """A small load that a loop repeats looks like a poll. It is none if no core writes there."""
    written = {access.space for op in ops for access in op.writes}
    for op in ops:
        is_idle = op.polled and op.kind is Kind.COPY and op.reads[0].space not in written
        yield op._replace(polled=False) if is_idle else op


def named_arguments(launch: Launch) -> dict[str, object]:
    """With a name for each of those in `*args` and `**kwargs`."""
    parameters = inspect.signature(launch.kernel).parameters
    named: dict[str, object] = {}
    for name, value in launch.arguments.items():
        kind = parameters[name].kind if name in parameters else None
        if kind is inspect.Parameter.VAR_POSITIONAL:
            named |= {f"{name}[{index}]": each for index, each in enumerate(value)}
        else:
            named |= value if kind is inspect.Parameter.VAR_KEYWORD else {name: value}
    return named


def place_arguments(
    launch: Launch, settings: Settings
) -> tuple[GlobalMemory, Callable[[], object]]:
    """GM, and the kernel with a pointer for each array, even those in `*args` and `**kwargs`."""
    signature = inspect.signature(launch.kernel)
    alignment = settings.chip.arch.gm.alignment
    gm = GlobalMemory(named_arguments(launch), launch.outputs, alignment, values=settings.values)

    call = inspect.BoundArguments(signature, {})
    for name, parameter in signature.parameters.items():
        if name not in launch.arguments:
            continue
        if parameter.kind is parameter.VAR_POSITIONAL:
            places = range(len(launch.arguments[name]))
            call.arguments[name] = tuple(gm.arguments[f"{name}[{at}]"] for at in places)
        elif parameter.kind is parameter.VAR_KEYWORD:
            call.arguments[name] = {each: gm.arguments[each] for each in launch.arguments[name]}
        else:
            call.arguments[name] = gm.arguments[name]
    return gm, lambda: launch.kernel(*call.args, **call.kwargs)
