"""Why a source does not build: a mistake of the user's, or something that the simulator lacks.

The vendor's compiler is clang, so what g++ refuses is a mistake only if clang refuses it too.
"""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import CompileError, NotSimulatedError, SimError
from aicore_sim.cxx.build.errors.not_simulated import missing_feature, missing_name
from aicore_sim.cxx.build.headers import INCLUDE
from aicore_sim.cxx.build.syntax.text import source_lines
from aicore_sim.cxx.build.syntax.tree import LENIENT, ClangError, Tree
from aicore_sim.cxx.build.syntax.unit import Unit

_MOST_ERRORS = 5
_MESSAGE = re.compile(r"(?P<file>.+?):(?P<line>\d+):(?:\d+:)?\s+(?P<text>.*)")
_ERROR = re.compile(r"(?:(?:fatal )?error|sorry, unimplemented): (.*)")
_ARGUMENTS = re.compile(r"but (?:(\d+)|no arguments) w\w+ provided|Here' for (\d+)\w\w argument")
_FOR_POINTERS = "couldn't infer template argument 'Result'"
"""Clang's note on the overloads of addresses.h, which no call is meant to choose."""
_FORGIVEN = re.compile(r"use 'template' keyword|missing 'template' keyword|missing 'typename'")
"""Shipped kernels make these mistakes, so the vendor's clang accepts them. Our libclang does
not."""


class Diagnostic(NamedTuple):
    """A compiler's error, at the user's line that led to it. The linker's errors have no line."""

    file: Path
    line: int
    message: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def compiler_errors(output: bytes) -> list[Diagnostic]:
    text = os.fsdecode(output)
    messages = [match for line in text.splitlines() if (match := _MESSAGE.fullmatch(line))]
    theirs = [not each["file"].startswith((str(INCLUDE), "/usr/")) for each in messages]
    errors: dict[Diagnostic, None] = {}
    for index, message in enumerate(messages):
        if error := _ERROR.match(message["text"]):
            # The chain of instantiations, innermost first: g++ gives it before, clang after.
            before = range(index - 1, -1, -1)
            chain: list[int] = []
            for other in before:
                if "required from" not in messages[other]["text"]:
                    break
                chain.insert(0, other)
            nearby = (index, *chain, *range(index + 1, len(messages)), *before)
            place = next((messages[each] for each in nearby if theirs[each]), message)
            errors[Diagnostic(Path(place["file"]), int(place["line"]), error[1])] = None
    return list(errors) or [Diagnostic(Path(), 0, text[-2000:].strip())]


def clang_diagnostics(unit: Unit) -> list[Diagnostic]:
    tree = Tree(unit, bodies=True, marks=LENIENT)
    return [
        Diagnostic(
            *unit.place(tree.users_offset(each) or 0), each.message + _about_candidates(unit, each)
        )
        for each in tree.errors()
        if not _FORGIVEN.search(each.message)
    ]


def _about_candidates(unit: Unit, error: ClangError) -> str:
    """For a failed overload, a suffix that says if all the candidates are the API's, and if none of
    them takes that many arguments. `missing_feature` reads it."""
    notes = (each for each in error.notes if _FOR_POINTERS not in each[1])
    candidates = [each for each in notes if each[1].startswith("candidate")]
    regions = [unit.region_at(offset) for offset, _ in candidates]
    if not (regions and error.message.startswith("no matching")):
        return ""
    if any(each.is_users or each.is_system for each in regions):
        return ""
    if not all(re.search(r"provided|\bHere'", text) for _, text in candidates):
        return " of the API"
    counts = (_ARGUMENTS.search(text) for _, text in candidates)
    count = next((each[1] or each[2] or "0" for each in counts if each), None)
    return f" of the API with {count} arguments" if count else " of the API"


def explain_preprocessing(output: bytes) -> SimError:
    errors = compiler_errors(output)
    return _not_simulated(errors, Unit("")) or failure(errors)


def explain(unit: Unit, errors: list[Diagnostic]) -> SimError:
    """The error to raise for a unit that the system's compiler has refused with `errors`."""
    if not errors[0].line:
        return NotSimulatedError(f"the compiler stopped without naming a line\n{errors[0].message}")
    from_clang = clang_diagnostics(unit)
    if hint := missing_include(unit, from_clang):
        return failure(from_clang[:1], hint)
    if lacking := _not_simulated([*from_clang, *errors], unit):
        return lacking
    if not from_clang:
        return NotSimulatedError(
            "this is valid for the vendor's compiler, which is clang, but not for the one here; "
            f"try CXX=clang++\n{_listed(errors)}"
        )
    lines = {each.place for each in errors}
    return failure([each for each in from_clang if each.place in lines] or from_clang)


def failure(errors: list[Diagnostic], hint: str = "") -> CompileError:
    return CompileError(f"the source does not compile\n{_listed(errors)}\n{hint}".rstrip())


def brief(message: str) -> str:
    """A compiler's message without the details of our own headers."""
    message = re.sub(r" [{(]aka '[^']*'[})]| \[-[^\]]*\]| \[with .*\]", "", message)
    message = re.sub(r"(, )?(aicore_sim::)?Here\b", "", message).replace("_Float16", "half")
    return message.replace("AscendC::", "")[:300]


def _not_simulated(errors: Iterable[Diagnostic], unit: Unit) -> NotSimulatedError | None:
    for error in errors:
        if feature := missing_feature(error.message, unit):
            return NotSimulatedError(
                f"{error.place}: {feature} exists on a card, but is not simulated"
            )
    return None


def missing_include(unit: Unit, errors: list[Diagnostic]) -> str | None:
    """A hint, if the errors come from leaving out kernel_operator.h."""
    if not any(path.name == "kernel_operator.h" for path in unit.files()):
        names = (missing_name(each.message) for each in errors)
        if name := next((each for each in names if each in _kernel_names()), None):
            return f'{name} needs #include "kernel_operator.h"'
    return None


@cache
def _kernel_names() -> set[str | None]:
    headers = (INCLUDE / "aicore_sim" / each for each in ("generated", "runtime"))
    text = "".join(path.read_text("utf-8") for folder in headers for path in folder.glob("*.h"))
    return set(re.findall(r"\b(?:namespace|class|struct|void) ([A-Z]\w+)", text))


def _listed(errors: list[Diagnostic]) -> str:
    shown = [
        f"{each.place}: {brief(each.message)}{_source(each)}" if each.line else each.message
        for each in dict.fromkeys(errors)
    ]
    if len(shown) > _MOST_ERRORS:
        shown[_MOST_ERRORS:] = ["... and more"]
    return "\n".join(shown)


def _source(error: Diagnostic) -> str:
    lines = source_lines(error.file)
    text = lines[error.line - 1].strip() if 0 < error.line <= len(lines) else ""
    return f"\n    {''.join(filter(str.isprintable, text))[:160]}" if text else ""
