"""Many short blocks: the first waves stand for the rest, if blocks from all over are like them."""

import math

import numpy as np

from aicore_sim.program.timeline import Timeline
from aicore_sim.report.sample import SAMPLING_ERROR
from aicore_sim.run.estimate.cache import is_contended
from aicore_sim.run.estimate.sampler import Sampler
from aicore_sim.run.estimate.work import Meter, Window

FEWEST_WAVES = 4
"""The first fetches the code and the last has the chip to itself, so neither sets the pace."""
_PROBES = 48


class Waves:
    """A sample of so many whole waves, which have been recorded."""

    def __init__(self, sampler: Sampler, waves: int) -> None:
        self._sampler, self._waves, at_once = sampler, waves, sampler.at_once
        self.program = program = sampler.beginning(waves * at_once)
        meter = Meter(program)
        self.sizes = meter.sizes
        self.footprint = meter.footprint(
            Window(each, len(each) * (each.block < at_once), len(each)) for each in program.streams
        )
        self._scale = 1.0
        """The work of a later block against that of one in the sample."""
        self._doubts: list[str] = []
        self.basis = ""

    @property
    def windows_left(self) -> float:
        return (self._sampler.blocks / self._sampler.at_once - self._waves) / (self._waves - 1)

    @property
    def instructions(self) -> float:
        later = self._sampler.blocks / self._sampler.at_once / self._waves - 1
        return len(self.program) * (1 + later * self._scale)

    def follow(self) -> None:
        """Record some later blocks, at uneven steps so as not to keep time with a pattern."""
        sampler, first = self._sampler, self._waves * self._sampler.at_once
        steps = (np.arange(_PROBES) * (math.sqrt(5) - 1) / 2 % 1) * (sampler.blocks - first)
        blocks = sorted({sampler.blocks - 1, *(first + steps).astype(int).tolist()})
        sampler.advance(blocks)
        if not sampler.has_finished(blocks):
            self._doubts.append("a block could not be followed to its end")
            return
        meter = Meter(self.program)
        usual = sum(map(meter.work, self.program.streams)) / first
        works = np.array([sum(map(meter.work, sampler.streams([each]))) for each in blocks])
        ratios = (works + 1) / (usual + 1)
        # The last block is often short. That counts for little, but a long one ends the launch.
        typical = ratios[:-1] if len(blocks) > 1 else ratios
        self._scale = float(typical.mean(axis=0)[np.asarray(usual) > 0].mean())
        if np.abs(typical - 1).mean(axis=0).max() > SAMPLING_ERROR or ratios.max() > 2:
            self._doubts.append("the blocks have unequal work")
        self.basis = f"{len(blocks)} later blocks were compared with the first {first}"

    def doubts(self, timeline: Timeline) -> list[str]:
        before, fresh, _, moved = self.footprint
        runs_out = before + fresh * (1 + self.windows_left / 2) > self.sizes
        again = np.flatnonzero(runs_out & (fresh > SAMPLING_ERROR * moved.sum()))
        names = (self.program.regions[space].name for space in again)
        return [*self._doubts, *(f"{name} is read again later, perhaps from L2" for name in names)]

    def extend(self, timeline: Timeline) -> float:
        ends = np.array([core.end for core in timeline.cores]).reshape(self._waves, -1)
        means = ends.mean(axis=1)[(self._waves - 2) // 3 : -1]  # at first the cores go in step
        pace = np.diff(means).mean()
        waves = self._sampler.blocks / self._sampler.at_once
        left = (waves if is_contended(timeline) else math.ceil(waves)) - self._waves
        return float(ends.max() + left * pace * self._scale)
