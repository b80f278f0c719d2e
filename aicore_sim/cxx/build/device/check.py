"""Runs the checks in this folder on the units of a build."""

import re
from collections.abc import Callable, Iterable, Iterator

from clang.cindex import CursorKind

from aicore_sim.base.errors import CompileError, NotSimulatedError
from aicore_sim.cxx.build.device import language, scalars
from aicore_sim.cxx.build.device.remarks import Remark, Violation, remark
from aicore_sim.cxx.build.device.unset import never_set
from aicore_sim.cxx.build.errors.not_simulated import missing_feature
from aicore_sim.cxx.build.preprocessor import Macros, Sources, preprocess
from aicore_sim.cxx.build.syntax.device_code import (
    EXPLICIT_CASTS,
    FRONT_END_FAILURES,
    DeviceCode,
    DeviceCodes,
    Node,
)
from aicore_sim.cxx.build.syntax.text import source_text
from aicore_sim.cxx.build.syntax.tree import ClangError
from aicore_sim.cxx.build.syntax.unit import Unit

_NODE_CHECKS: dict[CursorKind, tuple[Callable[[Node, DeviceCode], Iterator[Violation]], ...]] = {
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


def check_units(units: Iterable[Unit], codes: DeviceCodes | None = None) -> list[Remark]:
    """Check units that `dialect` has translated. A line gets each kind of remark only once."""
    kernels = (unit for unit in units if unit.has_kernel)
    codes = DeviceCodes() if codes is None else codes
    remarks = (
        remark(unit, violation) for unit in kernels for violation in _violations(unit, codes)
    )
    return sorted({(*each[:3], each.fix): each for each in remarks}.values())


def check_launches(units: Iterable[Unit], sources: Sources, macros: Macros) -> list[Remark]:
    """Find launches that an #if hides from host code.

    A card's compiler reads a source twice, and takes its launches from the pass without `macros`.
    """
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
    return [remark(unit, Violation(offset, summary, fix)) for unit, offset in lost]


def _violations(unit: Unit, codes: DeviceCodes) -> Iterator[Violation]:
    try:
        code = codes[unit]
        for node in (each for body in code.bodies.values() for each in body.nodes):
            for check in _NODE_CHECKS.get(node.kind, ()):
                yield from check(node, code)
        for check_unit in _UNIT_CHECKS:
            yield from check_unit(code)
        errors = code.errors()
        yield from _narrowings(errors, code)
        # What the front end refuses is missing from its tree, and may be what sets a variable.
        if unread := [each for each in errors if "narrowed" not in each.message]:
            yield from _gaps(unread, unit)
        else:
            yield from never_set(code)
    except FRONT_END_FAILURES as error:
        yield _unchecked(unit.code.index("__global__"), f"the front end failed: {error}")


def _narrowings(errors: list[ClangError], code: DeviceCode) -> Iterator[Violation]:
    for offset, message, _ in errors:
        narrowed = _NARROWING.match(message)
        if narrowed and not _is_wider_here(offset, code):
            source, result = narrowed.groups()
            summary = f"a card's compiler refuses to narrow {source} to {result} inside braces"
            yield Violation(offset, summary, f"write static_cast<{result}>(...)")


def _gaps(errors: list[ClangError], unit: Unit) -> Iterator[Violation]:
    """Say that clang could not read some code. A missing feature is reported if it is called."""
    if not any(missing_feature(each.message, unit) for each in errors):
        yield _unchecked(errors[0].offset, f"clang says: {errors[0].message}")


def _is_wider_here(offset: int, code: DeviceCode) -> bool:
    """Whether the code at `offset` uses a field of the API's structs, which are wider here."""
    return any(
        scalars.is_api_field(node, code)
        or (node.kind == CursorKind.CALL_EXPR and scalars.is_braced_parameters(node, code))
        for body in code.bodies.values()
        if body.function.span[0] <= offset < body.function.span[1]
        for node in body.nodes
        if node.span[0] <= offset < node.span[1]
    )


def _unchecked(offset: int, reason: str) -> Violation:
    summary = f"this code was not checked against a card's compiler ({reason})"
    return Violation(offset, summary, "build it with the vendor's toolkit to be sure")
