"""add.asc and add.py are one kernel in two languages."""

import socket

import numpy as np
import pytest
from harness import example, same_bits, with_the_cards_nan

import aicore_sim
from aicore_sim.arch.chip import load_chip
from aicore_sim.base import bundled
from aicore_sim.run.launch import Launch
from aicore_sim.run.settings import Settings
from aicore_sim.run.simulation import run_launch

LENGTH = 10_003


@pytest.fixture(scope="module")
def twin():
    params = {"TILE": 512, "DEPTH": 2, "BUFFER_NUM": 3}
    return aicore_sim.load(bundled.KERNELS / "add.asc", params=params)


def streams(kernel, **arguments):
    """The instructions, without their source lines and their queues' names."""

    def anonymous(instruction):
        op = instruction.op
        step = op.step and op.step._replace(queue="")
        return instruction._replace(op=op._replace(where=None, step=step))

    settings = Settings(load_chip("910B2"), cores=3, keep_program=True)
    program = run_launch(Launch(kernel, arguments, "add"), settings).program
    return [list(map(anonymous, program.instructions(stream))) for stream in program.streams]


def test_the_same_bits_and_the_same_instructions(twin):
    x, y = np.random.default_rng(0).integers(0, 1 << 16, (2, LENGTH), np.uint16).view(np.float16)
    ours, theirs = np.zeros((2, LENGTH), np.float16)
    in_cxx = streams(twin, x=x, y=y, z=ours, length=LENGTH)
    shape = {"length": LENGTH, "tile": 512, "depth": 2, "buffers": 3}
    assert in_cxx == streams(example("add")["add"], x=x, y=y, z=theirs, **shape)
    assert len(in_cxx[0]) > 100
    with np.errstate(all="ignore"):
        same_bits(ours, with_the_cards_nan(x + y))
    same_bits(ours, theirs)


def test_arrays_of_any_layout_and_one_array_twice(twin):
    x, z = np.arange(200, dtype=">f2")[::2], np.zeros(200, "f2")
    twin[2](x, x, z[::2], length=100)
    assert z.tolist() == [value for i in range(100) for value in (4 * i, 0)]


def test_spans_point_to_the_cxx_lines(twin):
    result = aicore_sim.simulate(twin, *np.zeros((3, 64), "f2"), 64)
    (site,) = {site.where for site in result.timeline.sites if site.call == "Add"}
    assert "AscendC::Add(" in (bundled.KERNELS / "add.asc").read_text().splitlines()[site.line - 1]
    assert [buffer.name for buffer in result.buffers[::3]] == ["inX", "inY", "outZ"]


def test_a_large_output_comes_back_whatever_the_default_timeout_of_sockets(twin):
    x, z = np.ones(1 << 19, np.float16), np.zeros(1 << 19, np.float16)
    socket.setdefaulttimeout(0)
    try:
        assert aicore_sim.simulate(twin, x, x, z, x.size).ok
    finally:
        socket.setdefaulttimeout(None)
    assert (z == 2).all()
