"""The `calibrate` command."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aicore_sim.arch.chip import DEFAULT_CHIP
from aicore_sim.base import progress
from aicore_sim.base.errors import UsageError
from aicore_sim.base.output_file import replacing
from aicore_sim.base.toml_file import read_table
from aicore_sim.cli import files, options, parsing, report, streams

if TYPE_CHECKING:
    from aicore_sim.studies.calibrate.file import MeasurementsFile


@options.with_common_except("trace", "save", "html", "msprof")
def calibrate(
    common: options.Common,
    targets: Annotated[
        list[str],
        Argument(metavar="TARGET", help="A .toml list of measurements, or a kernel as for run."),
    ],
    out: Annotated[Path, Option("-o", "--out", metavar="FILE", help="The chip file to write.")],
    profile: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="The profiler's folder or CSV file; repeatable."),
    ] = None,
    op: Annotated[str | None, Option(metavar="NAME", help="Which op of the profile.")] = None,
    task_us: Annotated[
        float | None, Option(metavar="X", help="The Task Duration, in place of a profile.")
    ] = None,
    pipe_us: Annotated[
        list[str] | None, Option(metavar="PIPE=X", help="Busy time of S, MTE2, V or MTE3.")
    ] = None,
    index: Annotated[
        int | None, Option("--run", metavar="N", help="Which of a program's launches, from 0.")
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--fit", metavar="LIST", help="The numbers to fit, such as launch.base_us."),
    ] = None,
) -> int:
    """Fit a chip file to times that were measured on a card.

    It starts from --chip, and by default fits the numbers that the measurements determine.
    """
    from aicore_sim.studies.calibrate import determined, fit
    from aicore_sim.studies.calibrate.doubts import doubts
    from aicore_sim.studies.calibrate.measuring import WrongKernelError, measure
    from aicore_sim.studies.calibrate.parameters import require_fittable
    from aicore_sim.studies.calibrate.report import chip_file, json_entry, summary
    from aicore_sim.views.wording import printable

    figures = {"profile": profile, "op": op, "task_us": task_us, "run": index}
    listed, folder = _measurements(
        common, targets, figures | {"pipe_us": _pipe_times(pipe_us) or None}
    )
    if common.chip is None and listed.chip:
        common.chip = (
            str(folder / listed.chip) if listed.chip.lower().endswith(".toml") else listed.chip
        )
    base = common.chip or DEFAULT_CHIP
    settings, bindings = common.settings(), common.bindings()
    wanted = [name for text in names or listed.fit for name in parsing.split_list("--fit", text)]
    require_fittable(wanted)
    files.format_of(out, ["toml"])
    files.check_destinations(targets, bindings, common, out)
    if out.resolve() in _chip_files(Path(base)):
        raise UsageError(f"cannot write {out}: the new chip extends it")

    measurements = []
    for entry in listed.measurement:
        try:
            with streams.stdout_reserved(common.as_json), progress.shown():
                measurements.append(measure(entry, folder, bindings, settings, streams.print_note))
        except UsageError as error:
            raise UsageError(f"{entry.label}: {error}") from None
        except WrongKernelError as wrong:
            if common.as_json:
                print(report.json_report(False, wrong.outcome.results, wrong.outcome.findings))
            else:
                report.print_outcome(wrong.outcome)
            streams.print_note(f"{out} is not written, because {entry.label} is wrong")
            return 1
    with progress.shown(), progress.busy("fitting"):
        fitted = fit(measurements, wanted or determined(measurements))

    if _chip_files(Path(base)):
        base = Path(os.path.relpath(Path(base).resolve(), out.absolute().parent)).as_posix()
    with replacing(out, "w") as file:
        file.write(chip_file(fitted, base))
    if common.as_json:
        print(report.json_report(True, calibration=json_entry(fitted)))
    else:
        for line in (*summary(fitted), f"Wrote {out}; use it with --chip."):
            print(printable(line, sys.stdout.encoding))
    sys.stdout.flush()
    for doubt in doubts(fitted):
        streams.print_warning(doubt)
    return 0


def _measurements(
    common: options.Common, targets: list[str], figures: dict[str, object]
) -> tuple["MeasurementsFile", Path]:
    """The measurements, from a file or the command line, and where their paths start."""
    from aicore_sim.studies.calibrate.file import (
        MeasuredKernel,
        MeasurementsFile,
        load_measurements,
        validated,
    )

    given = {key: value for key, value in figures.items() if value is not None}
    path = Path(targets[0])
    if len(targets) == 1 and path.suffix.lower() == ".toml":
        for key in given:
            option = "--" + key.replace("_", "-")
            raise UsageError(f"{option} is for one kernel; in {path}, give {key} for each")
        return load_measurements(path), path.parent
    if not given.keys() & {"profile", "task_us"}:
        raise UsageError("give the kernel's measured time with --profile or --task-us")
    params = parsing.named_values("-p", common.params)
    entry = validated(MeasuredKernel, {"target": targets, "params": params, **given})
    return MeasurementsFile(format=1, measurement=[entry]), Path()


def _chip_files(file: Path) -> list[Path]:
    """A user's chip file, known to load, with the chip and architecture files that it builds on."""
    if file.suffix.lower() != ".toml":
        return []
    table = read_table(file, "chip", format_required=False)
    bases = (file.parent / str(table[key]) for key in ("extends", "arch") if key in table)
    return [file.resolve(), *(each for base in bases for each in _chip_files(base))]


def _pipe_times(items: list[str] | None) -> dict[str, float]:
    texts = parsing.named_values("--pipe-us", items)
    try:
        return {pipe: float(text) for pipe, text in texts.items()}
    except ValueError:
        raise UsageError("--pipe-us takes microseconds, as in --pipe-us MTE2=1.5") from None
