"""Several configurations' timelines on one time axis, and the charts that go with them."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from aicore_sim.analysis.kinds import buffer_bytes, slowest_by_kind
from aicore_sim.base.errors import UsageError
from aicore_sim.report.result import RunRecord
from aicore_sim.views.colours import ALARM, FAINT, INK
from aicore_sim.views.comparison.settings import configurations
from aicore_sim.views.comparison.standings import rank_words, speedups
from aicore_sim.views.figures.charts import Grid, draw_heat_map, draw_pareto, find_grid
from aicore_sim.views.figures.lanes import Band, LanePainter, Legend
from aicore_sim.views.figures.style import WIDTH, font, label, new_figure
from aicore_sim.views.figures.timeline import label_rows
from aicore_sim.views.usage import shown_memories
from aicore_sim.views.wording import assignments, failure, kibibytes, shown_range

# Heights in inches: rows get thinner as they get more, down to what two lines of text need.
TALLEST_ROW, THINNEST_ROW, ALL_ROWS, MARGINS = 0.6, 0.34, 4.5, 1.1
CHART, TALL_CHART = 3.3, 5.0
MOST_ROWS, MOST_ROWS_WITH_CHARTS = 1000, 24
MOST_MEMORIES = 2  # that a row's note names
PANELS = ("timelines", "heatmap", "pareto")
LAUNCH: dict[str, Any] = {"color": FAINT, "lw": 0.8, "ls": ":", "marker": "|", "markevery": [-1]}
RANGE: dict[str, Any] = {"color": INK, "lw": 0.8, "marker": "|", "ms": 4}


def plot_comparison(
    results: Sequence[RunRecord], best: int | None, panel: str | None = None
) -> Figure:
    """The panels that apply, or the one of PANELS that is named."""
    if not results:
        raise UsageError("there are no configurations to draw")
    grid = find_grid(results)
    panels = _panels(results, grid, panel)
    charts = [name for name in panels if name != "timelines"]
    pitch = min(max(ALL_ROWS / len(results), THINNEST_ROW), TALLEST_ROW)
    heights = [pitch * len(results) + MARGINS] * ("timelines" in panels)
    if charts:
        heights.append(CHART if heights else TALL_CHART)
    figure = new_figure(sum(heights), label(assignments(configurations(results)[0]), 115))
    parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    if "timelines" in panels:
        _draw_timelines(parts[0], results, best, pitch)
    for column, name in enumerate(charts, 1):
        axes = parts[-1].add_subplot(1, len(charts), column)
        if grid and name == "heatmap":
            draw_heat_map(axes, results, best, grid, (WIDTH / len(charts) - 0.8, heights[-1] - 1))
        else:
            draw_pareto(axes, results, best)
    return figure


def _panels(results: Sequence[RunRecord], grid: Grid | None, panel: str | None) -> list[str]:
    sizes = [buffer_bytes(result) for result in results if result.ok]
    if panel is None:
        panels = ["heatmap"] if grid and sizes else []
        if len(sizes) > 2 and (len(set(sizes)) > 1 or len(results) > MOST_ROWS):
            panels.append("pareto")
        if len(results) <= MOST_ROWS_WITH_CHARTS or not panels:
            panels.insert(0, "timelines")
    elif panel not in PANELS:
        raise UsageError(f"the panels are {', '.join(PANELS)}, not {panel!r}")
    elif panel == "heatmap" and not grid:
        raise UsageError(
            "a heat map needs exactly two settings that vary, and one row for each pair"
        )
    elif panel == "pareto" and not sizes:
        raise UsageError("a Pareto front needs a configuration that runs without errors")
    else:
        panels = [panel]
    if "timelines" in panels and len(results) > MOST_ROWS:
        raise UsageError(f"timelines show up to {MOST_ROWS} configurations, not {len(results)}")
    return panels


def _draw_timelines(
    figure: SubFigure, results: Sequence[RunRecord], best: int | None, pitch: float
) -> None:
    """A row for each run's slowest core of each kind. Microseconds let unlike clocks compare."""
    _, varying = configurations(results)
    height, legend, axes = pitch * len(results), Legend(), figure.add_subplot()
    marks = rank_words(results, best)
    ends = (max(shown_range(row) or [row.task_us]) for row in results if row.ok)
    limit_us = 1.01 * max(ends, default=0) or 1.0

    rows = []
    for index, (result, speedup) in enumerate(zip(results, speedups(results), strict=True)):
        band = Band(index * pitch, pitch).narrowed(0.74)
        note = ""
        if result.ok:
            timeline, clock = result.timeline, result.timeline.clock_mhz
            window = (0, limit_us * clock)
            cores = slowest_by_kind(timeline).values()
            for core, part in zip(cores, band.split(len(cores)), strict=True):
                LanePainter(axes, legend, timeline, core, window, clock).summary(part)
            end_us = max(core.end for core in timeline.cores) / clock
            axes.plot([end_us, result.task_us], [band.middle] * 2, **LAUNCH)
            if span := shown_range(result):
                below = (index + 0.93) * pitch
                axes.plot(span, [below] * 2, **RANGE)
            parts = f"{result.task_us:,.2f} µs", speedup and f"{speedup:.2f}x", marks[index]
            note = ", ".join(str(part) for part in parts if part) + f"\n{_sizes(result)}"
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
    keys = {"launch overhead": LAUNCH, "range on a card": RANGE}
    legend.draw(figure, *(Line2D([], [], label=name, **style) for name, style in keys.items()))


def _sizes(result: RunRecord) -> str:
    memories = shown_memories(result)
    if len(memories) > MOST_MEMORIES:
        return f"{kibibytes(sum(each.used for each in memories))} of buffers"
    return ", ".join(f"{kibibytes(each.used)} of {label(each.name, 8)}" for each in memories)


def _name(settings: dict[str, object]) -> str:
    return textwrap.fill(label(assignments(settings), 200), 36, max_lines=2, placeholder="…")
