"""The elementwise library calls: mathematics and activations."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from operator import index
from typing import Any, NamedTuple, Protocol

from aicore_sim.arch.dtypes import DataType, bfloat16, float16, float32, int16, int32, uint16
from aicore_sim.asc.adv import approximations as f
from aicore_sim.asc.adv.formula import Formula, evaluate, plan
from aicore_sim.asc.adv.library import ANY_COUNT, FLOATS, REUSE, library_call
from aicore_sim.asc.adv.limits import MAY_OVERLAP
from aicore_sim.asc.arguments import require, require_same_type
from aicore_sim.asc.declarations import NAMES, Call, Declared, Overload, declare
from aicore_sim.asc.decode import decoded
from aicore_sim.asc.hosts import SOURCE, USUAL, max_and_min, max_min, on_host, size_factor
from aicore_sim.asc.memory.tensor import LocalTensor
from aicore_sim.asc.vector.reserved import overwrite_reserved

Count = int | LocalTensor | None
Temp = LocalTensor | int | None
"""A count and a temporary buffer come in either order: pyasc's, or that of C++."""


_REUSE = "is_reuse_source=false"
_USE_RESERVED_UB = {"Digamma", "Lgamma", "Power", "Sign"}
"""On a card they use Select, and so the reserved top of UB."""


def _plain(operands: str, count: str = ANY_COUNT) -> str:
    return f"<T, {_REUSE}>(dst, {operands}, temp_buffer?, {count})"


def _configured(operands: str = "src") -> Overload:
    """The overload of a call that has a choice of algorithms on later chips."""
    return Overload(
        f"<T, {_REUSE}, _config: const $nameConfig &...>"
        f"(dst, {operands}, temp_buffer?, {ANY_COUNT})",
        refuses={"((config.algo != $nameAlgo{}) || ...)": "the 950's algorithm for $name"},
    )


_COUNTED = _plain("src", "count")
_GELU = "<T, high_precision=false, high_performance=false>(dst, src, temp_buffer?, count)"
_WITHOUT_SCRATCH = f"<T, {REUSE}>(dst, src, count)"
_CLAMP = _plain("src", "scalar, count")


class Function(NamedTuple):
    formula: Formula
    tensors: int = 1
    scalars: tuple[float, ...] = ()
    """Examples of the arguments that follow the tensors, for sizing scratch space."""
    widens: bool = True
    """Half is computed in float."""
    types: tuple[DataType, ...] = FLOATS

    def work(self, dtype: DataType) -> DataType:
        return float32 if self.widens and dtype in (float16, bfloat16) else dtype


FUNCTIONS: dict[str, Function] = {}
"""By C++ name."""

_USUAL_HOST = [max_min(), size_factor()]
_CONFIG = "const $nameConfig &config"
_CONFIGURED_HOST = [max_min(f"{_CONFIG}, {USUAL}, sizes"), size_factor(f"{_CONFIG}, typeSize")]
_HOSTS = {
    "ClampMax": [max_min(name="GetClampMaxMinTmpSize"), size_factor(stem="Clamp")],
    "Cos": _USUAL_HOST + _CONFIGURED_HOST,
    "Gelu": [max_min(f"{SOURCE}, sizes"), *max_and_min(SOURCE)],
    "Power": [
        max_min(
            "baseShape, shape, isInteger, typeSize, isReuseSource, sizes",
            dims="{std::max(baseShape.GetShapeSize(), shape.GetShapeSize())}",
        ),
        size_factor("isBaseTensor, isExponentTensor, isInteger, typeSize"),
    ],
    "Round": [
        *_USUAL_HOST,
        max_min(f"platform, {USUAL}, sizes"),
        size_factor("platform, typeSize"),
    ],
    "Silu": [max_min(name="GetSiluTmpSize")],
    "Sin": _USUAL_HOST + _CONFIGURED_HOST,
    "SwiGLU": [max_min(f"{SOURCE}, sizes, isReuseSource"), size_factor()],
    "Swish": [max_min(name="GetSwishTmpSize")],
    **{name: [] for name in ("ClampMin", "FasterGelu", "FasterGeluV2")},
}
"""The host functions of the calls that do not have the usual ones."""


