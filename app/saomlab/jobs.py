"""Long work, off the event loop, with progress and a Cancel button."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

import panel as pn
import param
from panel.io.state import set_curdoc

import saomcore as sc
from saomlab.classroom import room
from saomlab.text import Message, Text, escape, prose
from saomlab.widgets import button

Work = Callable[[Callable[..., None], threading.Event], Any]

_POLL_MILLISECONDS = 120
# In a class, drawing everybody's partial results takes at most this part of the event loop's time.
_DRAWING_SHARE = 0.1
_log = logging.getLogger(__name__)


@dataclass
class _Run:
    """One piece of work. Its thread only writes here; the page is touched from the event loop alone."""

    work: Work
    done: Callable[[Any], object]
    on_partial: Callable[[Any], object] | None
    words: str
    fraction: float | None = None
    partial: list[Any] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)
    finished: bool = False
    result: Any = None
    error: Exception | None = None
    allowance: room.Allowance | None = None
    next_drawing: float = 0.0
    on_first_partial: Callable[[], object] | None = None

    def progress(self, fraction: float | None = None, words: str = "", partial: Any = None) -> None:
        self.fraction, self.words = fraction, words or self.words
        if partial is not None:
            self.partial[:] = [partial]
            # The first picture should not wait for the next poll.
            announce, self.on_first_partial = self.on_first_partial, None
            if announce is not None:
                announce()

    def execute(self, then: Callable[[], object]) -> None:
        try:
            with (
                self.allowance.working(self.cancel) if self.allowance else nullcontext(self.cancel) as cancel
            ):
                if not self.cancel.is_set():
                    self.result = self.work(self.progress, cancel)
        except Exception as error:
            self.error = error
        self.finished = True
        then()

    def draw_partial(self) -> None:
        began = time.monotonic()
        if self.partial and self.on_partial and not self.cancel.is_set() and began >= self.next_drawing:
            self.on_partial(self.partial.pop())
            if self.allowance is not None:
                took = time.monotonic() - began
                self.next_drawing = began + took * self.allowance.room.turns.jobs / _DRAWING_SHARE


class Job(pn.viewable.Viewer):
    """A place on the page where one piece of work runs at a time. The latest that was asked for wins.

    Where it is not on screen, as in a test or a script, `start` does the work before it returns.
    """

    running = param.Boolean(False)

    def __init__(self, *, cancellable: bool = True, quiet: bool = False, **params: Any) -> None:
        """A `quiet` job shows only its failures, which suits work that a slider drives."""
        super().__init__(**params)
        self.message = Message()
        self.quiet = quiet
        self._status = Text(align="center")
        self._bar = pn.Row(self._status, sizing_mode="stretch_width", visible=False)
        if cancellable:
            self._bar.append(button("Cancel", self.cancel, align="center", margin=(0, 0, 0, 8)))
        self._current: _Run | None = None
        self._next: _Run | None = None
        self._document: Any = None
        self._timer: Any = None
        self._follower: asyncio.Future[None] | None = None
        self._was_connected = False

    def __panel__(self) -> pn.Column:
        return pn.Column(self._bar, self.message, sizing_mode="stretch_width")

    def start(
        self,
        work: Work,
        done: Callable[[Any], object],
        *,
        label: str = "Working…",
        on_partial: Callable[[Any], object] | None = None,
    ) -> None:
        """Run `work(progress, cancel)` on a thread, then `done(result)` on the page.

        The work may call `progress(fraction, words, partial)` as often as it likes, with any of the three.
        The newest `partial` goes to `on_partial` a few times a second. Work that is still running is
        cancelled first, and its result is dropped.
        """
        run = _Run(work, done, on_partial, label)
        self.message.clear()
        if self._current is None:
            self._launch(run)
        else:
            self._current.cancel.set()
            self._next = run

    def cancel(self) -> None:
        self._next = None
        if self._current is not None:
            self._current.cancel.set()
            self.message.say("Cancelled.")

    def _launch(self, run: _Run) -> None:
        self._current, self.running = run, True
        document = self._document = pn.state.curdoc
        if document is None or document.session_context is None:
            if self._in_notebook():
                self._follower = asyncio.ensure_future(self._follow_in_notebook(run))
                threading.Thread(target=run.execute, args=(lambda: None,), daemon=True).start()
            else:
                run.execute(self._poll)
            return
        if room.current is not None:
            run.allowance = room.current.allowance(document.session_context)
        if self._timer is None:
            self._timer = document.add_periodic_callback(self._poll_in_session, _POLL_MILLISECONDS)
        # A tab can close before it ever connects, and then only its session's end tells us.
        document.on_session_destroyed(self._abandon)
        self._tab_closed()
        self._show_progress(run)
        loop = asyncio.get_running_loop()

        def wake() -> None:
            if document.session_context is not None:
                document.add_next_tick_callback(self._poll_in_session)

        def notify() -> None:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(wake)

        run.on_first_partial = notify
        threading.Thread(target=run.execute, args=(notify,), daemon=True, name="saomlab-job").start()

    def _in_notebook(self) -> bool:
        views = pn.state._views
        return any(root in views and views[root][3] is not None for root in self.message._models)

    async def _follow_in_notebook(self, run: _Run) -> None:
        while self._current is run:
            self._poll()
            pn.io.push_notebook(self.message)
            await asyncio.sleep(_POLL_MILLISECONDS / 1000)

    def _abandon(self, session_context: object) -> None:
        self._next = None
        if self._current is not None:
            self._current.cancel.set()

    def _tab_closed(self) -> bool:
        session = getattr(self._document.session_context, "session", None)
        connected = session is not None and session.connection_count > 0
        self._was_connected |= connected
        return self._was_connected and not connected

    def _poll_in_session(self) -> None:
        if self._tab_closed():
            self._abandon(None)
        with set_curdoc(self._document):
            # Panel drops the changes that are made while the browser first draws the page.
            if pn.state.loaded:
                with pn.io.hold():
                    self._poll()

    def _poll(self) -> None:
        run = self._current
        if run is None:
            return
        finished = run.finished
        run.draw_partial()
        if not finished:
            if run.allowance and not run.cancel.is_set() and (reason := run.allowance.exceeded()):
                run.cancel.set()
                self.message.say(reason, "warning")
            self._show_progress(run)
            return
        waiting, self._current, self._next = self._next, None, None
        if waiting is not None:
            self._launch(waiting)
            return
        if self._timer is not None:
            self._document.remove_periodic_callback(self._timer)
            self._timer = None
        self._bar.visible = self.running = False
        if not run.cancel.is_set():
            self._deliver(run)

    def _deliver(self, run: _Run) -> None:
        try:
            if run.error is not None:
                raise run.error
            run.done(run.result)
        except ValueError as error:
            self.message.say(str(error), "error")
        except Exception as error:
            self.message.say(
                f"This failed through a fault in SAOM Lab ({error!r}). Your settings stay.", "error"
            )
            if self._document is None or self._document.session_context is None:
                raise
            _log.exception("A job failed")

    def _show_progress(self, run: _Run) -> None:
        held_back = run.allowance.held_back if run.allowance else ""
        if self.quiet and not held_back:
            self._bar.visible = False
            return
        value = "" if run.fraction is None else f'value="{run.fraction:.3f}"'
        self._status.html = (
            f'<div class="muted" role="status">{escape(held_back or run.words)}</div>'
            f'<progress {value} style="display: block; width: 100%; accent-color: var(--accent)"></progress>'
        )
        self._bar.visible = True


def when_compiled(build: Callable[[], Any]) -> pn.viewable.Viewable:
    """What `build()` returns, once the engine is ready. Until then, a notice of the first compilation."""
    if sc.is_compiled():
        return pn.panel(build())
    job = Job(cancellable=False)
    notice = prose(
        "## Preparing the simulation engine\n"
        "The first time SAOM Lab runs on a computer, it compiles its engine, which takes about a minute. "
        "This page opens by itself when it is done, and you can use the others meanwhile."
    )
    holder = pn.Column(
        pn.Column(notice, job, width=480, align="center", margin=(120, 0)), sizing_mode="stretch_both"
    )

    def show(_: object) -> None:
        holder.objects = [build()]

    job.start(lambda progress, cancel: sc.compile_engine(), show, label="Compiling…")
    return holder
