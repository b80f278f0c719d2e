"""Welford's running mean and variance, for a row that is seen a part at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import prod

from aicore_sim.arch.dtypes import float32, int32
from aicore_sim.arch.language import REPEAT, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, convert, step
from aicore_sim.asc.adv.library import FLOATS, REUSE, Scratch, check_apart, library_call
from aicore_sim.asc.adv.rows import Matrix, move
from aicore_sim.asc.adv.workspace import Workspace, workspace_bytes
from aicore_sim.asc.arguments import require, require_type
from aicore_sim.asc.declarations import Overload, declare, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, by_row, max_min, on_host
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.machine.core import Core

_LANES = REPEAT // 4


@struct("{..., n_rec: float}", integer="uint32_t")
@dataclass
class WelfordUpdateParam:
    """1 row of `ab_length`, of which `ab_compute_length` count. The i-th call has n_rec = 1 / i."""

    rn_length: int = 1
    ab_length: int = 0
    ab_compute_length: int = 0
    n_rec: float = 0.0


@struct("{..., ab_rec: float, r_rec: float, _r_rec_with_correction: float}", integer="uint32_t")
@dataclass
class WelfordFinalizePara:
    """`ab_length` lanes saw `rn_length` values each, or with a tail `head_count` or `tail_count`.

    `ab_rec` is 1 / ab_length, and `r_rec` is 1 over the number of all the values.
    """

    rn_length: int = 0
    ab_length: int = 0
    head_count: int = 0
    head_count_length: int = 0
    tail_count: int = 0
    tail_count_length: int = 0
    ab_rec: float = 0.0
    r_rec: float = 0.0


def _update_sizes(shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    return 8 * round_up(prod(shape), _LANES), 2 * REPEAT


@on_host(_update_sizes, max_min(f"{SOURCE}, meanTypeSize, isReuseSource, isInplace, sizes"))
@declare(
    "WelfordUpdate",
    Overload(
        f"<T, U, {REUSE}, _config: const WelfordUpdateConfig & = WFUPDATE_DEFAULT_CFG>"
        "(mean: Local<U>, squares: Local<U>, in_mean: Local<U>, in_squares: Local<U>, src, "
        "temp_buffer?, para)",
        is_inplace="config.isInplace",
    ),
    types=FLOATS,
)
@decoded
def welford_update(
    mean: LocalTensor,
    squares: LocalTensor,
    in_mean: LocalTensor,
    in_squares: LocalTensor,
    src: LocalTensor,
    para: WelfordUpdateParam,
    temp_buffer: LocalTensor | None = None,
    is_inplace: bool = False,
) -> None:
    """Add src to each lane's running mean and sum of squared deviations, which are float.

    With `is_inplace`, the lanes that do not count get the inputs' values.
    """
    state = mean, squares, in_mean, in_squares
    with library_call(welford_update, *state, src) as core:
        for tensor in state:
            require_type(core, tensor.dtype, (float32,))
        length, count = para.ab_length, para.ab_compute_length
        require(core, para.rn_length == 1, f"takes one row, not {para.rn_length}")
        check_rows(core, src, 1, length, count)
        for output in mean, squares:
            check_apart(core, (output, count), (src, count))
        scratch = Scratch(core, temp_buffer, 2 * REPEAT, *((t, length) for t in (*state, src)))
        chunk = min(scratch.nbytes // (2 * REPEAT) * _LANES, count)
        before, after = scratch.take(float32, chunk), scratch.take(float32, chunk)

        def deviate(into: LocalTensor, x: LocalTensor, centre: LocalTensor, n: int) -> None:
            if x.dtype is not float32:
                convert(core, into, x, n)
                x = into
            step(core, basic.sub, into, x, centre, n)

        for output, given in ((mean, in_mean), (squares, in_squares)):
            if is_inplace and count < length and output.get_phy_addr() != given.get_phy_addr():
                move(core, Matrix(output, length), Matrix(given, length), 1, length)
        for at, n in batches(count, chunk):
            deviate(before, src[at:], in_mean[at:], n)
            step(core, basic.muls, after, before, para.n_rec, n)
            step(core, basic.add, mean[at:], in_mean[at:], after, n)
            deviate(after, src[at:], mean[at:], n)
            step(core, basic.mul, after, after, before, n)
            step(core, basic.add, squares[at:], in_squares[at:], after, n)


def _weigh(
    core: Core, weights: LocalTensor, counts: LocalTensor | None, para: WelfordFinalizePara
) -> None:
    """Set each lane to the number of values that it has seen."""
    if counts is not None:
        require_type(core, counts.dtype, (int32,))
        step(core, basic.cast, weights, counts, basic.RoundMode.CAST_RINT, para.ab_length)
        return
    head, tail = para.head_count_length, para.tail_count_length
    if not tail:
        step(core, basic.duplicate, weights, float(para.rn_length), para.ab_length)
        return
    problem = f"has a head of {head} and a tail of {tail} for {para.ab_length} lanes"
    require(core, head + tail == para.ab_length, problem)
    require(core, para.tail_count > 0, "has a tail whose count is 0", "give the tail no length")
    step(core, basic.duplicate, weights, float(para.tail_count), para.ab_length)
    if head:
        step(core, basic.duplicate, weights, float(para.head_count), head)


def _finalize(counts: str) -> Overload:
    floats = ", ".join(f"{x}: Local<float>" for x in ("mean", "variance", "in_mean", "in_squares"))
    return Overload(
        f"<{REUSE}, _config: const WelfordFinalizeConfig & = WFFINALIZE_DEFAULT_CFG>"
        f"({floats}, {counts}temp_buffer?, para)",
        refuses={"config.isCorrection": "the 950's WelfordFinalize with isCorrection"},
    )


@on_host(by_row(partial(workspace_bytes, 2)), max_min())
@declare("WelfordFinalize", _finalize(""), _finalize("counts: Local<int32_t>, "), types=(float32,))
@decoded
def welford_finalize(
    mean: LocalTensor,
    variance: LocalTensor,
    in_mean: LocalTensor,
    in_squares: LocalTensor,
    para: WelfordFinalizePara,
    counts: LocalTensor | None = None,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """One mean and one variance from welford_update's lanes. `counts` says how much each saw."""
    with library_call(welford_finalize, mean, variance, in_mean, in_squares) as core:
        length = para.ab_length
        check_rows(core, in_mean, 1, length, length)
        operands = (mean, 1), (variance, 1), (in_mean, length), (in_squares, length)
        for output in operands[:2]:
            check_apart(core, output, *operands[2:])
        space = Workspace(core, temp_buffer, 2, (1, length, length), *operands)
        weights, terms = space.copies
        for _batch in space:
            _weigh(core, weights.tensor, counts, para)
            means = space.part(in_mean)
            if counts is None and not para.tail_count_length:
                centre = space.average(means, para.ab_rec)
            else:
                centre = space.average(space.apply(basic.mul, terms, means, weights), para.r_rec)
            space.apply(basic.sub, terms, means, space.publish(mean, centre))
            space.apply(basic.mul, terms, terms, terms)
            space.apply(basic.mul, terms, terms, weights)
            space.apply(basic.add, terms, terms, space.part(in_squares))
            space.publish(variance, space.average(terms, para.r_rec))
