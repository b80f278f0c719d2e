"""SoftMax and its relatives. A row's sum or maximum is stored as a block full of that value."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from math import log, prod
from typing import NamedTuple

from aicore_sim.arch.dtypes import float16, float32, uint16, uint32
from aicore_sim.arch.language import BLOCK, round_up
from aicore_sim.asc import basic
from aicore_sim.asc.adv.batches import batches, check_rows, convert, fit, step
from aicore_sim.asc.adv.hosts import (
    SOURCE,
    HostFunction,
    Sizes,
    by_row,
    fills,
    max_and_min,
    on_host,
)
from aicore_sim.asc.adv.library import BASIC_BLOCK, FLOATS, REUSE, barrier, library_call
from aicore_sim.asc.adv.matrices import softmax_bytes, sum_bytes
from aicore_sim.asc.adv.rows import Matrix, combine, copy, reduce, spread
from aicore_sim.asc.adv.shapes import SoftMaxShapeInfo, SoftmaxTiling
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import (
    NAMES,
    Call,
    Overload,
    declare,
)
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.base.errors import NotSimulatedError
from aicore_sim.machine.core import Core

_SPARE = {"SoftmaxFlashV2": (0, BLOCK), "SoftmaxGrad": (2, 0), "SoftmaxGradFront": (2, 0)}
"""What a call needs for each row beyond SoftMax's scratch space: rows of float, and bytes."""

_NZ = "_is_data_format_nz: bool = false"
_CONFIG = "_config: const SoftmaxConfig & = SOFTMAX_DEFAULT_CFG"
_OPTIONS = f"{REUSE}, {BASIC_BLOCK}, {_NZ}, {_CONFIG}"
_STATISTICS = "sum: Local<U>, max: Local<U>"
_TILED = "temp_buffer?, tiling: SoftMaxTiling, shape_info={}"
_TILING = 'call<Object>({}, "adv.SoftmaxTiling", tiling.srcM, tiling.srcK)'
_FLASH = "isUpdate, isBasicBlock = false, isFlashOutputBrc = false"
_ONLY_ND = {"isDataFormatNz": "SoftMax in the NZ format"}
_ONLY_NORMAL = _ONLY_ND | {
    "config.mode != SoftmaxMode::SOFTMAX_NORMAL": "SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC"
}
_WITH_STATISTICS = Overload(
    f"<T, {_OPTIONS}, U>(dst, {_STATISTICS}, src, {_TILED})", refuses=_ONLY_NORMAL, tiling=_TILING
)


def family_bytes(name: str, columns: int, itemsize: int, rows: int) -> int:
    copies, extra = _SPARE.get(name, (0, 0))
    return softmax_bytes(columns, itemsize, rows) + rows * (copies * columns * 4 + extra)


def family_sizes(name: str) -> Sizes:
    return by_row(partial(family_bytes, name))


def tiling_function(stem: str, parameters: str, struct: str = "SoftMaxTiling") -> HostFunction:
    value = "softmax_tiling(rows_of(shape), columns_of(shape), typeSize)"
    return fills(f"{stem}TilingFunc", f"{SOURCE}, {parameters}", struct, value)


def _shape(
    src: LocalTensor, tiling: SoftmaxTiling | None, given: SoftMaxShapeInfo | None
) -> tuple[int, int, int]:
    if given and given.src_m:
        return given.src_m, given.src_k, given.ori_src_k or given.src_k
    carried = src.get_shape_info()
    if carried.dims:
        return (
            prod(carried.dims[:-1]),
            carried.dims[-1],
            (carried.original_dims or carried.dims)[-1],
        )
    return (tiling.src_m, tiling.src_k, tiling.src_k) if tiling else (0, 0, 0)


def _publish(core: Core, output: LocalTensor | None, first: int, blocks: Matrix, rows: int) -> None:
    """Fill a block of SoftMax's sum or max for each row."""
    if output is None:
        return
    lanes = BLOCK // output.dtype.size
    output = output[first * lanes :]
    if output.dtype is float32:
        copy(core, Matrix(output, lanes), blocks, rows, lanes)
    else:
        strides = basic.UnaryRepeatParams(1, 0, 1, 1)
        step(
            core, basic.cast, output, blocks.tensor, basic.RoundMode.CAST_NONE, lanes, rows, strides
        )


