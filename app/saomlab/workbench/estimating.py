"""The step that the page opens on: one button, the search as it goes, the verdict and the table."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import panel as pn

import saomcore as sc
from saomlab.jobs import Job
from saomlab.plots import figures
from saomlab.plots.traces import Traces
from saomlab.text import escape
from saomlab.workbench import tables
from saomlab.workbench.desk import MAX_FITS, Bench, Desk
from saomlab.workbench.form import Form, notice, remark, row, stack, static
from saomlab.workbench.step import Step, beside, filling

_STAGES = {
    "approaching": "Approaching the observed statistics",
    "refining": "Refining the estimates",
    "checking": "Checking convergence",
}


class _Search(NamedTuple):
    desk: Desk  # As it was when the search began.
    history: tuple[sc.Progress, ...] = ()


class Estimating(Step):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.job = Job()
        self._search: _Search | None = None
        self._drawn: object = None
        self._traces = Traces()
        self.controls = self.form(self._controls, styles={"flex": "7 1 0", "min-width": "0"})
        self.results = self.form(self._results)
        plots = filling(
            static('<b>The weights settle</b> <span class="muted">as the model is simulated</span>'),
            figures.pane(self._traces.estimates),
            static('<b>Simulated statistics close in</b> <span class="muted">on the observed ones</span>'),
            figures.pane(self._traces.closing),
            styles={"flex": "2 1 0"},
        )
        status = pn.Column(self.job, sizing_mode="stretch_width", styles={"flex": "3 1 0", "min-width": "0"})
        self.layout = filling(
            pn.Row(self.controls, status, sizing_mode="stretch_width", min_height=48, styles={"gap": "16px"}),
            self.form(self._introduction, margin=(0, 0, 4, 0)),
            beside(plots, filling(self.results, styles={"flex": "3 1 0"})),
        )
        bench.param.watch(lambda _: self.estimate(), "estimate")
        bench.param.watch(lambda _: self.job.message.clear(), "desk")
        self.job.param.watch(lambda _: self.refresh(), "running")

    def estimate(self) -> None:
        desk = self.desk
        data, specification, again = desk.data, desk.specification, self._finished()
        if again is None and len(desk.fits) >= MAX_FITS:
            self.job.message.say(
                f"You have {MAX_FITS} fits, which is the limit. Remove one under Read.", "error"
            )
            return
        earlier = desk.fits.get(desk.starting_fit() or "")
        # The same model again starts as it did before, so that a seed gives the same result.
        start = dict(again.start_params) if again and desk.warm_start else {}
        if desk.study.start and not again:
            start = dict(desk.study.start)
        elif earlier and not again:
            labels = {parameter.label for parameter in specification.parameters(data)} - set(earlier.fixed)
            start = {label: value for label, value in earlier.params.to_dict().items() if label in labels}

        def work(progress: Callable[..., None], cancel: threading.Event) -> sc.Fit:
            history: list[sc.Progress] = []

            def report(step: sc.Progress) -> None:
                history.append(step)
                words = f"{_STAGES[step.stage]}: {step.runs:,} runs"
                progress(step.fraction, words, _Search(desk, tuple(history)))

            if data.n_waves < 2:
                raise ValueError("These data have one wave. Estimation needs at least two.")
            return specification.model(data).fit(
                seed=desk.seed,
                conditional=specification.conditional,
                fixed=specification.fixed,
                start_params=start,
                progress=report,
                cancel=cancel,
            )

        self._search = _Search(desk)
        self.job.start(work, self._keep, label="Starting…", on_partial=self._advance)
        self.refresh()

    def _advance(self, search: _Search) -> None:
        self._search = search
        self.refresh()

    def _keep(self, fit: sc.Fit) -> None:
        self.bench.put(self.desk.keeping(fit))

    def _finished_name(self) -> str | None:
        return self.desk.fit_of(self.desk.data, self.desk.specification, self.desk.seed)

    def _finished(self) -> sc.Fit | None:
        return self.desk.fits.get(self._finished_name() or "")

    def _running(self) -> _Search | None:
        return self._search if self.job.running else None

    def refresh(self) -> None:
        super().refresh()
        search, fit = self._running(), self._finished()
        history = search.history if search else fit.history if fit else ()
        if history is not self._drawn:
            desk = search.desk if search else self.desk
            self._drawn = history
            self._traces.show(history, tables.weights(desk.specification.parameters(desk.data)))

    def _controls(self, form: Form) -> str:
        return row(
            self.data_choice(form),
            self.model_choice(form),
            form.button("Estimate", self.estimate, look="primary"),
        )

    def _introduction(self, form: Form) -> str:
        preset = self.desk.presets.get(self.desk.preset or "")
        words = preset.description if preset else "; ".join(self.desk.specification.formulas)
        return f'<div class="aside">{escape(words[:300])}</div>'

    def _results(self, form: Form) -> str:
        if search := self._running():
            latest = search.history[-1].params.map(tables.figure_text).to_dict() if search.history else {}
            data = search.desk.data
            return stack(
                notice("These values are still moving.", lead="Estimating."),
                tables.parameter_table(data, search.desk.specification.parameters(data), {"So far": latest}),
            )
        if fit := self._finished():
            name = self._finished_name()

            def read() -> None:
                self.bench.change(shown=name)
                self.bench.go("read")

            return stack(
                tables.verdict(fit),
                row(
                    form.button("Read and check this fit", read) * fit.converged,
                    form.button("Change the model", lambda: self.bench.go("specify")),
                    remark(
                        f"Kept as “{name}”." + " It started from an earlier fit." * bool(fit.start_params)
                    ),
                ),
                tables.fit_table(fit),
            )
        desk, start = self.desk, self.desk.starting_fit()
        parameters = desk.specification.parameters(desk.data)
        return stack(
            notice(
                "SAOM Lab looks for the weights at which simulated change resembles the observed change."
                + f" It will start from “{start}”." * bool(start),
                lead="Press Estimate.",
            ),
            tables.parameter_table(desk.data, parameters, {"Estimate": {}, "Standard error": {}}),
        )
