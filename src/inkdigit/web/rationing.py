"""Shares out memory, so that requests wait their turn or are refused, and the server stays up."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anyio

from inkdigit.errors import InputError
from inkdigit.imaging.size import memory_claim

MEGABYTE = 2**20
_LONGEST_WAIT, _PAUSE = 60, 0.01  # seconds
_WORKING_BYTES = 64 * MEGABYTE  # at most, beside the page itself: the networks' own


class Ration:
    """Bytes to lend. Claims are met in the order they came, so a large one is not starved."""

    def __init__(self, size: int) -> None:
        self.size = self._free = size
        self._queue: list[object] = []
        self._lock = threading.Lock()

    def _pauses(self, amount: int) -> Iterator[float]:
        """How long to sleep, over and over, until the amount has been taken."""
        ticket, deadline = object(), time.monotonic() + _LONGEST_WAIT
        self._queue.append(ticket)
        try:
            while time.monotonic() < deadline:
                with self._lock:
                    if self._queue[0] is ticket and amount <= self._free:
                        self._free -= amount
                        return
                yield _PAUSE
        finally:
            self._queue.remove(ticket)
        raise InputError("busy", "the server is busy: try again shortly")

    def take(self, amount: int) -> None:
        for pause in self._pauses(amount):
            time.sleep(pause)

    async def take_soon(self, amount: int) -> None:
        pauses: Any = self._pauses(amount)
        try:
            for pause in pauses:
                await anyio.sleep(pause)
        finally:
            pauses.close()

    def give_back(self, amount: int) -> None:
        with self._lock:
            self._free += amount


@contextmanager
def pages_within(ration: Ration) -> Iterator[None]:
    """Each page that this thread decodes is paid for first."""
    held = 0

    def claim(amount: int) -> None:
        nonlocal held
        amount += min(8 * amount, _WORKING_BYTES) * (not held)
        if held + amount > ration.size:
            raise InputError(
                "too_large",
                f"too large: it needs about {(held + amount) // MEGABYTE} MB, and this server "
                f"gives images {ration.size // MEGABYTE}. Scale it down, or use the command",
            )
        # Waiting with some in hand could leave two requests waiting for each other.
        ration.give_back(held)
        wanted, held = held + amount, 0
        ration.take(wanted)
        held = wanted

    token = memory_claim.set(claim)
    try:
        yield
    finally:
        memory_claim.reset(token)
        ration.give_back(held)
