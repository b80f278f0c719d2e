"""The operators that a program is given: their headers, and the answers to its calls."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from aicore_sim.base.errors import CompileError, NotSimulatedError, UsageError
from aicore_sim.base.tensor_names import flattened
from aicore_sim.cxx.build.generated import stored_headers, stored_source
from aicore_sim.cxx.build.headers import included_by
from aicore_sim.cxx.build.library import core_macros
from aicore_sim.cxx.build.preprocessor import Sources
from aicore_sim.cxx.runtime.aclnn import (
    BAD_PARAMETER,
    NULL_PARAMETER,
    TILING_FAILED,
    Answer,
    Call,
    Dangling,
)
from aicore_sim.program.op import Location
from aicore_sim.report.finding import Finding, Journal
from aicore_sim.run.launch import Launch
from aicore_sim.run.reference import Tensors
from aicore_sim.run.settings import Settings
from aicore_sim.targets.cxx.aclnn import hand_written
from aicore_sim.targets.cxx.aclnn.arguments import ArgumentError, Arguments, bind
from aicore_sim.targets.cxx.aclnn.functions import (
    Function,
    declarations,
    definitions,
    generated,
    header_name,
)
from aicore_sim.targets.operators.host import HostError, HostOutput
from aicore_sim.targets.operators.node import Node
from aicore_sim.targets.operators.opdef.definition import UnlistedTypeError
from aicore_sim.targets.operators.opdef.formats import ND
from aicore_sim.targets.operators.operator import Operator
from aicore_sim.targets.operators.outputs import element_types
from aicore_sim.targets.operators.project.sources import Project
from aicore_sim.views.result import Result

_INSTALLED_IN = ("", "aclnnop/", "aclnnop/level2/")
_MISSING_HEADER = re.compile(r"(?P<place>.*?)the header (?P<header>\S*aclnn_\w+\.h)")
_MISSING_FUNCTION = re.compile(r"\b(aclnn[A-Z]\w*?)(GetWorkspaceSize)? is used but not defined")
_WAY_OUT = "run the operator's folder itself, with --input"


class _Provided(NamedTuple):
    operator: Operator
    function: Function
    replaces: Path | None
    """The header of the hand-written function that it stands in for."""


class Provider:
    """Builds the host side of each operator in `folders`, for the program in `sources`."""

    def __init__(self, folders: tuple[Path, ...], sources: Sources, settings: Settings) -> None:
        self.journal = Journal(settings.ignore)
        self._sources, self._settings = sources, settings
        self._functions: dict[str, _Provided] = {}
        self._withheld: dict[str, str] = {}
        """Hand-written functions that nothing stands in for, and why."""
        self._headers: dict[str, str] = {}
        for folder in folders:
            try:
                for operator in self._operators_in(folder):
                    self._add(operator, folder)
            except HostError as error:
                raise CompileError(error.finding.message) from None

    @property
    def sources(self) -> Sources:
        """The program's sources, with the aclnn headers and the functions' definitions added."""
        given = self._sources
        if not self._headers:
            return given
        texts = {at + name: text for name, text in self._headers.items() for at in _INSTALLED_IN}
        source = stored_source(definitions([each.function for each in self._functions.values()]))
        includes = (*given.includes, stored_headers(texts))
        return replace(given, files=(*given.files, source), includes=includes)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Give the real cause when a program needs an aclnn header or function that it lacks."""
        try:
            yield
        except (CompileError, NotSimulatedError) as error:
            if header := _MISSING_HEADER.match(str(error)):
                raise NotSimulatedError(header["place"] + self._lacking(header["header"])) from None
            if function := _MISSING_FUNCTION.search(str(error)):
                raise NotSimulatedError(self._lacking(function[1])) from None
            raise

    def answer(self, call: Call) -> tuple[Answer, Result | None]:
        """Carry out one phase of a call. The second phase also gives its launch's Result."""
        try:
            if isinstance(call.plan, Dangling):
                raise ArgumentError(
                    f"the executor is not from {call.function}GetWorkspaceSize, or has been used; "
                    "aclSetAclOpExecutorRepeatable keeps one",
                    NULL_PARAMETER,
                )
            provided = self._functions[call.function]
            arguments = bind(provided.operator.definition, provided.function, call)
            node = self._node(provided, arguments)
            if isinstance(call.plan, HostOutput):
                return self._launch(provided, node, arguments, call, call.plan)
            return self._prepare(provided, node, arguments), None
        except ArgumentError as error:
            return self._refusal(call, error.status, _warning(str(error))), None
        except HostError as error:
            finding = replace(error.finding, severity="warning") if error.refused else error.finding
            return self._refusal(call, TILING_FAILED, finding), None

    def _operators_in(self, folder: Path) -> Iterator[Operator]:
        """The folder's own operator, and any other in it whose header the program includes."""
        project, sources = Project(folder), replace(self._sources, files=(), overrides={})
        included = (Path(each).name for each in sorted(included_by(self._sources.files)))
        entries = {
            each: each[len("aclnn_") : -len(".h")]
            for each in included
            if each.startswith("aclnn_") and each not in ("aclnn_base.h", "aclnn_util.h")
        }
        try:
            first = Operator(project, sources, None, self._settings)
        except UsageError:  # it has several, and none is named after the folder
            first = Operator(project, sources, next(iter(entries.values()), None), self._settings)
        yield first
        for name in first.neighbours:
            if entry := entries.get(header_name(name)):
                yield Operator(project, sources, entry, self._settings)

    def _add(self, operator: Operator, folder: Path) -> None:
        macros, definition = core_macros(self._settings.chip.arch), operator.definition
        own = hand_written.headers_in(folder)
        for header in own:
            self._headers[header.name] = f'#include "{header}"\n'
            for name, found in hand_written.replacements(header, definition, self._sources, macros):
                if isinstance(found, Function):
                    self._functions[name] = _Provided(operator, found, header)
                else:
                    self._withheld[name] = found
        if (name := header_name(definition.name)) not in self._headers:
            taken = self._functions.keys() | self._withheld.keys()
            functions = [each for each in generated(definition) if each.second_phase not in taken]
            self._headers[name] = declarations(functions)
            self._functions |= {each.name: _Provided(operator, each, None) for each in functions}

    def _lacking(self, name: str) -> str:
        if name in self._withheld:
            return (
                f"{name} is written by hand over the toolkit's built-in operators, which are not "
                f"simulated, and nothing can stand in for it: {self._withheld[name]}; {_WAY_OUT}"
            )
        given = f" (those given have {', '.join(self._headers)})" if self._headers else ""
        return (
            f"{name} comes with an operator: give that operator's folder with --operator{given}. "
            "The toolkit's built-in operators exist on a card, but are not simulated without "
            "their sources"
        )

    def _node(self, provided: _Provided, arguments: Arguments) -> Node:
        definition, tensors = provided.operator.definition, arguments.tensors
        inputs = {each.name: tensors.get(each.name) for each in definition.inputs}
        outputs = {o.name: tensors[o.name] for o in definition.outputs if o.name in tensors}
        try:
            types = element_types(outputs)
            node = provided.operator.node(inputs, arguments.attributes, types, self._settings)
        except UsageError as error:
            if provided.replaces and isinstance(error, UnlistedTypeError):
                raise NotSimulatedError(
                    f"{error}. The hand-written {provided.function.name} may convert them with "
                    "built-in operators, which are not simulated; pass types that are listed"
                ) from None
            raise ArgumentError(str(error), BAD_PARAMETER) from None
        node.formats = {k: v for k, v in arguments.formats.items() if v != ND}
        return node

    def _prepare(self, provided: _Provided, node: Node, arguments: Arguments) -> Answer:
        operator, name = provided.operator, provided.function.name
        if provided.replaces:
            self.journal.add(
                "not-simulated",
                f"the hand-written {name} of {provided.replaces.name} does not run, nor do its "
                f"checks and conversions: its arguments go straight to {operator.__name__}",
            )
        tiling = operator.tile(node, arguments.tensors, self._settings)
        self._compare_shapes(provided, node, flattened(arguments.tensors))
        return Answer(plan=tiling, workspace=tiling.workspace)

    def _compare_shapes(self, provided: _Provided, node: Node, tensors: Tensors) -> None:
        """Warn if shape inference disagrees with the caller, whose shapes are the ones that
        count."""
        inferred = {}
        with suppress(HostError):
            inferred = provided.operator.own_inference(node, self._settings)
        for name in sorted(inferred.keys() & tensors.keys()):
            shape, given = inferred[name], tensors[name]
            if min(shape, default=0) >= 0 and math.prod(shape) != given.size:
                summary = (
                    f"{provided.function.name} is given {name} as {list(given.shape)}, "
                    f"but the operator's shape inference gives {list(shape)}"
                )
                self.journal.add("invalid-argument", summary, severity="warning")

    def _launch(
        self, provided: _Provided, node: Node, arguments: Arguments, call: Call, tiling: HostOutput
    ) -> tuple[Answer, Result | None]:
        """A card would launch with bad memory and then fault, so that is an error here."""
        operator, faults = provided.operator, []
        if call.workspace < tiling.workspace:
            faults.append(
                f"the workspace has {call.workspace} bytes of device memory, "
                f"and GetWorkspaceSize asked for {tiling.workspace}"
            )
        faults += [f"{name} is not within memory from aclrtMalloc" for name in arguments.misplaced]
        if faults:
            finding = Finding("invalid-argument", "error", "; ".join(faults))
            return self._refusal(call, BAD_PARAMETER, finding), None
        launch = Launch(operator.run, arguments.tensors, operator.__name__)
        result = operator.run(node, launch, replace(self._settings, hosted=True), tiling)
        resized = {each.name for each in operator.definition.outputs if each.shape_from_kernel}
        shapes = {
            position: node.shapes[each.of.name]
            for position, each in enumerate(provided.function.parameters)
            if each.of.name in resized & arguments.tensors.keys()
        }
        return Answer(memory=call.memory, shapes=shapes, task_us=result.task_us), result

    def _refusal(self, call: Call, status: int, finding: Finding) -> Answer:
        phase = call.function + "GetWorkspaceSize" * (call.plan is None)
        self.journal.add(
            finding.rule,
            f"{phase} returns {status}: {finding.summary}",
            *((Location(mark.file, mark.line), mark.note) for mark in finding.locations),
            fix=finding.fix,
            severity=finding.severity,
        )
        return Answer(status, f"{phase}: {finding.summary}")


def _warning(summary: str) -> Finding:
    """A program may be testing that a call is refused, so a refusal alone does not fail the run."""
    return Finding("invalid-argument", "warning", summary)
