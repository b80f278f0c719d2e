"""Answers for the host's tiling code: the chip's memories, and the library's scratch space."""

from collections.abc import Sequence

from aicore_sim.arch.chip import Chip
from aicore_sim.asc.system import SYSTEM_WORKSPACE
from aicore_sim.base.errors import UsageError

_WITHHELD = 256
"""The bytes of UB that a card's platform leaves out of its answer."""


class Tiling:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip

    def system_workspace(self) -> int:
        return SYSTEM_WORKSPACE

    def memory_size(self, kind: int, reserved: int) -> int:
        """`kind` is a CoreMemType. The cube core's buffers are those of every A2 part."""
        chip = self._chip
        ub = max(chip.ub_bytes - _WITHHELD - reserved, 0)
        l0a, l0b, l0c, l1, fixpipe, bias = (kib << 10 for kib in (64, 64, 128, 512, 2, 1))
        sizes = l0a, l0b, l0c, l1, chip.l2_bytes, ub, chip.memory_bytes, fixpipe, bias
        return sizes[kind] if 0 <= kind < len(sizes) else 0

    def scratch(self, call: str, shape: Sequence[int], itemsize: int) -> tuple[int, int]:
        from aicore_sim.asc.adv.sizes import scratch_bytes

        if itemsize not in (1, 2, 4) or min(shape, default=0) < 0:
            raise UsageError(
                f"the scratch space of {call} is asked for the shape {list(shape)} "
                f"and elements of {itemsize} bytes"
            )
        return scratch_bytes(call, [max(extent, 1) for extent in shape] or [1], itemsize)

    def scratch_factor(self, call: str, itemsize: int) -> int:
        """The most scratch space, in multiples of the source."""
        count = 1024
        return -(-self.scratch(call, [count], itemsize)[0] // (count * itemsize))
