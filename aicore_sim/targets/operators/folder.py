"""A custom-operator folder."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from aicore_sim.arch.dtypes import data_type
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.cxx.build.library import Sources, core_macros
from aicore_sim.run.settings import Settings
from aicore_sim.run.untimed import untimed_result
from aicore_sim.targets.launching import ShapeError, outcome_of, prepare_launch, require_room
from aicore_sim.targets.lists import gathered
from aicore_sim.targets.operators.definition import Definition, UnlistedTypeError
from aicore_sim.targets.operators.host import HostError
from aicore_sim.targets.operators.operator import Operator
from aicore_sim.targets.operators.project import Project
from aicore_sim.targets.parameters import guess_value
from aicore_sim.targets.reference import Answers, Tensors
from aicore_sim.targets.target import Bindings, Outcome, RefusedError
from aicore_sim.targets.tensors import Layout


@dataclass(frozen=True)
class OperatorFolder:
    folder: Path
    _built: dict[str, Operator] = field(default_factory=dict, compare=False, repr=False)
    """A sweep over shapes builds the project once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return OperatorFolder, (self.folder,)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        if bindings.argv:
            raise UsageError(f"{self.name} takes no arguments after --; use --attr and -p")
        bindings = bindings.resolved()
        given = {**bindings.attributes, **bindings.params}
        params = {name: guess_value(text) for name, text in given.items()}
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

    def _run(self, bindings: Bindings, params: dict[str, Any], settings: Settings) -> Outcome:
        sources = Sources((), bindings.includes, bindings.defines, bindings.params)
        key = repr((sources, bindings.entry, core_macros(settings.chip.arch)))
        if key not in self._built:
            self._built[key] = Operator(Project(self.folder), sources, bindings.entry, settings)
        operator = self._built[key]
        definition = operator.definition
        results = [each.name for each in definition.outputs]
        # An operator may also work in place, on an input.
        tensors = results + [
            each.name for each in definition.inputs if each.name in bindings.inputs
        ]
        for name in (*bindings.outputs, *bindings.expected):
            if name not in tensors:
                raise UsageError(unknown(f"output of {definition.name}", name, tensors))

        preset = (bindings.inputs.keys() & results) - {each.name for each in definition.inputs}
        given = {
            name: source.own_layout(name, None)
            for name, source in bindings.inputs.items()
            if name not in preset
        }
        require_room(given, settings)
        inputs = {
            name: bindings.inputs[name].read(name, given[name], settings.seed) for name in given
        }
        stated = {name: bindings.stated(name) for name in results}
        types = {name: source.dtype.name for name, source in stated.items() if source.dtype}
        node = operator.node(gathered(inputs), bindings.attributes, types, settings)
        shapes = {name: source.shape for name, source in stated.items() if source.shape}
        if len(shapes) < len(results):
            shapes = operator.infer_shapes(node, settings) | shapes
        layouts = {name: Layout(data_type(node.types[name].name), shapes[name]) for name in results}
        layouts |= given
        require_room(layouts, settings)
        presets = {
            name: bindings.inputs[name].read(name, layouts[name], settings.seed) for name in preset
        }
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
        )
        try:
            launch = prepare(answers=_answers(definition, gathered(inputs), presets, bindings))
        except UsageError as error:
            # A reference need not cope with inputs that the host refuses, so let it speak first.
            operator.run(node, prepare(answers={}), settings)
            if (
                isinstance(error, ShapeError)
                and error.name in results
                and not stated[error.name].shape
            ):
                raise UsageError(
                    f"{error}; the shape is the host's inference, and --output can state another"
                ) from None
            raise
        result = operator.run(node, launch, settings)
        return outcome_of(result, launch, layouts, bindings)


def _input_layouts(bindings: Bindings) -> dict[str, Layout]:
    sources = {name: each for name, each in bindings.inputs.items() if each.shape or each.path}
    return {name: source.own_layout(name, None) for name, source in sources.items()}


def _answers(
    definition: Definition, inputs: Tensors, presets: Tensors, bindings: Bindings
) -> Answers:
    """The reference gets the OpDef's order and defaults, and None for an input left out."""
    if bindings.reference is None:
        return {}
    values = definition.attribute_values(bindings.attributes)
    scalars = {each.name: each.typed(values[each.name]) for each in definition.attributes}
    names = [each.name for each in definition.inputs]
    return bindings.reference.answers(
        {name: inputs[name] for name in names if name in inputs},
        scalars | presets | {name: None for name in names if name not in inputs},
        [each.name for each in definition.outputs],
    )
