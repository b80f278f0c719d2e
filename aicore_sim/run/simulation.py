"""One launch from start to end: record it, check it, time it."""

import gc
import inspect
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from aicore_sim.analysis.advice import advise
from aicore_sim.analysis.counters import buffer_layouts, count
from aicore_sim.arch.chip import DEFAULT_CHIP, Chip, load_chip
from aicore_sim.arch.torch_tensors import as_arrays, as_tensors, has_tensor
from aicore_sim.asc.kernel import Kernel
from aicore_sim.base import progress
from aicore_sim.base.errors import TooLargeError, UsageError
from aicore_sim.checks import check_program
from aicore_sim.machine.memory.storage import ValuesNeeded
from aicore_sim.machine.stream.recorder import NeedsCube
from aicore_sim.program.kernel_type import MIXED
from aicore_sim.program.timeline import L2State
from aicore_sim.report.finding import Journal
from aicore_sim.report.lineage import DebuggerAnswers, require_subject
from aicore_sim.report.result import STOPPED, UB_SPACE, memory_use
from aicore_sim.report.sample import Sample
from aicore_sim.report.sources import read_sources
from aicore_sim.report.uncertainty import LEFT_OUT
from aicore_sim.report.workload import find_workload
from aicore_sim.run.debug.initial_state import InitialState
from aicore_sim.run.estimate import estimate
from aicore_sim.run.exits import exit_finding, exits_raised
from aicore_sim.run.launch import Launch
from aicore_sim.run.outputs import judge_outputs
from aicore_sim.run.pace import SAMPLE
from aicore_sim.run.parallel import ParallelRecording
from aicore_sim.run.recording import Recording
from aicore_sim.run.reference import consult, judged, require_tolerances
from aicore_sim.run.runner import Runner
from aicore_sim.run.settings import Settings
from aicore_sim.run.skipped import assumptions, doubting_stand_ins, excuse_double_stores
from aicore_sim.run.untimed import untimed_result
from aicore_sim.timing import time_program
from aicore_sim.views.result import KernelError, Result


class _Watcher(NamedTuple):
    settings: Callable[[], Settings]
    on_result: Callable[[Result], None]
    expect: Callable[[Launch], Launch] | None
    on_launch: Callable[[], None]


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """A launch makes many objects and almost no garbage, so most would only cost time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and 500_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def simulate(
    kernel: Callable[..., object],
    /,
    *args: Any,
    chip: str | os.PathLike[str] | Chip | None = None,
    cores: int | None = None,
    l2: L2State | None = None,
    values: bool | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    auto_sync: bool | None = None,
    ignore: str | Iterable[str] | None = None,
    **kwargs: Any,
) -> Result:
    """Run `kernel(*args, **kwargs)` on each of `cores` cores.

    Arrays, from NumPy or torch, are GM and are updated in place. The kernel's faults come back as
    findings. The defaults are one core of a 910B2 with a cold L2, with values; in a program that
    `aicore-sim run` started they are that command's options.

    `reference` is a NumPy or torch function that takes the inputs and returns what the other arrays
    must hold, to within `rtol` and `atol`. A kernel that takes one of these keywords gets it.

    With `strict=True` a warning too makes the result not `ok`. With `estimate=True` the time comes
    from a sample of the work, without values. A kernel that takes a keyword of either name is
    given it instead. So it is with `why="z[17]"`, which puts the calls that made that element in
    the result's `lineage`, and `watch="add.py:40"`, which puts that line's operands in `watches`.
    """
    rules = [ignore] if isinstance(ignore, str) else ignore
    given = {
        "chip": None if chip is None else load_chip(chip),
        "cores": cores,
        "l2": l2,
        "values": values,
        "seed": seed,
        "timeout": timeout,
        "auto_sync": auto_sync,
        "ignore": None if rules is None else frozenset(rules),
    }
    strict = "strict" in kwargs and not _takes(kernel, "strict") and bool(kwargs.pop("strict"))
    own = kwargs.keys() & {"reference", "rtol", "atol"}
    check = {name: kwargs.pop(name) for name in own if not _takes(kernel, name)}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if "estimate" in kwargs and not _takes(kernel, "estimate") and kwargs.pop("estimate"):
        options |= {"estimate": True, "values": False}
    if "why" in kwargs and not _takes(kernel, "why"):
        options["why"] = kwargs.pop("why")
    if "watch" in kwargs and not _takes(kernel, "watch"):
        lines = kwargs.pop("watch") or ()
        options["watch"] = tuple(lines) if isinstance(lines, list | tuple) else (lines,)
    return _simulate(kernel, args, kwargs, options, strict, check)


def _takes(kernel: Callable[..., object], keyword: str) -> bool:
    parameters = inspect.signature(kernel).parameters.values()
    return any(each.name == keyword or each.kind is each.VAR_KEYWORD for each in parameters)


def _launch_strictly(
    kernel: Callable[..., object], cores: int, /, *args: Any, **kwargs: Any
) -> Result:
    result = _simulate(kernel, args, kwargs, {"cores": cores})
    if not result.ok:
        raise KernelError(result)
    return result


Kernel.launcher = _launch_strictly


@contextmanager
def watch(
    settings: Callable[[], Settings],
    on_result: Callable[[Result], None],
    expect: Callable[[Launch], Launch] | None = None,
    on_launch: Callable[[], None] = lambda: None,
) -> Iterator[None]:
    """Give a program's launches their defaults and `Launch.expect`, and hear of each result."""
    token = _watcher.set(_Watcher(settings, on_result, expect, on_launch))
    try:
        yield
    finally:
        _watcher.reset(token)


