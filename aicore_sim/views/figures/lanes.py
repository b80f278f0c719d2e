"""Draws one core's pipes and queues as horizontal lanes.

A lane shows single instructions while they can be told apart. Beyond that it shows, for each
slice of time, the share that went to work and to each wait, so a figure's size has a bound.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray
from rich.cells import cell_len

from aicore_sim.analysis.kinds import cube_pipe
from aicore_sim.arch.architecture import SCALAR, Pipe
from aicore_sim.arch.language import ceil_div
from aicore_sim.program.timeline import Timeline
from aicore_sim.views.colours import HAND_OFF, INK, PATH, TRACK, WAIT_STYLES, pipe_colour
from aicore_sim.views.figures.style import AXIS_POINTS, PHASES, font, label, tint
from aicore_sim.views.usage import coverage, on_pipe

Window = tuple[float, float]
Rows = NDArray[np.void]

TILE_POINTS = 3  # the least width at which tiles are drawn one by one
SLICE_POINTS = 3
MOST_BARS = 800  # in one lane
MOST_TURNS = 40  # of the critical path's line
MOST_KEY_COLUMNS = 8
LETTER_POINTS = 4.6


class Band(NamedTuple):
    """Where a lane lies. The y axis points down."""

    top: float
    height: float

    @property
    def middle(self) -> float:
        return self.top + self.height / 2

    def narrowed(self, share: float) -> "Band":
        return Band(self.middle - self.height * share / 2, self.height * share)

    def split(self, parts: int) -> list["Band"]:
        height = self.height / parts
        return [Band(self.top + index * height, height) for index in range(parts)]


class Legend:
    """Collects the colours that a figure uses, so that it explains those and no others."""

    def __init__(self) -> None:
        self.colours: set[str] = set()
        self.stages: dict[str, str] = {}
        """The stage that each pipe's colour stands for."""

    def draw(self, figure: Figure | SubFigure, *others: Artist) -> None:
        handles: list[Artist] = [
            Patch(color=colour, label=label(stage, 24))
            for colour, stage in self.stages.items()
            if colour in self.colours
        ]
        for name, colour in WAIT_STYLES.values():
            if colour in self.colours:
                handles.append(Line2D([], [], color=colour, linewidth=2.5, label=name))
        handles += [
            Patch(color=fill, label=name) for *_, name, fill in PHASES if fill in self.colours
        ]
        if PATH in self.colours:
            handles.append(Line2D([], [], color=PATH, linewidth=1.2, label="critical path"))
        if HAND_OFF in self.colours:
            arrow: dict[str, Any] = {"linewidth": 0.7, "marker": ">", "markersize": 3}
            handles.append(Line2D([], [], color=HAND_OFF, label="hand-off", **arrow))
        if TRACK in self.colours:
            handles.append(Patch(color=TRACK, label="idle share, where tiles are averaged"))
        if handles := [*handles, *others]:
            figure.legend(
                handles=handles,
                loc="outside lower center",
                ncols=len(handles)
                if len(handles) <= 6
                else min(ceil_div(len(handles), 2), MOST_KEY_COLUMNS),
                frameon=False,
                fontsize=7.5,
                handlelength=1.3,
                columnspacing=1.4,
            )


def within(rows: Rows, window: Window, first: str = "start", last: str = "end") -> Rows:
    selected: Rows = rows[(rows[last] > window[0]) & (rows[first] < window[1])]
    return selected


def _workers(timeline: Timeline, block: int) -> list[Pipe]:
    """The pipes that Scalar dispatches to."""
    return [pipe for pipe in timeline.pipes_of(block) if pipe.number != SCALAR]


def tile_starts(timeline: Timeline, block: int, window: Window) -> NDArray[np.int64]:
    """When each tile begins, on the pipe that sees the most of them in the window."""
    starts = []
    for pipe in _workers(timeline, block):
        spans = within(on_pipe(timeline.cores[block].spans, pipe.number), window)
        starts.append(np.sort(spans["start"][np.unique(spans["tile"], return_index=True)[1]]))
    return max(starts, key=len)


