"""The values that one function computes, treated as an optimising compiler would treat them.

An operation on constants is folded, and one that was done before is reused. One whose operands do
not change in a loop is hoisted out of it, and one whose result nothing needs is dropped.
"""

from collections import ChainMap, Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

CONSTANT, INVARIANT, PER_CALL = range(3)
"""A value's level says how often it changes: never, not within the caller's loop, or with each
call. A value that changes in the function's own loops has PER_CALL plus the depth of the loop."""


class Counted(NamedTuple):
    """A statement whose executions are counted."""

    offset: int
    charged_to: int
    """An offset in the line that pays for it. A loop's line pays for each round of its body."""
    stands_alone: bool
    """It is the body of an `if` or a loop, so no other statement can be put in front of it."""


@dataclass(slots=True, eq=False)
class Value:
    level: int
    operands: list["Value"] = field(default_factory=list)
    work: str = ""
    """The field of Operations that it counts as, if it takes an instruction."""
    statement: Counted | None = None


class Loop(NamedTuple):
    entry: Counted | None
    changed: set[int]


class Values:
    def __init__(self, repeated: bool) -> None:
        self.repeated = repeated
        """The function is called from a loop."""
        self.loops: list[Loop] = []
        self.statement: Counted | None = None
        self.needed: list[Value] = []
        """The values that a call, a branch or a store depends on. Any other is dead code."""
        self._known: ChainMap[Hashable, Value] = ChainMap()

    @property
    def level(self) -> int:
        """The level of a value that may be new each time that the current statement runs."""
        return PER_CALL + len(self.loops)

    def result(
        self, name: Hashable, operands: Sequence[Value] = (), work: str = "", level: int = CONSTANT
    ) -> Value:
        """The result of an operation. It changes as often as its operands, and at least at
        `level`."""
        level = max([level, *(each.level for each in operands)])
        key = name, level, *operands
        if (value := self._known.get(key)) is None:
            value = self._known[key] = Value(level, list(operands), work, self._place(level))
        return value

    def unknown(self, operands: Sequence[Value] = (), work: str = "") -> Value:
        """A value that is new each time, such as one from memory."""
        return Value(self.level, list(operands), work, self.statement)

    @contextmanager
    def branch(self) -> Iterator[None]:
        """A value that is computed inside a branch cannot be reused after it."""
        self._known = self._known.new_child()
        yield
        self._known = self._known.parents

    def work(self) -> Counter[tuple[Counted, str]]:
        """The operations that are needed, by statement and kind."""
        reached, pending = set(self.needed), list(self.needed)
        while pending:
            new = set(pending.pop().operands) - reached
            reached |= new
            pending += new
        return Counter((v.statement, v.work) for v in reached if v.statement and v.work)

    def _place(self, level: int) -> Counted | None:
        """The statement that pays for a value of this level, once it is hoisted. None if it is
        free."""
        if level == CONSTANT or (level == INVARIANT and self.repeated):
            return None
        unchanging = self.loops[max(level - PER_CALL, 0) :]
        return unchanging[0].entry if unchanging else self.statement
