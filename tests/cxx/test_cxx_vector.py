"""Each basic binding against the facade call that it stands for, and the scalar helpers."""

import numpy as np
import pytest

from aicore_sim import NotSimulatedError, asc, load, simulate

ROW = 2048
"""Bytes of output for each call."""

VIEWS = {
    "": ("float", asc.float32),
    "h": ("half", asc.float16),
    "s": ("int16_t", asc.int16),
    "i": ("int32_t", asc.int32),
    "u": ("uint32_t", asc.uint32),
    "c": ("int8_t", asc.int8),
    "m": ("uint8_t", asc.uint8),
}
"""A call sees the output as d, the inputs as a and b, and scratch as t, with these suffixes."""

BITS = [0x0F0F_3355_00FF_1248, 0]
UNARY, BINARY = "{1, 1, 9, 8}", "{1, 1, 1, 9, 8, 7}"
NAMES = vars(asc) | {
    "bits": BITS,
    "unary": asc.UnaryRepeatParams(1, 1, 9, 8),
    "binary": asc.BinaryRepeatParams(1, 1, 1, 9, 8, 7),
}
for enum in (asc.RoundMode, asc.CMPMODE, asc.SelMode, asc.ReduceOrder, asc.ReduceType):
    NAMES |= enum.__members__


def forms(cxx, python, operands, braces):
    """The count form, and both spellings of the mask form."""
    params = "unary" if braces == UNARY else "binary"
    return [
        (f"{cxx}({operands}, 100)", f"{python}({operands}, 100)"),
        (f"{cxx}({operands}, 40, 2, {braces})", f"{python}({operands}, 40, 2, {params})"),
        (f"{cxx}({operands}, bits, 2, {braces})", f"{python}({operands}, bits, 2, {params})"),
    ]


def counted(names, operands):
    """`names` holds `CxxName=python_name` pairs."""
    pairs = [each.split("=") for each in names.split()]
    return [(f"{cxx}({operands}, 70)", f"{python}({operands}, 70)") for cxx, python in pairs]


