"""A custom operator's folder, as a target for the command line."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from aicore_sim.arch.dtypes import data_type
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.tensor_names import gathered, split_member
from aicore_sim.cxx.build.library import core_macros
from aicore_sim.cxx.build.preprocessor import Sources
from aicore_sim.run.reference import Answers, ShapeError, Tensors
from aicore_sim.run.settings import Settings
from aicore_sim.run.untimed import untimed_result
from aicore_sim.targets.arguments.tensors import Layout, TensorSource
from aicore_sim.targets.launching import outcome_of, prepare_launch, require_room
from aicore_sim.targets.operators.host import HostError
from aicore_sim.targets.operators.opdef.definition import Definition, UnlistedTypeError
from aicore_sim.targets.operators.operator import Operator
from aicore_sim.targets.operators.outputs import ShapeOutput, trimmed
from aicore_sim.targets.operators.project.sources import Project
from aicore_sim.targets.target import Bindings, Outcome, RefusedError


@dataclass(frozen=True)
class OperatorFolder:
    folder: Path
    _built: dict[str, Operator] = field(default_factory=dict, compare=False, repr=False)
    """Keeps each build, so that a sweep over shapes builds the project only once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return OperatorFolder, (self.folder,)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        if bindings.argv:
            raise UsageError(f"{self.name} takes no arguments after --; use --attr and -p")
        bindings.refuse_operators(self.name)
        bindings = bindings.resolved()
        params = bindings.reported
        try:
            return self._run(bindings, params, settings)
        except UnlistedTypeError as error:
            raise RefusedError(str(error), params) from None
        except HostError as error:
            return Outcome(
                [untimed_result(self.name, params, [error.finding], settings)],
                layouts=_input_layouts(bindings),
                refused=error.refused,
            )

    def is_program(self, bindings: Bindings) -> bool:
        return False

    def following_shape(self, bindings: Bindings) -> Bindings:
        if not bindings.inputs:
            raise UsageError("--edge-shapes starts from an input, as in --input x=float16[8,2048]")
        return bindings

    def _operator(self, bindings: Bindings, settings: Settings) -> Operator:
        sources = Sources((), bindings.includes, bindings.defines, bindings.params)
        key = repr((sources, bindings.entry, core_macros(settings.chip.arch)))
        if key not in self._built:
            self._built[key] = Operator(Project(self.folder), sources, bindings.entry, settings)
        return self._built[key]

    def _run(self, bindings: Bindings, params: dict[str, Any], settings: Settings) -> Outcome:
        operator = self._operator(bindings, settings)
        definition = operator.definition
        stated = _stated_outputs(definition, bindings)
        takes = {each.name for each in definition.inputs}
        preset = [name for name in bindings.inputs if name in stated and _owner(name) not in takes]
        given = {
            name: source.own_layout(name, None)
            for name, source in bindings.inputs.items()
            if name not in preset
        }
        require_room(given, settings)
        inputs = _read(given, bindings, settings)
        types = {_owner(name): each.dtype.name for name, each in stated.items() if each.dtype}
        node = operator.node(gathered(inputs), bindings.attributes, types, settings)
        shapes = operator.output_shapes(node, {k: v.shape for k, v in stated.items()}, settings)
        layouts = {
            name: Layout(data_type(node.types[_owner(name)].name), shape)
            for name, shape in shapes.items()
        }
        layouts |= given
        require_room(layouts, settings)
        presets = _read({name: layouts[name] for name in preset}, bindings, settings)
        prepare = partial(
            prepare_launch,
            operator.run,
            definition.name,
            inputs=inputs | presets,
            layouts=layouts,
            others={},
            params=params,
            bindings=bindings,
            settings=settings,
            resized=ShapeOutput.of(node).names,
        )
        try:
            launch = prepare(answers=_answers(definition, gathered(inputs), presets, bindings))
        except UsageError as error:
            # A reference need not cope with inputs that the host refuses, so let it speak first.
            operator.run(node, prepare(answers={}), settings)
            if (
                isinstance(error, ShapeError)
                and error.name in shapes
                and stated.get(error.name, TensorSource()).shape is None
            ):
                raise UsageError(
                    f"{error}; the shape is the host's inference, and --output can state another"
                ) from None
            raise
        result = operator.run(node, launch, settings)
        launch = replace(launch, arguments=trimmed(node, launch.arguments))
        return outcome_of(result, launch, layouts, bindings)


def _owner(name: str) -> str:
    """The OpDef's name for a tensor, or for the list that it is in."""
    return split_member(name)[0]


def _stated_outputs(definition: Definition, bindings: Bindings) -> dict[str, TensorSource]:
    """What the options say about each output that they name. It overrides the host's inference."""
    outputs = {each.name: each for each in definition.outputs}
    # An operator may also work in place, on an input that is not among its outputs.
    known = [*outputs, *bindings.inputs]
    for name in (*bindings.outputs, *bindings.expected):
        if _owner(name) not in outputs and name not in bindings.inputs:
            raise UsageError(unknown(f"output of {definition.name}", name, known))
    named = (*bindings.inputs, *bindings.outputs, *bindings.expected)
    stated = {}
    for name in (each for each in named if _owner(each) in outputs):
        output = outputs[_owner(name)]
        if output.is_list and name == output.name:
            raise UsageError(f"{name} is a list: name its members, {name}[0], {name}[1] and so on")
        if not output.is_list and name != output.name:
            raise UsageError(f"{output.name} of {definition.name} is one tensor, not a list")
        # What such an output must hold says nothing of the room that the kernel needs.
        sized = replace(bindings, expected={}) if output.shape_from_kernel else bindings
        stated[name] = sized.stated(name)
    return stated


def _read(layouts: dict[str, Layout], bindings: Bindings, settings: Settings) -> Tensors:
    return {k: bindings.inputs[k].input_for(k, layout, settings) for k, layout in layouts.items()}


def _input_layouts(bindings: Bindings) -> dict[str, Layout]:
    sources = {name: each for name, each in bindings.inputs.items() if each.shape or each.path}
    return {name: source.own_layout(name, None) for name, source in sources.items()}


def _answers(
    definition: Definition, inputs: Tensors, presets: Tensors, bindings: Bindings
) -> Answers:
    """Call the reference with the OpDef's order and defaults, and with None for a missing input."""
    if bindings.reference is None:
        return {}
    values = definition.attribute_values(bindings.attributes)
    scalars = {each.name: each.typed(values[each.name]) for each in definition.attributes}
    names = [each.name for each in definition.inputs]
    return bindings.reference.answers(
        {name: inputs[name] for name in names if name in inputs},
        scalars | gathered(presets) | {name: None for name in names if name not in inputs},
        [each.name for each in definition.outputs],
        [each.name for each in (*definition.inputs, *definition.outputs) if each.is_list],
    )
