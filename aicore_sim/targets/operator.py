"""A custom-operator folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from aicore_sim.cxx.build import Sources
from aicore_sim.errors import UsageError, unknown
from aicore_sim.isa.dtypes import data_type
from aicore_sim.launch import Launch
from aicore_sim.operators.host import HostError
from aicore_sim.operators.operator import Operator
from aicore_sim.operators.project import Project
from aicore_sim.result import untimed_result
from aicore_sim.settings import Settings
from aicore_sim.targets.parameters import guess_value
from aicore_sim.targets.target import Bindings, Outcome
from aicore_sim.targets.tensors import Layout, TensorSource


@dataclass(frozen=True)
class OperatorFolder:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        if bindings.argv:
            raise UsageError(f"{self.name} takes no arguments after --; use --attr and -p")
        given = {**bindings.attributes, **bindings.params}
        params = {name: guess_value(text) for name, text in given.items()}
        try:
            return self._run(bindings, params, settings)
        except HostError as error:
            return Outcome([untimed_result(self.name, params, [error.finding], settings)])

    def _run(self, bindings: Bindings, params: dict[str, Any], settings: Settings) -> Outcome:
        sources = Sources((), bindings.includes, bindings.defines, bindings.params)
        operator = Operator(Project(self.folder), sources, bindings.entry, settings)
        definition = operator.definition
        results = [each.name for each in definition.outputs]
        for name in (*bindings.outputs, *bindings.expected):
            if name not in results:
                raise UsageError(unknown(f"output of {definition.name}", name, results))

        inputs = {
            name: source.read(name, source.own_layout(name, None), settings.seed)
            for name, source in bindings.inputs.items()
        }
        stated = {name: _stated(name, bindings) for name in results}
        types = {name: source.dtype.name for name, source in stated.items() if source.dtype}
        node = operator.node(inputs, bindings.attributes, types, settings)
        shapes = {name: source.shape for name, source in stated.items() if source.shape}
        if len(shapes) < len(results):
            shapes = operator.infer_shapes(node, settings) | shapes
        layouts = {name: Layout(data_type(node.types[name].name), shapes[name]) for name in results}
        outputs = {
            name: np.zeros(layout.shape, layout.dtype.numpy)
            for name, layout in layouts.items()
            if name not in inputs
        }
        launch = Launch(
            operator.run,
            inputs | outputs,
            definition.name,
            outputs=frozenset(outputs),
            expected={
                name: source.read(name, layouts[name], settings.seed)
                for name, source in bindings.expected.items()
            },
            params=params,
            rtol=bindings.rtol,
            atol=bindings.atol,
        )
        result = operator.run(node, launch, settings)
        return Outcome(
            [result], tensors={name: launch.arguments[name] for name in bindings.outputs}
        )


def _stated(name: str, bindings: Bindings) -> TensorSource:
    """As much of an output's type and shape as the options say. That beats the host's inference."""
    sink, expected = (
        sources.get(name, TensorSource()) for sources in (bindings.outputs, bindings.expected)
    )
    if expected.path is not None and expected.path.suffix.lower() == ".npy":
        expected = TensorSource(None, *expected.own_layout(name, None))
    return TensorSource(None, sink.dtype or expected.dtype, sink.shape or expected.shape)
