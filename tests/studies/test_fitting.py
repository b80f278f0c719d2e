import io
import pickle
from dataclasses import replace

import pytest

from aicore_sim.arch.chip import load_chip
from aicore_sim.run.settings import Settings
from aicore_sim.studies.calibrate import Measurement, determined, fit, predict
from aicore_sim.targets import Bindings, find_target
from aicore_sim.views.exports.saved_run import write_runs

CHIP = load_chip("910B2")


def run_add(length):
    settings = Settings(CHIP, values=False, keep_program=True)
    [result] = find_target(["add"]).run(Bindings({"length": str(length)}), settings).results
    return result


def measurement(length, task_us, **more):
    return Measurement("add", run_add(length).program, CHIP, "cold", task_us, {}, **more)


def test_a_program_crosses_processes_but_is_not_saved():
    result = pickle.loads(pickle.dumps(run_add(2048)))
    assert len(result.program) > 0
    kept, dropped = io.BytesIO(), io.BytesIO()
    write_runs([result], kept)
    write_runs([replace(result, program=None)], dropped)
    assert len(kept.getvalue()) == len(dropped.getvalue())


def test_a_shortened_run_stands_for_the_whole():
    whole, short = predict(measurement(2**20, 1)), predict(measurement(2**18, 1, scale=4))
    assert short.task_us == pytest.approx(whole.task_us, rel=0.03)
    assert short.pipe_us["V"] == pytest.approx(whole.pipe_us["V"], rel=0.03)


def test_values_stay_in_their_ranges():
    names = ["launch.base_us", "memory.hbm_efficiency"]
    values = fit([measurement(2048, 0.01)], names).values
    assert 0 <= values["launch.base_us"] < 0.05
    assert values["memory.hbm_efficiency"] <= 1


def test_one_figure_determines_one_number():
    assert len(determined([measurement(2048, 3)])) == 1


def test_processes_give_the_same_fit():
    rows = [measurement(2048, 4), measurement(8192, 7)]
    alone, shared = (fit(rows, ["launch.base_us", "vector.add.start"], jobs=n) for n in (1, 2))
    assert shared.values == alone.values
    assert shared.jacobian.shape == (2, 2)
