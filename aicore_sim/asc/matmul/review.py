"""What happens to a tiling on its way into a Matmul: `-p`, the check, and a note for the report."""

from aicore_sim.asc.matmul.config import Design
from aicore_sim.asc.matmul.constraints import Matrix, Room, broken_constraints
from aicore_sim.asc.matmul.context import SHARE_FIELDS, context
from aicore_sim.asc.matmul.tiling import CXX_NAMES, TCubeTiling
from aicore_sim.base.errors import UsageError
from aicore_sim.machine.core import Core
from aicore_sim.report.result import MatmulTiling

_FIX = "change the fields named, or leave them to GetTiling"


def pinned(tiling: TCubeTiling) -> TCubeTiling:
    """With the fields that `-p` sets. The core's share stays: the kernel has used it already."""
    pins = {name: value for name, value in context().pins.items() if name not in SHARE_FIELDS}
    return TCubeTiling(**{name: int(getattr(tiling, name)) for name in CXX_NAMES} | pins)


def check_tiling(core: Core, tiling: TCubeTiling, design: Design, a: Matrix, b: Matrix) -> None:
    """At a Matmul's first product, since kernels register idle ones with tilings of zeros."""
    known, key = core.device.matmul_tilings, tuple(vars(tiling).values())
    if key not in known:
        known[key] = _described(tiling, design)
    room, bias_bits = Room.of(core.device.chip), design.bias.dtype.bits
    breaches = broken_constraints(tiling, room, a, b, bias_bits=bias_bits, mdl=design.is_mdl)
    if not breaches:
        return
    summary = "Matmul's tiling is not legal: " + "; ".join(each.sentence for each in breaches)
    # What a host changes may suit the vendor's choice of the other fields, if not ours.
    if changed := known[key].changed:
        summary += f" (the simulator's tiler chose all but {', '.join(changed)})"
    if any(each.stops for each in breaches):
        fix = _FIX if tiling.base_m else "check that GetTiling did not return -1"
        raise core.halt("illegal-tiling", summary, fix=fix)
    is_fatal = any(each.fatal for each in breaches) and not changed
    core.report("illegal-tiling", summary, fix=_FIX, severity="error" if is_fatal else "warning")


def _described(tiling: TCubeTiling, design: Design) -> MatmulTiling:
    """It is ours if one of ours has its shape. Hosts often change some fields afterwards."""
    fields = vars(tiling)
    changes = [
        [CXX_NAMES[name] for name, value in vars(made).items() if value != fields[name]]
        for made in context().made
        if (made.m, made.n, made.k_a) == (tiling.m, tiling.n, tiling.k_a)
        or (made.share_l1_size, made.base_k) == (tiling.share_l1_size, tiling.base_k)
    ]
    if not changes and (shares := sorted(context().pins.keys() & SHARE_FIELDS)):
        name = shares[0]
        if fields[name] != context().pins[name]:
            raise UsageError(f"-p {CXX_NAMES[name]} needs a tiling that GetTiling makes")
    fewest: list[str] = min(changes, key=len, default=[])
    return MatmulTiling(
        {CXX_NAMES[name]: int(value) for name, value in fields.items()},
        "simulator" if changes else "constant" if design.has_constant_tiling else "program",
        tuple(fewest),
    )
