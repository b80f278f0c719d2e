"""The library's formulas, in the operations that the Vector unit has.

A choice between two values is made with a mask of sign bits. Compare and Select would work on
whole repeats and overwrite the top of UB, which the scratch space may include.
"""

import math
from collections.abc import Sequence

import numpy as np

from aicore_sim.asc import basic
from aicore_sim.asc.adv.formula import Term, constant

_LARGEST = float(np.finfo(np.float32).max)
_SQUARABLE = 2.0**30
_PI_PARTS = (201 / 2**6, 253 / 2**18, 170 / 2**26, 136 / 2**36)
"""Eight bits each, so that their products with a count of half turns are exact."""

# Abramowitz and Stegun, Handbook of Mathematical Functions, 4.4.49.
_ATAN = (
    *(1, -0.3333314528, 0.1999355085, -0.1420889944, 0.1065626393),
    *(-0.0752896400, 0.0429096138, -0.0161657367, 0.0028662257),
)
# The rational fit on [-4, 4] that Eigen and XLA use.
_ERF_ABOVE = (
    *(1.60960333e-2, 2.95459981e-3, 7.34990630e-4, 5.69250639e-5),
    *(2.10102402e-6, -2.77068142e-8, 2.72614226e-10),
)
_ERF_BELOW = (1.42647391e-2, 7.37332917e-3, 1.68282697e-3, 2.13374055e-4, 1.45660718e-5)
# The Chebyshev fit of Press et al., Numerical Recipes, 6.2.
_ERFC = (
    *(-1.26551223, 1.00002368, 0.37409196, 0.09678418, -0.18628806),
    *(0.27886807, -1.13520398, 1.48851587, -0.82215223, 0.17087277),
)
_SINH = [1 / math.factorial(2 * n + 1) for n in range(7)]
_SIN = [(-1) ** n * term for n, term in enumerate(_SINH)]


def exp(x: Term) -> Term:
    return Term("exp", x)


def ln(x: Term) -> Term:
    return Term("ln", x)


def sqrt(x: Term) -> Term:
    return Term("sqrt", x)


def minimum(x: Term, limit: Term | float) -> Term:
    return Term("min" if isinstance(limit, Term) else "mins", x, limit)


def maximum(x: Term, limit: Term | float) -> Term:
    return Term("max" if isinstance(limit, Term) else "maxs", x, limit)


def _within(x: Term, limit: float) -> Term:
    return maximum(minimum(x, limit), -limit)


def _square(x: Term) -> Term:
    return x * x


def _polynomial(x: Term, coefficients: Sequence[float]) -> Term:
    """By Horner's rule, with the constant term given first."""
    total = x * coefficients[-1] + coefficients[-2]
    for coefficient in reversed(coefficients[:-2]):
        total = total * x + coefficient
    return total


def _negative(x: Term) -> Term:
    return x >> 31


def _smaller(x: Term, limit: float) -> Term:
    """Ones where |x| < limit. Magnitudes order as their bits do, with NaN last."""
    bits = int(np.float32(limit).view(np.int32))
    return _negative(Term("adds", abs(x), -bits, view=basic.int32))


def _zero(x: Term) -> Term:
    return _smaller(x, 2.0**-149)


def _where(mask: Term, chosen: Term, otherwise: Term) -> Term:
    return (chosen & mask) | (otherwise & ~mask)


def _signed(magnitude: Term, like: Term) -> Term:
    return magnitude | (_negative(like) << 31)


def floor(x: Term) -> Term:
    return Term("cast", x, basic.RoundMode.CAST_FLOOR)


def ceil(x: Term) -> Term:
    return Term("cast", x, basic.RoundMode.CAST_CEIL)


def rint(x: Term) -> Term:
    return Term("cast", x, basic.RoundMode.CAST_RINT)


def trunc(x: Term) -> Term:
    return Term("cast", x, basic.RoundMode.CAST_TRUNC)


def frac(x: Term) -> Term:
    return x - trunc(x)


def fmod(x: Term, y: Term) -> Term:
    """As on a card, an infinite y gives NaN."""
    return x - trunc(x / y) * y


def sign(x: Term) -> Term:
    """Two steps carry even the smallest subnormal past 1 without overflowing. NaN gives 0."""
    unit = _within(_within(_within(x, 1) * 2.0**75, 1) * 2.0**75, 1)
    return (unit & _smaller(unit, 2)) + 0.0


