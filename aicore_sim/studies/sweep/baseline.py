"""The first version of a kernel, whose inputs and reference the other versions are held to."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from aicore_sim.base.errors import CompileError, NotSimulatedError, SimError, UsageError
from aicore_sim.base.tensor_names import gathered, is_workspace
from aicore_sim.report.finding import NOT_BUILT, Finding
from aicore_sim.run.reference import Answers
from aicore_sim.run.settings import Settings
from aicore_sim.run.untimed import untimed_result
from aicore_sim.studies.sweep.versions import Version
from aicore_sim.targets.arguments.reference import ReferenceFunction
from aicore_sim.targets.arguments.tensor_files import is_typed
from aicore_sim.targets.arguments.tensors import MisfitError, TensorSource
from aicore_sim.targets.python.case_file import PythonCase
from aicore_sim.targets.target import Bindings, Outcome, RefusedError, Target

_RULES = {CompileError: NOT_BUILT, NotSimulatedError: "not-simulated"}


class Baseline:
    """The first version. It remembers its latest run, which the other versions ask for in turn."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self._latest: tuple[Bindings, Settings, Outcome] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Baseline, (self.version,)

    def run(self, bindings: Bindings, settings: Settings) -> Outcome:
        """Run the first version. Bad input here is the whole command's fault, so it is raised."""
        if self._latest is None or self._latest[:2] != (bindings, settings):
            target = self.version.target
            own = _for_language_of(target, bindings)
            try:
                outcome = target.run(own, settings)
            except (CompileError, NotSimulatedError) as error:
                outcome = _failed(target, error, bindings, settings)
            self._latest = bindings, settings, outcome
        return self._latest[2]

    def run_rival(self, target: Target, bindings: Bindings, settings: Settings) -> Outcome:
        """Run another version. Whatever keeps it from running becomes a finding."""
        judge = "the reference" if bindings.reference else None
        # Only a `case` has inputs of its own to hand on.
        if isinstance(self.version.target, PythonCase) or (settings.values and not judge):
            first = self.run(bindings, settings)
            bindings = _with_inputs(first, bindings)
            if settings.values and not judge:
                judge, answers = self._answers(first, bindings, settings)
                bindings = _with_answers(first, answers, target, bindings)
        try:
            outcome = _run_to_size(target, _for_language_of(target, bindings), settings)
        except RefusedError:
            raise
        except SimError as error:
            return _failed(target, error, bindings, settings)
        for result in outcome.results:
            if result.comparisons:
                result.judged_by = judge or "its own reference"
        return outcome

    def _answers(
        self, first: Outcome, bindings: Bindings, settings: Settings
    ) -> tuple[str | None, Answers]:
        """What the outputs must hold, and a phrase for where that comes from."""
        launch, label = first.launch, self.version.label
        if launch and launch.expected:
            judge = "the expected tensors" if bindings.expected else f"the reference of {label}"
            return judge, {**dict.fromkeys(launch.optional), **launch.expected}
        if launch is None or not first.ok:
            return None, {}
        uses = {each.name: each for each in first.results[0].workload.tensors}
        answers: dict[str, Any] = {}
        for name, layout in first.layouts.items():
            tensor, use = launch.arguments[name], uses.get(name)
            if is_workspace(name) or (use and use.scratch):
                continue
            if name in launch.outputs:
                answers[name] = None if use and not use.written else tensor
            elif name in bindings.inputs:  # which may have been updated in place
                before = bindings.inputs[name].read(name, layout, settings.seed)
                if before.tobytes() != tensor.tobytes():
                    answers[name] = tensor
        return f"the outputs of {label}", answers


def _run_to_size(target: Target, bindings: Bindings, settings: Settings) -> Outcome:
    """A `case` of another default size is run with the size of the inputs that it is given."""
    try:
        return target.run(bindings, settings)
    except MisfitError:
        if not isinstance(target, PythonCase):
            raise
    sizes: dict[str, str] = {}
    for name, source in bindings.inputs.items():
        with suppress(UsageError):  # no parameter sets this input's shape
            sizes |= target.following_shape(replace(bindings, inputs={name: source})).params
    return target.run(replace(bindings, params={**sizes, **bindings.params}), settings)


def _with_inputs(first: Outcome, bindings: Bindings) -> Bindings:
    """The bindings with the inputs, scalars and tolerances of the first version's `case`."""
    if first.launch is None:
        return bindings
    arguments = first.launch.arguments
    completed = {
        name: replace(source, dtype=first.layouts[name].dtype, shape=first.layouts[name].shape)
        for name, source in bindings.inputs.items()
        if source.shape is None and not source.zeros and not is_typed(source.path)
    }
    return replace(
        bindings,
        inputs={**first.inputs, **bindings.inputs, **completed},
        scalars={k: v for k, v in arguments.items() if isinstance(v, int | float | np.number)},
        rtol=first.launch.rtol,
        atol=first.launch.atol,
        case_tolerances=False,
    )


def _with_answers(first: Outcome, answers: Answers, target: Target, bindings: Bindings) -> Bindings:
    from aicore_sim.targets.cxx.files import CxxFiles  # slow to import, and few runs need it

    if all(answer is None for answer in answers.values()):
        return bindings
    outputs = dict(bindings.outputs)
    if isinstance(target, CxxFiles):  # a bare entry knows no types or shapes
        made = answers.keys() - bindings.inputs.keys()
        outputs |= {name: TensorSource(None, *first.layouts[name]) for name in sorted(made)}
    reference = ReferenceFunction.of(lambda: gathered(answers))
    return replace(bindings, outputs=outputs, reference=reference)


def _for_language_of(target: Target, bindings: Bindings) -> Bindings:
    """Versions may be in both languages, and the compiler's options are for those in C++."""
    if isinstance(target, PythonCase):
        return replace(bindings, entry=None, includes=(), defines={})
    return bindings


def _failed(target: Target, error: SimError, bindings: Bindings, settings: Settings) -> Outcome:
    rule = next((v for k, v in _RULES.items() if isinstance(error, k)), "invalid-argument")
    params = replace(bindings, params=bindings.resolved().params).reported
    finding = Finding(rule, "error", str(error))
    return Outcome([untimed_result(target.name, params, [finding], settings)])
