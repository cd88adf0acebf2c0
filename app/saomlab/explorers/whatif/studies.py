"""The same study many times over."""

from typing import Any, ClassVar

import pandas as pd
import panel as pn
import param

import saomcore as sc
from saomlab.explorers.base import Preset
from saomlab.explorers.whatif import controls as widgets
from saomlab.explorers.whatif import questions
from saomlab.explorers.whatif.base import WhatIfExplorer
from saomlab.explorers.whatif.parts import small
from saomlab.explorers.whatif.request import Request
from saomlab.explorers.whatif.studies_picture import StudiesPicture
from saomlab.text import Text, escape
from saomlab.widgets import button

MOST_ACTORS, MOST_CASES = 1000, 16
_FRIENDS = "friendship ~ density + recip + transTrip + sameX(sex)"
_CHOOSING = {"formulas": ["friendship ~ density + recip + simX(alcohol)"], "effect": "simX(alcohol)"}
_OUTPUTS = ("true value", "mean", "bias", "spread", "mean standard error", "coverage", "power", "failed")


class StudiesExplorer(WhatIfExplorer):
    """`weights` change the truth.

    The outputs are those of `effect` in the first case (the smallest design, fitted with the true model),
    and with `last_` in front, in the last.
    """

    data = param.Selector(objects=WhatIfExplorer.param.data.objects, default="class")
    effect = param.String("", doc="The parameter on screen; by default the last of the first formula.")
    studies = param.Selector(objects=[10, 40, 100, 400], default=40, label="Studies")
    actors = param.List([], item_type=int, doc="By default, the data's own.")
    waves = param.List([], item_type=int)
    leave_out = param.List([], item_type=str)
    cut = param.String("", doc="A continuous behaviour to cut into each number of `levels`.")
    levels = param.List([2, 3, 5], item_type=int)
    case = param.Integer(0, bounds=(0, MOST_CASES), doc="The design and analysis whose intervals show.")

    presets: ClassVar[dict[str, Preset]] = {
        "coverage": Preset(
            "Cover or miss",
            "Every study gives another estimate. About 19 intervals in 20 cover the true value.",
            {"formulas": [_FRIENDS], "effect": "recip"},
        ),
        "power": Preset(
            "Real, not significant",
            "Selection on drinking is real in every one of these classes, and most studies miss it.",
            _CHOOSING,
        ),
        "actors": Preset(
            "More actors",
            "The same effect is found more often in a larger group.",
            {**_CHOOSING, "actors": [25, 50, 100]},
        ),
        "waves": Preset(
            "More waves",
            "Each further wave shows more change, and raises the power.",
            {**_CHOOSING, "waves": [2, 3, 5]},
        ),
        "omitted": Preset(
            "An effect left out",
            "Without reciprocity in the model, closure takes some of the credit.",
            {"formulas": [_FRIENDS], "effect": "transTrip", "leave_out": ["recip"], "case": 1},
        ),
        "categories": Preset(
            "Cut into categories",
            "Cutting self-esteem into levels loses information, and a real effect is found less often.",
            {
                "formulas": ["esteem ~ feedback + intercept + indeg(friendship)"],
                "weights": {"indeg(friendship)": 0.4, "intercept": 2.8},
                "effect": "indeg(friendship)",
                "cut": "esteem",
            },
        ),
    }
    questions = questions.studies
    main_controls = ("data", "effect", "studies", "actors", "waves", "cut", "levels", "formulas", "leave_out")
    more_controls = ("weights", "seed")
    starts_by_itself = False
    run_label = "Run the studies"

    def shown_effect(self) -> str:
        return self.label_or_default(self.effect)

    def _cuttable(self) -> list[str]:
        return [equation.variable for equation in self.model.equations if equation.kind == "continuous"]

    def request(self) -> Request:
        source, options = self.origin(changed=True)
        fit = self.source()
        if isinstance(fit, sc.Fit) and source is not fit:
            options |= {"conditional": fit.conditional, "fixed": dict(fit.fixed)}
        given = {
            "actors": list(self.actors),
            "waves": list(self.waves),
            "leave_out": [self.label_of(name) for name in self.leave_out],
            "cut": {self.cut: list(self.levels)} if self.cut and self.levels else None,
        }
        options |= {"studies": self.studies, "seed": self.seed} | {k: v for k, v in given.items() if v}
        return Request("repeat_study", source, (), options, ("table", "summary"))

    def check(self) -> None:
        super().check()
        self.shown_effect()
        limits = {
            "actors": (5, MOST_ACTORS),
            "waves": (2, questions.MOST_WAVES),
            "levels": (2, sc.MAX_LEVELS),
        }
        for name, (lowest, highest) in limits.items():
            if not all(lowest <= one <= highest for one in getattr(self, name)):
                raise ValueError(f"The numbers of {name} must be from {lowest} to {highest:,}.")
        if self.cut not in ("", *self._cuttable()):
            raise ValueError("Only a continuous behaviour that the model explains can be cut.")
        analyses = 1 + bool(self.leave_out) + bool(self.cut) * len(self.levels)
        if (cases := max(len(self.actors), 1) * max(len(self.waves), 1) * analyses) > MOST_CASES:
            raise ValueError(
                f"That makes {cases} designs and analyses; this page shows at most {MOST_CASES}."
            )

    def control(self, name: str) -> pn.viewable.Viewable:
        def choose(value: str) -> None:
            self.attempt(**{name: value})

        def numbers(*values: int) -> Any:
            return lambda: {str(value): value for value in values}

        def effects() -> dict[str, str]:
            kinds, named = self.choices()["kind"], {self.label_of(one): one for one in self.leave_out}
            return {
                title: named.get(one, one) for title, one in self.titles().items() if kinds[one] == "weight"
            }

        if name == "formulas":
            return self._formulas()
        if name == "effect":
            return widgets.select(self, "Look at", self.titles, self.shown_effect, choose)
        if name == "cut":
            return widgets.select(
                self,
                "Also fit with categories of",
                lambda: {"Nothing": "", **{one: one for one in self._cuttable()}},
                lambda: self.cut,
                choose,
                lambda: bool(self._cuttable()),
            )
        lists: dict[str, Any] = {
            "actors": ("Other numbers of actors", numbers(25, 50, 100, 200, 400)),
            "waves": ("Other numbers of waves", numbers(2, 3, 4, 5, 8)),
            "leave_out": ("Also fit without", effects),
            "levels": ("Numbers of categories", numbers(2, 3, 4, 5, 7, 10), lambda: bool(self.cut)),
        }
        return widgets.several(self, name, *lists[name]) if name in lists else super().control(name)

    def _formulas(self) -> pn.Column:
        """The model in words. The presets use small ones, which fit quickly."""

        def words() -> dict[str, str]:
            changed = [f"{label} is set to {value:g}" for label, value in self.changes().items()]
            return {"html": small("<br>".join(map(escape, [*self.model.formulas, *changed])))}

        whole = button("Use the full model", lambda: self.attempt(formulas=[], weights={}), margin=0)
        widgets.only_if(self, whole, lambda: bool(self.formulas))
        text = Text(margin=(8, 0, 0, 0))
        widgets.watch(self, lambda: text.param.update(**words()))
        return pn.Column(text, whole, sizing_mode="stretch_width", margin=0)

    def read(self, result: sc.Studies) -> dict[str, float]:
        summary = result.summary()
        rows = summary.loc[summary["label"] == self.shown_effect(), list(_OUTPUTS)]
        rows = rows.rename(columns=lambda name: name.replace(" ", "_"))
        return pd.concat([rows.iloc[0], rows.iloc[-1].add_prefix("last_")]).to_dict()

    def figures(self) -> pn.viewable.Viewable:
        self._picture = StudiesPicture(lambda case: self.attempt(case=int(case)))
        return self._picture.layout

    def draw(self, result: sc.Studies) -> None:
        label = self.shown_effect()
        self._picture.show(result, label, self.title_of(label), self.case)
