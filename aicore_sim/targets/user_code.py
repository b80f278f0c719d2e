"""Running a user's Python file, and telling them how it failed."""

import ast
import contextlib
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Sequence
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from aicore_sim.base import bundled
from aicore_sim.base.errors import CompileError, UsageError, shortage
from aicore_sim.report.finding import Finding, Mark

_PACKAGE = Path(__file__).parent.parent


def defines_case(path: Path) -> bool:
    """Whether the file defines or imports a `case` function. None of it runs."""
    nodes: list[ast.AST] = [_parse(path)]
    while nodes:
        match nodes.pop():
            case ast.FunctionDef(name="case") | ast.alias(name="case", asname=None):
                return True
            case ast.alias(asname="case") | ast.Assign([ast.Name("case")], ast.Lambda()):
                return True
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                pass
            case node:
                nodes.extend(ast.iter_child_nodes(node))
    return False


@contextlib.contextmanager
def loaded(path: Path, name: str, argv: Sequence[str] = ()) -> Iterator[ModuleType]:
    """Run the file as the module `name`, with its folder importable, as `python FILE` would."""
    module = ModuleType(name)
    module.__file__ = str(path)
    before = sys.argv, sys.path[:], sys.modules.get(name)
    sys.argv = [str(path), *argv]
    sys.path.insert(0, str(path.resolve().parent))
    sys.modules[name] = module
    try:
        with contextlib.chdir(Path.cwd()):  # come back, wherever the file goes
            exec(compile(_parse(path), path, "exec", dont_inherit=True), vars(module))
            yield module
    except SyntaxError as error:
        raise _compile_error(error, path) from None
    finally:
        sys.argv, sys.path[:], shadowed = before
        sys.modules.pop(name, None)
        if shadowed:
            sys.modules[name] = shadowed


def file_of(function: Callable[..., object], otherwise: str) -> Path:
    """The file or notebook cell that defines a function, or the one that a `partial` wraps."""
    code = getattr(getattr(function, "func", function), "__code__", None)
    return Path(code.co_filename if code else otherwise)


def report_crash(error: BaseException) -> Finding:
    """Print the user's part of the traceback to standard error, and make it a finding."""
    if isinstance(error, BrokenPipeError) or shortage(error):
        raise error  # a closed output or a full machine is not the kernel's fault
    trace = traceback.TracebackException.from_exception(error)
    marks = users_lines(error)
    # With no line of the user's, the fault is the simulator's, and its frames are the evidence.
    link = trace if marks else None
    while link:
        link.stack[:] = [frame for frame in link.stack if not _is_ours(frame.filename)]
        link = link.__cause__ or link.__context__
    sys.stderr.writelines(trace.format())
    summary = f"{type(error).__name__}: {error}".removesuffix(": ")
    return Finding("crash", "error", summary, marks[:3])


def users_lines(error: BaseException) -> tuple[Mark, ...]:
    """The user's own lines in an error's traceback, innermost first."""
    return tuple(
        Mark(frame.filename, frame.lineno or 0, code=frame.line or "")
        for frame in reversed(traceback.extract_tb(error.__traceback__))
        if not _is_ours(frame.filename) and not _is_library(frame.filename)
    )


def _parse(path: Path) -> ast.Module:
    try:
        source = path.read_bytes()
        _require_decodable(source, path)
        return ast.parse(source, path)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise _compile_error(error, path) from None


def _require_decodable(source: bytes, path: Path) -> None:
    """`ast.parse` overlooks a badly encoded comment, but Python refuses to run such a file."""
    try:
        decode_source(source)
    except (SyntaxError, UnicodeDecodeError):
        raise CompileError(
            f"{path.name} is not UTF-8 text, and names no encoding that fits it; "
            "save it as UTF-8, or start it with a line such as `# coding: gbk`"
        ) from None


def _compile_error(error: Exception, path: Path) -> CompileError:
    details = "".join(traceback.format_exception_only(error)).rstrip()
    return CompileError(f"{path.name} does not compile\n{details}")


def _is_ours(file: str) -> bool:
    return file.startswith("<frozen ") or (
        Path(file).is_relative_to(_PACKAGE) and not Path(file).is_relative_to(bundled.KERNELS)
    )


def _is_library(file: str) -> bool:
    return not Path(file).is_relative_to(bundled.KERNELS) and any(
        Path(file).is_relative_to(sysconfig.get_path(folder)) for folder in ("stdlib", "purelib")
    )
