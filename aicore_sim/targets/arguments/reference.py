"""The user's function that says what a kernel's outputs must hold."""

import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from aicore_sim.base.errors import CompileError, UsageError, unknown
from aicore_sim.run.reference import Answers, Tensors, consult
from aicore_sim.targets.user_code import file_of, loaded


@dataclass(frozen=True)
class Reference:
    """`FILE.py:FUNCTION`. It holds no loaded code, so it pickles."""

    path: Path
    function: str
    from_torch: bool = False
    """The user gave the inputs as torch tensors."""

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> Self:
        file, _, function = (part.strip() for part in text.rpartition(":"))
        if not file or not function.isidentifier():
            raise UsageError(f"a reference is FILE.py:FUNCTION, not {text!r}")
        path = (folder / Path(file).expanduser()).absolute()
        if not path.is_file():
            raise UsageError(f"the reference's file {path} does not exist")
        return cls(path, function)

    def answers(
        self,
        inputs: Tensors,
        scalars: Mapping[str, Any],
        outputs: Sequence[str] | None,
        lists: Collection[str] = (),
    ) -> Answers:
        """Call the function through `consult`. A failure is bad input, and not the kernel's
        fault."""
        try:
            with self._loaded() as function:
                answers = consult(function, inputs, scalars, outputs, lists, self.from_torch)
                if any(each is not None for each in answers.values()):
                    return answers
                raise UsageError("the reference returns no arrays")
        except UsageError:
            raise
        except CompileError as error:
            raise UsageError(f"the reference {error}") from None
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(self.path)]
            where = f" at line {lines[-1]}" if lines else ""
            raise UsageError(
                f"the reference {self.path.name}:{self.function} raised "
                f"{type(error).__name__}{where}: {error}".removesuffix(": ")
            ) from None

    @contextmanager
    def _loaded(self) -> Iterator[Callable[..., object]]:
        with loaded(self.path, "__reference__") as module:
            functions = {k: v for k, v in vars(module).items() if callable(v)}
            if self.function not in functions:
                what = f"function in {self.path.name}"
                raise UsageError(unknown(what, self.function, functions))
            yield functions[self.function]


@dataclass(frozen=True, kw_only=True)
class ReferenceFunction(Reference):
    """A reference that is loaded already. Its `path` may be a notebook's cell."""

    compute: Callable[..., object]

    @classmethod
    def of(cls, function: Callable[..., object]) -> Self:
        name = getattr(function, "__name__", type(function).__name__)
        return cls(file_of(function, "function"), name, compute=function)

    @contextmanager
    def _loaded(self) -> Iterator[Callable[..., object]]:
        yield self.compute
