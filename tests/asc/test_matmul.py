"""The Matmul library against NumPy, with tilings made by hand."""

from dataclasses import dataclass, field
from math import ceil

import ml_dtypes
import numpy as np
import pytest
from harness import program_of
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.asc import TPosition, adv

GM, ND, NZ = TPosition.GM, adv.CubeFormat.ND, adv.CubeFormat.NZ
MIXED, CUBE = asc.KernelType.MIX_AIC_1_2, asc.KernelType.AIC_ONLY
TYPES = {
    "float16": np.float16,
    "bfloat16": ml_dtypes.bfloat16,
    "float32": np.float32,
    "int8": np.int8,
    "int4": np.int8,
}


def in_gm(address, dtype=None):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor.reinterpret_cast(dtype) if dtype else tensor


def tiling(m, n, k, base=(32, 32, 32), **fields):
    shape = {"m": m, "n": n, "k_a": k, "k_b": k}
    single = {"single_core_m": m, "single_core_n": n, "single_core_k": k}
    blocks = dict(zip(("base_m", "base_n", "base_k"), base, strict=True))
    depths = {"depth_a1": 2, "depth_b1": 2, "db_l0a": 2, "db_l0b": 2, "db_l0c": 1}
    steps = {"step_m": 1, "step_n": 1, "step_k_a": 1, "step_k_b": 1}
    return adv.TCubeTiling(used_core_num=1, **shape | single | blocks | depths | steps | fields)


