"""Tiling keys that stand for the arguments of a kernel template.

The ASCENDC_TPL_ macros report their tables as nested lists, in the notation of Python.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self

_RANGE, _LIST, _MIX = range(3)
"""The values of ASCENDC_TPL_UI_RANGE, _LIST and _MIX."""
_SUFFIX = re.compile(r"\b(0[xX][\da-fA-F]+|\d+)[uUlL]+\b")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Not: operator.not_,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.And: all,
    ast.Or: any,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    ast.LtE: operator.le,
    ast.GtE: operator.ge,
}
_UNREADABLE = (SyntaxError, ValueError, LookupError, ZeroDivisionError)


class Declared(NamedTuple):
    """One parameter of ASCENDC_TPL_ARGS_DECL, which takes `bits` bits of the key."""

    name: str
    bits: int
    values: list[int] | None
    """For an unsigned parameter, the key holds an index into this list. Otherwise it holds the
    value."""


class Selection(NamedTuple):
    """One ASCENDC_TPL_ARGS_SEL: the values for which the kernel is built, and their struct."""

    values: dict[str, list[int]]
    struct: str | None
    kernel_type: str | None
    """Such as ASCENDC_TPL_AIV_ONLY."""


class TemplateKeys(NamedTuple):
    parameters: list[Declared]
    selections: list[Selection]

    @classmethod
    def parse(cls, declared: str, selected: str) -> Self:
        """A table that is not all numbers is left empty, and the host's own arguments are used."""
        parameters, selections = [], []
        with suppress(*_UNREADABLE):
            parameters = [
                Declared(name, bits, _spread(values) if kind == "uint" else None)
                for kind, name, bits, *values in _value(f"[{declared}]", {})
            ]
            selections = list(map(_selection, _value(f"[{selected}]", {})))
        return cls(parameters, selections)

    def decode(self, key: int) -> tuple[int, ...] | None:
        """The template's arguments for a tiling key, or None if the key stands for none."""
        arguments = []
        for _, bits, values in self.parameters:
            key, code = divmod(key, 1 << bits)
            if values is not None and code >= len(values):
                return None
            arguments.append(code if values is None else values[code])
        return None if key else tuple(arguments)

    def named(self, arguments: tuple[int, ...]) -> dict[str, int]:
        return {each.name: value for each, value in zip(self.parameters, arguments, strict=False)}

    def selection(self, arguments: tuple[int, ...]) -> Selection | None:
        given = self.named(arguments).items()
        for each in self.selections:
            if all(value in each.values.get(name, [value]) for name, value in given):
                return each
        return None


def holds(condition: str, names: Mapping[str, int]) -> bool:
    """Whether a condition of REGISTER_TILING_FOR_TILINGKEY is known to be true."""
    with suppress(*_UNREADABLE):
        return bool(_value(condition, names))
    return False


def _selection(rows: list[list[Any]]) -> Selection:
    values = {
        name: _spread(listed) if kind == "uint" else listed
        for kind, name, *listed in rows
        if kind in ("uint", "plain")
    }
    options = {row[0]: row[1] for row in rows}
    return Selection(values, options.get("struct"), options.get("kernel"))


def _spread(listed: list[int]) -> list[int]:
    """The values of an unsigned parameter. After its mode comes a list of values, or else a count
    of ranges, their ends, and any further values."""
    if listed[0] == _LIST:
        return listed[1:]
    ends, rest = listed[2 : 2 + 2 * listed[1]], listed[2 + 2 * listed[1] :]
    pairs = zip(ends[::2], ends[1::2], strict=True)
    return [value for first, last in pairs for value in range(first, last + 1)] + rest


def _value(expression: str, names: Mapping[str, int]) -> Any:
    """Evaluate an integer expression in C++, or lists of such expressions and strings."""
    text = _SUFFIX.sub(r"\1", expression.replace('\\"', '"'))
    text = re.sub(r"!(?!=)", " not ", text.replace("&&", " and ").replace("||", " or "))
    known = {"true": 1, "false": 0, "TRUE": 1, **names}

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return known[name]
            case ast.List(items):
                return list(map(value, items))
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.BoolOp(word, operands):
                return _OPERATORS[type(word)](map(value, operands))
        raise ValueError(expression)

    return value(ast.parse(text.strip(), mode="eval").body)
