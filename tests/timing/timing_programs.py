"""Hand-built programs, and a chip whose numbers are easy to add up."""

from dataclasses import replace

from aicore_sim.arch import chip as chips
from aicore_sim.program.access import Access, Walk
from aicore_sim.program.op import Action, Cost, Flag, Kind, Location, Op, QueueStep, VectorWork
from aicore_sim.program.stream import Instruction, Region, assemble
from aicore_sim.program.timeline import Stall
from aicore_sim.timing import time_program

HERE = Location("kernel.py", 1)
REAL = chips.load_chip("910B2")
S, MTE2, V, MTE3 = map(REAL.arch.pipe_named, ("S", "MTE2", "V", "MTE3"))
UB = REAL.arch.positions["VECIN"].space
BANKS = REAL.arch.memories[UB].banks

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
        ub_load_share=1,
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
        partial_read_cycles=12,
        partial_write_ns=30,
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
        same_line_ns=40,
        dirty_share=1,
    ),
)


def instruction(kind, pipe, call, operand=0, tile=-1, **fields):
    return Instruction(Op(kind, pipe, call, HERE, **fields), operand, tile)


def load(base=0, length=1024, stride=0, count=1, *, space=0, tile=0, pipe=MTE2, into=UB, **options):
    ends = {
        "reads": (Access(space, 0, length, stride, count),),
        "writes": (Access(into, 0, length * count),),
    }
    return instruction(Kind.COPY, pipe, "DataCopy", base, tile, **ends, **options)


def store(*rows, space=2, pipe=MTE3, **options):
    op, base, tile = load(*rows, space=space, pipe=pipe, **options)
    return Instruction(op._replace(reads=op.writes, writes=op.reads), base, tile)


def vector(
    repeats=10, sources=(), destination=None, cost=Cost.ADD, width=2, tile=0, counted=False, **ends
):
    work = VectorWork(cost, width, repeats, sources, destination, counted)
    return instruction(Kind.VECTOR, V, "Add", 0, tile, work=work, **ends)


def set_flag(source, target, id=0, step=None):
    return instruction(Kind.SET_FLAG, source, "SetFlag", flag=Flag(source, target, id), step=step)


def wait_flag(source, target, id=0, step=None):
    return instruction(Kind.WAIT_FLAG, target, "WaitFlag", flag=Flag(source, target, id), step=step)


def barrier(pipe):
    return instruction(Kind.BARRIER, pipe, "PipeBarrier")


def bookkeeping(call, pipe=S, step=None):
    return instruction(Kind.BOOKKEEPING, pipe, call, step=step)


def signal(pipe, token):
    return instruction(Kind.SIGNAL, pipe, "SyncAll", token)


def await_tokens(pipe, *tokens):
    """`program` turns the tokens into the number of their group."""
    return instruction(Kind.AWAIT, pipe, "SyncAll", tokens)


def queue_calls(name, buffer, producer, consumer, id):
    """A buffer's first alloc, then its later alloc, enque, deque and free."""
    alloc, enque, deque, free = (QueueStep(name, buffer, Action(step)) for step in range(4))
    return (
        bookkeeping("AllocTensor", producer, alloc),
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


def program(*streams, nbytes=2**26, arch=REAL.arch):
    regions = [Region(name, index * nbytes, nbytes, 2) for index, name in enumerate("xyz")]
    groups = {}

    def numbered(each):
        if each.op.kind is not Kind.AWAIT:
            return each
        return each._replace(operand=groups.setdefault(each.operand, len(groups)))

    blocks = [list(map(numbered, stream)) for stream in streams]
    return assemble(arch, blocks, regions, groups)


def run(*streams, chip=ROUND, l2="cold"):
    return time_program(program(*streams, arch=chip.arch), chip, l2=l2)


def spans(timeline, pipe, core=0):
    rows = timeline.cores[core].spans
    return rows[rows["pipe"] == pipe][["start", "end"]].tolist()


def stalls(timeline, pipe, core=0):
    rows = timeline.cores[core].stalls
    rows = rows[rows["pipe"] == pipe][["start", "end", "cause"]]
    return [(start, end, Stall(cause).name) for start, end, cause in rows.tolist()]
