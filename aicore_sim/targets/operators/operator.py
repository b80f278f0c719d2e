"""An operator, from its inputs to the launch that its host side chooses."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from aicore_sim.arch.dtypes import Shape
from aicore_sim.asc.matmul.context import context
from aicore_sim.base.errors import UsageError
from aicore_sim.base.tensor_names import flattened, gathered, without_gaps
from aicore_sim.cxx.build.library import Library
from aicore_sim.cxx.build.preprocessor import Sources
from aicore_sim.cxx.build.syntax.tree import Parameter
from aicore_sim.cxx.kernel import CxxKernel
from aicore_sim.cxx.runtime.structs import read_fields, write_field
from aicore_sim.report.finding import Finding
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import MAX_BLOCKS, Settings
from aicore_sim.run.simulation import run_launch
from aicore_sim.run.untimed import untimed_result
from aicore_sim.targets.arguments.int4 import packed
from aicore_sim.targets.arguments.pins import pinning, require_pins_used, split_pins
from aicore_sim.targets.operators import outputs
from aicore_sim.targets.operators.build import kernel_source, tiling_data
from aicore_sim.targets.operators.build.libraries import Libraries, Variant
from aicore_sim.targets.operators.build.tiling_data import TILING_KEY
from aicore_sim.targets.operators.host import (
    HostError,
    HostOutput,
    call_host,
    infer_shapes,
    infer_types,
)
from aicore_sim.targets.operators.node import Arrays, Node, checked_inputs
from aicore_sim.targets.operators.opdef.definition import Definition, ElementType, UnlistedTypeError
from aicore_sim.targets.operators.outputs import SHAPE_OUTPUT, ShapeOutput
from aicore_sim.targets.operators.project.binaries import as_built
from aicore_sim.targets.operators.project.sources import Project
from aicore_sim.views.result import Result


class Operator:
    """A built project. The overrides in `sources` set tiling fields as well as constants."""

    def __init__(
        self, project: Project, sources: Sources, entry: str | None, settings: Settings
    ) -> None:
        self._libraries = Libraries(project, sources, entry, settings)
        self._host, self.definition = self._libraries.host, self._libraries.definition
        own = self._libraries.tiling_fields, self._host.constants if self._host else ()
        self._overrides, self._pins = split_pins(sources.overrides, set().union(*own))
        self._folder = project.folder
        self.__name__ = self.definition.name
        self.neighbours = [d.name for d in self._libraries.definitions if d is not self.definition]
        """The project's other operators."""

    def node(
        self,
        inputs: Mapping[str, Arrays],
        attributes: Mapping[str, Any],
        output_types: Mapping[str, str],
        settings: Settings,
    ) -> Node:
        """Check the inputs against the OpDef, and settle the type of every tensor."""
        definition = self.definition
        groups = checked_inputs(definition, inputs)
        given = {name: arrays[0].dtype.name for name, arrays in groups.items()}
        definition, choices = self._choices({**given, **output_types})
        node = Node(definition, groups, choices[0], definition.attribute_values(attributes))
        if len(choices) > 1 and self._host is not None:
            inferred = list(infer_types(self._host, node, settings).values())
            # Operators that convert often have no type inference, but name the type.
            asked = str(node.attributes.get("dst_type", node.attributes.get("dtype")))
            inferred = inferred or ([int(asked)] if asked.isdecimal() else [])
            for choice in choices:
                if [choice[each.name].code for each in definition.outputs] == inferred:
                    return replace(node, types=choice)
        return node

    def output_shapes(
        self, node: Node, stated: Mapping[str, Shape | None], settings: Settings
    ) -> dict[str, Shape]:
        """The shape of each output and each member of a list: as stated, or else as inferred.

        A list has at least the members that `stated` names, and just those if all have shapes.
        """
        known = gathered(without_gaps(stated))
        whole = {name: each for name, each in known.items() if None not in _members(each)}
        if whole.keys() >= {each.name for each in self.definition.outputs}:
            return flattened(whole)
        node.lists = {name: each for name, each in whole.items() if isinstance(each, list)}
        inferred = infer_shapes(self._host, node, settings)
        if short := [k for k, v in known.items() if len(_members(v)) > len(inferred[k])]:
            node.lists |= {name: [()] * len(_members(known[name])) for name in short}
            inferred = infer_shapes(self._host, node, settings)
        given = {name: shape for name, shape in stated.items() if shape is not None}
        shapes: dict[str, Shape] = flattened(self._by_kind(inferred) | whole) | given
        for name, shape in shapes.items():
            if min(shape, default=0) < 0:
                raise UsageError(
                    f"shape inference gives {name} the shape {list(shape)}; "
                    "give its own with --output, or the largest that it can have"
                )
        return shapes

    def own_inference(self, node: Node, settings: Settings) -> dict[str, Shape]:
        """The shapes from the host's own shape inference. Empty if it has none."""
        if self._host is None or not call_host(self._host, "shape", node, settings).outputs:
            return {}
        return flattened(self._by_kind(infer_shapes(self._host, node, settings)))

    def tile(self, node: Node, tensors: Mapping[str, Any], settings: Settings) -> HostOutput:
        """What the tiling function chooses, for the outputs that are among `tensors`."""
        outputs.note_shapes(node, tensors)
        return HostOutput() if outputs.is_skipped(node) else self._tile(node, settings)

    def run(
        self, node: Node, launch: Launch, settings: Settings, tiling: HostOutput | None = None
    ) -> Result:
        """Launch the kernel. `launch.arguments` has the tensors by name, and the host adds the
        rest.

        Afterwards `node.shapes` also has the shapes that the kernel decided.
        """
        tensors = gathered(launch.arguments)
        tiling = tiling or self.tile(node, tensors, settings)
        outputs.note_shapes(node, tensors)
        params = node.attributes | launch.params
        if outputs.is_skipped(node):
            result = untimed_result(launch.name, params, [], settings)
            result.tiling = {"launched": False}
            return result
        variant = self._libraries.variant(node, tiling)
        data = self._tiling_data(tiling, variant)
        shape_output = ShapeOutput.of(node)
        arguments = self._pointers(node, tensors | {SHAPE_OUTPUT: shape_output.blank()}) | {
            "workspace": np.zeros(tiling.workspace, np.uint8) if tiling.workspace else None,
            "tiling": np.frombuffer(data, np.uint8),
        }
        launch = replace(
            launch,
            kernel=_kernel(variant.library, list(arguments)),
            arguments=arguments,
            cores=tiling.blocks,
            params=params,
            expected={name: packed(each) for name, each in launch.expected.items()},
            outputs=launch.outputs - outputs.initialise(node, tensors),
            optional=launch.optional | {o.name for o in self.definition.outputs if o.optional},
            sizes=shape_output.sizes if shape_output.names else None,
        )
        if not variant.auto_sync:
            settings = replace(settings, auto_sync=False)
        pins = {k: v for k, v in self._pins.items() if k not in variant.library.constants}
        with pinning(pins):
            context().made.extend(tiling.matmul_tilings)
            result = run_launch(launch, replace(settings, hosted=True))
        require_pins_used(pins, [result])
        outputs.unpack(node, tensors, arguments)
        if shape_output.names and result.ok and result.values:
            node.shapes |= shape_output.shapes(arguments)
        result.findings += _unlisted_chip(self.definition, settings)
        result.tiling = _reported_tiling(tiling, read_fields(variant.fields, data), settings)
        return result

    def _choices(self, given: Mapping[str, str]) -> tuple[Definition, list[dict[str, ElementType]]]:
        """The OpDef's combinations with these types, or else those that the repository builds."""
        try:
            return self.definition, self.definition.choose_types(given)
        except UnlistedTypeError:
            if built := as_built(self.definition, self._folder):
                with suppress(UnlistedTypeError):
                    return built, built.choose_types(given)
            raise

    def _by_kind(self, shapes: Mapping[str, list[Shape]]) -> dict[str, Any]:
        """A list of shapes for a DYNAMIC output, and the one shape for any other."""
        return {
            each.name: shapes[each.name] if each.is_list else shapes[each.name][0]
            for each in self.definition.outputs
            if shapes.get(each.name)
        }

    def _pointers(self, node: Node, tensors: Mapping[str, Any]) -> dict[str, Any]:
        """The kernel's leading arguments, by the names of its parameters."""
        values = []
        for each in (*self.definition.inputs, *self.definition.outputs):
            value = tensors.get(each.name)
            if value is not None:
                members = [value] if isinstance(value, np.ndarray) else list(value)
                members = [packed(node.stored(each.name, member)) for member in members]
                value = members if each.is_list else members[0]
            values.append(value)
        values.append(tensors[SHAPE_OUTPUT])  # which only some kernels take
        return dict(zip(kernel_source.tensor_names(node), values, strict=False))

    def _tiling_data(self, tiling: HostOutput, variant: Variant) -> bytearray:
        """What the host filled in, with the overrides written over it."""
        layout, fields = variant.layout, variant.fields
        constants = self._host.constants if self._host else ()
        variant.library.require_known(self._overrides, [*fields, TILING_KEY, *constants])
        if not self._libraries.host_is_optional:
            tiling_data.require_size_set(tiling, layout)
        data = tiling.data or bytearray()
        for name in self._overrides.keys() & fields.keys():
            write_field(fields[name], data, self._overrides[name])
        for name, value in self._pins.items():
            for each in tiling_data.of_matmuls(fields, name):
                write_field(each, data, str(value))
        if layout and variant.casts_tiling:
            tiling_data.require_whole(data, layout)
        return data

    def _tile(self, node: Node, settings: Settings) -> HostOutput:
        tiling = HostOutput(blocks=1, workspace=2 * settings.chip.arch.gm.system_workspace_bytes)
        try:
            if self._host is not None:
                with pinning(self._pins):
                    tiling = call_host(self._host, "tiling", node, settings)
        except HostError:
            if not self._libraries.host_is_optional:
                raise
        if TILING_KEY in self._overrides:
            if not self._overrides[TILING_KEY].isdecimal():
                raise UsageError(
                    f"{TILING_KEY} must be a whole number, not {self._overrides[TILING_KEY]!r}"
                )
            tiling.key, tiling.template = int(self._overrides[TILING_KEY]), ()
        if not 0 < (settings.cores or tiling.blocks) <= MAX_BLOCKS:
            problem = f"sets {tiling.blocks} blocks" if tiling.data is not None else "is missing"
            summary = f"the tiling function of {self.__name__} {problem}"
            fix = f"register it with SetTiling, and have it call SetBlockDim with 1 to {MAX_BLOCKS}"
            raise HostError(Finding("invalid-argument", "error", summary, fix=fix))
        return tiling


