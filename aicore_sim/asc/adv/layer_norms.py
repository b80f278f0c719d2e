"""LayerNorm, the calls that are its parts or its variants, and its gradients."""

from dataclasses import dataclass
from functools import partial

from aicore_sim.arch.dtypes import float32
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, fit, step
from aicore_sim.asc.adv.library import (
    BASIC_BLOCK,
    FLOATS,
    REUSE,
    check_apart,
    check_card_scratch,
    library_call,
)
from aicore_sim.asc.adv.rows import Matrix, fold, move
from aicore_sim.asc.adv.shapes import LayerNormTiling
from aicore_sim.asc.adv.workspace import Workspace, lean_bytes, workspace_bytes
from aicore_sim.asc.arguments import require, require_same_type, require_type
from aicore_sim.asc.declarations import Overload, declare, struct
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import USUAL, by_row, fills, max_min, on_host, tiling
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.reserved import overwrite_reserved
from aicore_sim.machine.core import Core

_TWO_COPIES = by_row(partial(workspace_bytes, 2))
_BSH = "leading(shape, 3)"
"""A fourth dimension is the third without its padding."""
_EXTENTS = "{extent(shape, 0), extent(shape, 1), extent(shape, 2), columns_of(shape)}"
_TO_TILE = "shape, scratchSize, typeSize, isReuseSource"
_OPTIONAL = {
    "gamma": "config.isNoGamma ? Object() : to_python(gamma)",
    "beta": "config.isNoBeta ? Object() : to_python(beta)",
}


@tiling("DeepNormTiling", "LayerNormGradTiling", "LayerNormGradBetaTiling")
@dataclass
class NormTiling(LayerNormTiling):
    """The shape [b, s, h], and h without its padding. The scratch space decides the rest."""


@tiling()
@dataclass
class LayerNormSeparateTiling:
    """The shape [a, r] that the host saw. The call takes its shape from LayerNormPara."""

    a_length: int = 0
    r_length: int = 0


@struct("{...}", Overload("{...}", name="NormalizePara"), integer="uint32_t")
@dataclass
class LayerNormPara:
    """`a_length` rows of `r_length` elements, and their stored length if that is greater."""

    a_length: int = 0
    r_length: int = 0
    r_length_with_padding: int = 0


def _shape(core: Core, given: LayerNormTiling, *tensors: LocalTensor) -> tuple[int, int, int]:
    """The rows, and their stored and true lengths, for tensors that must be of one type."""
    require_same_type(core, *(tensor.dtype for tensor in tensors))
    rows, pitch = given.b_length * given.s_length, given.h_length
    shape = rows, pitch, given.original_h_length or pitch
    check_rows(core, tensors[0], *shape)
    return shape


def _centre(space: Workspace, x: Matrix, mean: LocalTensor) -> Matrix:
    """Leave x less its mean in the first copy, and return the variance."""
    work, squares = space.copies
    space.apply(basic.sub, work, x, space.publish(mean, space.average(x)))
    return space.average(space.apply(basic.mul, squares, work, work))


def _rescale(
    space: Workspace, dst: LocalTensor, gamma: LocalTensor | None, beta: LocalTensor | None
) -> None:
    """dst = the first copy * gamma + beta."""
    work, room = space.copies
    if gamma is not None:
        space.apply(basic.mul, work, work, space.weights(gamma, room))
    result = space.part(dst) if dst.dtype is float32 and beta is not None else work
    if beta is not None:
        space.apply(basic.add, result, work, space.weights(beta, room))
    if result is work:
        space.store(dst, work)


