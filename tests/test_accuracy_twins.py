"""Our twins of kernels that spend their time on Scalar and small copies, against the card."""

import pytest

from benchmarks.accuracy.public import RUNS
from benchmarks.accuracy.twins import TWINS

CARD_US = {run.name: run.card_us for run in RUNS}


@pytest.mark.parametrize("name", TWINS)
def test_task_duration(name):
    assert TWINS[name].task_us() == pytest.approx(CARD_US[name], rel=0.15)
