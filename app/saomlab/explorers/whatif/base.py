"""What the what-if views share: running in the background, the status line, and downloads."""

import io
import threading
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as mui

import saomcore as sc
from saomlab.explorers import tabs
from saomlab.explorers.whatif import controls as widgets
from saomlab.explorers.whatif.origin import YOURS, Origin
from saomlab.explorers.whatif.parts import FILL, small
from saomlab.explorers.whatif.request import Request
from saomlab.jobs import Job
from saomlab.text import Text, escape
from saomlab.widgets import button

CAVEAT = "These are consequences of the model, not causal proof."


class WhatIfExplorer(Origin):
    """A view of one call to `saomcore`. A subclass writes `request`, `figures`, `draw` and `read`."""

    starts_by_itself: ClassVar[bool] = True
    run_label: ClassVar[str] = "Run"

    _asked: Request | None = None
    _answered: Request | None = None
    _result: Any = None

    def request(self) -> Request:
        raise NotImplementedError

    def figures(self) -> pn.viewable.Viewable:
        raise NotImplementedError

    def draw(self, result: Any) -> None:
        """Show a result of the current request, which may be a partial one."""
        raise NotImplementedError

    def read(self, result: Any) -> Mapping[str, float]:
        """The outputs."""
        raise NotImplementedError

    def check(self) -> None:
        super().check()
        self.request()

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "data":
            examples = {f"The simulated {example}": example for example in sc.EXAMPLES}
            return widgets.select(
                self,
                "Start from",
                lambda: {"Your fit": YOURS, **examples} if self.received or self.on_data else examples,
                lambda: self.data,
                self.use_data,
            )
        if name == "weights":
            return widgets.weight_sliders(self)
        if name in ("runs", "studies"):
            return tabs.pills_for(self, name)
        return super().control(name) if name in self.param else widgets.weight_slider(self, name)

    def is_done(self) -> bool:
        return self._result is not None and self._result.fraction == 1 and self._answered == self.request()

    def result(self) -> Any:
        """The whole result for the current settings, computed now if it is not there yet."""
        if not self.is_done():
            request = self.request()
            self._result, self._answered = request.run(), request
        return self._result

    def outputs(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.read(self.result()).items()}

    def script(self) -> sc.Script:
        return self.request().script(self.result())

    def start(self) -> None:
        request = self._asked = self.request()

        def work(progress: Callable[..., None], cancel: threading.Event) -> Any:
            return request.run(
                cancel=cancel, progress=lambda so_far: progress(so_far.fraction, partial=so_far)
            )

        def show(result: Any) -> None:
            self._result, self._answered = result, request
            if self._is_current():
                with self.message.catching():
                    self.draw(result)
            self._show_status()

        self.job.start(work, show, on_partial=show, label="Simulating…")

    def stop(self) -> None:
        if self._view is not None:
            self.job.cancel()

    def picture(self) -> pn.Column:
        self.job = Job()
        self._figures = pn.Column(self.figures(), **FILL)
        self._status = Text(align="center", margin=0)
        self._run = button(
            self.run_label, self._start_if_valid, primary=True, align="center", margin=(0, 10, 0, 0)
        )
        self._downloads = [
            self._download("CSV", "what-if.csv", lambda: sc.to_csv(self.result().table()).encode()),
            self._download("CSV and script", "what-if.zip", lambda: self.script().to_bytes()),
        ][: 2 * (self.controls is None)]
        self._idle = pn.Row(self._run, self._status, *self._downloads, sizing_mode="stretch_width")
        self.job.param.watch(lambda _: self._show_status(), "running")
        footer = pn.Column(
            self.job, self._idle, sizing_mode="stretch_width", min_height=50, styles={"flex": "none"}
        )
        return pn.Column(self._figures, footer, **FILL)

    def _start_if_valid(self) -> None:
        with self.message.catching():
            self.check()
            self.start()

    def _download(self, label: str, name: str, content: Callable[[], bytes]) -> mui.FileDownload:
        download = mui.FileDownload(
            label=label,
            filename=name,
            callback=lambda: io.BytesIO(content()),
            size="small",
            align="center",
            margin=(4, 0, 4, 8),
        )
        download.variant = "text"  # The constructor warns of this option.
        return download

    def _redraw(self, changed: set[str]) -> None:
        super()._redraw(changed)
        # Also after settings that were refused, whose picture would otherwise pass for theirs.
        self._show_status()

    def redraw(self, changed: set[str]) -> None:
        request = self.request()
        if self.is_done() or (request != self._asked and not self.starts_by_itself):
            if self.job.running:
                self.job.cancel()
                self.job.message.clear()
            self._asked = request
        elif request != self._asked:
            self.start()
        if self._is_current():
            self.draw(self._result)

    def _is_current(self) -> bool:
        try:
            self.check()
            return self._answered == self.request()
        except ValueError:
            return False

    def _credit(self) -> str:
        data = self.model.data
        whose = f"From your fit to “{data.title or 'your data'}”. " * (self.data == YOURS)
        return whose + "Simulated data. " * data.simulated

    def _show_status(self) -> None:
        current, running = self._is_current(), self.job.running
        done = current and self.is_done()
        # While a slider is dragged the last picture stays as it is, or it would flicker.
        stale = self._result is not None and not current and not (running and self.starts_by_itself)
        self._figures.styles = {**FILL["styles"], "opacity": "0.3" if stale else "1"}
        self._idle.visible, self._run.visible = not running, not done
        for download in self._downloads:
            # Not `disabled`: the widget misses a change of that which comes while it is first drawn.
            download.visible = done
        words = f"{self._credit() if current else ''}{CAVEAT}"
        if stale:
            words = "The picture is from earlier settings."
        elif current and not done:
            words = f"Stopped at {self._result.fraction:.0%}. {words}"
        self._status.html = small(escape(words))
