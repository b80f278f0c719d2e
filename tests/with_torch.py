"""With the real torch. test_python_api.py runs these in a process of their own, because sweeps
stop forking once torch is imported."""

import collections
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import aicore_sim
from aicore_sim import asc
from aicore_sim.base import bundled

TYPES = [torch.float16, torch.float32, torch.bfloat16]
torch.manual_seed(0)


@asc.jit
def copy(x, z, count):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    queue = asc.TQueBind(asc.TPosition.VECIN, asc.TPosition.VECOUT, 1)
    asc.TPipe().init_buffer(queue, 1, count * x.dtype.sizeof())
    tile = queue.alloc_tensor(x.dtype)
    asc.data_copy(tile, x_gm, count)
    queue.enque(tile)
    tile = queue.deque(x.dtype)
    asc.data_copy(z_gm, tile, count)
    queue.free_tensor(tile)


@pytest.mark.parametrize("dtype", TYPES)
def test_tensors_are_updated_in_place_and_given_to_the_reference(dtype):
    x, z, seen = torch.randn(64, dtype=dtype, requires_grad=True), torch.zeros(64, dtype=dtype), []
    assert aicore_sim.simulate(copy, x, z=z, count=64, reference=lambda x: seen.append(x) or x).ok
    assert torch.equal(z, x)
    assert seen[0].dtype == dtype
    wrong = aicore_sim.simulate(copy, x, z, 64, reference=lambda x: x.flip(0))
    assert [finding.rule for finding in wrong.findings] == ["mismatch"]


def test_a_tensor_becomes_an_array_in_any_kind_of_parameter():
    seen = []

    class Spy:
        def __call__(self, x, *rest, **named): ...

        def run_launch(self, launch, settings):
            got = launch.arguments
            seen.extend([got["x"], got["rest"][0][0], got["named"]["y"]])
            return aicore_sim.simulate(lambda: None)

    x = torch.tensor([1.0, 2.0])
    aicore_sim.simulate(Spy(), x, [x], y=x)
    assert [(type(each), each.tolist()) for each in seen] == [(np.ndarray, [1, 2])] * 3


def test_an_operator_gives_what_it_is_given(tmp_path):
    # This one takes bfloat16 and works on its bits, so that with alpha = 0 it copies x.
    folder = shutil.copytree(bundled.KERNELS / "ScaledAdd", tmp_path / "Copy")
    for side, old, new in (("host", "DT_FLOAT16", "DT_BF16"), ("kernel", "DTYPE_X", "int16_t")):
        source = folder / f"op_{side}/scaled_add.cpp"
        source.write_text(source.read_text().replace(old, new))
    operator, (x, y) = aicore_sim.load(folder), torch.randn(2, 5, 100, dtype=torch.bfloat16)
    z = operator(x, y, alpha=0.0, reference=lambda x, y, alpha: x.float() + alpha * y.float())
    torch.testing.assert_close(z, x, rtol=0, atol=0)  # which also compares types and shapes
    with pytest.raises(aicore_sim.KernelError, match="mismatch"):
        operator(x, y, alpha=0.0, reference=torch.add)


def by_torch(x):
    return torch.flip(x, [0]).flip(0).transpose(0, 1).transpose(1, 0)


def by_annotation(x: torch.Tensor):
    return x.transpose(0, 1).T  # to NumPy this transpose is no change, and the result is wrong


def by_numpy(x):
    return np.copy(x.transpose(0, 1))  # and to torch this one is a change


def by_conversion(x):
    return torch.from_numpy(x).clone()


def by_methods(x):
    return x.float().clone()


@pytest.mark.parametrize(
    "reference",
    [by_torch, by_annotation, by_numpy, by_conversion, by_methods],
)
@pytest.mark.parametrize("convert", [torch.Tensor.numpy, torch.Tensor.clone])
def test_a_reference_gets_the_kind_that_it_is_written_for(reference, convert):
    x, z = convert(torch.randn(8, 8)), convert(torch.zeros(8, 8))
    assert aicore_sim.simulate(copy, x, z, 64, reference=reference).comparisons[0].exact


def test_a_command_takes_a_torch_reference_and_pt_files(cli):
    Path("ref.py").write_text("from torch import add\ndef broken(x, y): return add(x, y[:3])\n")
    x, y = torch.randn(2, 2048, dtype=torch.float16)
    torch.save(x, "x.pt", _use_new_zipfile_serialization=False)
    torch.save({"epoch": 3, "model": collections.OrderedDict(weights=[x, y])}, "all.pt")
    line = "run add --input x=x.pt --input y=all.pt#model.weights.1 --output z=z.pt"
    assert cli(f"{line} --reference ref.py:add").status == 0
    assert torch.equal(torch.load("z.pt"), x + y)
    assert "must match the size of tensor" in cli(f"{line} --reference ref.py:broken").err


def test_a_pt_file_holds_only_weights(cli):
    torch.save({"x": torch.ones(2048), "place": Path("here")}, "objects.pt")
    torch.save(torch.ones(2048), "cut.pt")
    Path("cut.pt").write_bytes(Path("cut.pt").read_bytes()[:1000])
    for name, cause in (("objects.pt", "objects other than weights"), ("cut.pt", "not a whole")):
        reply = cli(f"run add --input x={name}")
        assert (reply.status, reply.err.count("\n")) == (2, 1)
        assert cause in reply.err


def test_a_case_in_torch():
    def case():
        x, z = torch.randn(64, dtype=torch.bfloat16), aicore_sim.TensorSpec(64, torch.bfloat16)
        return aicore_sim.Case(copy, {"x": x}, {"z": z}, {"count": 64}, torch.nn.Identity())

    assert aicore_sim.compare(case).results[0].comparisons[0].exact
    x = torch.ones(64, dtype=torch.bfloat16)
    sweep = aicore_sim.compare(
        case, against=lambda: case(), inputs={"x": x}, reference=lambda x: x.float().abs(), jobs=2
    )
    assert [run.comparisons[0].exact for run in sweep.results] == [True, True]


@pytest.mark.parametrize(
    ("x", "cause"),
    [(torch.ones(64, device="meta"), "on the CPU"), (torch.ones(64).to_sparse(), "plain array")],
)
def test_a_tensor_that_is_no_array_is_refused(x, cause):
    with pytest.raises(aicore_sim.UsageError, match=cause):
        aicore_sim.simulate(copy, x, torch.zeros(64), 64)
