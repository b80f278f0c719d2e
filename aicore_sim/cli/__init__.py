"""The `aicore-sim` command."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from aicore_sim.base.errors import SimError, UsageError, shortage
from aicore_sim.base.version import __version__
from aicore_sim.cli import report, streams
from aicore_sim.cli.commands import calibrate, compare, listing, plot, run

__all__ = ["main"]

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in {
    "run": run.run,
    "plot": plot.plot,
    "compare": compare.compare,
    "calibrate": calibrate.calibrate,
    "list": listing.list_bundled,
}.items():
    app.command(_name)(streams.quiet_on_closed_output(_command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"aicore-sim {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Simulate, check and time kernels for the Ascend AI Core. Try: aicore-sim run add"""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if argv is None:
        atexit.register(gc.freeze)  # Python's last collections would take an eighth of a short run
    streams.replace_closed_streams()
    ours = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    programs: list[str] = []
    if "--" in ours:
        split = ours.index("--")
        ours, programs = ours[:split], ours[split + 1 :]
    failure: SimError
    try:
        command = typer.main.get_command(app)
        status = command.main(ours, "aicore-sim", standalone_mode=False, obj=tuple(programs))
        sys.stdout.flush()
        return status or 0
    except typer.TyperException as error:
        failure = UsageError(error.format_message())
    except BrokenPipeError:
        return streams.output_closed()
    except SimError as error:
        failure = error
    except Exception as error:
        if (lack := shortage(error)) is None:
            raise
        failure = lack
    except KeyboardInterrupt:
        return streams.INTERRUPTED
    # Looked up here, because a command line that does not parse still gets its JSON.
    return report.print_failure(failure, as_json="--json" in ours)