# fmt: off
CALLS = [
    *forms("Exp", "exp", "d, a", UNARY),
    *forms("Sub", "sub", "d, a, b", BINARY),
    *forms("Muls", "muls", "d, a, 3", UNARY),
    *forms("Axpy", "axpy", "d, ah, 2", UNARY),
    *forms("AddReluCast", "add_relu_cast", "dh, a, b", BINARY),
    *counted("Abs=abs Ln=ln Reciprocal=reciprocal Relu=relu Rsqrt=rsqrt Sqrt=sqrt", "d, a"),
    *counted("Add=add AddRelu=add_relu Div=div FusedMulAdd=fused_mul_add Max=max Min=min Mul=mul "
             "MulAddRelu=fused_mul_add_relu SubRelu=sub_relu MulAddDst=mul_add_dst", "d, a, b"),
    *counted("And=bitwise_and Or=bitwise_or", "ds, a_s, bs"),
    *counted("Not=bitwise_not", "ds, bs"),
    *counted("Adds=adds LeakyRelu=leaky_relu Maxs=maxs Mins=mins", "d, b, 1.5"),
    *counted("ShiftLeft=shift_left ShiftRight=shift_right", "di, ai, 3"),
    *counted("Duplicate=duplicate", "dh, 7"),
    (f"ShiftRight(di, ai, 3, 64, 1, {UNARY}, true)",
     "shift_right(di, ai, 3, 64, 1, unary, round_en=True)"),
    ("Adds<float, float>(d, a, 2, 9)", "adds(d, a, 2, 9)"),
    ("Duplicate(d, 5, bits, 2, 2, 16)", "duplicate(d, 5, bits, 2, 2, 16)"),
    (f"SetVectorMask<float>(0, 0x35); Mul<float, false>(d, a, b, MASK_PLACEHOLDER, 2, {BINARY})",
     "mul(d, a, b, [0x35, 0], 2, binary)"),
    ("set_mask_count(); set_vector_mask(0, 77); Adds<float, false>(d, a, 1, 0); set_mask_norm()",
     "adds(d, a, 1, 77)"),
    ("Cast(di, b, RoundMode::CAST_CEIL, 50)", "cast(di, b, CAST_CEIL, 50)"),
    (f"Cast(dh, a, RoundMode::CAST_ODD, bits, 2, {UNARY})",
     "cast(dh, a, CAST_ODD, bits, 2, unary)"),
    ("SetDeqScale(0.01f, 3, true); CastDequant<int8_t, int16_t, false, false>(dc, bs, 128)",
     "set_deq_scale(0.01, 3, True); cast_deq(dc, bs, 128, False, False)"),
    ("Compare(dm, a, b, CMPMODE::LE, 128)", "compare(dm, a, b, CMPMODE.LE, 128)"),
    ("Compares(dm, a, 2, CMPMODE::GT, 128)", "compares(dm, a, 2, GT, 128)"),
    ("Compare(a, b, CMPMODE::LT, 64, {}); GetCmpMask(dm)",
     "compare(a, b, LT, 64, BinaryRepeatParams()); get_cmp_mask(dm)"),
    ("Select(d, bm, a, 4, SELMODE::VSEL_TENSOR_SCALAR_MODE, 100)",
     "select(d, bm, a, 4, VSEL_TENSOR_SCALAR_MODE, 100)"),
    (f"Select(d, bm, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, bits, 2, {BINARY})",
     "select(d, bm, a, b, VSEL_TENSOR_TENSOR_MODE, bits, 2, binary)"),
    ("Duplicate(tu, (uint32_t)(uint64_t)bm.GetPhyAddr(), 8); SetCmpMask(tu); "
     f"Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(d, a, b, 2, {BINARY})",
     "select(d, bm, a, b, VSEL_TENSOR_TENSOR_MODE, 64, 2, binary)"),
    ("ReduceSum(d, a, t, 200); d.SetValue(1, GetAccVal<float>())",
     "reduce_sum(d, a, t, 200); d.set_value(1, get_acc_val())"),
    ("ReduceMax(d, a, t, 200, true)", "reduce_max(d, a, t, count=200, cal_index=True)"),
    ("ReduceMin(d, a, t, 30, 3, 8)", "reduce_min(d, a, t, 30, 3, 8)"),
    ("WholeReduceSum(d, a, 30, 3, 2, 1, 8)", "whole_reduce_sum(d, a, 30, 3, 2, 1, 8)"),
    ("WholeReduceMin(d, a, bits, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_INDEX)",
     "whole_reduce_min(d, a, bits, 3, 1, 1, 8, ORDER_ONLY_INDEX)"),
    ("ReduceRepeat<ReduceType::MAX>(t, a, 64, 3, 1, 1, 8); float value, index; "
     "GetReduceRepeatMaxMinSpr(value, index); d(0) = value; d(1) = index",
     "reduce_max(d, a, t, count=192, cal_index=True)"),
    ("BlockReduceMax(d, a, 3, 64, 1, 1, 8)", "block_reduce_max(d, a, 3, 64, 1, 1, 8)"),
    ("ReduceDataBlock<ReduceType::SUM>(d, a, 64, 3, 1, 1, 8)",
     "block_reduce_sum(d, a, 3, 64, 1, 1, 8)"),
    ("ReducePairElem<ReduceType::SUM>(d, a, 64, 3, 1, 1, 8)",
     "pair_reduce_sum(d, a, 3, 64, 1, 1, 8)"),
    ("RepeatReduceSum(d, a, 3, 40, 0, 1, 2, 8)", "repeat_reduce_sum(d, a, 3, 40, 0, 1, 2, 8)"),
    ("Brcb(d, a, 2, {1, 9})", "brcb(d, a, 2, BrcbRepeatParams(1, 9))"),
    ("Copy(d, a, 40, 2, {1, 1, 9, 8})", "copy(d, a, 40, 2, CopyRepeatParams(1, 1, 9, 8))"),
    ("CreateVecIndex(ti, 0, 64); Muls(ti, ti, 8, 64); Gather(d, a, tu, 4, 50)",
     "create_vec_index(ti, 0, count=64); muls(ti, ti, 8, 64); gather(d, a, tu, 4, count=50)"),
    ("uint64_t kept; GatherMask(d, a, 2, false, 0, {1, 2, 8, 0}, kept); du(100) = kept",
     "du.set_value(100, gather_mask(d, a, 2, False, 0, GatherMaskParams(1, 2, 8, 0)))"),
    ("Transpose(ds, bs)", "transpose(ds, bs)"),
    ("uint64_t to[16], from[16]; for (int i = 0; i < 16; ++i) { "
     "to[i] = ds.GetPhyAddr() + 32 * i; from[i] = (uint64_t)bs[16 * i].GetPhyAddr(); } "
     "TransDataTo5HD<int16_t>(to, from, {false, false, 1, 0, 0})", "transpose(ds, bs)"),
    ("Sort32(t, a, bu, 2); uint16_t n[4] = {32, 32}; uint32_t taken[4]; "
     "MrgSort<float, true>(d, {t, t[64], t, t}, n, taken, 3, 1); du(200) = taken[1]",
     "sort32(t, a, bu, 2); taken = []; "
     "mrg_sort(d, MrgSortSrcList(float32, t, t[64:]), [32, 32], taken, 3, 1, True); "
     "du.set_value(200, taken[1])"),
    ("LocalTensor<float> scores; Concat(scores, a, t, 2); "
     "Sort<float, true>(t, scores, bu, t[256], 2); Extract(d, du[64], t, 2)",
     "sort(t, a, bu, t[256:], 2, True); extract(d, du[64:], t, 2)"),
]
# fmt: on

