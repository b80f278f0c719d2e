"""The device as a host program sees it: its clock, its events, and the latest error."""

import ctypes

from aicore_sim.arch.chip import Chip

SUCCESS, INVALID_PARAMETER = 0, 100000
"""Values of aclError."""


class DeviceState:
    """acl.h calls the methods. Those that return an int give an aclError, or a C string."""

    def __init__(self, chip: Chip) -> None:
        self.clock_us = 0.0
        """Launches follow one another with no gap. Copies and the host's own work take no time."""
        self.host_blocks: set[int] = set()
        """The addresses that aclrtMallocHost has given out."""
        self._chip = chip
        self._events: dict[int, float | None] = {}
        """When each was last recorded."""
        self._error = ""
        self._strings: dict[str, ctypes.Array[ctypes.c_char]] = {}

    def note_error(self, reason: str, code: int = INVALID_PARAMETER) -> int:
        self._error = reason
        return code

    def take_error(self) -> int:
        reason, self._error = self._error, ""
        return self._c_string(reason) if reason else 0

    def soc_name(self) -> int:
        return self._c_string(f"Ascend{self._chip.name}")

    def attribute(self, which: int) -> int:
        """The value of an aclrtDevAttr, or -1. An AI Core has one Cube core and two vector
        cores."""
        chip = self._chip
        values = {101: chip.cores // 2, 102: chip.cores // 2, 201: chip.cores}
        return (values | {204: chip.ub_bytes, 302: chip.l2_bytes}).get(which, -1)

    def free_host(self, address: int) -> int:
        if address not in self.host_blocks:
            return self.note_error("aclrtFreeHost: the pointer is not from aclrtMallocHost")
        self.host_blocks.remove(address)
        return SUCCESS

    def create_event(self, event: int) -> None:
        self._events[event] = None

    def check_event(self, event: int) -> int:
        if event in self._events:
            return SUCCESS
        return self.note_error("the event was never created, or has been destroyed")

    def record_event(self, event: int) -> int:
        if event in self._events:
            self._events[event] = self.clock_us
        return self.check_event(event)

    def destroy_event(self, event: int) -> int:
        error = self.check_event(event)
        self._events.pop(event, None)
        return error

    def elapsed_time(self, milliseconds: int, start: int, end: int) -> int:
        began, ended = self._events.get(start), self._events.get(end)
        if began is None or ended is None:
            return self.note_error("aclrtEventElapsedTime: an event has not been recorded")
        ctypes.c_float.from_address(milliseconds).value = (ended - began) / 1000
        return SUCCESS

    def timestamp(self, event: int, microseconds: int) -> int:
        if (recorded := self._events.get(event)) is None:
            return self.note_error("aclrtEventGetTimestamp: the event has not been recorded")
        ctypes.c_uint64.from_address(microseconds).value = round(recorded)
        return SUCCESS

    def _c_string(self, text: str) -> int:
        kept = self._strings.setdefault(text, ctypes.create_string_buffer(text.encode()))
        return ctypes.addressof(kept)
