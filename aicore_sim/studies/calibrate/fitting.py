"""Least squares over a chip's numbers. Programs are recorded once and only timed again."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from aicore_sim.base.errors import UsageError
from aicore_sim.studies.calibrate.measurement import Measurement, Times, predict
from aicore_sim.studies.calibrate.parameters import (
    estimates,
    ranges,
    require_fittable,
    value_of,
    with_values,
)

Vector = NDArray[np.float64]
Values = Mapping[str, float]
Timer = Callable[[Sequence[Values]], list[list[Times]]]

PRIOR = 0.01
STEP = 0.04
# A number is determined if changing it by 1% moves the figures by this many percent, in a way that
# the numbers already chosen cannot.
LEAST_SLOPE = 0.03
FURTHEST = 1000.0  # times its start, up or down
# Instructions in one Jacobian, below which starting processes costs more than it saves.
PARALLEL_WORK = 200_000


@dataclass(frozen=True)
class Fit:
    measurements: Sequence[Measurement]
    start: dict[str, float]
    values: dict[str, float]
    before: list[Times]
    """The prediction for each measurement, with `start`."""
    after: list[Times]
    residuals: Vector
    """Each measurement's `residuals` in turn, with `values`."""
    jacobian: Vector
    """The slopes of `residuals` against the logarithm of each value, without the prior."""
    owners: NDArray[np.intp]
    """For each residual, the index of its measurement."""

    @property
    def errors_before(self) -> list[float]:
        """The error in each task's time, as a signed fraction."""
        return list(map(Measurement.error, self.measurements, self.before))

    @property
    def errors_after(self) -> list[float]:
        return list(map(Measurement.error, self.measurements, self.after))


def fit(
    measurements: Sequence[Measurement],
    parameters: Sequence[str],
    *,
    start: Values | None = None,
    prior: float = PRIOR,
    step: float = STEP,
    rounds: int = 25,
    jobs: int | None = None,
) -> Fit:
    """Find the values of `parameters`, shared by all the chips, that best give the measurements.

    They start from the chips' own, or from `start`. Moving one by a factor of e costs as much as
    an error of `prior` in one task, so what no measurement determines stays put. Slopes are taken
    over a relative `step`, wide enough to see past whole cycles. The search tries at most `rounds`
    points; with 0 it only takes the slopes. `jobs` is the number of processes.
    """
    from scipy.optimize import least_squares

    axes = _Axes(_start_values(measurements, parameters) | dict(start or {}), parameters)
    with _timer(measurements, len(axes.names), jobs) as time_all:

        @cache
        def times(*point: float) -> list[Times]:
            return time_all([axes.values(np.array(point))])[0]

        def residuals(predicted: list[Times]) -> Vector:
            return np.concatenate(list(map(Measurement.residuals, measurements, predicted)))

        @cache
        def slopes(*point: float) -> Vector:
            here = residuals(times(*point))
            steps = np.where(np.array(point) + step <= axes.most, step, -step)
            moved = time_all([axes.values(point + move) for move in np.diag(steps)])
            changes = np.reshape([residuals(each) - here for each in moved], (-1, len(here)))
            return np.asarray(changes.T / steps)

        def with_prior(point: Vector) -> Vector:
            return np.concatenate([residuals(times(*point)), prior * point])

        def slopes_with_prior(point: Vector) -> Vector:
            return np.vstack([slopes(*point), prior * np.eye(len(point))])

        point = axes.origin
        if rounds and axes.names:
            point = least_squares(
                with_prior,
                point,
                slopes_with_prior,
                bounds=(axes.least, axes.most),
                method="dogbox",  # unlike the default, it lets a value rest on its limit
                ftol=1e-3,
                xtol=1e-4,
                max_nfev=rounds,
            ).x
        return Fit(
            measurements,
            axes.values(axes.origin),
            axes.values(point),
            times(*axes.origin),
            times(*point),
            residuals(times(*point)),
            slopes(*point),
            np.repeat(np.arange(len(measurements)), [1 + len(m.pipe_us) for m in measurements]),
        )


def determined(measurements: Sequence[Measurement]) -> list[str]:
    """The chip's estimated numbers that these measurements can tell apart."""
    names = estimates()
    columns = independent_columns(fit(measurements, names, rounds=0).jacobian, LEAST_SLOPE)
    return [names[column] for column in columns]


def independent_columns(jacobian: Vector, least_slope: float) -> list[int]:
    """The columns that each move the figures in a way that the stronger ones cannot."""
    from scipy.linalg import qr

    triangle, order = qr(jacobian, mode="r", pivoting=True)
    return sorted(order[: np.count_nonzero(abs(np.diag(triangle)) >= least_slope)].tolist())


def _start_values(measurements: Sequence[Measurement], names: Sequence[str]) -> dict[str, float]:
    if not measurements:
        raise UsageError("there are no measurements to fit")
    require_fittable(names)
    for name in names:
        if len({value_of(each.chip, name) for each in measurements}) > 1:
            raise UsageError(f"{name} differs between the chips, so they cannot share a value")
    return {name: value_of(measurements[0].chip, name) for name in names}


class _Axes:
    """Maps values to logarithms, so that the search treats cycles, microseconds and shares
    alike."""

    def __init__(self, start: Values, names: Sequence[str]) -> None:
        self.names = list(dict.fromkeys(names))
        self.start = np.array([start[name] for name in self.names], float)
        self.limits = np.reshape([ranges()[name] for name in self.names], (-1, 2)).T
        self.offset = np.where(self.start > 0, 0.0, 1.0)  # 0 has no logarithm
        self.origin = np.zeros(len(self.names))
        factors = (self.limits + self.offset) / (self.start + self.offset)
        self.least, self.most = np.log(np.clip(factors, 1 / FURTHEST, FURTHEST))

    def values(self, point: Vector) -> dict[str, float]:
        values = (self.start + self.offset) * np.exp(point) - self.offset
        return dict(zip(self.names, np.clip(values, *self.limits).tolist(), strict=True))


@contextmanager
def _timer(measurements: Sequence[Measurement], columns: int, jobs: int | None) -> Iterator[Timer]:
    """Gives a function that predicts every measurement under each of several sets of values."""
    from joblib import Parallel, cpu_count, delayed, effective_n_jobs

    if jobs is None:
        size = sum(len(each.program) for each in measurements)
        jobs = cpu_count() if size * columns > PARALLEL_WORK else 1
    if effective_n_jobs(jobs) == 1:
        yield lambda trials: [[_predict(m, values) for m in measurements] for values in trials]
        return

    count = len(measurements)
    with Parallel(jobs, initializer=_receive, initargs=(pickle.dumps(measurements),)) as pool:

        def time_all(trials: Sequence[Values]) -> list[list[Times]]:
            flat = pool(delayed(_work)(i, values) for values in trials for i in range(count))
            return [flat[first : first + count] for first in range(0, len(flat), count)]

        yield time_all


def _predict(measurement: Measurement, values: Values) -> Times:
    return predict(measurement, with_values(measurement.chip, values))


_received: list[Measurement] = []
"""In a worker: the measurements, which cross once, when it starts."""


def _receive(pickled: bytes) -> None:
    _received[:] = pickle.loads(pickled)


def _work(index: int, values: Values) -> Times:
    return _predict(_received[index], values)