TENSORS = "dabt"


def view_name(tensor, suffix):
    return "a_s" if tensor + suffix == "as" else tensor + suffix


def source():
    views = "\n".join(
        f"LocalTensor<{cxx}> {view_name(tensor, suffix)}"
        f"(TPosition::VECCALC, {index * ROW}, {ROW} / sizeof({cxx}));"
        for index, tensor in enumerate(TENSORS)
        for suffix, (cxx, _) in VIEWS.items()
    )
    calls = "\n".join(f"row([&] {{ {cxx}; }});" for cxx, _ in CALLS)
    return f"""
        #include "kernel_operator.h"
        using namespace AscendC;
        __global__ __aicore__ void calls(GM_ADDR x, GM_ADDR y) {{
            GlobalTensor<float> in, out;
            in.SetGlobalBuffer((float *)x);
            out.SetGlobalBuffer((float *)y);
            {views}
            uint64_t bits[2] = {{{BITS[0]}, {BITS[1]}}};
            DataCopy(a, in, {ROW // 4});
            DataCopy(b, in[{ROW // 4}], {ROW // 4});
            int done = 0;
            auto row = [&](auto call) {{
                PipeBarrier<PIPE_ALL>();
                Duplicate(d, 1, {ROW // 4});
                PipeBarrier<PIPE_ALL>();
                call();
                PipeBarrier<PIPE_ALL>();
                DataCopy(out[{ROW // 4} * done++], d, {ROW // 4});
            }};
            {calls}
        }}"""


@asc.jit
def twin(x, y):
    names = NAMES | {
        view_name(tensor, suffix): asc.LocalTensor(
            dtype, asc.TPosition.VECCALC, index * ROW, ROW // dtype.size
        )
        for index, tensor in enumerate(TENSORS)
        for suffix, (_, dtype) in VIEWS.items()
    }
    given, out, size = asc.GlobalTensor(), asc.GlobalTensor(), ROW // 4
    given.set_global_buffer(x)
    out.set_global_buffer(y)
    asc.data_copy(names["a"], given, size)
    asc.data_copy(names["b"], given[size:], size)
    for row, (_, python) in enumerate(CALLS):
        for step in (f"duplicate(d, 1, {size})", python):
            asc.pipe_barrier(asc.PipeID.PIPE_ALL)
            exec(step, names)
        asc.pipe_barrier(asc.PipeID.PIPE_ALL)
        asc.data_copy(out[row * size :], names["d"], size)


def build(folder, text):
    (folder / "kernel.asc").write_text(text)
    return load(folder / "kernel.asc")


def errors(result):
    return [finding.message for finding in result.findings if finding.severity == "error"]