def _reported_tiling(
    tiling: HostOutput, fields: dict[str, Any], settings: Settings
) -> dict[str, Any]:
    system = settings.chip.arch.gm.system_workspace_bytes
    # A kernel that needs no workspace of its own may leave out the system's part too.
    own = tiling.workspace - system if tiling.workspace >= system else tiling.workspace
    search = {"GenTiling": "the simulator's own"} if tiling.replaced_search else {}
    return {**search, TILING_KEY: tiling.key, "workspace_bytes": own, **fields}


def _unlisted_chip(definition: Definition, settings: Settings) -> list[Finding]:
    """A warning if the OpDef does not list the chip. The kernel itself would still run."""
    chip, listed = settings.chip, definition.chips
    if not listed or chip.soc in listed or "invalid-argument" in settings.ignore:
        return []
    summary = (
        f"the OpDef of {definition.name} lists {', '.join(listed)} but not {chip.soc}, "
        f"so the operator would not be built for the {chip.name}"
    )
    fix = f'add AICore().AddConfig("{chip.soc}"), or choose a chip that it lists with --chip'
    return [Finding("invalid-argument", "warning", summary, fix=fix)]


def _members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _kernel(library: Library, pointers: list[str]) -> CxxKernel:
    """The wrapper's entry, with its parameters named as in the OpDef."""
    (entry,) = (each for each in library.entries if each.name == kernel_source.ENTRY)
    parameters = [Parameter(name, "*") for name in pointers]
    return CxxKernel(library, entry._replace(parameters=parameters))
