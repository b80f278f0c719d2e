"""Counts the operations that each statement of a kernel leaves for Scalar to execute.

A function is analysed once for each context in which it is called: which arguments are constant or
loop-invariant, and whether the call is in a loop. A statement gets the mean over those contexts,
and over a template's instances.
"""

import re
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from clang.cindex import CursorKind

from aicore_sim.cxx.build.scalar.effects import LOOPS, Effects, is_assigned
from aicore_sim.cxx.build.scalar.values import (
    CONSTANT,
    INVARIANT,
    PER_CALL,
    Counted,
    Loop,
    Value,
    Values,
)
from aicore_sim.cxx.build.syntax.device_code import FUNCTIONS, IMPLICIT, NAMES, DeviceCode, Node
from aicore_sim.cxx.build.syntax.tree import kind_of
from aicore_sim.cxx.build.syntax.unit import closing_bracket
from aicore_sim.program.code import Operations

INTEGER, REAL, DIVISION, BRANCH = Operations._fields

_MOST_CONTEXTS = 4
"""How many contexts one function is analysed in."""
_MOST_UNROLLED = 16
"""A loop with a constant bound of at most this is taken to be unrolled."""
_REALS = "float", "double", "_Float16"
_LITERALS = (
    *(CursorKind.INTEGER_LITERAL, CursorKind.FLOATING_LITERAL),
    CursorKind.CXX_BOOL_LITERAL_EXPR,
)
_LABELS = CursorKind.CASE_STMT, CursorKind.DEFAULT_STMT, CursorKind.LABEL_STMT
_TOKEN = re.compile(r"[\w.]*")

# Functions of the API whose results depend on their arguments alone.
_FREE = """GetBlockIdx GetBlockNum GetSubBlockIdx GetSubBlockNum GetTaskRation Get GetWithOffset
    GetSize GetPhyAddr ReinterpretCast operator->*"""
_ONE_OPERATION = "operator[] min max Min Max abs"
_ROUNDINGS = "Ceil CeilDiv CeilDivision DivCeil AlignUp"
_PURE = {
    **dict.fromkeys(_FREE.split(), ""),
    **dict.fromkeys(_ONE_OPERATION.split(), INTEGER),
    **dict.fromkeys((*_ROUNDINGS.split(), "sqrt"), DIVISION),
    **dict.fromkeys(("ToFloat", "ToBfloat16", "ScalarCast"), REAL),
}


class _Context(NamedTuple):
    """A function, how often each of its arguments changes, and whether it is called from a loop."""

    function: int
    levels: tuple[int, ...]
    repeated: bool


class OperationCounter:
    def __init__(self, code: DeviceCode) -> None:
        self.code, self.effects = code, Effects(code)
        self.constant_fields: set[int] = set()
        self.inlined: set[int] = set()
        self._contexts: dict[int, set[_Context]] = {}
        self._pending: deque[_Context] = deque()

    def operations(self) -> dict[Counted, Operations]:
        """What one execution of each statement costs, for those that cost anything."""
        work: Counter[tuple[Counted, str]] = Counter()
        passes: Counter[Counted] = Counter()
        for function in self.code.bodies:  # a caller comes before what it calls
            if function not in self._contexts and function not in self.inlined:
                self.request(_Context(function, (), repeated=False))
            while self._pending:
                one_pass = _FunctionPass(self, self._pending.popleft())
                work.update(one_pass.values.work())
                passes.update(one_pass.statements)
        return {
            statement: Operations(*(work[statement, kind] / times for kind in Operations._fields))
            for statement, times in passes.items()
            if any(work[statement, kind] for kind in Operations._fields)
        }

    def request(self, call: _Context) -> None:
        """Have a function analysed in this context too."""
        contexts = self._contexts.setdefault(call.function, set())
        if call not in contexts and len(contexts) < _MOST_CONTEXTS:
            contexts.add(call)
            self._pending.append(call)


