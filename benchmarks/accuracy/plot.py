"""Predicted against measured, and the error that a log scale hides."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from aicore_sim.studies.calibrate import predict
from benchmarks.accuracy.suite import ROWS

FAMILIES = {
    "add": ("Add with flags, 910B1", "o", "#0072B2"),
    "read": ("Matrix reads, 910B1", "s", "#E69F00"),
    "nd_to_nz": ("ND to NZ, 910B1", "D", "#CC79A7"),
    "queues": ("Add with queues, 910B4", "^", "#D55E00"),
    "warm_mul": ("Mul, L2 warm, 910B4", "v", "#009E73"),
    "loop": ("Instruction loops, 910B3", "P", "#332288"),
    "cube_read": ("Cube: ND2NZ reads, 910B1", "<", "#56B4E9"),
    "cube_loop": ("Cube: instruction loops, 910B3", "X", "#882255"),
    "cube_mixed": ("Cube, then Vector, 910B3", ">", "#999933"),
    "cube_matmul": ("Cube: matmul, 910B1", "*", "#000000"),
    "empty": ("Empty kernel, 910B4", ".", "#7A7A7A"),
}


def correlation(predicted, curve):
    points = {family: [] for family in FAMILIES}
    for name, times in predicted.items():
        points[ROWS[name].family].append((ROWS[name].task_us, times.task_us))
    points["empty"] = [(point.task_us, predict(point).task_us) for point in curve]

    figure = Figure(figsize=(10, 4.4), layout="constrained")
    times, errors = figure.subplots(1, 2, sharex=True)
    times.axline((1, 1), (10, 10), color="#BBBBBB", linewidth=1, zorder=0)
    errors.axhspan(-0.05, 0.05, color="#EEEEEE", zorder=0)
    errors.axhline(0, color="#BBBBBB", linewidth=1, zorder=0)
    for family, (label, marker, colour) in FAMILIES.items():
        card, model = zip(*points[family], strict=True)
        style = {"marker": marker, "color": colour, "s": 28, "alpha": 0.85}
        times.scatter(card, model, label=label, **style)
        errors.scatter(card, [m / c - 1 for c, m in points[family]], **style)
    times.set(xscale="log", yscale="log", ylabel="Predicted, µs", title="Task Duration")
    times.legend(frameon=False, fontsize=8)
    errors.set(title="Error; the band is ±5%")
    errors.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes in (times, errors):
        axes.set_xlabel("Measured on a card, µs")
        axes.spines[["top", "right"]].set_visible(False)
    return figure
