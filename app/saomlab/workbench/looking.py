"""A first look at a study: the verdict, the waves side by side, and the descriptives."""

from typing import Any, NamedTuple

import numpy as np
import panel as pn

import saomcore as sc
from saomlab.jobs import Job
from saomlab.plots.waves import waves_side_by_side
from saomlab.text import escape
from saomlab.workbench import tables
from saomlab.workbench.desk import Bench
from saomlab.workbench.form import Form, fold, heading, notice, remark, row, stack, static
from saomlab.workbench.step import Step, filling

_TONES = {"good": "success", "caution": "warning", "risky": "warning", "unsuitable": "error"}
_WAVES_AT_ONCE = 3
_MOST_FINDINGS = 4
_MOST_NOTES = 5


class _Described(NamedTuple):
    data: sc.Data
    description: sc.Description
    suitability: sc.Suitability


class Looking(Step):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._describing, self._drawing = Job(cancellable=False), Job(cancellable=False)
        self._data: sc.Data | None = None
        self._described: _Described | None = None
        self._positions: np.ndarray | None = None
        self._picture: dict[str, Any] = {}
        self._waves = pn.Column(sizing_mode="stretch_width")
        self.layout = filling(
            self._describing,
            self.form(self._verdict),
            self.form(self._controls),
            self._drawing,
            self._waves,
            self.form(self._descriptives),
        )

    def refresh(self) -> None:
        data = self.desk.data
        if data is not self._data:
            self._data, self._described, self._positions = data, None, None
            self._waves.clear()
            colour = next(iter([*data.ordinals, *data.continuous, *data.covariates]), "")
            self._draw(first=1, colour=colour, changes=False)
            self._describing.start(lambda *_: _describe(data), self._show, label="Describing the data…")
        super().refresh()

    def _show(self, described: _Described) -> None:
        self._described = described
        super().refresh()

    def _draw(self, **changes: Any) -> None:
        self._picture |= changes
        data, positions, options = self.desk.data, self._positions, dict(self._picture)
        first = options.pop("first")
        waves = range(first, min(first + _WAVES_AT_ONCE, data.n_waves + 1))

        def work(*_: object) -> tuple[np.ndarray | None, Any]:
            if not data.networks:
                return None, static(remark("These data have no network to draw."))
            places = sc.graph_layout(data) if positions is None else positions
            try:
                return places, waves_side_by_side(data, waves, positions=places, height=300, **options)
            except ValueError as error:
                return places, static(remark(str(error)))

        def show(drawn: tuple[np.ndarray | None, Any]) -> None:
            self._positions, self._waves.objects = drawn[0], [drawn[1]]

        self._drawing.start(work, show, label="Drawing the waves…")

    def _verdict(self, form: Form) -> str:
        data = self.desk.data
        about = f"{data.n_actors:,} actors, {data.n_waves} wave{'s' * (data.n_waves > 1)}. {data.credit}"
        title = row(f"<b>{escape(self.desk.titles[self.desk.chosen])}</b>", remark(about))
        if self._described is None:
            return title
        verdict = self._described.suitability
        doubts = [finding.text for finding in verdict.findings if finding.level != "good"]
        reasons = [finding.text for finding in verdict.findings if finding.level == "good"]
        shown = reasons[: max(_MOST_FINDINGS - len(doubts), 0)]
        more, notes = reasons[len(shown) :], list(data.notes)
        assumed = stack(
            "<b>What was assumed in reading these data</b>",
            _listed(notes[:_MOST_NOTES]),
            fold("More notes", _listed(notes[_MOST_NOTES:])) * (len(notes) > _MOST_NOTES),
            look="card snug",
        )
        return stack(
            title,
            notice("", _TONES[verdict.level], lead=verdict.headline),
            _listed([*doubts, *shown]),
            fold("What else is in order", _listed(more)) * bool(more),
            assumed * bool(notes),
        )

    def _controls(self, form: Form) -> str:
        data, picture = self.desk.data, self._picture
        names = [*data.ordinals, *data.continuous, *data.covariates]
        firsts = range(1, data.n_waves - _WAVES_AT_ONCE + 2)
        spans = {str(first): f"{first} to {first + _WAVES_AT_ONCE - 1}" for first in firsts}
        return row(
            form.choice(
                "Colour by",
                {"": "nothing", **{name: name for name in names}},
                picture["colour"],
                lambda name: self._draw(colour=name),
            ),
            form.choice("Waves", spans, str(picture["first"]), lambda first: self._draw(first=int(first)))
            * (len(spans) > 1),
            form.checkbox(
                "Mark the ties that came and went", picture["changes"], lambda on: self._draw(changes=on)
            ),
            '<span class="push"></span>',
            form.button("Specify a model", lambda: self.bench.go("specify"), look="primary"),
        )

    def _descriptives(self, form: Form) -> str:
        if self._described is None:
            return ""
        data, description, _ = self._described
        folded = {
            **{f"Changes in {name}": table for name, table in description.transitions.items()},
            "Degrees": description.degrees,
            "Constants used for centring": data.constants_table(),
        }
        return stack(
            *(
                heading(title) + tables.frame_table(table, title, undefined="undefined")
                for title, table in description.tables.items()
            ),
            _listed(list(description.undefined)),
            *(fold(title, tables.frame_table(table, title)) for title, table in folded.items() if len(table)),
        )


def _describe(data: sc.Data) -> _Described:
    description = sc.describe(data)
    return _Described(data, description, sc.suitability(data, description))


def _listed(sentences: list[str]) -> str:
    items = "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)
    return f'<ul class="small">{items}</ul>' if items else ""
