"""Finds the loads and stores that go through a pointer or a reference.

Only the running kernel can tell whether one reaches GM or UB, so raw.h is given them all.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clang.cindex import CursorKind, TypeKind

from aicore_sim.cxx.build.scalar.effects import is_assigned
from aicore_sim.cxx.build.syntax.device_code import IMPLICIT, NAMES, DeviceCode, Node
from aicore_sim.cxx.build.syntax.tree import kind_of

_PLACES = (
    *NAMES,
    *(CursorKind.ARRAY_SUBSCRIPT_EXPR, CursorKind.UNARY_OPERATOR, CursorKind.CALL_EXPR),
)
_MAY_BE_ON_DEVICE = re.compile(r"\b(__gm__|__ubuf__|auto)\b")


class RawAccess(NamedTuple):
    start: int
    end: int
    write: bool


def raw_accesses(code: DeviceCode) -> Iterator[RawAccess]:
    for function, nodes, _ in code.bodies.values():
        for node in () if function.cursor.is_default_method() else nodes:
            if node.kind in _PLACES and _is_indirect(node, code) and _is_written_out(node, code):
                whole = node
                while whole.parent and whole.parent.kind == CursorKind.PAREN_EXPR:
                    whole = whole.parent
                if _is_stored(whole):
                    yield RawAccess(*node.span, write=True)
                elif _is_loaded(whole, code) and node.varies:
                    yield RawAccess(*node.span, write=False)


def _is_indirect(node: Node, code: DeviceCode) -> bool:
    if node.kind == CursorKind.UNARY_OPERATOR:
        return node.operator == "*" and node.children[0].bare.kind != CursorKind.CXX_THIS_EXPR
    if node.kind == CursorKind.ARRAY_SUBSCRIPT_EXPR:
        base = node.children[0].bare
        return not base.is_array or _is_indirect(base, code)
    if node.kind not in _PLACES or (target := node.target) is None:
        return False
    if node.kind == CursorKind.CALL_EXPR:
        gives_reference = kind_of(target.result_type) == TypeKind.LVALUEREFERENCE
        return gives_reference and code.is_users(target) and not _is_struct(node)
    if kind_of(target.type) == TypeKind.LVALUEREFERENCE:
        return not _is_struct(node) or bool(_MAY_BE_ON_DEVICE.search(code.specifiers(target)))
    if not node.children or kind_of(target) != CursorKind.FIELD_DECL or target.is_bitfield():
        return False
    owner = node.children[0]
    return owner.bare.kind != CursorKind.CXX_THIS_EXPR and (
        kind_of(owner.type) == TypeKind.POINTER or _is_indirect(owner.bare, code)
    )


def _is_written_out(node: Node, code: DeviceCode) -> bool:
    """False for what the compiler adds to the tree, for a lambda's captures or a range-based
    loop."""
    text, outer = code.text(node), node.parent and node.parent.parent
    if node.is_array or (outer and outer.kind == CursorKind.LAMBDA_EXPR):
        return False
    if node.kind in NAMES:
        return bool(node.cursor.spelling) and text.endswith(node.cursor.spelling)
    return text.startswith("*") or text.endswith(("]", ")"))


def _is_struct(node: Node) -> bool:
    return kind_of(node.type) == TypeKind.RECORD and node.type_name != "bfloat16_t"


def _is_stored(node: Node) -> bool:
    call = node.parent
    if call and call.kind == CursorKind.CALL_EXPR and call.children[0] is node:
        target = call.target
        return target is not None and target.spelling == "operator=" and target.is_default_method()
    return is_assigned(node)


def _is_loaded(node: Node, code: DeviceCode) -> bool:
    """A reference that is only passed to the kernel's own function is checked there instead."""
    user, is_constant = node.parent, node.type.is_const_qualified()
    if user and user.kind == IMPLICIT:
        is_constant = user.type.is_const_qualified()
        if not is_constant:
            return kind_of(node.type) not in (TypeKind.RECORD, TypeKind.FUNCTIONPROTO)
        user = user.parent
    if user and user.kind == CursorKind.MEMBER_REF_EXPR:
        return node.type_name == "bfloat16_t" and is_constant
    if not (is_constant and user and user.kind == CursorKind.CALL_EXPR) or user.target is None:
        return False
    return user.target.is_default_method() or not (code.is_users(user.target) or _is_struct(node))