class LanePainter:
    """Draws one core's lanes in `window`, on an x axis whose unit is `unit` cycles."""

    def __init__(
        self,
        axes: Axes,
        legend: Legend,
        timeline: Timeline,
        block: int,
        window: Window,
        unit: float = 1.0,
    ) -> None:
        self.axes, self.legend, self.window, self.unit = axes, legend, window, unit
        self.block, self.core, self.sites = block, timeline.cores[block], timeline.sites
        self.cycle_points = AXIS_POINTS / (window[1] - window[0])
        self.pipes, self.workers = timeline.pipes_of(block), _workers(timeline, block)
        # A Cube core's stages have the same names as a vector core's, but other colours.
        stage = "{0.stage} ({0.name})" if cube_pipe(timeline) else "{0.stage}"
        legend.stages |= {pipe_colour(pipe): stage.format(pipe) for pipe in self.pipes}
        tiles = tile_starts(timeline, block, window)
        pace = np.diff(tiles).mean() * self.cycle_points if len(tiles) > 8 else np.inf
        self.crowded = bool(pace < TILE_POINTS)
        self.edges = self._slices(tiles)

    def pipe(self, pipe: Pipe, band: Band) -> None:
        """Work as bars that name their tile, and waits as thin lines."""
        spans = within(on_pipe(self.core.spans, pipe.number), self.window)
        stalls = within(on_pipe(self.core.stalls, pipe.number), self.window)
        waits = [
            (stalls[stalls["cause"] == cause], colour) for cause, (_, colour) in WAIT_STYLES.items()
        ]
        if self.crowded or len(spans) + len(stalls) > 2 * MOST_BARS:
            layers = [(spans, pipe_colour(pipe)), *waits]
            self._shares([(rows["start"], rows["end"], fill) for rows, fill in layers], band)
            return
        for rows, colour in waits:
            self._bars(rows["start"], rows["end"], band.narrowed(0.13), colour)
        self._work(spans, pipe, band)
        if pipe.number != SCALAR:
            self._name_spans(spans, pipe, band)

    def summary(self, band: Band) -> None:
        """The work of all the pipes but Scalar, as thin lanes that share one band."""
        for pipe, part in zip(self.workers, band.split(len(self.workers)), strict=True):
            lane = part.narrowed(0.9)
            spans = within(on_pipe(self.core.spans, pipe.number), self.window)
            if self.crowded or len(spans) > MOST_BARS:
                self._bars(self.edges[:1], self.edges[-1:], lane, TRACK)
                self._shares([(spans["start"], spans["end"], pipe_colour(pipe))], lane)
            else:
                self._work(spans, pipe, lane)

    def path(self, path: Rows, band: Band, pipes: dict[int, Band]) -> None:
        """A lane in the colour of the pipe that the critical path is on.

        While its turns can be told apart, a line also follows it along the floors of `pipes`.
        """
        steps = self._steps(path)
        layers = [(on_pipe(steps, pipe.number), pipe_colour(pipe)) for pipe in self.pipes]
        turns = np.count_nonzero(np.diff(steps["pipe"]))
        if self.crowded or turns > MOST_BARS:
            self._shares([(rows["start"], rows["end"], fill) for rows, fill in layers], band)
            return
        for rows, colour in layers:
            self._bars(rows["start"], rows["end"], band, colour)
        if len(steps) and turns <= MOST_TURNS:
            floors = {pipe: lane.top + lane.height * 1.08 for pipe, lane in pipes.items()}
            for leg in np.split(steps, np.flatnonzero(steps["start"][1:] > steps["end"][:-1]) + 1):
                x = np.c_[leg["start"], leg["end"]].ravel().clip(*self.window) / self.unit
                corners = _corners(x, np.repeat([floors[pipe] for pipe in leg["pipe"].tolist()], 2))
                self.axes.plot(*corners.T, color=PATH, linewidth=0.9, scalex=False, scaley=False)
            self.legend.colours.add(PATH)

    def underline_path(self, path: Rows, band: Band) -> None:
        """Mark the stretches for which the critical path is on this core."""
        steps = self._steps(path)
        self._bars(steps["start"], steps["end"], Band(band.top + band.height, 0.025), PATH)

    def queue(self, queue: int, band: Band) -> None:
        """One row for each buffer, which is blank while the buffer is free."""
        leases = self.core.leases[self.core.leases["queue"] == queue]
        buffers = np.unique(leases["buffer"])
        leases = within(leases, self.window, "alloc", "free")
        if self.crowded or len(leases) > MOST_BARS:
            layers = [(leases[first], leases[last], fill) for first, last, _, fill in PHASES]
            self._shares(layers, band, len(buffers))
            return
        for buffer, part in zip(buffers, band.split(len(buffers)), strict=True):
            row = part.narrowed(0.88)
            rounds = leases[leases["buffer"] == buffer]
            for first, last, _, colour in PHASES:
                self._bars(rounds[first], rounds[last], row, colour)
            self._divide(rounds["alloc"], rounds["free"], row)
            if len(buffers) <= 4:
                for start, end, tile in rounds[["alloc", "free", "tile"]].tolist():
                    self._name(start, end, row, str(tile) if tile >= 0 else "", INK)

    def _steps(self, path: Rows) -> Rows:
        return within(
            path[(path["core"] == self.block) & (path["end"] > path["start"])], self.window
        )

    def _slices(self, tiles: NDArray[np.int64]) -> NDArray[np.float64]:
        """The edges of the slices of time: about evenly spaced, but moved to where a tile begins.

        Slices of whole tiles keep a steady pipeline flat, where even ones would show a moiré.
        """
        start = max(self.window[0], self.core.start)
        end = max(min(self.window[1], self.core.end), start + 1)
        step = max(SLICE_POINTS / self.cycle_points, 1.0)
        if not self.crowded:
            return np.linspace(start, end, int((end - start) / step) + 2)
        step = max(step, 2 * float(np.median(np.diff(tiles))))
        even = np.arange(max(tiles[0], start), end - step / 2, step)
        following = tiles[np.minimum(np.searchsorted(tiles, even), len(tiles) - 1)]
        inner = np.where(abs(following - even) < step, following, even)
        return np.unique(np.r_[start, inner, end].clip(start, end))

    def _work(self, spans: Rows, pipe: Pipe, band: Band) -> None:
        light = _is_light(spans["tile"])
        for rows, white in ((spans[~light], 0.0), (spans[light], 0.45)):
            self._bars(rows["start"], rows["end"], band, pipe_colour(pipe), white)

    def _name_spans(self, spans: Rows, pipe: Pipe, band: Band) -> None:
        """Name every instruction if there is room for all, or else number the tiles."""
        pieces = [
            (start, end, tile, label(self.sites[site].subject or self.sites[site].call, 24))
            for start, end, tile, site in spans[["start", "end", "tile", "site"]].tolist()
        ]
        if all(
            self._fits(start, end, f"{name} {tile}")
            for start, end, tile, name in pieces
            if self.window[0] <= start and end <= self.window[1]
        ):
            self._divide(spans["start"], spans["end"], band)
        else:
            pieces = []
            for tile in np.unique(spans["tile"]).tolist():
                own = spans[spans["tile"] == tile]
                start, end = _longest(own["start"], own["end"])
                if not self._fits(start, end, str(tile)):
                    start, end = _longest(*_joined(own["start"], own["end"]))
                pieces.append((start, end, tile, ""))
        for start, end, tile, name in pieces:
            colour = INK if _is_light(tile) or pipe.unit in ("vector", "matrix") else "white"
            self._name(start, end, band, f"{name} {tile}".strip(), colour)

    def _fits(self, start: float, end: float, text: str) -> bool:
        visible = min(end, self.window[1]) - max(start, self.window[0])
        return visible * self.cycle_points >= LETTER_POINTS * cell_len(text) + 1

    def _name(self, start: float, end: float, band: Band, name: str, colour: str) -> None:
        if self._fits(start, end, name):
            x = (max(start, self.window[0]) + min(end, self.window[1])) / 2 / self.unit
            style = font(7, colour)
            self.axes.text(x, band.middle, name, ha="center", va="center_baseline", **style)

    def _bars(
        self, starts: NDArray[Any], ends: NDArray[Any], band: Band, colour: str, white: float = 0
    ) -> None:
        starts, ends = starts[ends > starts], ends[ends > starts]
        if not len(starts):
            return
        left, right = _joined(starts, ends)
        corners = np.empty((len(left), 4, 2))
        corners[..., 0] = np.c_[left, left, right, right].clip(*self.window) / self.unit
        corners[..., 1] = band.top + band.height * np.array([0, 1, 1, 0])
        self._fill(list(corners), colour, white)

    def _divide(self, starts: NDArray[Any], ends: NDArray[Any], band: Band) -> None:
        """Draw a white line between neighbouring bars, where both are wide enough to spare the
        room."""
        wide = (ends - starts) * self.cycle_points > 3 * TILE_POINTS
        joints = starts[1:][wide[1:] & wide[:-1]] / self.unit
        if len(joints):
            self.axes.vlines(joints, band.top, band.top + band.height, "white", linewidth=0.6)

    def _shares(
        self, layers: Iterable[tuple[NDArray[Any], NDArray[Any], str]], band: Band, full: int = 1
    ) -> None:
        """Stack the layers from the lane's floor. `full` intervals at once fill the lane."""
        x = np.repeat(self.edges, 2)[1:-1] / self.unit
        floor = np.full(len(x), band.top + band.height)
        for starts, ends, colour in layers:
            # Steps under a hundredth cannot be seen, and would only swell an SVG.
            share = np.round(coverage(starts, ends, self.edges) / full, 2)
            if share.any():
                roof = floor - band.height * np.repeat(share, 2)
                is_wait = any(colour == wait for _, wait in WAIT_STYLES.values())
                outline = np.r_[_corners(x, roof), _corners(x, floor)[::-1]]
                self._fill([outline], colour, 0.6 if is_wait else 0)
                floor = roof

    def _fill(self, outlines: list[NDArray[np.float64]], colour: str, white: float) -> None:
        self.legend.colours.add(colour)
        shapes = PolyCollection(outlines, facecolors=tint(colour, white), linewidths=0, snap=False)
        self.axes.add_collection(shapes, autolim=False)


def _is_light(tile: Any) -> Any:
    """Odd tiles are drawn lighter. Scalar's spans have tile -1."""
    return (tile > 0) & (tile % 2 == 1)


def _joined(starts: NDArray[Any], ends: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Bars that touch become one, which leaves no seam."""
    gaps = starts[1:] != ends[:-1]
    return starts[np.r_[True, gaps]], ends[np.r_[gaps, True]]


def _longest(starts: NDArray[Any], ends: NDArray[Any]) -> tuple[int, int]:
    longest = np.argmax(ends - starts)
    return int(starts[longest]), int(ends[longest])


def _corners(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    """A staircase without the points inside its level stretches."""
    level = np.r_[False, (y[1:-1] == y[:-2]) & (y[1:-1] == y[2:]), False]
    points: NDArray[np.float64] = np.c_[x, y][~level]
    return points
