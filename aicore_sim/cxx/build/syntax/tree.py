"""Clang's syntax tree of a preprocessed unit. This is what messages call the front end.

Clang reads the system compiler's output, so it needs no headers of its own and sees the same
branches. A unit with errors still has a tree, which lacks only what could not be parsed.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, TranslationUnit, Type, TypeKind

from aicore_sim.cxx.build.syntax.unit import ADDRESS_SPACES, QUALIFIERS, Unit, closing_bracket

_ARGUMENTS = (
    *("-xc++", "-undef", "-nostdinc", "-w", "-ferror-limit=0"),
    *("-fno-spell-checking", "-Wno-c++11-narrowing"),
    "-D__malloc__(...)=__malloc__",  # glibc gives g++ a form that clang lacks
)
_MARKS = (
    *(f'-D{each}=__attribute__((annotate("{each.partition("(")[0]}")))' for each in QUALIFIERS),
    *(f"-D{each}=" for each in ADDRESS_SPACES),
)
LENIENT = (*_MARKS, "-fdelayed-template-parsing")
"""With these options clang skips a template that nothing uses, as the vendor's compiler does."""
_KEEP_GOING = 0x200
_SCOPES = (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL)
_RECORDS = (CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.UNION_DECL)
_FREE_FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE)
_INITIALISER = re.compile(r"\s*[={]")
_TEMPLATE_PARAMETERS = (CursorKind.TEMPLATE_TYPE_PARAMETER, CursorKind.TEMPLATE_NON_TYPE_PARAMETER)
_USUAL_NAMES = {
    "_Float16": "half",
    "signed char": "int8_t",
    "unsigned char": "uint8_t",
    "short": "int16_t",
    "unsigned short": "uint16_t",
    "int": "int32_t",
    "unsigned int": "uint32_t",
    "long": "int64_t",
    "unsigned long": "uint64_t",
    "long long": "int64_t",
    "unsigned long long": "uint64_t",
}


class Parameter(NamedTuple):
    name: str
    type: str


class Function(NamedTuple):
    """A declaration of a `__global__` function."""

    name: str
    scope: str
    """Its namespaces, as `::ops`; empty at the top."""
    parameters: list[Parameter]
    template: list[Parameter] | None
    """A template's own parameters. The type of one that takes a type is `typename`."""
    offset: int
    """Where its name is in the unit."""
    body: tuple[int, int] | None


class Member(NamedTuple):
    """A struct's field. Its offset and size are in bytes."""

    name: str
    type: str
    offset: int
    size: int


class Constant(NamedTuple):
    """A constant's name, and the offsets at which its value starts and ends."""

    name: str
    start: int
    end: int


class ClangError(NamedTuple):
    offset: int
    message: str
    notes: list[tuple[int, str]]
    """The candidates that it turned down, and the instantiations that led to it."""


