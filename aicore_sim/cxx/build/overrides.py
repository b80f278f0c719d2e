"""`-p NAME=VALUE` for a constant or a macro, applied to copies of the user's files."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import UsageError
from aicore_sim.cxx.build.dialect import without_comments_and_strings
from aicore_sim.cxx.build.text import source_text

_MACRO = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)(?![\w(])((?:\\\r?\n|[^\r\n])*)", re.MULTILINE)
_CONSTANTS = re.compile(r"\b(?:constexpr|const)\b(?!\s*\()[^;(){}=]*(?:=|\{(?=[^;]*\}\s*;))[^;]*;")
_DECLARATOR = re.compile(r"(\w+)\s*(?:=(?!=)|(?=\{))")
_TESTED = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|ifdef|ifndef)\b(.*)", re.MULTILINE)
_VALUE = re.compile(r"[\w.:+\-*/<>()' ]+")


class Overridden(NamedTuple):
    texts: dict[Path, str]
    macros: dict[str, str]
    """To define on the command line, because the sources only test them."""
    names: frozenset[str]
    """All that could have been overridden."""


def apply_overrides(
    files: Iterable[Path], values: Mapping[str, str], defined: Iterable[str]
) -> Overridden:
    for name, value in values.items():
        if not _VALUE.fullmatch(value) or "//" in value or "/*" in value:
            raise UsageError(f"-p {name}={value}: give a number, a name or a simple expression")
    texts: dict[Path, str] = {}
    declared: set[str] = set()
    outside = set(defined)
    for path in files:
        text = source_text(path)
        code = without_comments_and_strings(text)
        outside.update(name for test in _TESTED.findall(code) for name in re.findall(r"\w+", test))
        for name, start, end in sorted(_definitions(code), key=lambda each: -each[1]):
            declared.add(name)
            if name in values:
                lines = re.findall(r"\\?\r?\n", text[start:end])
                text = f"{text[:start]} {values[name]} {''.join(lines)}{text[end:]}"
        texts[path] = text
    undefined = (outside - declared) | set(defined)
    macros = {name: value for name, value in values.items() if name in undefined}
    return Overridden(texts, macros, frozenset(declared | outside))


def _definitions(code: str) -> Iterable[tuple[str, int, int]]:
    """Each macro and constant, with where its value starts and ends."""
    for macro in _MACRO.finditer(code):
        yield macro[1], macro.start(2), macro.start(2) + len(macro[2].rstrip())
    code = _MACRO.sub(lambda macro: " " * len(macro[0]), code)
    for statement in _CONSTANTS.finditer(code):
        position = statement.start()
        while declarator := _DECLARATOR.search(code, position, statement.end()):
            start, position = declarator.end(), _end_of_value(code, declarator.end())
            if code[position] not in ",;" or code[: statement.start()].rstrip().endswith(
                (",", "(", "<")
            ):
                break  # a parameter's default, not a constant
            braced = code[start] == "{"
            yield (
                declarator[1],
                start + braced,
                code.rindex("}", 0, position) if braced else position,
            )
            if code[position] == ";":
                break


def _end_of_value(code: str, start: int) -> int:
    depth = 0
    for mark in re.compile(r"[(){}\[\],;]").finditer(code, start):
        depth += (mark[0] in "({[") - (mark[0] in ")}]")
        if depth < 0 or (depth == 0 and mark[0] in ",;"):
            return mark.start()
    return len(code) - 1
