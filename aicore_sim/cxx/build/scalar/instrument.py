"""Rewrites a unit so that its kernels count their statements and show their raw accesses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clang.cindex import CursorKind

from aicore_sim.base.errors import CompileError, NotSimulatedError
from aicore_sim.cxx.build.compilation import compile_units
from aicore_sim.cxx.build.device.remarks import Remark, Violation, remark
from aicore_sim.cxx.build.errors.not_simulated import missing_feature
from aicore_sim.cxx.build.scalar.counting import OperationCounter
from aicore_sim.cxx.build.scalar.pointers import raw_accesses
from aicore_sim.cxx.build.syntax.device_code import (
    FRONT_END_FAILURES,
    FUNCTIONS,
    DeviceCode,
    DeviceCodes,
)
from aicore_sim.cxx.build.syntax.tree import kind_of
from aicore_sim.cxx.build.syntax.unit import Unit
from aicore_sim.cxx.build.toolchain import Compiler
from aicore_sim.program.code import Operations, Statement
from aicore_sim.program.op import Location

_CLOSING, _COUNTING, _OPENING = range(3)
"""The order of the texts that are inserted at one offset."""
_MOVES_MEMORY = re.compile(r"mem(cpy|move|set)(_s)?|(copy|fill)(_n)?|(stable_)?sort")


class CountedUnits:
    """The units of one build, with counters. A counter's number is its index in `statements`."""

    def __init__(self, units: Sequence[Unit], codes: DeviceCodes) -> None:
        self.statements = [Statement(Location("", 0), Operations())]  # counters.h keeps number 0
        self.gaps: list[Remark] = []
        self._plain = units
        with ThreadPoolExecutor() as pool:  # clang parses them side by side
            for unit in units:
                if unit.has_kernel:
                    pool.submit(codes.__getitem__, unit)
        self._units = [self._counted(unit, codes) for unit in units]

    def compile(self, compiler: Compiler) -> list[Path]:
        """If they fail, compile the units without counters, which shows a user's error best."""
        try:
            return compile_units(compiler, self._units)
        except (CompileError, NotSimulatedError):
            objects = compile_units(compiler, self._plain)
        unit = next(each for each in self._plain if each.has_kernel)
        gap = _uncounted(unit.code.index("__global__"), "the source does not build with counters")
        self.gaps = [remark(unit, gap)]
        return objects

    def _counted(self, unit: Unit, codes: DeviceCodes) -> Unit:
        if not unit.has_kernel:
            return unit
        try:
            code = codes[unit]
            gaps = [*_uncounted_calls(code), *_unread(code)]
            counted = _instrumented(code, self.statements)
        except FRONT_END_FAILURES as error:
            entry = unit.code.index("__global__")
            gaps, counted = [_uncounted(entry, f"the front end failed: {error}")], unit
        self.gaps = sorted({*self.gaps, *(remark(unit, gap) for gap in gaps)})
        return counted


def _instrumented(code: DeviceCode, statements: list[Statement]) -> Unit:
    unit = code.unit
    inserted: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for (offset, charged_to, stands_alone), operations in (
        OperationCounter(code).operations().items()
    ):
        count = f"::aicore_sim::count({len(statements)})"
        text = f" if ({count}) {{}} else " if stands_alone else f" {count}; "
        inserted[_after_previous_token(unit.code, offset)].append((_COUNTING, charged_to, text))
        file, line = unit.place(charged_to)
        statements.append(Statement(Location(str(file), line), operations))
    for (start, end), write in {each[:2]: each.write for each in raw_accesses(code)}.items():
        opening = f" ::aicore_sim::{'stored' if write else 'loaded'}(__builtin_addressof("
        inserted[start].append((_OPENING, -end, opening))
        inserted[end].append((_CLOSING, 0, "))"))
    return unit.edited(
        (offset, offset, "".join(text for *_, text in sorted(texts)))
        for offset, texts in inserted.items()
    )


def _uncounted_calls(code: DeviceCode) -> Iterator[Violation]:
    """The calls of functions that have no counters and may do much work."""
    for body in code.bodies.values():
        for node in body.nodes:
            callee = node.target if node.kind == CursorKind.CALL_EXPR else None
            if callee is None or kind_of(callee) not in FUNCTIONS:
                continue
            if code.is_system(callee):
                unseen = bool(_MOVES_MEMORY.fullmatch(callee.spelling))
            elif code.is_users(callee) and not callee.spelling.startswith("__builtin"):
                definition = callee.get_definition()
                unseen = not callee.is_default_method() and (
                    definition is None or (definition.hash not in code.bodies and node.varies)
                )
            else:
                unseen = False
            if unseen:
                yield _uncounted(
                    node.offset, f"{callee.spelling} is not device code in this source"
                )


def _unread(code: DeviceCode) -> Iterator[Violation]:
    """Code that clang refuses is missing from its tree, and so has no counters. A missing feature
    needs no remark, since it stops the run."""
    errors = code.errors()
    if not any(missing_feature(each.message, code.unit) for each in errors):
        for error in [each for each in errors if "narrowed" not in each.message][:1]:
            yield _uncounted(error.offset, f"clang says: {error.message}")


def _uncounted(offset: int, reason: str) -> Violation:
    summary = (
        f"the time is incomplete: scalar code here is not timed, nor its raw accesses checked "
        f"({reason})"
    )
    return Violation(offset, summary, "", "not-simulated")


def _after_previous_token(code: str, offset: int) -> int:
    """A counter goes there, in front of any #pragma, which has to stay next to its loop."""
    while code[offset - 1].isspace():
        offset -= 1
    return offset
