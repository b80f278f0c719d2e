"""What the tests of kernels share."""

import runpy

import numpy as np

import aicore_sim
from aicore_sim import asc
from aicore_sim.arch.chip import load_chip
from aicore_sim.base import bundled
from aicore_sim.report.finding import Journal
from aicore_sim.run.launch import Launch
from aicore_sim.run.recording import Recording
from aicore_sim.run.settings import Settings

VECIN, VECOUT, VECCALC = asc.TPosition.VECIN, asc.TPosition.VECOUT, asc.TPosition.VECCALC


def example(name):
    """The names that a bundled kernel's file defines."""
    return runpy.run_path(str(bundled.KERNELS / f"{name}.py"))


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def drain():
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)


def rules(result):
    return sorted(finding.rule for finding in result.findings)


def program_of(kernel, cores=1, **arguments):
    launch = Launch(kernel, arguments, kernel.__name__, cores)
    launch.kernel_type = getattr(kernel, "kernel_type", None)
    return Recording(launch, Settings(load_chip("910B2")), Journal()).run()


def in_ub(body, *arrays, **options):
    """Call `body` with each array in UB, and copy them all back afterwards.

    Their sizes must be multiples of 32 bytes.
    """

    def kernel(*addresses):
        pipe = asc.TPipe()
        tensors = []
        for address, array in zip(addresses, arrays, strict=True):
            buffer = asc.TBuf(VECCALC)
            pipe.init_buffer(buffer, array.nbytes)
            tensors.append(buffer.get(address.dtype))
            asc.data_copy(tensors[-1], gm(address), array.size)
        drain()
        body(*tensors)
        drain()
        for address, tensor in zip(addresses, tensors, strict=True):
            asc.data_copy(gm(address), tensor, tensor.get_size())

    return aicore_sim.simulate(kernel, *arrays, **options)


def with_the_cards_nan(halves):
    """Arithmetic drops a NaN's payload."""
    return np.where(np.isnan(halves), np.uint16(0x7FFF), halves.view(np.uint16)).view(np.float16)


def same_bits(actual, expected):
    bits = f"u{actual.itemsize}"
    np.testing.assert_array_equal(actual.view(bits), np.asarray(expected, actual.dtype).view(bits))