def xor(x: Term, y: Term) -> Term:
    return (x | y) & ~(x & y)


def axpy(x: Term, y: Term, scalar: float) -> Term:
    return x * scalar + y


def axpy_in_place(x: Term, y: Term, scalar: float) -> Term:
    """For a y that is the destination and needs no cast. It takes no scratch space."""
    return Term("axpy", y, x, scalar)


def taylor_exp(x: Term, level: int) -> Term:
    """As on a card, an infinite x has no fraction, and gives NaN."""
    whole = floor(x)
    return exp(whole) * _polynomial(x - whole, [1 / math.factorial(n) for n in range(level + 1)])


def log2(x: Term) -> Term:
    return ln(x) * math.log2(math.e)


def log10(x: Term) -> Term:
    return ln(x) * math.log10(math.e)


def power(base: Term | float, exponent: Term | float) -> Term:
    x, y = (v if isinstance(v, Term) else constant(v) for v in (base, exponent))
    log = ln(abs(x))
    magnitude = exp((y * log) & ~(_zero(y) | _zero(log)))
    bounded = _within(y, 2.0**24)  # every larger float is even
    whole = _zero(frac(bounded))
    odd = whole & ~_zero(frac(bounded * 0.5))
    undefined = _negative(x) & ~whole & _smaller(log, math.inf)
    return _signed(magnitude, x & odd) | undefined


def integer_power(base: Term | int, exponent: Term | int) -> Term:
    """By repeated squaring, which wraps as the chip's integers do."""
    x = base if isinstance(base, Term) else constant(base)
    product = x * 0 + 1
    for bit in range(32):
        if isinstance(exponent, Term):
            product = product * (((x - 1) & _negative(exponent << 31 - bit)) + 1)
        elif exponent >> bit & 1:
            product = product * x
        x = x * x
    return product


def sigmoid(x: Term) -> Term:
    return 1 / (exp(-x) + 1)


def swish(x: Term, beta: float = 1) -> Term:
    return x / (exp(x * -beta) + 1)


def swiglu(x: Term, gate: Term, beta: float) -> Term:
    return x * swish(gate, beta)


def _gate(x: Term, y: Term, coarse: bool) -> Term:
    """x * sigmoid(y), with no exponent above 0."""
    above, below = exp(minimum(y, 0)) * x, exp(-abs(y)) + 1
    return above * Term("reciprocal", below) if coarse else above / below


def gelu(x: Term, coarse: bool = False) -> Term:
    return _gate(x, (x * x * x * 0.044715 + x) * math.sqrt(8 / math.pi), coarse)


def faster_gelu(x: Term, coarse: bool = False) -> Term:
    """Its page gives it in this short form. A very negative x overflows exp, and gives 0."""
    below = exp(x * -1.702) + 1
    return x * Term("reciprocal", below) if coarse else x / below


def faster_gelu_v2(x: Term, coarse: bool = False) -> Term:
    """It has no division to make coarse."""
    bend = _square(minimum(abs(x) * 0.7071, 1.769) - 1.769) * -0.1444 + 0.5
    return bend * abs(x) + x * 0.5


def geglu(x: Term, gate: Term) -> Term:
    """Each step needs only the one before and the sources, so float takes no scratch space."""
    inner = (gate * gate * 0.044715 + 1) * gate * -math.sqrt(8 / math.pi)
    return x * (gate / (exp(inner) + 1))


def reglu(x: Term, gate: Term) -> Term:
    return x * maximum(gate, 0)


def tanh(x: Term) -> Term:
    grown = exp(_within(x, 8.8) * 2)
    return (grown - 1) / (grown + 1)


def erf(x: Term) -> Term:
    x = _within(x, 4)
    square = x * x
    return _within(_polynomial(square, _ERF_ABOVE) * x / _polynomial(square, _ERF_BELOW), 1)


def erfc(x: Term) -> Term:
    t = 1 / (abs(x) * 0.5 + 1)
    tail = exp(_polynomial(t, _ERFC)) * t * exp(-(x * x))
    return _where(_negative(x), 2 - tail, tail)


def _sine(x: Term, shift: float) -> Term:
    """sin(x + shift * pi), from the nearest of its zeros."""
    turns = rint(x * (1 / math.pi) + shift)
    zero = turns - shift if shift else turns
    rest = math.pi
    for part in _PI_PARTS:
        x, rest = x - zero * part, rest - part
    # Far outside the documented range the reduction fails, and the limit keeps the result small.
    x = _within(x - zero * rest, 2) * (abs(frac(turns * 0.5)) * -4 + 1)
    return _polynomial(x * x, _SIN) * x


