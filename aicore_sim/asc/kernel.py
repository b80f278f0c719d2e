"""`asc.jit`, and the launch syntax `kernel[cores](...)`."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar, Generic, TypeVar

from aicore_sim.asc.declarations import public
from aicore_sim.asc.loops import with_iterate_loops
from aicore_sim.base.errors import UsageError
from aicore_sim.program import kernel_type as types
from aicore_sim.program.op import Location

T = TypeVar("T")


@public
class ConstExpr(Generic[T]):
    """Marks a parameter as known at compile time. Nothing is compiled here, so it is its value."""

    def __new__(cls, value: T) -> T:  # type: ignore[misc]
        return value


@public
class KernelType(Enum):
    """The cores of a block, for `jit(kernel_type=...)`. Only MIX types have cross-core flags."""

    AIV_ONLY = 0
    AIC_ONLY = 1
    MIX_AIV_HARD_SYNC = 2
    MIX_AIC_HARD_SYNC = 3
    MIX_AIV_1_0 = 4
    MIX_AIC_1_0 = 5
    MIX_AIC_1_1 = 6
    MIX_AIC_1_2 = 7


@public
@dataclass
class CompileOptions:
    """The keywords that `jit` takes for pyasc's compiler."""

    debug: bool = False
    strip_loc: bool = False
    verify_sync: bool = False
    print_ir_before_all: bool = False
    run_passes: bool = True
    kernel_type: Any = None
    opt_level: int | None = 3
    auto_sync: bool | None = True
    auto_sync_log: str | None = ""
    bisheng_options: tuple[str, ...] | None = None
    always_compile: bool = False
    matmul_cube_only: bool = False
    insert_sync: bool | None = None


class Kernel:
    """A function that can be launched. Called plainly, as a helper is, it just runs."""

    launcher: ClassVar[Callable[..., Any]]
    """`launcher(kernel, cores, *args, **kwargs)` simulates a launch. The `run` package sets it."""

    def __init__(
        self,
        function: Callable[..., Any],
        auto_sync: bool = True,
        kernel_type: KernelType | None = None,
        matmul_cube_only: bool = False,
    ) -> None:
        self._function = with_iterate_loops(function)
        if matmul_cube_only and kernel_type is None:
            kernel_type = KernelType.MIX_AIC_1_0
        self.auto_sync = auto_sync
        self.kernel_type: types.KernelType | None = None
        if kernel_type is not None:
            if not isinstance(kernel_type, KernelType):
                raise UsageError(f"kernel_type takes an asc.KernelType, not {kernel_type!r}")
            name, code = kernel_type.name, inspect.unwrap(function).__code__
            cores = types.KERNEL_TYPES["KERNEL_TYPE_" + name.replace("HARD_SYNC", "1_0")]
            where = Location(code.co_filename, code.co_firstlineno)
            self.kernel_type = types.KernelType(*cores, name, where, matmul_cube_only)
        functools.update_wrapper(self, function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else self._function.__get__(instance, owner)

    def __getitem__(self, configuration: int | tuple[Any, ...]) -> Callable[..., Any]:
        """`kernel[cores]` or `kernel[cores, stream]`: a launch that raises on any error."""
        cores = configuration[0] if isinstance(configuration, tuple) else configuration
        return functools.partial(Kernel.launcher, self, cores)


@public
def jit(
    function: Callable[..., Any] | None = None, *, auto_sync: bool = True, **compile_options: Any
) -> Any:
    """Mark a kernel or a helper. Of the options, `auto_sync`, `kernel_type` and
    `matmul_cube_only` count."""
    make = functools.partial(
        Kernel,
        auto_sync=auto_sync,
        kernel_type=compile_options.get("kernel_type"),
        matmul_cube_only=bool(compile_options.get("matmul_cube_only")),
    )
    return make if function is None else make(function)