def test_each_binding_gives_the_bits_of_its_facade_call(tmp_path):
    x = np.random.default_rng(0).uniform([[0.5], [-4]], 4, (2, ROW // 4)).astype(np.float32)
    got, expected = np.zeros((2, len(CALLS), ROW // 4), np.float32)
    assert errors(simulate(twin, x, expected)) == []
    assert errors(simulate(build(tmp_path, source()), x, got)) == []
    assert (expected != 1).any(axis=1).all()
    differs = (got.view(np.uint32) != expected.view(np.uint32)).any(axis=1)
    assert [CALLS[row][0] for row in np.flatnonzero(differs)] == []


SCALARS = {
    "min(3, 2.5f)": 2.5,
    "max(uint32_t(7), int64_t(-1))": 7,
    "min(4, 9)": 4,
    "AscendC::max(half(1.5), half(2))": 2,
    "Std::min(half(1.5), 2.0f)": 1.5,
    "abs(half(-2.5))": 2.5,
    "abs(-2.5f)": 2.5,
    "AscendC::abs(-3)": 3,
    "sqrt(half(6.25))": 2.5,
    "sqrt(6.25f)": 2.5,
    "sqrt(16)": 4,
    "max(out(0), 1)": 2.5,
    "AlignUp(33, 32)": 64,
    "Ceil(33, 32) + DivCeil(64, 32) + CeilDivision(1, 32)": 5,
    "ToFloat(ToBfloat16(1.00390625f))": 1,
    "Cast(Cast(3.0f))": 3,
    "ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(2.1f)": 3,
    "GetBitCount<1>(0xF1) + ScalarGetSFFValue<1>(8)": 8,
    "CountLeadingZero(1)": 63,
    "GetSortLen<float>(32)": 64,
    "Std::is_same<Std::conditional_t<true, half, int>, half>::value": 1,
    "sizeof(Conditional<false, float, half>::type)": 2,
}


@pytest.mark.parametrize(
    "prelude", ["", "#include <algorithm>\n#include <cmath>\nusing namespace std;"]
)
def test_scalar_helpers_stand_alone_and_beside_the_standard_library(tmp_path, prelude):
    lines = "\n".join(f"out.SetValue({i}, float({each}));" for i, each in enumerate(SCALARS))
    kernel = build(
        tmp_path,
        f"""{prelude}
        #include "kernel_operator.h"
        using namespace AscendC;
        __global__ __aicore__ void scalars(GM_ADDR y) {{
            GlobalTensor<float> out;
            out.SetGlobalBuffer((float *)y);
            {lines}
            dcci(y, ENTIRE_DATA_CACHE, CACHELINE_OUT);
        }}""",
    )
    y = np.zeros(len(SCALARS), np.float32)
    assert errors(simulate(kernel, y)) == []
    assert dict(zip(SCALARS, y.tolist(), strict=True)) == SCALARS


def test_a_kernels_own_helpers_win_and_a_tensor_list_is_read(tmp_path):
    kernel = build(
        tmp_path,
        """
        #include "kernel_operator.h"
        #include "kernel_operator_list_tensor_intf.h"
        #include "utils/debug/asc_printf.h"
        using namespace AscendC;
        template <class A, class B> A min(A a, B b) { return 41; }
        uint32_t AlignUp(uint32_t a, uint32_t b) { return 42; }
        __global__ __aicore__ void own(GM_ADDR list, GM_ADDR y) {
            WaitPreTaskEnd();
            GlobalTensor<int64_t> out;
            out.SetGlobalBuffer((int64_t *)y);
            ListTensorDesc tensors(list);
            TensorDesc<half> second;
            uint64_t shape[8];
            second.SetShapeAddr(shape);
            tensors.GetDesc(second, 1);
            int64_t all[] = {min(1, 2), AlignUp(1, 2), tensors.GetSize(), second.GetDim(),
                             second.GetIndex(), second.GetShape(1), (int64_t)second.GetDataPtr()};
            for (int i = 0; i < 7; ++i) out.SetValue(i, all[i]);
            SetNextTaskStart();
        }""",
    )
    described = np.array([48, 1, 5, 2 | 1 << 32, 6, 7, 0x1000, 0x2000], np.uint64)
    y = np.zeros(7, np.int64)
    assert errors(simulate(kernel, described, y)) == []
    assert y.tolist() == [41, 42, 2, 2, 1, 7, 0x2000]


def test_a_raw_vector_intrinsic_is_refused_by_name(tmp_path):
    text = '#include "kernel_operator.h"\n__global__ void raw() { vbitsort(0, 0, 0, 1); }'
    with pytest.raises(NotSimulatedError, match="vbitsort"):
        build(tmp_path, text)
