"""The steps under one row of tabs, tied to the address and to the browser's kept work."""

from collections.abc import Callable

import panel as pn

from saomlab.text import Message
from saomlab.visitor import Visitor
from saomlab.widgets import Pills
from saomlab.widgets.controls import bind
from saomlab.workbench import address
from saomlab.workbench.desk import Bench, Desk
from saomlab.workbench.estimating import Estimating
from saomlab.workbench.keeping import LOCKER, Key, Ticket
from saomlab.workbench.loading import Loading
from saomlab.workbench.reading import Reading
from saomlab.workbench.saving import Saving
from saomlab.workbench.specifying import Specifying
from saomlab.workbench.step import Step, Switch

SLUG = "estimate"


class Workbench(pn.viewable.Viewer):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self.bench = bench = Bench(desk=Desk.opening())
        self.message = Message()
        self._visitor = visitor
        self._key: Key | None = None
        self._asked: dict[str, str] = {}
        builders: dict[str, Callable[[], Step]] = {
            "data": lambda: Loading(bench),
            "specify": lambda: Specifying(bench),
            "estimate": lambda: Estimating(bench),
            "read": lambda: Reading(bench, visitor),
            "keep": lambda: Saving(bench, self._forget),
        }
        titles = {name: f"{number} {name.capitalize()}" for number, name in enumerate(builders, 1)}
        tabs = Pills(label="Steps", options=titles, tabs=True)
        bind(tabs, bench, "step")
        self.steps = Switch(builders, Ticket(self.recognise), tabs, self.message)
        self.steps.layout.min_height = 560
        visitor.on_address(SLUG, self._read_address)
        self._opened_with = bench.desk
        bench.param.watch(self._on_change, "desk")
        bench.param.watch(lambda _: self.message.clear(), "step")
        bench.param.watch(lambda _: self._show(), "step")
        self._show()

    def __panel__(self) -> pn.Column:
        return self.steps.layout

    def recognise(self, key: Key) -> None:
        """Bring back this browser's work, under what the address asks for."""
        if self._key is not None:
            return
        self._key, kept = key, LOCKER.get(key)
        if self.bench.desk is not self._opened_with:
            if kept is not None:
                self.bench.desk = self.bench.desk.joining(kept)
            LOCKER.put(key, self.bench.desk)
        elif kept is not None:
            with pn.io.hold():
                self.bench.desk = (
                    kept if self._asked == address.write(kept) else address.read(kept, self._asked)[0]
                )

    def _forget(self) -> None:
        self.bench.put(Desk.opening())
        if self._key is not None:
            LOCKER.forget(self._key.browser)
        self.message.say("The server has forgotten your data and fits.", "success")

    def _read_address(self, parts: dict[str, str]) -> None:
        self._asked = parts
        desk, faults = address.read(self.bench.desk, parts)
        self.bench.param.update(desk=desk, step="estimate")
        self.message.say(" ".join(faults[:5]), "warning")

    def _on_change(self, _: object) -> None:
        desk = self.bench.desk
        if self._key is not None:
            LOCKER.put(self._key, desk)
        self._visitor.shared["fit"] = desk.fit
        self._visitor.write_address(SLUG, address.write(desk))
        self._show()

    def _show(self) -> None:
        self.steps.show(self.bench.step)
