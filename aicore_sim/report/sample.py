"""What stands behind the time of an estimate."""

from typing import NamedTuple

SAMPLING_ERROR = 0.03
"""An estimate should be this close to the full run."""
DOUBTFUL_ERROR = 0.25
"""Allowed for one whose sample may not stand for the whole. It is a guess, not a bound."""


class Sample(NamedTuple):
    share: float = 1.0
    """Of the launch's instructions, those that were timed. At 1 the time is the full run's."""
    cycles: int = 0
    """The slowest core's in the whole launch, if the share is less."""
    basis: str = ""
    """How the launch's length is known."""
    doubts: tuple[str, ...] = ()
    """Why the sample may not stand for the whole."""

    @property
    def is_partial(self) -> bool:
        return self.share < 1

    @property
    def error(self) -> float:
        return DOUBTFUL_ERROR if self.doubts else SAMPLING_ERROR * self.is_partial
