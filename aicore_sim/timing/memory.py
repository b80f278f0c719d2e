"""GM as the copy pipes see it: a port on each core, and bandwidth that all cores share."""

from functools import lru_cache
from itertools import chain, zip_longest
from math import exp, gcd

from aicore_sim.arch.chip import Chip
from aicore_sim.program.instruction import Copy, Pipe
from aicore_sim.program.legacy import Program
from aicore_sim.timing.l2 import L2, SECTOR

LINE = 512
"""Requests that fall in one such unit of GM are served in turn."""

LOAD_WINDOW_NS = 2000
"""How far back HBM's load is averaged: several round trips."""

_MTE3 = Pipe.MTE3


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


class Load:
    """The share of the recent past for which a channel was busy."""

    __slots__ = ("share", "time", "window")

    def __init__(self, window: float) -> None:
        self.window = window
        self.share = self.time = 0.0

    def add(self, end: float, cycles: float) -> float:
        """Count a busy stretch, and return the share as it was when the stretch began."""
        before = self.share * exp((self.time - end + cycles) / self.window)
        self.share = 1 - (1 - before) * exp(-cycles / self.window)
        self.time = end
        return before


class Port:
    """What a copy costs with the chip to itself."""

    def __init__(self, chip: Chip) -> None:
        self._copy, self._timing = copy, timing = chip.copy, chip.memory
        per_ns = chip.clock_mhz / 1000  # and a GB/s is a byte per nanosecond
        self._l2_latency = timing.l2_latency_ns * per_ns
        self._hbm_latency = timing.hbm_latency_ns * per_ns
        self._write_latency = timing.write_latency_ns * per_ns
        self._hit_haste = min(timing.l2_latency_ns / (timing.hbm_latency_ns or 1), 1)
        self._hit_cycles = 1 / copy.read_bytes_per_cycle
        self._miss_cycles = max(per_ns / copy.miss_gb_per_s, self._hit_cycles)
        self._write_cycles = 1 / copy.write_bytes_per_cycle

    def demand(
        self,
        write: bool,
        offset: int,
        length: int,
        stride: int,
        bursts: int,
        found: tuple[int, int, int] | None,
        blocked: float,
    ) -> tuple[float, float, float, float, float]:
        """For a copy that starts `offset` bytes into a sector. `found` is L2's answer, if asked.

        Return its cycles and latency, its bytes through L2 and HBM, and the share that misses.
        """
        port, timing = self._copy, self._timing
        inflation = 1 + min(blocked / (bursts * length), 1)
        if offset or stride % SECTOR:
            inflation += port.misaligned_cost * _misaligned(offset, stride % SECTOR, bursts)
        traffic = bursts * -(-length // SECTOR) * SECTOR * inflation

        if found is None:
            missed = 1.0
            hbm_bytes = traffic + bursts * timing.bypass_burst_bytes
        else:
            sectors, absent, written_back = found
            hbm_bytes = written_back * SECTOR * timing.write_back_cost
            missed = 0.0
            if absent and not write:  # a write takes its sectors without fetching them
                missed = absent / sectors
                hbm_bytes += absent * SECTOR * inflation

        if write:
            cycles = traffic * self._write_cycles
            traffic *= timing.l2_write_cost
            latency = self._hbm_latency if missed else self._write_latency
        else:
            cycles = traffic * (missed * self._miss_cycles + (1 - missed) * self._hit_cycles)
            latency = self._hbm_latency if missed else self._l2_latency
        # A core has only so many requests under way, so quicker answers let it ask more often.
        burst_cycles = port.burst_cycles * (missed + (1 - missed) * self._hit_haste)
        cycles = max(cycles, port.issue_cycles, bursts * burst_cycles)
        return cycles, latency, traffic, hbm_bytes, missed


class Memory:
    def __init__(self, chip: Chip, program: Program) -> None:
        self._timing = timing = chip.memory
        per_ns = chip.clock_mhz / 1000
        self._issue_cycles = chip.copy.issue_cycles
        self._demand = lru_cache(maxsize=4096)(Port(chip).demand)  # a loop's copies are alike
        self._loaded_latency = timing.loaded_latency_ns * per_ns
        self._hbm_load = Load(LOAD_WINDOW_NS * per_ns)
        self._bus = Channel(per_ns / (chip.l2_gb_per_s * timing.l2_efficiency))
        self._hbm = Channel(per_ns / (chip.hbm_gb_per_s * timing.hbm_efficiency))
        self._l2 = L2(chip.l2_bytes, program.regions)
        self._in_flight: dict[tuple[int, int], tuple[int, float]] = {}
        """By a copy's first line: the block that last asked for it, and when that copy ends."""
        self._in_flight_limit = 16 * chip.cores

    def warm(self, program: Program) -> None:
        """Leave L2 as an earlier launch of the same program would."""
        copies = (
            [each for each in stream.instructions if type(each) is Copy and not each.bypass_l2]
            for stream in program.streams
        )
        for copy in filter(None, chain.from_iterable(zip_longest(*copies))):
            self._l2.touch(copy.gm, copy.pipe is _MTE3)

    def transfer(
        self, copy: Copy, block: int, now: float, blocked: float
    ) -> tuple[float, float, float]:
        """Start a copy that makes up for `blocked` bytes. Calls must come in the order of `now`.

        Return the cycles for which it holds its pipe on an idle chip, the further cycles for which
        other traffic makes it hold the pipe, and the latency after that until it is complete.
        """
        space, base, length, stride, bursts, _ = gm = copy.gm
        if length <= 0 or bursts <= 0:
            return self._issue_cycles, 0.0, 0.0
        write = copy.pipe is _MTE3
        found = None if copy.bypass_l2 else self._l2.touch(gm, write)
        cycles, latency, traffic, hbm_bytes, missed = self._demand(
            write, base % SECTOR, length, stride, bursts, found, blocked
        )

        line = space, base // LINE
        rival = self._in_flight.get(line)
        if rival and rival[0] != block and rival[1] > now:
            # Requests for one line are served in turn, which wastes everybody's bandwidth.
            traffic *= 1 + self._timing.same_address_cost
            hbm_bytes *= 1 + self._timing.same_address_cost

        alone = now + cycles
        end = self._bus.reserve(now, traffic, alone)
        if hbm_bytes:
            hbm = self._hbm
            end = hbm.reserve(now, hbm_bytes, end)
            load = self._hbm_load.add(hbm.free, hbm_bytes * hbm.cycles_each)
            if missed:  # requests collide inside HBM well before its bandwidth is used up
                latency += self._loaded_latency * load * load
        if not write and self._hbm.free > end:  # a hit queues behind other cores' misses
            end = self._hbm.free
        self._in_flight[line] = block, end + latency
        if len(self._in_flight) > self._in_flight_limit:
            self._forget_complete(now)
        return cycles, end - alone, latency

    def _forget_complete(self, now: float) -> None:
        self._in_flight = {line: last for line, last in self._in_flight.items() if last[1] > now}
        self._in_flight_limit = max(self._in_flight_limit, 4 * len(self._in_flight))


@lru_cache(maxsize=4096)
def _misaligned(offset: int, step: int, bursts: int) -> float:
    """The share of the bursts that start inside a sector."""
    period = SECTOR // gcd(step, SECTOR)
    aligned = (burst for burst in range(period) if (offset + burst * step) % SECTOR == 0)
    return 1 - len(range(next(aligned, bursts), bursts, period)) / bursts
