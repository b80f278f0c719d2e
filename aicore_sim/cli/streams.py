"""Standard output and standard error, which may be closed, full or reserved for JSON."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

# Exit statuses, as a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
OUTPUT_CLOSED = 141


def print_note(message: str) -> None:
    print_to_stderr(f"note: {message}")


def print_warning(message: str) -> None:
    print_to_stderr(f"warning: {message}")


def print_to_stderr(text: str) -> None:
    """Control characters are escaped, since a message may quote users' names and files."""
    from aicore_sim.views.wording import printable

    print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr)


def quiet_on_closed_output(command: Callable[..., int]) -> Callable[..., int]:
    """End without an error if the reader closes the pipe, as `| head` does."""

    @wraps(command)
    def guarded(**given: Any) -> int:
        try:
            status = command(**given)
            sys.stdout.flush()
        except BrokenPipeError:
            return output_closed()
        return status

    return guarded


def output_closed() -> int:
    discard(1)
    return OUTPUT_CLOSED


def replace_closed_streams() -> None:
    """After a shell's `>&-`, Python has no stream to print to."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:
            discard(descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", encoding="utf-8", closefd=False))


def discard(descriptor: int) -> None:
    """Point a descriptor at the null device, so that Python's last flush of it cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


@contextmanager
def stdout_reserved(reserved: bool) -> Iterator[None]:
    """Send what kernels print to standard error, even from native code and child processes."""
    if not reserved:
        yield
        return
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)


def console() -> "Console":
    from rich.console import Console

    class Screen(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with the status of a wrong kernel

    return Screen(markup=False, emoji=False, highlight=False)
