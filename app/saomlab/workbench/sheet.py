"""What a view of a fit writes on. It is filled on a thread, and put on the page when it is complete."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import pandas as pd
import panel as pn

import saomcore as sc
from saomlab.plots import figures
from saomlab.text import Text
from saomlab.workbench import tables
from saomlab.workbench.form import Form, heading, remark

Result = TypeVar("Result")

_GRID = {
    "display": "grid",
    "grid-template-columns": "repeat(auto-fit, minmax(400px, 1fr))",
    "grid-auto-rows": "max-content",
    "gap": "0 20px",
    "flex": "none",
    "max-height": "none",
}

# What took simulations to find, and the tables that were read, last as long as their fit.
_RESULTS: WeakKeyDictionary[sc.Fit, dict[object, Any]] = WeakKeyDictionary()
_TABLES: WeakKeyDictionary[sc.Fit, dict[str, pd.DataFrame]] = WeakKeyDictionary()


def tables_read(fit: sc.Fit) -> dict[str, pd.DataFrame]:
    return dict(_TABLES.get(fit, {}))


@dataclass
class Sheet:
    """`choices` are the visitor's, by the control's name. `choose` and `extend` are for controls to call."""

    fit: sc.Fit
    fits: Mapping[str, sc.Fit]
    choices: Mapping[str, str]
    choose: Callable[[str, str], object]
    extend: Callable[[Callable[[], sc.SAOM]], object]
    progress: Callable[..., None]
    cancel: threading.Event
    controls: list[Callable[[Form], str]] = field(default_factory=list)
    parts: list[Any] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def pick(self, name: str, options: Iterable[str]) -> str:
        """The visitor's choice, by default the first. One option needs no control."""
        labels = {option: option for option in options}
        value = self.choices[name] if self.choices.get(name) in labels else next(iter(labels))
        if len(labels) > 1:
            self.controls.append(
                lambda form: form.choice(name, labels, value, lambda new: self.choose(name, new))
            )
        return value

    def typed(self, name: str, hint: str) -> str:
        value = self.choices.get(name, "")
        self.controls.append(
            lambda form: form.field(name, value, lambda new: self.choose(name, new), hint=hint, width="28em")
        )
        return value.strip()

    def ticked(self, label: str) -> bool:
        name = f"Include {label}"
        value = self.choices.get(name, "on") == "on"
        self.controls.append(
            lambda form: form.checkbox(name, value, lambda on: self.choose(name, "on" * on), label=label)
        )
        return value

    def once(self, analysis: Callable[..., Result], *arguments: Any, seeded: bool = True) -> Result:
        """A slow analysis of the fit. Its seed follows from the fit's, so a reopened project agrees."""
        known, key = _RESULTS.setdefault(self.fit, {}), (analysis, *arguments)
        if key not in known:
            known[key] = analysis(
                self.fit,
                *arguments,
                progress=lambda done, wanted: self.progress(done / wanted),
                cancel=self.cancel,
                **({"seed": self.fit.seed ^ 1} if seeded else {}),
            )
        return known[key]

    def write(self, *html: str) -> None:
        self.parts.append(lambda form: "".join(html))

    def record(self, title: str, frame: pd.DataFrame) -> None:
        """Offer a table for download and for the report."""
        self.tables[title] = _TABLES.setdefault(self.fit, {})[title] = frame

    def table(self, title: str, frame: pd.DataFrame, note: str = "") -> None:
        self.record(title, frame)
        self.write(heading(title), remark(note), tables.frame_table(frame, title))

    def plots(self, *plots: tuple[str, Any, int]) -> None:
        """Each with its caption as HTML, and its height; as many to a row as have room."""
        cards = [
            pn.Column(
                Text(caption),
                pn.Column(figures.pane(plot), height=height, sizing_mode="stretch_width"),
                sizing_mode="stretch_width",
                styles={"min-width": "0"},
            )
            for caption, plot, height in plots
        ]
        self.parts.append(pn.Column(*cards, sizing_mode="stretch_width", styles=_GRID))
