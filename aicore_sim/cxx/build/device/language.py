"""The parts of C++ that a kernel cannot use."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from clang.cindex import Cursor, CursorKind, StorageClass, TypeKind

from aicore_sim.cxx.build.device.remarks import Violation
from aicore_sim.cxx.build.syntax.device_code import (
    EXPLICIT_CASTS,
    FUNCTIONS,
    NAMES,
    REFERENCES,
    DeviceCode,
    Node,
)
from aicore_sim.cxx.build.syntax.tree import kind_of, qualified_name, qualifiers

STACK_BYTES = 32768
"""The largest frame that the card's compiler takes by default."""

_HEAP = "use a local variable, or a buffer from TPipe"
_TYPES = "choose by a template parameter or a tiling key"
_ERRORS = "return a status, or call Trap()"
KEYWORDS = {
    CursorKind.CXX_NEW_EXPR: ("new", _HEAP),
    CursorKind.CXX_DELETE_EXPR: ("delete", _HEAP),
    CursorKind.CXX_TYPEID_EXPR: ("typeid", _TYPES),
    CursorKind.CXX_DYNAMIC_CAST_EXPR: ("dynamic_cast", _TYPES),
    CursorKind.CXX_THROW_EXPR: ("throw", _ERRORS),
    CursorKind.CXX_TRY_STMT: ("try", _ERRORS),
}
_BUILT_IN = re.compile(r"(std::)?(__\w+|sqrt|l{0,2}abs|printf|move|forward)")
"""The system's functions that the card's compiler has too."""
_TUPLES = re.compile(r"std::(\w*tuple|tie|get)\b")
"""Our AscendC::Std takes these from the system, so they look like calls of the host's library."""
_SPACE = re.compile(r"\b__(gm|ubuf|cbuf|ca|cb|cc|fbuf)__\b")
_GLOBAL_SCOPES = (CursorKind.TRANSLATION_UNIT, CursorKind.NAMESPACE)


def keyword(node: Node, code: DeviceCode) -> Iterator[Violation]:
    word, fix = KEYWORDS[node.kind]
    if not re.match(r"(::)?\s*new\s*\(", code.text(node)):  # placement takes no memory
        yield Violation(node.offset, f"a card's compiler refuses {word} in a kernel", fix)


def call(node: Node, code: DeviceCode) -> Iterator[Violation]:
    callee = node.target
    if (
        callee is None
        or kind_of(callee) not in FUNCTIONS
        or callee.spelling.startswith("__builtin")
    ):
        return
    if code.is_users(callee):
        if callee.is_virtual_method():
            summary = f"a card's compiler refuses the virtual function {callee.spelling}"
            yield Violation(node.offset, summary, _TYPES)
        elif not code.runs_on_device(callee):
            summary = f"a card's compiler refuses a call of the host function {callee.spelling}"
            yield Violation(node.offset, summary, f"declare {callee.spelling} __aicore__")
    elif code.is_system(callee) and node.varies:
        if callee.is_default_method() and callee.semantic_parent.type.is_pod():
            return
        is_method = kind_of(callee) != CursorKind.FUNCTION_DECL
        name = re.sub(r"::__\w+(?=::)", "", qualified_name(callee))
        written = code.text(node)
        is_api = "Std::" in written or (_TUPLES.match(name) and "std::" not in written)
        if not (is_api or _BUILT_IN.fullmatch(name)):
            name = name.rpartition("::")[0] if is_method else name
            yield Violation(
                node.offset,
                f"a card's compiler refuses {name}, which is in the host's standard library",
                "use the Ascend C API, or write an __aicore__ function",
            )


def host_variable(node: Node, code: DeviceCode) -> Iterator[Violation]:
    variable = node.target
    if variable is None or kind_of(variable) != CursorKind.VAR_DECL:
        return
    if kind_of(variable.semantic_parent) in _GLOBAL_SCOPES and code.is_users(variable):
        written = code.specifiers(variable)
        if not re.search(r"\b(const|constexpr|__\w+__)\b", written) and node.varies:
            yield Violation(
                node.offset,
                f"a card's compiler refuses {variable.spelling}, a variable that lives on the host",
                "make it constexpr, or pass it as an argument",
            )


def dropped_gm(node: Node, code: DeviceCode) -> Iterator[Violation]:
    """`__gm__` is not part of a type here, so this looks for it in the source's text."""
    if kind_of(node.type) != TypeKind.POINTER or not node.children:
        return
    written = _cast_type(node, code)
    if "*" in written and not _SPACE.search(written) and _points_to_gm(node.children[-1], code):
        names = (
            each.referenced
            for each in node.cursor.get_children()
            if kind_of(each) == CursorKind.TYPE_REF
        )
        if not any(_SPACE.search(code.declaration_text(each)) for each in names):
            yield Violation(
                node.offset,
                "a card's compiler refuses a cast that drops __gm__",
                "put __gm__ in the pointer's type",
            )


