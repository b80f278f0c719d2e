"""Scalar's bit and rounding helpers. Values are 64 bits wide."""

from aicore_sim.asc.declarations import declare, public

_BITS = 64
_ALL = (1 << _BITS) - 1


@declare("ScalarGetCountOfValue", "<count_value: int>(value_in: uint64_t)", also="GetBitCount")
def scalar_get_count_of_value(value_in: int, count_value: int) -> int:
    """How many bits equal `count_value`."""
    return _where(value_in, count_value).bit_count()


@declare("ScalarGetSFFValue", "<count_value: int>(value_in: uint64_t)", also="GetSFFValue")
def scalar_get_sff_value(value_in: int, count_value: int) -> int:
    """The position of the lowest bit that equals `count_value`, or -1."""
    bits = _where(value_in, count_value)
    return (bits & -bits).bit_length() - 1


@declare("ScalarCountLeadingZero", "(value_in: uint64_t)", also="CountLeadingZero")
def scalar_count_leading_zero(value_in: int) -> int:
    """How many of the highest bits are 0."""
    return _BITS - _where(value_in, 1).bit_length()


@declare("CountBitsCntSameAsSignBit")
def count_bits_cnt_same_as_sign_bit(value_in: int) -> int:
    """How many bits below the sign bit equal it; -1 when all do."""
    differing = _where(value_in, 1 - (int(value_in) >> _BITS - 1 & 1))
    return _BITS - 1 - differing.bit_length() if differing else -1


@public
def ceildiv(
    lhs: int | None = None, rhs: int | None = None, *, x: int | None = None, y: int | None = None
) -> int:
    """The quotient, rounded up. pyasc names the operands `x` and `y`."""
    lhs, rhs = x if lhs is None else lhs, y if rhs is None else rhs
    if lhs is None or rhs is None:
        raise TypeError("ceildiv takes a dividend and a divisor")
    return -(-lhs // rhs)


@public
def align_up(value: int, unit: int) -> int:
    """The next multiple of `unit`."""
    return ceildiv(value, unit) * unit


def _where(value: int, bit: int) -> int:
    return (int(value) if bit else ~int(value)) & _ALL
