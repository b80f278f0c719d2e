"""Answers for the host's tiling code: the chip's memories, and the library's scratch space."""

from collections.abc import Sequence

from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import ceil_div
from aicore_sim.base.errors import UsageError

_MEMORY_TYPES = "L0A", "L0B", "L0C", "L1", "L2", "UB", "HBM", "FB", "BT"
"""The members of CoreMemType, in order."""


class Tiling:
    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self.replaced_search = False
        """The host has asked for the toolkit's unpublished search, and got ours."""

    def searched(self) -> None:
        self.replaced_search = True

    def system_workspace(self) -> int:
        return self._chip.arch.gm.system_workspace_bytes

    def memory_size(self, kind: int, reserved: int) -> int:
        chip = self._chip
        sizes = {"L2": chip.l2_bytes, "HBM": chip.memory_bytes}
        for space, memory in chip.arch.memories.items():
            sizes[memory.name] = chip.capacity(space) - memory.withheld_bytes
        sizes["UB"] = max(sizes["UB"] - reserved, 0)
        return sizes[_MEMORY_TYPES[kind]] if 0 <= kind < len(_MEMORY_TYPES) else 0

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
        return ceil_div(self.scratch(call, [count], itemsize)[0], count * itemsize)