def small_integers(seed, *shape, dtype=np.float16):
    """Their products and sums are exact in every type, so results can be compared for equality."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


def to_nz(matrix, width):
    padded = np.pad(matrix, [(0, -matrix.shape[0] % 16), (0, -matrix.shape[1] % width)])
    return padded.reshape(len(padded), -1, width).swapaxes(0, 1).copy()


def stored(matrix, name, transposed, form):
    matrix = matrix.T if transposed else matrix
    if form == NZ:
        matrix = to_nz(matrix, 64 if name == "int4" else 32 // matrix.itemsize)
    flat = matrix.ravel()
    return (flat[::2] & 15) | (flat[1::2] << 4) if name == "int4" else flat.copy()


def clean(kernel, *arguments, kernel_type=MIXED, **options):
    marked = asc.jit(kernel, kernel_type=kernel_type)
    result = aicore_sim.simulate(marked, *arguments, **options)
    assert not result.findings, "\n".join(map(str, result.findings))
    return result


def plain(c=asc.float32, position=GM, **options):
    half = adv.MatmulType(GM, ND, asc.float16)
    return adv.Matmul(half, half, adv.MatmulType(position, ND, c), **options)


@dataclass
class Problem:
    name: str
    m: int
    n: int
    k: int
    transposed: tuple
    formats: tuple
    has_bias: bool
    config: object
    fields: dict = field(default_factory=dict)
    served: bool = False
    one_by_one: bool = False


@st.composite
def problems(draw):
    name = draw(st.sampled_from(list(TYPES)))
    unit = {"int8": 32, "int4": 64}.get(name, 16)
    m, n, k = (draw(st.integers(1, 150)) for _ in range(3))
    if name == "int4":
        n, k = n + n % 2, k + k % 2
    transposed = name != "int4" and draw(st.booleans()), draw(st.booleans())
    units = unit if transposed[0] else 16, 16 if transposed[1] else unit, unit
    base = [each * draw(st.integers(1, 64 // each)) for each in units]
    mdl, step_k = draw(st.booleans()), [draw(st.sampled_from([1, 2, 4])) for _ in "ab"]
    loads = sorted(ceil(k / (each * base[2])) for each in step_k)
    assume(not mdl or loads[1] % loads[0] == 0)
    steps = [draw(st.integers(1, 2)) if each * base[2] >= k else 1 for each in step_k]
    depths = [
        step * deep * draw(st.integers(1, 2)) for step, deep in zip(steps, step_k, strict=True)
    ]
    fields = {
        "base": base,
        **dict(zip(("step_m", "step_n", "step_k_a", "step_k_b"), steps + step_k, strict=True)),
        **dict(zip(("depth_a1", "depth_b1"), depths, strict=True)),
        **{each: draw(st.integers(1, 2)) for each in ("db_l0a", "db_l0b", "db_l0c")},
        "iterate_order": draw(st.integers(0, 1)),
    }
    options = {"en_unit_flag": draw(st.booleans())}
    if mdl:
        options |= {"do_mte2_preload": draw(st.integers(0, 2))}
    config = (adv.get_mdl_config if mdl else adv.get_normal_config)(**options)
    formats = tuple(draw(st.sampled_from([ND, NZ])) for _ in "abc")
    flags = draw(st.booleans()), draw(st.booleans())
    return Problem(name, m, n, k, transposed, formats, draw(st.booleans()), config, fields, *flags)


@settings(max_examples=150)
@given(problems())
def test_any_size_type_layout_and_tiling_agrees_with_numpy(p):
    dtype = getattr(asc, p.name)
    sums, result_type = (np.float32, asc.float32) if dtype.floating else (np.int32, asc.int32)
    a, b = (
        small_integers(1, p.m, p.k, dtype=TYPES[p.name]),
        small_integers(2, p.k, p.n, dtype=TYPES[p.name]),
    )
    bias = small_integers(3, p.n, dtype=sums)
    c = np.zeros((ceil(p.n / 16), p.m, 16) if p.formats[2] == NZ else (p.m, p.n), sums)

    def kernel(a, b, bias, c):
        kinds = zip(p.formats, (dtype, dtype, result_type), (*p.transposed, False), strict=True)
        matmul = adv.Matmul(*(adv.MatmulType(GM, *each) for each in kinds), matmul_config=p.config)
        own = tiling(p.m, p.n, p.k, is_bias=int(p.has_bias), **p.fields)
        adv.register_matmul(asc.TPipe(), None, matmul, own)
        if asc.get_block_idx():
            return
        matmul.set_tensor_a(in_gm(a, dtype), p.transposed[0])
        matmul.set_tensor_b(in_gm(b, dtype), p.transposed[1])
        if p.has_bias:
            matmul.set_bias(in_gm(bias))
        if p.one_by_one:
            while matmul.iterate():
                matmul.get_tensor_c(in_gm(c))
        else:
            matmul.iterate_all(in_gm(c))
        matmul.end()

    operands = (
        stored(each, p.name, *how)
        for each, *how in zip((a, b), p.transposed, p.formats, strict=False)
    )
    clean(kernel, *operands, bias, c, kernel_type=MIXED if p.served else CUBE)
    if p.formats[2] == NZ:
        c = c.swapaxes(0, 1).reshape(p.m, -1)[:, : p.n]
    np.testing.assert_array_equal(c, a.astype(sums) @ b.astype(sums) + bias * p.has_bias)


M, N, K = 96, 80, 72
A, B = small_integers(1, M, K), small_integers(2, K, N)
C = A.astype(np.float32) @ B.astype(np.float32)


def own_half(matmul, a, b):
    """Give each of the two vector cores half of the rows. The result is its offset in C."""
    first = asc.get_block_idx() * M // 2
    matmul.set_tail(M // 2)
    matmul.set_tensor_a(in_gm(a + first * K))
    matmul.set_tensor_b(in_gm(b))
    return first * N


@pytest.mark.parametrize("sync", [True, False])
def test_tiles_reach_ub_packed_and_in_the_tilings_order(sync):
    def kernel(a, b, c, workspace):
        pipe, matmul, queue = (
            asc.TPipe(),
            plain(position=TPosition.VECIN),
            asc.TQue(TPosition.VECOUT),
        )
        adv.register_matmul(pipe, None, matmul, tiling(M, N, K, (16, 16, 32)))
        pipe.init_buffer(queue, 2, 16 * 16 * 4)
        offset = own_half(matmul, a, b)
        matmul.set_workspace(workspace + offset)
        with matmul.iterate(sync=sync) as count:
            tile = queue.alloc_tensor(asc.float32)
            matmul.get_tensor_c(tile, en_sequential_write=True, sync=sync)
            if not sync:
                matmul.wait_get_tensor_c()
            asc.relu(tile, tile, 256)
            queue.enque(tile)
            column, row = divmod(count, 3)
            place = in_gm(c + offset + row * 16 * N + column * 16)
            asc.data_copy(place, queue.deque(asc.float32), asc.DataCopyParams(16, 2, 0, N // 8 - 2))
            queue.free_tensor(tile)
        matmul.end()

    c = np.zeros_like(C)
    clean(kernel, A, B, c, np.zeros_like(C), kernel_type=None)
    np.testing.assert_array_equal(c, np.maximum(C, 0))


@pytest.mark.parametrize("waits", [True, False])
def test_a_result_that_is_read_before_its_asynchronous_product_is_awaited_is_a_race(waits):
    def kernel(a, b, c):
        matmul = plain()
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(M, N, K))
        own = in_gm(c + own_half(matmul, a, b))
        matmul.iterate_all(own, sync=False, wait_iterate_all=True)
        if waits:
            matmul.wait_iterate_all()
        asc.data_copy(asc.LocalTensor(asc.float32, TPosition.VECIN, 0, 64), own, 64)

    c = np.zeros_like(C)
    result = aicore_sim.simulate(kernel, A, B, c)
    np.testing.assert_array_equal(c, C)
    assert [each.rule for each in result.findings] == ["cross-core-race"] * (not waits)
    for finding in result.findings:
        assert "WaitIterateAll" in finding.fix
        assert {mark.file for mark in finding.locations} == {__file__}


@pytest.mark.parametrize(("atomic", "combine"), [(1, np.add), (2, np.maximum), (3, np.minimum)])
def test_two_vector_cores_combine_their_halves_of_k_atomically(atomic, combine):
    def kernel(a, b, c):
        matmul, first = plain(), asc.get_block_idx() * K // 2
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(M, N, K, single_core_k=K // 2))
        matmul.set_tensor_a(in_gm(a + first))
        matmul.set_tensor_b(in_gm(b + first * N))
        matmul.iterate_all(in_gm(c), atomic)

    c = np.ones_like(C)
    clean(kernel, A, B, c)
    halves = [np.float32(A[:, part]) @ np.float32(B[part]) for part in np.split(np.arange(K), 2)]
    np.testing.assert_array_equal(c, combine(combine(1, halves[0]), halves[1]))


@pytest.mark.parametrize("kernel_type", [MIXED, CUBE])
def test_partial_sums_stay_in_l0c_though_two_vector_cores_share_it(kernel_type):
    def kernel(a, b, c):
        matmul, share = plain(), M // asc.get_task_ratio()
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(M, N, K, (share, N, 16)))
        first = asc.get_block_idx() * share
        for start in range(0, K, 24):
            matmul.set_single_shape(share, N, 24)
            matmul.set_tensor_a(in_gm(a + first * K + start))
            matmul.set_tensor_b(in_gm(b + start * N))
            matmul.iterate(start > 0)
        matmul.get_tensor_c(in_gm(c + first * N))
        matmul.end()

    c = np.zeros_like(C)
    clean(kernel, A, B, c, kernel_type=kernel_type)
    np.testing.assert_array_equal(c, C)


@pytest.mark.parametrize("way", ["UB", "GM to L1", "UB to L1"])
def test_a_may_come_from_ub_or_l1(way):
    half = M // 2
    given = np.concatenate([each if way == "UB" else to_nz(each, 16) for each in np.split(A, 2)])
    count = given.size // 2

    def kernel(a, b, c):
        pipe, own = asc.TPipe(), asc.get_block_idx()
        kind = (TPosition.VECOUT, ND) if way == "UB" else (TPosition.TSCM, NZ)
        types = adv.MatmulType(*kind, asc.float16), adv.MatmulType(GM, ND, asc.float16)
        matmul = adv.Matmul(*types, adv.MatmulType(GM, ND, asc.float32))
        adv.register_matmul(pipe, None, matmul, tiling(half, N, K))
        source = in_gm(a + own * count)
        if way != "GM to L1":
            queue = asc.TQue(TPosition.VECIN)
            pipe.init_buffer(queue, 1, 2 * count)
            asc.data_copy(tensor := queue.alloc_tensor(asc.float16), source, count)
            queue.enque(tensor)
            source = queue.deque(asc.float16)
        if way != "UB":
            pipe.init_buffer(l1 := asc.TBuf(TPosition.TSCM), 2 * count)
            asc.data_copy(l1.get(asc.float16), source, count)
            source = l1.get(asc.float16)
        matmul.set_tensor_a(source)
        matmul.set_tensor_b(in_gm(b))
        matmul.iterate_all(in_gm(c + own * half * N))
        if way != "GM to L1":
            queue.free_tensor(tensor)

    c = np.zeros_like(C)
    clean(kernel, given, B, c)
    np.testing.assert_array_equal(c, C)


@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("result", [np.float16, np.int8])
def test_integer_sums_are_scaled_on_their_way_out(by_column, result):
    factors = np.float32(2.0 ** -(np.arange(N) % 3 * by_column + 1))
    scales = factors.view(np.uint32).astype(np.uint64) | 1 << 46

    def kernel(a, b, scale, c):
        kinds = (adv.MatmulType(GM, ND, each.dtype) for each in (a, b, c))
        matmul = adv.Matmul(*kinds)
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(M, N, K))
        if by_column:
            matmul.set_quant_vector(in_gm(scale))
        else:
            matmul.set_quant_scalar(int(scales[0]))
        matmul.iterate_all(in_gm(c + own_half(matmul, a, b)))

    c = np.zeros((M, N), result)
    clean(kernel, A.astype(np.int8), B.astype(np.int8), scales, c)
    expected = C * factors
    np.testing.assert_array_equal(
        c, np.rint(expected).clip(-128, 127) if result is np.int8 else expected
    )


@pytest.mark.parametrize(
    ("layout", "axes"),
    [("NORMAL", "bhsd"), ("BNGS1S2", "bhsd"), ("BSNGD", "bshd"), ("SBNGD", "sbhd")],
)
@pytest.mark.parametrize("shared_b", [False, True])
def test_batches_in_every_layout(layout, axes, shared_b):
    batches, heads, s1, s2, d = 2, 3, 20, 40, 24
    heads_b = 1 if shared_b else heads
    q, k = small_integers(1, batches, heads, s1, d), small_integers(2, batches, heads_b, s2, d)
    bias = small_integers(3, batches, heads, 1, s2, dtype=np.float32)
    info = {
        f"{name}_layout_info_{axis}": size
        for name, names, sizes in (
            ("a", "bsngd", (batches, s1, 1, heads, d)),
            ("b", "bsngd", (batches, s2, 1, heads_b, d)),
            ("c", ("b", "s1", "n", "g", "s2"), (batches, s1, 1, heads, s2)),
        )
        for axis, size in zip(names, sizes, strict=True)
    }

    def start(rows, count, columns):
        return asc.get_block_idx() * count * columns * (1 if layout == "SBNGD" else rows)

    def kernel(q, k, bias, c):
        kinds = (
            adv.MatmulType(GM, ND, each.dtype, each is k, adv.LayoutMode[layout])
            for each in (q, k, c)
        )
        matmul = adv.Matmul(*kinds)
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(s1, s2, d, is_bias=1, **info))
        matmul.set_tensor_a(in_gm(q + start(s1, heads, d)))
        matmul.set_tensor_b(in_gm(k + start(s2, heads_b, d)), True)
        matmul.set_bias(in_gm(bias + asc.get_block_idx() * heads * s2))
        matmul.iterate_batch(in_gm(c + start(s1, heads, s2)), heads, heads_b)

    def laid_out(array):
        return np.einsum(f"bhsd->{axes}", array).copy()

    expected = laid_out(np.float32(q) @ np.float32(k).swapaxes(2, 3) + bias)
    c = np.zeros_like(expected)
    clean(kernel, laid_out(q), laid_out(k), bias, c)
    np.testing.assert_array_equal(c, expected)


def bytes_read_of(program, name):
    ops = (program.ops[number] for stream in program.streams for number in stream.ops)
    reads = (each for op in ops for each in op.reads if each.in_gm)
    return sum(each.nbytes for each in reads if program.regions[each.space].name == name)


@pytest.mark.parametrize(("shares_a", "shares_b"), [(False, False), (False, True), (True, True)])
def test_a_shared_operand_is_loaded_once_for_both_vector_cores(shares_a, shares_b):
    def kernel(a, b, c):
        kinds = (
            adv.MatmulType(GM, ND, asc.float16, ib_share=each) for each in (shares_a, shares_b)
        )
        matmul = adv.Matmul(*kinds, adv.MatmulType(GM, ND, asc.float32))
        own = tiling(M, N, K, step_n=3, step_k_b=3, depth_b1=9)
        adv.register_matmul(asc.TPipe(), None, matmul, own)
        matmul.set_tensor_a(in_gm(a))
        matmul.set_tensor_b(in_gm(b))
        matmul.iterate_all(in_gm(c + (0 if shares_a else own_half(matmul, a, b))))

    c = np.zeros_like(C)
    clean(kernel, A, B, c)
    np.testing.assert_array_equal(c, C)
    program = program_of(asc.jit(kernel, kernel_type=MIXED), a=A, b=B, c=c)
    assert bytes_read_of(program, "b") == B.nbytes * (1 if shares_b else 2)


def test_an_overrun_points_to_the_kernels_own_call():
    def kernel(a, b, c):
        matmul = plain()
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(M, N, K))
        matmul.set_tensor_a(in_gm(a))
        matmul.set_tensor_b(in_gm(b))
        matmul.iterate_all(in_gm(c + 8))

    marked = asc.jit(kernel, matmul_cube_only=True)
    (finding,) = aicore_sim.simulate(marked, A, B, np.zeros_like(C)).findings
    assert finding.rule == "out-of-bounds"
    assert finding.summary.startswith("IterateAll writes up to 32 bytes past the end of c")
    assert finding.locations[0].code.strip() == "matmul.iterate_all(in_gm(c + 8))"


def test_messages_cost_time():
    def kernel(a, b, c):
        matmul = plain()
        adv.register_matmul(asc.TPipe(), None, matmul, tiling(M, N, K))
        if asc.get_block_idx() == 0:
            matmul.set_tensor_a(in_gm(a))
            matmul.set_tensor_b(in_gm(b))
            while matmul.iterate():
                matmul.get_tensor_c(in_gm(c))

    served, direct = (
        clean(kernel, A, B, np.zeros_like(C), kernel_type=each) for each in (MIXED, CUBE)
    )
    round_trip = 2 * load_chip("910B2").cube.cross_core_cycles
    assert served.cycles > direct.cycles + 9 * round_trip