def run_launch(launch: Launch, settings: Settings) -> Result:
    """Simulate the launch, wherever its kernel runs."""
    if isinstance(launch.kernel, Runner):
        with progress.busy("simulating"):
            return launch.kernel.run_launch(launch, settings)
    return run_in_process(launch.with_expected(), settings)


def run_in_process(launch: Launch, settings: Settings) -> Result:
    """Simulate a launch whose kernel can be called here."""
    marked = inspect.unwrap(launch.kernel, stop=lambda each: isinstance(each, Kernel))
    if isinstance(marked, Kernel) and not marked.auto_sync:
        settings = replace(settings, auto_sync=False)
    if isinstance(marked, Kernel) and marked.kernel_type:
        launch = replace(launch, kernel_type=marked.kernel_type)
    with progress.busy("simulating"), _rare_collections():
        return _record_check_time(launch, settings)


def _record_check_time(launch: Launch, settings: Settings) -> Result:
    journal, part, beginning = Journal(settings.ignore), None, InitialState(launch, settings)
    try:
        printing = nullcontext() if settings.values else _printing_once()
        with printing, exits_raised(), doubting_stand_ins(journal):
            if settings.estimate:
                device, program, part = estimate(launch, settings, journal)
            else:
                recording = ParallelRecording(launch, settings, journal)
                device, program = recording.device, recording.run()
            progress.tell("checking and timing")
            check_program(program, journal)
            if settings.hosted and not settings.values:
                excuse_double_stores(journal)
    except ValuesNeeded:
        return _record_check_time(launch, replace(settings, values=True))
    except NeedsCube:
        return _record_check_time(replace(launch, kernel_type=MIXED), settings)
    except SystemExit as stop:
        settings = replace(settings, cores=settings.cores or launch.cores)
        return untimed_result(launch.name, launch.params, [exit_finding(stop)], settings)
    if not (finished := all(stream.finished for stream in program.streams)) and not part:
        journal.note_stop()
        journal.omissions.add(STOPPED)
    comparisons = []
    if settings.values and finished and not settings.estimate:
        comparisons = judge_outputs(launch, device, program)
    sample = part.sample if part else Sample() if settings.estimate else None
    uncertainty = LEFT_OUT.widened(settings.chip.calibration_error or 0)
    answers = DebuggerAnswers()
    if (
        settings.values
        and not settings.estimate
        and (settings.why or settings.watch or journal.noted)
    ):
        from aicore_sim.run.debug.questions import answer  # a clean run need not even load it

        answers = answer(launch, settings, beginning, device, program)
    result = Result(
        kernel=launch.name,
        chip=settings.chip.name,
        params=launch.params,
        findings=journal.findings,
        timeline=part.timeline if part else time_program(program, settings.chip, l2=settings.l2),
        l2=settings.l2,
        uncertainty=uncertainty.compounded(sample.error) if sample else uncertainty,
        sample=sample,
        assumptions=assumptions(launch, device, program, journal),
        omissions=sorted(journal.omissions),
        workload=find_workload(program, launch.arguments, launch.outputs, sample),
        buffers=max(program.streams, key=lambda stream: stream.bytes_used(UB_SPACE)).buffers,
        ub_capacity=settings.chip.ub_bytes,
        values=settings.values and not settings.estimate,
        comparisons=comparisons,
        instructions=len(program),
        memories=memory_use(program, settings.chip),
        matmul_tilings=list(device.matmul_tilings.values()),
        lineage=list(answers.steps),
        lineage_of=answers.subject,
        watches=list(answers.watches),
        program=program if settings.keep_program else None,
    )
    if result.ok and not part:
        result.advice = advise(program, result.timeline, settings.chip, settings.l2)
    result.counters = count(program, result.timeline, settings.chip)
    result.layouts = buffer_layouts(program)
    result.sources = read_sources(result)
    return result


