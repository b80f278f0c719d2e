"""Several configurations' timelines on one time axis."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from aicore_sim.errors import UsageError
from aicore_sim.result import Result
from aicore_sim.views.comparison import speedups
from aicore_sim.views.lanes import Band, Lanes, Legend
from aicore_sim.views.plot import label_rows
from aicore_sim.views.style import ALARM, FAINT, font, label, new_figure
from aicore_sim.views.wording import assignments, configurations, failure, kibibytes

__all__ = ["plot_comparison"]

# Heights in inches: rows get thinner as they get more, down to what two lines of text need.
TALLEST_ROW, THINNEST_ROW, ALL_ROWS, MARGINS = 0.6, 0.34, 4.5, 1.1
MOST_ROWS = 1000
LAUNCH: dict[str, Any] = {"color": FAINT, "lw": 0.8, "ls": ":", "marker": "|", "markevery": [-1]}


def plot_comparison(results: Sequence[Result], best: int | None) -> Figure:
    """One row for each run's slowest core. Microseconds let chips of different clocks compare."""
    if not 1 <= len(results) <= MOST_ROWS:
        raise UsageError(f"a figure shows 1 to {MOST_ROWS} configurations, not {len(results)}")
    shared, varying = configurations(results)
    pitch = min(max(ALL_ROWS / len(results), THINNEST_ROW), TALLEST_ROW)
    height = pitch * len(results)
    figure, legend = new_figure(height + MARGINS, label(assignments(shared), 115)), Legend()
    axes = figure.add_subplot()
    limit_us = 1.01 * max((result.task_us for result in results if result.ok), default=0) or 1.0

    rows = []
    for index, (result, speedup) in enumerate(zip(results, speedups(results), strict=True)):
        band = Band(index * pitch, pitch).narrowed(0.74)
        note = ""
        if result.ok:
            timeline, clock = result.timeline, result.timeline.clock_mhz
            window = (0, limit_us * clock)
            Lanes(axes, legend, timeline, timeline.slowest, window, clock).summary(band)
            end_us = max(core.end for core in timeline.cores) / clock
            axes.plot([end_us, result.task_us], [band.middle] * 2, **LAUNCH)
            note = f"{result.task_us:,.2f} µs, {speedup or 1:.2f}x"
            note += f"{', best' if index == best else ''}\n{kibibytes(result.ub_bytes)} of UB"
        else:
            why = failure(result)
            axes.text(limit_us / 200, band.middle, why, va="center_baseline", **font(8.5, ALARM))
        rows.append((band, _name(varying[index]) or f"run {index + 1}", note))

    label_rows(axes, rows, height)
    if best is not None:
        axes.axhspan(best * pitch, (best + 1) * pitch, color="#FDF9E3", linewidth=0, zorder=0)
        axes.get_yticklabels()[best].set(fontweight="bold")
    axes.set_xlim(0, limit_us)
    axes.set_xlabel("time (µs)", labelpad=2, **font(8, FAINT))
    axes.tick_params(axis="x", top=len(results) > 12, labeltop=len(results) > 12)
    legend.draw(figure, Line2D([], [], label="launch overhead", **LAUNCH))
    return figure


def _name(settings: dict[str, object]) -> str:
    return textwrap.fill(label(assignments(settings), 200), 36, max_lines=2, placeholder="…")
