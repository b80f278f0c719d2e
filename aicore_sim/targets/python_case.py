"""A Python file that describes its kernel with a `case` function."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicore_sim.case import Case, TensorSpec
from aicore_sim.errors import SimError, UsageError, unknown
from aicore_sim.launch import Launch
from aicore_sim.result import untimed_result
from aicore_sim.settings import Settings
from aicore_sim.simulation import run_launch
from aicore_sim.targets.parameters import bind_parameters, named_parameters, plain
from aicore_sim.targets.pyasc import aliased
from aicore_sim.targets.python_source import loaded, report_crash
from aicore_sim.targets.target import Bindings, Outcome, RefusedError
from aicore_sim.targets.tensors import Layout, native_copy, random_tensor

Tensors = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class PythonCase:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        if bindings.argv:
            raise UsageError(f"{self.name} takes no arguments after --; set its parameters with -p")
        if bindings.entry or bindings.includes or bindings.defines:
            raise UsageError("--entry, -I and -D are for C++ sources")
        launch = None
        try:
            with aliased(settings) as host, loaded(self.path, "__kernel__") as module:
                case, params = self._describe(module.case, bindings.params)
                layouts = _layouts(case)
                _require(bindings.outputs, layouts, "tensor")
                shapes = {
                    name: sink.layout(name, layouts[name]).shape
                    for name, sink in bindings.outputs.items()
                }
                settings = replace(
                    host.settings, cores=case.cores if settings.cores is None else settings.cores
                )
                launch = self._prepare(case, params, bindings, settings)
                result = run_launch(launch, settings)
        except SimError:
            raise
        except (Exception, SystemExit) as error:
            crash = report_crash(error)
            if launch is None:
                return Outcome(findings=[crash])
            return Outcome([untimed_result(self.name, launch.params, [crash], settings)])
        tensors = {name: launch.arguments[name].reshape(shape) for name, shape in shapes.items()}
        return Outcome([result], tensors=tensors)

    def _describe(self, function: Any, given: Mapping[str, str]) -> tuple[Case, dict[str, Any]]:
        """Call `case`; also give the parameters' values for the report."""
        values = bind_parameters(function, given)
        params = {name: plain(value) for name, value in values.items()}
        try:
            case = function(**values)
        except ValueError as error:
            raise RefusedError(f"{self.name}: {error}", params) from None
        if not isinstance(case, Case):
            raise UsageError(f"`case` must return an aicore_sim.Case, not {type(case).__name__}")
        # A default of None means "worked out from the others"; the kernel's scalar has the answer.
        for name, value in params.items():
            if value is None:
                params[name] = plain(case.scalars.get(name))
        return case, params

    def _prepare(
        self, case: Case, params: dict[str, Any], bindings: Bindings, settings: Settings
    ) -> Launch:
        layouts = _layouts(case)
        order = _argument_order(case)
        _require(bindings.inputs, case.inputs, "input")
        _require(bindings.expected, layouts, "tensor")

        inputs: Tensors = {}
        for name, tensor in case.inputs.items():
            if name in bindings.inputs:
                inputs[name] = bindings.inputs[name].read(name, layouts[name], settings.seed)
            elif isinstance(tensor, TensorSpec):
                inputs[name] = random_tensor(name, layouts[name], settings.seed)
            else:
                inputs[name] = native_copy(tensor)

        expected = {
            name: source.read(name, layouts[name], settings.seed)
            for name, source in bindings.expected.items()
        }
        if settings.values and not (expected and expected.keys() >= case.outputs.keys()):
            expected = _reference(case, inputs, layouts) | expected

        outputs = {
            name: np.zeros(layouts[name].shape, layouts[name].dtype.numpy)
            for name in case.outputs
            if name not in inputs
        }
        arguments = {**order, **inputs, **outputs, **case.scalars}
        return Launch(
            case.kernel,
            arguments,
            self.name,
            case.cores,
            frozenset(outputs),
            expected,
            params,
            rtol=case.rtol if bindings.rtol is None else bindings.rtol,
            atol=case.atol if bindings.atol is None else bindings.atol,
        )


def _require(names: Iterable[str], known: Mapping[str, object], what: str) -> None:
    for name in names:
        if name not in known:
            raise UsageError(unknown(what, name, known))


def _layouts(case: Case) -> dict[str, Layout]:
    return {name: Layout.of(name, spec) for name, spec in {**case.outputs, **case.inputs}.items()}


def _argument_order(case: Case) -> dict[str, Any]:
    """The kernel's parameters with their defaults, once the Case is known to fit them."""
    if not callable(case.kernel):
        raise UsageError(f"a Case starts with the kernel function, not with {case.kernel!r}")
    parameters = named_parameters(inspect.signature(case.kernel))
    given = [*case.inputs, *case.outputs, *case.scalars]
    _require(given, parameters, "kernel argument")
    for name, parameter in parameters.items():
        if name not in given and parameter.default is parameter.empty:
            raise UsageError(f"the kernel takes {name}, but the Case does not give it")
        if name in case.scalars and given.count(name) > 1:
            raise UsageError(f"the Case gives {name} both as a tensor and as a scalar")
    return {name: parameter.default for name, parameter in parameters.items()}


def _reference(case: Case, inputs: Tensors, layouts: Mapping[str, Layout]) -> Tensors:
    if case.reference is None:
        return {}
    signature = inspect.signature(case.reference)
    parameters = named_parameters(signature)
    required = [name for name, each in parameters.items() if each.default is each.empty]
    _require(required, inputs, "input of the reference")
    takes_all = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
    # Copies, because a reference may change its arguments or return one of them.
    arguments = {name: inputs[name].copy() for name in inputs if takes_all or name in parameters}
    with np.errstate(all="ignore"):
        answer: object = case.reference(**arguments)
    if not isinstance(answer, Mapping):
        raise UsageError(
            f"the reference must return a dict of arrays by name, not {type(answer).__name__}"
        )
    _require(answer, layouts, "output of the reference")
    expected = {}
    for name, value in answer.items():
        array = np.asarray(value)
        if array.size != layouts[name].size:
            raise UsageError(f"{name} is {layouts[name]}, but its reference is {array.shape}")
        expected[name] = array.reshape(layouts[name].shape)
    return expected
