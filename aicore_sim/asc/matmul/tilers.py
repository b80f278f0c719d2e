"""The host's tilers, with the methods of pyasc's `asc.lib.host`. C++ hosts call the same ones.

A method returns 0, or -1 if it fails. For a size, -1 leaves the choice to the tiler.
"""

from dataclasses import replace
from enum import Enum
from typing import Any

from aicore_sim.arch.dtypes import DataType
from aicore_sim.arch.language import round_up
from aicore_sim.asc.declarations import public
from aicore_sim.asc.matmul.constraints import FRACTAL, Matrix, Room, broken_constraints
from aicore_sim.asc.matmul.context import context
from aicore_sim.asc.matmul.search import Axis, NoTilingError, Request, search
from aicore_sim.asc.matmul.tiling import TCubeTiling
from aicore_sim.base.errors import NotSimulatedError

Named = Enum | str
"""An enumerator, or its name."""

_BITS = {"FLOAT": 32, "FLOAT32": 32, "INT32": 32, "INT8": 8, "UINT8": 8, "INT4": 4}
_BITS |= {"FLOAT16": 16, "BF16": 16, "BFLOAT16": 16}
_IN_L1 = "TSCM", "A1", "B1"
_ORDERS = {"NOSET": None, "FIRSTM": 0, "FIRSTN": 1}


