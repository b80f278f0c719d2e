"""The example kernels, against NumPy, over awkward sizes and numbers of cores."""

import numpy as np
import pytest
from harness import example

import aicore_sim
from aicore_sim.arch.chip import load_chip
from aicore_sim.run.settings import Settings
from aicore_sim.targets import Bindings, find_target

VECTORS = ["add_flags", "add_banks", "bf16_cast", "gelu", "sum_cores"]
MATRICES = ["softmax", "rmsnorm"]
PRODUCTS = ["matmul", "matmul_gelu"]
CORES = [1, 3, 50]  # the last is more than the chip has


def run(name, cores=None, **params):
    """Run the kernel's case, which must match its reference and have no finding."""
    bindings = Bindings(params={key: str(value) for key, value in params.items()})
    outcome = find_target([name]).run(bindings, Settings(load_chip("910B2"), cores))
    assert outcome.findings == []
    [result] = outcome.results
    assert result.findings == []
    assert len(result.comparisons) == 1
    return result


@pytest.mark.parametrize("name", [*VECTORS, *MATRICES, *PRODUCTS, "flash_attention"])
def test_the_defaults(name):
    assert run(name).ok


@pytest.mark.parametrize("cores", CORES)
@pytest.mark.parametrize(("length", "tile"), [(1, 2048), (5, 1), (100, 7), (20_011, 2048)])
@pytest.mark.parametrize("name", VECTORS)
def test_any_length(name, length, tile, cores):
    assert run(name, cores, length=length, tile=tile).ok


@pytest.mark.parametrize("cores", CORES)
@pytest.mark.parametrize(
    ("rows", "columns", "tile"), [(1, 1, 4096), (19, 33, 4096), (9, 30, 7), (2, 50_001, 4096)]
)
@pytest.mark.parametrize("name", MATRICES)
def test_any_shape(name, rows, columns, tile, cores):
    assert run(name, cores, rows=rows, columns=columns, tile=tile).ok


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("name", ["add_flags", "add_banks", "gelu"])
def test_either_float_type(name, dtype):
    assert run(name, length=5000, dtype=dtype).ok


@pytest.mark.parametrize("tile", [2048, 8192])
def test_the_bank_layout_saves_vector_time(tile):
    plain, spread = (
        run(name, length=8 * tile, tile=tile, buffers=2).to_dict()["pipes"]["V"]["busy_cycles"]
        for name in ("add", "add_banks")
    )
    assert spread < 0.8 * plain


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", PRODUCTS)
def test_any_product(name, seed):
    rng = np.random.default_rng(seed)
    m, n, k = rng.integers(1, 400, 3)
    assert run(name, int(rng.choice(CORES)), m=m, n=n, k=k).ok


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (1, 300, 70), (129, 257, 257), (2200, 3, 9)])
@pytest.mark.parametrize("name", PRODUCTS)
def test_products_with_thin_edges(name, m, n, k):
    assert run(name, m=m, n=n, k=k).ok


@pytest.mark.parametrize("seed", range(6))
def test_any_tiling_of_matmul(seed):
    rng = np.random.default_rng(seed)
    params = {name: rng.integers(1, 150) for name in "mnk"}
    params |= {name: 16 * rng.integers(1, 6) for name in ("tile_m", "tile_n", "tile_k", "step_k")}
    params |= {name: rng.integers(1, 4) for name in ("l1_buffers", "l0_buffers", "c_buffers")}
    assert run("matmul", 2, **params).ok


def test_softmax_takes_large_values_and_masked_tiles():
    x = np.array([[-np.inf] * 8 + [500] * 8 + [1000] * 4], np.float32)
    z = np.zeros_like(x)
    assert aicore_sim.simulate(example("softmax")["softmax"], x, z, 1, 20, 8).ok
    assert z.tolist() == [[0] * 16 + [0.25] * 4]


def test_every_element_counts_once_in_the_sum():
    x, total = np.arange(1, 5001, dtype=np.float32), np.zeros(1, np.float32)
    assert aicore_sim.simulate(example("sum_cores")["sum_cores"], x, total, 5000, 96, cores=7).ok
    assert total[0] == 5000 * 5001 // 2


@pytest.mark.parametrize("seed", range(5))
def test_attention_of_any_shape_and_blocks(seed):
    rng = np.random.default_rng(seed)
    most = {"seq": 12, "dim": 8, "rows": 4, "keys": 8}
    sizes = {name: 16 * rng.integers(1, each + 1) for name, each in most.items()}
    assert run("flash_attention", int(rng.choice(CORES)), heads=rng.integers(1, 4), **sizes).ok
