"""What the cores of a launch share."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np

from aicore_sim.arch.chip import Chip
from aicore_sim.machine.cores.polling import FlagWrites
from aicore_sim.machine.cores.scheduler import Scheduler
from aicore_sim.machine.cores.signals import Exchange
from aicore_sim.machine.lineup import Lineup
from aicore_sim.machine.memory.gm import GlobalMemory
from aicore_sim.machine.memory.storage import Bytes
from aicore_sim.machine.memory.taint import Origins
from aicore_sim.machine.scalar.dcache import DirtyLines
from aicore_sim.machine.source import PythonSource
from aicore_sim.machine.stream.autosync import Footprints
from aicore_sim.machine.stream.table import OpTable, Row
from aicore_sim.program.kernel_type import KernelType
from aicore_sim.report.finding import Journal
from aicore_sim.report.result import MatmulTiling


@dataclass
class Device:
    """The card for the length of one launch. `run.settings` explains the options."""

    chip: Chip
    gm: GlobalMemory
    blocks: int
    journal: Journal
    source: PythonSource = field(default_factory=PythonSource)
    values: bool = True
    seed: int = 0
    auto_sync: bool = True
    hosted: bool = False
    kernel_type: KernelType | None = None
    table: OpTable = field(default_factory=OpTable)

    def __post_init__(self) -> None:
        self.lineup = lineup = Lineup(self.chip, self.blocks, self.kernel_type)
        cores, at_once = len(lineup.cores), lineup.blocks_at_once * len(lineup.kinds)
        self.origins = Origins(self.journal)
        self.scheduler = Scheduler(at_once)
        self.exchange = Exchange()
        line_bytes = lineup.kinds[0].scalar_cache.line_bytes
        self.flag_writes = FlagWrites(line_bytes, max(at_once, self.chip.cores), cores)
        self.dirty_lines: DirtyLines = defaultdict(dict)
        self.scalar_stores: dict[tuple[int, int], tuple[int, bytes]] = {}
        self.matmul_tilings: dict[tuple[int, ...], MatmulTiling] = {}
        """Each that a Matmul has worked by, under its fields' values."""
        self.library_calls: set[str] = set()
        """The names of the calls that are made of other calls."""
        self.footprints = Footprints(self.chip, self.table)
        self.decoded: defaultdict[str, dict[tuple[object, ...], Any]] = defaultdict(dict)
        """By kind of core, the steps of each distinct call; see `asc.decode`."""
        self.queue_flags: defaultdict[str, dict[tuple[object, ...], Row | tuple[()]]]
        self.queue_flags = defaultdict(dict)
        """And the flag of each distinct queue call."""
        self.emitted: dict[tuple[object, ...], Row] = {}
        """And each distinct instruction that touches no memory."""

    def junk(self, space: int) -> Bytes:
        """What the kernel before left in one of a core's memories."""
        return _random_bytes(self.chip.capacity(space), self.seed)


@lru_cache(maxsize=8)
def _random_bytes(nbytes: int, seed: int) -> Bytes:
    return np.frombuffer(Random(seed).randbytes(nbytes), np.uint8)