def sin(x: Term) -> Term:
    return _sine(x, 0)


def cos(x: Term) -> Term:
    return _sine(x, 0.5)


def tan(x: Term) -> Term:
    return sin(x) / cos(x)


def _angle(y: Term, x: Term | float) -> Term:
    """Of a point in the first quadrant."""
    slope = minimum(y, x) / maximum(y, x)
    angle = _polynomial(slope * slope, _ATAN) * slope
    return _where(_negative(y - x), angle, math.pi / 2 - angle)


def atan(x: Term) -> Term:
    return _signed(_angle(abs(x), 1), x)


def asin(x: Term) -> Term:
    return _signed(_angle(abs(x), sqrt((1 - x) * (x + 1))), x)


def acos(x: Term) -> Term:
    return _angle(sqrt(1 - x), sqrt(x + 1)) * 2


def _exponentials(x: Term) -> tuple[Term, Term]:
    """Half of e^|x| and of e^-|x|. The first is finite wherever cosh is."""
    root = exp(abs(x) * 0.5)
    rising = root * 0.5 * root
    return rising, 0.25 / rising


def cosh(x: Term) -> Term:
    rising, falling = _exponentials(x)
    return rising + falling


def sinh(x: Term) -> Term:
    rising, falling = _exponentials(x)
    return _where(_smaller(x, 1), _polynomial(x * x, _SINH) * x, _signed(rising - falling, x))


def _log1p(x: Term) -> Term:
    s = x / (x + 2)
    series = _polynomial(s * s, [2 / n for n in (1, 3, 5, 7, 9)]) * s
    return _where(_smaller(x, 0.5), series, ln(x + 1))


def _log_excess(x: Term) -> Term:
    """What acosh gains beyond the largest argument that it squares."""
    return ln(maximum(x * (1 / _SQUARABLE), 1))


def asinh(x: Term) -> Term:
    """As on a card, it is NaN once the square overflows."""
    a = abs(x)
    square = a * a
    return _signed(_log1p(square / (sqrt(square + 1) + 1) + a), x)


def acosh(x: Term) -> Term:
    t = minimum(x, _SQUARABLE) - 1
    return _log1p(sqrt(t) * sqrt(t + 2) + t) + _log_excess(x)


def atanh(x: Term) -> Term:
    return _signed(_log1p(abs(x) * 2 / (1 - abs(x))) * 0.5, x)


def _half_turns(a: Term) -> tuple[Term, Term]:
    """How far `a` is from the nearest whole number, and the sine of pi times that."""
    bounded = minimum(a, 2.0**24)
    rest = bounded - rint(bounded)
    return rest, _sine_of_half_turns(rest)


def _sine_of_half_turns(turns: Term) -> Term:
    angle = turns * math.pi
    return _polynomial(angle * angle, _SIN) * angle


def lgamma(x: Term) -> Term:
    """Stirling's series at |x| + 4, brought back by the recurrence, and reflected if x < 0."""
    a = abs(x)
    z = a + 4
    step, log = 1 / z, ln(z)
    series = _polynomial(step * step, (1 / 12, -1 / 360, 1 / 1260)) * step
    skipped = ln((1 - step) * (1 - step * 2) * (1 - step * 3))
    of_next = a * (log - 1) + (log * 0.5 + (series - skipped + (math.log(2 * math.pi) / 2 - 4)))
    reflected = math.log(math.pi) - ln(abs(_half_turns(a)[1])) - minimum(of_next, _LARGEST)
    return _where(_negative(x), reflected, of_next - ln(minimum(a, _LARGEST)))


def digamma(x: Term) -> Term:
    """The derivative of each step of lgamma. It is NaN at the negative whole numbers."""
    a = abs(x)
    step = 1 / (a + 4)
    square = step * step
    series = _polynomial(square, (1 / 12, -1 / 120, 1 / 252, -1 / 240)) * square + step * 0.5
    of_next = ln(a + 4) - series - 1 / (a + 3) - 1 / (a + 2) - 1 / (a + 1)
    rest, sine = _half_turns(a)
    cotangent = _sine_of_half_turns(0.5 - abs(rest)) / sine
    pole = _zero(rest) & ~_zero(a)
    return of_next + _where(_negative(x), (cotangent * math.pi) | pole, -1 / a)
