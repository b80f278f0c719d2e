"""`asc.lib.host`: the Matmul tilers, and the enumerations that they take."""

from enum import Enum
from typing import NamedTuple

from aicore_sim.asc.enums import TPosition
from aicore_sim.asc.matmul.tilers import BatchMatmulTiling, MatmulApiTiling, MultiCoreMatmulTiling
from aicore_sim.asc.matmul.tiling import TCubeTiling

__all__ = [
    "BatchMatmulTiling",
    "CubeFormat",
    "DataType",
    "DequantType",
    "MatmulApiTiling",
    "MatmulConfigParams",
    "MatrixMadType",
    "MatrixTraverse",
    "MultiCoreMatmulTiling",
    "PlatformAscendCManager",
    "ScheduleType",
    "TCubeTiling",
    "TPosition",
    "get_ascendc_platform",
]

CubeFormat = Enum("CubeFormat", "ND NZ ZN ZZ NN ND_ALIGN SCALAR VECTOR", start=0)
DataType = Enum(
    "DataType", "DT_FLOAT DT_FLOAT16 DT_INT8 DT_INT32 DT_UINT8 DT_BF16 DT_BFLOAT16 DT_INT4"
)
DequantType = Enum("DequantType", "SCALAR TENSOR", start=0)
MatrixMadType = Enum("MatrixMadType", "NORMAL HF32 MXMODE", start=0)
MatrixTraverse = Enum("MatrixTraverse", "NOSET FIRSTM FIRSTN", start=0)
ScheduleType = Enum("ScheduleType", "INNER_PRODUCT OUTER_PRODUCT N_BUFFER_33", start=0)


class MatmulConfigParams(NamedTuple):
    mm_config_type: int = 1
    enable_l1_cache_ub: bool = False
    schedule_type: ScheduleType = ScheduleType.INNER_PRODUCT
    traverse: MatrixTraverse = MatrixTraverse.NOSET
    en_vec_nd2nz: bool = False


def get_ascendc_platform(soc_version: str | None = None) -> None:
    """A tiler needs no platform, since it works for the run's chip."""


class PlatformAscendCManager:
    get_instance = staticmethod(get_ascendc_platform)
