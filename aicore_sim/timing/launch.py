"""Times a whole launch: deals its blocks to the cores, and adds the overhead."""

from collections import Counter, defaultdict
from functools import lru_cache, partial
from itertools import count, islice

import numpy as np
from simpy import Environment

from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import L2State, Timeline
from aicore_sim.timing.clock import Clock, Process
from aicore_sim.timing.core import Core, Device
from aicore_sim.timing.decode import Decoder, fetch_cycles
from aicore_sim.timing.memory.gm import GlobalMemory
from aicore_sim.timing.schedule import Schedule
from aicore_sim.timing.signals import Signals
from aicore_sim.timing.tables.tabulator import Tabulator
from aicore_sim.timing.trace import Trace
from aicore_sim.timing.units import UNITS, cost_of
from aicore_sim.timing.units.scalar import run_scalar


def time_program(
    program: Program, chip: Chip, *, l2: L2State = "cold", tables: bool = True
) -> Timeline:
    """Replay `program` on `chip`. `l2` is the state in which it finds L2.

    Without `tables` the Timeline has the launch's time and no cores, and takes less memory.
    """
    replay = Replay(Environment(), program, chip, l2=l2)
    replay.tabulates = tables
    return replay.run()


class Replay:
    tabulates = True

    def __init__(self, env: Environment, program: Program, chip: Chip, *, l2: L2State) -> None:
        self._env, self._program, self._chip = env, program, chip
        longest = max(map(len, program.streams), default=0)
        clock = Clock(env, len(program.streams), positions=longest + 1)
        gm = GlobalMemory(chip, program.regions, dirty=l2 == "dirty")
        self._cold = l2 != "warm"
        if not self._cold:
            gm.warm(program)
        mixed = len({stream.kind for stream in program.streams}) > 1
        signal_cycles = chip.cube.cross_core_cycles if mixed else chip.pipes.flag_cycles
        self._device = Device(env, chip, clock, gm, Signals(env, program.groups), signal_cycles)
        self._decoder = Decoder(program, chip, cost_of)
        self._schedule = lru_cache(maxsize=16)(partial(_schedule, self._decoder, chip))
        self._tabulator = Tabulator(self._decoder)
        self._waiting = count()

    def run(self) -> Timeline:
        env, chip, device = self._env, self._chip, self._device
        # A group is the cores that one block needs, such as a Cube core and the two beside it.
        members: dict[tuple[str, int], list[int]] = defaultdict(list)
        for index, stream in enumerate(self._program.streams):
            members[stream.kind, stream.sub_block].append(index)
        blocks = max(map(len, members.values()), default=0)
        groups = min(blocks, _room(chip, Counter(kind for kind, _ in members)))
        for block in islice(self._waiting, groups):
            dealt = [block]
            for streams in members.values():
                if block < len(streams):
                    trace = self._trace(streams[block])
                    size = self._program.code_size(trace.stream)
                    fetch = fetch_cycles(size, chip, cores=groups, cold=self._cold)
                    env.process(self._run_core(trace, fetch, streams, dealt))
        device.clock.run()
        while device.signals.break_deadlock(device.clock.rewind()):
            device.clock.run()

        overhead_us = chip.launch.base_us + groups * chip.launch.per_core_us
        return Timeline(
            self._tabulator.timelines(),
            list(self._decoder.sites),
            list(self._decoder.queues),
            chip.clock_mhz,
            overhead_us + device.clock.last_turn / chip.clock_mhz,
            chip.arch.pipes,
            {each.kind: chip.arch.kinds[each.kind].pipes for each in self._program.streams},
            hbm_read=device.gm.hbm_bytes[0],
            hbm_written=device.gm.hbm_bytes[1],
        )

    def _run_core(
        self, trace: Trace, fetch: float, streams: list[int], dealt: list[int]
    ) -> Process:
        """Execute one core's part of the blocks `dealt` to its group. `streams` is by block.

        The first of a group to run out of work takes the next block that waits, for them all.
        """
        for finished in count(1):
            core = Core(self._device, trace)
            for pipe, positions in trace.schedule.positions.items():
                if len(positions):
                    self._env.process(UNITS[self._chip.arch.pipes[pipe].unit](core, pipe).run())
            yield from run_scalar(core, self._chip.scalar.start_cycles + fetch)
            yield self._device.clock.turn(trace.end, trace.index, trace.schedule.end)
            if self.tabulates:
                self._tabulator.add(trace)

            if finished == len(dealt):
                dealt.append(next(self._waiting))
            if dealt[finished] >= len(streams):
                return
            trace = self._trace(streams[dealt[finished]], trace.end, trace.index)
            fetch = 0.0  # the code is still there for a core's later blocks

    def _trace(self, index: int, start: float = 0.0, follows: int = -1) -> Trace:
        stream = self._program.streams[index]
        schedule = self._schedule(stream.ops.astype(np.int32).tobytes(), stream.kind)
        return Trace(index, stream, schedule, self._decoder.code(stream), start, follows)


def _room(chip: Chip, cores: Counter[str]) -> int:
    """How many blocks can run at once, if each needs so many cores of each kind."""
    needs = (number * chip.arch.kinds[kind].vector_cores for kind, number in cores.items())
    return max(chip.cores // max(needs, default=1), 1)


def _schedule(decoder: Decoder, chip: Chip, ops: bytes, kind: str) -> Schedule:
    return Schedule(np.frombuffer(ops, np.int32), kind, decoder, chip)