def rehearse(launch: Launch, settings: Settings) -> None:
    """Try a launch's first instructions without values, and refuse it if it is far too long."""
    try:
        with exits_raised(), redirect_stdout(io.StringIO()), _rare_collections():
            Recording(launch, replace(settings, values=False, timeout=2), Journal()).run(SAMPLE)
    except TooLargeError:
        raise
    except (Exception, ValuesNeeded, NeedsCube, SystemExit):
        return  # whatever else is wrong, the real run reports it


@contextmanager
def _printing_once() -> Iterator[None]:
    """Hold back what a kernel prints, in case it has to start again with values."""
    held = io.StringIO()
    try:
        with redirect_stdout(held):
            yield
    except ValuesNeeded:
        held.truncate(0)
        raise
    finally:
        print(held.getvalue(), end="")


def _expectation(
    settings: Settings,
    from_torch: bool,
    reference: Callable[..., object] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> Callable[[Launch], Launch] | None:
    if reference is None:
        return None
    if not callable(reference):
        raise UsageError(f"reference must be a function, not {type(reference).__name__}")
    if not settings.values:
        raise UsageError("this run computes no values, so a reference cannot check it")
    require_tolerances(rtol=rtol, atol=atol)
    ask = partial(consult, reference, from_torch=from_torch)
    return partial(judged, ask=ask, rtol=rtol, atol=atol)


def _simulate(
    kernel: Callable[..., object],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    options: dict[str, Any],
    strict: bool = False,
    check: dict[str, Any] | None = None,
) -> Result:
    name = getattr(kernel, "__name__", type(kernel).__name__)
    from_torch = has_tensor([*args, *kwargs.values()])
    keywords = {key: as_arrays(value) for key, value in kwargs.items()}
    try:
        arguments = inspect.signature(kernel).bind(*map(as_arrays, args), **keywords).arguments
    except TypeError as error:
        raise UsageError(f"{name}: {error}") from None
    watcher = _watcher.get()
    defaults = watcher.settings() if watcher else Settings(load_chip(DEFAULT_CHIP))
    launch = Launch(kernel, arguments, name, expect=watcher.expect if watcher else None)
    settings = replace(defaults, **options)
    if check:
        launch.expect = _expectation(settings, from_torch, **check) or launch.expect
    if watcher:
        watcher.on_launch()
    result = run_launch(launch, settings)
    if "why" in options:
        require_subject([result.lineage_of])
    if from_torch:
        result.outputs = {name: as_tensors(each) for name, each in result.outputs.items()}
    if strict:
        result.strict = True
    if watcher:
        watcher.on_result(result)
    return result
