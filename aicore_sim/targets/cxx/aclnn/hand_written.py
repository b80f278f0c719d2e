"""An operator's own aclnn layer, in `op_api`.

It is written against the toolkit's library of built-in operators, so it cannot run here. A function
in it that only hands its arguments to the operator is replaced by a generated one.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clang.cindex import Cursor

from aicore_sim.base.errors import CompileError, NotSimulatedError
from aicore_sim.cxx.build.preprocessor import Macros, Sources, preprocess
from aicore_sim.cxx.build.syntax.tree import Tree, type_name
from aicore_sim.targets.cxx.aclnn.functions import INT_ARRAY, SCALAR, TENSOR, Function, generated
from aicore_sim.targets.operators.opdef.definition import Definition
from aicore_sim.targets.operators.project.sources import code_of

_FIRST_PHASE = "GetWorkspaceSize"
_PLUMBING = {"Contiguous", "ViewCopy", "Cast"}
"""Built-in operators that change no value of a tensor that has the right type already."""
_NUMBERS = {"bool", "float", "double", "int8_t", "int32_t", "uint32_t", "int64_t", "uint64_t"}


def headers_in(folder: Path) -> list[Path]:
    places = ("op_api", "op_host/op_api", "op_host")
    return [path for place in places for path in sorted((folder / place).glob("aclnn_*.h"))]


def replacements(
    header: Path, definition: Definition, sources: Sources, macros: Macros
) -> Iterator[tuple[str, Function | str]]:
    """Each function that the header declares, with what stands in for it or why nothing can."""
    try:
        (unit,) = preprocess(replace(sources, files=(header,), overrides={}), macros)
    except (CompileError, NotSimulatedError):
        return  # a program that includes it is told why
    source = header.with_suffix(".cpp")
    called = set(re.findall(r"\bl0op::(\w+)\s*\(", code_of(source) if source.is_file() else ""))
    others = sorted(each for each in called - _PLUMBING if not _is_about(each, definition))
    for cursor in Tree(unit).declarations:
        if cursor.spelling.endswith(_FIRST_PHASE):
            name = cursor.spelling.removesuffix(_FIRST_PHASE)
            if others:
                yield name, f"{source.name} also calls the built-in operators {', '.join(others)}"
            elif _is_about(name, definition) and (function := _matching(name, cursor, definition)):
                yield name, function
            else:
                yield name, f"its arguments are not those of the OpDef of {definition.name}"


def _is_about(function: str, definition: Definition) -> bool:
    """Whether it has the operator's name, apart from the usual affixes."""

    def core(name: str) -> str:
        bare = re.sub(r"^aclnn|Inplace|V\d+|AiCore$|AiCpu$", "", name)
        return bare.replace("Backward", "Grad").lower()

    return core(function) == core(definition.name)


def _matching(name: str, declaration: Cursor, definition: Definition) -> Function | None:
    """The generated function with the same parameters as a declaration, in the declaration's
    types."""
    declared = [
        (_bare(each.spelling), type_name(each.type)) for each in declaration.get_arguments()
    ]
    declared = declared[:-2]
    for function in generated(definition):
        parameters = function.parameters
        in_place = "Inplace" in name and parameters[-1].of in definition.outputs[:1]
        parameters = parameters[:-1] if in_place else parameters
        names = [_bare(each.of.name) for each in parameters]
        if len(declared) == len(parameters) and all(
            _stands_for(kind, each.type) and (given == _bare(each.of.name) or given not in names)
            for (given, kind), each in zip(declared, parameters, strict=True)
        ):
            pairs = zip(declared, parameters, strict=True)
            return Function(name, name, [p._replace(type=kind) for (_, kind), p in pairs], in_place)
    return None


def _stands_for(declared: str, expected: str) -> bool:
    if expected in _NUMBERS:
        return declared in (*_NUMBERS, SCALAR)
    return declared == expected or (expected == TENSOR and declared in (SCALAR, INT_ARRAY))


def _bare(name: str) -> str:
    return re.sub(r"(?<=.)(Optional|Ref|Out)+$|_", "", name).lower()