class Count(int):
    """A field of a tiling, with the method that pyasc's kernels call on one."""

    def ceildiv(self, divisor: int) -> int:
        return -(-self // divisor)


@public
class MatmulApiTiling:
    """Makes the TCubeTiling for a product on one core, by the simulator's own search."""

    def __init__(self, platform: object = None) -> None:
        self._full = Room.of(context().chip(), for_host=True)
        self._request = Request(self._full)
        self._batches: dict[str, int] = {}
        self._tiling = TCubeTiling()

    def set_a_type(
        self, pos: Named, type: Named, data_type: Named | DataType, is_trans: bool = False
    ) -> int:
        self._request.a = _matrix(pos, type, data_type, is_trans)
        return 0

    def set_b_type(
        self, pos: Named, type: Named, data_type: Named | DataType, is_trans: bool = False
    ) -> int:
        self._request.b = _matrix(pos, type, data_type, is_trans)
        return 0

    def set_c_type(self, pos: Named, type: Named, data_type: Named | DataType) -> int:
        self._request.c_bits = _bits(data_type)
        self._request.c_in_ub = _name(pos).startswith(("VEC", "LCM"))
        return 0

    def set_bias_type(self, pos: Named, type: Named, data_type: Named | DataType) -> int:
        self._request.bias_bits = _bits(data_type)
        return 0

    def enable_bias(self, is_bias_in: bool = False) -> int:
        self._request.bias = bool(is_bias_in)
        return 0

    set_bias = enable_bias

    def set_shape(self, m: int, n: int, k: int) -> int:
        return self._set("size", m, n, k)

    def set_org_shape(
        self, org_m_in: int, org_n_in: int, org_ka_in: int, org_kb_in: int = -1
    ) -> int:
        self._request.whole_k_b = max(int(org_kb_in), 0)
        return self._set("whole", org_m_in, org_n_in, org_ka_in)

    def set_fix_split(self, base_m_in: int = -1, base_n_in: int = -1, base_k_in: int = -1) -> int:
        if any(side == 0 or (side > 0 and side % FRACTAL) for side in (base_m_in, base_n_in)):
            return _failure(
                f"SetFixSplit is given {base_m_in} and {base_n_in}, "
                f"but each must be -1 or a multiple of {FRACTAL}"
            )
        return self._set("base", base_m_in, base_n_in, base_k_in)

    def set_split_range(
        self,
        max_base_m: int = -1,
        max_base_n: int = -1,
        max_base_k: int = -1,
        min_base_m: int = -1,
        min_base_n: int = -1,
        min_base_k: int = -1,
    ) -> int:
        self._set("base_most", max_base_m, max_base_n, max_base_k)
        return self._set("base_least", min_base_m, min_base_n, min_base_k)

    def set_buffer_space(
        self, l1_size: int = -1, l0_c_size: int = -1, ub_size: int = -1, bt_size: int = -1
    ) -> int:
        given = {"l1": l1_size, "l0c": l0_c_size, "ub": ub_size, "bt": bt_size}
        if min(given.values()) < -1:
            return _failure(f"SetBufferSpace is given {min(given.values())} bytes")
        sizes = {name: int(size) for name, size in given.items() if size >= 0}
        self._request.room = Room(*map(min, self._full, self._full._replace(**sizes)))
        return 0

    def set_traverse(self, traverse: Named) -> int:
        self._request.order = _ORDERS[_name(traverse)]
        return 0

    def set_dequant_type(self, dequant_type: Named) -> int:
        self._request.scale_vector = _name(dequant_type) == "TENSOR"
        return 0

    def set_sparse(self, is_sparce_in: bool = False) -> int:
        self._request.sparse = bool(is_sparce_in)
        return 0

    def set_mad_type(self, mad_type: Named) -> int:
        """HF32 leaves the tiling as it is."""
        if _name(mad_type) == "MXMODE":
            raise NotSimulatedError("MxMatmul is for the 950, which is not simulated")
        return 0

    def set_double_buffer(
        self,
        a: bool,
        b: bool,
        c: bool,
        bias: bool,
        trans_nd2nz: bool = True,
        trans_nz2nd: bool = True,
    ) -> int:
        """As on a card, it has no effect."""
        return 0

    def set_matmul_config_params(
        self,
        mm_config_type_in: Any = 1,
        enable_l1_cache_ub_in: bool = False,
        schedule_type_in: Named = "INNER_PRODUCT",
        traverse_in: Named = "NOSET",
        en_vec_nd2nz_in: bool = False,
    ) -> None:
        """Or takes them all as a MatmulConfigParams. Every tiling suits both NORM and MDL."""
        if isinstance(mm_config_type_in, tuple):
            return self.set_matmul_config_params(*mm_config_type_in)
        self._request.outer_product = _name(schedule_type_in) == "OUTER_PRODUCT"
        self._request.three_by_three = _name(schedule_type_in) == "N_BUFFER_33"
        if _name(traverse_in) != "NOSET":
            self.set_traverse(traverse_in)
        return None

    def set_a_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set_layout("a", b=b, s=s, n=n, g=g, d=d)

    def set_b_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set_layout("b", b=b, s=s, n=n, g=g, d=d)

    def set_c_layout(self, b: int, s: int, n: int, g: int, d: int) -> int:
        return self._set_layout("c", b=b, s1=s, n=n, g=g, s2=d)

    def set_batch_info_for_normal(self, batch_a: int, batch_b: int, m: int, n: int, k: int) -> int:
        self.set_a_layout(batch_a, m, 1, 1, k)
        self.set_b_layout(batch_b, n, 1, 1, k)
        return self.set_c_layout(max(batch_a, batch_b), m, 1, 1, n)

    def set_batch_num(self, batch: int) -> int:
        self._batches["batch_num"] = int(batch)
        return 0

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """Fill in the tiling. If there is none, the reason goes to the standard error."""
        run = context()
        request = replace(self._request, pins=dict(run.pins))
        request.cores = request.pins.pop("used_core_num", request.cores)
        try:
            found = search(request)
            # What the user has pinned goes through, so that the kernel's finding can name it.
            if not run.pins:
                _require_legal(found, request)
        except NoTilingError as error:
            return _failure(str(error))
        self._tiling = replace(found, **self._batches)
        run.made.append(self._tiling)
        vars(tiling).update({name: Count(each) for name, each in vars(self._tiling).items()})
        return 0

    def get_base_m(self) -> int:
        return self._tiling.base_m or self._request.m.base or -1

    def get_base_n(self) -> int:
        return self._tiling.base_n or self._request.n.base or -1

    def get_base_k(self) -> int:
        return self._tiling.base_k or self._request.k.base or -1

    def _set(self, what: str, *sizes: int) -> int:
        for axis, size in zip(self._axes, sizes, strict=True):
            setattr(axis, what, max(int(size), 0))
        return 0

    def _set_layout(self, matrix: str, **extents: int) -> int:
        self._batches |= {f"{matrix}_layout_info_{k}": int(v) for k, v in extents.items()}
        return 0

    @property
    def _axes(self) -> tuple[Axis, Axis, Axis]:
        return self._request.m, self._request.n, self._request.k


@public
class MultiCoreMatmulTiling(MatmulApiTiling):
    """A MatmulApiTiling that also shares the product among cores."""

    def set_dim(self, dim: int) -> int:
        if dim < 1:
            return _failure(f"SetDim is given {dim} cores")
        self._request.cores = int(dim)
        return 0

    def set_single_shape(
        self, single_m_in: int = -1, single_n_in: int = -1, single_k_in: int = -1
    ) -> int:
        return self._set("single", single_m_in, single_n_in, single_k_in)

    def set_single_range(
        self,
        max_m: int = -1,
        max_n: int = -1,
        max_k: int = -1,
        min_m: int = -1,
        min_n: int = -1,
        min_k: int = -1,
    ) -> int:
        self._set("single_most", max_m, max_n, max_k)
        return self._set("single_least", min_m, min_n, min_k)

    def set_align_split(self, align_m: int, align_n: int, align_k: int) -> int:
        return self._set("single_unit", align_m, align_n, align_k)

    def enable_multi_core_split_k(self, flag: bool) -> None:
        self._request.split_k = bool(flag)

    def get_single_shape(self) -> tuple[int, int, int]:
        return self._tiling.single_core_m, self._tiling.single_core_n, self._tiling.single_core_k

    def get_core_num(self) -> tuple[int, ...]:
        """The cores used, and the shares along M and along N."""
        singles = self.get_single_shape()[:2]
        along = (-(-axis.length // (size or 1)) for axis, size in zip(self._axes, singles))  # noqa: B905
        return self._tiling.used_core_num, *along


@public
class BatchMatmulTiling(MultiCoreMatmulTiling):
    """The tiler for IterateBatch. It does not share batches among cores."""

    def get_core_num(self) -> tuple[int, ...]:
        return *super().get_core_num(), 1, 1


def _require_legal(tiling: TCubeTiling, request: Request) -> None:
    room, a, b = request.room, request.a, request.b
    for breach in broken_constraints(tiling, room, a, b, bias_bits=request.bias_bits, mdl=True):
        raise NoTilingError(breach.sentence)
    if request.m.base > round_up(tiling.single_core_m, FRACTAL):
        raise NoTilingError(
            f"SetFixSplit makes baseM {tiling.base_m}, but a core has {tiling.single_core_m} rows"
        )
    if request.three_by_three and max(tiling.step_m, tiling.step_k_a) > 3:
        raise NoTilingError(
            f"a core's A is {tiling.step_m} by {tiling.step_k_a} base blocks, "
            "but N_BUFFER_33 allows 3 by 3"
        )


def _failure(reason: str) -> int:
    context().log(f"MatmulApi Tiling: {reason}")
    return -1


def _name(value: Named | DataType) -> str:
    return value if isinstance(value, str) else value.name


def _bits(data_type: Named | DataType) -> int:
    """Hosts name a type for a bias that they do not have, so one that is unknown is no fault."""
    name = _name(data_type).upper().removeprefix("DT_")
    if name.startswith(("FLOAT8", "FLOAT4", "HIFLOAT")):
        raise NotSimulatedError(f"Matmul of {name} is for the 950, which is not simulated")
    return _BITS.get(name, 32)


def _matrix(pos: Named, form: Named, data_type: Named | DataType, transposed: bool) -> Matrix:
    transposed = bool(transposed) or _name(form) == "COLUMN_MAJOR"
    return Matrix(_bits(data_type), transposed, _name(pos) in _IN_L1)
