"""A Python file that describes its kernel with a `case` function."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from aicore_sim.arch.chip import DEFAULT_CHIP, load_chip
from aicore_sim.arch.torch_tensors import has_tensor
from aicore_sim.base.errors import SimError, UsageError, unknown
from aicore_sim.base.signatures import named_parameters
from aicore_sim.run.launch import Launch
from aicore_sim.run.reference import Answers, Tensors, consult
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import rehearse, run_launch
from aicore_sim.run.untimed import untimed_result
from aicore_sim.targets.arguments.parameters import bind_parameters, reported_value
from aicore_sim.targets.arguments.pins import pinning, require_pins_used, split_pins
from aicore_sim.targets.arguments.tensors import Layout, TensorSource, leading_input, native_copy
from aicore_sim.targets.case import Case, TensorSpec
from aicore_sim.targets.launching import outcome_of, prepare_launch, require_room
from aicore_sim.targets.python.pyasc import aliased
from aicore_sim.targets.target import Bindings, Outcome, RefusedError
from aicore_sim.targets.user_code import file_of, loaded, report_crash

_WORTH_A_REHEARSAL = 64 << 20
"""From this many bytes of output, the kernel's pace is tried first, so that a launch that is too
long is refused before its tensors are made."""


@dataclass(frozen=True)
class PythonCase:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        bindings.refuse_attributes(self.name)
        bindings.refuse_operators(self.name)
        if bindings.argv:
            raise UsageError(f"{self.name} takes no arguments after --; set its parameters with -p")
        if bindings.entry or bindings.includes or bindings.defines:
            raise UsageError("--entry, -I and -D are for C++ sources")
        launch, bindings = None, bindings.resolved()
        try:
            with aliased(settings) as state, self._loaded() as function, ExitStack() as stack:
                pins = _own_and_pins(function, bindings.params)[1]
                stack.enter_context(pinning(pins))
                case, params = self._describe(function, bindings.params)
                layouts = _layouts(case)
                _require_known(bindings.outputs, layouts, "tensor")
                shapes = {
                    name: sink.layout(name, layouts[name]).shape
                    for name, sink in bindings.outputs.items()
                }
                settings = replace(
                    state.settings, cores=case.cores if settings.cores is None else settings.cores
                )
                self._rehearse(case, settings)
                require_room(layouts, settings)
                launch = self._prepare(case, params, bindings, settings)
                result = run_launch(launch, settings)
                require_pins_used(pins, [result])
        except SimError:
            raise
        except (Exception, SystemExit) as error:
            crash = report_crash(error)
            if launch is None:
                return Outcome(findings=[crash])
            return Outcome([untimed_result(self.name, launch.params, [crash], settings)])
        outcome = outcome_of(result, launch, layouts, bindings)
        outcome.tensors = {
            name: each.reshape(shapes[name]) for name, each in outcome.tensors.items()
        }
        outcome.inputs = {name: TensorSource.of(name, each) for name, each in case.inputs.items()}
        return outcome

    def is_program(self, bindings: Bindings) -> bool:
        return False

    def following_shape(self, bindings: Bindings) -> Bindings:
        """Unless -p says which parameters follow the input, find those that change its shape."""
        if bindings.followers:
            return bindings
        settings = Settings(load_chip(DEFAULT_CHIP))
        try:
            with aliased(settings), self._loaded() as function:
                case, params = self._describe(function, bindings.params)
                _require_known(bindings.inputs, _layouts(case), "input")
                given = [each for each in bindings.inputs if each in case.inputs]
                layouts = {each: _layouts(case)[each] for each in (*given, *case.inputs)}
                name = leading_input(layouts) if layouts else ""
                followers = self._followers(function, bindings.params, params, name)
        except UsageError as error:
            if isinstance(error, RefusedError):
                return bindings
            raise
        except (Exception, SystemExit):
            return bindings  # the run itself reports why `case` fails
        if not followers:
            raise UsageError(
                f"--edge-shapes finds no parameter of {self.name} that sets just one axis of its "
                "first input; name one, as in --input x=float16[2048] -p length=x.size, "
                "or list the sizes for compare"
            )
        inputs = {name: TensorSource(None, *layouts[name]), **bindings.inputs}
        return replace(bindings, inputs=inputs, params={**bindings.params, **followers})

    def check_values(self, values: Iterable[Mapping[str, str]], settings: Settings) -> None:
        """Refuse any of these sets of parameters that has a wrong name or type. Nothing runs."""
        try:
            with aliased(settings), self._loaded() as function:
                for params in values:
                    bind_parameters(function, _own_and_pins(function, params)[0])
        except SimError:
            raise
        except (Exception, SystemExit):
            return  # each run reports why the file fails

    @contextmanager
    def _loaded(self) -> Iterator[Callable[..., Case]]:
        with loaded(self.path, "__kernel__") as module:
            yield module.case

    def _followers(
        self, function: Any, given: Mapping[str, str], params: Mapping[str, Any], name: str
    ) -> dict[str, str]:
        """The parameters that set an axis of the input `name`, found by doubling each in turn."""

        def shape(changes: Mapping[str, str]) -> tuple[int, ...]:
            layouts = _layouts(self._describe(function, {**given, **changes})[0])
            return layouts[name].shape if name in layouts else ()

        followers, before = {}, shape({})
        for key, value in params.items():
            if type(value) is int and value in before:
                with suppress(UsageError):
                    pairs = zip(before, shape({key: str(2 * value)}), strict=False)
                    axes = [axis for axis, pair in enumerate(pairs) if pair == (value, 2 * value)]
                    if len(axes) == 1:  # both sides of a square cannot be varied apart
                        followers[key] = f"{name}.shape[{axes[0]}]"
        return followers

    def _describe(self, function: Any, given: Mapping[str, str]) -> tuple[Case, dict[str, Any]]:
        """Call `case`; also give the parameters' values for the report."""
        own, pins = _own_and_pins(function, given)
        values = bind_parameters(function, own)
        params = {name: reported_value(value) for name, value in (values | pins).items()}
        try:
            case = function(**values)
        except ValueError as error:
            raise RefusedError(f"{self.name}: {error}", params) from None
        if not isinstance(case, Case):
            raise UsageError(f"`case` must return an aicore_sim.Case, not {type(case).__name__}")
        # A default of None means "worked out from the others"; the kernel's scalar has the answer.
        for name, value in params.items():
            if value is None:
                params[name] = reported_value(case.scalars.get(name))
        return case, params

    def _rehearse(self, case: Case, settings: Settings) -> None:
        layouts, outputs = _layouts(case), case.outputs.keys() - case.inputs.keys()
        if settings.estimate or sum(layouts[name].nbytes for name in outputs) < _WORTH_A_REHEARSAL:
            return
        require_room(layouts, replace(settings, values=False))
        # Zeros take no memory until they are touched, and without values they never are.
        tensors = {name: np.zeros(shape, dtype.numpy) for name, (dtype, shape) in layouts.items()}
        tensors |= {k: native_copy(v) for k, v in case.inputs.items() if type(v) is not TensorSpec}
        arguments = {**_argument_order(case), **case.scalars, **tensors}
        rehearse(Launch(case.kernel, arguments, self.name, 1, frozenset(outputs)), settings)

    def _prepare(
        self, case: Case, params: dict[str, Any], bindings: Bindings, settings: Settings
    ) -> Launch:
        layouts = _layouts(case)
        order = _argument_order(case)
        _require_known(bindings.inputs, layouts, "input")
        _require_known(bindings.expected, layouts, "tensor")

        inputs: Tensors = {}
        for name, tensor in case.inputs.items():
            if name in bindings.inputs:
                inputs[name] = bindings.inputs[name].input_for(name, layouts[name], settings)
            elif isinstance(tensor, TensorSpec):
                inputs[name] = TensorSource().input_for(name, layouts[name], settings)
            else:
                inputs[name] = native_copy(tensor)

        presets = {
            name: source.input_for(name, layouts[name], settings)
            for name, source in bindings.inputs.items()
            if name not in inputs
        }
        scalars, outputs = {**params, **case.scalars, **presets}, list(case.outputs)
        answers: Answers = {}
        superseded = bindings.expected and bindings.expected.keys() >= case.outputs.keys()
        if bindings.reference:
            answers = bindings.reference.answers(inputs, scalars, outputs)
        elif case.reference and settings.values and not superseded:
            from_torch = has_tensor(list(case.inputs.values()))
            answers = consult(case.reference, inputs, scalars, outputs, from_torch=from_torch)
        launch = prepare_launch(
            case.kernel,
            self.name,
            inputs=inputs | presets,
            layouts=layouts,
            answers=answers,
            others={**order, **case.scalars},
            params=params,
            bindings=bindings,
            settings=settings,
        )
        if not bindings.case_tolerances:
            case = replace(case, rtol=None, atol=None)
        return replace(
            launch,
            cores=case.cores,
            rtol=case.rtol if bindings.rtol is None else bindings.rtol,
            atol=case.atol if bindings.atol is None else bindings.atol,
        )


@dataclass(frozen=True)
class CaseFunction(PythonCase):
    """A `case` function that is loaded already. Its `path` may be a notebook's cell."""

    function: Callable[..., Case]

    @classmethod
    def of(cls, function: Callable[..., Case]) -> Self:
        return cls(file_of(function, "case"), function)

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "case")

    @contextmanager
    def _loaded(self) -> Iterator[Callable[..., Case]]:
        yield self.function


def _own_and_pins(
    function: Callable[..., Case], given: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, int]]:
    return split_pins(given, named_parameters(inspect.signature(function)))


def _require_known(names: Iterable[str], known: Mapping[str, object], what: str) -> None:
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
    _require_known(given, parameters, "kernel argument")
    for name, parameter in parameters.items():
        if name not in given and parameter.default is parameter.empty:
            raise UsageError(f"the kernel takes {name}, but the Case does not give it")
        if name in case.scalars and given.count(name) > 1:
            raise UsageError(f"the Case gives {name} both as a tensor and as a scalar")
    return {name: parameter.default for name, parameter in parameters.items()}
