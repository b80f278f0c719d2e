"""The earlier form of a Program, and the ways to and from it, while its users move over."""

from dataclasses import dataclass

from aicore_sim.arch.architecture import load_architecture
from aicore_sim.program import instruction as old
from aicore_sim.program import stream as new
from aicore_sim.program.op import Flag, Kind, Op, ScalarWork, VectorWork
from aicore_sim.program.stream import Buffer, Instruction, Region


@dataclass
class Stream:
    instructions: list[old.Instruction]
    buffers: list[Buffer]
    finished: bool = True

    @property
    def ub_bytes(self) -> int:
        return max((buffer.address + buffer.nbytes for buffer in self.buffers), default=0)


@dataclass
class Program:
    streams: list[Stream]
    regions: list[Region]


class _Run(old.ScalarAccess):
    pass


def as_new(program):
    if isinstance(program, new.Program):
        return program
    groups = {}

    def convert(i):
        head = int(i.pipe), i.call, i.where
        match i:
            case old.Copy():
                gm, ub = (i.gm._replace(base=0),), (i.ub,)
                ends = (gm, ub) if i.pipe is old.Pipe.MTE2 else (ub, gm)
                op = Op(
                    Kind.COPY,
                    *head,
                    *ends,
                    atomic=i.atomic,
                    bypass_l2=i.bypass_l2,
                    polled=i.polled,
                    redundant=i.redundant,
                )
                return Instruction(op, i.gm.base, i.tile)
            case old.Vector():
                work = VectorWork(i.cost, i.width, i.repeats, i.sources, i.destination, i.counted)
                return Instruction(Op(Kind.VECTOR, *head, i.reads, i.writes, work), 0, i.tile)
            case old.ScalarAccess():
                access = i.access()
                base = access.base if access.in_gm else 0
                touched = (access._replace(base=access.base - base),)
                ends = ((), touched) if i.write else (touched, ())
                work = ScalarWork(len(i.offsets), i.misses)
                return Instruction(
                    Op(Kind.SCALAR_ACCESS, *head, *ends, work, polled=i.polled), base
                )
            case old.Bookkeeping():
                return Instruction(Op(Kind.BOOKKEEPING, *head, step=i.step))
            case old.SetFlag() | old.WaitFlag():
                kind = Kind.SET_FLAG if type(i) is old.SetFlag else Kind.WAIT_FLAG
                flag = Flag(*map(int, i.flag))
                return Instruction(Op(kind, *head, flag=flag, step=i.step, automatic=i.automatic))
            case old.Barrier():
                return Instruction(Op(Kind.BARRIER, *head, automatic=i.automatic))
            case old.Signal():
                return Instruction(Op(Kind.SIGNAL, *head), i.token)
            case old.Await():
                return Instruction(Op(Kind.AWAIT, *head), groups.setdefault(i.tokens, len(groups)))

    blocks = (map(convert, s.instructions) for s in program.streams)
    result = new.assemble(load_architecture(), blocks, program.regions)
    result.groups = list(groups)
    for made, given in zip(result.streams, program.streams):
        made.buffers, made.finished = given.buffers, given.finished
    return result


class _Offsets(list):
    pass


def as_old(program):
    if isinstance(program, Program):
        return program

    def convert(i):
        op = i.op
        head = old.Pipe(op.pipe), op.call, op.where
        match op.kind:
            case Kind.COPY:
                (read,), (write,) = i.reads, i.writes
                gm, ub = (read, write) if read.in_gm else (write, read)
                return old.Copy(
                    *head, gm, ub, i.tile, op.atomic, op.bypass_l2, op.polled, op.redundant
                )
            case Kind.VECTOR:
                return old.Vector(*head, *op.work[:5], op.reads, op.writes, i.tile, op.work.counted)
            case Kind.SCALAR_ACCESS:
                (access,) = i.reads + i.writes
                offsets = _Offsets([access.base] * op.work.accesses)
                offsets.access = access
                return old.ScalarAccess(
                    *head, access.space, bool(op.writes), 1, offsets, op.work.misses, op.polled
                )
            case Kind.BOOKKEEPING:
                return old.Bookkeeping(*head, op.step)
            case Kind.SET_FLAG | Kind.WAIT_FLAG:
                flag = old.Flag(old.Pipe(op.flag.source), old.Pipe(op.flag.target), op.flag.id)
                kind = old.SetFlag if op.kind is Kind.SET_FLAG else old.WaitFlag
                return kind(*head, flag, op.step, op.automatic)
            case Kind.BARRIER:
                return old.Barrier(*head, op.automatic)
            case Kind.SIGNAL:
                return old.Signal(*head, i.operand)
            case Kind.AWAIT:
                return old.Await(*head, program.groups[i.operand])

    streams = [
        Stream(list(map(convert, program.instructions(s))), s.buffers, s.finished)
        for s in program.streams
    ]
    return Program(streams, program.regions)
