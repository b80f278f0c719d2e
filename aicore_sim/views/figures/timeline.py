"""The timeline of one run, as a figure."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from aicore_sim.analysis.kinds import block_of, cores_of
from aicore_sim.analysis.path import critical_path
from aicore_sim.base.errors import UsageError, unknown
from aicore_sim.base.phrases import capital, counted
from aicore_sim.program.timeline import CoreTimeline, Timeline
from aicore_sim.report.result import RunRecord
from aicore_sim.views.colours import ALARM, FAINT, HAND_OFF, INK
from aicore_sim.views.figures.lanes import (
    Band,
    LanePainter,
    Legend,
    Rows,
    Window,
    tile_starts,
    within,
)
from aicore_sim.views.figures.style import font, label, new_figure, style_axes
from aicore_sim.views.usage import cross_core_links, pipe_usage
from aicore_sim.views.wording import assignments, core_name, failure, headline, time_range

MOST_FULL_CORES = 4  # more than these get a thin row each
MOST_CORES = 256
DETAIL_TILES = 6
MOST_HAND_OFFS = 100  # more arrows than these would hide the lanes
# Heights in inches, which are also the unit of the y axis.
LANE, LANE_GAP, BUFFER_ROW, CORE_ROW, AXIS, MARGINS = 0.3, 0.09, 0.125, 0.24, 0.85, 0.95
PATH_LANE, BLOCK_LANE, BLOCK_GAP = 0.16, 0.2, 0.06
# Dates are left out, so that the same run gives the same file.
METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def plot_timeline(
    result: RunRecord,
    *,
    cores: Sequence[int] | None = None,
    window: tuple[float | None, float | None] | None = None,
) -> Figure:
    """Draw `cores`, by default those of the slowest block, between the two cycles of `window`."""
    timeline = result.timeline
    blocks = _chosen_cores(timeline, cores)
    shown = _chosen_window([timeline.cores[block] for block in blocks], window)
    figure, legend = new_figure(MARGINS, _title(result)), Legend()
    if len(blocks) > MOST_FULL_CORES:
        heights = [_draw_overview(figure.add_subplot(), legend, timeline, blocks, shown)]
    elif len(blocks) > 1 and len({block_of(timeline, core) for core in blocks}) == 1:
        heights = [_draw_block(figure.add_subplot(), legend, timeline, blocks, shown)]
    else:
        heights = _draw_cores(figure, legend, timeline, blocks, shown)
    figure.set_figheight(MARGINS + sum(heights) + AXIS * len(heights))
    if result.has_errors:
        warning = f"Error ({failure(result)}): the timing is not to be trusted"
        figure.axes[0].set_title(warning, loc="right", **font(9, ALARM))
    legend.draw(figure)
    return figure


def save_figure(figure: Figure, file: BinaryIO, format: str) -> None:
    """Write a png, svg or pdf. In the last two, text stays text."""
    if format not in METADATA:
        raise UsageError(unknown("picture format", format, METADATA))
    settings: Any = {"svg.hashsalt": "aicore-sim", "svg.fonttype": "none", "pdf.fonttype": 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # An SVG's viewer brings its own fonts. Elsewhere the warning explains the empty boxes.
        if format == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=format, dpi=160, metadata=METADATA[format])


def _chosen_cores(timeline: Timeline, cores: Sequence[int] | None) -> list[int]:
    if cores is None:
        return cores_of(timeline, block_of(timeline, timeline.slowest))
    blocks = list(dict.fromkeys(cores))
    if not 1 <= len(blocks) <= MOST_CORES:
        raise UsageError(f"a plot shows 1 to {MOST_CORES} cores, not {len(blocks)}")
    last = len(timeline.cores) - 1
    for block in blocks:
        if not isinstance(block, int | np.integer) or not 0 <= block <= last:
            known = f"cores 0 to {last}" if last else "only core 0"
            raise UsageError(f"there is no core {block!r} to plot: the run has {known}")
    return blocks


def _chosen_window(
    cores: list[CoreTimeline], window: tuple[float | None, float | None] | None
) -> Window:
    first = min(core.start for core in cores)
    last = max(first + 1, *(core.end for core in cores))
    start, end = window or (None, None)
    if any(edge is not None and (math.isnan(edge) or edge < 0) for edge in (start, end)):
        raise UsageError("the window's start and end must be cycle numbers, from 0 up")
    if start is not None and end is not None and start >= end:
        raise UsageError(f"the window must start before it ends, but is {start:g} to {end:g}")
    if (start is not None and start >= last) or (end is not None and end <= first):
        raise UsageError(f"the window lies outside the run, which is cycles {first} to {last}")
    return first if start is None else start, last if end is None else min(end, last)


def _title(result: RunRecord) -> str:
    title = f"{label(headline(result), 70)}: {result.cycles:,} cycles"
    title += f", {result.task_us:,.2f} µs with the launch"
    if note := "incomplete" if result.incomplete else time_range(result):
        title += f" ({note})"
    return f"{title}\n{label(assignments(result.params), 115)}".strip()


def _draw_cores(
    figure: Figure, legend: Legend, timeline: Timeline, blocks: list[int], window: Window
) -> list[float]:
    """One panel a core. A lone core with too many tiles to see gets a close-up as well."""
    panels = [(block, window) for block in blocks]
    close_up = _close_up(timeline, blocks[0], window) if len(blocks) == 1 else None
    if close_up:
        panels.append((blocks[0], close_up))
    grid = figure.add_gridspec(len(panels), 1)
    heights, path = [], critical_path(timeline)
    for index, (block, shown) in enumerate(panels):
        axes = figure.add_subplot(grid[index])
        lanes = LanePainter(axes, legend, timeline, block, shown)
        heights.append(_draw_core(lanes, timeline.queues, path))
        _time_axes(axes, shown, timeline.clock_mhz)
        notes = [capital(core_name(timeline, block))] if len(timeline.cores) > 1 else []
        if shown is close_up:
            notes.append("Close-up of the marked stretch")
        elif lanes.crowded:
            tiles = counted(len(tile_starts(timeline, block, shown)), "tile")
            notes.append(f"{tiles}, averaged: height is the share of time")
        axes.set_title(". ".join(notes), loc="left", **font(9))
    if close_up:
        figure.axes[0].axvspan(*close_up, fill=False, edgecolor=INK, linewidth=0.9, zorder=3)
    grid.set_height_ratios(heights)
    return heights


def _close_up(timeline: Timeline, block: int, window: Window) -> Window | None:
    """A few tiles from the middle, where the pipeline has settled."""
    starts = tile_starts(timeline, block, window)
    if len(starts) <= 10 * DETAIL_TILES:
        return None
    middle = len(starts) // 2
    start, end = int(starts[middle]), int(starts[middle + DETAIL_TILES])
    return (start, end) if start < end else None


def _draw_core(lanes: LanePainter, queues: list[str], path: Rows) -> float:
    """The pipes, and below them the critical path and the queues. Returns their height."""
    axes, core = lanes.axes, lanes.core
    rows: list[tuple[Band, str, str]] = []
    top, bands = LANE_GAP, {}
    for pipe in lanes.pipes:
        band = bands[pipe.number] = Band(top, LANE)
        lanes.pipe(pipe, band)
        busy = f"{pipe_usage(core, pipe.number).busy_ratio:.0%} busy"
        rows.append((band, label(f"{pipe.stage} ({pipe.name})", 22), busy))
        top += LANE + LANE_GAP
    band = Band(top, PATH_LANE)
    lanes.path(path, band, bands)
    rows.append((band, "Critical path", "by pipe"))
    top += PATH_LANE + LANE_GAP
    if len(core.leases):
        axes.axhline(top, color="#BBBBBB", linewidth=0.6)
        top += LANE_GAP
    for queue in np.unique(core.leases["queue"]).tolist():
        buffers = len(np.unique(core.leases["buffer"][core.leases["queue"] == queue]))
        band = Band(top, BUFFER_ROW * min(max(buffers, 1.3), 4))
        lanes.queue(queue, band)
        rows.append((band, label(queues[queue], 22), counted(buffers, "buffer") + " used"))
        top += band.height + LANE_GAP
    if not len(core.spans):
        middle: dict[str, Any] = {"ha": "center", "transform": axes.transAxes}
        axes.text(0.5, 0.5, "no instruction ran", **middle, **font(10, FAINT))
    label_rows(axes, rows, top)
    return top


def _draw_block(
    axes: Axes, legend: Legend, timeline: Timeline, cores: list[int], window: Window
) -> float:
    """The cores of one block of a mixed launch, one above the other, without their queues."""
    rows: list[tuple[Band, str, str]] = []
    top, path, crowded = 0.0, critical_path(timeline), False
    bands: dict[int, dict[int, Band]] = {core: {} for core in cores}
    for core in cores:
        if top:
            axes.axhline(top, color="#BBBBBB", linewidth=0.6)
        top += LANE_GAP
        lanes, role = LanePainter(axes, legend, timeline, core, window), core_name(timeline, core)
        crowded |= lanes.crowded
        for pipe in lanes.pipes:
            band = bands[core][pipe.number] = Band(top, BLOCK_LANE)
            lanes.pipe(pipe, band)
            busy = f"{pipe_usage(lanes.core, pipe.number).busy_ratio:.0%} busy"
            rows.append((band, label(f"{role}: {pipe.stage} ({pipe.name})", 28), busy))
            top += BLOCK_LANE + BLOCK_GAP
        band = Band(top, PATH_LANE).narrowed(0.7)
        lanes.path(path, band, bands[core])
        rows.append((band, f"{role}: critical path", "by pipe"))
        top += PATH_LANE + LANE_GAP
    label_rows(axes, rows, top)
    _time_axes(axes, window, timeline.clock_mhz)
    notes = [f"Block {block_of(timeline, cores[0])}: cores {', '.join(map(str, cores))}"]
    if crowded:
        notes.append("Averaged: height is the share of time")
    if not _draw_hand_offs(axes, legend, timeline, bands, window):
        notes.append("A narrower window shows the hand-offs")
    axes.set_title(". ".join(notes), loc="left", **font(9))
    return top


def _draw_hand_offs(
    axes: Axes,
    legend: Legend,
    timeline: Timeline,
    bands: dict[int, dict[int, Band]],
    window: Window,
) -> bool:
    """An arrow for each wait that another of these cores ended. False if there are too many."""
    links = cross_core_links(timeline)
    arrows = [
        ((since, bands[sender][source].middle), (time, bands[core][pipe].middle))
        for core in bands
        for pipe, time, _, _, sender, source, since in within(
            links[core], window, "since", "time"
        ).tolist()
        if sender in bands
    ]
    if len(arrows) > MOST_HAND_OFFS:
        return False
    style: dict[str, Any] = {
        "arrowstyle": "-|>",
        "color": HAND_OFF,
        "lw": 0.7,
        "shrinkA": 0,
        "shrinkB": 0,
    }
    for tail, head in arrows:
        arrow = FancyArrowPatch(tail, head, mutation_scale=7, zorder=4, **style)
        axes.add_artist(arrow)
        legend.colours.add(HAND_OFF)
    return True


def _draw_overview(
    axes: Axes, legend: Legend, timeline: Timeline, blocks: list[int], window: Window
) -> float:
    rows, path = [], critical_path(timeline)
    for index, block in enumerate(blocks):
        band = Band(index * CORE_ROW, CORE_ROW).narrowed(0.8)
        lanes = LanePainter(axes, legend, timeline, block, window)
        lanes.summary(band)
        lanes.underline_path(path, band)
        slowest = ", slowest" if block == timeline.slowest else ""
        name = core_name(timeline, block)
        rows.append((band, name, f"{timeline.cores[block].cycles:,} cycles{slowest}"))
    height = len(blocks) * CORE_ROW
    label_rows(axes, rows, height)
    _time_axes(axes, window, timeline.clock_mhz)
    return height


def label_rows(axes: Axes, rows: Sequence[tuple[Band, str, str]], height: float) -> None:
    """Give each band its name on the left and its note on the right."""
    style_axes(axes)
    axes.set_ylim(height, 0)
    axes.set_yticks([band.middle for band, *_ in rows], [name for _, name, _ in rows], **font(8.5))
    for band, _, note in rows:
        place = axes.get_yaxis_transform()
        axes.text(1.008, band.middle, note, transform=place, va="center_baseline", **font(8, FAINT))


def _time_axes(axes: Axes, window: Window, clock_mhz: float) -> None:
    """Cycles below and microseconds above."""
    axes.set_xlim(*window)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel("cycles", labelpad=2, **font(8, FAINT))
    top = axes.secondary_xaxis(
        "top", (lambda x: np.divide(x, clock_mhz), lambda x: np.multiply(x, clock_mhz))
    )
    top.xaxis.set_major_formatter("{x:,.10g} µs")
    top.tick_params(labelsize=8, colors=FAINT)
    top.spines["top"].set_color(FAINT)