class _FunctionPass:
    """The analysis of one function in one context."""

    def __init__(self, counter: OperationCounter, call: _Context) -> None:
        self._counter, self._code, self._effects = counter, counter.code, counter.effects
        self.values = Values(call.repeated)
        self.statements: set[Counted] = set()
        self._variables: dict[int, Value] = {}
        """Each variable's value. For one that is assigned again, its operands are all that it
        holds."""
        self._versions: Counter[int] = Counter()
        function = self._code.bodies[call.function].function
        if not function.cursor.is_default_method():
            self._bind(function, [Value(level) for level in call.levels], PER_CALL)
            for node in function.children:
                if node.kind == CursorKind.COMPOUND_STMT:
                    self._statement(node)
                elif node.kind and node.kind.is_expression():  # a constructor's initialiser
                    self._need(node)

    def _bind(self, function: Node, arguments: Sequence[Value], otherwise: int) -> None:
        parameters = (each for each in function.children if each.kind == CursorKind.PARM_DECL)
        for place, parameter in enumerate(parameters):
            value = arguments[place] if place < len(arguments) else Value(otherwise)
            self._declare(parameter.cursor.hash, value)

    def _declare(self, key: int, value: Value) -> None:
        self._variables[key] = Value(PER_CALL, [value]) if key in self._effects.writes else value

    def _begin(self, node: Node, charged_to: Node, stands_alone: bool) -> None:
        self.values.statement = Counted(node.span[0], charged_to.span[0], stands_alone)
        self.statements.add(self.values.statement)

    def _statement(self, node: Node, stands_alone: bool = False) -> None:
        if node.kind == CursorKind.COMPOUND_STMT:
            for each in node.children:
                self._statement(each)
        elif node.kind in (*_LABELS, CursorKind.UNEXPOSED_STMT):  # the last has a #pragma
            for each in node.children[-1:]:
                with self.values.branch():
                    self._statement(each, stands_alone)
        elif node.kind != CursorKind.NULL_STMT:
            self._begin(node, node, stands_alone)
            if node.kind in LOOPS:
                self._loop(node)
            elif node.kind in (CursorKind.IF_STMT, CursorKind.SWITCH_STMT):
                self._choice(node)
            elif node.kind == CursorKind.RETURN_STMT:
                self._need(node)
            else:
                self._value(node)

    def _parts(self, node: Node) -> tuple[list[Node], list[Node]]:
        """The nodes in a statement's parentheses, and the statements that it controls."""
        if node.kind == CursorKind.DO_STMT:
            return node.children[1:], node.children[:1]
        code = self._code.unit.code
        end = closing_bracket(code, code.index("(", node.span[0]))
        head = [each for each in node.children if each.span[0] < end]
        return head, node.children[len(head) :]

    def _choice(self, node: Node) -> None:
        head, branches = self._parts(node)
        if len(head) == 1 and node.kind == CursorKind.IF_STMT and not head[0].varies:
            branches = branches[:1] if head[0].constant else branches[1:]
        elif (condition := [self._value(each) for each in head]) and condition[-1].level:
            self.values.needed.append(self.values.unknown(condition, BRANCH))
        for each in branches:
            with self.values.branch():
                self._statement(each, stands_alone=True)

    def _loop(self, node: Node) -> None:
        values, (head, body) = self.values, self._parts(node)
        unrolled = False
        if node.kind == CursorKind.FOR_STMT and head:
            first = head[0].span[0]
            if ";" not in self._code.unit.code[node.span[0] : first]:
                unrolled = not self._value(head.pop(0)).level and _has_few_rounds(head)
        once = node.kind == CursorKind.DO_STMT and all(each.constant is False for each in head)
        if once or not body:  # as in a macro's do { } while (0)
            for each in body:
                self._statement(each, stands_alone=True)
            return
        values.loops.append(Loop(values.statement, self._effects.changed_by(node)))
        with values.branch():
            self._begin(body[0], node, stands_alone=True)
            each_round = values.statement
            if node.kind == CursorKind.CXX_FOR_RANGE_STMT:
                self._variables[head[0].cursor.hash] = values.unknown()
                tests = [values.unknown(work=INTEGER), values.unknown(work=INTEGER)]
            else:
                tests = [] if unrolled else [self._value(each) for each in head]
            if not unrolled:
                values.needed.append(Value(values.level, tests, BRANCH, each_round))
            self._statement(body[0], stands_alone=True)
        values.loops.pop()

    def _need(self, node: Node) -> None:
        self.values.needed.append(self._value(node))

    def _value(self, node: Node) -> Value:
        kind, values = node.kind, self.values
        if kind in NAMES:
            return self._named(node)
        if kind == CursorKind.CALL_EXPR:
            return self._call(node)
        if kind in _LITERALS:
            token = _TOKEN.match(self._code.unit.code, node.offset)
            return values.result(token and token[0])
        if kind == CursorKind.VAR_DECL:
            return self._variable(node)
        if kind == CursorKind.LAMBDA_EXPR:  # its body is read where it is called
            values.needed += self._variables.values()
            return Value(INVARIANT)
        if kind == CursorKind.CXX_THIS_EXPR:
            return values.result("this")
        if kind == CursorKind.CONDITIONAL_OPERATOR and node.children:
            condition, *choices = node.children
            if len(choices) == 2 and not condition.varies:
                return self._value(choices[not condition.constant])
        operands = [self._value(each) for each in node.children]
        if node.operator:
            return self._operation(node, operands)
        if kind == CursorKind.ARRAY_SUBSCRIPT_EXPR and operands:
            work = INTEGER if operands[-1].level else ""
            if node.children[0].bare.is_array:
                return values.result("[]", operands, work)
            return values.unknown(operands, work)
        if kind in (CursorKind.CONDITIONAL_OPERATOR, CursorKind.IF_STMT) and operands:
            return values.result("?", operands, INTEGER if operands[0].level else "")
        if len(operands) != 1:
            return values.result(kind, operands)
        if kind == IMPLICIT and operands[0].level and node.children[0].kind not in NAMES:
            source, result = node.children[0].type_name, node.type_name
            if source != result and (source in _REALS or result in _REALS):
                return values.result(result, operands, REAL)
        return operands[0]

    def _variable(self, node: Node) -> Value:
        if "constexpr" in self._code.specifiers(node.cursor):
            value = Value(CONSTANT)
        else:
            value = self._value(node.children[-1]) if node.children else Value(INVARIANT)
        self._declare(node.cursor.hash, value)
        return value

    def _named(self, node: Node) -> Value:
        values, effects = self.values, self._effects
        owner = [
            self._value(each) for each in node.children if node.kind == CursorKind.MEMBER_REF_EXPR
        ]
        if node.target is None or kind_of(node.target) in FUNCTIONS:
            return owner[0] if owner else values.result("this")
        key = node.target.hash
        variable = self._variables.get(key)
        if key not in effects.writes:
            if variable:
                return variable
            if not node.varies:
                return values.result(key)
        if key in self._counter.constant_fields:
            return values.result(key)
        level = PER_CALL if variable or key in effects.changed_in_loops else INVARIANT
        for depth, loop in enumerate(values.loops, 1):
            if key in loop.changed:
                level = PER_CALL + depth
        operands = [variable] if variable else [each for each in owner if each.level]
        return values.result((key, self._versions[key]), operands, level=level)

    def _operation(self, node: Node, operands: list[Value]) -> Value:
        values, operator = self.values, node.operator
        if not operands:
            return Value(CONSTANT)
        if operator in ("=", ",") or (node.kind == CursorKind.UNARY_OPERATOR and operator in "&+"):
            value = operands[-1]
        elif node.kind == CursorKind.UNARY_OPERATOR and operator == "*":
            value = values.unknown(operands)
        else:
            work = REAL if node.children[0].type_name in _REALS else INTEGER
            # A compiler divides by a constant with a shift or a multiplication.
            if operator[0] in "/%" and len(operands) == 2 and operands[1].level:
                work = DIVISION
            value = values.result(operator, operands, work)
        if is_assigned(node.children[0]):
            self._assign(node.children[0].bare, operands[0], value)
        return value

    def _assign(self, target: Node, old: Value, new: Value) -> None:
        while target.kind == CursorKind.ARRAY_SUBSCRIPT_EXPR and target.children[0].bare.is_array:
            self.values.needed += old, new
            target = target.children[0].bare
        if target.kind not in NAMES or target.target is None:
            self.values.needed += old, new
            return
        key = target.target.hash
        self._versions[key] += 1
        if key in self._variables and "&" not in target.target.type.spelling:
            self._variables[key].operands.append(new)
            return
        self.values.needed.append(new)
        if new.level == CONSTANT and self._effects.writes.get(key) == 1 and not target.is_array:
            self._counter.constant_fields.add(key)

    def _call(self, node: Node) -> Value:
        values, callee = self.values, self._effects.callees.get(node)
        if node.target is None:
            values.needed += map(self._value, node.children)
            return values.unknown()
        name, is_method = node.target.spelling, kind_of(node.target) == CursorKind.CXX_METHOD
        if name == "operator->*":  # round a divisor: see modulus.h
            return self._value(node.children[-1])
        operands = [self._value(each) for each in node.children]
        if callee is None or node.target.is_default_method():
            return self._library_call(node, name, operands)
        if not node.varies:
            return Value(CONSTANT)
        # The function's own name is among the children, and so is an operator's object.
        count = sum(1 for _ in node.target.get_arguments())
        first = kind_of(node.target) != CursorKind.CONSTRUCTOR
        arguments = operands[first:]
        if name.startswith("operator") and len(operands) > count:
            arguments = operands[2:] if is_method else [operands[0], *operands[2:]]
        function = self._code.bodies[callee].function
        if self._effects.is_inlined(callee):
            self._counter.inlined.add(callee)
            self._bind(function, arguments, CONSTANT)
            return self._value(function.children[-1])
        values.needed += operands
        levels = [*(self._seen_by_callee(each.level) for each in arguments), *[CONSTANT] * count]
        repeated = values.repeated or bool(values.loops)
        self._counter.request(_Context(callee, tuple(levels[:count]), repeated))
        self._versions.update(self._effects.changed_by(function))
        return values.unknown()

    def _seen_by_callee(self, level: int) -> int:
        if level == CONSTANT:
            return CONSTANT
        return INVARIANT if level < self.values.level else PER_CALL

    def _library_call(self, node: Node, name: str, operands: list[Value]) -> Value:
        """A call of the API. Only its arguments count here, since the chip file prices the call."""
        assert node.target is not None
        if kind_of(node.target) == CursorKind.CONSTRUCTOR:
            return self.values.result(name, operands)
        if name not in _PURE:
            self.values.needed += operands
            return self.values.unknown()
        work = _PURE[name]
        if work == DIVISION and operands and not operands[-1].level:
            work = INTEGER
        level = INVARIANT if name.startswith("Get") else CONSTANT
        return self.values.result(name, operands, work, level)


def _has_few_rounds(head: list[Node]) -> bool:
    """Whether a `for` loop's test and step are `i < N; i++`, with a small constant N."""
    if [each.operator for each in head] != ["<", "++"]:
        return False
    bound = head[0].children[-1].integer
    return bound is not None and bound <= _MOST_UNROLLED
