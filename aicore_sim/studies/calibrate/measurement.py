"""One launch on a card, and how far the model is from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aicore_sim.arch.architecture import Pipe
from aicore_sim.arch.chip import Chip
from aicore_sim.program.stream import Program
from aicore_sim.program.timeline import L2State
from aicore_sim.timing import time_program

# How much the time of each sort of pipe counts, against 1 for the task.
UNIT_WEIGHTS = {"vector": 0.6, "matrix": 0.6, "copy": 0.3, "scalar": 0.2}
# The time of a pipe that stores to GM varies most from one launch to the next on a card.
STORE_WEIGHT = 0.05
# Added to both sides of a pipe's ratio, so that a pipe with less of the task hardly counts.
SMALL_SHARE = 0.03


class Times(NamedTuple):
    task_us: float
    pipe_us: Mapping[str, float]


@dataclass(frozen=True)
class Measurement:
    name: str
    program: Program = field(repr=False)
    chip: Chip = field(repr=False)
    l2: L2State
    task_us: float
    pipe_us: Mapping[str, float]
    """Busy times by the pipe's name, as the mean over the cores. Any pipe may be left out."""
    scale: float = 1.0
    """How many times shorter `program` is than the launch that was measured."""
    weight: float = 1.0
    doubts: tuple[str, ...] = ()
    """Reasons to distrust it, such as a profile that does not fit the chip."""

    def error(self, predicted: Times) -> float:
        """The error in the task's time, as a signed fraction."""
        return predicted.task_us / self.task_us - 1

    def residuals(self, predicted: Times) -> list[float]:
        """Weighted log errors: the task's, then one for each of `pipe_us`."""
        floor = SMALL_SHARE * self.task_us
        weights = {pipe.name: _weight(pipe) for pipe in self.chip.arch.pipes}
        errors = [math.log(predicted.task_us / self.task_us)] + [
            weights[pipe] * math.log((predicted.pipe_us[pipe] + floor) / (us + floor))
            for pipe, us in self.pipe_us.items()
        ]
        return [self.weight * error for error in errors]


def _weight(pipe: Pipe) -> float:
    return STORE_WEIGHT if pipe.writes_gm else UNIT_WEIGHTS[pipe.unit]


def predict(measurement: Measurement, chip: Chip | None = None) -> Times:
    """What the model gives for the measured launch, on its own chip or on `chip`.

    A pipe's time is the mean over the cores that have it. Where both kinds do, it is the AICs'.
    """
    chip = chip or measurement.chip
    timeline = time_program(measurement.program, chip, l2=measurement.l2)
    work_us = max(block.end for block in timeline.cores) / chip.clock_mhz
    pipe_us: dict[str, float] = {}
    for kind, pipes in reversed(timeline.kinds.items()):
        blocks = [block for block in timeline.cores if block.kind == kind]
        cores = sum(block.follows < 0 for block in blocks)
        us_per_cycle = measurement.scale / chip.clock_mhz / cores
        spans = np.concatenate([block.spans for block in blocks])
        busy = np.bincount(spans["pipe"], spans["end"] - spans["start"], len(chip.arch.pipes))
        pipe_us |= {chip.arch.pipes[pipe].name: us_per_cycle * float(busy[pipe]) for pipe in pipes}
    return Times(timeline.task_us + (measurement.scale - 1) * work_us, pipe_us)
