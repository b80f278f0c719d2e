"""Times a whole launch: deals its blocks to the cores, and adds the overhead."""

from functools import lru_cache
from typing import Literal

import numpy as np
from simpy import Environment

from aicore_sim.arch.chip import Chip
from aicore_sim.program.legacy import Program, as_old
from aicore_sim.program.timeline import CoreTimeline, Timeline
from aicore_sim.timing.decode import Decoder
from aicore_sim.timing.dispatch import Dispatch
from aicore_sim.timing.log import Log
from aicore_sim.timing.memory import Memory
from aicore_sim.timing.pipe import Shared
from aicore_sim.timing.plan import Plan
from aicore_sim.timing.scalar import Scalar
from aicore_sim.timing.sync import Process, Signals
from aicore_sim.timing.tables import tabulate

_BATCH = 10_000
"""Logs become tables as soon as finished blocks have this many instructions."""


def time_program(program: Program, chip: Chip, *, l2: Literal["cold", "warm"] = "cold") -> Timeline:
    """Replay `program` on `chip`. A warm L2 is as an earlier launch of the program left it."""
    program = as_old(program)
    env = Environment()
    decoder = Decoder(chip.scalar, program.regions)
    fetch_cycles = chip.scalar.fetch_ns * chip.clock_mhz / 1000 if l2 == "cold" else 0.0
    shared = Shared(env, chip, Memory(chip, program), Signals(env), decoder, fetch_cycles)
    if l2 == "warm":
        shared.memory.warm(program)
    cores = min(len(program.streams), chip.cores)
    waiting = enumerate(program.streams)
    blocks: dict[int, CoreTimeline] = {}
    finished: list[Log] = []
    backlog = 0

    @lru_cache(maxsize=8)
    def plan_of(numbers: bytes) -> Plan:
        return Plan(np.frombuffer(numbers, np.int64), decoder.ops, chip.pipes)

    def clear_backlog() -> None:
        for log, timeline in zip(finished, tabulate(finished, decoder), strict=True):
            blocks[log.block] = timeline
        finished.clear()

    def run_core() -> Process:
        nonlocal backlog
        free, previous = 0.0, -1
        for block, stream in waiting:  # all cores draw from the one iterator
            plan = plan_of(decoder.decode(stream.instructions).tobytes())
            log = Log(block, previous, free, plan)
            dispatch = Dispatch(env, plan, stream.instructions)
            yield from Scalar(shared, dispatch, log).run(first=block < cores)
            finished.append(log)
            if (backlog := backlog + len(log.reached) + 1) >= _BATCH:
                clear_backlog()
                backlog = 0
            free, previous = max(log.end, env.now), block
            yield env.timeout(free - env.now)

    for _ in range(cores):
        env.process(run_core())
    env.run()
    while shared.signals.break_deadlock():  # SimPy also returns when every process is stuck
        env.run()
    if finished:
        clear_backlog()

    overhead_us = chip.launch.base_us + cores * chip.launch.per_core_us
    return Timeline(
        [blocks[block] for block in range(len(program.streams))],
        list(decoder.sites),
        list(decoder.queues),
        chip.clock_mhz,
        overhead_us + env.now / chip.clock_mhz,
    )