class Tree:
    """A parsed unit. Without `bodies`, function bodies are skipped, which is several times quicker.

    `marks` are the compiler options that give Ascend C's qualifiers a meaning. By default a
    function's qualifiers become annotations, and address spaces mean nothing.
    """

    def __init__(self, unit: Unit, bodies: bool = False, marks: Sequence[str] = _MARKS) -> None:
        self.unit = unit
        skip = 0 if bodies else TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
        text = unit.data
        arguments = [*_ARGUMENTS, f"-std={unit.standard}", *marks]
        self._parsed = Index.create().parse(
            "unit.cpp", arguments, [("unit.cpp", text)], _KEEP_GOING | skip
        )

    @cached_property
    def declarations(self) -> list[Cursor]:
        """The user's declarations at the scope of the file or of a namespace."""
        return list(self._declared_in(self._parsed.cursor))

    @cached_property
    def entries(self) -> list[Function]:
        functions = (each for each in self.declarations if kind_of(each) in _FREE_FUNCTIONS)
        return [self._function(each) for each in functions if "__global__" in qualifiers(each)]

    @property
    def has_main(self) -> bool:
        return any(
            each.spelling == "main" and qualified_name(each) == "main" and self._body(each)
            for each in self.declarations
            if kind_of(each) == CursorKind.FUNCTION_DECL
        )

    @cached_property
    def constants(self) -> list[Constant]:
        """The variables and fields that are `const` or `constexpr`, and have an initial value."""
        found, code = [], self.unit.code
        for each in self.cursors(CursorKind.VAR_DECL, CursorKind.FIELD_DECL):
            name, end = each.spelling, each.extent.end.offset
            value = _INITIALISER.match(code, each.location.offset + len(name))
            if value and each.type.get_canonical().is_const_qualified():
                braced = value[0].endswith("{")
                end = closing_bracket(code, value.end() - 1) if braced else end
                if end >= value.end():
                    found.append(Constant(name, value.end(), end))
        return found

    def bodies(self) -> list[tuple[int, int]]:
        """Where each of the user's functions and methods has its braces."""
        kinds = *_FREE_FUNCTIONS, CursorKind.CXX_METHOD, CursorKind.CONSTRUCTOR
        return [body for each in self.cursors(*kinds) if (body := self._body(each))]

    def struct(self, name: str) -> list[Member] | None:
        """The fields of the user's struct or alias whose qualified name ends in `name`."""
        for each in self.declarations:
            if kind_of(each) in (*_RECORDS, CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL):
                layout = each.type.get_canonical()
                if f"::{qualified_name(each)}".endswith(f"::{name}") and layout.get_size() > 0:
                    return [_member(field) for field in layout.get_fields()]
        return None

    def cursors(self, *kinds: CursorKind) -> Iterator[Cursor]:
        """Every node of these kinds in the user's code."""
        for declaration in self.declarations:
            pending = [declaration]
            while pending:
                cursor = pending.pop()
                pending += reversed(list(cursor.get_children()))
                if kind_of(cursor) in kinds:
                    yield cursor

    def errors(self) -> list[ClangError]:
        """Without those inside system headers, which were preprocessed for another compiler."""
        errors = (
            ClangError(
                *_offset_and_message(each), [_offset_and_message(note) for note in each.children]
            )
            for each in self._parsed.diagnostics
            if each.severity >= Diagnostic.Error
        )
        return [each for each in errors if self.users_offset(each) is not None]

    def users_offset(self, error: ClangError) -> int | None:
        """The place in the user's code that led to an error, if there is one."""
        offsets = (error.offset, *(offset for offset, _ in error.notes))
        return next(filter(self._is_users, offsets), None)

    def _is_users(self, offset: int) -> bool:
        return self.unit.region_at(offset).is_users

    def _declared_in(self, scope: Cursor) -> Iterator[Cursor]:
        for cursor in scope.get_children():
            if self._is_users(cursor.location.offset):
                yield from self._declared_in(cursor) if kind_of(cursor) in _SCOPES else (cursor,)

    def _function(self, cursor: Cursor) -> Function:
        children = list(cursor.get_children())
        given = (each for each in children if kind_of(each) == CursorKind.PARM_DECL)
        parameters = [
            Parameter(each.spelling or f"argument{index}", type_name(each.type))
            for index, each in enumerate(given)
        ]
        template = [
            Parameter(
                each.spelling,
                "typename"
                if each.kind == CursorKind.TEMPLATE_TYPE_PARAMETER
                else type_name(each.type),
            )
            for each in children
            if kind_of(each) in _TEMPLATE_PARAMETERS
        ]
        specialised = self.unit.code.startswith("<", cursor.location.offset + len(cursor.spelling))
        is_template = specialised or cursor.kind == CursorKind.FUNCTION_TEMPLATE
        return Function(
            cursor.spelling,
            f"::{qualified_name(cursor)}".rpartition("::")[0],
            parameters,
            template if is_template else None,
            cursor.location.offset,
            self._body(cursor),
        )

    def _body(self, function: Cursor) -> tuple[int, int] | None:
        """The tree has no node for a body that was skipped, so its braces are matched."""
        code, start = self.unit.code, function.location.offset
        opening = re.compile(r"[{;]").search(code, start)
        while opening and code.count("(", start, opening.start()) > code.count(
            ")", start, opening.start()
        ):
            opening = opening.re.search(code, opening.end())  # it was in a default argument
        if opening is None or opening[0] == ";":
            return None
        return opening.start(), closing_bracket(code, opening.start()) + 1


def qualifiers(function: Cursor) -> frozenset[str]:
    children = function.get_children()
    return frozenset(
        each.spelling for each in children if kind_of(each) == CursorKind.ANNOTATE_ATTR
    )


def qualified_name(cursor: Cursor) -> str:
    names = [cursor.spelling]
    while (cursor := cursor.semantic_parent) is not None:
        if kind_of(cursor) in (CursorKind.NAMESPACE, *_RECORDS) and cursor.spelling:
            names.insert(0, cursor.spelling)
    return "::".join(names)


def type_name(declared: Type) -> str:
    """A type as kernels spell it, such as `uint8_t *`: aliases are resolved, and `const` is
    dropped."""
    real = declared.get_canonical()
    spelling = (declared if "type-parameter-" in real.spelling else real).spelling
    if spelling.endswith("]") and real.kind in (TypeKind.INCOMPLETEARRAY, TypeKind.CONSTANTARRAY):
        return f"{type_name(real.element_type)} *"
    spelling = re.sub(r"\b(const|volatile|__restrict)\b ?", "", spelling).strip()
    base = spelling.rstrip(" *&")
    return _USUAL_NAMES.get(base, base) + spelling[len(base) :]


def _offset_and_message(diagnostic: Diagnostic) -> tuple[int, str]:
    return diagnostic.location.offset, diagnostic.spelling


def _member(field: Cursor) -> Member:
    """For an array, the Member has the type of its elements."""
    element = field.type.get_canonical()
    while element.spelling.endswith("]"):
        element = element.element_type
    offset = field.get_field_offsetof() // 8
    return Member(field.spelling, type_name(element), offset, field.type.get_size())


def kind_of(node: Cursor | Type) -> CursorKind | TypeKind | None:
    """None for the kinds that clang's Python bindings have no name for."""
    try:
        return node.kind
    except ValueError:
        return None
