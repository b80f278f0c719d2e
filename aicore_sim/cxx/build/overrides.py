"""`-p NAME=VALUE`: a macro changes in a copy of its file, and a constant after preprocessing."""

import re
from collections.abc import Iterable, Iterator, Mapping

from aicore_sim.base.errors import UsageError
from aicore_sim.cxx.build.syntax.tree import Tree
from aicore_sim.cxx.build.syntax.unit import Edit, Unit, line_breaks, without_comments_and_strings

_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(?![\w(])((?:\\\r?\n|[^\r\n])*)", re.MULTILINE)
_TESTED = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|ifdef|ifndef)\b(.*)", re.MULTILINE)
_DEFINITION = re.compile(r"\n#(?:define|undef) .*")
_VALUE = re.compile(r"[\w.:+\-*/<>()' ]+")
_NEXT_VALUE = "@aicore_sim@"


def require_simple(values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if not _VALUE.fullmatch(value) or "//" in value or "/*" in value:
            raise UsageError(f"-p {name}={value}: give a number, a name or a simple expression")


def tested_macros(texts: Iterable[str]) -> set[str]:
    """The names in #if lines. Dead branches count, since another override may enable them."""
    tests = (test for text in texts for test in _TESTED.findall(without_comments_and_strings(text)))
    return {name for test in tests for name in re.findall(r"\w+", test)}


def with_macros(text: str, values: Mapping[str, str]) -> str:
    for macro in reversed(list(_MACRO.finditer(without_comments_and_strings(text)))):
        if macro[1] in values:
            start, end = macro.start(2), macro.start(2) + len(macro[2].rstrip())
            lines = re.findall(r"\\?\r?\n", text[start:end])
            text = f"{text[:start]} {values[macro[1]]} {''.join(lines)}{text[end:]}"
    return text


def postscript(values: Mapping[str, str]) -> str:
    """Text to append to a source, so that the preprocessor expands any macros in the values."""
    listed = " ".join(f"{_NEXT_VALUE} {value}" for value in values.values())
    return f"\n\n#if __INCLUDE_LEVEL__ == 0\n{listed}\n#endif\n"


def defined_names(units: Iterable[Unit]) -> set[str]:
    """The user's macros and constants, in units that still have their #defines."""
    return {name for unit in units for name in _names(unit, Tree(_plain(unit), bodies=True))}


def with_constants(
    units: Iterable[Unit], names: Iterable[str]
) -> tuple[list[Unit], frozenset[str]]:
    """The units with each constant set to its value from the postscript, and the names they
    define."""
    edited, defined = [], set[str]()
    for unit in units:
        text, *expanded = unit.text.split(_NEXT_VALUE)
        lines = (re.sub(r"\n(#.*)?", " ", each).strip() for each in expanded)
        values = dict(zip(names, lines, strict=True))
        tree = Tree(_plain(Unit(text)), bodies=True)
        edits: list[Edit] = [
            (start, end, f" {values[name]} {line_breaks(tree.unit.text[start:end])}")
            for name, start, end in tree.constants
            if name in values
        ]
        edited.append(tree.unit.edited(edits))
        defined.update(_names(unit, tree))
    return edited, frozenset(defined)


def _plain(unit: Unit) -> Unit:
    return Unit(_DEFINITION.sub("\n", unit.text))


def _names(unit: Unit, tree: Tree) -> Iterator[str]:
    for region in unit.regions:
        if region.is_users:
            yield from (each[1] for each in _MACRO.finditer(unit.text, region.start, region.end))
    yield from (each.name for each in tree.constants)
