"""A fit as a chip file, as text and as JSON."""

import json
import math
from statistics import fmean
from typing import Any

from aicore_sim.base.phrases import counted
from aicore_sim.base.toml_file import FORMAT
from aicore_sim.base.version import __version__
from aicore_sim.studies.calibrate.doubts import doubts
from aicore_sim.studies.calibrate.fitting import Fit
from aicore_sim.studies.calibrate.measurement import Times
from aicore_sim.views.wording import printable


def chip_file(fit: Fit, base: str) -> str:
    """TOML that extends the chip `base` with the fitted values, and names their source."""
    lines = [f"# Fitted by `aicore-sim calibrate` {__version__} to these measurements:", "#"]
    lines += [
        f"#   {printable(each.name)}, {each.l2} L2: {each.task_us:g} us, error {error:+.1%}"
        for each, error in zip(fit.measurements, fit.errors_after, strict=True)
    ]
    lines += ["#", f"# {_verdict(fit)}"]
    lines += [f"# Warning: {printable(doubt)}" for doubt in doubts(fit)]
    lines += [f"format = {FORMAT}"]
    lines += [f"extends = {json.dumps(base, ensure_ascii=False)}"]
    lines += [f"calibration_error = {_error_left(fit):.3g}  # no range of times is narrower"]
    table = ""
    for name in sorted(fit.values, key=lambda name: ("." in name, name)):
        section, _, key = name.partition(".") if "." in name else ("", "", name)
        if section != table:
            lines += ["", f"[{section}]"]
            table = section
        lines.append(f"{key} = {fit.values[name]:.6g}  # fitted; was {fit.start[name]:g}")
    return "\n".join(lines) + "\n"


def summary(fit: Fit) -> list[str]:
    lines = [f"{'measured us':>12}{'before':>9}{'after':>9}"]
    errors = zip(fit.measurements, fit.errors_before, fit.errors_after, strict=True)
    lines += [f"{m.task_us:12.2f}{old:+9.1%}{new:+9.1%}  {m.name}" for m, old, new in errors]
    lines += ["", f"{'before':>12}{'after':>12}"]
    lines += [f"{fit.start[name]:12.4g}{value:12.4g}  {name}" for name, value in fit.values.items()]
    figures = f"{counted(len(fit.values), 'parameter')} fitted to "
    return [*lines, "", f"{figures}{counted(len(fit.residuals), 'figure')}.", _verdict(fit)]


def json_entry(fit: Fit) -> dict[str, Any]:
    return {
        "mean_error": {"before": _mean(fit.errors_before), "after": _mean(fit.errors_after)},
        "warnings": doubts(fit),
        "parameters": {
            name: {"before": fit.start[name], "after": value} for name, value in fit.values.items()
        },
        "measurements": [
            {
                "name": each.name,
                "measured": _times(Times(each.task_us, each.pipe_us)),
                "before": _times(before) | {"error": each.error(before)},
                "after": _times(after) | {"error": each.error(after)},
            }
            for each, before, after in zip(fit.measurements, fit.before, fit.after, strict=True)
        ],
    }


def _times(times: Times) -> dict[str, Any]:
    return {"task_us": times.task_us, "pipe_us": dict(times.pipe_us)}


def _error_left(fit: Fit) -> float:
    """Four of the measurements in five are within a factor of 1 plus this of the fitted model."""
    factors = sorted(max(1 + error, 1 / (1 + error)) for error in fit.errors_after)
    return factors[math.ceil(4 * len(factors) / 5) - 1] - 1


def _mean(errors: list[float]) -> float:
    return fmean(map(abs, errors))


def _verdict(fit: Fit) -> str:
    before, after = _mean(fit.errors_before), _mean(fit.errors_after)
    return f"Mean error of Task Duration: {before:.1%} before, {after:.1%} after."
