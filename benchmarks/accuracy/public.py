"""Other authors' kernels: the card's times, and the model's when it was fitted without each.

The repository holds their figures and sources, and not their code, so nothing is run here.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import median

from benchmarks.accuracy.suite import DISTINCT

PIPES = ("V", "S", "MTE2", "MTE3")
CLOSE = 1.5  # a tie is only ever in question between runs that differ by less than this factor


@dataclass(frozen=True)
class Run:
    """One row of public.csv."""

    name: str
    kernel: str
    family: str
    card_us: float
    model_us: float
    pipe_errors: dict
    """Of the pipes that were measured at over a microsecond."""

    @property
    def error(self):
        return self.model_us / self.card_us - 1


def read_runs():
    with Path(__file__).with_name("public.csv").open(encoding="utf-8", newline="") as file:
        return list(map(_run, csv.DictReader(file)))


def _run(row):
    times = {pipe: (row[f"card_{pipe}_us"], row[f"model_{pipe}_us"]) for pipe in PIPES}
    errors = {
        pipe: float(model) / float(card) - 1
        for pipe, (card, model) in times.items()
        if card and float(card) > 1
    }
    card_us, model_us = float(row["card_us"]), float(row["model_us"])
    return Run(row["run"], row["kernel"], row["family"], card_us, model_us, errors)


RUNS = read_runs()


def grouped(field):
    """The runs of each kernel, or of each family."""
    groups = defaultdict(list)
    for run in RUNS:
        groups[getattr(run, field)].append(run)
    return groups


def related_pairs():
    """Two runs of one kernel that the card tells apart, the quicker one first."""
    return [
        (quick, slow)
        for runs in grouped("kernel").values()
        for quick, slow in combinations(sorted(runs, key=lambda run: run.card_us), 2)
        if slow.card_us > DISTINCT * quick.card_us
    ]


def in_order():
    """For each related pair, whether the model orders it as the card does."""
    return [quick.model_us < slow.model_us for quick, slow in related_pairs()]


def ratio_error():
    """The median error of the ratio between two related runs that are close on the card."""
    return median(
        abs((1 + slow.error) / (1 + quick.error) - 1)
        for quick, slow in related_pairs()
        if slow.card_us < CLOSE * quick.card_us
    )


def within_range(uncertainty):
    """The share of the measurements that lie in the range round the model's time."""
    ranges = ((run.card_us, *uncertainty.around(run.model_us)) for run in RUNS)
    return sum(low <= card_us <= high for card_us, low, high in ranges) / len(RUNS)
