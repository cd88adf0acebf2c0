"""A changed model against its baseline."""

from typing import ClassVar

import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.explorers.base import Preset
from saomlab.explorers.whatif import questions
from saomlab.explorers.whatif.controls import only_if
from saomlab.explorers.whatif.parts import FILL, Bands, Rows, difference_line, figure_of, small, with_error
from saomlab.explorers.whatif.projecting import ProjectingExplorer
from saomlab.explorers.whatif.request import Request
from saomlab.plots import figures
from saomlab.text import Text, escape, number

INFLUENCE = "alcohol: avAlt(friendship)"


class ScenarioExplorer(ProjectingExplorer):
    """`weights` are the scenario's. The outputs are of the outcome on screen, at the end of the runs."""

    hold_degree = param.Boolean(False, label="Hold the mean degree")
    pinned = param.Dict({}, doc="Weights that are changed in the baseline too.")

    presets: ClassVar[dict[str, Preset]] = {
        "influence": Preset(
            "Twice the influence",
            "Friends become more alike in their drinking, and the school as a whole more divided.",
            {"weights": {INFLUENCE: 2.64}, "outcome": "alcohol: Moran's I"},
        ),
        "closure": Preset(
            "No closure",
            "Pupils keep as many ties as before, yet their small groups dissolve.",
            {
                "weights": {"transTrip": 0.0, "transRecTrip": 0.0},
                "outcome": "clustering",
                "hold_degree": True,
            },
        ),
        "mixing": Preset(
            "Boys and girls mix",
            "With no preference for the same sex after the last wave, segregation fades over periods.",
            {"weights": {"sameX(sex)": 0.0}, "outcome": "segregation", "wave": 3, "until": 3.0},
        ),
        "noise": Preset(
            "Restless self-esteem",
            "More diffusion spreads the pupils out; stronger feedback draws them together again.",
            {"weights": {"diffusion": 1.5, "feedback": -2.49}, "outcome": "esteem: spread"},
        ),
    }
    questions = questions.scenarios
    main_controls = ("data", "weights", "pinned", "outcome", "hold_degree", "uncertainty", "until")
    more_controls = ("wave", "runs", "thresholds", "group", "seed")
    kinds = (*ProjectingExplorer.kinds, "diffusion")

    def _differing(self, weights: dict[str, float]) -> dict[str, float]:
        before, changes = self.choices()["value"], self.changes(weights)
        return {label: value for label, value in changes.items() if value != before[label]}

    def request(self) -> Request:
        source, options = self.origin()
        options |= self.options() | {"hold_degree": self.hold_degree}
        if against := self._differing(self.pinned):
            options["against"] = against
        return Request("scenario", source, (self._differing(self.weights),), options)

    def check(self) -> None:
        self.check_weights(self.pinned)
        super().check()

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "pinned":
            pin = self.pin_button(
                "Pin as the baseline", name, lambda: self.attempt(pinned=dict(self.weights))
            )
            return only_if(self, pin, lambda: bool(self.weights or self.pinned))
        return super().control(name)

    def use_data(self, name: str) -> None:
        self.pinned = {}
        super().use_data(name)

    def read(self, result: sc.Comparison) -> dict[str, float]:
        ends = result.table(self.shown_outcome()).groupby("world").last(skipna=False)
        scenario = ends.loc["scenario"]
        return {
            **ends["mean"],
            "difference": scenario["difference"],
            "difference_error": scenario["difference error"],
            "lower": scenario["lower"],
            "upper": scenario["upper"],
        }

    def figures(self) -> pn.Row:
        self._heading, self._summary = Text(), Text()
        self._levels, self._difference = Bands("scenario-levels"), Bands("scenario-difference", zero=True)
        self._rows = Rows(lambda outcome: self.attempt(outcome=outcome))
        lines = ("dashed", theme.NEUTRAL, "Baseline"), ("line", theme.SIMULATED, "Scenario")
        keys = figures.key(*lines, ("area", theme.NEUTRAL, "90% of runs"))
        paired = figures.key(
            ("line", theme.SELECTED, "Difference"), ("area", theme.SELECTED, "95% Monte Carlo interval")
        )
        halves = [
            pn.Column(Text(key, margin=0), figures.pane(bands.figure), **FILL)
            for key, bands in ((keys, self._levels), (paired, self._difference))
        ]
        if self.controls is not None:
            return pn.Column(self._heading, pn.Row(*halves, **FILL), self._summary, **FILL)
        table = pn.Column(
            self._rows,
            self._summary,
            width=390,
            sizing_mode="stretch_height",
            margin=(0, 0, 0, 14),
            styles={"overflow": "hidden auto", "min-width": "calc(27.5 * var(--lab-font, 14px))"},
        )
        return pn.Row(pn.Column(self._heading, *halves, **FILL), table, **FILL)

    def draw(self, result: sc.Comparison) -> None:
        outcome = self.shown_outcome()
        table = result.table(None if self.controls is None else outcome)
        baseline, scenario = (table[table["world"] == world] for world in result.worlds)
        before, after = (rows[rows["outcome"] == outcome] for rows in (baseline, scenario))
        lines = [
            (rows["time"], rows["mean"], rows["lower"], rows["upper"], colour)
            for rows, colour in ((before, theme.NEUTRAL), (after, theme.SIMULATED))
        ]
        self._heading.html = self.meaning()
        self._levels.show(lines, self.time_label(), outcome)
        self._difference.show(
            [difference_line(after, theme.SELECTED)], self.time_label(), "Scenario − baseline"
        )

        ends = (rows[rows["time"] == result.times[-1]].to_dict("records") for rows in (baseline, scenario))
        cells = {
            new["outcome"]: [
                escape(new["outcome"]),
                figure_of(old["mean"]),
                figure_of(new["mean"]),
                with_error(new["difference"], new["difference error"]),
            ]
            for old, new in zip(*ends, strict=True)
        }
        words = f"{len(result.measures):,} runs on shared random numbers; ± is the Monte Carlo error."
        if self.controls is None:
            self._rows.show(["At the end", "Baseline", "Scenario", "Difference"], cells, outcome)
        else:
            words = (
                "At the end: baseline {}, scenario {}, difference {}. ".format(*cells[outcome][1:]) + words
            )
        if against := self._differing(self.pinned):
            pinned = "; ".join(
                f"{self.title_of(label)} at {number(value)}" for label, value in against.items()
            )
            words += f" The baseline is pinned, with {escape(pinned)}."
        for label, (old, new) in result.params.iterrows() if self.hold_degree else ():
            if label.endswith(": density") and old != new:
                words += f" To hold the degree, the density weight went from {number(old)} to {number(new)}."
        self._summary.html = small(words)
