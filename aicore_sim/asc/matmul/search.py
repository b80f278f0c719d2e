"""The search for a tiling. The vendor's is not published, so this one is the simulator's own.

It settles three things in turn: each core's share of C, the base block, and what L1 holds. Each is
the cheapest of a few candidates, by a rough count of the bytes moved.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import lcm, prod
from typing import NamedTuple

from aicore_sim.arch.language import round_up
from aicore_sim.asc.matmul.constraints import FRACTAL, SUM_BYTES, Matrix, Room, l1_bytes
from aicore_sim.asc.matmul.tiling import TCubeTiling

_SIDES = 16, 32, 64, 128, 192, 256
"""Of base blocks. The bias table holds no more than the last."""
_SCALE_BYTES = 8
_PRODUCTS_PER_BYTE = 64
"""The Cube does about so many multiply-adds of halves while a byte arrives from GM."""
_COPY_BYTES = 8192
"""Starting a copy costs about as much as moving these."""
_BLOCK_BYTES = 2048
_LAUNCH_BYTES = 256 * 1024
"""Likewise for a base block, and for the kernel."""
_ALIGNED_BYTES = 128
"""Pieces of rows that are multiples of this come from GM without waste."""
_UNEVEN = 1.2
"""Many kernels have no code for tails, so a cut that leaves one must gain this much."""


@dataclass
class Axis:
    """What the host asks for along M, N or K. A 0 leaves the choice to the search."""

    whole: int = 0
    """SetOrgShape's."""
    size: int = 0
    """SetShape's."""
    single: int = 0
    single_least: int = 0
    single_most: int = 0
    single_unit: int = 0
    base: int = 0
    base_least: int = 0
    base_most: int = 0

    @property
    def length(self) -> int:
        return self.size or self.whole


