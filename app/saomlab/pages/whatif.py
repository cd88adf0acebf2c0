"""The what-if lab: five views, each built when it is first opened."""

import panel as pn

import saomcore as sc
from saomlab.explorers import whatif
from saomlab.explorers.whatif.base import WhatIfExplorer
from saomlab.explorers.whatif.origin import YOURS
from saomlab.jobs import when_compiled
from saomlab.text import Message
from saomlab.visitor import Visitor
from saomlab.widgets import Pills
from saomlab.workbench.keeping import LOCKER, Key, Ticket

TABS: dict[str, tuple[str, type[WhatIfExplorer]]] = {
    "scenario": ("Scenarios", whatif.ScenarioExplorer),
    "sweep": ("Sweeps", whatif.SweepExplorer),
    "intervene": ("Interventions", whatif.InterventionExplorer),
    "decompose": ("Selection or influence?", whatif.DecompositionExplorer),
    "repeat": ("Repeat the study", whatif.StudiesExplorer),
}


class Lab(pn.viewable.Viewer):
    def __init__(self, visitor: Visitor) -> None:
        super().__init__()
        self._visitor, self._ready = visitor, False
        self.explorers: dict[str, WhatIfExplorer] = {}
        self._fit: sc.Fit | None = None
        self._recognised = self._awaits_fit = False
        self.message = Message()
        titles = {tab: title for tab, (title, _) in TABS.items()}
        self.tabs = Pills(
            label="What-if views", options=titles, value="scenario", tabs=True, margin=(0, 0, 4, 0)
        )
        self._heading = [Ticket(self.recognise), self.tabs, self.message]
        self._layout = pn.Column(*self._heading, sizing_mode="stretch_both", margin=0)
        visitor.on_address("whatif", self._read_address)
        visitor.on_receive("whatif", self._receive)
        self.tabs.param.watch(lambda _: self.message.clear(), "value")
        self.tabs.param.watch(lambda _: self._show(), "value")
        self._ready = True
        self._show()

    def __panel__(self) -> pn.Column:
        return self._layout

    def recognise(self, key: Key) -> None:
        """After a reload, take up the fit that this browser left on the Estimate page."""
        if (kept := LOCKER.get(key)) is not None:
            self._visitor.shared.setdefault("fit", kept.fit)
        self._recognised = True
        if self._awaits_fit:
            self._awaits_fit = False
            self._use(YOURS)
            self._show()

    def _explorer(self, tab: str) -> WhatIfExplorer:
        if tab not in self.explorers:
            explorer = self.explorers[tab] = TABS[tab][1](received=self._fit, on_data=self._use)
            if isinstance(explorer, whatif.SweepExplorer):
                explorer.on_watch = lambda world: self._visitor.open("coevolution", world)
            explorer.param.watch(lambda *_: self._write_address(), ["preset", *explorer.setting_names()])
        return self.explorers[tab]

    def _show(self) -> None:
        if not self._ready or self._awaits_fit:
            return
        view = pn.panel(self._explorer(self.tabs.value))
        view.param.update(min_height=520, styles={"min-height": "0"})
        for other in self._layout[len(self._heading) :]:
            other.visible = other is view
        if view not in self._layout.objects:
            self._layout.append(view)
        self._write_address()

    def _write_address(self) -> None:
        if explorer := self.explorers.get(self.tabs.value):
            self._visitor.write_address("whatif", {"tab": self.tabs.value, **explorer.to_address()})

    def _read_address(self, parts: dict[str, str]) -> None:
        settings = dict(parts)
        tab = settings.pop("tab", "scenario")
        fault = f"The address names no view. The views are: {', '.join(TABS)}." * (tab not in TABS)
        if fault:
            tab, settings = "scenario", {}
        yours = settings == {"data": YOURS}
        if settings and not yours:
            self._start_from(None)
            self._explorer(tab).read_address(settings)
        self._awaits_fit = yours and not self._recognised
        self.tabs.value = tab
        self._show()
        self.message.say(fault, "warning")
        if yours and self._recognised:
            self._use(YOURS)

    def _receive(self, fit: object) -> None:
        with self.message.catching():
            if not isinstance(fit, sc.Fit):
                raise ValueError("This page takes a fit.")
            fit.require_converged()
            self._start_from(fit)
            self._show()

    def _use(self, data: str) -> None:
        if data != YOURS:
            self._start_from(None)
            self._explorer(self.tabs.value).use_data(data)
            self._show()
        elif fit := self._visitor.shared.get("fit"):
            self._receive(fit)
        else:
            self.message.say("There is no fit of yours yet. Make or reopen one on the Estimate page.")

    def _start_from(self, fit: sc.Fit | None) -> None:
        """A view's presets are about its fit or about the bundled data, so each is built anew."""
        if fit is not self._fit:
            for explorer in self.explorers.values():
                explorer.stop()
            self._fit, self.explorers = fit, {}
            self._layout.objects = [*self._heading]


def build(visitor: Visitor) -> pn.viewable.Viewable:
    return when_compiled(lambda: Lab(visitor))
