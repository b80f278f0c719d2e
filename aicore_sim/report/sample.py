"""The sample from which an estimate's time was worked out."""

from typing import NamedTuple

SAMPLING_ERROR = 0.03
"""An estimate should be this close to the full run."""
DOUBTFUL_ERROR = 0.25
"""The error allowed for a sample that may not stand for the whole. It is a guess, not a bound."""


class Sample(NamedTuple):
    share: float = 1.0
    """The share of the launch's instructions that were timed. At 1, the time is the full run's."""
    cycles: int = 0
    """The slowest core's estimated cycles in the whole launch, if `share` is below 1."""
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
