"""Scalar variables and members that a kernel reads, and that nothing in it sets.

The order of statements is not followed. Anything that could set a variable counts as setting it:
an assignment, a reference or a pointer to it, or the same for an object that holds it.
"""

import re
from collections.abc import Iterator

from clang.cindex import Cursor, CursorKind, StorageClass, Type, TypeKind

from aicore_sim.cxx.build.device.remarks import Violation
from aicore_sim.cxx.build.syntax.device_code import (
    EXPLICIT_CASTS,
    IMPLICIT,
    NAMES,
    REFERENCES,
    DeviceCode,
    Node,
)
from aicore_sim.cxx.build.syntax.tree import kind_of
from aicore_sim.cxx.build.syntax.unit import closing_bracket

_VARIABLES = (CursorKind.VAR_DECL, CursorKind.FIELD_DECL)
_NO_VALUE = re.compile(r"\w+\s*[;,]")


def never_set(code: DeviceCode) -> Iterator[Violation]:
    reads: list[Node] = []
    written: set[int] = set()
    filled: set[str] = set()
    for node in (each for body in code.bodies.values() for each in body.nodes):
        if node.kind in NAMES and node.target is not None and kind_of(node.target) in _VARIABLES:
            if _is_read(node, code):
                reads.append(node)
            elif not _is_owner(node):
                written.add(node.target.location.offset)
                filled.update(_records(node.type))
        elif node.kind == CursorKind.VAR_DECL and not _starts_unset(node.cursor, code):
            filled.update(_records(node.type) if _is_given_whole(node) else ())
        elif node.kind in EXPLICIT_CASTS and kind_of(node.type) == TypeKind.POINTER:
            filled.update(_records(node.type.get_pointee()))
    for node in reads:
        assert node.target is not None
        if node.target.location.offset in written or not (path := _path(node)):
            continue
        if kind_of(path[0]) == CursorKind.FIELD_DECL and path[0].semantic_parent.spelling in filled:
            continue
        if all(each.location.offset not in written and _starts_unset(each, code) for each in path):
            written.add(node.target.location.offset)  # one finding for each variable
            name = ".".join(each.spelling for each in path)
            summary = f"{name} is read, but nothing sets it, so on a card it holds junk"
            yield Violation(node.offset, summary, "give it a value first", "uninitialized")


def _is_read(node: Node, code: DeviceCode) -> bool:
    user = node.parent
    if user is None or kind_of(node.type) in (TypeKind.RECORD, TypeKind.CONSTANTARRAY):
        return False
    if user.kind == CursorKind.COMPOUND_ASSIGNMENT_OPERATOR:
        return True
    if user.kind == CursorKind.UNARY_OPERATOR:
        return "++" in code.text(user) or "--" in code.text(user)
    outer = user.parent
    discarded = outer is not None and outer.type_name == "void" and outer.kind in EXPLICIT_CASTS
    return user.kind == IMPLICIT and not discarded


def _is_owner(node: Node) -> bool:
    """Whether a struct is named only to reach a member, whose own use is judged separately."""
    user = node.parent
    while user is not None and user.kind == IMPLICIT:
        user = user.parent
    return (
        kind_of(node.type) == TypeKind.RECORD
        and user is not None
        and user.kind == CursorKind.MEMBER_REF_EXPR
    )


def _is_given_whole(variable: Node) -> bool:
    """Whether its initialiser sets every member. A constructor sets only those that it names."""
    made = variable.children[-1].bare if variable.children else None
    if made is None or made.kind != CursorKind.CALL_EXPR or made.target is None:
        return True
    return kind_of(made.target) != CursorKind.CONSTRUCTOR or bool(made.target.is_default_method())


def _path(node: Node) -> list[Cursor]:
    """The declarations in `a.b.c`. Empty unless it starts at a local variable or at `this`."""
    if node.kind not in NAMES or node.target is None or kind_of(node.target) not in _VARIABLES:
        return []
    owner = (
        node.children[0].bare if node.kind == CursorKind.MEMBER_REF_EXPR and node.children else None
    )
    if owner is None or owner.kind == CursorKind.CXX_THIS_EXPR:
        return [node.target]
    before = _path(owner) if kind_of(owner.type) == TypeKind.RECORD else []
    return before and [*before, node.target]


def _starts_unset(variable: Cursor, code: DeviceCode) -> bool:
    text, owner = code.unit.code, variable.semantic_parent
    if not _NO_VALUE.match(text, variable.location.offset) or kind_of(variable.type) in REFERENCES:
        return False
    if kind_of(variable) == CursorKind.VAR_DECL:
        is_local = kind_of(owner.type) == TypeKind.FUNCTIONPROTO
        return bool(is_local and variable.storage_class == StorageClass.NONE)
    if kind_of(owner) == CursorKind.UNION_DECL or owner.is_anonymous():
        return False
    name = re.compile(rf"\b{variable.spelling}\b")
    return not any(name.search(each) for each in _constructors(owner.spelling, text))


def _constructors(record: str, text: str) -> Iterator[str]:
    """The text of each constructor, since the tree omits the calls for bases and members."""
    for found in re.finditer(rf"{re.escape(record)}\s*\(", text):
        start = closing_bracket(text, found.end() - 1) + 1
        if body := re.compile(r"\s*(?::[^;]*?[)}]\s*)?\{").match(text, start):
            yield text[start : closing_bracket(text, body.end() - 1)]


def _records(whole: Type) -> Iterator[str]:
    """The name of a type's class, and those of its members' classes."""
    whole = whole.get_canonical()
    if kind_of(whole) == TypeKind.CONSTANTARRAY:
        yield from _records(whole.element_type)
    elif kind_of(whole) == TypeKind.RECORD and not whole.spelling.startswith("AscendC::"):
        yield whole.get_declaration().spelling
        for field in whole.get_fields():
            yield from _records(field.type)
