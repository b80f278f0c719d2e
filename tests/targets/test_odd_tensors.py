"""Arrays as NumPy hands them out, to Python kernels, C++ kernels and operators."""

import runpy

import numpy as np
import pytest

import aicore_sim
from aicore_sim import UsageError, simulate
from aicore_sim.base.bundled import KERNELS

ADD = runpy.run_path(str(KERNELS / "add.py"))["add"]


@pytest.fixture(scope="module")
def adders():
    compiled, operator = (aicore_sim.load(KERNELS / name) for name in ("add.asc", "ScaledAdd"))
    return {
        "python": lambda x, y, z: simulate(ADD, x, y, z, z.size, 2048, 1, 1),
        "c++": lambda x, y, z: simulate(compiled, x, y, z, z.size),
        "operator": lambda x, y, z: simulate(operator, x, y, z),
    }


@pytest.fixture(params=["python", "c++", "operator"])
def add(request, adders):
    return adders[request.param]


def ramp(size=64, dtype="f2"):
    return np.arange(size).astype(dtype)


def read_only(array):
    view = array[:]
    view.flags.writeable = False
    return view


def forms():
    yield "empty", ramp(0), ramp(0), ramp(0)
    yield "strided", ramp(128)[::2], ramp()[::-1], ramp(128)[::2]
    yield "big-endian", ramp(dtype=">f2"), ramp(), ramp(dtype=">f2")
    yield "Fortran", ramp().reshape(8, 8).T, ramp().reshape(8, 8), ramp().reshape(8, 8).T
    yield "read-only", read_only(ramp()), np.broadcast_to(np.float16(1), 64), ramp()
    yield "thrice", *[ramp()] * 3
    base = ramp(128)
    yield "interleaved", base[::2], ramp(), base[1::2]
    base = ramp(128)
    yield "a strided input over the output", ramp(), base[::2], base[:64]
    base = ramp()
    yield "a read-only view of the output", ramp(), read_only(base), base


def test_every_form_of_array_gives_the_sum(add):
    for name, x, y, z in forms():
        expected = x + y
        assert add(x, y, z).findings == [], name
        assert np.array_equal(z, expected), name


def test_what_gm_cannot_hold_is_refused(add):
    with pytest.raises(UsageError, match="writes z, but that array is read-only"):
        add(ramp(), ramp(), read_only(ramp()))
    for dtype in (object, np.complex128):
        with pytest.raises(UsageError, match=np.dtype(dtype).name):
            add(ramp(dtype=dtype), ramp(), ramp())
    with pytest.raises(UsageError, match="over the limit of 16 GiB"):
        add(np.broadcast_to(np.float16(1), 2**40), ramp(), ramp())


def test_cxx_refuses_to_write_one_of_two_overlapping_views(adders):
    base = ramp(96)
    with pytest.raises(UsageError, match="writes z, which overlaps x"):
        adders["c++"](base[:64], ramp(), base[32:])
    assert np.array_equal(base, ramp(96))
    z = ramp()
    assert adders["c++"](base[:64], base[32:], z).ok
    assert np.array_equal(z, 2 * ramp() + 32)


def test_a_type_that_the_opdef_lacks_is_a_row(cli):
    inputs = "float16[64],int8[64]"
    runs = cli(f"compare ScaledAdd --input x={inputs} --input y={inputs} -j 1 --json").json["runs"]
    assert [run["ok"] for run in runs] == [True, False]
    assert "does not list x as int8" in runs[1]["findings"][0]["message"]


def test_tensor_files_in_any_order_of_bytes_and_axes(cli, tmp_path):
    with (tmp_path / "X.NPY").open("wb") as file:
        np.save(file, np.asfortranarray(ramp(dtype=">f2").reshape(4, 16)))
    assert cli("run add -p length=64 --input x=X.NPY --input y=X.NPY --output z=z.npy").status == 0
    assert np.array_equal(np.load("z.npy"), 2 * ramp())
    np.save("pickled.npy", ramp(dtype=object))
    (tmp_path / "empty.npy").touch()
    for name in ("pickled.npy", "empty.npy"):
        assert "not a whole .npy file of numbers" in cli(f"run add --input x={name}").err
