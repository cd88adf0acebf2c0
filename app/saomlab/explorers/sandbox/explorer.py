"""The settings of the sandbox, its controls, and the numbers that follow."""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import param

import saomcore as sc
from saomlab.explorers import frame, tabs
from saomlab.explorers.following import following, watch
from saomlab.explorers.modelled import ModelExplorer
from saomlab.explorers.modelled.weights import by_label, capital
from saomlab.explorers.sandbox.picture import SandboxPicture
from saomlab.explorers.sandbox.presets import PRESETS
from saomlab.explorers.sandbox.runs import FRAMES, RUNS, Scenario
from saomlab.text import Text, escape
from saomlab.widgets import Pills, button

_MOST_MEASURES = 6
_USUAL_MEASURES = (
    *("density", "reciprocity", "clustering", "segregation", "Moran's I", "spread"),
    *("largest indegree", "mean degree", "mean", "prevalence"),
)


class Sandbox(ModelExplorer):
    """One run on a live graph, beside bands over many.

    With `compare`, a second world runs on the same random numbers, with `other_weights` for `weights`.
    `measures` names up to six of `sc.OUTCOME_MEANINGS` to chart; a behaviour's are of the one coloured.
    """

    data = param.Selector(default="strangers")
    horizon = param.Number(5.0, bounds=(0.5, 10), step=0.5, label="Periods")
    step = param.Integer(FRAMES, bounds=(0, FRAMES))
    runs = param.Selector(objects=[RUNS, 200, 1000], label="Runs", doc="Behind the bands.")
    compare = param.Boolean(False)
    other_weights = param.Dict({})
    titles = param.List(["Now", "Baseline"], item_type=str, bounds=(2, 2))
    moving = param.Selector(objects=[0, 1], doc="The world that the sliders belong to.")
    measures = param.ListSelector([], objects=list(sc.OUTCOME_MEANINGS))
    actor = param.Integer(-1, bounds=(-1, None), doc="Whose trajectory stands out.")
    arranged = param.Boolean(False, label="Arrange actors by the final ties")

    presets = PRESETS
    main_controls = ("moving", "weights", "formulas", "compare", "seed", "meanings")
    more_controls = ("data", "horizon", "runs", "colour", "arranged")
    embedded_height = 570

    def __init__(self, **settings: Any) -> None:
        self.measured: tuple[Sequence[Scenario], list[pd.DataFrame]] = ((), [])
        super().__init__(**settings)

    def scenarios(self) -> list[Scenario]:
        worlds = [self.weights, self.other_weights][: 1 + self.compare]
        return [
            Scenario(self.model, self.params(weights), self.horizon, self.seed, self.runs)
            for weights in worlds
        ]

    def tables(self, scenarios: list[Scenario], cancel: threading.Event | None = None) -> list[pd.DataFrame]:
        """The outcomes of each. Those of a scenario in `measured` are not simulated again."""
        known = list(zip(*self.measured, strict=True))
        found = [next((table for old, table in known if old == one), None) for one in scenarios]
        return [
            one.outcomes(cancel) if table is None else table
            for one, table in zip(scenarios, found, strict=True)
        ]

    def outputs(self) -> dict[str, float]:
        """Each outcome's mean over the runs at the end, such as "mean_degree", "morans_i" or "spread".

        "start_" in front gives it at the start, "run_" for the run that is drawn, and "other_" for the second
        world. A behaviour's are for the one coloured; "alcohol: spread" and so on are there for each.
        """
        scenarios = self.scenarios()
        self.measured = (scenarios, self.tables(scenarios))
        own, *other = self.measured[1]
        means = [table.groupby("time").mean() for table in (own, *other)]
        rows = {"": means[0].iloc[-1], "start_": means[0].iloc[0], "run_": own.loc[0].iloc[-1]}
        if other:
            rows["other_"] = means[1].iloc[-1]
        names = {
            re.sub(r"\W", "", short.lower().replace(" ", "_")): one for short, one in self._columns().items()
        }
        names |= {one: one for one in own.columns if ": " in one}
        return {start + name: float(row[one]) for start, row in rows.items() for name, one in names.items()}

    def check(self) -> None:
        super().check()
        self.params(self.other_weights)
        if self.actor >= self.model.data.n_actors:
            raise ValueError(f"The data have only {self.model.data.n_actors} actors.")
        if len(self.measures) > _MOST_MEASURES:
            raise ValueError(f"At most {_MOST_MEASURES} measures can be charted.")

    def shown_params(self) -> dict[str, float]:
        return self.params(self.other_weights if self.compare and self.moving else None)

    def set_weight(self, name: str, value: float) -> None:
        if self.compare and self.moving:
            self.other_weights = by_label(self.model, {**self.other_weights, name: value})
        else:
            super().set_weight(name, value)

    def restart(self, model: sc.SAOM | None = None) -> dict[str, Any]:
        if model is None:
            return {"compare": False, "other_weights": {}, "moving": 0, "actor": -1}
        return {"other_weights": by_label(model, by_label(self.model, self.other_weights), strict=False)}

    def receive(self, parcel: object, **settings: Any) -> None:
        super().receive(parcel, horizon=1.0, **settings)

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "moving":
            pills = Pills(label="Sliders", labelled=True, styles={"grid-column": "1 / -1"})
            return following(
                self,
                pills,
                lambda: {
                    "options": {f"w{k}": title[:20] for k, title in enumerate(self.titles)},
                    "value": f"w{self.moving}",
                    "visible": self.compare,
                },
                lambda world: self.param.update(moving=int(world[-1])),
            )
        if name == "runs":
            return tabs.pills_for(self, name)
        if name == "meanings":
            meanings = frame.folded("What the charts show", self._meanings)
            meanings.styles = {"display": "var(--lab-aside, flex)"}
            return meanings
        if name == "compare":
            pin = button("", self._pin, icon="push_pin", margin=0)
            labels = ("Pin as a baseline", "Show one world")
            watch(self, lambda: pin.param.update(label=labels[self.compare]))
            return pin
        return super().control(name)

    def picture(self) -> pn.Column:
        self._picture = SandboxPicture(self)
        return self._picture.layout

    def redraw(self, changed: set[str]) -> None:
        if changed - {"step", "moving"}:
            self._picture.redraw(changed)

    def _columns(self) -> dict[str, str]:
        """The outcomes' columns by short name, for the network and one behaviour."""
        parts = {name: name.rpartition(": ") for name in sc.outcome_names(self.model)}
        return {short: name for name, (owner, _, short) in parts.items() if owner in ("", self.behaviour())}

    def behaviour(self) -> str:
        modelled = [one.variable for one in self.model.equations if one.kind != "network"]
        return self.colour if self.colour in modelled else next(iter(modelled), "")

    def charted(self) -> list[str]:
        columns = self._columns()
        wanted = [columns[name] for name in self.measures or _USUAL_MEASURES if name in columns]
        return wanted[:_MOST_MEASURES]

    def positions(self) -> np.ndarray:
        """Where a preset ends shows its point best, and the actors then stay there whatever is moved."""
        opening = self._starting_settings(self.preset)
        if self.data == "strangers" == opening["data"] and not opening["compare"]:
            wanted = (tuple(opening["formulas"]), opening["horizon"], opening["seed"])
            return _final_layout(
                *wanted, *(tuple(opening[name].items()) for name in ("base_weights", "weights"))
            )
        return self.world.positions

    def _meanings(self) -> list[Text]:
        def words() -> str:
            kinds = [name.rpartition(": ")[2] for name in self.charted()]
            meanings = [
                f"<b>{escape(capital(kind))}.</b> {escape(sc.OUTCOME_MEANINGS[kind])}" for kind in kinds
            ]
            lines = "<b>Lines.</b> One for each actor, from blue for a low start to orange for a high one."
            return "".join(f"<p>{one}</p>" for one in [lines, *meanings])

        text = Text()
        watch(self, lambda: text.param.update(html=words()))
        return [text]

    def pick(self, actor: int) -> None:
        self.actor = -1 if actor == self.actor else actor

    def _pin(self) -> None:
        pinned = {} if self.compare else dict(self.weights)
        self.param.update(
            compare=not self.compare, other_weights=pinned, titles=["Now", "Baseline"], moving=0
        )


@lru_cache(maxsize=64)
def _final_layout(formulas: tuple[str, ...], horizon: float, seed: int, base: Any, moved: Any) -> np.ndarray:
    settings = {"horizon": horizon, "seed": seed, "base_weights": dict(base), "weights": dict(moved)}
    return sc.graph_layout(Sandbox(formulas=list(formulas), **settings).scenarios()[0].watch()[0].state)
