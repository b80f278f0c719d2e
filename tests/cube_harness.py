"""Puts bytes straight into a Cube core's memories, so that one instruction can be tested alone."""

import numpy as np

import aicore_sim
from aicore_sim import asc
from aicore_sim.machine.core import current
from aicore_sim.program.access import Access


def on_cube(body, *arrays, **options):
    def kernel(*addresses):
        body(*addresses)

    kernel = asc.jit(kernel_type=asc.KernelType.AIC_ONLY)(kernel)
    return aicore_sim.simulate(kernel, *arrays, **options)


def empty(position, dtype, count, address=0):
    return asc.LocalTensor(dtype, asc.TPosition[position], address, count)


def holding(position, dtype, array, address=0, written=None):
    """A tensor with an array's bytes. The elements that are not `written` stay unwritten."""
    data = np.ascontiguousarray(array).view(np.uint8).ravel()
    tensor = empty(position, dtype, data.size * 8 // dtype.bits, address)
    space = tensor.allocation.memory.space
    tags = None if written is None else np.where(written, 0, 255).repeat(array.itemsize)
    current().memories[space].store(Access(space, address, data.size), data, tags)
    return tensor


def contents(tensor):
    """Its elements, and which of them are junk."""
    space = tensor.allocation.memory.space
    data, tags = current().memories[space].load(Access(space, tensor.address, tensor.nbytes))
    junk = np.zeros(data.size, bool) if tags is None else tags > 0
    return data.view(tensor.dtype.numpy).copy(), junk.reshape(-1, tensor.dtype.size).any(axis=1)
