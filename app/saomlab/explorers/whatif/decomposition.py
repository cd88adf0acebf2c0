"""Selection or influence: what makes tied actors alike."""

from typing import Any, ClassVar

import numpy as np
import panel as pn
import param
from bokeh.core.properties import value
from bokeh.models import ColumnDataSource

import saomcore as sc
from saomlab import theme
from saomlab.explorers.base import Preset
from saomlab.explorers.whatif import controls as widgets
from saomlab.explorers.whatif import questions
from saomlab.explorers.whatif.origin import YOURS
from saomlab.explorers.whatif.parts import FILL, MARGIN, Rows, figure_of, percent, small, with_error
from saomlab.explorers.whatif.projecting import BehaviourExplorer
from saomlab.explorers.whatif.request import Request
from saomlab.plots import figures
from saomlab.text import Text, escape

_PARTS = {
    "trend": ("Trend", theme.NEUTRAL),
    "controls": ("Controls", theme.CATEGORIES[6]),
    "selection": ("Selection", theme.EXACT),
    "influence": ("Influence", theme.ADDED),
    "unassigned": ("Either", theme.OBSERVED),
}
_WORLDS = ["Trend only", "Controls", "Controls,\nselection", "Controls,\ninfluence", "Full model"]


def _class_with(selection: float, influence: float) -> dict[str, Any]:
    return {"data": "class", "weights": {"simX(alcohol)": selection, "avAlt(friendship)": influence}}


class DecompositionExplorer(BehaviourExplorer):
    """`weights` change the world that is decomposed. The outputs are the parts, shares and total."""

    hold_degree = param.Boolean(True, label="Hold the mean degree")
    refit = param.Boolean(False, label="Estimate each smaller model")

    presets: ClassVar[dict[str, Preset]] = {
        "school": Preset(
            "The school",
            "Some similarity is left over from the first wave; selection and influence each add to it.",
            {},
        ),
        "selection": Preset(
            "Selection alone",
            "Friends grow alike although nobody is influenced: they choose those who drink as they do.",
            _class_with(3.0, 0.0),
        ),
        "influence": Preset(
            "Influence alone",
            "Friends grow about as alike as under selection, although nobody chooses by drinking.",
            _class_with(0.0, 1.2),
        ),
        "both": Preset(
            "Both",
            "What each adds now depends on which is switched on first. That part cannot be assigned.",
            _class_with(4.0, 2.5),
        ),
    }
    questions = questions.decompositions
    main_controls = ("data", "behaviour", "weights", "until", "uncertainty", "refit")
    more_controls = ("hold_degree", "wave", "runs", "seed")

    def request(self) -> Request:
        source, params = self.origin(changed=True)
        if params and self.data == YOURS and (self.uncertainty or self.refit):
            raise ValueError("Uncertainty and refitting need the estimates as they are. Reset the weights.")
        options = params | self.options() | {"hold_degree": self.hold_degree, "refit": self.refit}
        return Request("decompose", source, (self.shown_behaviour(),), options, ("table", "orders", "worlds"))

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "behaviour":
            return self.behaviour_select("Similarity in", lambda one: self.attempt(behaviour=one))
        if name == "refit":
            return widgets.only_if(self, super().control(name), lambda: self.data == YOURS)
        return super().control(name)

    def read(self, result: sc.Decomposition) -> dict[str, float]:
        parts = result.table().set_index("part")
        return {**parts["value"], **parts["share"].add_suffix("_share"), "total": parts["value"].sum()}

    def figures(self) -> pn.Column:
        names = [title for title, _ in _PARTS.values()]
        columns = ("part", "value", "left", "right", "low", "high", "colour", "words", "at")
        self._parts = ColumnDataSource({column: [] for column in columns}, name="decomposition-parts")
        steps = figures.figure("Moran's I, part by part", y_range=[*names, "Total"][::-1])
        steps.hbar("part", 0.62, "right", "left", source=self._parts, color="colour", fill_alpha=0.75)
        steps.segment("low", "part", "high", "part", source=self._parts, color=theme.NEUTRAL, line_width=2)
        label = {
            "text_baseline": "middle",
            "text_font_size": "1em",
            "text_font": value("Roboto, sans-serif"),
            "color": theme.NEUTRAL,
            "x_offset": 6,
        }
        steps.text("at", "part", "words", source=self._parts, **label)
        steps.x_range.update(range_padding=0.36)
        self._worlds = ColumnDataSource({column: [] for column in ("world", "mean", "lower", "upper")})
        worlds = figures.figure("Moran's I: mean and 90% of runs", y_range=_WORLDS[::-1])
        band = {"source": self._worlds, "color": theme.SIMULATED}
        worlds.segment("lower", "world", "upper", "world", line_width=9, alpha=0.3, **band)
        worlds.scatter("mean", "world", size=11, **band)
        for plot in (steps, worlds):
            plot.vspan([0], color=theme.NEUTRAL)
            plot.ygrid.visible = False
            plot.xaxis.ticker.desired_num_ticks = 5
        self._heading, self._terms, self._orders = Text(), Text(margin=(4, 0, 4, 24)), Rows(width=360)
        below = [self._orders, self._terms] if self.controls is None else []
        plots = pn.Row(figures.pane(steps), figures.pane(worlds), **FILL)
        return pn.Column(self._heading, plots, pn.Row(*below, sizing_mode="stretch_width"), **FILL)

    def draw(self, result: sc.Decomposition) -> None:
        table = result.table()
        values, errors = table["value"].to_numpy(), MARGIN * table["error"].to_numpy()
        ends, total = np.cumsum(values), values.sum()
        left, right, errors = np.r_[ends - values, 0], np.r_[ends, total], np.r_[errors, 0]
        self._parts.data = {
            "part": [title for title, _ in _PARTS.values()] + ["Total"],
            "value": np.r_[values, total],
            "left": left,
            "right": right,
            "low": right - errors,
            "high": right + errors,
            "at": np.maximum(left, right + errors),
            "colour": [colour for _, colour in _PARTS.values()] + [theme.SIMULATED],
            "words": [*map(percent, table["share"]), figure_of(total, 2)],
        }
        worlds = result.worlds()
        self._worlds.data = {
            "world": _WORLDS,
            **{c: worlds[c].to_numpy() for c in ("mean", "lower", "upper")},
        }
        self._heading.html = (
            f'<b>Why are tied actors alike in {escape(result.behaviour)}?</b> <span class="muted">Parts are '
            f"switched on in turn, over {len(result.measures):,} runs. “Either” cannot be assigned.</span>"
        )
        gains = {step: with_error(gain, error) for step, gain, error in result.orders().to_numpy()}
        self._orders.show(
            ["Gain in Moran's I", "Switched on first", "Switched on last"],
            {
                name: [name.title(), gains[f"{name} first"], gains[f"{name} last"]]
                for name in ("selection", "influence")
            },
        )
        listed = (
            f"<b>{name.title()}:</b> {escape(', '.join(result.terms[name]) or 'none in the model')}."
            for name in ("selection", "influence")
        )
        self._terms.html = small(
            f"{' '.join(listed)} <b>Trend:</b> the start, the rates, and the basic and shape effects. "
            "<b>Controls:</b> all other effects."
        )
