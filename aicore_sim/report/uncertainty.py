"""How far a card may be from the model. docs/accuracy.md says how the figures were found."""

from typing import NamedTuple


class Uncertainty(NamedTuple):
    """Four measurements of Task Duration in five lie between the two ends.

    Each end is a factor on the model's time, moved outwards by some microseconds, because a short
    launch is less certain than a long one.
    """

    low: float
    low_us: float
    high: float
    high_us: float

    def around(self, task_us: float) -> tuple[float, float]:
        return max(self.low * task_us - self.low_us, 0.0), self.high * task_us + self.high_us

    def widened(self, error: float) -> "Uncertainty":
        """Wide enough for a relative error that a calibration was left with."""
        return self._replace(low=min(self.low, 1 / (1 + error)), high=max(self.high, 1 + error))

    def compounded(self, error: float) -> "Uncertainty":
        """With a further relative error on top of the model's."""
        return self._replace(low=self.low / (1 + error), high=self.high * (1 + error))


LEFT_OUT = Uncertainty(low=0.85, low_us=0.3, high=1.22, high_us=0.3)
"""The default range, from the errors on kernels that were left out of the fit."""
TIE_MARGIN = 0.06
"""The model's error in the ratio of two related runs. Times closer than this are a tie."""
