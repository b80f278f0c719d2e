"""Where a block's Scalar and its pipes meet: the times that they pass on, and who waits for one."""

from math import inf
from typing import Any

from simpy import Environment, Event

from aicore_sim.timing.log import NOT_YET
from aicore_sim.timing.plan import NONE, OWN, Plan
from aicore_sim.timing.sync import Alarm, Mailbox


class Dispatch:
    def __init__(self, env: Environment, plan: Plan, instructions: list[Any]) -> None:
        self.plan, self.instructions = plan, instructions
        self.left = [NOT_YET] * (len(plan.ops) + 2)
        """By position, when it left its queue.

        NONE and OWN index the two places at the end. So one comparison tells Scalar that it can
        go straight on: always with nothing ahead, and never with work of its own.
        """
        self.left[NONE], self.left[OWN] = -inf, inf
        self.awaits_set: dict[int, Alarm] = {}
        self.awaits_room: dict[int, Alarm] = {}
        """Who waits for the instruction at a position to raise its flag, and to leave its queue."""
        self.drained: Mailbox[tuple[float, int]] = Mailbox(env)
        """When each pipe had finished its work, once it has come to a PIPE_ALL barrier."""
        self._wake = env.schedule
        self._starved: dict[tuple[int, int], Alarm] = {}

    def await_order(self, position: int, pipe: int, alarm: Alarm) -> Event:
        """A pipe has come to an instruction that is not sent yet."""
        self._starved[position, pipe] = alarm
        return alarm.set()

    def await_room(self, position: int, ahead: int, alarm: Alarm) -> Event:
        """Scalar cannot send an instruction until the one `ahead` has left the queue."""
        if self._starved:
            self.wake_pipes(position)
        self.awaits_room[ahead] = alarm
        return alarm.set()

    def wake_pipes(self, sent: int) -> None:
        """Wake those that wait for one of the first `sent` instructions."""
        for key in sorted(self._starved):
            if key[0] < sent:
                self._wake(self._starved.pop(key))