class _Batch(NamedTuple):
    """Some rows in float. `y` is where their result goes, and may be `x`."""

    core: Core
    first: int
    rows: int
    columns: int
    x: Matrix
    y: Matrix
    values: LocalTensor
    blocks: LocalTensor
    partials: LocalTensor
    spare: LocalTensor

    @property
    def size(self) -> int:
        return self.rows * self.x.pitch

    def total(self, matrix: Matrix, kind: str = "sum") -> Matrix:
        reduce(self.core, self.values, matrix, self.rows, self.columns, self.partials, kind)
        return spread(self.core, self.blocks, self.values, self.rows)

    def exponentiate(self, largest: Matrix) -> None:
        combine(self.core, basic.sub, self.y, self.x, largest, self.rows, self.x.pitch)
        step(self.core, basic.exp, self.y.tensor, self.y.tensor, self.size)

    def divide(self, sums: Matrix) -> None:
        combine(self.core, basic.div, self.y, self.y, sums, self.rows, self.x.pitch)

    def publish(self, output: LocalTensor | None, blocks: Matrix) -> Matrix:
        _publish(self.core, output, self.first, blocks, self.rows)
        return blocks

    def fetch(self, blocks: LocalTensor, given: LocalTensor) -> Matrix:
        """An earlier call's sums or maxima, in float."""
        given = given[self.first * BLOCK // given.dtype.size :]
        if given.dtype is float32:
            copy(self.core, Matrix(blocks, 8), Matrix(given, 8), self.rows, 8)
        else:
            form = 8, self.rows, basic.UnaryRepeatParams(1, 1, 1, 1)
            step(self.core, basic.cast, blocks, given, basic.RoundMode.CAST_NONE, *form)
        return Matrix(blocks, 8, spread=True)


@contextmanager
def _in_batches(
    call: Call,
    dst: LocalTensor | None,
    src: LocalTensor,
    others: tuple[LocalTensor | None, ...],
    shape: tuple[int, int, int],
    temp: LocalTensor | None,
) -> Iterator[Iterator[_Batch]]:
    """Half is widened before each batch, and narrowed into `dst` after it."""
    tensors = [tensor for tensor in (dst, src, *others) if tensor is not None]
    with library_call(call, *tensors) as core:
        result = src if dst is None else dst
        require_same_type(core, result.dtype, src.dtype)
        rows, pitch, columns = shape
        require(
            core, pitch != 0, "is given no shape", "pass shape_info=SoftMaxShapeInfo(m, k, m, k)"
        )
        check_rows(core, src, rows, pitch, columns)
        need = partial(family_bytes, NAMES[call], pitch, src.dtype.size)
        scratch, batch = fit(core, temp, need, rows, (result, rows * pitch), (src, rows * pitch))
        widened = scratch.take(float32, batch * pitch) if src.dtype is float16 else None
        values, blocks = scratch.take(float32, batch), scratch.take(float32, round_up(batch, 8) * 8)
        partials = scratch.take(float32, sum_bytes(pitch, 4, batch) // 4)
        spare = scratch.take(
            float32, (need(batch) - softmax_bytes(pitch, src.dtype.size, batch)) // 4
        )

        def each() -> Iterator[_Batch]:
            for first, m in batches(rows, batch):
                x, y = src[first * pitch :], result[first * pitch :]
                if widened is not None:
                    convert(core, widened, x, m * pitch)
                pair = (Matrix(t if widened is None else widened, pitch) for t in (x, y))
                yield _Batch(
                    core, first, m, columns, next(pair), next(pair), values, blocks, partials, spare
                )
                if widened is not None and dst is not None:
                    convert(core, y, widened, m * pitch)

        yield each()


@on_host(
    family_sizes("SoftMax"),
    *max_and_min(),
    tiling_function("SoftMax", "scratchSize, tiling"),
    HostFunction(
        "bool",
        "IsBasicBlockInSoftMax",
        "tiling, typeSize = 2",
        "auto fields = tiling.get();\n"
        "return fields.srcM % 8 == 0 && fields.srcK % 64 == 0 && fields.srcK < 2048;",
        "SoftMaxTiling",
    ),
)
@declare(
    "SoftMax",
    _WITH_STATISTICS,
    Overload(f"<T, {REUSE}, {BASIC_BLOCK}, {_CONFIG}>(dst, src, {_TILED})", tiling=_TILING),
    types=FLOATS,
)
@decoded
def softmax(
    dst: LocalTensor,
    sum: LocalTensor | None,
    max: LocalTensor | None,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    reuse_source: bool = False,
    basic_block: bool = False,
    data_format_nz: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """exp(src - max) / sum along each row. sum and max get a block a row, unless they are None.

    The shape is that of `shape_info`, or else src's own, or else the tiling's.
    """
    if data_format_nz:
        raise NotSimulatedError("SoftMax in the NZ format is not simulated")
    shape = _shape(src, tiling, shape_info)
    with _in_batches(softmax, dst, src, (sum, max), shape, temp_buffer) as parts:
        for part in parts:
            part.exponentiate(part.publish(max, part.total(part.x, "max")))
            part.divide(part.publish(sum, part.total(part.y)))


@on_host(
    family_sizes("LogSoftMax"),
    *max_and_min(),
    tiling_function("LogSoftMax", "scratchSize, tiling", "LogSoftMaxTiling"),
)
@declare(
    "LogSoftMax",
    Overload(
        f"<T, {REUSE}, {_NZ}>"
        "(dst, sum, max, src, temp_buffer, tiling: LogSoftMaxTiling, shape_info={})",
        body='if (isDataFormatNz) not_simulated(here, "LogSoftMax in the NZ format");\n$call;',
        tiling=_TILING,
    ),
    types=FLOATS,
)
@decoded
def log_softmax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """The logarithm of softmax, to base 10 as on a card."""
    shape = _shape(src, tiling, shape_info)
    with _in_batches(log_softmax, dst, src, (sum, max), shape, temp_buffer) as parts:
        for part in parts:
            part.exponentiate(part.publish(max, part.total(part.x, "max")))
            part.divide(part.publish(sum, part.total(part.y)))
            y = part.y.tensor
            step(part.core, basic.ln, y, y, part.size)
            step(part.core, basic.muls, y, y, 1 / log(10), part.size)


@declare("SimpleSoftMax", _WITH_STATISTICS, types=FLOATS)
@decoded
def simple_softmax(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """exp(src - max) / sum along each row, for a sum and a max that are given."""
    shape = _shape(src, tiling, shape_info)
    with _in_batches(simple_softmax, dst, src, (sum, max), shape, temp_buffer) as parts:
        for part in parts:
            part.exponentiate(part.fetch(part.blocks, max))
            part.divide(part.fetch(part.blocks, sum))


@on_host(
    family_sizes("SoftmaxFlashV2"),
    *max_and_min(f"{SOURCE}, sumTypeSize, {_FLASH}", "SoftMaxFlashV2"),
    tiling_function("SoftMaxFlashV2", f"sumTypeSize, scratchSize, tiling, {_FLASH}"),
)
@declare(
    "SoftmaxFlashV2",
    Overload(
        f"<T, is_update=false, {_OPTIONS}, U>"
        f"(dst, {_STATISTICS}, src, exp_max, in_sum: Local<U>, in_max: Local<U>, {_TILED})",
        refuses=_ONLY_NORMAL,
        tiling=_TILING,
    ),
    Overload(
        f"<T, is_update=false, {_OPTIONS}>"
        f"(dst, _reduce_max: Local<T>, sum, max, src, exp_max, in_sum, in_max, {_TILED})",
        body='AICORE_SIM_REFUSE(T, "SoftmaxFlashV2 with outReduceMax");',
    ),
    types=FLOATS,
)
@decoded
def softmax_flash_v2(
    dst: LocalTensor,
    sum: LocalTensor,
    max: LocalTensor,
    src: LocalTensor,
    exp_max: LocalTensor,
    in_sum: LocalTensor,
    in_max: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    is_update: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """exp(src - max) and its sum along each row, carrying on from in_sum and in_max if `is_update`.

    exp_max then gets exp(in_max - max), the factor that corrects earlier results.
    """
    others = (sum, max, exp_max, in_sum, in_max) if is_update else (sum, max)
    shape = _shape(src, tiling, shape_info)
    with _in_batches(softmax_flash_v2, dst, src, others, shape, temp_buffer) as parts:
        for part in parts:
            core, new, old, lanes = part.core, part.blocks, part.spare, part.rows * 8
            largest = part.total(part.x, "max")
            if is_update:
                factors = part.fetch(old, in_max)
                step(core, basic.max, new, new, old, lanes)
                step(core, basic.sub, old, old, new, lanes)
                step(core, basic.exp, old, old, lanes)
                part.publish(exp_max, factors)
            part.exponentiate(part.publish(max, largest))
            if is_update:
                step(core, basic.mul, old, old, part.fetch(new, in_sum).tensor, lanes)
            sums = part.total(part.y)
            if is_update:
                step(core, basic.add, new, new, old, lanes)
            part.publish(sum, sums)


def _gradient(
    call: Call,
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    is_front: bool,
    shape: tuple[int, int, int],
    temp: LocalTensor | None,
) -> None:
    with _in_batches(call, None if is_front else dst, src, (dst, grad), shape, temp) as parts:
        for part in parts:
            core, pitch, count = part.core, part.x.pitch, part.size
            require_same_type(core, dst.dtype, grad.dtype, src.dtype)
            work, given = Matrix(part.spare, pitch), grad[part.first * pitch :]
            if grad.dtype is float16:
                convert(core, part.spare[count:], given, count)
                given = part.spare[count:]
            step(core, basic.mul, work.tensor, given, part.x.tensor, count)
            sums = part.total(work)
            if is_front:
                part.publish(dst, sums)
            else:
                combine(core, basic.sub, work, Matrix(given, pitch), sums, part.rows, pitch)
                step(core, basic.mul, part.y.tensor, work.tensor, part.x.tensor, count)


@on_host(
    family_sizes("SoftmaxGrad"),
    *max_and_min(f"{SOURCE}, isFront, isReuseSource", "SoftMaxGrad"),
    tiling_function("SoftMaxGrad", "scratchSize, tiling, isFront = false"),
)
@declare(
    "SoftmaxGrad",
    Overload(
        f"<T, {REUSE}, {_NZ}>"
        "(dst, grad, src, temp_buffer?, tiling: SoftMaxTiling, is_front=false, shape_info={})",
        refuses=_ONLY_ND,
        tiling=_TILING,
    ),
    types=FLOATS,
)
@decoded
def softmax_grad(
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    is_front: bool = False,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """(grad - sum(grad * src)) * src along each row; with `is_front`, only that sum."""
    _gradient(softmax_grad, dst, grad, src, is_front, _shape(src, tiling, shape_info), temp_buffer)


@declare(
    "SoftmaxGradFront",
    Overload(
        f"<T, {BASIC_BLOCK}, {_NZ}>(dst, grad, src, {_TILED})", refuses=_ONLY_ND, tiling=_TILING
    ),
    types=FLOATS,
)
@decoded
def softmax_grad_front(
    dst: LocalTensor,
    grad: LocalTensor,
    src: LocalTensor,
    tiling: SoftmaxTiling | None = None,
    temp_buffer: LocalTensor | None = None,
    *,
    shape_info: SoftMaxShapeInfo | None = None,
) -> None:
    """sum(grad * src) along each row, as a block a row."""
    shape = _shape(src, tiling, shape_info)
    _gradient(softmax_grad_front, dst, grad, src, True, shape, temp_buffer)


@declare(
    "AdjustSoftMaxRes",
    Overload(
        f"<T, U, {_NZ}, step_size_mode: uint8_t = 0>"
        "(result, max: Local<U>, from_bits: uint32_t, to, shape_info)",
        refuses=_ONLY_ND,
    ),
    types=FLOATS,
)
def adjust_softmax_res(
    result: LocalTensor,
    max: LocalTensor,
    from_bits: int,
    to: float,
    shape_info: SoftMaxShapeInfo,
    step_size_mode: int = 0,
) -> bool:
    """Fill with `to` each row whose max has the bits `from_bits`, and say whether there was one."""
    with library_call(adjust_softmax_res, result, max) as core:
        rows, pitch = shape_info.src_m, shape_info.src_k
        check_rows(core, result, rows, pitch, pitch)
        bits = max.reinterpret_cast(uint32 if max.dtype is float32 else uint16)
        stride = step_size_mode or BLOCK // max.dtype.size
        wanted = from_bits % (1 << max.dtype.bits)
        core.handshake("V_S")
        found = [row for row in range(rows) if bits.get_value(row * stride) == wanted]
        core.handshake("S_V")
        for row in found:
            basic.duplicate(result[row * pitch :], to, pitch)
        barrier(core)
    return bool(found)
