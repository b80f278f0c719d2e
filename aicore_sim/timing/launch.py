"""Times a whole launch: deals its blocks to the cores, and adds the overhead."""

from typing import Literal

from simpy import Environment

from aicore_sim.chip import Chip
from aicore_sim.isa.program import Program
from aicore_sim.isa.timeline import CoreTimeline, Timeline
from aicore_sim.timing.memory import Memory
from aicore_sim.timing.pipe import Shared
from aicore_sim.timing.scalar import Scalar
from aicore_sim.timing.sync import Process, Signals


def time_program(program: Program, chip: Chip, *, l2: Literal["cold", "warm"] = "cold") -> Timeline:
    """Replay `program` on `chip`. A warm L2 is as an earlier launch of the program left it."""
    env = Environment()
    names = {space: region.name for space, region in enumerate(program.regions)}
    fetch_cycles = chip.scalar.fetch_ns * chip.clock_mhz / 1000 if l2 == "cold" else 0.0
    shared = Shared(env, chip, Memory(chip, program), Signals(env), names, fetch_cycles)
    if l2 == "warm":
        shared.memory.warm(program)
    cores = min(len(program.streams), chip.cores)
    waiting = enumerate(program.streams)
    blocks: dict[int, CoreTimeline] = {}

    def run_core() -> Process:
        free, previous = 0.0, -1
        for block, stream in waiting:  # all cores draw from the one iterator
            scalar = Scalar(shared, block, free)
            blocks[block] = yield from scalar.run(stream.instructions, first=block < cores)
            blocks[block].follows, previous = previous, block
            free = max(scalar.clock, env.now)
            yield env.timeout(free - env.now)

    for _ in range(cores):
        env.process(run_core())
    env.run()
    while shared.signals.break_deadlock():  # SimPy also returns when every process is stuck
        env.run()

    overhead_us = chip.launch.base_us + cores * chip.launch.per_core_us
    return Timeline(
        [blocks[block] for block in range(len(program.streams))],
        shared.sites.as_list(),
        list(shared.queues),
        chip.clock_mhz,
        overhead_us + env.now / chip.clock_mhz,
    )
