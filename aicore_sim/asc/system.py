"""What a kernel can ask about its launch."""

from aicore_sim.machine.core import current


def get_block_idx() -> int:
    return current().index


def get_block_num() -> int:
    return current().device.blocks
