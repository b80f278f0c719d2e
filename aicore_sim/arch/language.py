"""The sizes that Ascend C fixes for every architecture."""

from aicore_sim.base.bundled import ARCHS
from aicore_sim.base.toml_file import read_table

_SIZES = read_table(ARCHS / "language.toml", "architecture")

BLOCK: int = _SIZES["block_bytes"]
BLOCKS_PER_REPEAT: int = _SIZES["blocks_per_repeat"]
REPEAT = BLOCK * BLOCKS_PER_REPEAT


def ceil_div(number: int, divisor: int) -> int:
    return -(-number // divisor)


def round_up(number: int, unit: int = BLOCK) -> int:
    return -(-number // unit) * unit
