"""z = softmax(q @ k.T / sqrt(dim)) @ v for each head, without ever storing all the scores.

Each vector core takes some rows of q, and goes through k and v a block of `keys` at a time. It has
its Cube core do both products, and keeps the softmax's running maximum and sum itself. While one
vector core works on its scores, the Cube core serves the other.
"""

from itertools import product

import numpy as np

import aicore_sim
from aicore_sim import asc

GM, UB = asc.TPosition.GM, asc.TPosition.VECCALC
HALF, FLOAT = asc.float16, asc.float32


@asc.jit(kernel_type=asc.KernelType.MIX_AIC_1_2)
def flash_attention(q, k, v, z, heads, seq, dim, rows, keys, qk_tiling, pv_tiling):
    qk = asc.adv.Matmul(matrix(GM, HALF), matrix(GM, HALF, is_trans=True), matrix(UB, FLOAT))
    pv = asc.adv.Matmul(matrix(UB, HALF), matrix(GM, HALF), matrix(UB, FLOAT))
    asc.adv.register_matmul(asc.TPipe(), None, qk, qk_tiling, pv, pv_tiling)  # the AIC stays here

    ub = asc.LocalMemAllocator()
    scores = ub.alloc(UB, FLOAT, rows * keys)
    weights = ub.alloc(UB, HALF, rows * keys)
    total = ub.alloc(UB, FLOAT, rows * dim)
    term = ub.alloc(UB, FLOAT, rows * dim)
    peak, mass, decay = (ub.alloc(UB, FLOAT, rows * 8) for _ in range(3))  # a block for each row

    jobs = list(product(range(heads), range(0, seq, rows)))
    for head, top in jobs[asc.get_block_idx() :: 2 * asc.get_block_num()]:
        m, start = min(rows, seq - top), head * seq * dim
        asc.duplicate(total, 0.0, m * dim)
        for first in range(0, seq, keys):
            n = min(keys, seq - first)
            qk.set_tail(m, n)
            qk.set_tensor_a(in_gm(q + start + top * dim))
            qk.set_tensor_b(in_gm(k + start + first * dim), transpose=True)
            qk.iterate_all(scores)

            asc.muls(scores, scores, dim**-0.5, m * n)
            statistics = mass, peak, scores, decay, mass, peak
            shape = asc.adv.SoftMaxShapeInfo(m, n, m, n)
            asc.adv.softmax_flash_v2(scores, *statistics, is_update=first > 0, shape_info=shape)
            asc.cast(weights, scores, asc.RoundMode.CAST_RINT, m * n)

            pv.set_org_shape(m, dim, n)
            pv.set_tail(m, dim, n)
            pv.set_tensor_a(weights)
            pv.set_tensor_b(in_gm(v + start + first * dim))
            pv.iterate_all(term)
            if first:  # the earlier terms are relative to the old maximum
                by_rows(asc.mul, total, decay, m, dim)
            asc.add(total, total, term, m * dim)

        by_rows(asc.div, total, mass, m, dim)
        result = term.reinterpret_cast(HALF)
        asc.cast(result, total, asc.RoundMode.CAST_RINT, m * dim)
        asc.set_flag(asc.HardEvent.V_MTE3)
        asc.wait_flag(asc.HardEvent.V_MTE3)
        asc.data_copy(in_gm(z + start + top * dim), result, m * dim)


def by_rows(operation, values, factors, rows, columns):
    """Combine each row with its own factor, 64 columns at a time."""
    strides = asc.BinaryRepeatParams(1, 1, 0, columns // 8, columns // 8, 1)
    for left in range(0, columns, 64):
        operation(values[left:], values[left:], factors, min(64, columns - left), rows, strides)


def matrix(position, dtype, is_trans=False):
    return asc.adv.MatmulType(position, asc.adv.CubeFormat.ND, dtype, is_trans)


def in_gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def tiling(m, n, k, b_is_transposed):
    tiler, result = asc.adv.MatmulApiTiling(), asc.adv.TCubeTiling()
    tiler.set_a_type(GM, "ND", HALF)
    tiler.set_b_type(GM, "ND", HALF, b_is_transposed)
    tiler.set_org_shape(m, n, k)
    tiler.get_tiling(result)
    return result


def reference(q, k, v):
    q, k, v = (each.astype(np.float32) for each in (q, k, v))
    scores = q @ k.swapaxes(1, 2) / np.float32(np.sqrt(q.shape[-1]))
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return {"z": weights @ v / weights.sum(axis=-1, keepdims=True)}


def case(
    heads: int = 2, seq: int = 512, dim: int = 128, rows: int = 64, keys: int = 256
) -> aicore_sim.Case:
    if min(heads, seq, dim, rows, keys) < 1 or any(size % 16 for size in (seq, dim, rows, keys)):
        raise ValueError("heads must be at least 1, and the other sizes positive multiples of 16")
    tensor = aicore_sim.TensorSpec((heads, seq, dim), "float16")
    sizes = {"heads": heads, "seq": seq, "dim": dim, "rows": rows, "keys": keys}
    tilings = {
        "qk_tiling": tiling(rows, keys, dim, True),
        "pv_tiling": tiling(rows, dim, keys, False),
    }
    return aicore_sim.Case(
        flash_attention,
        inputs=dict.fromkeys("qkv", tensor),
        outputs={"z": tensor},
        scalars=sizes | tilings,
        reference=reference,
        atol=1e-3,  # the weights are rounded to float16
    )
