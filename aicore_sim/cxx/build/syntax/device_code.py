"""The code that a unit's entries reach, with the types that its templates are instantiated with."""

import ctypes
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from clang.cindex import (
    Cursor,
    CursorKind,
    TranslationUnitLoadError,
    Type,
    TypeKind,
    callbacks,
    conf,
)

from aicore_sim.cxx.build.syntax.tree import (
    LENIENT,
    ClangError,
    Tree,
    kind_of,
    qualified_name,
    qualifiers,
)
from aicore_sim.cxx.build.syntax.unit import Unit

FUNCTIONS = (
    *(CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD),
    *(CursorKind.CONSTRUCTOR, CursorKind.CONVERSION_FUNCTION),
)
EXPLICIT_CASTS = (
    *(CursorKind.CSTYLE_CAST_EXPR, CursorKind.CXX_REINTERPRET_CAST_EXPR),
    *(CursorKind.CXX_STATIC_CAST_EXPR, CursorKind.CXX_FUNCTIONAL_CAST_EXPR),
)
IMPLICIT = CursorKind.UNEXPOSED_EXPR
"""How the front end shows a conversion that nobody wrote, such as the load of a variable."""

_NO_CODE = (
    *(CursorKind.TYPE_REF, CursorKind.TEMPLATE_REF, CursorKind.NAMESPACE_REF),
    *(CursorKind.STATIC_ASSERT, CursorKind.CXX_UNARY_EXPR, CursorKind.ANNOTATE_ATTR),
    *(CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL, CursorKind.STRUCT_DECL),
    *(CursorKind.CLASS_DECL, CursorKind.UNION_DECL, CursorKind.ENUM_DECL, None),
)
_ON_DEVICE = frozenset(("__global__", "__aicore__", "__host_aicore__"))
_BINARY = (
    "? .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && || = *= /= %= += -= <<= >>= &= ^= |= ,"
)
_UNARY = "? ++ -- ++ -- & * + - ~ ! real imag extension await"
_OPERATORS = {
    CursorKind.BINARY_OPERATOR: ("clang_getCursorBinaryOperatorKind", _BINARY.split()),
    CursorKind.COMPOUND_ASSIGNMENT_OPERATOR: ("clang_getCursorBinaryOperatorKind", _BINARY.split()),
    CursorKind.UNARY_OPERATOR: ("clang_getCursorUnaryOperatorKind", _UNARY.split()),
}
"""The function that numbers a node's operator, and the operators in the order of their numbers."""
FRONT_END_FAILURES = TranslationUnitLoadError, ValueError, RecursionError
"""The bindings raise ValueError for a kind of node or type that they have no name for."""
_INTEGER, _REAL = 1, 2
"""Kinds of result of clang_Cursor_Evaluate."""

NAMES = CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR

REFERENCES = (TypeKind.LVALUEREFERENCE, TypeKind.RVALUEREFERENCE)


