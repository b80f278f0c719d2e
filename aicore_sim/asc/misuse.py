"""What it means when a tensor lacks an attribute.

A `__getattr__` could say so on the spot, but Python then reads all of a tensor's attributes slowly.
"""

from aicore_sim.asc.missing import no_such_name
from aicore_sim.asc.tensor import GlobalTensor, Tensor
from aicore_sim.machine.core import current

_GIVEN_WITH_MEMORY = ("_address", "_allocation", "_nbytes", "_position", "dtype")


def explained(error: AttributeError) -> BaseException:
    """What to raise in the place of an error that has ended the running core."""
    if not isinstance(error.obj, Tensor) or error.name is None:
        return error
    kind = type(error.obj)
    if error.name not in _GIVEN_WITH_MEMORY:
        missing = no_such_name(kind.__name__, error.name, dir(kind))
        return missing.with_traceback(error.__traceback__)
    core = current()
    fix = "set_global_buffer" if kind is GlobalTensor else "alloc_tensor, deque or get"
    return core.halt(
        "invalid-argument",
        f"a {kind.__name__} is used before it has been given any memory",
        (core.source.reached(error) or core.where, ""),
        fix=f"call {fix} first",
    )
