"""One or two parameters swept, as a curve or a heat map."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import panel as pn
import param
from bokeh.models import ColorBar, ColumnDataSource, HoverTool, LinearColorMapper, TapTool
from bokeh.palettes import interp_palette

import saomcore as sc
from saomlab import theme
from saomlab.explorers.base import Preset
from saomlab.explorers.whatif import controls as widgets
from saomlab.explorers.whatif import questions
from saomlab.explorers.whatif.parts import FILL, Bands, figure_of, hold, small
from saomlab.explorers.whatif.projecting import ProjectingExplorer
from saomlab.explorers.whatif.request import Request
from saomlab.plots import figures
from saomlab.text import Text, escape
from saomlab.widgets import Slider

_ENDS = {"x_ends": "Across", "y_ends": "Up"}


class SweepExplorer(ProjectingExplorer):
    """`on_watch` is called with the model and parameters of a cell that is tapped."""

    x = param.String("", doc="The parameter across; by default the last of the first formula.")
    y = param.String("", doc="The parameter up, if any.")
    x_ends = param.List([], doc="The lowest and highest value; by default from 0 to twice the baseline's.")
    y_ends = param.List([])
    points = param.Integer(7, bounds=(3, 15), label="Values of each")
    hold_degree = param.Boolean(False, label="Hold the mean degree")
    runs = param.Selector(objects=[24, 100, 400], default=24, label="Runs")
    # The sandbox, where a tapped world is watched, starts from the first wave.
    wave = param.Integer(1, bounds=(1, 1))
    on_watch = param.Callable(None)

    private = (*ProjectingExplorer.private, "on_watch")
    presets: ClassVar[dict[str, Preset]] = {
        "similarity": Preset(
            "Selection × influence",
            "Many mixtures of selection and influence end in the same similarity between friends.",
            {
                "x": "egoXaltX(alcohol)",
                "y": "avAlt(friendship)",
                "x_ends": [0, 0.6],
                "y_ends": [0, 3],
                "outcome": "alcohol: Moran's I",
            },
        ),
        "popularity": Preset(
            "Runaway popularity",
            "Past a point, the popular draw ever more ties, and a few stars take over.",
            {"x": "inPop", "x_ends": [-0.1, 0.3], "points": 11, "outcome": "largest indegree"},
        ),
        "structure": Preset(
            "Reciprocity × closure",
            "In the class, closure raises clustering most, and reciprocity adds to it.",
            {
                "data": "class",
                "x": "recip",
                "y": "transTrip",
                "points": 9,
                "runs": 100,
                "outcome": "clustering",
            },
        ),
    }
    questions = questions.sweeps
    main_controls = ("data", "x", "y", "outcome", "points", "runs", "hold_degree", "uncertainty")
    more_controls = ("x_ends", "y_ends", "until", "thresholds", "group", "seed")
    kinds = (*ProjectingExplorer.kinds, "diffusion")

    def labels(self) -> list[str]:
        labels = [self.label_or_default(self.x), *map(self.label_of, filter(None, [self.y]))]
        if len(set(labels)) < len(labels):
            raise ValueError("Choose two different parameters, or only one.")
        return labels

    def ends(self, axis: int) -> list[float]:
        given, row = (self.x_ends, self.y_ends)[axis], self.choices().loc[self.labels()[axis]]
        if not given:
            far = float(f"{2 * row['value']:.2g}")
            return sorted([0.0, far]) if far else [-float(row["kind"] == "weight"), 1.0]
        lowest = -1000 if row["kind"] == "weight" else 0
        if len(given) != 2 or not lowest <= given[0] < given[1] <= 1000:
            raise ValueError(f"A sweep runs from a lower to a higher value, between {lowest} and 1000.")
        return given

    def request(self) -> Request:
        source, params = self.origin(changed=True)
        grid = {
            label: np.linspace(*self.ends(axis), self.points).round(10).tolist()  # type: ignore[call-overload]
            for axis, label in enumerate(self.labels())
        }
        return Request("sweep", source, (grid,), params | self.options() | {"hold_degree": self.hold_degree})

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "x":
            return widgets.select(
                self, "Across", self.titles, lambda: self.labels()[0], lambda x: self.attempt(x=x, x_ends=[])
            )
        if name == "y":
            return widgets.select(
                self,
                "Up",
                lambda: {"Nothing: draw a curve": "", **self.titles()},
                lambda: self.y and self.labels()[1],
                lambda y: self.attempt(y=y, y_ends=[]),
            )
        if name in _ENDS:
            return pn.Column(*(self._end_slider(name, end) for end in (0, 1)), sizing_mode="stretch_width")
        return super().control(name)

    def _end_slider(self, name: str, end: int) -> Slider:
        axis, reach = list(_ENDS).index(name), widgets.ranges()

        def state() -> dict[str, Any]:
            if axis == len(self.labels()):
                return {"visible": False}
            row, ends = self.choices().loc[self.labels()[axis]], self.ends(axis)
            return {"visible": True, "value": ends[end], **reach(row, *ends)}

        def choose(value: float) -> None:
            self.attempt(**{name: [value if at == end else old for at, old in enumerate(self.ends(axis))]})

        return widgets.following(self, Slider(label=f"{_ENDS[name]}: {('from', 'to')[end]}"), state, choose)

    def read(self, result: sc.Sweep) -> dict[str, float]:
        means = result.table(self.shown_outcome())["mean"]
        return {"first": means.iloc[0], "last": means.iloc[-1], "lowest": means.min(), "highest": means.max()}

    def watch(self, cell: int) -> None:
        if self.on_watch is not None and self._is_current():
            self.on_watch((self.model, self._result.params(cell)))

    def figures(self) -> pn.Column:
        columns = ("x", "y", "width", "height", "mean", "words")
        self._cells = ColumnDataSource({column: [] for column in columns}, name="sweep-cells")
        self._dots = ColumnDataSource({column: [] for column in ("x", "mean", "words")}, name="sweep-dots")
        self._here, self._there = ColumnDataSource({"x": [], "y": []}), ColumnDataSource({"x": []})
        self._colours = LinearColorMapper(
            interp_palette(theme.LOW_TO_HIGH, 64), low=0, high=1, nan_color="rgba(125, 133, 144, 0.12)"
        )
        heat = self._heat = figures.figure(x_range=(0, 1), y_range=(0, 1))
        fill = {"field": "mean", "transform": self._colours}
        cells = heat.rect(
            "x", "y", "width", "height", source=self._cells, color=fill, hover_line_color="black"
        )
        heat.scatter("x", "y", source=self._here, marker="star", size=20, color="white", line_color="black")
        bar = {"major_label_text_color": theme.NEUTRAL, "background_fill_alpha": 0, "width": 14}
        heat.add_layout(ColorBar(color_mapper=self._colours, **bar), "right")
        heat.grid.visible = False
        self._curve = Bands("sweep-curve")
        self._curve.figure.vspan(
            "x", source=self._there, color=theme.NEUTRAL, line_dash="dashed", line_width=2
        )
        dots = self._curve.figure.scatter("x", "mean", source=self._dots, size=13, color=theme.SIMULATED)
        for plot, marks in ((heat, cells), (self._curve.figure, dots)):
            _on_tap(plot, marks, self.watch)
        self._panes = figures.pane(self._curve.figure), figures.pane(heat)
        self._heading, self._note, self._holder = Text(), Text(margin=0), pn.Column(**FILL)
        return pn.Column(self._heading, self._note, self._holder, **FILL)

    def draw(self, result: sc.Sweep) -> None:
        outcome, labels = self.shown_outcome(), list(result.grid)
        table, baseline = result.table(outcome), self.choices()["value"].to_dict() | self.changes()
        x, means = table[labels[0]].to_numpy(), table["mean"].to_numpy()
        words = [
            row["failure"] or f"{figure_of(row['mean'])} ±{figure_of(row['error'])} in {row['runs']} runs"
            for row in table.to_dict("records")
        ]
        inside = all(values[0] <= baseline[label] <= values[-1] for label, values in result.grid.items())
        mapped = len(labels) == 2
        if mapped:
            sizes = [np.full(len(x), values[1] - values[0]) for values in result.grid.values()]
            y = table[labels[1]].to_numpy()
            self._cells.data = dict(zip(self._cells.data, (x, y, *sizes, means, words), strict=True))
            for axis, centres, size in zip(
                (self._heat.x_range, self._heat.y_range), (x, y), sizes, strict=True
            ):
                axis.update(start=centres.min() - size[0] / 2, end=centres.max() + size[0] / 2)
            self._here.data = {
                axis: [baseline[label]] * inside for axis, label in zip("xy", labels, strict=True)
            }
            low, high = (0, 1) if pd.isna(means).all() else (np.nanmin(means), np.nanmax(means))
            self._colours.update(low=low, high=max(high, low + 1e-9))
            self._heat.xaxis.axis_label, self._heat.yaxis.axis_label = map(self.title_of, labels)
        else:
            line = (x, means, table["lower"], table["upper"], theme.SIMULATED)
            self._curve.show([line], self.title_of(labels[0]), outcome)
            self._dots.data = {"x": x, "mean": means, "words": words}
            self._there.data = {"x": [baseline[labels[0]]] * inside}
        hold(self._holder, self._panes[mapped])
        self._heading.html = self.meaning()
        note = f"The mean at the end of {'up to ' * (result.fraction < 1)}{result.done.max()} runs each"
        note += "." if mapped else ", with 90% of the runs."
        note += f" {'The star' if mapped else 'The dashed line'} is the baseline." * inside
        note += f" Tap a {'cell' if mapped else 'dot'} to watch that world." * (self.on_watch is not None)
        if result.failures:
            note += f" {len(result.failures)} failed: {next(iter(result.failures.values()))}"
        self._note.html = small(escape(note))


def _on_tap(plot: Any, marks: Any, action: Callable[[int], object]) -> None:
    marks.update(selection_glyph=None, nonselection_glyph=None)
    plot.add_tools(
        TapTool(renderers=[marks], mode="replace"), HoverTool(renderers=[marks], tooltips="@words")
    )
    selection = marks.data_source.selected

    def tapped(attribute: str, before: list[int], now: list[int]) -> None:
        if len(now):
            selection.indices = []
            action(int(now[0]))

    selection.on_change("indices", tapped)
