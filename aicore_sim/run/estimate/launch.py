"""Decides how much of a launch to sample, and gives its time."""

import math
from dataclasses import replace
from typing import NamedTuple

from aicore_sim.machine.device import Device
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.finding import Journal
from aicore_sim.report.sample import Sample
from aicore_sim.run.estimate.cache import time_with_l2
from aicore_sim.run.estimate.loops import Loops
from aicore_sim.run.estimate.sampler import Sampler
from aicore_sim.run.estimate.waves import FEWEST_WAVES, Waves
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.watchdog import Runaway

# All of these count instructions.
FIRST_SAMPLE = 60_000
LEAST_FOR_A_CORE = 1_200
"""Far more than its queues hold, so that Scalar has fallen into step with the pipes."""
LARGEST_SAMPLE = 800_000
WHOLE_IF_IN_DOUBT = 2_000_000
_GROWTH = 1.2


class Estimate(NamedTuple):
    timeline: Timeline
    """The sample's, with the whole launch's `task_us`."""
    sample: Sample


def estimate(
    launch: Launch, settings: Settings, journal: Journal
) -> tuple[Device, Program, Estimate | None]:
    """A launch that is short, faulty or unlike its sample is recorded whole, with no Estimate."""
    # With values an output would have a tag for each byte, though nothing is to be compared.
    sampler = Sampler(
        replace(launch, outputs=frozenset()) if settings.values else launch, settings, journal
    )
    device = sampler.device
    regions = enumerate(device.gm.regions)
    outputs = [space for space, region in regions if region.name in launch.outputs]
    try:
        part = _take_sample(sampler, outputs)
        if part and (found := _extend(sampler, part, settings)):
            return device, part.program, found
        return device, sampler.finish(), None
    except Runaway as runaway:
        return device, sampler.finish(runaway), None
    finally:
        device.scheduler.abandon()


def _take_sample(sampler: Sampler, outputs: list[int]) -> Loops | Waves | None:
    first_wave = range(sampler.at_once)
    limit = max(FIRST_SAMPLE // (sampler.at_once * sampler.members), LEAST_FOR_A_CORE)
    while True:
        sampler.advance(first_wave, limit)
        if sampler.has_failed:
            return None
        if sampler.has_finished(first_wave):
            return _take_waves(sampler)
        loops = Loops(sampler, sampler.beginning(sampler.at_once), outputs)
        # The first round starts cold, so a third is worth having unless rounds are very long.
        has_rounds = loops.rounds >= 3 or sampler.issued > LARGEST_SAMPLE // 3
        if (has_rounds and not loops.unsettled()) or sampler.issued > LARGEST_SAMPLE:
            return loops
        limit = (
            loops.next_end + 1
            if loops.rounds == 2 and loops.next_end >= limit
            else int(limit * _GROWTH)
        )


def _take_waves(sampler: Sampler) -> Waves | None:
    waves = max(FIRST_SAMPLE // max(sampler.issued, 1), FEWEST_WAVES)
    blocks = range(waves * sampler.at_once)
    if 2 * len(blocks) > sampler.blocks:
        return None
    sampler.advance(blocks)
    return Waves(sampler, waves) if sampler.has_finished(blocks) else None


def _extend(sampler: Sampler, part: Loops | Waves, settings: Settings) -> Estimate | None:
    program, chip = part.program, settings.chip
    part.follow()
    if sampler.has_failed or not 2 * len(program) < part.instructions < math.inf:
        return None
    timeline, cycles = time_with_l2(
        program, settings, part.footprint, part.sizes, part.windows_left, part.extend
    )
    doubts = part.doubts(timeline)
    if settings.values or sampler.device.gm.steers_scalar:
        doubts.append("its loops or addresses may depend on data")
    if doubts and part.instructions <= WHOLE_IF_IN_DOUBT:
        return None
    sampled = max(core.end for core in timeline.cores)
    timeline.task_us += (cycles - sampled) / chip.clock_mhz
    slowest = (
        cycles / part.waves if isinstance(part, Loops) else timeline.cores[timeline.slowest].cycles
    )
    sample = Sample(len(program) / part.instructions, round(slowest), part.basis, tuple(doubts))
    return Estimate(timeline, sample)
