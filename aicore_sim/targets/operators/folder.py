"""A custom-operator folder."""

import re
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
from aicore_sim.targets.operators.definition import Definition, UnlistedTypeError
from aicore_sim.targets.operators.host import HostError
from aicore_sim.targets.operators.operator import Operator
from aicore_sim.targets.operators.project import Project
from aicore_sim.targets.parameters import guess_value
from aicore_sim.targets.reference import Tensors
from aicore_sim.targets.target import Bindings, Outcome, RefusedError
from aicore_sim.targets.tensors import Layout, TensorSource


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

        given = _input_layouts(bindings)
        require_room(given, settings)
        inputs = {
            name: source.read(name, given[name], settings.seed)
            for name, source in bindings.inputs.items()
        }
        stated = {name: _stated(name, bindings) for name in results}
        types = {name: source.dtype.name for name, source in stated.items() if source.dtype}
        node = operator.node(_with_lists(inputs), bindings.attributes, types, settings)
        shapes = {name: source.shape for name, source in stated.items() if source.shape}
        if len(shapes) < len(results):
            shapes = operator.infer_shapes(node, settings) | shapes
        layouts = {name: Layout(data_type(node.types[name].name), shapes[name]) for name in results}
        layouts |= given
        prepare = partial(
            prepare_launch,
            operator.run,
            definition.name,
            inputs=inputs,
            layouts=layouts,
            others={},
            params=params,
            bindings=bindings,
            settings=settings,
        )
        try:
            launch = prepare(answers=_answers(definition, _with_lists(inputs), bindings))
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


def _with_lists(inputs: Tensors) -> dict[str, Any]:
    """Gather `x[0]`, `x[1]` and so on into the list `x`, for a DYNAMIC input."""
    gathered: dict[str, Any] = {}
    lists: dict[str, dict[int, Any]] = {}
    for name, array in inputs.items():
        if match := re.fullmatch(r"(\w+)\[(\d+)\]", name):
            lists.setdefault(match[1], {})[int(match[2])] = array
        else:
            gathered[name] = array
    for name, members in lists.items():
        if name in gathered or sorted(members) != list(range(len(members))):
            raise UsageError(f"give the list {name} as {name}[0], {name}[1] and so on, with no gap")
        gathered[name] = [members[index] for index in sorted(members)]
    return gathered


def _input_layouts(bindings: Bindings) -> dict[str, Layout]:
    return {name: source.own_layout(name, None) for name, source in bindings.inputs.items()}


def _answers(definition: Definition, inputs: Tensors, bindings: Bindings) -> Tensors:
    """The reference gets the OpDef's order and defaults, and None for an input left out."""
    if bindings.reference is None:
        return {}
    values = definition.attribute_values(bindings.attributes)
    scalars = {each.name: each.typed(values[each.name]) for each in definition.attributes}
    names = [each.name for each in definition.inputs]
    return bindings.reference.answers(
        {name: inputs[name] for name in names if name in inputs},
        scalars | {name: None for name in names if name not in inputs},
        [each.name for each in definition.outputs],
    )


def _stated(name: str, bindings: Bindings) -> TensorSource:
    """As much of an output's type and shape as the options say. That beats the host's inference."""
    sink, expected = (
        sources.get(name, TensorSource()) for sources in (bindings.outputs, bindings.expected)
    )
    if expected.path is not None and expected.path.suffix.lower() == ".npy":
        expected = TensorSource(None, *expected.own_layout(name, None))
    return TensorSource(None, sink.dtype or expected.dtype, sink.shape or expected.shape)
