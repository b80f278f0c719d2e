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
    def __init__(self, blocks: int, cores: int) -> None:
        self.blocks = blocks
        self.started = 0
        self.ended: set[int] = set()
        self._cores = cores
        self._suspended: dict[greenlet, Wait | None] = {}

    def run(self, block: Callable[[int], None]) -> list[Wait]:
        """Run `block(index)` for every block. The result is the waits that can never end."""
        try:
            return self.advance(block, range(self.blocks))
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

    def abandon(self) -> None:
        """End the cores that still wait."""
        for stuck in list(self._suspended):
            stuck.throw()

    def suspend(self, wait: Wait | None = None) -> None:
        """From a core: wait until nothing is missing or, with no wait, let the others run once."""
        if wait is not None and not wait.missing():
            return
        this = getcurrent()
        assert this.parent is not None
        self._suspended[this] = wait
        try:
            this.parent.switch()
        finally:
            del self._suspended[this]

    def _resume_one(self) -> bool:
        for task, wait in self._suspended.items():
            if wait is None or not wait.missing():
                task.switch()
                return True
        return False
