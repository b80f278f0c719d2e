"""An operator, from its inputs to the launch that its host side chooses."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from aicore_sim.base.errors import NotSimulatedError, UsageError
from aicore_sim.cxx.build.dialect import Parameter
from aicore_sim.cxx.build.library import Library, Sources
from aicore_sim.cxx.kernel import CxxKernel
from aicore_sim.cxx.runtime.structs import read_fields, write_field
from aicore_sim.report.finding import Finding
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import MAX_BLOCKS, Settings
from aicore_sim.run.simulation import run_launch
from aicore_sim.targets.operators import kernel_source, tiling_data
from aicore_sim.targets.operators.builds import Builds, Variant
from aicore_sim.targets.operators.host import HostError, HostOutput, consult
from aicore_sim.targets.operators.node import Arrays, Node, checked_inputs
from aicore_sim.targets.operators.project import Project
from aicore_sim.targets.operators.tiling_data import TILING_KEY
from aicore_sim.views.result import Result


class Operator:
    """A built project. The overrides in `sources` set tiling fields as well as constants."""

    def __init__(
        self, project: Project, sources: Sources, entry: str | None, settings: Settings
    ) -> None:
        self._overrides = dict(sources.overrides)
        self._builds = Builds(project, sources, entry, settings)
        self._host, self.definition = self._builds.host, self._builds.definition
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
        groups = checked_inputs(definition, inputs)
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
        variant = self._builds.variant(node, tiling, settings)
        data = self._tiling_data(tiling, variant)
        system = settings.chip.arch.gm.system_workspace_bytes
        own = tiling.workspace  # a host may or may not count the system's part in
        if own >= system:
            own -= system
        arguments = self._tensors(node, launch) | {
            "workspace": np.zeros(system + own, np.uint8) if tiling.workspace else None,
            "tiling": np.frombuffer(data, np.uint8),
        }
        zeroed = {each.name for each in self.definition.outputs if each.zeroed}
        launch = replace(
            launch,
            kernel=_kernel(variant.library, list(arguments)),
            arguments=arguments,
            cores=tiling.blocks,
            params=node.attributes | launch.params,
            outputs=launch.outputs - zeroed,
            optional=launch.optional
            | {each.name for each in self.definition.outputs if each.optional},
        )
        if not variant.auto_sync:
            settings = replace(settings, auto_sync=False)
        if variant.blocks_are_alike:
            settings = replace(settings, hosted=True)
        result = run_launch(launch, settings)
        fields = read_fields(variant.fields, data)
        result.tiling = {TILING_KEY: tiling.key, "workspace_bytes": own, **fields}
        return result

    def _tensors(self, node: Node, launch: Launch) -> dict[str, Any]:
        """The kernel's leading arguments, by the names of its parameters."""
        tensors = (*self.definition.inputs, *self.definition.outputs)
        return {
            name: (node.inputs if each.is_list else launch.arguments).get(each.name)
            for name, each in zip(kernel_source.tensor_names(node), tensors, strict=True)
        }

    def _tiling_data(self, tiling: HostOutput, variant: Variant) -> bytearray:
        """What the host filled in, with the overrides written over it."""
        layout, fields = variant.layout, variant.fields
        constants = self._host.constants if self._host else ()
        variant.library.require_known(self._overrides, [*fields, TILING_KEY, *constants])
        if not self._builds.host_is_optional:
            tiling_data.require_size_set(tiling, layout)
        data = tiling.data or bytearray()
        for name in self._overrides.keys() & fields.keys():
            write_field(fields[name], data, self._overrides[name])
        if layout and variant.casts_tiling:
            tiling_data.require_whole(data, layout)
        return data

    def _tile(self, node: Node, settings: Settings) -> HostOutput:
        tiling = HostOutput(blocks=1, workspace=2 * settings.chip.arch.gm.system_workspace_bytes)
        try:
            if self._host is not None:
                tiling = consult(self._host, "tiling", node, settings)
        except HostError:
            if not self._builds.host_is_optional:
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


def _kernel(library: Library, pointers: list[str]) -> CxxKernel:
    """The wrapper's entry, with its parameters named as in the OpDef."""
    (entry,) = (each for each in library.entries if each.name == kernel_source.ENTRY)
    parameters = [Parameter(name, "*") for name in pointers]
    return CxxKernel(library, entry._replace(parameters=parameters))