class Node:
    """A clang cursor that knows its parent, and caches what it has asked clang."""

    def __init__(self, cursor: Cursor, parent: "Node | None" = None) -> None:
        self.cursor, self.parent, self.kind = cursor, parent, kind_of(cursor)

    @cached_property
    def children(self) -> list["Node"]:
        """Without the names of types, and without what is never evaluated, as in `sizeof`."""
        cursors: list[Cursor] = []

        def keep(child: Cursor, *_: object) -> int:
            cursors.append(child)
            return 1  # go on to its next sibling

        visit = callbacks["cursor_visit"](keep)
        conf.lib.clang_visitChildren(self.cursor, visit, None)  # thrice as quick as get_children
        for each in cursors:
            vars(each)["_tu"] = self.cursor.translation_unit
        nodes = (Node(each, self) for each in cursors)
        return [each for each in nodes if each.kind not in _NO_CODE]

    @cached_property
    def type(self) -> Type:
        return self.cursor.type.get_canonical()

    @cached_property
    def type_name(self) -> str:
        return str(self.type.spelling).removeprefix("const ").removeprefix("volatile ")

    @cached_property
    def target(self) -> Cursor | None:
        """The declaration that it names or calls."""
        return self.cursor.referenced

    @cached_property
    def operator(self) -> str:
        """A built-in operator's symbol. It is empty for any other node."""
        if self.kind not in _OPERATORS:
            return ""
        function, symbols = _OPERATORS[self.kind]
        return str(symbols[getattr(_evaluator(), function)(self.cursor)])

    @property
    def is_array(self) -> bool:
        return kind_of(self.type) in (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)

    @property
    def offset(self) -> int:
        return int(self.cursor.location.offset)

    @cached_property
    def span(self) -> tuple[int, int]:
        return _span_of(self.cursor)

    @property
    def bare(self) -> "Node":
        """The expression inside any parentheses and implicit conversions."""
        wraps = self.kind in (IMPLICIT, CursorKind.PAREN_EXPR) and len(self.children) == 1
        return self.children[0].bare if wraps else self

    def outwards(self) -> Iterator["Node"]:
        """Itself, and then each node that it lies in."""
        yield self
        yield from self.parent.outwards() if self.parent else ()

    @cached_property
    def _folded(self) -> tuple[int, int]:
        """The kind of the result, and its value if that is an integer."""
        library = _evaluator()
        if not (result := library.clang_Cursor_Evaluate(self.cursor)):
            return 0, 0
        kind = library.clang_EvalResult_getKind(result)
        value = library.clang_EvalResult_getAsLongLong(result) if kind == _INTEGER else 0
        library.clang_EvalResult_dispose(result)
        return kind, value

    @property
    def constant(self) -> bool | None:
        """The truth value that the compiler folds it to, or None if it is not a constant."""
        kind, value = self._folded
        return bool(value) if kind in (_INTEGER, _REAL) else None

    @property
    def integer(self) -> int | None:
        """The whole number that the compiler folds it to, if any."""
        return self._folded[1] if self._folded[0] == _INTEGER else None

    @property
    def varies(self) -> bool:
        return self.constant is None


class Body(NamedTuple):
    """A function that runs on the device."""

    function: Node
    nodes: list[Node]
    calls: dict[int, Node]
    """Each call of another device function, by the hash of that function's cursor."""


