"""Reads an entry's kernel type from its qualifier, or from what KERNEL_TASK_TYPE leaves behind."""

import re
from collections.abc import Collection, Sequence

from aicore_sim.cxx.build.syntax.text import source_text
from aicore_sim.cxx.build.syntax.tree import Function
from aicore_sim.cxx.build.syntax.unit import Unit, statement_start, without_comments_and_strings
from aicore_sim.program.kernel_type import DEDUCED, KERNEL_TYPES, KernelType
from aicore_sim.program.op import Location

_QUALIFIER = re.compile(r"(?P<type>__vector__|__cube__|__mix__\s*\(\s*(\d)\s*,\s*(\d)\s*\))")
_NUMBER = r"[\s(]*(0[xX][\da-fA-F]+|0|[1-9]\d{0,19})[uUlL]*[\s)]*"
_VALUE = r"\s*(?:\w*::)*(?P<type>\w+)\s*\)"
_FOR_KEY = re.compile(rf"aicore_sim_key_type\s*\({_NUMBER},{_NUMBER},{_VALUE}")
_DEFAULT = re.compile(rf"aicore_sim_default_type\s*\({_VALUE}")


_CUBE_WORK = re.compile(
    r"\b(Mmad\w*|LoadData\w*|Fixpipe|Matmul(Impl)?\s*<|\w+Position::([ABC][12]|CO1|TSCM)\b"
    r"|Hardware::L[01]"
    r"|(aicore_sim_default_type|KERNEL_TASK_TYPE_DEFAULT)\s*\(\s*[\w:]*KERNEL_TYPE_(MIX_)?AIC)"
)


def may_use_cube(unit: Unit, cube_macros: Collection[str]) -> bool:
    """Whether a kernel in the unit that declares no type might have work for the Cube."""
    code = unit.code
    texts = [source_text(file) for file in unit.users_files() if file.is_file()]
    if any(macro in text for macro in cube_macros for text in texts):
        code = without_comments_and_strings("\n".join(texts))  # with what #if has left out
    return names_cube_work(code)


def names_cube_work(code: str) -> bool:
    return bool(_CUBE_WORK.search(code))


def kernel_type(unit: Unit, entry: Function, entries: Sequence[Function]) -> KernelType:
    """A qualifier comes first, then the type of the tiling key, then the default.

    An entry that calls another, as an operator's does, has that one's declarations too.
    """
    code = unit.code
    body = code[slice(*entry.body)] if entry.body else ""
    called = {entry.name, *re.findall(r"\w+", body)}
    own = [each for each in entries if each.name in called]
    foreign = [range(*each.body) for each in entries if each.body and each not in own]

    def outside_other_entries(pattern: re.Pattern[str]) -> list[re.Match[str]]:
        matches = pattern.finditer(code)
        return [each for each in matches if not any(each.start() in body for body in foreign)]

    qualifiers = [match for each in own for match in _qualifiers(code, each)]
    for_key = [m for m in outside_other_entries(_FOR_KEY) if int(m[1], 0) == int(m[2], 0)]
    declarations = qualifiers or for_key or outside_other_entries(_DEFAULT)
    types = [_declared(unit, each) for each in declarations]
    # Branches that declare different types leave the choice to a condition that is not read here.
    return types[0] if len({each[:3] for each in types}) == 1 else DEDUCED


def _qualifiers(code: str, function: Function) -> list[re.Match[str]]:
    start = statement_start(code, function.offset)
    return list(_QUALIFIER.finditer(code, start, function.offset))


def _declared(unit: Unit, match: re.Match[str]) -> KernelType:
    spelling, (file, line) = match["type"], unit.place(match.start())
    cores = (int(match[2]), int(match[3]), True) if "(" in spelling else KERNEL_TYPES.get(spelling)
    return KernelType(*cores, spelling, Location(str(file), line)) if cores else DEDUCED
