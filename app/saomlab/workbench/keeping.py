"""Keeps each browser's work in the server's memory, so that a reload costs nothing."""

import re
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from saomlab import memory
from saomlab.classroom import room
from saomlab.widgets import Component
from saomlab.workbench.desk import Desk

KEPT_HOURS = 12
MAX_KEPT_BYTES = 4 * 2**30
MAX_KEPT_TABS = 500


class Key(NamedTuple):
    """Two random tokens. A tab gets its own work back; a new tab gets its browser's latest."""

    browser: str
    tab: str


class _Entry(NamedTuple):
    desk: Desk
    expires: float
    sizes: dict[int, int]


class Locker:
    """Past a cap, the work that was left longest ago goes first."""

    def __init__(
        self, seconds: float = KEPT_HOURS * 3600, most_bytes: int = MAX_KEPT_BYTES, most: int = MAX_KEPT_TABS
    ) -> None:
        self._seconds, self._most_bytes, self._most = seconds, most_bytes, most
        self._entries: dict[Key, _Entry] = {}
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: Key) -> Desk | None:
        with self._lock:
            self._sweep()
            own = [other for other in self._entries if other.browser == key.browser]
            return self._entries[key if key in own else own[-1]].desk if own else None

    def put(self, key: Key, desk: Desk) -> None:
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = _Entry(desk, time.monotonic() + self._seconds, desk.sizes())
            # In a class, one browser's closed tabs must not push out the work of others.
            own = [other for other in self._entries if other.browser == key.browser]
            while room.current and len(own) > 1 and self._bytes(own) > room.current.limits.visitor_bytes:
                del self._entries[own.pop(0)]
            while len(self._entries) > 1 and (
                len(self._entries) > self._most or self._bytes(self._entries) > self._most_bytes
            ):
                del self._entries[next(iter(self._entries))]
            self._sweep()

    def forget(self, browser: str) -> None:
        with self._lock:
            self._entries = {key: entry for key, entry in self._entries.items() if key.browser != browser}

    def _bytes(self, keys: Iterable[Key]) -> int:
        return room.total_bytes(self._entries[key].sizes for key in keys)

    def _sweep(self, *, on_time: bool = False) -> None:
        """Drop what has expired, and come back when the next does, even if nobody visits."""
        with self._lock:
            now = time.monotonic()
            self._entries = {key: entry for key, entry in self._entries.items() if entry.expires > now}
            if on_time:
                self._timer = None
                memory.release_soon()
            if self._entries and self._timer is None:
                wait = next(iter(self._entries.values())).expires - now
                self._timer = threading.Timer(wait, self._sweep, kwargs={"on_time": True})
                self._timer.daemon = True
                self._timer.start()


LOCKER = Locker()


class Ticket(Component):
    """Asks the browser for its tokens, which it makes itself and keeps in its own storage."""

    _esm = Path(__file__).with_name("ticket.js")

    def __init__(self, receive: Callable[[Key], object]) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._receive = receive

    def _handle_msg(self, tokens: list[str]) -> None:
        if len(tokens) == 2 and all(re.fullmatch("[0-9a-f]{48}", str(token)) for token in tokens):
            self._receive(Key(*tokens))
