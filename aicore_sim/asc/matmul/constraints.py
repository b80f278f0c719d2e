"""The documented constraints on a TCubeTiling, and which of them a tiling breaks."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from aicore_sim.arch.chip import Chip
from aicore_sim.arch.language import BLOCK
from aicore_sim.asc.matmul.tiling import CXX_NAMES, TCubeTiling

FRACTAL = 16
"""The rows of a fractal, in which base blocks are counted."""
SUM_BYTES = 4
"""Of an element in L0C or the bias table."""


class Matrix(NamedTuple):
    """What a tiling depends on, of A or of B."""

    bits: int = 32
    transposed: bool = False
    in_l1: bool = False
    """The kernel has put it there itself, so the library sets no room aside for it."""

    @property
    def c0(self) -> int:
        """The elements in a row of a fractal."""
        return BLOCK * 8 // self.bits

    def nbytes(self, rows: int, columns: int) -> int:
        return rows * columns * self.bits // 8


class Room(NamedTuple):
    """The bytes of each memory that a tiling may use."""

    l1: int
    l0a: int
    l0b: int
    l0c: int
    bt: int
    ub: int

    @classmethod
    def of(cls, chip: Chip, *, for_host: bool = False) -> Self:
        """A host is told of a little less than there is."""
        sizes = {
            memory.name.lower(): chip.capacity(space) - for_host * memory.withheld_bytes
            for space, memory in chip.arch.memories.items()
        }
        return cls(*(sizes.get(name, 0) for name in cls._fields))


class Breach(NamedTuple):
    sentence: str
    fatal: bool = True
    """False where the library can do without, as with a second buffer that does not fit."""
    stops: bool = False
    """The base block itself is at fault, so nothing can be multiplied."""


def broken_constraints(
    tiling: TCubeTiling, room: Room, a: Matrix, b: Matrix, *, bias_bits: int = 32, mdl: bool = False
) -> list[Breach]:
    """Each constraint that the tiling breaks, with its numbers.

    Shipped operators leave the shapes, usedCoreNum and the db fields unset, and lower a step
    without its depth. All of that works on a card, so none of it counts here.
    """
    if unset := list(_unset(tiling, "base_m", "base_n", "base_k")):
        return [Breach(sentence, stops=True) for sentence in unset]
    of_a = () if a.in_l1 else ("depth_a1", *("step_m", "step_k_a") * mdl)
    of_b = () if b.in_l1 else ("depth_b1", *("step_n", "step_k_b") * mdl)
    unset = list(_unset(tiling, *of_a, *of_b))
    return [
        *_alignment(tiling, a, b),
        *_l0(tiling, room, a, b),
        *_l1(tiling, room, a, b, bias_bits),
        *(Breach(sentence, fatal=False) for sentence in unset),
        *(_mdl(tiling, a, b) if mdl and not unset else ()),
    ]


def l1_bytes(tiling: TCubeTiling, a: Matrix, b: Matrix, bias_bits: int) -> tuple[int, int, int]:
    """What the library sets aside for A, for B and for the bias."""
    return (
        0 if a.in_l1 else tiling.depth_a1 * a.nbytes(tiling.base_m, tiling.base_k),
        0 if b.in_l1 else tiling.depth_b1 * b.nbytes(tiling.base_k, tiling.base_n),
        tiling.base_n * bias_bits // 8 if tiling.is_bias else 0,
    )


def _unset(tiling: TCubeTiling, *names: str) -> Iterator[str]:
    for name in names:
        if (value := getattr(tiling, name)) <= 0:
            yield f"{CXX_NAMES[name]} is {value}, but must be above 0"


def _alignment(tiling: TCubeTiling, a: Matrix, b: Matrix) -> Iterator[Breach]:
    k_unit = a.c0 if b.transposed and not a.transposed else FRACTAL
    if tiling.base_k >= tiling.single_core_k:
        k_unit = min(k_unit, a.c0)
    for name, unit in (("base_m", FRACTAL), ("base_n", FRACTAL), ("base_k", k_unit)):
        size, whole = getattr(tiling, name), getattr(tiling, f"single_core_{name[-1]}")
        if size % unit:
            # A lone block is padded like any tail, but a second would begin inside a fractal.
            sentence = f"{CXX_NAMES[name]} is {size}, but must be a multiple of {unit}"
            yield Breach(sentence, fatal=size < whole, stops=size < whole)


def _l0(tiling: TCubeTiling, room: Room, a: Matrix, b: Matrix) -> Iterator[Breach]:
    m, n, k = tiling.base_m, tiling.base_n, tiling.base_k
    for memory, sides, nbytes, buffers, capacity in (
        ("L0A", f"baseM x baseK = {m} x {k}", a.nbytes(m, k), tiling.db_l0a, room.l0a),
        ("L0B", f"baseK x baseN = {k} x {n}", b.nbytes(k, n), tiling.db_l0b, room.l0b),
        ("L0C", f"baseM x baseN = {m} x {n}", m * n * SUM_BYTES, tiling.db_l0c, room.l0c),
    ):
        block = f"a block of {sides} takes {nbytes} bytes"
        if nbytes > capacity:
            yield Breach(f"{block}, but {memory} has {capacity}", stops=True)
        elif nbytes * buffers > capacity:
            sentence = f"db{memory} is {buffers} and {block}, but {memory} has {capacity}"
            yield Breach(sentence, fatal=False)
    if tiling.is_bias and n * SUM_BYTES > room.bt:
        yield Breach(
            f"a bias of baseN = {n} takes {n * SUM_BYTES} bytes, but the bias table has {room.bt}",
            fatal=False,  # until the kernel gives a bias
        )


def _l1(tiling: TCubeTiling, room: Room, a: Matrix, b: Matrix, bias_bits: int) -> Iterator[Breach]:
    of_a, of_b, of_bias = l1_bytes(tiling, a, b, bias_bits)
    if of_a + of_b + of_bias > room.l1:
        # Room that is set aside for blocks which the product lacks is never touched.
        k = tiling.single_core_k
        used = min(of_a, a.nbytes(tiling.single_core_m, k))
        used += min(of_b, b.nbytes(k, tiling.single_core_n))
        yield Breach(
            f"depthA1 = {tiling.depth_a1} blocks of A take {of_a} bytes"
            + (f", the bias {of_bias}" if of_bias else "")
            + f" and depthB1 = {tiling.depth_b1} blocks of B {of_b}, which makes "
            f"{of_a + of_b + of_bias}, but L1 has {room.l1}",
            fatal=used > room.l1,
        )


def _mdl(tiling: TCubeTiling, a: Matrix, b: Matrix) -> Iterator[Breach]:
    k_blocks, loads = -(-tiling.single_core_k // tiling.base_k), []
    for matrix, x, side, step, step_k, depth in (
        (a, "A", "M", tiling.step_m, tiling.step_k_a, tiling.depth_a1),
        (b, "B", "N", tiling.step_n, tiling.step_k_b, tiling.depth_b1),
    ):
        if matrix.in_l1:
            continue
        along_k = f"stepK{x.lower()}"
        loads.append(-(-k_blocks // step_k))
        if depth < step * step_k:
            yield Breach(
                f"MDL loads step{side} x {along_k} = {step} x {step_k} blocks of {x} at once, "
                f"but depth{x}1 is {depth}",
                fatal=depth < min(step_k, k_blocks),
            )
        if step > 1 and step_k < k_blocks:
            yield Breach(
                f"step{side} is {step}, but under MDL it must be 1 unless all of K is in L1, "
                f"and {along_k} is {step_k} of {k_blocks} blocks",
                fatal=False,
            )
    if len(loads) == 2 and min(loads) > 0 and max(loads) % min(loads):
        yield Breach(
            f"stepKa = {tiling.step_k_a} and stepKb = {tiling.step_k_b} make {loads[0]} and "
            f"{loads[1]} loads along K, but under MDL one number must divide the other",
            # Where one step divides the other, the loads still begin together.
            fatal=bool(tiling.step_k_a % tiling.step_k_b and tiling.step_k_b % tiling.step_k_a),
        )
