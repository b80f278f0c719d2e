"""Cores take turns. Each runs until it ends or has to wait for another."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from greenlet import getcurrent, greenlet

from aicore_sim.program.op import Location


@dataclass
class Wait:
    """Why a core cannot go on."""

    block: int
    call: str
    where: Location
    missing: Callable[[], Collection[int]]
    """The blocks that it still waits for."""


class Scheduler:
    def __init__(self, cores: int) -> None:
        self.started = 0
        self.ended: set[int] = set()
        self._cores = cores
        self._suspended: dict[greenlet, Wait | None] = {}

    def run(self, block: Callable[[int], None], indices: Iterable[int]) -> list[Wait]:
        """Run `block(index)` for each index. The result is the waits that can never end."""
        try:
            return self.advance(block, indices)
        finally:
            self.abandon()

    def advance(self, block: Callable[[int], None], indices: Iterable[int]) -> list[Wait]:
        """Start these blocks as cores come free, and go on until all have ended or must wait."""

        def task(index: int) -> None:
            block(index)
            self.ended.add(index)

        unstarted = iter(indices)
        while True:
            if len(self._suspended) < self._cores and (index := next(unstarted, None)) is not None:
                self.started += 1
                greenlet(task).switch(index)
            elif not self._resume_one():
                return [wait for wait in self._suspended.values() if wait is not None]

    def settle(self) -> None:
        """Go on with the cores whose waits have ended. Those that poll may need a core to start."""
        while self._resume_one(pollers=False):
            pass

    def abandon(self) -> None:
        """End the cores that still wait."""
        for stuck in list(self._suspended):
            stuck.throw()

    def suspend(self, wait: Wait | None = None) -> None:
        """From a core: wait until nothing is missing. A poller has no Wait, and only gives way."""
        if wait is None or wait.missing():
            self.give_way(wait)

    def give_way(self, wait: Wait | None) -> None:
        """From a core: let the others run once, even if nothing is missing."""
        this = getcurrent()
        assert this.parent is not None
        self._suspended[this] = wait
        try:
            this.parent.switch()
        finally:
            del self._suspended[this]

    def _resume_one(self, *, pollers: bool = True) -> bool:
        for task, wait in self._suspended.items():
            if pollers if wait is None else not wait.missing():
                task.switch()
                return True
        return False
