"""A comparison's task times: over a grid of two settings, and against UB use."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator, NullFormatter

from aicore_sim.analysis.kinds import buffer_bytes, cube_pipe
from aicore_sim.report.result import RunRecord
from aicore_sim.views.colours import ALARM, FAINT, INK, TRACK
from aicore_sim.views.comparison.settings import configurations, dimensions
from aicore_sim.views.comparison.standings import pareto_fronts, rank_words
from aicore_sim.views.figures.style import font, label, style_axes
from aicore_sim.views.wording import assignments, failure, shown_range

BEST, FRONT, OTHER = "#D55E00", "#0072B2", "#AAAAAA"
BOXES = {"best": {"lw": 2}, "best of size": {"lw": 1}, "tie": {"lw": 1, "ls": "--"}}
OUT_OF_RACE = ("incomplete", "less work")
MOST_TICKS = 24
MOST_NAMES = 8
WIDE_RANGE = 8
"""Values that span this factor get a logarithmic axis."""
Points = dict[int, tuple[float, float]]
"""For each correct row: its memory in KiB, and its task time."""


class Grid(NamedTuple):
    """Each pair has the horizontal axis first."""

    titles: list[str]
    ticks: list[list[str]]
    cells: list[tuple[int, int]]
    """Where each result lies."""


def find_grid(results: Sequence[RunRecord]) -> Grid | None:
    """None unless exactly two settings vary, and tell all the rows apart."""
    _, varying = configurations(results)
    # A refused row lacks the settings that the kernel derives from others, so those are no axes.
    refused = [row for row, result in zip(varying, results, strict=True) if not result.cycles]
    derived = {name for row in refused for name, value in row.items() if str(value) in ("None", "")}
    groups = dimensions([{n: v for n, v in row.items() if n not in derived} for row in varying])
    if len(groups) != 2:
        return None
    values = [[", ".join(str(row[name]) for name in names) for row in varying] for names in groups]
    ticks = [list(dict.fromkeys(column)) for column in values]
    cells = [(ticks[0].index(x), ticks[1].index(y)) for x, y in zip(*values, strict=True)]
    titles = [", ".join(names) for names in groups]
    return Grid(titles, ticks, cells) if len(set(cells)) == len(cells) else None


def draw_heat_map(
    axes: Axes,
    results: Sequence[RunRecord],
    best: int | None,
    grid: Grid,
    inches: tuple[float, float],
) -> None:
    """`inches` is about the size of the axes, which decides how much a cell can say."""
    columns, rows = map(len, grid.ticks)
    times = np.full((rows, columns), np.nan)
    marks = rank_words(results, best)
    for (x, y), result, mark in zip(grid.cells, results, marks, strict=True):
        if result.ok and result.task_us and mark not in OUT_OF_RACE:
            times[y, x] = result.task_us
    known = times[np.isfinite(times)] if np.isfinite(times).any() else np.ones(1)
    # A scale of some width keeps differences within the model's error from looking large.
    scale = LogNorm(known.min(), max(known.max(), 1.5 * known.min()))
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = axes.pcolormesh(*edges, times, cmap=colormaps["YlGnBu"], norm=scale, ec="white", lw=0.5)
    width, height = inches[0] / columns, inches[1] / rows
    legible, roomy = width > 0.33 and height > 0.15, width > 0.8 and height > 0.35
    size = 8.5 if roomy else 7

    for index, ((x, y), result) in enumerate(zip(grid.cells, results, strict=True)):
        corner = x - 0.5, y - 0.5
        if result.ok:
            colour = "white" if times[y, x] > scale.inverse(0.55) else INK
            if marks[index] in OUT_OF_RACE:
                axes.add_patch(Rectangle(corner, 1, 1, fc=TRACK, ec="white", lw=0.5))
            words = f"{result.task_us:,.{2 if roomy else 1 if result.task_us < 100 else 0}f}"
            if line := BOXES.get(marks[index]):
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=BEST, zorder=3, **line))  # type: ignore[arg-type]
                axes.patches[-1].set_clip_on(False)
            if roomy and marks[index]:
                words += f"\n{marks[index]}"
            elif marks[index] in OUT_OF_RACE:
                words = f"({words})"
        else:
            axes.add_patch(Rectangle(corner, 1, 1, fc=TRACK, ec="white", lw=0.5))
            colour, words = ALARM, failure(result).replace(" fit", "\nfit") if roomy else "✕"
        if legible or not result.ok:
            axes.text(x, y, words, ha="center", va="center", **font(size, colour))

    _label_grid(axes, grid, width)
    key = "" if roomy else ". Box: best; dashed: tie; ✕: failed"
    if not roomy and set(marks) & set(OUT_OF_RACE):
        key += "\nIn brackets: incomplete, or less work"
    axes.set_title(f"Task time (µs){key}", loc="left", **font(9))
    if not legible:
        bar = axes.figure.colorbar(mesh, ax=axes, format="{x:,.4g}")
        bar.ax.yaxis.set_minor_formatter("{x:,.4g}" if scale(WIDE_RANGE * known.min()) > 1 else "")
        bar.ax.tick_params(which="both", labelsize=8)


def _label_grid(axes: Axes, grid: Grid, cell_inches: float) -> None:
    for axis, title, ticks in zip((axes.xaxis, axes.yaxis), grid.titles, grid.ticks, strict=True):
        step = math.ceil(len(ticks) / MOST_TICKS)
        names = [label(tick, 20) for tick in ticks[::step]]
        axis.set_ticks(range(0, len(ticks), step), names, **font(8))
        axis.set_label_text(label(title, 50), **font(8.5, FAINT))
    if max(map(len, grid.ticks[0])) * 0.075 > cell_inches:
        for tick in axes.get_xticklabels():
            tick.set(rotation=40, ha="right", rotation_mode="anchor")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def draw_pareto(axes: Axes, results: Sequence[RunRecord], best: int | None) -> None:
    _, varying = configurations(results)
    points = {i: (buffer_bytes(row) / 1024, row.task_us) for i, row in enumerate(results) if row.ok}
    fronts, marks = [each for each in pareto_fronts(results) if each], rank_words(results, best)
    front = next((each for each in fronts if best in each), fronts[0] if fronts else [])

    def marked(*words: str) -> list[int]:
        return [row for row in points if marks[row] in words]

    def mark(rows: Sequence[int], name: str, **style: object) -> None:
        if rows:
            axes.plot(*zip(*(points[row] for row in rows), strict=True), label=name, **style)  # type: ignore[arg-type]

    bars = [(x, *span) for row, (x, _) in points.items() if (span := shown_range(results[row]))]
    if bars:
        xs, lows, highs = zip(*bars, strict=True)
        axes.vlines(xs, lows, highs, color=OTHER, lw=0.8, zorder=1, label="range on a card")
    others = points.keys() - set(marked(*OUT_OF_RACE)).union(*fronts)
    mark(sorted(others), "other", ls="", marker="o", ms=4, color=OTHER)
    for word, marker in zip(OUT_OF_RACE, "xv", strict=True):
        mark(marked(word), word, ls="", marker=marker, ms=5, color=ALARM)
    name = "Pareto front" if len(fronts) == 1 else "Pareto front of each size"
    for each in fronts:  # Matplotlib leaves a name that starts with _ out of the key
        style = {"drawstyle": "steps-post", "marker": "o", "ms": 5, "lw": 1.2, "color": FRONT}
        mark(each, name if each is front else "_", **style)
    mark(marked("tie"), "tie", ls="", marker="o", ms=9, mfc="none", color=BEST)
    mark(marked("best of size"), "best of size", ls="", marker="*", ms=12, mfc="none", color=BEST)
    mark([] if best is None else [best], "best", ls="", marker="*", ms=12, color=BEST)

    _scale_axes(axes, points, [high for *_, high in bars])
    memory = "buffer" if any(cube_pipe(row.timeline) for row in results) else "UB"
    axes.set_xlabel(f"{memory} use (KiB)", **font(8.5, FAINT))
    axes.set_ylabel("task time (µs)", **font(8.5, FAINT))
    axes.set_title(f"Time against {memory} use", loc="left", **font(9))

    _number_the_front(axes, points, front, best, varying)


def _scale_axes(axes: Axes, points: Points, highs: list[float]) -> None:
    """`highs` are the tops of the points' ranges."""
    style_axes(axes)
    axes.grid(axis="y", color="#EBEBEB", linewidth=0.6)
    axes.tick_params(which="both", labelsize=8, colors=FAINT)
    sizes, times = zip(*points.values(), strict=True)
    if max(sizes) > WIDE_RANGE * min(sizes) > 0:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:,g}")
    axes.margins(0.08, 0.1)
    if max(times) > WIDE_RANGE * min(times) > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(0, 1.08 * max([*times, *highs]) or 1)


def _number_the_front(
    axes: Axes, points: Points, front: list[int], best: int | None, varying: list[dict[str, object]]
) -> None:
    """Number its two ends, and the points that gain most on the one before, and add the key.

    Names beside the points would collide where the front flattens.
    """
    gains = {row: points[last][1] / points[row][1] for last, row in pairwise(front)}
    ends = {*front[:1], *({best} & set(front))}
    steps = sorted(
        (row for row in gains.keys() - ends if gains[row] > 1), key=lambda row: -gains[row]
    )
    named = [row for row in front if row in ends or row in steps[: MOST_NAMES - len(ends)]]
    for number, row in enumerate(named, 1):
        place = {"xytext": (-6, -11), "textcoords": "offset points", "ha": "right"}
        axes.annotate(str(number), points[row], **place, **font(8, FRONT))  # type: ignore[arg-type]
        axes.plot([], [], ls="", label=f"{number}: {label(assignments(varying[row]), 44)}")
    legend = axes.legend(frameon=True, edgecolor="none", fontsize=7, labelspacing=0.35)
    for text in legend.get_texts():
        text.set(**font(7))
