"""Long blocks: the first rounds of every core's outer loop stand for its later ones.

All the cores are sampled together, since they share HBM and L2. A few blocks are then followed to
their ends, without being timed, to learn how much work there is and whether it stays the same.
"""

import math
from collections.abc import Collection

import numpy as np

from aicore_sim.base.tensor_names import is_workspace
from aicore_sim.program.code import SCALAR_CODE
from aicore_sim.program.stream import Program, Stream
from aicore_sim.program.timeline import Timeline
from aicore_sim.report.sample import SAMPLING_ERROR
from aicore_sim.run.estimate.cache import is_contended
from aicore_sim.run.estimate.sampler import Sampler
from aicore_sim.run.estimate.work import Meter, Numbers, Positions, Window

_WORTH_FOLLOWING = 600_000
"""The instructions of a block, beyond which its progress through a tensor must do."""
_QUICK_TO_FOLLOW = 30_000
_LARGE = 1 << 20
"""Bytes from which a tensor's share of the work matters."""
_UNEVEN = "the cores have unequal work"
_RAGGED = "the rounds of the kernel's loop have unequal work"


def round_ends(stream: Stream, meter: Meter) -> Positions:
    """Where the call comes that recurs most rarely, which is taken to be in the outer loop."""
    sites = np.where(meter.is_automatic[stream.ops], -1, meter.site[stream.ops])
    recurring = np.setdiff1d(sites[len(sites) // 4 :], [-1])
    if not len(recurring):
        return np.zeros(0, np.int64)
    rarest = recurring[np.bincount(sites + 1)[recurring + 1].argmin()]
    places = np.flatnonzero(sites == rarest)
    gaps = np.diff(places, prepend=0)
    ends: Positions = places[gaps >= gaps.mean() / 2]  # a burst of them is one round's
    return ends


class Loops:
    """A sample of the first wave of blocks, as one kind of core goes through it."""

    def __init__(
        self, sampler: Sampler, program: Program, outputs: Collection[int], kind: str = ""
    ) -> None:
        self._sampler, self.program, self._outputs = sampler, program, outputs
        self._meter = meter = Meter(program)
        self.sizes = meter.sizes
        cut = {core: each for core, each in enumerate(program.streams) if not each.finished}
        ends = {core: round_ends(stream, meter) for core, stream in cut.items()}
        # In a mixed kernel, the kind of core with the longest rounds shows the outer loop.
        # One that has done next to nothing is only waiting for the other.
        busy = [core for core in cut if 20 * len(cut[core]) >= max(map(len, cut.values()))]
        lead = min(busy, key=lambda core: len(ends[core]))
        self._kind = kind or cut[lead].kind
        ends = {core: each for core, each in ends.items() if cut[core].kind == self._kind}
        self.rounds = min(map(len, ends.values()))
        """The fewest that a core has ended."""
        foreseen = (2 * each[-1] - each[-2] for each in ends.values() if len(each) >= 2)
        self.next_end = int(max(foreseen, default=0))
        """The position by which every core should have ended another round."""
        self._windows, self._rounds = {}, {}
        for core, each in ends.items():
            if len(each) < 2:
                each = np.array([len(cut[core]) // 2, len(cut[core]) - 1])
            # Towards the sample's end some cores have stopped, and the others have the chip.
            first, last = (len(each) - 1) // 2, len(each) - 1 - len(each) // 12
            self._windows[core] = Window(cut[core], int(each[first]), int(each[last]))
            self._rounds[core] = last - first
        self.footprint = meter.footprint(map(self._window_beside, range(len(program.streams))))
        self._tensor = self._steady_tensor()
        self._left = self._project()
        """By core, how many windows of work follow its own."""
        self._followed: dict[int, Stream] = {}
        self._later: list[str] = []
        """Doubts that come from following."""
        self._stretch = 1.0
        """The instructions in a window's worth of later work, against those in the window."""
        self._others: list[Loops] = []
        """The same sample by the other kind of core, which may be falling behind this one."""

    @property
    def windows_left(self) -> float:
        """Infinite while nothing tells."""
        return float(np.mean(list(self._left.values()))) if self._left else math.inf

    @property
    def waves(self) -> int:
        return -(-self._sampler.blocks // self._sampler.at_once)

    @property
    def instructions(self) -> float:
        """Of the whole launch."""
        share = np.mean([(end - start) / len(each) for each, start, end in self._windows.values()])
        sampled = np.mean([end / len(each) for each, _, end in self._windows.values()])
        blocks = self._sampler.blocks / self._sampler.at_once
        return float(
            len(self.program) * (sampled + share * self.windows_left * self._stretch) * blocks
        )

    @property
    def basis(self) -> str:
        if blocks := len({core // self._sampler.members for core in self._followed}):
            return f"{blocks} of {self._sampler.blocks} blocks were followed to the end"
        name = self.program.regions[self._tensor or 0].name
        return f"the kernel is taken to go on at this pace, once through {name}"

    def unsettled(self) -> list[str]:
        """What a longer sample may put right."""
        before, fresh, _, moved = self.footprint
        reasons = ["the sample has too few rounds of the kernel's loop"] * (self.rounds < 2)
        for space, region in enumerate(self.program.regions):
            if region.nbytes < _LARGE or is_workspace(region.name):
                continue
            if not before[space] + fresh[space] and not self._followed:
                reasons.append(f"the sample does not reach {region.name}")
            runs_out = before[space] + fresh[space] * (1 + self.windows_left / 2) > region.nbytes
            if self._left and runs_out and fresh[space] > SAMPLING_ERROR * moved.sum():
                reasons.append(f"{region.name} is read again later, perhaps from L2")
        return reasons

    def follow(self) -> None:
        """Record some blocks to their ends, and correct the projection by what they do."""
        kinds = {each.kind for each in self.program.streams if not each.finished} - {self._kind}
        self._others = [Loops(self._sampler, self.program, self._outputs, each) for each in kinds]
        self._follow_blocks()
        for other in self._others:
            other.learn_from(self._followed)

    def learn_from(self, followed: dict[int, Stream]) -> None:
        self._followed = followed
        self._correct(self._left)

    def _follow_blocks(self) -> None:
        sampler, members = self._sampler, self._sampler.members
        sizes = {
            core: end + (end - start) * self._left.get(core, 0)
            for core, (_, start, end) in self._windows.items()
        }
        longest = next(core for core, size in sizes.items() if size >= 0.99 * max(sizes.values()))
        if sizes[longest] * members > _WORTH_FOLLOWING:
            return
        projected, before = self._left, sampler.issued
        last = max(self._windows) // members
        for block in dict.fromkeys((longest // members, sampler.blocks - 1, last // 2)):
            sampler.advance([block], 4 * _WORTH_FOLLOWING)
            if not sampler.has_finished([block]):
                self._later.append("a block could not be followed to its end")
                break
            self._followed |= sampler.finished_streams([block])
            self._correct(projected)
            is_foreseen = longest in projected and _alike(
                projected[longest], self._left[longest], 1 / self._rounds[longest]
            )
            if is_foreseen and sampler.issued - before > _QUICK_TO_FOLLOW:
                break

    def doubts(self, timeline: Timeline) -> list[str]:
        doubts = self.unsettled() + self._later
        per_round = np.array([self._work(core) / self._rounds[core] for core in self._windows])
        if not _alike(per_round.min(axis=0), per_round.max(axis=0)):
            doubts.append(_RAGGED)
        if not self._followed and any(map(self._drifts, self._windows)):
            doubts.append(_RAGGED)
        if is_contended(timeline):
            rounds = [left * self._rounds[core] for core, left in self._left.items()]
            ended = [
                each for each in self.program.streams if each.finished and each.kind == self._kind
            ]
            start = min(window.start for window in self._windows.values())
            if not _alike(min(rounds), max(rounds), 2) or any(len(each) > start for each in ended):
                doubts.append(_UNEVEN)
            if self.waves * self._sampler.at_once > (1 + SAMPLING_ERROR) * self._sampler.blocks:
                doubts.append("the last wave of blocks has more of the bandwidth")
        return list(dict.fromkeys(doubts))

    def extend(self, timeline: Timeline) -> float:
        """The cycles of the whole launch, if the windows' pace lasts."""
        others = (each for each in self._others if each.is_steady)
        return max(each.last_end(timeline) for each in (self, *others)) * self.waves

    @property
    def is_steady(self) -> bool:
        return bool(self._left) and self.rounds >= 2 and not self._later

    def last_end(self, timeline: Timeline) -> float:
        code = [number for number, site in enumerate(timeline.sites) if site.call == SCALAR_CODE]
        ends, paces, lefts = [], [], []
        for core, (_, start, end) in self._windows.items():
            calls = timeline.cores[core].calls
            sent = calls["end"][~np.isin(calls["site"], code)][1:]
            ends.append(sent[end] + timeline.cores[core].end - sent[-1])
            paces.append((sent[end] - sent[start]) / self._rounds[core])
            lefts.append(self._left[core] * self._rounds[core])
        if is_contended(timeline):  # a core that is ahead now has only had more luck
            return float(np.mean(ends) + np.mean(paces) * max(lefts))
        return float(max(np.add(ends, np.multiply(paces, lefts))))

    def _work(self, core: int) -> Numbers:
        return self._meter.work(*self._windows[core])

    def _drifts(self, core: int) -> bool:
        """Whether the rounds just before a core's window hold other work than those in it."""
        stream, start, _ = self._windows[core]
        earlier = (ends := round_ends(stream, self._meter))[ends <= start]
        if len(earlier) < 2:
            return False
        before = self._meter.work(stream, earlier[0], start) / (len(earlier) - 1)
        return not _alike(before, self._work(core) / self._rounds[core])

    def _window_beside(self, core: int) -> Window:
        """A core of the other kind is taken to keep step with the leading one of its block."""
        if core in self._windows:
            return self._windows[core]
        stream = self.program.streams[core]
        for lead, start, end in self._windows.values():
            if lead.block == stream.block and not stream.finished:
                return Window(stream, *(each * len(stream) // len(lead) for each in (start, end)))
        return Window(stream, len(stream), len(stream))

    def _steady_tensor(self) -> int | None:
        """The one whose end is likeliest to be the kernel's: an output, and else the slowest."""
        _, fresh, written, _ = self._meter.footprint(self._windows.values())
        spaces = [
            space
            for space, region in enumerate(self.program.regions)
            if fresh[space] and not is_workspace(region.name)
        ]

        def rank(space: int) -> tuple[bool, bool, float]:
            return space in self._outputs, written[space] > 0, self.sizes[space] / fresh[space]

        return max(spaces, key=rank, default=None)

    def _project(self) -> dict[int, float]:
        """From the pace at which the cores go through their shares of the steady tensor."""
        if (space := self._tensor) is None:
            return {}
        meter, sampler, size = self._meter, self._sampler, self.sizes[space]
        own = {core: meter.footprint([window]) for core, window in self._windows.items()}
        if not all(each.fresh[space] for each in own.values()):
            return {}
        done = {core: each.before[space] + each.fresh[space] for core, each in own.items()}
        together = meter.footprint(self._windows.values())
        repeats = sum(done.values()) / (together.before[space] + together.fresh[space])
        share = size * repeats / len(own) * sampler.at_once / sampler.blocks
        shares = dict.fromkeys(own, share)

        # Cores that have started far apart each have the stretch up to the next one's start.
        streams = enumerate(self.program.streams)
        touched = {
            at: meter.addresses(each, space) for at, each in streams if each.kind == self._kind
        }
        spans = sorted((each.min(), each.max(), at) for at, each in touched.items() if len(each))
        starts, ends, cores = map(np.array, zip(*spans, strict=True))
        gaps = np.diff(starts, append=size if self.waves == 1 else starts[-1] + share)
        if (ends - starts < gaps).all() and all(
            gap >= done.get(core, 0) and end - start < 2 * done.get(core, math.inf)
            for core, gap, start, end in zip(cores, gaps, starts, ends, strict=True)
        ):
            shares = dict(zip(cores.tolist(), gaps, strict=True))

        left = {}
        for core, rounds in self._rounds.items():
            windows = max(shares[core] - done[core], 0) / own[core].fresh[space]
            left[core] = math.ceil(windows * rounds - 0.01) / rounds
        return left

    def _correct(self, projected: dict[int, float]) -> None:
        """Scale every core's work by what the followed ones turned out to have."""
        meter, factors, most_rounds = Meter(self.program), [], 1.0
        for core, whole in self._followed.items():
            is_later = core >= len(self.program.streams)
            if whole.kind == self._kind and (is_later or core in self._windows):
                sampled = min(self._windows) if is_later else core
                left = self._measure_rest(core, sampled, meter)
                factors.append(left / max(projected.get(sampled, 1), 1e-9))
                most_rounds = max(most_rounds, left * self._rounds[sampled])
        if not factors:
            return
        if not _alike(min(factors), max(factors), 1.5 * max(factors) / most_rounds):
            self._later.append(_UNEVEN)
        self._left = {core: projected.get(core, 1) * max(factors) for core in self._windows}

    def _measure_rest(self, core: int, sampled: int, meter: Meter) -> float:
        """How many of the `sampled` core's windows a followed core has after it."""
        whole, (begun, start, end) = self._followed[core], self._windows[sampled]
        work, rest = self._work(sampled), meter.work(whole) - meter.work(begun, 0, end)
        lefts = rest[work > 0] / work[work > 0]
        unsignalled = end - meter.is_signal[begun.ops[:end]].sum()
        inside, after = meter.site[begun.ops[start:end]], meter.site[whole.ops[unsignalled:]]
        mark = meter.site[begun.ops[end]]
        by_rounds = (after == mark).sum() / max((inside == mark).sum(), 1)
        slack = 1.5 / self._rounds[sampled]
        if not _alike(min(*lefts, by_rounds), max(*lefts, by_rounds), slack):
            self._later.append(_RAGGED)

        streams = self.program.streams
        growth = max(
            len(self._followed[other]) / max(len(streams[other % len(streams)]), 1)
            for other in self._sampler.device.lineup.cores_of([whole.block])
        )
        unseen = np.isin(after, inside, invert=True).sum()
        if unseen > SAMPLING_ERROR * len(whole) or growth > 2 * len(whole) / len(begun):
            self._later.append("the kernel goes on to other work after the sample")
        left = float(np.median(lefts))
        self._stretch = len(after) / (end - start) / max(left, 1e-9)
        return left


def _alike(first: float | Numbers, second: float | Numbers, slack: float = 0) -> bool:
    return bool(np.allclose(first, second, SAMPLING_ERROR, slack))
