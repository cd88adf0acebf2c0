"""A model fitted to a bundled study: the search, the estimates, and the checks that follow."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import panel as pn
import panel_material_ui as mui
import param

import saomcore as sc
from saomlab.course.explorers.parts import LessonExplorer, note, side_by_side, table
from saomlab.jobs import Job
from saomlab.plots import checks, figures
from saomlab.plots.traces import Traces
from saomlab.text import Text, number
from saomlab.widgets import button
from saomlab.workbench import tables
from saomlab.workbench.form import STYLESHEETS

_VIEWS = {
    "Search": "search",
    "Estimates": "estimates",
    "Fit": "fit",
    "Time test": "time",
    "Sizes": "sizes",
}
_STATISTICS = {
    "Indegrees": "indegree",
    "Outdegrees": "outdegree",
    "Triads": "triad census",
    "Distances": "geodesic distances",
}
_CLEAR, _FADED = {"opacity": "1"}, {"opacity": "0.25"}
_MOST_FITS = 16
_FIT_CHART_HEIGHT, _SEARCH_CHART_HEIGHT = 290, 250
# Shared by all visitors, since a class that takes a lesson together asks for the same few fits.
_fits: dict[str, sc.Fit] = {}


class _Result(NamedTuple):
    fit: sc.Fit
    detail: Any  # What the view adds to a converged fit.


class Study(LessonExplorer):
    """The learner can switch on the `optional` labels, such as "friendship: transTrip", into `chosen`."""

    data = param.Selector(objects=["class", "school"])
    formulas = param.List(["friendship ~ density + recip"], item_type=str)
    optional = param.List([], item_type=str)
    chosen = param.List([], item_type=str)
    start = param.Dict({}, doc="Starting values, by label.")
    view = param.Selector(objects=_VIEWS, default="estimates", label="View")
    statistic = param.Selector(objects=_STATISTICS, default="triad census", label="Compare")
    seed = param.Integer(1, bounds=(0, None))

    embedded_height = None

    def model(self) -> sc.SAOM:
        base = sc.example_model(self.data).replace(self.formulas)
        chosen = [label for label in self.optional if label in self.chosen]
        return sc.with_terms(base, chosen) if chosen else base

    def check(self) -> None:
        if not set(self.chosen) <= set(self.optional):
            raise ValueError(f"Only these effects can be chosen: {', '.join(self.optional)}.")
        self.model()

    def outputs(self) -> dict[str, float]:
        """Each label's estimate; the same with "se ", "p ", "time p " or "has " in front; the view's own."""
        fit, detail = self._work()(lambda *_: None, threading.Event())
        values = {"converged": float(fit.converged), "overall_ratio": fit.max_convergence_ratio}
        values |= {f"has {label}": float(label in self.chosen) for label in self.optional}
        values["effects"] = len(self.chosen)
        if not fit.converged:
            return values
        for prefix, series in {"": fit.params, "se ": fit.bse, "p ": fit.pvalues}.items():
            values |= {prefix + str(label): value for label, value in series.items()}
        if self.view == "fit":
            values["fit_p"] = values[f"{self.statistic.split()[0]}_p"] = detail.p
        elif self.view == "time":
            values |= {"time_p": detail.p, **{f"time p {label}": p for label, p in detail.table["p"].items()}}
        elif self.view == "sizes":
            values |= {" ".join(filter(None, row)): size for row, size in detail[0]["estimate"].items()}
            values |= {f"r2_{period}": share for period, share in detail[1]["R²"].items()}
        return values

    def control(self, name: str) -> pn.viewable.Viewable:
        if name != "chosen":
            return super().control(name)
        data = sc.load_example(self.data)
        switches = {
            label: mui.Switch(
                label=_words(data, label), size="small", margin=(2, 0), value=label in self.chosen
            )
            for label in self.optional
        }

        def flip(label: str, on: bool) -> None:
            if on != (label in self.chosen):
                self.chosen = [one for one in self.optional if (on if one == label else one in self.chosen)]

        def follow(*_: object) -> None:
            for label, switch in switches.items():
                switch.value = label in self.chosen

        for label, switch in switches.items():
            switch.param.watch(lambda event, label=label: flip(label, event.new), "value")
        self.param.watch(follow, "chosen")
        return pn.Column(*switches.values(), margin=0)

    def picture(self) -> pn.Column:
        self._job, self._traces = Job(), Traces()
        self._traces.estimates.xaxis.axis_label = self._traces.closing.xaxis.axis_label
        self._search = side_by_side(*map(figures.pane, (self._traces.estimates, self._traces.closing)))
        self._words = Text(stylesheets=STYLESHEETS[1:])
        self._chart = pn.Column(sizing_mode="stretch_width", visible=False)
        self._again = button("Estimate", lambda: self.redraw(set()), primary=True, visible=False)
        self._job.message.param.watch(self._on_message, "words")
        return pn.Column(self._job, self._again, self._chart, self._words, sizing_mode="stretch_width")

    def redraw(self, changed: set[str]) -> None:
        weights, searching = tables.weights(self.model().parameters), self.view == "search"
        if searching:
            self._draw(self._search, _SEARCH_CHART_HEIGHT)
        # What is on screen belongs to earlier settings, until the new fit arrives.
        self._words.styles, self._chart.styles = _FADED, _CLEAR if searching else _FADED
        self._job.start(
            self._work(),
            self._show,
            label="Estimating…",
            on_partial=(lambda history: self._traces.show(history, weights)) if searching else None,
        )

    def _on_message(self, said: param.parameterized.Event) -> None:
        """The job speaks only if it is cancelled or fails. The last fit must not pass for its result."""
        self._again.visible = bool(said.new)
        if said.new:
            self._words.html, self._chart.visible = "", False

    def _draw(self, chart: pn.viewable.Viewable, height: int) -> None:
        self._chart.param.update(objects=[chart], height=height, visible=True)

    def _work(self) -> Callable[[Callable[..., None], threading.Event], _Result]:
        """It takes the settings as they are now, as they may change while it runs on its thread."""
        model, start, seed, view, statistic = self.model(), self.start, self.seed, self.view, self.statistic
        key = repr((self.data, model.formulas, start, seed))

        def work(progress: Callable[..., None], cancel: threading.Event) -> _Result:
            history: list[sc.Progress] = []

            def report(batch: sc.Progress) -> None:
                history.append(batch)
                progress(batch.fraction, f"{batch.stage.capitalize()}, {batch.runs:,} runs", tuple(history))

            fit = _fits.get(key) or model.fit(seed=seed, start_params=start, progress=report, cancel=cancel)
            if not cancel.is_set():
                if len(_fits) >= _MOST_FITS:
                    _fits.clear()
                _fits[key] = fit
            details: dict[str, Callable[[], Any]] = {
                "fit": lambda: sc.goodness_of_fit(fit, statistic, seed=seed, cancel=cancel),
                "time": lambda: sc.time_test(fit),
                "sizes": lambda: (
                    sc.sde_effect_sizes(fit),
                    sc.explained_variance(fit, seed=seed, cancel=cancel),
                ),
            }
            return _Result(fit, details[view]() if fit.converged and view in details else None)

        return work

    def _show(self, result: _Result) -> None:
        fit, detail = result
        html, data = tables.verdict(fit), fit.model.data
        self._words.styles = self._chart.styles = _CLEAR
        if self.view == "search":
            self._traces.show(fit.history, tables.weights(fit.model.parameters))
        elif self.view != "fit" or detail is None:
            self._chart.param.update(objects=[], visible=False)
        if detail is None:
            html += tables.fit_table(fit, traced=self.view == "search")
        elif self.view == "fit":
            self._draw(figures.pane(checks.fit_plot(detail.table())), _FIT_CHART_HEIGHT)
            reading = "The model does not fit here." if detail.p < 0.05 else "No sign of misfit here."
            html = f"{checks.FIT_KEY}<p>Converged. Goodness of fit: <b>{_p(detail.p)}</b>. {reading}</p>"
        elif self.view == "time":
            rows = [[_words(data, label), sc.format_p(p)] for label, p in detail.table["p"].items()]
            html += table(
                ["Does the weight differ between the periods?", "p"],
                [["All together", sc.format_p(detail.p)], *rows],
            )
        else:
            html += _sizes(data, *detail)
        self._words.html = html + note(data.title) * (detail is not None)


def _words(data: sc.Data, label: str) -> str:
    term = sc.read_term(data, *label.split(": ", 1))
    return f"{term.variable}: {term.description}"


def _p(p: float) -> str:
    return f"p = {p:.3f}" if p else "p &lt; 0.001"


def _sizes(data: sc.Data, sizes: Any, explained: Any) -> str:
    (variable,) = data.continuous
    names = {"interval coefficient": "after one period", "equilibrium coefficient": "in equilibrium"}
    rows = [
        [
            f"{sc.read_term(data, variable, term).description}, {names[quantity]}" if term else quantity,
            number(row["estimate"], 3),
            f"{number(row['lower'], 3)} to {number(row['upper'], 3)}",
        ]
        for (quantity, term), row in sizes.iterrows()
        if quantity == "memory" or term not in ("", "intercept")
    ]
    rows += [[f"R², period {period}", number(share, 3), ""] for period, share in explained["R²"].items()]
    return table(["Effect sizes, at the first period's scale", "Estimate", "95% interval"], rows)
