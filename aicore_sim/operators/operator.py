"""An operator, from its inputs to the launch that its host side chooses."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aicore_sim.asc.system import SYSTEM_WORKSPACE
from aicore_sim.cxx.build import Library, Sources, build
from aicore_sim.cxx.dialect import Entry, Parameter
from aicore_sim.cxx.kernel import CxxKernel
from aicore_sim.cxx.structs import Structs, read_fields, write_field
from aicore_sim.errors import CompileError, NotSimulatedError, UsageError, unknown
from aicore_sim.isa.finding import Finding
from aicore_sim.launch import Launch
from aicore_sim.operators import kernel_source, tiling_data
from aicore_sim.operators.definition import Definition, TensorDef
from aicore_sim.operators.host import Answer, HostError, Node, consult, describe
from aicore_sim.operators.project import Project, same_name
from aicore_sim.operators.tiling_data import Layout
from aicore_sim.result import Result
from aicore_sim.settings import Settings
from aicore_sim.simulation import run_launch

Arrays = NDArray[Any] | list[NDArray[Any]] | None

_KEY = "tiling_key"


class _Variant(NamedTuple):
    """The kernel as built for one choice of types and tiling key."""

    library: Library
    layout: Layout | None


class Operator:
    """A built project. The overrides in `sources` set tiling fields as well as constants."""

    def __init__(
        self, project: Project, sources: Sources, entry: str | None, settings: Settings
    ) -> None:
        self._project = project
        self._sources = replace(
            sources,
            includes=(*sources.includes, *project.includes),
            fallbacks=project.common_folders,
        )
        self._values = dict(sources.overrides)
        self._host: Library | None = None
        self._structs = Structs()
        self._variants: dict[Path, _Variant] = {}
        definitions = self._load_host(settings)
        named = [each for each in definitions if entry and same_name(each.name, entry)]
        only = (named or definitions)[0].name if len(named or definitions) == 1 else None
        self._entry = project.entry(entry, only)
        function = self._entry[1]
        matching = [each for each in definitions if same_name(each.name, function.name)]
        self.definition = next(iter(matching or definitions), None) or _guess_definition(function)
        self.__name__ = self.definition.name

    def node(
        self,
        inputs: Mapping[str, Arrays],
        attributes: Mapping[str, Any],
        output_types: Mapping[str, str],
        settings: Settings,
    ) -> Node:
        """Check the inputs against the OpDef, and settle the type of every tensor."""
        definition = self.definition
        groups = {name: _as_list(value) for name, value in inputs.items() if value is not None}
        for name in groups.keys() - {each.name for each in definition.inputs}:
            raise UsageError(
                unknown(f"input of {definition.name}", name, (t.name for t in definition.inputs))
            )
        for each in definition.inputs:
            if each.name not in groups and not each.optional:
                raise UsageError(
                    f"{definition.name} needs the input {each.name}; "
                    f"give --input {each.name}{'[0]' * each.is_list}=FILE, "
                    "or a type and shape such as float16[8,2048]"
                )
            if len(groups.get(each.name, ())) > 1 and not each.is_list:
                raise UsageError(f"{each.name} of {definition.name} is one tensor, not a list")
            if len({array.dtype for array in groups.get(each.name, ())}) > 1:
                raise UsageError(f"the tensors of the list {each.name} must have one type")
        for each in definition.outputs:
            if each.is_list:
                raise NotSimulatedError(
                    f"{each.name} is a DYNAMIC output, which exists on a card, but is not simulated"
                )
        given = {name: arrays[0].dtype.name for name, arrays in groups.items()}
        choices = definition.choose_types({**given, **output_types})
        node = Node(definition, groups, choices[0], definition.attribute_values(attributes))
        if len(choices) > 1 and self._host is not None:
            inferred = [code for code, _ in consult(self._host, "type", node, settings).outputs]
            # Operators that convert often have no type inference, but name the type.
            asked = str(node.attributes.get("dst_type", node.attributes.get("dtype")))
            inferred = inferred or ([int(asked)] if asked.isdecimal() else [])
            for choice in choices:
                if [choice[each.name].code for each in definition.outputs] == inferred:
                    return replace(node, types=choice)
        return node

    def infer_shapes(self, node: Node, settings: Settings) -> dict[str, tuple[int, ...]]:
        """With no shape inference, each output is taken to be like the first input."""
        names = [each.name for each in self.definition.outputs]
        inferred = consult(self._host, "shape", node, settings).outputs if self._host else []
        like = next((arrays[0].shape for arrays in node.inputs.values()), ())
        shapes = dict(
            zip(names, [shape for _, shape in inferred] or [like] * len(names), strict=True)
        )
        for name, shape in shapes.items():
            if min(shape, default=0) < 0:
                raise UsageError(
                    f"shape inference gives {name} the shape {list(shape)}; "
                    "give its own with --output"
                )
        return shapes

    def run(self, node: Node, launch: Launch, settings: Settings) -> Result:
        """`launch.arguments` holds the tensors by name. The host adds the rest."""
        node.shapes = {
            each.name: launch.arguments[each.name].shape for each in self.definition.outputs
        }
        tiling = self._tile(node, settings)
        library, layout = self._variant(node, tiling, settings)
        fields = layout.fields if layout else {}
        library.require_known(
            self._values, [*fields, _KEY, *(self._host.constants if self._host else ())]
        )
        if not self._may_skip_host():
            tiling_data.require_size_set(tiling, layout)
        data = tiling.data or bytearray()
        for name in self._values.keys() & fields.keys():
            write_field(fields[name], data, self._values[name])
        if layout and layout.struct == self._project.cast_struct:
            tiling_data.require_whole(data, layout)

        names = kernel_source.tensor_names(node)
        tensors = (*self.definition.inputs, *self.definition.outputs)
        arguments = {
            name: (node.inputs if each.is_list else launch.arguments).get(each.name)
            for name, each in zip(names, tensors, strict=True)
        }
        own = tiling.workspace - SYSTEM_WORKSPACE * (tiling.workspace >= SYSTEM_WORKSPACE)
        arguments["workspace"] = (
            np.zeros(SYSTEM_WORKSPACE + own, np.uint8) if tiling.workspace else None
        )
        arguments["tiling"] = np.frombuffer(data, np.uint8)
        (wrapped,) = (each for each in library.entries if each.name == kernel_source.ENTRY)
        kernel = CxxKernel(
            library, wrapped._replace(parameters=[Parameter(name, "*") for name in arguments])
        )
        zeroed = {each.name for each in self.definition.outputs if each.zeroed}
        launch = replace(
            launch,
            kernel=kernel,
            arguments=arguments,
            cores=tiling.blocks,
            params=node.attributes | launch.params,
            outputs=launch.outputs - zeroed,
        )
        if self._project.blocks_are_alike:
            settings = replace(settings, hosted=True)
        result = run_launch(launch, settings)
        result.tiling = {_KEY: tiling.key, "workspace_bytes": own, **read_fields(fields, data)}
        return result

    def _for(self, files: tuple[Any, ...], **changes: Any) -> Sources:
        """A tiling field is set in the tiling data, even if a local constant has its name."""
        constants = {
            name: text for name, text in self._values.items() if name not in self._field_names()
        }
        return replace(self._sources, files=files, overrides=constants, **changes)

    def _field_names(self) -> set[str]:
        return {_KEY, *self._project.tiling_fields()}

    def _may_skip_host(self) -> bool:
        fields = self._project.tiling_fields()
        return bool(fields) and self._values.keys() >= set(fields)

    def _load_host(self, settings: Settings) -> list[Definition]:
        project = self._project
        try:
            if not project.host_sources:
                fields = ", ".join(project.tiling_fields()) or "its tiling struct"
                raise UsageError(
                    f"{project.folder} has no sources in op_host; give -p for each of {fields}"
                )
            self._host = build(self._for(tuple(project.host_sources)))
            definitions, self._structs = describe(
                self._host, "aicore_sim_describe_operators", settings
            )
            if not definitions:
                raise CompileError(
                    f"{project.folder / 'op_host'} registers no operator with OP_ADD"
                )
        except (CompileError, NotSimulatedError, UsageError):
            if not self._may_skip_host():
                raise
            self._host = None
            headers = "".join(f'#include "{path.name}"\n' for path in project.tiling_headers)
            only_structs = build(self._for((kernel_source.stored(headers),)))
            definitions, self._structs = describe(only_structs, "", settings)
        return definitions

    def _tile(self, node: Node, settings: Settings) -> Answer:
        tiling = Answer(blocks=1, workspace=2 * SYSTEM_WORKSPACE)
        try:
            if self._host is not None:
                tiling = consult(self._host, "tiling", node, settings)
        except HostError:
            if not self._may_skip_host():
                raise
        if _KEY in self._values:
            if not self._values[_KEY].isdecimal():
                raise UsageError(f"{_KEY} must be a whole number, not {self._values[_KEY]!r}")
            tiling.key = int(self._values[_KEY])
        if not 0 < (settings.cores or tiling.blocks) <= 65535:
            problem = f"sets {tiling.blocks} blocks" if tiling.data is not None else "is missing"
            summary = f"the tiling function of {self.__name__} {problem}"
            fix = "register it with SetTiling, and have it call SetBlockDim with 1 or more"
            raise HostError(Finding("invalid-argument", "error", summary, fix=fix))
        return tiling

    def _variant(self, node: Node, tiling: Answer, settings: Settings) -> _Variant:
        project = self._project
        generated = tiling_data.generated_struct(self._structs, self.definition.name, tiling.key)
        wrapper = kernel_source.wrap_kernel(
            project, self._entry, node, tiling, self._structs, generated
        )
        if wrapper not in self._variants:
            includes = (self._entry[0].parent, *self._sources.includes)
            library = build(self._for((wrapper,), includes=includes))
            layout = Layout.of(self._structs, generated)
            if own := project.registered_struct() or project.cast_struct:
                on_host = layout or self._host_copy(own, settings)
                layout = _described(library, own, settings) or layout
                if on_host and layout:
                    tiling_data.require_same_layout(on_host, layout)
            self._variants[wrapper] = _Variant(library, layout)
        return self._variants[wrapper]

    def _host_copy(self, struct: str, settings: Settings) -> Layout | None:
        if header := self._project.host_copy(struct):
            name = struct.rpartition(":")[2]
            source = kernel_source.describing(header, name, self._project.members(struct))
            with suppress(CompileError, NotSimulatedError):  # a header need not stand alone
                return _described(build(self._for((source,))), name, settings)
        return None


def _described(library: Library, struct: str, settings: Settings) -> Layout | None:
    return Layout.of(describe(library, kernel_source.DESCRIBE, settings)[1], struct)


def _guess_definition(entry: Entry) -> Definition:
    """With no host side, the kernel's last tensor is taken to be its output."""
    tensors = [TensorDef(each.name, 2, (), False, "", False) for each in entry.parameters[:-2]]
    tensors[-1:] = [last._replace(follows=tensors[0].name) for last in tensors[-1:]]
    return Definition(entry.name, tensors[:-1], tensors[-1:])


def _as_list(value: Arrays) -> list[NDArray[Any]]:
    arrays: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if not arrays or not all(isinstance(each, np.ndarray) for each in arrays):
        raise UsageError(f"an operator's inputs are arrays, not {value!r}")
    return [
        np.ascontiguousarray(each, each.dtype.newbyteorder("=")).reshape(each.shape)
        for each in arrays
    ]
