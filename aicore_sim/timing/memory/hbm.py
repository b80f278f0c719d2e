"""Bandwidth that all the cores share, and HBM, which also answers later when it is busy."""

from math import exp

from aicore_sim.arch.chip import Chip


class Channel:
    """Bandwidth that is handed out first come, first served."""

    __slots__ = ("cycles_each", "free")

    def __init__(self, cycles_each: float) -> None:
        self.cycles_each = cycles_each
        self.free = 0.0

    def reserve(self, now: float, amount: float, earliest: float) -> float:
        """When `amount` will have passed, behind all earlier reservations; `earliest` at best."""
        free = self.free
        self.free = free = (free if free > now else now) + amount * self.cycles_each
        return free if free > earliest else earliest


class Hbm(Channel):
    def __init__(self, chip: Chip) -> None:
        per_ns, timing = chip.clock_mhz / 1000, chip.memory
        super().__init__(per_ns / (chip.hbm_gb_per_s * timing.hbm_efficiency))
        self._window = timing.load_window_ns * per_ns
        self._loaded_latency = timing.loaded_latency_ns * per_ns
        self._utilization = self._measured_at = 0.0
        """The share of the recent past for which it was busy, and when that was so."""

    def extra_latency(self, nbytes: float) -> float:
        """Count the bytes just reserved into the utilization, and return how late they come.

        Requests collide inside HBM well before its bandwidth is used up.
        """
        cycles = nbytes * self.cycles_each
        before = self._utilization * exp((self._measured_at - self.free + cycles) / self._window)
        self._utilization = 1 - (1 - before) * exp(-cycles / self._window)
        self._measured_at = self.free
        return self._loaded_latency * before * before
