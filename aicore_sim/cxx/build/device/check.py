"""Runs the checks on a build's units, and gives what they find as the report's findings."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from clang.cindex import CursorKind

from aicore_sim.base.errors import CompileError, NotSimulatedError
from aicore_sim.cxx.build.device import language, scalars
from aicore_sim.cxx.build.device.nodes import (
    EXPLICIT_CASTS,
    FRONT_END_FAILURES,
    DeviceCode,
    DeviceCodes,
    Fault,
    Node,
)
from aicore_sim.cxx.build.device.unset import never_set
from aicore_sim.cxx.build.front import Complaint
from aicore_sim.cxx.build.lacking import lacking_feature
from aicore_sim.cxx.build.preprocessor import Macros, Sources, preprocess
from aicore_sim.cxx.build.text import source_lines, source_text
from aicore_sim.cxx.build.unit import Unit
from aicore_sim.report.finding import Finding, Mark

_NODE_CHECKS: dict[CursorKind, tuple[Callable[[Node, DeviceCode], Iterator[Fault]], ...]] = {
    **dict.fromkeys(EXPLICIT_CASTS, (scalars.cast, language.dropped_gm)),
    **dict.fromkeys(language.KEYWORDS, (language.keyword,)),
    CursorKind.BINARY_OPERATOR: (scalars.half_arithmetic,),
    CursorKind.COMPOUND_ASSIGNMENT_OPERATOR: (scalars.half_arithmetic,),
    CursorKind.CALL_EXPR: (language.call, scalars.bfloat_cast, scalars.narrowed_field),
    CursorKind.DECL_REF_EXPR: (scalars.double_variable, language.host_variable),
    CursorKind.MEMBER_REF_EXPR: (scalars.double_variable,),
    CursorKind.VAR_DECL: (language.virtual_base,),
}
_UNIT_CHECKS = (language.entry_parameters, language.recursion, language.large_frames)
_NARROWING = re.compile(r"non-constant-expression .* narrowed from type '(.*?)'.* to '(.*?)'")
_LAUNCH = re.compile(r"<<<|\baclrtlaunch_\w+\s*\(")


class Remark(NamedTuple):
    """A finding as the build cache keeps it."""

    file: str
    line: int
    rule: str
    summary: str
    fix: str
    code: str


def findings(remarks: Iterable[Remark], silenced: Collection[str]) -> list[Finding]:
    """All are warnings, since toolkits differ in what they take."""
    return [
        Finding(rule, "warning", summary, (Mark(file, line, "", code),), fix)
        for file, line, rule, summary, fix, code in remarks
        if rule not in silenced
    ]


def check_units(units: Iterable[Unit], codes: DeviceCodes | None = None) -> list[Remark]:
    """The units are C++ already. A line has one remark of a kind, however often it is compiled."""
    kernels = (unit for unit in units if "__global__" in unit.code)
    codes = DeviceCodes() if codes is None else codes
    remarks = (remark(unit, fault) for unit in kernels for fault in _faults(unit, codes))
    return sorted({(*each[:3], each.fix): each for each in remarks}.values())


def check_launches(units: Iterable[Unit], sources: Sources, macros: Macros) -> list[Remark]:
    """A card's compiler reads a source twice, and launches come from the pass without `macros`."""
    launches = {
        unit.place(found.start()): (unit, found.start())
        for unit in units
        for found in _LAUNCH.finditer(unit.code)
    }
    files = {file for unit, _ in launches.values() for file in unit.users_files() if file.is_file()}
    if not any(name in text for text in map(source_text, files) for name, _ in macros):
        return []
    try:
        on_host = {
            unit.place(found.start())
            for unit in preprocess(sources, ())
            for found in _LAUNCH.finditer(unit.code)
        }
    except (CompileError, NotSimulatedError):
        unit, offset = next(iter(launches.values()))
        return [remark(unit, _unchecked(offset, "it does not preprocess as host code"))]
    summary = "on a card nothing is launched here, since only device code is built with this branch"
    fix = f"take the launch out of the #if: host code has no {macros[0][0]} or the like"
    lost = (where for place, where in launches.items() if place not in on_host)
    return [remark(unit, Fault(offset, summary, fix)) for unit, offset in lost]


def _faults(unit: Unit, codes: DeviceCodes) -> Iterator[Fault]:
    try:
        code = codes[unit]
        for node in (each for body in code.bodies.values() for each in body.nodes):
            for check in _NODE_CHECKS.get(node.kind, ()):
                yield from check(node, code)
        for check_unit in _UNIT_CHECKS:
            yield from check_unit(code)
        errors = [each for each in code.tree.errors() if code.covers(each.offset)]
        yield from _narrowings(errors, code)
        # What the front end refuses is missing from its tree, and may be what sets a variable.
        if unread := [each for each in errors if "narrowed" not in each.message]:
            yield from _gaps(unread, unit)
        else:
            yield from never_set(code)
    except FRONT_END_FAILURES as error:
        yield _unchecked(unit.code.index("__global__"), f"the front end failed: {error}")


def _narrowings(errors: list[Complaint], code: DeviceCode) -> Iterator[Fault]:
    for offset, message, _ in errors:
        narrowed = _NARROWING.match(message)
        if narrowed and code.covers(offset) and not _is_wider_here(offset, code):
            source, result = narrowed.groups()
            summary = f"a card's compiler refuses to narrow {source} to {result} inside braces"
            yield Fault(offset, summary, f"write static_cast<{result}>(...)")


def _gaps(errors: list[Complaint], unit: Unit) -> Iterator[Fault]:
    """A function that uses what is not simulated has its own report, if it is ever called."""
    if not any(lacking_feature(each.message, unit) for each in errors):
        yield _unchecked(errors[0].offset, f"clang says: {errors[0].message}")


def _is_wider_here(offset: int, code: DeviceCode) -> bool:
    """Whether a field of one of the API's structs is set or read at that place."""
    return any(
        scalars.is_api_field(node, code)
        or (node.kind == CursorKind.CALL_EXPR and scalars.is_braced_parameters(node, code))
        for body in code.bodies.values()
        if body.function.span[0] <= offset < body.function.span[1]
        for node in body.nodes
        if node.span[0] <= offset < node.span[1]
    )


def _unchecked(offset: int, reason: str) -> Fault:
    summary = f"this code was not checked against a card's compiler ({reason})"
    return Fault(offset, summary, "build it with the vendor's toolkit to be sure")


def remark(unit: Unit, fault: Fault) -> Remark:
    file, line = unit.place(fault.offset)
    code = "".join(source_lines(file)[line - 1 : line]).strip()
    return Remark(str(file), line, fault.rule, fault.summary, fault.fix, code)
