"""Runs a kernel once on each core, and records what the cores execute."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from aicore_sim.isa.finding import Journal
from aicore_sim.isa.program import Program, Stream
from aicore_sim.machine.core import Core, Halt, running
from aicore_sim.machine.gm import GlobalMemory
from aicore_sim.machine.memory import Bytes
from aicore_sim.machine.source import PythonSource
from aicore_sim.machine.taint import Origins
from aicore_sim.settings import Settings


class Device:
    """The card for the length of one launch."""

    def __init__(self, gm: GlobalMemory, blocks: int, settings: Settings, journal: Journal) -> None:
        self.gm = gm
        self.blocks = blocks
        self.settings = settings
        self.journal = journal
        self.origins = Origins(journal)
        self.source = PythonSource()
        self.junk = _junk(settings.chip.ub_bytes, settings.seed)

    def record(self, kernel: Callable[[], object]) -> Program:
        return Program([self._run(kernel, index) for index in range(self.blocks)], self.gm.regions)

    def _run(self, kernel: Callable[[], object], index: int) -> Stream:
        core = Core(self, index)

        def trap(kind: str, flag: int) -> None:
            core.float_exception = True

        token = running.set(core)
        try:
            with np.errstate(all="call", under="ignore", call=trap):
                kernel()
            core.stream.finished = True
        except Halt:
            pass
        finally:
            running.reset(token)
        return core.stream


@lru_cache(maxsize=4)
def _junk(nbytes: int, seed: int) -> Bytes:
    """What the kernel before left in UB."""
    from random import Random

    return np.frombuffer(Random(seed).randbytes(nbytes), np.uint8)
