from dataclasses import replace

import pytest

from aicore_sim.arch.chip import load_chip
from aicore_sim.asc.adv import TCubeTiling
from aicore_sim.asc.matmul.constraints import Matrix, Room, broken_constraints

ROOM = Room.of(load_chip("910B2"))
HALF = Matrix(16)
# The best of the vendor's measured tilings, which fills L0B, L0C and L1 to the byte.
FULL = TCubeTiling(24, 8192, 8192, 8192, 8192, 1024, 1536, 8192, 128, 256, 64, 16, 8, 1, 1)
FULL = replace(FULL, step_k_a=8, step_k_b=4, db_l0a=2, db_l0b=2, db_l0c=1)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"used_core_num": 0, "m": 0, "db_l0a": 0, "db_l0b": 0, "db_l0c": 0},
        {"step_k_a": 4},  # with the depth left as it was
    ],
)
def test_what_works_on_a_card_passes(changes):
    assert broken_constraints(replace(FULL, **changes), ROOM, HALF, HALF, mdl=True) == []


@pytest.mark.parametrize(
    ("changes", "fatal", "words"),
    [
        ({"base_k": 0}, True, "baseK is 0, but must be above 0"),
        ({"base_m": 100}, True, "baseM is 100, but must be a multiple of 16"),
        ({"base_m": 100, "single_core_m": 100}, False, "baseM is 100"),
        ({"base_m": 256, "depth_a1": 8}, True, "256 x 256 takes 262144 bytes, but L0C has 131072"),
        ({"db_l0c": 2}, False, "dbL0C is 2"),
        ({"depth_b1": 12}, True, "which makes 655360, but L1 has 524288"),
        ({"depth_b1": 12, "single_core_k": 64}, False, "but L1 has 524288"),
        ({"depth_a1": 4}, True, "1 x 8 blocks of A at once, but depthA1 is 4"),
        ({"step_n": 2}, False, "stepN is 2, but under MDL it must be 1"),
        ({"step_k_b": 3}, True, "make 16 and 43 loads along K"),
        ({"step_k_b": 0}, False, "stepKb is 0"),
    ],
)
def test_a_breach_is_named_with_its_numbers(changes, fatal, words):
    [breach] = broken_constraints(replace(FULL, **changes), ROOM, HALF, HALF, mdl=True)
    assert words in breach.sentence
    assert breach.fatal == fatal


def test_norm_takes_any_steps_and_an_operand_in_l1_needs_no_room():
    tiling = replace(FULL, step_k_b=3, step_n=2, depth_a1=1000)
    assert broken_constraints(tiling, ROOM, Matrix(16, in_l1=True), HALF) == []


def test_base_k_counts_bytes_if_only_b_is_transposed():
    tiling = replace(FULL, base_k=24)
    assert broken_constraints(tiling, ROOM, Matrix(32), Matrix(32, transposed=True)) == []
    assert "multiple of 16" in broken_constraints(tiling, ROOM, Matrix(32), Matrix(32))[0].sentence
