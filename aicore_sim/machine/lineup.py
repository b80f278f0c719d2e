"""Which cores a launch has. They are numbered block by block: the Cube core, then the others."""

from collections.abc import Iterable, Sequence

from aicore_sim.arch.architecture import CoreKind
from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError
from aicore_sim.program.kernel_type import DEDUCED, KernelType
from aicore_sim.report.finding import describe_cores

CUBE, VECTOR = "AIC", "AIV"


class Lineup:
    def __init__(self, chip: Chip, blocks: int, declared: KernelType | None) -> None:
        declared, kinds = declared or DEDUCED, chip.arch.kinds
        self.cube_cores, self.vector_cores = declared.cube_cores, declared.vector_cores
        """How many of each a block has."""
        self.blocks_at_once = chip.cores
        self.kinds: list[CoreKind] = [next(iter(kinds.values()))] * self.vector_cores
        """Those of a block's cores."""
        if self.cube_cores:
            cube = kinds.get(CUBE)
            if cube is None or self.cube_cores > 1 or self.vector_cores > cube.vector_cores:
                raise UsageError(f"{chip.name} cannot run a {declared.spelling} kernel")
            self.kinds.insert(0, cube)
            self.blocks_at_once = max(chip.cores // cube.vector_cores, 1)
        elif self.vector_cores != 1:
            raise UsageError(f"{chip.name} cannot run a {declared.spelling} kernel")
        self.cores = range(blocks * len(self.kinds))
        self.is_mixed = bool(self.cube_cores and self.vector_cores)
        self.cubes = self.cores[:: len(self.kinds)] if self.cube_cores else range(0)
        self.vectors: Sequence[int] = self.cores
        if self.cube_cores:
            self.vectors = tuple(core for core in self.cores if core not in self.cubes)

    def place(self, core: int) -> tuple[CoreKind, int, int]:
        """A core's kind, block and sub-block."""
        block, member = divmod(core, len(self.kinds))
        return self.kinds[member], block, max(member - self.cube_cores, 0)

    def peers(self, core: int) -> Sequence[int]:
        """The cores of the same kind, in the order of GetBlockIdx."""
        return self.cubes if core in self.cubes else self.vectors

    def cores_of(self, blocks: Iterable[int]) -> list[int]:
        size = len(self.kinds)
        return [block * size + member for block in blocks for member in range(size)]

    def vectors_of(self, block: int) -> range:
        size = len(self.kinds)
        return range(block * size + self.cube_cores, (block + 1) * size)

    def block_idx(self, core: int) -> int:
        """What GetBlockIdx gives on a core."""
        _, block, sub_block = self.place(core)
        return block if core in self.cubes else block * self.vector_cores + sub_block

    def hardware(self, core: int) -> int:
        """A number for the chip's core that it runs on. Cube cores have those below 0."""
        _, block, sub_block = self.place(core)
        block %= self.blocks_at_once
        if not self.cube_cores:
            return block
        return ~block if core in self.cubes else block * self.kinds[0].vector_cores + sub_block

    def pair(self, first: int, second: int) -> str:
        if not self.cube_cores:
            return f"cores {first} and {second}"
        return f"{self.describe([first])} and {self.describe([second])}"

    def describe(self, cores: Iterable[int]) -> str:
        """Such as "cores 0-3", or where there are Cube cores "AIC 1 and AIV 2-3"."""
        if not self.cube_cores:
            return describe_cores(cores)
        by_kind: dict[str, list[int]] = {kind.name: [] for kind in self.kinds}
        for core in cores:
            by_kind[self.place(core)[0].name].append(self.block_idx(core))
        return " and ".join(describe_cores(each, kind) for kind, each in by_kind.items() if each)