def _elementwise(
    name: str, function: Function, *overloads: str | Overload, types: tuple[DataType, ...] = FLOATS
) -> Callable[[Declared], Declared]:
    """Declare a call that evaluates a formula."""
    FUNCTIONS[name] = function._replace(types=types)
    host = on_host(partial(_sizes, name), *_HOSTS.get(name, _USUAL_HOST))
    return lambda call: host(declare(name, *overloads, types=types)(call))


def _sizes(name: str, shape: Sequence[int], itemsize: int) -> tuple[int, int]:
    """What the formula uses, for a call whose sizes on a card are not known."""
    function = FUNCTIONS[name]
    dtype = float32 if itemsize == 4 else function.types[0]
    form = (dtype,) * function.tensors + function.scalars
    plans = [
        plan(function.formula, form, dtype, function.work(dtype), in_place)
        for in_place in (False, name in MAY_OVERLAP)
    ]
    most, least = (max(p.scratch_bytes(n) for p in plans) for n in (max(prod(shape), 1), 1))
    return most, least


def _apply(
    call: Call,
    dst: LocalTensor,
    sources: list[Any],
    count: Count,
    temp: Temp,
    *scalars: Any,
    reuses: bool = False,
    **changes: Any,
) -> None:
    function = FUNCTIONS[NAMES[call]]._replace(**changes)
    with library_call(call, dst, *sources) as core:
        require_same_type(core, dst.dtype, *(source.dtype for source in sources))
        work = function.work(dst.dtype)
        if NAMES[call] in _USE_RESERVED_UB:
            overwrite_reserved(core, operands=[dst, *sources])
        # A card may need less scratch space if it can use the source, or leaves half as it is.
        is_usual = not reuses and (dst.dtype is float32 or changes.get("widens", True))
        evaluate(core, function.formula, work, dst, [*sources, *scalars], count, temp, is_usual)


class Unary(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        count: Count = None,
        temp_buffer: Temp = None,
        is_reuse_source: bool = False,
    ) -> None: ...


class Gelu(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        count: Count = None,
        temp_buffer: Temp = None,
        high_precision: bool = False,
        high_performance: bool = False,
    ) -> None: ...


def _unary(
    name: str, formula: Formula, doc: str, overload: str | Overload = "", widens: bool = True
) -> Unary:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        count: Count = None,
        temp_buffer: Temp = None,
        is_reuse_source: bool = False,
    ) -> None:
        _apply(declared, dst, [src], count, temp_buffer, reuses=is_reuse_source)

    call.__name__ = call.__qualname__ = name.lower()
    call.__doc__ = doc
    function = Function(formula, widens=widens)
    declared = _elementwise(name, function, overload or _plain("src"))(decoded(call))
    return declared


def _gelu(name: str, formula: Formula, doc: str) -> Gelu:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        count: Count = None,
        temp_buffer: Temp = None,
        high_precision: bool = False,
        high_performance: bool = False,
    ) -> None:
        _apply(declared, dst, [src], count, temp_buffer, high_performance, widens=high_precision)

    call.__name__ = call.__qualname__ = formula.__name__
    call.__doc__ = doc
    declared = _elementwise(name, Function(formula), _GELU)(decoded(call))
    return declared


