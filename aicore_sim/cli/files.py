"""Output files: checked before the run, and replaced only once they are whole."""

import os
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from aicore_sim.base.errors import UsageError
from aicore_sim.base.output_file import replacing
from aicore_sim.cli.options import Common
from aicore_sim.cli.streams import print_note
from aicore_sim.report.result import has_timeline
from aicore_sim.targets import Bindings, Outcome
from aicore_sim.targets.arguments.tensors import write_tensor
from aicore_sim.views.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_FORMATS = ("png", "svg", "pdf")


def format_of(path: Path, formats: Collection[str]) -> str:
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in formats:
        raise UsageError(f"{path} must end in one of .{', .'.join(formats)}")
    return suffix


def check_destinations(
    targets: Sequence[str], bindings: Bindings, common: Common, *paths: Path | None
) -> None:
    """Refuse now what could not be written after a long run, or would destroy what it reads."""
    sources = {Path(name).resolve() for name in targets if Path(name).is_file()}
    reference = bindings.reference and bindings.reference.path.resolve()
    tensors = (sink.path for sink in bindings.outputs.values())
    taken = set()
    for path in filter(None, (*paths, common.trace, common.save, common.html, *tensors)):
        real = path.resolve()
        if real in sources:
            raise UsageError(f"cannot write {path}: it is the target")
        if real == reference:
            raise UsageError(f"cannot write {path}: it is the reference")
        if real in taken:
            raise UsageError(f"cannot write two outputs to {path}")
        if real.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder")
        if not real.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else real.parent, os.W_OK):
            raise UsageError(f"cannot write {path}: permission denied")
        taken.add(real)
    if common.msprof:
        _check_folder(common.msprof)


def _check_folder(path: Path) -> None:
    """Refuse now a folder that could not be made or filled."""
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise UsageError(f"cannot write into {path}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"cannot write into {path}: permission denied")


def write_outcome(outcome: Outcome, bindings: Bindings, common: Common) -> None:
    """Every file that `run` and `plot` both can be asked for."""
    _write_tensors(outcome, bindings)
    _write_timelines(outcome.results, common)
    if common.html and not outcome.results:
        print_note(f"{common.html} is not written, because no kernel was launched")
    elif common.html:
        from aicore_sim.views.page import runs_page

        with replacing(common.html, "w") as file:
            file.write(runs_page(outcome.results, outcome.findings))


def write_rows(rows: Sequence[Result], best: int | None, common: Common) -> None:
    """Every file that `compare` shares with `run`."""
    _write_timelines(rows, common)
    if common.html:
        from aicore_sim.views.page import comparison_page

        with replacing(common.html, "w") as file:
            file.write(comparison_page(rows, best))


def _write_tensors(outcome: Outcome, bindings: Bindings) -> None:
    for name, tensor in outcome.tensors.items():
        path = bindings.outputs[name].path
        assert path is not None
        if path.is_file() and not outcome.ok:
            print_note(f"{path} is left as it was, because the run failed")
            continue
        with replacing(path, "wb") as file:
            write_tensor(tensor, path, file, bindings.outputs[name].key or name)


def _write_timelines(results: Sequence[Result], common: Common) -> None:
    """A wrong kernel's timeline is written too, since it helps to find the fault."""
    if not any(has_timeline(result) for result in results):
        return
    if common.trace:
        from aicore_sim.views.exports.trace import write_trace

        with replacing(common.trace, "w") as file:
            write_trace(results, file)
    if common.save:
        from aicore_sim.views.exports.saved_run import write_runs

        with replacing(common.save, "wb") as file:
            write_runs(results, file)
    if common.msprof:
        _write_profile(results, common.msprof)


def _write_profile(results: Sequence[Result], folder: Path) -> None:
    from aicore_sim.views.exports.msprof import profiler_files

    texts = {folder / name: text for name, text in profiler_files(results).items()}
    for path, text in texts.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make the folder {path.parent}: {error.strerror}") from None
        with replacing(path, "w") as file:
            file.write(text)
    earlier = {*folder.glob("OpBasicInfo.csv"), *folder.glob("*/*/OpBasicInfo.csv")} - texts.keys()
    if earlier:
        print_note(f"{folder} also holds the files of an earlier run, such as {min(earlier)}")


def write_figure(figure: "Figure", path: Path) -> None:
    from aicore_sim.views.figures.timeline import save_figure

    with replacing(path, "wb") as file, warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        save_figure(figure, file, format_of(path, FIGURE_FORMATS))
    glyphs = f"the font lacks some characters in {path}, which may show as boxes"
    texts = (str(each.message) for each in caught)
    for text in dict.fromkeys(glyphs if text.startswith("Glyph") else text for text in texts):
        print_note(text)
