"""Times a whole launch: deals its blocks to the cores, and adds the overhead."""

from functools import lru_cache, partial
from typing import Literal

import numpy as np
from simpy import Environment

from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Timeline
from aicore_sim.timing.clock import Clock, Process
from aicore_sim.timing.core import Core, Device
from aicore_sim.timing.decode import Decoder
from aicore_sim.timing.memory.gm import GlobalMemory
from aicore_sim.timing.schedule import Schedule
from aicore_sim.timing.signals import Signals
from aicore_sim.timing.tables.tabulator import Tabulator
from aicore_sim.timing.trace import Trace
from aicore_sim.timing.units import UNITS, cost_of
from aicore_sim.timing.units.scalar import run_scalar


def time_program(program: Program, chip: Chip, *, l2: Literal["cold", "warm"] = "cold") -> Timeline:
    """Replay `program` on `chip`. A warm L2 is as an earlier launch of the program left it."""
    return Replay(Environment(), program, chip, warm=l2 == "warm").run()


class Replay:
    def __init__(self, env: Environment, program: Program, chip: Chip, *, warm: bool) -> None:
        self._env, self._program, self._chip = env, program, chip
        longest = max(map(len, program.streams), default=0)
        clock = Clock(env, len(program.streams), positions=longest + 1)
        gm = GlobalMemory(chip, program.regions)
        if warm:
            gm.warm(program)
        self._device = Device(env, chip, clock, gm, Signals(env, program.groups))
        self._fetch_cycles = 0.0 if warm else chip.scalar.fetch_ns * chip.clock_mhz / 1000
        self._decoder = Decoder(program, chip, cost_of)
        self._schedule = lru_cache(maxsize=16)(partial(_schedule, self._decoder, chip))
        self._tabulator = Tabulator(self._decoder)
        self._waiting = enumerate(program.streams)

    def run(self) -> Timeline:
        env, chip, device = self._env, self._chip, self._device
        cores = min(len(self._program.streams), chip.cores)
        for _ in range(cores):
            env.process(self._run_core())
        env.run()  # which also returns when every process is stuck
        while device.signals.break_deadlock(device.clock.rewind()):
            env.run()

        overhead_us = chip.launch.base_us + cores * chip.launch.per_core_us
        return Timeline(
            self._tabulator.timelines(),
            list(self._decoder.sites),
            list(self._decoder.queues),
            chip.clock_mhz,
            overhead_us + device.clock.last_turn / chip.clock_mhz,
            chip.arch.pipes,
            {each.kind: chip.arch.kinds[each.kind].pipes for each in self._program.streams},
        )

    def _run_core(self) -> Process:
        """Take the next block that waits, for as long as there is one."""
        free, previous = 0.0, -1
        for index, stream in self._waiting:
            schedule = self._schedule(stream.ops.astype(np.int32).tobytes(), stream.kind)
            trace = Trace(index, stream, schedule, free, previous)
            core = Core(self._device, trace)
            for pipe, positions in schedule.positions.items():
                if len(positions):
                    self._env.process(UNITS[self._chip.arch.pipes[pipe].unit](core, pipe).run())
            # The code is still there for a core's later blocks.
            fetch = self._fetch_cycles * schedule.kinds_of_call if previous < 0 else 0.0
            yield from run_scalar(core, self._chip.scalar.start_cycles + fetch)
            yield self._device.clock.turn(trace.end, index, schedule.end)
            self._tabulator.add(trace)
            free, previous = trace.end, index


def _schedule(decoder: Decoder, chip: Chip, ops: bytes, kind: str) -> Schedule:
    return Schedule(np.frombuffer(ops, np.int32), kind, decoder, chip)
