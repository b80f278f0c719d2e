"""What C++ needs to reach the Matmul tilers, beside their own methods."""

import copy
import ctypes
from dataclasses import astuple

from aicore_sim.asc.matmul.tilers import BatchMatmulTiling, MatmulApiTiling
from aicore_sim.asc.matmul.tiling import TCubeTiling

new = BatchMatmulTiling
"""Makes any of the three kinds of tiler, since this class has the methods of all of them."""
clone = copy.deepcopy


def fill(tiler: MatmulApiTiling, address: int) -> int:
    """GetTiling, into the struct at `address`."""
    tiling = TCubeTiling()
    if not (status := tiler.get_tiling(tiling)):
        fields = list(astuple(tiling))
        (ctypes.c_int32 * len(fields)).from_address(address)[:] = fields
    return status


def enumerator(names: str, number: int) -> str:
    """The name of an enumerator. `names` is the header's list."""
    return dict(enumerate(names.split(", "))).get(number, str(number))
