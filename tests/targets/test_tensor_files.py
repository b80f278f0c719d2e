"""Tensors in .npy, .npz and .safetensors files. Those in .pt files are in with_torch.py."""

import random
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from aicore_sim import UsageError
from aicore_sim.targets.arguments.tensors import TensorSource

X, Y = np.random.default_rng(0).random((2, 4, 64)).astype(np.float16)
FORMATS = {
    "npz": (lambda tensors, path: np.savez_compressed(path, **tensors), np.load),
    "safetensors": (save_file, load_file),
}


def read(text):
    source = TensorSource.parse(text)
    return source.read("x", source.own_layout("x", None), 0)


@pytest.mark.parametrize("suffix", FORMATS)
def test_tensors_are_read_by_name_and_written_back(cli, suffix):
    save, load = FORMATS[suffix]
    save({"x": X, "layers.0.weight": Y}, f"all.{suffix}")
    save({"whatever": X + Y}, f"sum.{suffix}")
    inputs = f"--input x=all.{suffix} --input y=all.{suffix}#layers.0.weight -p length=x.size"
    assert cli(f"run add {inputs} --expect z=sum.{suffix} --output z=z.{suffix}").status == 0
    np.testing.assert_array_equal(load(f"z.{suffix}")["z"], (X + Y).ravel())
    reply = cli(f"run add --input y=all.{suffix}")
    assert reply.status == 2
    assert f"as in y=all.{suffix}#layers.0.weight" in reply.err
    assert "did you mean 'x'" in cli(f"run add --input x=all.{suffix}#xx").err


@pytest.mark.parametrize("suffix", FORMATS)
def test_bfloat16_keeps_its_type(cli, suffix):
    FORMATS[suffix][0]({"x": X.astype(ml_dtypes.bfloat16)}, f"x.{suffix}")
    assert read(f"x.{suffix}").dtype == ml_dtypes.bfloat16
    np.testing.assert_array_equal(read(f"x.{suffix}"), X.astype(ml_dtypes.bfloat16))


def test_a_damaged_header_is_a_short_error(cli):
    np.save("x.npy", X)
    Path("x.npy").write_bytes(Path("x.npy").read_bytes().replace(b"64)", b"64("))
    reply = cli("run add --input x=x.npy")
    assert (reply.status, reply.err.count("\n")) == (2, 1)
    assert "x.npy is not a whole .npy file" in reply.err


@pytest.mark.parametrize("name", ["x.npy", "x.npz", "x.safetensors"])
def test_any_damage_is_read_through_or_refused(cli, name):
    np.save("x.npy", X)
    np.savez_compressed("x.npz", x=X)
    save_file({"x": X}, "x.safetensors")
    whole, chance, refusals = Path(name).read_bytes(), random.Random(0), []
    for turn in range(300):
        damaged = bytearray(whole if turn % 5 else whole[: turn + 1])
        damaged[chance.randrange(-40, 128) % len(damaged)] = chance.choice(b"\0\xff([{',9-")
        Path(name).write_bytes(damaged)
        try:
            read(name)
        except UsageError as error:
            refusals.append(str(error).replace(str(Path.cwd()), ""))
    assert len(refusals) > 100
    assert max(map(len, refusals)) < 250


def test_a_pickle_in_an_npz_is_not_loaded(cli):
    np.savez("x.npz", x=np.array([{}], object))
    with pytest.raises(UsageError, match=r"not a whole \.npz file of numbers"):
        read("x.npz")


def test_a_pt_file_needs_torch(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    reply = cli("run add --output z=z.pt")
    assert (reply.status, reply.out) == (2, "")
    assert "z.pt needs torch" in reply.err