acos = _unary("Acos", f.acos, "The inverse cosine.")
acosh = _unary("Acosh", f.acosh, "The inverse hyperbolic cosine.")
asin = _unary("Asin", f.asin, "The inverse sine.")
asinh = _unary("Asinh", f.asinh, "The inverse hyperbolic sine.")
atan = _unary("Atan", f.atan, "The inverse tangent.", _configured())
atanh = _unary("Atanh", f.atanh, "The inverse hyperbolic tangent.")
ceil = _unary("Ceil", f.ceil, "The nearest whole number at or above src.", _COUNTED)
cos = _unary("Cos", f.cos, "The cosine, for |src| up to 65504.", _configured())
cosh = _unary("Cosh", f.cosh, "The hyperbolic cosine.")
digamma = _unary("Digamma", f.digamma, "The derivative of lgamma.", _COUNTED)
erf = _unary("Erf", f.erf, "The error function.", _configured())
erfc = _unary("Erfc", f.erfc, "1 - erf(src).")
floor = _unary("Floor", f.floor, "The nearest whole number at or below src.", _COUNTED)
frac = _unary("Frac", f.frac, "src - trunc(src).")
lgamma = _unary("Lgamma", f.lgamma, "The logarithm of |gamma(src)|.", _COUNTED)
log = _unary("Log", f.ln, "The natural logarithm.", widens=False)
log2 = _unary("Log2", f.log2, "The logarithm to base 2.")
log10 = _unary("Log10", f.log10, "The logarithm to base 10.")
round = _unary("Round", f.rint, "The nearest whole number, with ties to even.", _COUNTED)
sigmoid = _unary("Sigmoid", f.sigmoid, "1 / (1 + exp(-src)).", widens=False)
sign = _unary("Sign", f.sign, "-1, 0 or 1, as src is negative, zero or positive.")
silu = _unary("Silu", f.swish, "src / (1 + exp(-src)).", _WITHOUT_SCRATCH, widens=False)
sin = _unary("Sin", f.sin, "The sine, for |src| up to 65504.", _configured())
sinh = _unary("Sinh", f.sinh, "The hyperbolic sine.")
tan = _unary("Tan", f.tan, "The tangent, for |src| up to 65504.")
tanh = _unary("Tanh", f.tanh, "The hyperbolic tangent.", _configured())
trunc = _unary("Trunc", f.trunc, "The nearest whole number towards zero.")

gelu = _gelu("Gelu", f.gelu, "GELU, in its tanh approximation.")
faster_gelu = _gelu("FasterGelu", f.faster_gelu, "src / (1 + exp(-1.702 src)).")
faster_gelu_v2 = _gelu("FasterGeluV2", f.faster_gelu_v2, "GELU, with a parabola in place of erf.")


