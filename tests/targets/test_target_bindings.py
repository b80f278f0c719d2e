from typing import Literal

import numpy as np
import pytest

from aicore_sim.arch.dtypes import bfloat16, data_type, float16
from aicore_sim.base.errors import UsageError
from aicore_sim.targets.arguments.parameters import bind_parameters
from aicore_sim.targets.arguments.tensors import Layout, TensorSource, random_tensor, write_tensor

MATRIX = np.arange(6, dtype=np.float16).reshape(2, 3)


def read(path, dtype=float16):
    return TensorSource.parse(str(path)).read("x", Layout(dtype, (6,)), seed=0)


@pytest.mark.parametrize("stored", [MATRIX, np.asfortranarray(MATRIX), MATRIX.astype(">f2")])
def test_storage_order_does_not_change_the_values(tmp_path, stored):
    np.save(tmp_path / "x.npy", stored)
    assert read(tmp_path / "x.npy").tobytes() == MATRIX.tobytes()


@pytest.mark.parametrize("name", ["x.npy", "x.bin"])
def test_bfloat16_survives_a_file(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        write_tensor(MATRIX.astype(bfloat16.numpy), tmp_path / name, file)
    assert read(tmp_path / name, bfloat16).tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (MATRIX.astype(np.int16), r"holds int16\[2,3\]"),
        (MATRIX[0], r"holds float16\[3\]"),
        (MATRIX.astype(object), "file of numbers"),
    ],
)
def test_another_type_or_size_is_refused(tmp_path, stored, cause):
    np.save(tmp_path / "x.npy", stored)
    with pytest.raises(UsageError, match=cause):
        read(tmp_path / "x.npy")


@pytest.mark.parametrize("name", ["x.npy", "x.bin"])
@pytest.mark.parametrize("kept", [0, 9, -1])
def test_a_file_cut_short_is_refused(tmp_path, name, kept):
    path = tmp_path / name
    with path.open("wb") as file:
        write_tensor(MATRIX, path, file)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(UsageError, match=name):
        read(path)


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "int8", "int32"])
def test_random_inputs_have_both_signs_and_add_safely(name):
    x, y = (random_tensor(tensor, Layout(data_type(name), (70_000,)), 0) for tensor in "xy")
    assert x.dtype.name == name
    assert x.min() < 0 < x.max()
    assert (x != y).mean() > 0.9
    exact = x.astype(float) + y.astype(float)
    np.testing.assert_allclose((x + y).astype(float), exact, atol=0.01, equal_nan=False)


def case(
    n: int = 1,
    gain=1.0,
    fast=True,
    limit: "int | None" = None,
    tag: str = "",
    mode: Literal["up", "down"] = "up",
    dtype=np.float16,
    shape=(1,),
    free=None,
): ...


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("n", "0x10", 16),
        ("n", "010", 10),
        ("gain", "2", 2.0),
        ("fast", "False", False),
        ("limit", "3", 3),
        ("limit", "None", None),
        ("tag", "12", "12"),
        ("mode", "Down", "down"),
        ("dtype", "float", np.dtype(np.float32)),
        ("shape", "[8,16]", (8, 16)),
        ("free", "1.5", 1.5),
    ],
)
def test_a_parameter_takes_its_declared_type(name, text, value):
    bound = bind_parameters(case, {name: text})[name]
    assert (bound, type(bound)) == (value, type(value))


@pytest.mark.parametrize(("name", "text"), [("n", "1.5"), ("fast", "maybe"), ("mode", "left")])
def test_a_value_of_another_type_is_refused(name, text):
    with pytest.raises(UsageError, match=f"{name} must be .*, not '{text}'"):
        bind_parameters(case, {name: text})
