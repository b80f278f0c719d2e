"""What it means when a tensor lacks an attribute.

A `__getattr__` could say so on the spot, but Python then reads all of a tensor's attributes slowly.
"""

from aicore_sim.asc.memory.tensor import GlobalTensor, Tensor
from aicore_sim.asc.missing import no_such_name
from aicore_sim.machine.core import current

_GIVEN_WITH_MEMORY = ("address", "allocation", "nbytes", "position", "dtype")


def explain(error: AttributeError) -> None:
    """If this error, which has ended the running core, is a tensor's, raise what it means."""
    if not isinstance(error.obj, Tensor) or error.name is None:
        return
    kind = type(error.obj)
    if error.name not in _GIVEN_WITH_MEMORY:
        missing = no_such_name(kind.__name__, error.name, dir(kind))
        raise missing.with_traceback(error.__traceback__) from None
    core = current()
    fix = "set_global_buffer" if issubclass(kind, GlobalTensor) else "alloc_tensor, deque or get"
    raise core.halt(
        "invalid-argument",
        f"a {kind.__name__} is used before it has been given any memory",
        (core.source.reached(error) or core.where, ""),
        fix=f"call {fix} first",
    )
