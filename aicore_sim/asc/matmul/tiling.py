"""TCubeTiling: how a matrix product is cut up among the cores, L1 and L0."""

from dataclasses import dataclass, field

from aicore_sim.asc.hosts import cxx_names, tiling


def _in_cxx(name: str) -> int:
    return field(default=0, metadata={"cxx": name})


@tiling(integer="int32_t")
@dataclass
class TCubeTiling:
    """How Matmul cuts up C = A x B. The fields are in the card's order, and count elements.

    Each core computes `single_core_m` by `single_core_n` of C, in base blocks that fit L0. L1 holds
    `depth_a1` base blocks of A, which are one or two loads of `step_m` by `step_k_a`, and B alike.
    """

    used_core_num: int = 0
    m: int = _in_cxx("M")
    n: int = _in_cxx("N")
    k_a: int = _in_cxx("Ka")
    k_b: int = _in_cxx("Kb")
    single_core_m: int = 0
    single_core_n: int = 0
    single_core_k: int = 0
    base_m: int = 0
    base_n: int = 0
    base_k: int = 0
    depth_a1: int = 0
    depth_b1: int = 0
    step_m: int = 0
    step_n: int = 0
    is_bias: int = 0
    trans_length: int = 0
    iterate_order: int = 0
    share_mode: int = 0
    share_l1_size: int = 0
    share_l0c_size: int = _in_cxx("shareL0CSize")
    share_ub_size: int = 0
    batch_m: int = 0
    batch_n: int = 0
    single_batch_m: int = 0
    single_batch_n: int = 0
    step_k_a: int = _in_cxx("stepKa")
    step_k_b: int = _in_cxx("stepKb")
    depth_a_l1_cache_ub: int = _in_cxx("depthAL1CacheUB")
    depth_b_l1_cache_ub: int = _in_cxx("depthBL1CacheUB")
    db_l0a: int = _in_cxx("dbL0A")
    db_l0b: int = _in_cxx("dbL0B")
    db_l0c: int = _in_cxx("dbL0C")
    a_layout_info_b: int = _in_cxx("ALayoutInfoB")
    a_layout_info_s: int = _in_cxx("ALayoutInfoS")
    a_layout_info_n: int = _in_cxx("ALayoutInfoN")
    a_layout_info_g: int = _in_cxx("ALayoutInfoG")
    a_layout_info_d: int = _in_cxx("ALayoutInfoD")
    b_layout_info_b: int = _in_cxx("BLayoutInfoB")
    b_layout_info_s: int = _in_cxx("BLayoutInfoS")
    b_layout_info_n: int = _in_cxx("BLayoutInfoN")
    b_layout_info_g: int = _in_cxx("BLayoutInfoG")
    b_layout_info_d: int = _in_cxx("BLayoutInfoD")
    c_layout_info_b: int = _in_cxx("CLayoutInfoB")
    c_layout_info_s1: int = _in_cxx("CLayoutInfoS1")
    c_layout_info_n: int = _in_cxx("CLayoutInfoN")
    c_layout_info_g: int = _in_cxx("CLayoutInfoG")
    c_layout_info_s2: int = _in_cxx("CLayoutInfoS2")
    batch_num: int = _in_cxx("BatchNum")
    mx_type_para: int = 0


CXX_NAMES = cxx_names(TCubeTiling)
