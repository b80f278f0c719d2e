"""A change that would make a kernel faster, in its author's terms."""

from dataclasses import dataclass
from typing import Literal

from aicore_sim.report.finding import Mark


@dataclass(frozen=True)
class Advice:
    kind: str
    summary: str
    fix: str
    locations: tuple[Mark, ...]
    gain: float
    """The share of the task time that the change saves."""
    gain_us: float
    estimate: Literal["prediction", "bound"]
    """A prediction comes from timing the run again with the change; a bound is an upper limit."""

    @property
    def saving(self) -> str:
        return f"saves {'about' if self.estimate == 'prediction' else 'at most'} {self.gain:.0%}"

    @property
    def message(self) -> str:
        return f"{self.summary}. Fix: {self.fix}. That {self.saving} of the task time"
