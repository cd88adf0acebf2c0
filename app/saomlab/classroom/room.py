"""Who is in the room, and how much of the computer each of them may use."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import panel as pn
import psutil

from saomlab.classroom.turns import Share, Turns

MEGABYTE = 2**20
# A tab counts as open while it connects, which can take this long when a whole class arrives.
_CONNECTING_SECONDS = 15
# Work that needs less than this goes on in a full server, so that everybody can still save.
_SMALL_GROWTH = 64 * MEGABYTE
_NICENESS = 10

# The bytes that each large object takes, by its identity, since tabs share objects.
Sizes = Mapping[int, int]


def total_bytes(holdings: Iterable[Sizes]) -> int:
    return sum({at: size for sizes in holdings for at, size in sizes.items()}.values())


@dataclass(frozen=True)
class Limits:
    visitors: int = 60
    tabs: int = 8
    jobs: int = 3
    job_seconds: float = 300
    visitor_bytes: int = 500 * MEGABYTE
    server_bytes: int = field(default_factory=lambda: psutil.virtual_memory().total * 3 // 4)


@dataclass
class _Seat:
    share: Share = field(default_factory=Share)
    tabs: dict[Any, float] = field(default_factory=dict)  # Each session's context, and when it began.
    holdings: dict[Any, Sizes] = field(default_factory=dict)

    def open_tabs(self) -> list[Any]:
        return [
            context
            for context, began in self.tabs.items()
            if time.monotonic() - began < _CONNECTING_SECONDS
            or (context.session is not None and context.session.connection_count > 0)
        ]


class Room:
    """A visitor is a browser that has signed in; its tabs share one seat."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.turns = Turns(limits.jobs)
        self._seats: dict[str, _Seat] = {}
        self._process = psutil.Process()

    def memory(self) -> int:
        return self._process.memory_info().rss

    def enter(self, visitor: str, context: Any) -> None:
        """Seat a new tab, or say in a ValueError why not."""
        seat = self._seats.get(visitor)
        if seat is None and len(self._seats) >= self.limits.visitors:
            raise ValueError(
                f"The class is full: its limit is {self.limits.visitors} at a time. "
                "Share a screen, or reload this page a minute after somebody has left."
            )
        if seat is None and self.memory() > self.limits.server_bytes:
            raise ValueError("The class's computer is short of memory. Reload this page in a minute.")
        if seat is not None and len(seat.open_tabs()) >= self.limits.tabs:
            raise ValueError(
                f"You have {self.limits.tabs} tabs of SAOM Lab open, which is the limit in this class. "
                "Close one, wait a few seconds, and reload this page."
            )
        self._seats.setdefault(visitor, _Seat()).tabs[context] = time.monotonic()

    def leave(self, context: Any) -> None:
        for visitor, seat in list(self._seats.items()):
            seat.tabs.pop(context, None)
            seat.holdings.pop(context, None)
            if not seat.tabs:
                del self._seats[visitor]

    def allowance(self, context: Any) -> "Allowance":
        """For a job that is asked for in this tab."""
        return Allowance(self, self._seat_of(context).share)

    def hold(self, context: Any, sizes: Sizes) -> None:
        self._seat_of(context).holdings[context] = sizes

    def check_holding(self, context: Any, sizes: Sizes) -> None:
        seat, limit = self._seat_of(context), self.limits.visitor_bytes
        others = [seat.holdings.get(tab, {}) for tab in seat.open_tabs() if tab is not context]
        after = total_bytes([*others, sizes])
        if after > max(limit, total_bytes([*others, seat.holdings.get(context, {})])):
            elsewhere = after > total_bytes([sizes])
            raise ValueError(
                f"With this your data and fits would take {after / MEGABYTE:,.0f} MB, and the limit in this "
                f"class is {limit / MEGABYTE:,.0f} MB. Remove a fit or a data set first"
                + (", or close another tab." if elsewhere else ".")
            )

    def _seat_of(self, context: Any) -> _Seat:
        return next((seat for seat in self._seats.values() if context in seat.tabs), _Seat())


class Allowance:
    """One job's use of the room."""

    def __init__(self, room: Room, share: Share) -> None:
        self.room, self._share = room, share
        self.held_back = ""
        self._began: tuple[float, int] | None = None

    @contextmanager
    def working(self, cancel: threading.Event) -> Iterator[threading.Event]:
        """On the job's thread: wait until it may begin, and give the event that its work should consult."""
        turns = self.room.turns
        while not (counted := turns.begin(self._share)) and not cancel.wait(0.1):
            self.held_back = (
                f"You have {self.room.limits.jobs} computations running, which is the limit in this class. "
                "This one starts when one of them ends."
            )
        self.held_back = ""
        try:
            _give_way()
            turns.take(self._share, cancel.is_set)
            self._began = turns.clock(self._share), self.room.memory()
            yield _Pausing(cancel, turns, self._share)
        finally:
            if counted:
                turns.end(self._share)

    def exceeded(self) -> str:
        """Why the job must stop, if it must."""
        if self._began is None:
            return ""
        limits, (began, memory) = self.room.limits, self._began
        if self.room.turns.clock(self._share) - began > limits.job_seconds:
            return (
                f"This was stopped after {limits.job_seconds:g} seconds of computing, which is the limit in "
                "this class. Ask for less, or run it on your own computer."
            )
        if self.room.memory() > max(limits.server_bytes, memory + _SMALL_GROWTH):
            return "This was stopped because the class's computer is short of memory. Ask for less."
        return ""


class _Pausing(threading.Event):
    """Long work asks every few moments whether it is cancelled. The answer comes in its visitor's turn."""

    def __init__(self, cancel: threading.Event, turns: Turns, share: Share) -> None:
        super().__init__()
        self._cancel, self._turns, self._share = cancel, turns, share

    def is_set(self) -> bool:
        self._turns.take(self._share, self._cancel.is_set)
        return self._cancel.is_set()

    def set(self) -> None:
        self._cancel.set()

    def wait(self, timeout: float | None = None) -> bool:
        return self._cancel.wait(timeout)


def _give_way() -> None:
    """Put this thread and the engine's below the event loop. Only Linux gives threads their own niceness."""
    if sys.platform == "linux":
        engine = [thread for thread in threading.enumerate() if thread.name.startswith("saomcore")]
        for thread in (threading.current_thread(), *engine):
            with suppress(OSError):  # It has ended, or is lower already.
                os.setpriority(os.PRIO_PROCESS, thread.native_id or 0, _NICENESS)


# The room that this process serves. There is none, and so no cap, for someone who works alone.
current: Room | None = None


def check_holding(sizes: Sizes) -> None:
    """In a class, a ValueError if holding these in this tab takes its visitor further past the cap."""
    if current is not None:
        current.check_holding(_this_tab(), sizes)


def hold(sizes: Sizes) -> None:
    """Count these against the visitor, in place of what this tab held before."""
    if current is not None:
        current.hold(_this_tab(), sizes)


def _this_tab() -> Any:
    return getattr(pn.state.curdoc, "session_context", None)