@dataclass
class Request:
    """All that a host has told its tiler."""

    room: Room
    m: Axis = field(default_factory=Axis)
    n: Axis = field(default_factory=Axis)
    k: Axis = field(default_factory=Axis)
    whole_k_b: int = 0
    a: Matrix = field(default_factory=Matrix)
    b: Matrix = field(default_factory=Matrix)
    c_bits: int = 32
    c_in_ub: bool = False
    bias: bool = False
    bias_bits: int = 32
    scale_vector: bool = False
    sparse: bool = False
    cores: int = 1
    split_k: bool = False
    order: int | None = None
    outer_product: bool = False
    """L0C takes two blocks at once."""
    three_by_three: bool = False
    """N_BUFFER_33: a core's A is at most 3 by 3 blocks."""
    pins: dict[str, int] = field(default_factory=dict)
    """Fields of the tiling that the user has set, which overrule the host."""

    @property
    def units(self) -> "Shape":
        """What a base block's sides are multiples of, so that it is whole fractals everywhere."""
        return Shape(
            max(FRACTAL, self.a.c0 if self.a.transposed else 0),
            max(FRACTAL, 0 if self.b.transposed else self.b.c0, 256 // self.c_bits),
            max(FRACTAL, self.a.c0, self.b.c0) * (2 if self.sparse else 1),
        )


class Shape(NamedTuple):
    m: int
    n: int
    k: int

    def blocks(self, block: "Shape") -> "Shape":
        return Shape(*(-(-size // side) for size, side in zip(self, block, strict=True)))


class NoTilingError(Exception):
    """Says why."""


def search(request: Request) -> TCubeTiling:
    """The best tiling. If the request allows no legal one, the nearest, for the caller to judge."""
    axes = request.m, request.n, request.k
    shape = Shape(*(axis.length for axis in axes))
    if min(shape) <= 0:
        raise NoTilingError("M, N and K are {}, {} and {}, but must be above 0".format(*shape))
    single = _share(request, shape)
    base = _base_block(request, single)
    tiling = TCubeTiling(batch_m=1, batch_n=1, single_batch_m=1, single_batch_n=1)
    tiling.used_core_num = min(request.cores, prod(shape.blocks(single)))
    tiling.m, tiling.n, tiling.k_a = (axis.whole or axis.size for axis in axes)
    tiling.k_b, tiling.is_bias = request.whole_k_b or tiling.k_a, int(request.bias)
    tiling.single_core_m, tiling.single_core_n, tiling.single_core_k = single
    tiling.base_m, tiling.base_n, tiling.base_k = base
    _fill_l1(request, tiling, single, base)
    room, sums = request.room, base.m * base.n * SUM_BYTES
    tiling.db_l0a = 2 if 2 * request.a.nbytes(base.m, base.k) <= room.l0a else 1
    tiling.db_l0b = 2 if 2 * request.b.nbytes(base.k, base.n) <= room.l0b else 1
    tiling.db_l0c = 2 if 2 * sums <= room.l0c else 1
    vars(tiling).update(request.pins)
    tiling.share_l1_size = sum(l1_bytes(tiling, request.a, request.b, request.bias_bits))
    tiling.share_l1_size += request.scale_vector * base.n * _SCALE_BYTES
    tiling.share_l0c_size = sums * tiling.db_l0c
    return tiling


def _share(request: Request, shape: Shape) -> Shape:
    """One core's part of the product."""
    options = [_single_sizes(request, name) for name in Shape._fields]
    counts = {Shape(*each): prod(shape.blocks(Shape(*each))) for each in product(*options)}
    # A host that asks for more shares than cores has its kernel loop over them.
    limit = max(request.cores, min(counts.values()))
    most = max(count for count in counts.values() if count <= limit)
    shares = [share for share, count in counts.items() if most <= 2 * count and count <= limit]

    def cost(single: Shape) -> tuple[bool, float, bool, int]:
        base, parts = _base_block(request, single), shape.blocks(single)
        nbytes = _traffic(request, single, base) + single.m * single.n * request.c_bits // 8
        nbytes += _LAUNCH_BYTES + prod(single) * request.a.bits // (16 * _PRODUCTS_PER_BYTE)
        faults = _tails(shape, single) + _block_tails(request, single, base)
        faults += 2 * _cuts_rows_badly(request, shape, single)
        # Two vector cores share a Cube core, and hosts launch usedCoreNum / 2 of those.
        faults += prod(parts) % 2 > request.cores % 2
        # Of equals, a host that fixes baseN gets shares of that width, and any other a cut in M.
        is_illegal = not _suits(request, single, base)
        return is_illegal, nbytes * _UNEVEN**faults, single.n != request.n.base, parts.n

    return min(shares, key=cost)


def _cuts_rows_badly(request: Request, shape: Shape, single: Shape) -> bool:
    """Whether neighbouring cores' parts of a row of A or B begin off GM's boundaries."""
    return any(
        along_rows and part < whole and matrix.nbytes(1, part) % _ALIGNED_BYTES
        for matrix, along_rows, part, whole in (
            (request.a, request.a.transposed, single.m, shape.m),
            (request.b, not request.b.transposed, single.n, shape.n),
        )
    )


def _single_sizes(request: Request, name: str) -> list[int]:
    axis: Axis = getattr(request, name)
    if fixed := request.pins.get(f"single_core_{name}", axis.single):
        return [fixed]
    unit = lcm(getattr(request.units, name), axis.single_unit or 1)
    base = request.pins.get(f"base_{name}", axis.base)
    most = request.cores if name != "k" or request.split_k else 1
    if {"m": request.a, "n": request.b}.get(name, Matrix()).in_l1:
        most = 1  # the kernel has loaded that operand itself, most likely whole
    sizes = {
        min(round_up(-(-axis.length // parts), step), axis.length)
        for parts in range(1, most + 1)
        for step in ([lcm(unit, base)] if base else [unit, lcm(unit, 64), lcm(unit, 128)])
    }
    if name == "k":  # kernels that split K seldom have code for a tail
        sizes = {size for size in sizes if axis.length % size == 0}
    least, limit = min(axis.single_least, axis.length), axis.single_most or axis.length
    allowed = sorted(size for size in sizes if least <= size <= limit)
    return allowed or [min(limit // unit * unit or limit, axis.length)]


def _base_block(request: Request, single: Shape) -> Shape:
    def cost(base: Shape) -> tuple[bool, float, int, int]:
        nbytes = _traffic(request, single, base) * _UNEVEN ** _block_tails(request, single, base)
        if not _suits(request, single, base):
            return True, prod(base), 0, 0
        return False, nbytes, base.m * base.n, base.m

    sides = product(_sides(request, "m", single.m), _sides(request, "n", single.n))
    return min((Shape(m, n, _base_k(request, m, n, single.k)) for m, n in sides), key=cost)


def _sides(request: Request, name: str, single: int) -> list[int]:
    axis: Axis = getattr(request, name)
    if fixed := request.pins.get(f"base_{name}", axis.base):
        return [fixed]
    unit = getattr(request.units, name)
    sides = {min(round_up(side, unit), round_up(single, unit)) for side in _SIDES}
    return _within(sorted(sides), axis, unit)


def _base_k(request: Request, m: int, n: int, k: int) -> int:
    """The longest with which L0A and L0B each hold two blocks, and L1 two of each.

    The next will do if it leaves no tail.
    """
    room, a, b, unit = request.room, request.a, request.b, request.units.k
    if "base_k" in request.pins:
        return request.pins["base_k"]

    def fits(length: int, buffers: int) -> bool:
        of_a, of_b = buffers * a.nbytes(m, length), buffers * b.nbytes(length, n)
        return of_a <= room.l0a and of_b <= room.l0b and of_a + of_b <= _l1_room(request, n)

    # SetFixSplit's baseK is documented as unsupported, but hosts give one and get it.
    fixed = round_up(request.k.base, min(unit, a.c0) if request.k.base >= k else unit)
    if fixed and fits(fixed, 1):
        return fixed
    lengths = sorted({min(unit << power, round_up(k, unit)) for power in range(7)})
    lengths = _within(lengths, request.k, unit)
    longest = [length for length in lengths if fits(length, 2)][-2:] or lengths[:1]
    return max(longest, key=lambda length: (not _tails([k], [length]), length))


def _within(sides: list[int], axis: Axis, unit: int) -> list[int]:
    """Those in the range that SetSplitRange gave, or else the nearest to it."""
    least, most = round_up(axis.base_least, unit), round_up(axis.base_most, unit) or sides[-1]
    return [side for side in sides if least <= side <= most] or [min(max(least, sides[0]), most)]


def _suits(request: Request, single: Shape, base: Shape) -> bool:
    room, blocks, elements = request.room, single.blocks(base), base.m * base.n
    of_a, of_b = request.a.nbytes(base.m, base.k), request.b.nbytes(base.k, base.n)
    return (
        elements * SUM_BYTES * (1 + request.outer_product) <= room.l0c
        and of_a <= room.l0a
        and of_b <= room.l0b
        and of_a + of_b <= _l1_room(request, base.n)
        and not (request.bias and base.n * SUM_BYTES > room.bt)
        # A kernel that takes C in UB needs a second block there for what it makes of it.
        and not (request.c_in_ub and 2 * elements * request.c_bits // 8 > room.ub)
        and not (request.three_by_three and max(blocks.m, blocks.k) > 3)
    )


def _traffic(request: Request, single: Shape, base: Shape) -> int:
    """The bytes that go to L0: A once for each column of blocks, and B for each row.

    The Cube also waits for each block of sums to leave, unless L0C holds two.
    """
    blocks = single.blocks(base)
    of_a, of_b = request.a.nbytes(single.m, single.k), request.b.nbytes(single.k, single.n)
    sums = base.m * base.n * SUM_BYTES
    waited = sums if 2 * sums <= request.room.l0c else single.m * single.n * SUM_BYTES
    return of_a * blocks.n + of_b * blocks.m + waited + blocks.m * blocks.n * _BLOCK_BYTES


def _tails(sizes: Iterable[int], pieces: Iterable[int]) -> int:
    return sum(
        size > piece and size % piece > 0 for size, piece in zip(sizes, pieces, strict=False)
    )


def _block_tails(request: Request, single: Shape, base: Shape) -> float:
    """The library copes with these, so they matter mostly to a kernel that takes C in UB."""
    return _tails(single[:2], base) * (1 if request.c_in_ub else 0.25)


def _l1_room(request: Request, base_n: int) -> int:
    """What the bias and the scales leave for A and B."""
    per_column = request.bias * request.bias_bits // 8 + request.scale_vector * _SCALE_BYTES
    return request.room.l1 - base_n * per_column


class _Holding(NamedTuple):
    """What L1 holds of one operand: `depth` blocks, in loads of `step` by `step_k`."""

    step: int
    step_k: int
    depth: int
    nbytes: int
    cost: float


def _fill_l1(request: Request, tiling: TCubeTiling, single: Shape, base: Shape) -> None:
    blocks, room = single.blocks(base), _l1_room(request, base.n)
    order = request.pins.get("iterate_order", request.order)
    # A kernel that takes C block by block often counts on M coming first.
    orders = [order] if order is not None else [0] if request.c_in_ub else [0, 1]

    def cost(plan: tuple[int, _Holding, _Holding]) -> tuple[int, bool, float]:
        order, a, b = plan
        fewer, more = sorted(-(-blocks.k // each.step_k) for each in (a, b))
        in_step = not more % fewer and not (a.step_k % b.step_k and b.step_k % a.step_k)
        excess = max(a.nbytes + b.nbytes - room, 0)
        return excess, not in_step, (a.cost + b.cost) * (_UNEVEN if order else 1)

    plans = (
        (order, a, b)
        for order in orders
        for a, b in product(
            _holdings(request, "a", base, blocks, inner=order == 0),
            _holdings(request, "b", base, blocks, inner=order != 0),
        )
    )
    tiling.iterate_order, a, b = min(plans, key=cost)
    tiling.step_m, tiling.step_k_a, tiling.depth_a1 = a[:3]
    tiling.step_n, tiling.step_k_b, tiling.depth_b1 = b[:3]


def _holdings(
    request: Request, operand: str, base: Shape, blocks: Shape, *, inner: bool
) -> Iterator[_Holding]:
    """The ways to hold "a" or "b". The inner operand's block changes with each Iterate."""
    matrix: Matrix = getattr(request, operand)
    side, other = ("m", "n") if operand == "a" else ("n", "m")
    own, across = getattr(blocks, side), getattr(blocks, other)
    block = matrix.nbytes(getattr(base, side), base.k)
    pins = request.pins
    pinned = pins.get(f"step_{side}"), pins.get(f"step_k_{operand}"), pins.get(f"depth_{operand}1")

    strip = min(own, 2) if request.outer_product and not inner else 1
    loads = {(own, blocks.k), (strip, blocks.k)}
    if matrix.in_l1 or (request.three_by_three and operand == "a"):
        loads = {(own, blocks.k)}
    elif not request.three_by_three:
        loads |= {(1, 1 << power) for power in range((blocks.k - 1).bit_length())}
    loads = {(pinned[0] or step, pinned[1] or step_k) for step, step_k in loads}
    if pinned[2]:
        loads = {each for each in loads if prod(each) <= pinned[2]} or {min(loads)}
    if not pinned[0]:
        loads = {(step if step_k >= blocks.k else 1, step_k) for step, step_k in loads}

    for step, step_k in sorted(loads):
        load, has_k = step * step_k, step_k >= blocks.k
        is_whole = has_k and step >= own
        for depth in [pinned[2]] if pinned[2] else [load] if is_whole else [load, 2 * load]:
            passes = 1 if is_whole or (has_k and not inner) else across
            copies = passes * -(-own // step) * -(-blocks.k // step_k)
            moved = passes * own * blocks.k * block
            # The Cube waits for the first load. With one buffer it and MTE2 take turns.
            waited = load * block if is_whole or depth >= 2 * load else 2 * moved
            cost = moved + waited + copies * _COPY_BYTES
            yield _Holding(step, step_k, depth, 0 if matrix.in_l1 else depth * block, cost)
