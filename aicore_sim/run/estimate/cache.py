"""Times a sample as L2 is early in the launch and as it is once full, and weighs the two."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import Timeline
from aicore_sim.run.estimate.work import Footprint, Numbers
from aicore_sim.run.settings import Settings
from aicore_sim.timing import time_program

_NEGLIGIBLE = 0.01
"""A second timing is left out if it cannot change the time by this share."""


def time_with_l2(
    program: Program,
    settings: Settings,
    footprint: Footprint,
    sizes: Numbers,
    windows: float,
    extend: Callable[[Timeline], float],
) -> tuple[Timeline, float]:
    """The sample's timeline, and the cycles of a launch with so many `windows` after its own.

    `extend` gives those cycles if the pace in a timeline lasts.
    """
    chip, (before, fresh, written, _) = settings.chip, footprint
    so_far = (before + fresh).sum()
    in_the_end = np.minimum(before + fresh * (1 + windows), sizes).sum()
    if in_the_end <= chip.l2_bytes or before.sum() >= chip.l2_bytes or not fresh.any():
        timeline = time_program(program, chip, l2=settings.l2)
        return timeline, extend(timeline)

    # A full L2 gives up a sector for each new one, as often dirty as the new ones are.
    roomy = replace(chip, l2_bytes=max(chip.l2_bytes, int(2 * so_far)))
    dirty_share = float(min(written.sum() / fresh.sum(), 1))
    full = replace(roomy, memory=replace(chip.memory, dirty_share=dirty_share))
    # A launch that overflows L2 finds nothing of its beginning left from the one before.
    early = 0.0 if settings.l2 == "warm" else chip.l2_bytes / fresh.sum()
    early = min(early / (windows + so_far / fresh.sum()), 1)
    states = [(1 - early, full, "dirty"), (early, roomy, settings.l2)]
    (_, usual_chip, usual), (share, other_chip, other) = sorted(states, key=lambda each: -each[0])

    timeline = time_program(program, usual_chip, l2=usual)
    cycles = extend(timeline)
    at_stake = (fresh if settings.l2 == "dirty" else written).sum() * (1 + windows)
    at_stake *= chip.memory.write_back_cost * chip.clock_mhz / 1000 / chip.hbm_gb_per_s
    if share * at_stake > _NEGLIGIBLE * cycles:
        second = time_program(program, other_chip, l2=other)
        cycles += share * (extend(second) - cycles)
    return timeline, float(cycles)


def is_contended(timeline: Timeline) -> bool:
    """Whether the cores hold each other up, so that one gains what another leaves."""
    lost = sum(int(core.spans["contention"].sum()) for core in timeline.cores)
    return lost > 0.1 * sum(core.cycles for core in timeline.cores)
