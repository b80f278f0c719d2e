"""The arithmetic and the conversions that the card's compiler refuses in scalar code."""

import re
from collections.abc import Iterator

from clang.cindex import CursorKind

from aicore_sim.cxx.build.device.remarks import Violation
from aicore_sim.cxx.build.syntax.device_code import EXPLICIT_CASTS, IMPLICIT, DeviceCode, Node
from aicore_sim.cxx.build.syntax.tree import kind_of, type_name

_UNSIGNED = [f"unsigned {each}" for each in ("char", "short", "int", "long", "long long")]
_DOUBLES = ("double", "long double")
_FLOATS = ("float", "_Float16")
_ARITHMETIC = re.compile(r"[-+*/]=?")
_INTEGER = re.compile(r"(u?)int(\d+)_t")

_BFLOAT_FIX = "use ToFloat(x) and ToBfloat16(x), or Cast the tensor"
_FIELD_TYPES = {
    "DataCopyParams": dict.fromkeys(
        ("blockCount", "blockLen", "srcStride", "dstStride"), "uint16_t"
    ),
    "DataCopyExtParams": {
        "blockCount": "uint16_t",
        **dict.fromkeys(("blockLen", "srcStride", "dstStride"), "uint32_t"),
    },
}
"""The types that these fields have on a card."""


def cast(node: Node, code: DeviceCode) -> Iterator[Violation]:
    """Only explicit casts count, since the vendor's own operators convert with `1.0f * count`."""
    if not node.children:
        return
    operand = node.children[-1].bare
    source, result = operand.type_name, node.type_name
    if (source in _UNSIGNED and result in _FLOATS) or (source in _FLOATS and result in _UNSIGNED):
        if operand.varies:
            unsigned = operand if source in _UNSIGNED else node
            signed = "int64_t" if unsigned.type.get_size() == 8 else "int32_t"
            yield Violation(
                node.offset,
                f"a card's compiler refuses a cast from {type_name(operand.type)} "
                f"to {type_name(node.type)}",
                f"go through a signed integer, with static_cast<{signed}>",
            )
    elif result in _DOUBLES and node.varies:
        yield Violation(node.offset, "a card's compiler refuses a cast to double", "use float")


def double_variable(node: Node, code: DeviceCode) -> Iterator[Violation]:
    """Only variables count, since a card's compiler accepts a double literal, as in `x * 0.5`."""
    if node.type_name in _DOUBLES and node.target is not None and node.varies:
        variable = node.target
        where = variable.location.offset if code.is_users(variable) else node.offset
        yield Violation(
            where, f"a card's compiler refuses the double {variable.spelling}", "use float"
        )


def half_arithmetic(node: Node, code: DeviceCode) -> Iterator[Violation]:
    if node.type_name == "_Float16" and len(node.children) == 2:
        left, right = node.children
        if (
            _ARITHMETIC.fullmatch(code.unit.code[left.span[1] : right.span[0]].strip())
            and node.varies
        ):
            yield Violation(
                node.offset,
                "a card's compiler refuses arithmetic on a scalar half",
                "convert the operands to float, and the result back",
            )


def bfloat_cast(node: Node, code: DeviceCode) -> Iterator[Violation]:
    """Here bfloat16_t is a class, so its conversions are calls."""
    callee = node.target
    if callee is None or callee.spelling not in ("operator float", "bfloat16_t"):
        return
    if kind_of(callee) == CursorKind.CONVERSION_FUNCTION:
        refused = callee.semantic_parent.spelling == "bfloat16_t"
    else:
        refused = any(each.type_name != "bfloat16_t" and each.varies for each in node.children)
    if refused and not _may_be_removed(node):
        yield Violation(
            node.offset, "a card's compiler refuses a scalar cast of bfloat16_t", _BFLOAT_FIX
        )


def narrowed_field(node: Node, code: DeviceCode) -> Iterator[Violation]:
    """The fields of the API's structs are wider here, so clang cannot judge them."""
    if not is_braced_parameters(node, code):
        return
    assert node.target is not None
    fields = _FIELD_TYPES.get(node.target.spelling, {})
    for parameter, argument in zip(node.target.get_arguments(), node.children, strict=False):
        field, given = fields.get(parameter.spelling, ""), _type_on_card(argument.bare, code)
        if _narrows(given, field) and argument.varies:
            summary = (
                f"a card's compiler refuses to narrow {given} to the {field} "
                f"{parameter.spelling} inside braces"
            )
            yield Violation(argument.offset, summary, f"write static_cast<{field}>(...)")


def is_braced_parameters(node: Node, code: DeviceCode) -> bool:
    callee = node.target
    return (
        callee is not None
        and kind_of(callee) == CursorKind.CONSTRUCTOR
        and not code.is_users(callee)
        and code.text(node).endswith("}")
    )


def is_api_field(node: Node, code: DeviceCode) -> bool:
    field = node.target if node.kind == CursorKind.MEMBER_REF_EXPR else None
    return (
        field is not None and kind_of(field) == CursorKind.FIELD_DECL and not code.is_users(field)
    )


def _type_on_card(node: Node, code: DeviceCode) -> str:
    """Empty for a field of the API whose type on a card is not known."""
    if node.target is None or not is_api_field(node, code):
        return type_name(node.type)
    return _FIELD_TYPES.get(node.target.semantic_parent.spelling, {}).get(node.target.spelling, "")


def _may_be_removed(conversion: Node) -> bool:
    """Whether it is an implicit conversion inside an `if`. A card's compiler optimises before it
    checks, and shipped kernels have such conversions in dead branches."""
    around = [each.kind for each in conversion.outwards() if each.kind != IMPLICIT][1:]
    return CursorKind.IF_STMT in around and around[0] not in EXPLICIT_CASTS


def _narrows(given: str, field: str) -> bool:
    source, result = _INTEGER.fullmatch(given), _INTEGER.fullmatch(field)
    return bool(source and result and int(source[2]) > int(result[2]))
