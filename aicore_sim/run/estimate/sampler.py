"""Records a launch a part at a time. Its cores pause, and can go on from where they were."""

import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from aicore_sim.machine.core import current
from aicore_sim.machine.cores.scheduler import Wait
from aicore_sim.program.access import Access
from aicore_sim.program.stream import Program, Stream
from aicore_sim.report.finding import Journal
from aicore_sim.run.launch import Launch
from aicore_sim.run.recording import Recording
from aicore_sim.run.settings import Settings
from aicore_sim.run.watchdog import Runaway

NO_LIMIT = sys.maxsize


class Sampler(Recording):
    def __init__(self, launch: Launch, settings: Settings, journal: Journal) -> None:
        super().__init__(launch, settings, journal)
        self.blocks = self.device.blocks
        self.at_once = min(self.device.lineup.blocks_at_once, self.blocks)
        self.members = len(self.device.lineup.kinds)
        """The cores of a block."""
        self._limits: dict[int, int] = {}
        """By core, the instructions after which it pauses."""
        self._paused: set[int] = set()
        self._is_sampling = True
        self._runaway: Runaway | None = None
        self._unpaced, self._kernel = self._kernel, self._paced

    @property
    def has_failed(self) -> bool:
        """A fault has ended a core, or cores wait for each other though none has paused."""
        ended = [each for each in self._cores.values() if isinstance(each, Stream)]
        is_stuck = len(ended) < len(self._cores) and not self._paused
        return is_stuck or not all(each.finished for each in ended)

    def advance(self, blocks: Collection[int], limit: int = NO_LIMIT) -> list[Wait]:
        """Run these blocks until each of their cores ends, must wait or has issued `limit`."""
        cores = self.device.lineup.cores_of(blocks)
        self._limits |= dict.fromkeys(cores, limit)
        with self._watched():
            unstarted = [core for core in cores if core not in self._cores]
            return self.device.scheduler.advance(self._run_core, unstarted)

    def finish(self, runaway: Runaway | None = None) -> Program:
        """Record the rest after all, or report what has stopped the sample."""
        self._is_sampling, self._runaway = False, runaway
        return self.run()

    def streams(self, blocks: Iterable[int]) -> list[Stream]:
        """What these blocks have executed so far, less their signals."""
        cores = (self._cores[core] for core in self.device.lineup.cores_of(blocks))
        return [each if isinstance(each, Stream) else each.stream(finished=False) for each in cores]

    def beginning(self, blocks: int) -> Program:
        """The first so many blocks, which are all that have started, as far as they have got."""
        streams = self.streams(range(blocks))
        self.device.exchange.insert_signals(streams, self.device.table)
        return self._program(streams)

    @property
    def is_hopeless(self) -> bool:
        return not self._is_sampling and super().is_hopeless

    def _run_cores(self) -> list[Wait]:
        try:
            if self._runaway:
                raise self._runaway
            return self.advance(range(self.blocks))
        finally:
            self.device.scheduler.abandon()

    def _paced(self) -> object:
        """Cores pause where they reach GM, which even a library's one long call keeps doing."""
        core = current()
        index, rows, limits = core.index, core.rows, self._limits

        def missing() -> Sequence[int]:
            return (index,) if len(core) >= limits[index] else ()

        def pausing(notice: Callable[..., Any]) -> Callable[..., Any]:
            def noticed(*access: Access | object) -> Any:
                if len(rows) >= limits[index] and missing():
                    self._paused.add(index)
                    self.device.scheduler.suspend(Wait(index, core.call, core.where, missing))
                    self._paused.remove(index)
                return notice(*access)

            return noticed

        for name in ("before_read", "before_write"):
            setattr(core.polling, name, pausing(getattr(core.polling, name)))
        return self._unpaced()
