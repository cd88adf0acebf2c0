"""The settings of the views that run a model forward and measure it."""

import math
from collections.abc import Callable
from typing import Any

import panel as pn
import param

import saomcore as sc
from saomlab.explorers.whatif import controls as widgets
from saomlab.explorers.whatif.base import WhatIfExplorer
from saomlab.explorers.whatif.origin import YOURS
from saomlab.text import escape, number
from saomlab.widgets import Slider


class ProjectingExplorer(WhatIfExplorer):
    outcome = param.String("", doc="One of `sc.outcome_names`; by default the first behaviour's mean.")
    wave = param.Integer(1, bounds=(1, sc.MAX_WAVES), doc="The observed wave that runs start from.")
    until = param.Number(1.0, bounds=(0.25, 10), step=0.25, label="Periods to run")
    runs = param.Selector(objects=[50, 200, 1000], default=200, label="Runs")
    uncertainty = param.Boolean(False, label="Carry the estimates' uncertainty")
    group = param.String("", doc="The covariate for segregation.")
    thresholds = param.Dict({})

    def behaviours(self) -> list[str]:
        return list(sc.default_thresholds(self.model))

    def shown_outcome(self) -> str:
        names = sc.outcome_names(self.model)
        if self.outcome not in ("", *names):
            raise ValueError(f"The outcome must be one of {', '.join(names)}.")
        return self.outcome or next((f"{name}: mean" for name in self.behaviours()), names[0])

    def options(self) -> dict[str, Any]:
        options = {"wave": self.wave, "until": self.until, "runs": self.runs, "seed": self.seed}
        given = {"uncertainty": self.uncertainty, "group": self.group, "thresholds": dict(self.thresholds)}
        return options | {name: value for name, value in given.items() if value}

    def check(self) -> None:
        super().check()
        self.choices()
        self.shown_outcome()
        if self.uncertainty and self.data != YOURS:
            raise ValueError("True values have no uncertainty to carry; a fit has.")
        if self.group not in ("", *sc.grouping_covariates(self.model.data)):
            raise ValueError("The groups must be those of a covariate with few values.")
        for name, value in self.thresholds.items():
            if name not in self.behaviours() or not isinstance(value, int | float):
                raise ValueError("A threshold is a number, for a behaviour that the model explains.")

    def meaning(self) -> str:
        """HTML: the outcome on screen, and what it measures."""
        outcome = self.shown_outcome()
        behaviour, _, measure = outcome.rpartition(": ")
        words = sc.OUTCOME_MEANINGS[measure]
        if behaviour:
            threshold = self._threshold(behaviour)
            words = words.replace("the threshold", number(threshold, 0 if threshold % 1 == 0 else 2))
        elif measure == "segregation":
            words = words.replace("groups", f"groups of {self._group()}")
        return f'<b>{escape(outcome)}</b> <span class="muted">{escape(words)}</span>'

    def time_label(self) -> str:
        return f"Periods after wave {self.wave}"

    def _threshold(self, behaviour: str) -> float:
        return (sc.default_thresholds(self.model) | self.thresholds)[behaviour]

    def _group(self) -> str:
        return self.group or next(iter(sc.grouping_covariates(self.model.data)), "")

    def value_range(self, behaviour: str) -> dict[str, float]:
        """For a slider on a behaviour's own scale."""
        constants = self.model.data.constants[behaviour]
        if behaviour in self.model.data.ordinals:
            return {"start": int(constants.minimum), "end": int(constants.maximum), "step": 1}
        step = 10.0 ** (math.floor(math.log10(constants.range or 1)) - 2)
        start, end = (
            round(-(-constants.minimum // step) * step, 12),
            round(constants.maximum // step * step, 12),
        )
        return {"start": start, "end": end, "step": step}

    def control(self, name: str) -> pn.viewable.Viewable:
        def choose(value: Any) -> None:
            self.attempt(**{name: value})

        if name == "outcome":
            return widgets.select(
                self,
                "Outcome",
                lambda: {n: n for n in sc.outcome_names(self.model)},
                self.shown_outcome,
                choose,
            )
        if name == "wave":
            return widgets.select(
                self,
                "Start at",
                lambda: {f"Wave {wave}": wave for wave in range(1, self.model.data.n_waves + 1)},
                lambda: self.wave,
                choose,
            )
        if name == "group":
            return widgets.select(
                self,
                "Segregation by",
                lambda: {one: one for one in sc.grouping_covariates(self.model.data)},
                self._group,
                choose,
            )
        if name == "thresholds":
            return self._threshold_slider()
        if name == "uncertainty":
            return widgets.only_if(self, super().control(name), lambda: self.data == YOURS)
        return super().control(name)

    def _threshold_slider(self) -> Slider:
        def behaviour() -> str:
            return self.shown_outcome().rpartition(": ")[0]

        def state() -> dict[str, Any]:
            if not (name := behaviour()):
                return {"visible": False}
            value = round(self._threshold(name), 3)
            return {
                "visible": True,
                "label": f"Threshold of {name}",
                "value": value,
                **self.value_range(name),
            }

        return widgets.following(
            self,
            Slider(),
            state,
            lambda value: self.attempt(thresholds={**self.thresholds, behaviour(): value}),
        )


class BehaviourExplorer(ProjectingExplorer):
    """A view that is about one of the model's behaviours."""

    behaviour = param.String("", doc="By default the first.")

    def shown_behaviour(self) -> str:
        if self.behaviour not in ("", *self.behaviours()):
            raise ValueError(f"The behaviour must be one of {', '.join(self.behaviours())}.")
        return self.behaviour or next(iter(self.behaviours()), "")

    def behaviour_select(self, label: str, choose: Callable[[str], object]) -> pn.viewable.Viewable:
        return widgets.select(
            self, label, lambda: {one: one for one in self.behaviours()}, self.shown_behaviour, choose
        )
