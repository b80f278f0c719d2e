"""Which variables and fields each function and each loop may change."""

from collections import defaultdict

from clang.cindex import CursorKind

from aicore_sim.cxx.build.syntax.device_code import NAMES, DeviceCode, Node
from aicore_sim.cxx.build.syntax.tree import kind_of

LOOPS = (
    *(CursorKind.FOR_STMT, CursorKind.CXX_FOR_RANGE_STMT),
    *(CursorKind.WHILE_STMT, CursorKind.DO_STMT),
)
_DATA = CursorKind.VAR_DECL, CursorKind.PARM_DECL, CursorKind.FIELD_DECL
_LARGEST_INLINED = 120
"""The size, in nodes of the tree, up to which a function is taken to be inlined."""


class Effects:
    """A variable, a field or a function is known by the hash of its declaration."""

    def __init__(self, code: DeviceCode) -> None:
        self._code = code
        self.writes: dict[int, int] = defaultdict(int)
        """How many places change each variable or field, beside its declaration."""
        self.callees: dict[Node, int] = {}
        """The function that each call reaches, if it is one of the kernel's own."""
        self._direct: dict[Node, set[int]] = defaultdict(set)
        self._called: dict[Node, set[int]] = defaultdict(set)
        self._changed: dict[Node, set[int]] = {}
        self._inlined: dict[int, bool] = {}
        for body in code.bodies.values():
            for node in body.nodes:
                self._note(node)
        loops = [each for each in {*self._direct, *self._called} if each.kind in LOOPS]
        self.changed_in_loops: set[int] = set().union(*map(self.changed_by, loops))

    def changed_by(self, scope: Node) -> set[int]:
        """The variables and fields that a loop or a function changes, with all that it calls."""
        if scope not in self._changed:
            changed = self._changed[scope] = set(self._direct[scope])
            for callee in self._called[scope]:
                changed |= self.changed_by(self._code.bodies[callee].function)
        return self._changed[scope]

    def is_inlined(self, function: int) -> bool:
        """Whether it is short and only computes a result, as an accessor or a CeilDiv does."""
        if function not in self._inlined:
            self._inlined[function] = False  # if it calls itself
            root, nodes, _ = self._code.bodies[function]
            self._inlined[function] = (
                len(nodes) <= _LARGEST_INLINED
                and root.cursor.result_type.spelling != "void"
                and not self._direct[root]
                and not any(each.kind in (*LOOPS, CursorKind.SWITCH_STMT) for each in nodes)
                and all(map(self.is_inlined, self._called[root]))
            )
        return self._inlined[function]

    def _note(self, node: Node) -> None:
        if node.kind == CursorKind.CALL_EXPR and node.target is not None:
            definition = node.target.get_definition()
            if definition is not None and definition.hash in self._code.bodies:
                self.callees[node] = definition.hash
                self._add(self._called, node, definition.hash)
        elif node.kind in NAMES and _may_be_changed(node):
            changed = node.target
            if changed is not None and kind_of(changed) in _DATA:
                self.writes[changed.hash] += 1
                self._add(self._direct, node, changed.hash)

    def _add(self, table: dict[Node, set[int]], node: Node, key: int) -> None:
        while node.parent is not None:
            node = node.parent
            if node.kind in LOOPS or node.parent is None:
                table[node].add(key)


def is_assigned(node: Node) -> bool:
    """Whether it is the target of an assignment, an increment or a decrement."""
    outer = node.parent
    if outer is None or outer.children[0] is not node:
        return False
    compound = outer.kind == CursorKind.COMPOUND_ASSIGNMENT_OPERATOR
    return compound or outer.operator in ("=", "++", "--")


def _may_be_changed(name: Node) -> bool:
    """Whether a variable or one of its elements is assigned, or passed on as writable."""
    outer = name.parent
    if outer is None:
        return False
    if outer.kind == CursorKind.PAREN_EXPR:
        return _may_be_changed(outer)
    if outer.kind == CursorKind.CALL_EXPR:
        return not name.type.is_const_qualified()
    element = outer.parent
    if element and element.kind == CursorKind.ARRAY_SUBSCRIPT_EXPR and name.is_array:
        return _may_be_changed(element)
    return is_assigned(name) or (outer.kind == CursorKind.UNARY_OPERATOR and outer.operator == "&")
