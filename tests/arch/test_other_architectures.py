"""A kernel on an architecture that only a file describes: recorded, checked, timed and drawn."""

from pathlib import Path

import numpy as np
from harness import VECCALC, VECIN, VECOUT, example, gm, rules, same_bits

import aicore_sim
from aicore_sim import asc

CHIP = Path(__file__).with_name("two_memories_chip.toml")
TILE, TILES = 1024, 6


def staged(x, z, waits=True, nbytes=4 * TILE):
    """z = 2x, with x passing through L1 on its way to UB."""
    pipe, outputs = asc.TPipe(), asc.TQue(VECOUT, 1)
    stage, inputs = asc.TQue(asc.TPosition.A1, 1), asc.TQueBind(asc.TPosition.A1, VECIN, 1)
    pipe.init_buffer(stage, 2, nbytes)
    pipe.init_buffer(inputs, 2, 4 * TILE)
    pipe.init_buffer(outputs, 2, 4 * TILE)
    for start in range(0, TILES * TILE, TILE):
        in_l1 = stage.alloc_tensor(x.dtype)
        asc.data_copy(in_l1, gm(x)[start:], TILE)
        if waits:
            stage.enque(in_l1)
            in_l1 = stage.deque(x.dtype)
        in_ub = inputs.alloc_tensor(x.dtype)
        asc.data_copy(in_ub, in_l1, TILE)
        stage.free_tensor(in_l1)
        inputs.enque(in_ub)
        in_ub, result = inputs.deque(x.dtype), outputs.alloc_tensor(x.dtype)
        asc.muls(result, in_ub, 2, TILE)
        inputs.free_tensor(in_ub)
        outputs.enque(result)
        result = outputs.deque(x.dtype)
        asc.data_copy(gm(z)[start:], result, TILE)
        outputs.free_tensor(result)


def run(**options):
    x = np.arange(TILES * TILE, dtype=np.float32)
    z = np.zeros_like(x)
    return aicore_sim.simulate(staged, x, z, **{"chip": CHIP} | options), x, z


def test_values_pass_through_the_new_memory():
    result, x, z = run()
    assert rules(result) == []
    same_bits(z, 2 * x)
    assert result.to_dict()["memories"]["L1"] == {"bytes": 2 * 4 * TILE, "capacity": 512 << 10}


def test_the_new_pipe_is_timed_by_its_route():
    [core] = run()[0].timeline.cores
    first = core.spans[core.spans["pipe"] == 4][0]
    assert first["end"] - first["start"] == 4 * TILE // 64 + 30


def test_the_new_pipe_is_drawn():
    labels = [label.get_text() for label in run()[0].plot().axes[0].get_yticklabels()]
    assert sum("MTE1" in label for label in labels) == 1


def test_a_race_on_the_new_pipe_is_found():
    [race] = run(waits=False)[0].findings
    assert race.rule == "race"
    assert "MTE2_MTE1" in race.fix
    assert "L1" in race.locations[0].note


def test_the_new_memory_has_its_own_size():
    assert rules(run(nbytes=256 << 10)[0]) == []
    [finding] = run(nbytes=257 << 10)[0].findings
    assert "stage does not fit L1" in finding.message


def test_the_bundled_vector_core_lacks_it():
    [finding] = run(chip="910B2")[0].findings
    assert "no way from L1 to UB" in finding.message


def test_a_larger_ub_gives_no_false_race(tmp_path):
    def kernel():
        high = asc.LocalTensor(asc.float32, VECCALC, 400 << 10, 64)
        asc.duplicate(high, 3, 64)
        asc.mul(high, high, high, 64)
        assert high.get_value(5) == 9

    chip = tmp_path / "large.toml"
    chip.write_text('extends = "910B2"\nub_bytes = 524_288\n')
    assert rules(aicore_sim.simulate(kernel, chip=chip)) == []
    x, z = np.ones((2, 4, 20_000), np.float32)
    softmax = example("softmax")["softmax"]
    assert (
        rules(aicore_sim.simulate(softmax, x.copy(), z.copy(), 4, 20_000, 20_000, chip=chip)) == []
    )
