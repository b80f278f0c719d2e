"""All of `asc.adv`.

Written by `python -m codegen` from the declarations. It imports this file, so a name that no
longer exists has to be deleted here before it can run. Make no other edit.
"""

# ruff: noqa: I001, RUF022
# fmt: off
from aicore_sim.asc.adv.axes import (
    cumsum, reduce_all, reduce_any, reduce_max, reduce_mean, reduce_min, reduce_prod, reduce_sum,
    reduce_xor_sum,
)
from aicore_sim.asc.adv.bilinear import (
    bilinear_interpolation,
)
from aicore_sim.asc.adv.channel_norms import (
    BatchNormTiling, GroupNormTiling, batchnorm, groupnorm,
)
from aicore_sim.asc.adv.filters import (
    drop_out, pad, select, unpad,
)
from aicore_sim.asc.adv.flash import (
    SoftMaxParams, softmax_flash, softmax_flash_v2, softmax_flash_v3,
)
from aicore_sim.asc.adv.formats import (
    ConfusionTransposeTiling, trans_data, transpose,
)
from aicore_sim.asc.adv.functions import (
    acos, acosh, asin, asinh, atan, atanh, axpy, ceil, clamp_max, clamp_min, cos, cosh, digamma,
    erf, erfc, exp, faster_gelu, faster_gelu_v2, floor, fmod, frac, geglu, gelu, lgamma, log, log10,
    log2, power, reglu, round, sigmoid, sign, silu, sin, sinh, swiglu, swish, tan, tanh, trunc, xor,
)
from aicore_sim.asc.adv.layer_norms import (
    LayerNormPara, LayerNormSeparateTiling, NormTiling, deepnorm, layernorm, layernorm_grad,
    layernorm_grad_beta, layernorm_rstd, normalize,
)
from aicore_sim.asc.adv.matrices import (
    broadcast, mean, rmsnorm, sum,
)
from aicore_sim.asc.adv.progressions import (
    arange, arith_progression,
)
from aicore_sim.asc.adv.quantization import (
    anti_quant, dequant, quant,
)
from aicore_sim.asc.adv.ranking import (
    TopKInfo, TopkTiling, topk,
)
from aicore_sim.asc.adv.shapes import (
    CumSumInfo, DequantParams, LayerNormTiling, MaskShapeInfo, MeanParams, PadParams, PadTiling,
    RmsNormTiling, SoftMaxShapeInfo, SoftmaxTiling, SumParams, UnPadTiling,
)
from aicore_sim.asc.adv.softmaxes import (
    adjust_softmax_res, log_softmax, simple_softmax, softmax, softmax_grad, softmax_grad_front,
)
from aicore_sim.asc.adv.sorting import (
    concat, extract, sort,
)
from aicore_sim.asc.adv.welford import (
    WelfordFinalizePara, WelfordUpdateParam, welford_finalize, welford_update,
)
from aicore_sim.asc.matmul.api import (
    Matmul, MatmulImpl,
)
from aicore_sim.asc.matmul.config import (
    BatchMode, CubeFormat, IterateOrder, LayoutMode, MatmulConfig, MatmulPolicy, MatmulType,
    ScheduleType, get_ib_share_norm_config, get_mdl_config, get_normal_config,
)
from aicore_sim.asc.matmul.registration import (
    register_matmul,
)
from aicore_sim.asc.matmul.tilers import (
    BatchMatmulTiling, MatmulApiTiling, MultiCoreMatmulTiling,
)
from aicore_sim.asc.matmul.tiling import (
    TCubeTiling,
)

__all__ = [
    "BatchMatmulTiling", "BatchMode", "BatchNormTiling", "ConfusionTransposeTiling", "CubeFormat",
    "CumSumInfo", "DequantParams", "GroupNormTiling", "IterateOrder", "LayerNormPara",
    "LayerNormSeparateTiling", "LayerNormTiling", "LayoutMode", "MaskShapeInfo", "Matmul",
    "MatmulApiTiling", "MatmulConfig", "MatmulImpl", "MatmulPolicy", "MatmulType", "MeanParams",
    "MultiCoreMatmulTiling", "NormTiling", "PadParams", "PadTiling", "RmsNormTiling",
    "ScheduleType", "SoftMaxParams", "SoftMaxShapeInfo", "SoftmaxTiling", "SumParams",
    "TCubeTiling", "TopKInfo", "TopkTiling", "UnPadTiling", "WelfordFinalizePara",
    "WelfordUpdateParam", "acos", "acosh", "adjust_softmax_res", "anti_quant", "arange",
    "arith_progression", "asin", "asinh", "atan", "atanh", "axpy", "batchnorm",
    "bilinear_interpolation", "broadcast", "ceil", "clamp_max", "clamp_min", "concat", "cos",
    "cosh", "cumsum", "deepnorm", "dequant", "digamma", "drop_out", "erf", "erfc", "exp", "extract",
    "faster_gelu", "faster_gelu_v2", "floor", "fmod", "frac", "geglu", "gelu",
    "get_ib_share_norm_config", "get_mdl_config", "get_normal_config", "groupnorm", "layernorm",
    "layernorm_grad", "layernorm_grad_beta", "layernorm_rstd", "lgamma", "log", "log10", "log2",
    "log_softmax", "mean", "normalize", "pad", "power", "quant", "reduce_all", "reduce_any",
    "reduce_max", "reduce_mean", "reduce_min", "reduce_prod", "reduce_sum", "reduce_xor_sum",
    "register_matmul", "reglu", "rmsnorm", "round", "select", "sigmoid", "sign", "silu",
    "simple_softmax", "sin", "sinh", "softmax", "softmax_flash", "softmax_flash_v2",
    "softmax_flash_v3", "softmax_grad", "softmax_grad_front", "sort", "sum", "swiglu", "swish",
    "tan", "tanh", "topk", "trans_data", "transpose", "trunc", "unpad", "welford_finalize",
    "welford_update", "xor",
]
