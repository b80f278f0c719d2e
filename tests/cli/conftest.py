import textwrap
from pathlib import Path

import pytest

SCALE = """\
import numpy as np
import aicore_sim
from aicore_sim import asc

@asc.jit
def scale(x, z, count):
    x_gm, z_gm = asc.GlobalTensor(), asc.GlobalTensor()
    x_gm.set_global_buffer(x)
    z_gm.set_global_buffer(z)
    pipe = asc.TPipe()
    source, sink = asc.TQue(asc.TPosition.VECIN, 1), asc.TQue(asc.TPosition.VECOUT, 1)
    pipe.init_buffer(source, 1, count * 4)
    pipe.init_buffer(sink, 1, count * 4)
    a = source.alloc_tensor(x.dtype)
    asc.data_copy(a, x_gm, count)
    source.enque(a)
    a, b = source.deque(x.dtype), sink.alloc_tensor(x.dtype)
    asc.add(b, a, a, count)
    sink.enque(b)
    source.free_tensor(a)
    b = sink.deque(x.dtype)
    asc.data_copy(z_gm, b, count)
    sink.free_tensor(b)

vector = aicore_sim.TensorSpec((64,), np.float32)
"""


@pytest.fixture
def user_file(cli):
    """Write a file that has the kernel `scale` (z = x + x), followed by `rest`."""

    def write(rest, name="mine.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(SCALE + textwrap.dedent(rest), encoding="utf-8")

    return write
