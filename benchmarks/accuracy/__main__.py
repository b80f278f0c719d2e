"""Prints predicted against measured times, and draws the manual's plot."""

import argparse
from pathlib import Path
from statistics import mean

from joblib import Parallel, delayed

from aicore_sim.arch.architecture import load_architecture
from aicore_sim.report.uncertainty import LEFT_OUT
from aicore_sim.studies.calibrate import predict
from benchmarks.accuracy import public
from benchmarks.accuracy.fitting import left_out_errors, refit
from benchmarks.accuracy.plot import correlation
from benchmarks.accuracy.suite import ROWS, bank_cycles, launch_curve, rankings
from benchmarks.accuracy.twins import TWINS

PLOT = Path(__file__).parents[2] / "docs" / "images" / "accuracy.png"
PIPES = [pipe.name for pipe in load_architecture().pipes]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("--plot", type=Path, default=PLOT, metavar="FILE")
    parser.add_argument(
        "--leave-out", action="store_true", help="also fit without each configuration in turn"
    )
    parser.add_argument(
        "--fit", type=int, metavar="ROUNDS", help="also fit again, and print core.toml's numbers"
    )
    options = parser.parse_args()

    drafts = options.leave_out or options.fit is not None
    runs = Parallel(-1, batch_size=1)(delayed(run)(row, drafts) for row in ROWS.values())
    predicted = {name: times for name, (times, _) in zip(ROWS, runs, strict=True)}
    curve = launch_curve()
    stand_ins = [stand_in for _, stand_in in runs if stand_in] + curve
    left_out = left_out_errors(stand_ins) if options.leave_out else {}

    print_public()
    print_twins()
    print_kernels(predicted, left_out)
    print_summary(predicted, left_out, curve)
    correlation(predicted, curve).savefig(options.plot, dpi=110)
    if options.fit is not None:
        for name, value in refit(stand_ins, options.fit).items():
            print(f"{name} = {value:.3g}")


def run(row, draft):
    measurement = row.measurement()
    times = predict(measurement)
    if not draft or row.on_cube:  # the least squares are over the vector core's runs
        return times, None
    return times, row.stand_in(times) if row.draft != row.shorten else measurement


def print_public():
    print_errors("Other authors' kernels, left out", {run.name: run.error for run in public.RUNS})
    for field in ("family", "kernel"):
        for name, runs in public.grouped(field).items():
            print_errors(f"  {field} {name}", {run.name: run.error for run in runs})
    for pipe in public.PIPES:
        measured = (run for run in public.RUNS if pipe in run.pipe_errors)
        print_errors(f"  {pipe} time", {run.name: run.pipe_errors[pipe] for run in measured})
    right = public.in_order()
    print(f"  ranked as on the card: {sum(right)} of {len(right)} pairs")
    print(f"  median error of a close pair's ratio: {public.ratio_error():.1%}")
    print(f"  within their range: {public.within_range(LEFT_OUT):.0%}\n")


def print_twins():
    card_us = {run.name: run.card_us for run in public.RUNS}
    errors = {twin.entry: twin.task_us() / card_us[name] - 1 for name, twin in TWINS.items()}
    print_errors("Our twins of those kernels", errors)
    print(*(f"  {name}: {error:+.1%}" for name, error in errors.items()), sep="\n", end="\n\n")


def print_kernels(predicted, left_out):
    pipes = "".join(f"{pipe:>7}" for pipe in PIPES)
    print(f"{'':20}{'shortened':>10}{'card, us':>12}{'model, us':>12}{'error':>8}{pipes}", end="")
    print("  left out" if left_out else "")
    for name, times in predicted.items():
        row = ROWS[name]
        line = f"{name:20}{row.shorten:>10}{row.task_us:12.2f}{times.task_us:12.2f}"
        line += f"{times.task_us / row.task_us - 1:+8.1%}"
        for pipe in PIPES:
            error = pipe_error(name, times, pipe)
            line += " " * 7 if error is None else f"{error:+7.0%}"
        print((line + (f"{left_out[name]:+10.1%}" if name in left_out else "")).rstrip())


def print_summary(predicted, left_out, curve):
    print("\nBank layouts, in cycles a call on the card and in the model")
    for name, (card, model) in bank_cycles().items():
        print(f"{name:24}{card:5}{model:5}{model / card - 1:+8.1%}")
    print()
    task_us = {name: times.task_us for name, times in predicted.items()}
    for core, on_cube in (("Vector core", False), ("Cube core", True)):
        own = [name for name in predicted if ROWS[name].on_cube == on_cube]
        print_errors(f"{core}, Task Duration", {n: task_us[n] / ROWS[n].task_us - 1 for n in own})
        for pipe in PIPES:
            errors = {name: pipe_error(name, predicted[name], pipe) for name in own}
            if errors := {n: e for n, e in errors.items() if e is not None}:
                print_errors(f"{core}, {pipe} time", errors)
    if left_out:
        print_errors("Vector core, Task Duration, left out", left_out)
    print_errors("Empty kernel", {point.name: point.error(predict(point)) for point in curve})
    ranked = rankings(task_us)
    print(f"Ranked as on the card: {sum(ranked.values())} of {len(ranked)} pairs")
    for quick, slow in (pair for pair, right in ranked.items() if not right):
        print(f"  wrong: the card runs {quick} faster than {slow}")


def pipe_error(name, times, pipe):
    """None unless the pipe was measured at over a microsecond."""
    measured = ROWS[name].pipe_us.get(pipe, 0)
    return times.pipe_us[pipe] / measured - 1 if measured > 1 else None


def print_errors(title, errors):
    worst = max(errors, key=lambda name: abs(errors[name]))
    print(
        f"{title}: mean {mean(map(abs, errors.values())):.1%} over {len(errors)}, "
        f"worst {errors[worst]:+.1%} ({worst})"
    )


if __name__ == "__main__":
    main()