@_elementwise(
    "Exp",
    Function(f.taylor_exp, 1, (10,)),
    f"<T, taylor_expand_level: uint8_t, {_REUSE}>(dst, src, temp_buffer?, count)",
)
@decoded
def exp(
    dst: LocalTensor,
    src: LocalTensor,
    count: int,
    taylor_expand_level: int,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """e to the power src, with a Taylor series for src's fraction unless the level is 0."""
    if taylor_expand_level > 0:
        _apply(
            exp,
            dst,
            [src],
            count,
            temp_buffer,
            min(index(taylor_expand_level), 34),
            reuses=is_reuse_source,
        )
    else:
        _apply(
            exp, dst, [src], count, temp_buffer, formula=f.exp, widens=False, reuses=is_reuse_source
        )


@_elementwise("Swish", Function(f.swish, 1, (1,), widens=False), f"<T, {REUSE}>(...)")
@decoded
def swish(dst: LocalTensor, src: LocalTensor, count: int, scalar: float) -> None:
    """src / (1 + exp(-scalar * src))."""
    _apply(swish, dst, [src], count, None, float(scalar))


@_elementwise("SwiGLU", Function(f.swiglu, 2, (1,)), _plain("src0, src1, scalar: float"))
@decoded
def swiglu(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    scalar: float = 1.0,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """src0 * src1 / (1 + exp(-scalar * src1))."""
    _apply(swiglu, dst, [src0, src1], count, temp_buffer, float(scalar), reuses=is_reuse_source)


@_elementwise("GeGLU", Function(f.geglu, 2), _plain("src0, src1"))
@decoded
def geglu(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """src0 * gelu(src1)."""
    _apply(geglu, dst, [src0, src1], count, temp_buffer, reuses=is_reuse_source)


@_elementwise(
    "ReGlu", Function(f.reglu, 2), _plain("src0, src1", "count"), types=(*FLOATS, bfloat16)
)
@decoded
def reglu(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """src0 * max(src1, 0)."""
    _apply(reglu, dst, [src0, src1], count, temp_buffer, reuses=is_reuse_source)


@_elementwise("Fmod", Function(f.fmod, 2), _configured("src0, src1"))
@decoded
def fmod(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """src0 - trunc(src0 / src1) * src1."""
    _apply(fmod, dst, [src0, src1], count, temp_buffer, reuses=is_reuse_source)


@_elementwise("Xor", Function(f.xor, 2), _plain("src0, src1"), types=(int16, uint16))
@decoded
def xor(
    dst: LocalTensor,
    src0: LocalTensor,
    src1: LocalTensor,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """The bitwise exclusive or."""
    _apply(xor, dst, [src0, src1], count, temp_buffer, reuses=is_reuse_source)


@_elementwise("ClampMax", Function(f.minimum, 1, (1,), widens=False), _CLAMP)
@decoded
def clamp_max(
    dst: LocalTensor,
    src: LocalTensor,
    temp_buffer: LocalTensor | None,
    scalar: float,
    count: int,
    is_reuse_source: bool = False,
) -> None:
    """src, or the scalar where src is above it."""
    _apply(clamp_max, dst, [src], count, temp_buffer, float(scalar), reuses=is_reuse_source)


@_elementwise("ClampMin", Function(f.maximum, 1, (1,), widens=False), _CLAMP)
@decoded
def clamp_min(
    dst: LocalTensor,
    src: LocalTensor,
    temp_buffer: LocalTensor | None,
    scalar: float,
    count: int,
    is_reuse_source: bool = False,
) -> None:
    """src, or the scalar where src is below it."""
    _apply(clamp_min, dst, [src], count, temp_buffer, float(scalar), reuses=is_reuse_source)


@_elementwise(
    "Power",
    Function(f.power, 2),
    _configured("src0, src1"),
    _configured("src0, src1: Scalar<T>"),
    _configured("src0: Scalar<T>, src1"),
    types=(*FLOATS, int32),
)
@decoded
def power(
    dst: LocalTensor,
    src0: LocalTensor | float,
    src1: LocalTensor | float,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """src0 to the power src1. Either may be a scalar."""
    function = FUNCTIONS[NAMES[power]]
    tensors = [source for source in (src0, src1) if isinstance(source, LocalTensor)]
    with library_call(power, dst, *tensors) as core:
        require(core, bool(tensors), "needs a tensor as its base or its exponent")
        require_same_type(core, dst.dtype, *(tensor.dtype for tensor in tensors))
        formula, scalar = (f.integer_power, int) if dst.dtype is int32 else (f.power, float)
        arguments = [a if isinstance(a, LocalTensor) else scalar(a) for a in (src0, src1)]
        is_usual = len(tensors) == 2 and dst.dtype is not int32 and not is_reuse_source
        overwrite_reserved(core, operands=[dst, *tensors])
        work = function.work(dst.dtype)
        evaluate(core, formula, work, dst, arguments, count, temp_buffer, is_usual)


@_elementwise(
    "Axpy",
    Function(f.axpy, 2, (1,)),
    f"<T, U, {_REUSE}>(dst, src: Local<U>, scalar: Scalar<U>, temp_buffer, count)",
)
@decoded
def axpy(
    dst: LocalTensor,
    src: LocalTensor,
    scalar: float,
    count: Count = None,
    temp_buffer: Temp = None,
    is_reuse_source: bool = False,
) -> None:
    """dst + scalar * src, computed in float."""
    with library_call(axpy, dst, src) as core:
        require(core, dst.dtype.size >= src.dtype.size, "cannot add a float src to a half dst")
        formula = f.axpy_in_place if dst.dtype is float32 else f.axpy
        is_usual = dst.dtype is src.dtype and not is_reuse_source
        arguments: list[LocalTensor | float] = [src, dst, float(scalar)]
        evaluate(core, formula, float32, dst, arguments, count, temp_buffer, is_usual)
