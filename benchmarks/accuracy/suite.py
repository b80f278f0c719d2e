"""Turns each published figure into a Measurement of our own kernel."""

import inspect
import tomllib
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from aicore_sim.arch.chip import load_chip
from aicore_sim.report.finding import Journal
from aicore_sim.run.launch import Launch
from aicore_sim.run.recording import Recording
from aicore_sim.run.settings import Settings
from aicore_sim.studies.calibrate import Measurement, predict
from aicore_sim.timing import time_program
from benchmarks.accuracy import cube_kernels, kernels, library_kernels

MEASURED = tomllib.loads(Path(__file__).with_name("measured.toml").read_text(encoding="utf-8"))
ARRAYS = {"x": np.float16, "y": np.float16, "z": np.float16, "sums": np.float32}
COUNTER_MHZ = 50
LAUNCH_WEIGHT = 0.3  # the points are many, alike, and read from a chart
DISTINCT = 1.05  # times that differ by less may swap places on the card itself


@dataclass(frozen=True)
class Row:
    """One kernel of measured.toml."""

    name: str
    source: str
    family: str
    chip: str
    cores: int
    kernel: str
    elements: int
    task_us: float
    configuration: str = ""
    l2: str = "cold"
    arguments: dict = field(default_factory=dict)
    shorten: int = 1
    draft: int = 1
    shrinks_l2: bool = True
    pipe_us: dict = field(default_factory=dict)

    @property
    def on_cube(self):
        return self.family.startswith("cube_")

    def measurement(self, shorten=None):
        """L2 shrinks with the run, so that the same share of the data fits."""
        shorten = shorten or self.shorten
        chip = load_chip(self.chip)
        chip = replace(chip, l2_bytes=chip.l2_bytes // (shorten if self.shrinks_l2 else 1))
        kernel = (vars(kernels) | vars(cube_kernels) | vars(library_kernels))[self.kernel]
        arrays = {
            name: np.zeros(self.elements, ARRAYS[name])
            for name in inspect.signature(kernel).parameters
            if name in ARRAYS
        }
        arguments = arrays | self.arguments | {"shorten": shorten}
        # Only a kernel whose Scalar reads UB needs values.
        program = program_of(kernel, arguments, chip, self.cores, "scalar" in self.arguments)
        return Measurement(self.name, program, chip, self.l2, self.task_us, self.pipe_us, shorten)

    def stand_in(self, times):
        """A run that is quick enough to fit to, with the same errors as the long run's `times`.

        Its start and its tail weigh more than in the real launch, so its scale is adjusted.
        """
        draft = self.measurement(self.draft)
        once, twice = (predict(replace(draft, scale=scale)) for scale in (1, 2))
        scale = 1 + (times.task_us - once.task_us) / (twice.task_us - once.task_us)
        pipe_us = {
            pipe: us * scale * once.pipe_us[pipe] / times.pipe_us[pipe]
            for pipe, us in draft.pipe_us.items()
            if times.pipe_us[pipe]
        }
        return replace(draft, scale=scale, pipe_us=pipe_us)


ROWS = {name: Row(name, **table) for name, table in MEASURED["kernels"].items()}


def program_of(kernel, arguments, chip, cores=1, values=False):
    """Recorded but not checked: several of the measured kernels race, as they only take time."""
    kernel_type = getattr(kernel, "kernel_type", None)
    launch = Launch(kernel, arguments, kernel.__name__, cores, kernel_type=kernel_type)
    program = Recording(launch, Settings(chip, values=values), Journal()).run()
    assert all(stream.finished for stream in program.streams), f"{launch.name} was cut short"
    return program


def launch_curve():
    curve = MEASURED["launch"]
    chip = load_chip(curve["chip"])
    return [
        Measurement(
            f"empty_{blocks}",
            program_of(kernels.empty, {}, chip, blocks),
            *(chip, "cold", task_us, {}),
            weight=LAUNCH_WEIGHT,
        )
        for blocks, task_us in zip(curve["blocks"], curve["task_us"], strict=True)
    ]


def bank_cycles():
    """For each layout, the measured and the predicted cycles of a call."""
    chip = load_chip(MEASURED["banks"]["chip"])

    def cycles(calls, ticks, **layout):
        program = program_of(kernels.bank_loop, layout | {"calls": calls}, chip)
        return time_program(program, chip).cores[0].cycles

    return {
        name: (
            round(layout["ticks"] * chip.clock_mhz / COUNTER_MHZ / 1000),
            round((cycles(110, **layout) - cycles(10, **layout)) / 100),
        )
        for name, layout in MEASURED["banks"]["layouts"].items()
    }


def rankings(task_us):
    """Pairs of one family that the card tells apart, and whether `task_us` orders them alike."""
    rows = sorted((ROWS[name] for name in task_us), key=lambda row: row.task_us)
    return {
        (quick.name, slow.name): task_us[quick.name] < task_us[slow.name]
        for quick, slow in combinations(rows, 2)
        if quick.family == slow.family and slow.task_us > DISTINCT * quick.task_us
    }
