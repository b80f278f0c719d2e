"""Records a measured kernel, and joins its Program to the times from the card."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from aicore_sim.analysis.kinds import all_pipes, cube_pipe
from aicore_sim.arch.chip import Chip
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.phrases import counted
from aicore_sim.run.settings import Settings
from aicore_sim.studies.calibrate.file import MeasuredKernel
from aicore_sim.studies.calibrate.measurement import Measurement, Times
from aicore_sim.studies.calibrate.profiler import Task, median_times, read_tasks
from aicore_sim.targets import Bindings, Outcome, find_target
from aicore_sim.targets.arguments.tensors import TensorSource
from aicore_sim.views.result import Result

WIDE_SPREAD = 1.5  # the slowest launch over the quickest; one configuration repeats far closer
Note = Callable[[str], None]


class WrongKernelError(Exception):
    """A kernel with an error has no timing to trust."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def measure(
    entry: MeasuredKernel, folder: Path, bindings: Bindings, settings: Settings, note: Note
) -> Measurement:
    """Record the entry's kernel and join it to its times. The entry overrides the other
    arguments."""
    if bool(entry.profile) == (entry.task_us is not None) or (entry.profile and entry.pipe_us):
        raise UsageError("give either a profile, or the figures task_us and, if known, pipe_us")
    paths = [folder / Path(name).expanduser() for name in entry.profile]
    tasks = read_tasks(paths, entry.op) if paths else []
    cores = settings.cores if entry.cores is None else entry.cores
    if cores is None and len({task.blocks for task in tasks}) == 1:
        cores = tasks[0].blocks
    settings = replace(
        settings, cores=cores, l2=entry.l2 or settings.l2, chip_given=True, keep_program=True
    )
    outcome = find_target(entry.target, folder).run(_bind(entry, folder, bindings), settings)
    if not outcome.ok:
        raise WrongKernelError(outcome)
    result = _choose_run(outcome.results, entry.run)
    assert result.program is not None

    name = entry.name or f"{entry.label} on {counted(result.cores, 'core')}"
    doubts = [f"the model's time is incomplete: {result.incomplete}"] if result.incomplete else []
    if entry.task_us is None:
        tasks = _matching_tasks(tasks, result)
        doubts += _mismatches(tasks, result, settings.chip)
        times = _profiled(tasks, result, settings.chip, lambda text: note(f"{name}: {text}"))
    else:
        times = Times(
            entry.task_us, {_pipe(name, result): us for name, us in entry.pipe_us.items()}
        )
    for pipe, us in times.pipe_us.items():
        if us > WIDE_SPREAD * times.task_us:
            raise UsageError(f"{pipe} cannot take {us:g} us of a task of {times.task_us:g} us")
    return Measurement(
        name,
        result.program,
        settings.chip,
        settings.l2,
        *times,
        entry.scale,
        entry.weight,
        tuple(doubts),
    )


def _pipe(name: str, result: Result) -> str:
    """The architecture's own spelling of the name of a pipe that the launch's cores have."""
    names = {pipe.name.upper(): pipe.name for pipe in all_pipes(result.timeline)}
    if name.upper() not in names:
        raise UsageError(unknown("pipe", name, names.values()))
    return names[name.upper()]


def _bind(entry: MeasuredKernel, folder: Path, defaults: Bindings) -> Bindings:
    own = {name: TensorSource.parse(text, folder) for name, text in entry.inputs.items()}
    inputs = {**defaults.inputs, **own}
    params = {name: str(value).strip() for name, value in entry.params.items()}
    argv = tuple(entry.args) or defaults.argv
    return replace(defaults, params={**defaults.params, **params}, inputs=inputs, argv=argv)


def _choose_run(results: Sequence[Result], index: int | None) -> Result:
    if index is None and len({(each.kernel, each.cores, each.cycles) for each in results}) > 1:
        launches = ", ".join(f"{n} ({each.kernel})" for n, each in enumerate(results))
        raise UsageError(f"the program's launches differ; choose a run from: {launches}")
    if (index or 0) >= len(results):
        raise UsageError(f"there is no run {index}: the runs are 0 to {len(results) - 1}")
    return results[index or 0]


def _matching_tasks(tasks: Sequence[Task], result: Result) -> list[Task]:
    """The profile's launches that have as many blocks as this one."""
    alike = [task for task in tasks if task.blocks in (None, result.cores)]
    if not alike:
        dims = ", ".join(map(str, sorted({task.blocks or 0 for task in tasks})))
        raise UsageError(
            f"the kernel runs on {counted(result.cores, 'core')}, "
            f"but the profile's Block Dim is {dims}"
        )
    if not all(task.task_us for task in alike):
        raise UsageError(f"a launch of {alike[0].op} in the profile has no Task Duration")
    return alike


def _mismatches(tasks: Sequence[Task], result: Result, chip: Chip) -> Iterator[str]:
    durations = [task.task_us for task in tasks]
    if max(durations) > WIDE_SPREAD * min(durations):
        yield f"taking the median of launches from {min(durations):g} to {max(durations):g} us"
    for clock in sorted({task.clock_mhz for task in tasks if task.clock_mhz}):
        if abs(clock / chip.clock_mhz - 1) > 0.01:
            yield f"the card ran at {clock:g} MHz, but {chip.name} runs at {chip.clock_mhz:g} MHz"
    at_once = len({core.block for core in result.timeline.cores if core.follows < 0})
    if at_once < result.cores and any(task.blocks for task in tasks):
        yield (
            f"the profile's Block Dim is {result.cores}, but {chip.name} runs only {at_once} "
            "blocks at once; if the card has more cores, choose its part with --chip"
        )


def _profiled(tasks: Sequence[Task], result: Result, chip: Chip, note: Note) -> Times:
    """The median times of the profile's launches."""
    task_us, pipe_us = median_times(tasks, max(1, result.cores / chip.cores))
    if cube_pipe(result.timeline):
        note("only Task Duration is read for a launch with Cube cores; pipe_us can give its pipes")
        pipe_us = {}
    return Times(task_us, {_pipe(name, result): us for name, us in pipe_us.items()})