def virtual_base(node: Node, code: DeviceCode) -> Iterator[Violation]:
    record = node.type.get_declaration()
    if kind_of(node.type) == TypeKind.RECORD and code.is_users(record):
        head = re.compile(r"[^{;]*").match(code.unit.code, record.location.offset)
        if head and re.search(r"\bvirtual\b", head[0]):
            summary = f"a card's compiler refuses the virtual base of {record.spelling}"
            yield Violation(record.location.offset, summary, "inherit without virtual")


def entry_parameters(code: DeviceCode) -> Iterator[Violation]:
    entries = (each.function.cursor for each in code.bodies.values())
    for entry in (each for each in entries if "__global__" in qualifiers(each)):
        for parameter in entry.get_arguments():
            given = parameter.type.get_canonical()
            is_reference = kind_of(given) in REFERENCES
            if is_reference or (kind_of(given) == TypeKind.RECORD and not _is_plain(given, code)):
                yield Violation(
                    parameter.location.offset,
                    f"a card's compiler refuses {parameter.spelling}, which is not plain data",
                    "pass an entry numbers, pointers to GM, or structs of numbers by value",
                )


def recursion(code: DeviceCode) -> Iterator[Violation]:
    calls = {key: dict(body.calls) for key, body in code.bodies.items()}
    while True:
        try:
            TopologicalSorter(calls).prepare()
        except CycleError as cycle:
            callee, caller = cycle.args[1][:2]
            node = calls[caller].pop(callee)
            summary = f"a card's compiler refuses the recursion through {node.cursor.spelling}"
            yield Violation(node.offset, summary, "write a loop")
        else:
            return


def large_frames(code: DeviceCode) -> Iterator[Violation]:
    """Variables in separate blocks can share their bytes, so only nested blocks add up."""
    for body in code.bodies.values():
        blocks: dict[Node, list[Node]] = {}
        for node in body.nodes:
            if node.kind == CursorKind.VAR_DECL and node.parent and _is_on_stack(node):
                blocks.setdefault(node.parent.parent or body.function, []).append(node)
        for block in blocks:
            live = [each for around in block.outwards() for each in blocks.get(around, ())]
            if (size := sum(each.type.get_size() for each in live)) > STACK_BYTES:
                largest = max(live, key=lambda each: each.type.get_size())
                yield Violation(
                    largest.offset,
                    f"a card's compiler refuses a stack frame of {size:,} bytes, "
                    f"which is over {STACK_BYTES:,}",
                    f"keep {largest.cursor.spelling} in UB, with a TBuf",
                )


def _is_on_stack(variable: Node) -> bool:
    kind = kind_of(variable.type)
    return (
        kind in (TypeKind.CONSTANTARRAY, TypeKind.RECORD)
        and variable.cursor.storage_class != StorageClass.STATIC
        and not variable.type.is_const_qualified()
    )


def _is_plain(record: Cursor, code: DeviceCode) -> bool:
    """A struct with default values is not POD, but a card's compiler accepts it."""
    declaration = record.get_declaration()
    if record.is_pod() or not (code.is_users(declaration) or code.is_system(declaration)):
        return True
    fields = (each.type.get_canonical() for each in record.get_fields())
    return (
        not code.is_system(declaration)
        and not re.search(r"\bvirtual\b", code.declaration_text(declaration))
        and all(_is_plain(each, code) for each in fields if kind_of(each) == TypeKind.RECORD)
    )


def _cast_type(cast: Node, code: DeviceCode) -> str:
    return code.unit.code[cast.span[0] : cast.children[-1].span[0]]


def _points_to_gm(pointer: Node, code: DeviceCode) -> bool:
    node = pointer.bare
    if kind_of(node.type) != TypeKind.POINTER:
        return False
    if node.kind in EXPLICIT_CASTS:
        return "__gm__" in _cast_type(node, code)
    if node.kind == CursorKind.BINARY_OPERATOR:
        return any(_points_to_gm(each, code) for each in node.children)
    if node.kind == CursorKind.CALL_EXPR and node.cursor.spelling == "GetPhyAddr":
        return node.target is not None and node.target.semantic_parent.spelling == "GlobalTensor"
    if node.kind not in (*NAMES, CursorKind.CALL_EXPR) or node.target is None:
        return False
    written = code.specifiers(node.target)
    if re.search(r"\bauto\b", written) and kind_of(node.target) == CursorKind.VAR_DECL:
        return any(_points_to_gm(each, code) for each in Node(node.target).children)
    return "__gm__" in written and node.type_name.count("*") == 1