@on_host(
    _TWO_COPIES,
    max_min(dims=_BSH),
    fills("Get$nameNDTilingInfo", f"{_TO_TILE}, tiling", "$nameTiling", _EXTENTS),
    fills("Get$nameNDTillingInfo", f"{_TO_TILE}, tiling", "$nameTiling", _EXTENTS),
)
@declare(
    "LayerNorm",
    f"<T, {REUSE}>(dst, mean, variance, src, gamma, beta, temp_buffer?, epsilon, tiling)",
    types=FLOATS,
)
@decoded
def layernorm(
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor,
    beta: LocalTensor,
    epsilon: float,
    tiling: LayerNormTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """(src - mean) / sqrt(variance + epsilon) * gamma + beta along each row."""
    tensors = dst, mean, variance, src, gamma, beta
    with library_call(layernorm, *tensors) as core:
        rows, pitch, _ = shape = _shape(core, tiling, *tensors)
        operands = (dst, rows * pitch), (src, rows * pitch), (gamma, pitch), (beta, pitch)
        for statistic in mean, variance:
            check_apart(core, (statistic, rows), *operands[1:])
        check_card_scratch(core, temp_buffer, pitch, src.dtype.size, lean_bytes(2, pitch))
        overwrite_reserved(core, operands=tensors)
        space = Workspace(core, temp_buffer, 2, shape, *operands, lean=True)
        work = space.copies[0]
        for _batch in space:
            each = space.publish(variance, _centre(space, space.load(src, work), mean))
            space.apply(basic.div, work, work, space.deviation(each, epsilon))
            _rescale(space, dst, gamma, beta)


@on_host(
    _TWO_COPIES,
    max_min(f"{USUAL}, isBasicBlock, sizes"),
    fills(
        "Get$nameTilingInfo",
        "shape, originShape, scratchSize, typeSize, isReuseSource, isBasicBlock, tiling",
        "$nameTiling",
        _EXTENTS.replace("columns_of(shape)", "columns_of(originShape)"),
        dims=_BSH,
    ),
)
@declare(
    "DeepNorm",
    f"<T, {REUSE}, {BASIC_BLOCK}>(dst, mean, variance, src, gx, beta, gamma, temp_buffer?, "
    "alpha, epsilon, tiling: DeepNormTiling)",
    types=FLOATS,
)
@decoded
def deepnorm(
    dst: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gx: LocalTensor,
    beta: LocalTensor,
    gamma: LocalTensor,
    alpha: float,
    epsilon: float,
    tiling: LayerNormTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """layernorm of alpha * src + gx. The vendor calls the third output rstd: it is the variance."""
    tensors = dst, mean, variance, src, gx, beta, gamma
    with library_call(deepnorm, *tensors) as core:
        rows, pitch, _ = shape = _shape(core, tiling, *tensors)
        operands = [(tensor, rows * pitch) for tensor in (dst, src, gx)]
        space = Workspace(core, temp_buffer, 2, shape, *operands, (gamma, pitch), (beta, pitch))
        work, room = space.copies
        for _batch in space:
            x = space.load(src, work)
            step(core, basic.muls, work.tensor, x.tensor, alpha, space.rows * pitch)
            space.apply(basic.add, work, work, space.load(gx, room))
            each = space.publish(variance, _centre(space, work, mean))
            space.apply(basic.div, work, work, space.deviation(each, epsilon))
            _rescale(space, dst, gamma, beta)


def _by_para(
    core: Core,
    dst: LocalTensor,
    src: LocalTensor,
    weights: list[LocalTensor],
    statistics: list[LocalTensor],
    para: LayerNormPara,
    temp: LocalTensor | None,
) -> Workspace:
    """For the calls on [a, r], whose statistics are float and whose weights may be."""
    require_same_type(core, dst.dtype, src.dtype)
    for tensor in statistics:
        require_type(core, tensor.dtype, (float32,))
    precise = all(tensor.dtype.size >= src.dtype.size for tensor in weights)
    require(core, precise, "needs gamma and beta to be at least as precise as src")
    rows, columns = para.a_length, para.r_length
    pitch = para.r_length_with_padding or columns
    check_rows(core, src, rows, pitch, columns)
    operands = [(dst, rows * pitch), (src, rows * pitch), *((each, columns) for each in weights)]
    return Workspace(core, temp, 2, (rows, pitch, columns), *operands, width=columns)


@on_host(
    _TWO_COPIES,
    max_min(f"{USUAL}, isComputeRstd, isOnlyOutput, sizes", call='"$name.rstd"'),
    fills(
        "Get$nameNDTilingInfo",
        f"{_TO_TILE}, isComputeRstd, tiling",
        "LayerNormSeparateTiling",
        "{rows_of(shape), columns_of(shape)}",
    ),
)
@declare(
    "LayerNorm",
    Overload(
        f"<U, T, {REUSE}, _config: const LayerNormConfig & = LNCFG_NORM>"
        "(dst, mean: Local<float>, rstd: Local<float>, src, gamma: Local<U>, beta: Local<U>, "
        "epsilon: float, temp_buffer?, para, _tiling: LayerNormSeparateTiling)",
        refuses={
            "config.isOnlyOutput": "LayerNorm with isOnlyOutput",
            "!config.isOutputRstd": "the 950's LayerNorm that gives the variance",
        },
        gamma=_OPTIONAL["gamma"],
        beta=_OPTIONAL["beta"],
    ),
    types=FLOATS,
)
@decoded
def layernorm_rstd(
    dst: LocalTensor,
    mean: LocalTensor,
    rstd: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor | None,
    beta: LocalTensor | None,
    epsilon: float,
    para: LayerNormPara,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """layernorm on [a, r], which gives the mean and 1 / sqrt(variance + epsilon) in float."""
    weights = [each for each in (gamma, beta) if each is not None]
    with library_call(layernorm_rstd, dst, mean, rstd, src, *weights) as core:
        space = _by_para(core, dst, src, weights, [mean, rstd], para, temp_buffer)
        overwrite_reserved(core, operands=[dst, mean, rstd, src, *weights])
        work = space.copies[0]
        for _batch in space:
            each = space.deviation(_centre(space, space.load(src, work), mean), epsilon)
            space.apply(basic.mul, work, work, space.publish(rstd, space.invert(each)))
            _rescale(space, dst, gamma, beta)


@on_host(
    _TWO_COPIES,
    max_min("shape, gammaTypeSize, typeSize, isReuseSource, isComputeRstd, isOnlyOutput, sizes"),
)
@declare(
    "Normalize",
    Overload(
        f"<U, T, {REUSE}, _config: const NormalizeConfig & = NLCFG_NORM>"
        "(dst, rstd: Local<float>, mean: Local<float>, variance: Local<float>, src, "
        "gamma: Local<U>, beta: Local<U>, temp_buffer?, epsilon: float, para: NormalizePara)",
        refuses={
            "config.isOnlyOutput": "Normalize with isOnlyOutput",
            "config.reducePattern != ReducePattern::AR": "Normalize with the pattern RA",
        },
        gamma=_OPTIONAL["gamma"],
        beta=_OPTIONAL["beta"],
    ),
    types=FLOATS,
)
@decoded
def normalize(
    dst: LocalTensor,
    rstd: LocalTensor,
    mean: LocalTensor,
    variance: LocalTensor,
    src: LocalTensor,
    gamma: LocalTensor | None,
    beta: LocalTensor | None,
    epsilon: float,
    para: LayerNormPara,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """layernorm_rstd, for a mean and a variance that are given."""
    weights = [each for each in (gamma, beta) if each is not None]
    with library_call(normalize, dst, rstd, mean, variance, src, *weights) as core:
        space = _by_para(core, dst, src, weights, [rstd, mean, variance], para, temp_buffer)
        work = space.copies[0]
        for _batch in space:
            space.apply(basic.sub, work, space.load(src, work), space.fetch(mean))
            each = space.invert(space.deviation(space.fetch(variance), epsilon))
            space.apply(basic.mul, work, work, space.publish(rstd, each))
            _rescale(space, dst, gamma, beta)


_GRADIENT_HOST = (
    max_min(dims=_BSH),
    fills("Get$nameNDTilingInfo", f"{_TO_TILE}, tiling", "$nameTiling", _EXTENTS),
)


@on_host(by_row(partial(workspace_bytes, 3)), *_GRADIENT_HOST)
@declare(
    "LayerNormGrad",
    f"<T, {REUSE}>(dx, normalized, dy, src, variance, mean, gamma, temp_buffer?, epsilon, "
    "tiling: LayerNormGradTiling, _shape_info: LayerNormGradShapeInfo = {})",
    types=FLOATS,
)
@decoded
def layernorm_grad(
    dx: LocalTensor,
    normalized: LocalTensor,
    dy: LocalTensor,
    src: LocalTensor,
    variance: LocalTensor,
    mean: LocalTensor,
    gamma: LocalTensor,
    epsilon: float,
    tiling: LayerNormTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """The gradient of layernorm's src, and normalized = (src - mean) / sqrt(variance + epsilon)."""
    tensors = dx, normalized, dy, src, variance, mean, gamma
    with library_call(layernorm_grad, *tensors) as core:
        rows, pitch, _ = shape = _shape(core, tiling, *tensors)
        operands = [(tensor, rows * pitch) for tensor in (dx, normalized, dy, src)]
        space = Workspace(core, temp_buffer, 3, shape, *operands, (gamma, pitch))
        x, grad, room = space.copies
        for _batch in space:
            space.apply(basic.sub, x, space.load(src, x), space.fetch(mean))
            space.apply(basic.mul, grad, space.load(dy, grad), space.weights(gamma, room))
            deviation = space.deviation(space.fetch(variance), epsilon)
            space.apply(basic.div, x, x, deviation)
            space.apply(basic.div, grad, grad, deviation)
            # The gradient loses its part along the normalized row, and then its mean.
            along = space.average(space.apply(basic.mul, room, grad, x))
            space.apply(basic.sub, grad, grad, space.apply(basic.mul, room, x, along))
            space.store(dx, space.apply(basic.sub, grad, grad, space.average(grad)))
            space.store(normalized, x)


def _beta_bytes(columns: int, itemsize: int, rows: int) -> int:
    """The two sums, the products, and for half dy in float."""
    return 4 * columns * (2 + rows * (2 if itemsize == 2 else 1))


@on_host(by_row(_beta_bytes), *_GRADIENT_HOST)
@declare(
    "LayerNormGradBeta",
    f"<T, {REUSE}>(dgamma, dbeta, normalized, dy, temp_buffer?, tiling: LayerNormGradBetaTiling)",
    types=FLOATS,
)
@decoded
def layernorm_grad_beta(
    dgamma: LocalTensor,
    dbeta: LocalTensor,
    normalized: LocalTensor,
    dy: LocalTensor,
    tiling: LayerNormTiling,
    temp_buffer: LocalTensor | None = None,
) -> None:
    """The gradients of layernorm's gamma and beta: the column sums of dy * normalized and of dy."""
    tensors = dgamma, dbeta, normalized, dy
    with library_call(layernorm_grad_beta, *tensors) as core:
        rows, pitch, _ = _shape(core, tiling, *tensors)
        operands = (dgamma, pitch), (dbeta, pitch), (normalized, rows * pitch), (dy, rows * pitch)
        need = partial(_beta_bytes, pitch, dy.dtype.size)
        scratch, batch = fit(core, temp_buffer, need, rows, *operands)
        sums, work = scratch.take(float32, 2 * pitch), scratch.take(float32, batch * pitch)
        widened = None if dy.dtype is float32 else scratch.take(float32, batch * pitch)
        step(core, basic.duplicate, sums, 0.0, 2 * pitch)
        for first, m in batches(rows, batch):
            x, grad = normalized[first * pitch :], dy[first * pitch :]
            if widened is not None:
                move(core, Matrix(work, pitch), Matrix(x, pitch), m, pitch)
                move(core, Matrix(widened, pitch), Matrix(grad, pitch), m, pitch)
                x, grad = work, widened
            step(core, basic.mul, work, x, grad, m * pitch)
            for total, terms in ((sums, work), (sums[pitch:], grad)):
                folded = fold(core, basic.add, work, Matrix(terms, pitch), m)
                step(core, basic.add, total, total, folded.tensor, pitch)
        for output, total in ((dgamma, sums), (dbeta, sums[pitch:])):
            move(core, Matrix(output, pitch), Matrix(total, pitch), 1, pitch)
