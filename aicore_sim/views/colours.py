"""The colours of the figures and the page. They are Okabe and Ito's and Paul Tol's, which
colour-blind readers can tell apart."""

from aicore_sim.arch.architecture import Pipe
from aicore_sim.program.timeline import Stall

INK = "#222222"
FAINT = "#666666"
TRACK = "#E4E4E4"
ALARM = "#B2182B"
PATH = "#D7191C"
HAND_OFF = "#333333"
PIPE_COLOURS = ("#7A7A7A", "#0072B2", "#E69F00", "#009E73", "#AA4499", "#D55E00", "#882255")
WAIT_STYLES = {
    Stall.DATA: ("waits for data", "#CC6677"),
    Stall.BUFFER: ("waits for a buffer", "#332288"),
    Stall.FLAG: ("waits for a flag", "#999933"),
    Stall.DISPATCH: ("waits for Scalar", "#CCCCCC"),
    Stall.QUEUE_FULL: ("instruction queue full", "#DDCC77"),
    Stall.BARRIER: ("waits at a barrier", "#88CCEE"),
    Stall.OTHER_CORES: ("waits for other cores", "#000000"),
}


def pipe_colour(pipe: Pipe) -> str:
    """It goes by the pipe's number, so a pipe looks the same on every kind of core."""
    return PIPE_COLOURS[pipe.number % len(PIPE_COLOURS)]