class DeviceCode:
    """The bodies of a unit's entries, and of all the user's functions that they call."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.tree = tree = Tree(unit, bodies=True, marks=(*LENIENT, "-Werror=c++11-narrowing"))
        self.bodies: dict[int, Body] = {}
        self.discarded: list[tuple[int, int]] = []
        """The branches that a constant condition rules out, in one instantiation at least."""
        functions = [each for each in tree.declarations if kind_of(each) in FUNCTIONS]
        pending = [each for each in functions if "__global__" in qualifiers(each)]
        if any(each.template is not None for each in tree.entries):
            pending += self._launched(tree)
        while pending:
            function = pending.pop().get_definition()
            if function is not None and function.hash not in self.bodies:
                pending += self._read(function)

    def is_users(self, declaration: Cursor) -> bool:
        return self.unit.region_at(declaration.location.offset).is_users

    def is_system(self, declaration: Cursor) -> bool:
        return self.unit.region_at(declaration.location.offset).is_system

    def text(self, node: Node) -> str:
        return self.unit.code[slice(*node.span)]

    def declaration_text(self, declaration: Cursor) -> str:
        return self.unit.code[slice(*_span_of(declaration))]

    def specifiers(self, declaration: Cursor) -> str:
        """The text before a declaration's name, such as `const __gm__`. The tree drops some of
        it."""
        start, name = declaration.extent.start.offset, declaration.location.offset
        before = re.split(r"[;{}(),]", self.unit.code[max(start - 80, 0) : start])[-1]
        return before + self.unit.code[start:name]

    def runs_on_device(self, function: Cursor) -> bool:
        """A lambda, and a method that the compiler writes, run wherever they are called."""
        owner = function.semantic_parent
        return bool(
            _ON_DEVICE & qualifiers(function)
            or function.is_default_method()
            or (owner is not None and "(lambda at " in owner.spelling)
            or re.search(r"\b(constexpr|using)\b", self.specifiers(function))
        )

    def covers(self, offset: int) -> bool:
        """Whether an offset lies in device code, outside any branch that is ruled out."""
        spans = (each.function.span for each in self.bodies.values())
        return any(a <= offset < b for a, b in spans) and not any(
            a <= offset < b for a, b in self.discarded
        )

    def errors(self) -> list[ClangError]:
        """Those that clang reports in the code that runs on the device."""
        return [each for each in self.tree.errors() if self.covers(each.offset)]

    def _read(self, function: Cursor) -> Iterator[Cursor]:
        """Add a function's body to `bodies`, and yield the device functions that it uses."""
        root = Node(function)
        body = self.bodies[function.hash] = Body(root, list(self._live(root)), {})
        for node in body.nodes:
            callee = _function_named(node)
            if callee is not None and self.is_users(callee) and self.runs_on_device(callee):
                definition = callee.get_definition()
                if definition is not None and node.varies:
                    if node.kind == CursorKind.CALL_EXPR:
                        body.calls[definition.hash] = node
                    yield definition

    def _live(self, root: Node) -> Iterator[Node]:
        """The nodes of a function that run, in the order of the source."""
        pending = root.children[::-1]
        while pending:
            node = pending.pop()
            if node.kind == CursorKind.VAR_DECL and "constexpr" in self.specifiers(node.cursor):
                continue
            yield node
            pending += reversed(self._taken(node))

    def _taken(self, node: Node) -> list[Node]:
        """A node's children, without a branch that a constant condition rules out."""
        children = node.children
        if node.kind not in (CursorKind.IF_STMT, CursorKind.CONDITIONAL_OPERATOR) or not children:
            return children
        condition, *branches = children
        if not (condition.kind and condition.kind.is_expression()) or condition.type_name != "bool":
            return children
        if condition.varies:
            return children
        taken = branches[:1] if condition.constant else branches[1:]
        # An instantiation has an empty statement, or nothing, where a branch was discarded.
        self.discarded += [each.span for each in branches if each not in taken]
        return taken

    def _launched(self, tree: Tree) -> Iterator[Cursor]:
        """The instances of template entries that host code names."""
        pending = [each for each in tree.declarations if not _ON_DEVICE & qualifiers(each)]
        seen: set[int] = set()
        while pending:
            nodes = [Node(pending.pop())]
            for node in nodes:
                nodes += node.children
                callee = _function_named(node)
                if callee is None or (callee := callee.get_definition()) is None:
                    continue
                if callee.hash not in seen:
                    seen.add(callee.hash)
                    if "__global__" in qualifiers(callee):
                        yield callee
                    elif self.is_users(callee) or "::Launcher::" in qualified_name(callee):
                        pending.append(callee)


class DeviceCodes(dict[Unit, DeviceCode]):
    """Each unit's DeviceCode, parsed when it is first needed."""

    def __missing__(self, unit: Unit) -> DeviceCode:
        return self.setdefault(unit, DeviceCode(unit))


def _span_of(cursor: Cursor) -> tuple[int, int]:
    return cursor.extent.start.offset, cursor.extent.end.offset


def _function_named(node: Node) -> Cursor | None:
    if node.kind == CursorKind.DECL_REF_EXPR:
        outer = node.parent and node.parent.parent
        if outer and outer.kind == CursorKind.CALL_EXPR and outer.children[0].bare is node:
            return None  # the call stands for it
    elif node.kind != CursorKind.CALL_EXPR:
        return None
    return node.target if node.target is not None and kind_of(node.target) in FUNCTIONS else None


@cache
def _evaluator() -> Any:
    """libclang, with the prototypes of the functions that its Python bindings lack."""
    library, handle = conf.lib, ctypes.c_void_p
    for name, argument, result in (
        ("clang_Cursor_Evaluate", Cursor, handle),
        ("clang_EvalResult_getKind", handle, ctypes.c_int),
        ("clang_EvalResult_getAsLongLong", handle, ctypes.c_longlong),
        ("clang_EvalResult_dispose", handle, None),
        ("clang_getCursorBinaryOperatorKind", Cursor, ctypes.c_int),
        ("clang_getCursorUnaryOperatorKind", Cursor, ctypes.c_int),
    ):
        function = getattr(library, name)
        function.argtypes, function.restype = [argument], result
    return library
