"""Each flag of the example kernels is needed, and the checks notice when it is gone."""

from dataclasses import replace

import numpy as np
import pytest
from harness import example, program_of

from aicore_sim.arch.architecture import SCALAR
from aicore_sim.arch.dtypes import bfloat16, float32
from aicore_sim.checks import check_program
from aicore_sim.report.finding import Journal

VECTOR, MATRIX = {"length": 640, "tile": 128}, {"rows": 2, "columns": 320, "tile": 64}
KERNELS = {
    "add": ("x y z", VECTOR | {"depth": 1, "buffers": 2}),
    "add_flags": ("x y z", VECTOR),
    "add_banks": ("x y z", VECTOR | {"buffers": 2}),
    "bf16_cast": ("x z", VECTOR | {"scale": 2.0}),
    "gelu": ("x z", VECTOR),
    "sum_cores": ("x total", VECTOR),
    "softmax": ("x z", MATRIX),
    "rmsnorm": ("x gamma z", MATRIX | {"epsilon": 1e-6}),
}
# The output queue of sum_cores has one round, so nothing refills its buffer, and ReduceSum itself
# ends with a flag to MTE3. A queue sets its flags all the same.
REDUNDANT = {"sum_cores": {"MTE3_V", "V_MTE3"}}


def event(arch, op):
    """A flag's direction, if the kernel itself or one of its queues asked for it."""
    if op.flag and SCALAR not in (op.flag.source, op.flag.target):
        return arch.event(op.flag.source, op.flag.target)
    return ""


def rules_of(program):
    journal = Journal()
    check_program(program, journal)
    return {finding.rule for finding in journal.findings}


@pytest.mark.parametrize("name", KERNELS)
def test_removing_a_direction_is_a_race(name):
    tensors, scalars = KERNELS[name]
    dtype = bfloat16 if name == "bf16_cast" else float32
    arrays = {tensor: np.ones(640, dtype.numpy) for tensor in tensors.split()}
    program = program_of(example(name)[name], **arrays, **scalars)
    [stream] = program.streams
    assert rules_of(program) == set()

    column = np.array([event(program.arch, op) for op in program.ops])[stream.ops]
    events = set(column.tolist()) - {""}
    assert events >= {"MTE2_V", "V_MTE2", "V_MTE3"}
    unnoticed = set()
    for gone in events:
        if "race" not in rules_of(replace(program, streams=[stream.select(column != gone)])):
            unnoticed.add(gone)
    assert unnoticed == REDUNDANT.get(name, set())
