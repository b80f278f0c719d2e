"""An operator as Python code uses it."""

import inspect
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.asc.kernel import Kernel
from aicore_sim.base.errors import CompileError, UsageError
from aicore_sim.base.tensor_names import flattened, gathered, split_member
from aicore_sim.cxx.build.library import core_macros
from aicore_sim.cxx.build.preprocessor import Macros, Sources
from aicore_sim.cxx.kernel import python_name
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import simulate
from aicore_sim.run.untimed import untimed_result
from aicore_sim.targets.operators.host import HostError
from aicore_sim.targets.operators.operator import Operator
from aicore_sim.targets.operators.outputs import element_types, numpy_type, trimmed
from aicore_sim.targets.operators.project.sources import Project
from aicore_sim.views.result import KernelError, Result


class LoadedOperator(Kernel):
    """`simulate(operator, *inputs, *outputs, **attributes)` launches it as its host side chooses.

    An output that is left out is made, with its inferred type and shape, and is in
    `result.outputs`. Called as a function it gives just those, and raises if it is wrong.
    A DYNAMIC input or output is a list of arrays.
    """

    def __init__(self, sources: Sources, entry: str | None) -> None:
        self._sources, self._entry = sources, entry
        self._builds: dict[Macros, Operator] = {}
        operator = self._built_for(Settings(load_chip(DEFAULT_CHIP)))
        self.__name__, self.auto_sync = operator.__name__, True
        definition = operator.definition
        names = [each.name for each in (*definition.inputs, *definition.outputs)]
        names += [each.name for each in definition.attributes]
        self._names = {python_name(name): name for name in names}
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(name, kind, default=None) for name in self._names]
        )

    def __call__(self, *args: Any, **kwargs: Any) -> NDArray[Any] | tuple[NDArray[Any], ...]:
        # By position, so that an attribute named `seed` is not taken for the option of that name.
        own = {name: kwargs.pop(name) for name in self._names if name in kwargs}
        try:
            arguments = self.__signature__.bind(*args, **own)
        except TypeError as error:
            raise UsageError(f"{self.__name__}: {error}") from None
        arguments.apply_defaults()
        result = simulate(self, *arguments.args, **kwargs)
        if not result.ok:
            raise KernelError(result)
        first, *rest = result.outputs.values()
        return (first, *rest) if rest else first

    def run_launch(self, launch: Launch, settings: Settings) -> Result:
        operator = self._built_for(settings)
        given = {
            self._names[name]: value
            for name, value in launch.arguments.items()
            if value is not None
        }
        definition = operator.definition
        inputs, outputs, attributes = (
            {each.name: given[each.name] for each in group if each.name in given}
            for group in (definition.inputs, definition.outputs, definition.attributes)
        )
        outputs = {k: list(v) if isinstance(v, tuple) else v for k, v in outputs.items()}
        for each in definition.outputs:
            if each.is_list and isinstance(outputs.get(each.name), np.ndarray):
                outputs[each.name] = [outputs[each.name]]
        arrays = flattened(outputs)
        for name, value in arrays.items():
            if not isinstance(value, np.ndarray):
                raise UsageError(f"the output {name} must be an array; give attributes by keyword")
        try:
            node = operator.node(inputs, attributes, element_types(outputs), settings)
            stated = {name: array.shape for name, array in arrays.items()}
            made = {
                name: np.zeros(shape, numpy_type(node.types[split_member(name)[0]].name))
                for name, shape in operator.output_shapes(node, stated, settings).items()
                if name not in arrays
            }
            outputs |= gathered(made)
            outputs = {each.name: outputs[each.name] for each in definition.outputs}
            absent = dict.fromkeys(each.name for each in definition.inputs)
            arguments = node.attributes | absent | inputs | outputs
            launch = replace(launch, arguments=arguments, outputs=frozenset(made))
            # Only now can a reference be asked: the outputs exist, and the attributes have values.
            result = operator.run(node, launch.with_expected(), settings)
        except HostError as error:
            return untimed_result(self.__name__, {}, [error.finding], settings)
        result.outputs = trimmed(node, outputs)
        return result

    def _built_for(self, settings: Settings) -> Operator:
        macros = core_macros(settings.chip.arch)
        if macros not in self._builds:
            project = Project(self._sources.files[0])
            try:
                self._builds[macros] = Operator(project, self._sources, self._entry, settings)
            except HostError as error:
                raise CompileError(error.finding.message) from None
        return self._builds[macros]
