"""Hand-built programs, and a chip whose numbers are easy to add up."""

from dataclasses import replace

from aicore_sim.arch import chip as chips
from aicore_sim.program.access import UB, Access, Walk
from aicore_sim.program.instruction import Bookkeeping, Copy, Flag, Pipe, SetFlag, Vector, WaitFlag
from aicore_sim.program.legacy import Program, Stream
from aicore_sim.program.op import Action, Cost, Location, QueueStep
from aicore_sim.program.stream import Region
from aicore_sim.program.timeline import Stall
from aicore_sim.timing import time_program

S, MTE2, V, MTE3 = Pipe
HERE = Location("kernel.py", 1)
REAL = chips.load_chip("910B2")

# At 1000 MHz a nanosecond is a cycle, and a GB/s is a byte per cycle.
ROUND = replace(
    REAL,
    clock_mhz=1000,
    cores=4,
    l2_bytes=4096,
    l2_gb_per_s=256,
    hbm_gb_per_s=32,
    launch=chips.LaunchTiming(base_us=1, per_core_us=0.5),
    scalar=chips.ScalarTiming(
        start_cycles=0,
        fetch_ns=0,
        dispatch_cycles=1,
        queue_call_cycles=10,
        bookkeeping_cycles=2,
        init_buffer_cycles=50,
        access_cycles=5,
        miss_cycles=100,
    ),
    pipes=chips.PipeTiming(vector_queue=2, copy_queue=16, flag_cycles=2, barrier_cycles=3),
    vector=replace(
        REAL.vector, deque_cycles=7, copy_conflict_cycles=0, add=chips.OperationTiming(10, 1, 2)
    ),
    copy=chips.CopyTiming(
        issue_cycles=8,
        burst_cycles=5,
        read_bytes_per_cycle=64,
        write_bytes_per_cycle=32,
        miss_gb_per_s=32,
        misaligned_cost=0.5,
    ),
    memory=chips.MemoryTiming(
        l2_latency_ns=40,
        hbm_latency_ns=100,
        loaded_latency_ns=0,
        write_latency_ns=50,
        l2_efficiency=1,
        hbm_efficiency=1,
        l2_write_cost=0.5,
        write_back_cost=2,
        bypass_burst_bytes=64,
        same_address_cost=1,
    ),
)


def load(base=0, length=1024, stride=0, count=1, *, space=0, tile=0, pipe=MTE2, **options):
    gm = Access(space, base, length, stride, count)
    return Copy(pipe, "DataCopy", HERE, gm, Access(UB, 0, length * count), tile, **options)


def store(*rows, space=2, **options):
    return load(*rows, space=space, pipe=MTE3, **options)


def vector(repeats=10, sources=(), destination=None, cost=Cost.ADD, width=2, tile=0):
    return Vector(V, "Add", HERE, cost, width, repeats, sources, destination, (), (), tile)


def set_flag(source, target, id=0, step=None):
    return SetFlag(source, "SetFlag", HERE, Flag(source, target, id), step)


def wait_flag(source, target, id=0, step=None):
    return WaitFlag(target, "WaitFlag", HERE, Flag(source, target, id), step)


def queue_calls(name, buffer, producer, consumer, id):
    """A buffer's first alloc, then its later alloc, enque, deque and free."""
    alloc, enque, deque, free = (QueueStep(name, buffer, Action(step)) for step in range(4))
    return (
        Bookkeeping(producer, "AllocTensor", HERE, alloc),
        wait_flag(consumer, producer, id, alloc),
        set_flag(producer, consumer, id, enque),
        wait_flag(producer, consumer, id, deque),
        set_flag(consumer, producer, id, free),
    )


def add_stream(tiles, nbytes, buffers, first=0):
    """What the Add kernel executes on one core."""
    ends = {"x": (MTE2, V, 0), "y": (MTE2, V, buffers), "z": (V, MTE3, 0)}
    calls = [
        [
            queue_calls(name, b, source, target, id + b)
            for name, (source, target, id) in ends.items()
        ]
        for b in range(buffers)
    ]
    stream = []
    for tile in range(tiles):
        x, y, z = calls[tile % buffers]
        alloc = tile >= buffers
        base = (first + tile) * nbytes
        *sources, result = (Walk((q * buffers + tile % buffers) * nbytes) for q in range(3))
        stream += [x[alloc], y[alloc]]
        stream += [load(base, nbytes, tile=tile), load(base, nbytes, space=1, tile=tile)]
        stream += [x[2], y[2], x[3], y[3], z[alloc]]
        stream += [vector(nbytes // 256, tuple(sources), result, tile=tile), z[2], x[4], y[4]]
        stream += [z[3], store(base, nbytes, tile=tile), z[4]]
    return stream


def program(*streams, nbytes=2**26):
    regions = [Region(name, index * nbytes, nbytes, 2) for index, name in enumerate("xyz")]
    return Program([Stream(list(stream), []) for stream in streams], regions)


def run(*streams, chip=ROUND, l2="cold"):
    return time_program(program(*streams), chip, l2=l2)


def spans(timeline, pipe, core=0):
    rows = timeline.cores[core].spans
    return rows[rows["pipe"] == pipe][["start", "end"]].tolist()


def stalls(timeline, pipe, core=0):
    rows = timeline.cores[core].stalls
    rows = rows[rows["pipe"] == pipe][["start", "end", "cause"]]
    return [(start, end, Stall(cause).name) for start, end, cause in rows.tolist()]
