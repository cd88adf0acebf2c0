"""The stochastic differential equation of one actor's continuous behaviour."""

import math
from functools import lru_cache
from typing import ClassVar

import numpy as np
import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.explorers import sde_views, tabs
from saomlab.explorers.base import Explorer, Preset
from saomlab.plots import figures
from saomlab.plots.sde_paths import MOST_DRAWN, PathsPlot
from saomlab.text import Text, number

STEPS = 120
_FARTHEST_SHOWN = 40
_WORKED_EXAMPLE = {
    "feedback": -0.4,
    "intercept": 0.1,
    "diffusion": 0.4,
    "covariate_weight": 0.2,
    "indegree_weight": -0.05,
    "horizon": 1.0,
}
_WITHOUT_NOISE = {"diffusion": 0.0, "runs": 1, "fan": "starts", "start": 3.5}

_noise = lru_cache(maxsize=8)(sc.sde.noise)


class SDEExplorer(Explorer):
    """Sample paths, their exact distribution, and what the parameters mean after one period and at rest."""

    feedback = param.Number(
        -2.0,
        bounds=(-4, 2),
        step=0.05,
        label="Feedback",
        doc="Below zero, Z is pulled back to an equilibrium.",
    )
    intercept = param.Number(
        6.0, bounds=(-8, 8), step=0.05, label="Intercept", doc="A steady push up or down."
    )
    diffusion = param.Number(
        1.0, bounds=(0, 3), step=0.05, label="Diffusion", doc="The strength of the noise."
    )
    start = param.Number(0.0, bounds=(-6, 6), step=0.1, label="Start value")
    scale = param.Number(1.0, bounds=(0.1, 3), step=0.05, label="Time scale", doc="The speed of the clock.")
    covariate_weight = param.Number(0.0, bounds=(-2, 2), step=0.05, label="Covariate's weight")
    covariate = param.Number(0.0, bounds=(-2, 2), step=0.1, label="The actor's covariate")
    indegree_weight = param.Number(0.0, bounds=(-0.5, 0.5), step=0.01, label="Indegree's weight")
    indegree = param.Integer(0, bounds=(0, 12), label="The actor's indegree")
    horizon = param.Number(3.0, bounds=(1, 10), step=0.5, label="Periods shown")
    bounded = param.Boolean(False, label="Keep Z between bounds")
    low = param.Number(0.0, bounds=(-6, 6), step=0.1, label="Lower bound")
    high = param.Number(4.0, bounds=(-6, 6), step=0.1, label="Upper bound")
    fan = param.Selector(
        objects={
            "Nothing": "none",
            "Other start values": "starts",
            "Other starts and indegrees": "indegrees",
        },
        label="Also show the mean for",
    )
    runs = param.Selector(objects=[1, 50, 500, 5000], default=50, label="Paths")
    euler_steps = param.Selector(objects=[2, 4, 8, 24, 120], default=4, label="Steps")
    view = param.Selector(objects=list(sde_views.VIEWS))
    baseline = param.List([], doc="The pinned feedback, whole intercept, scale and start value, if any.")
    step = param.Integer(STEPS, bounds=(0, STEPS), label="Time step")
    seed = param.Integer(1, bounds=(0, None))

    presets: ClassVar[dict[str, Preset]] = {
        "noise": Preset(
            "Pull and noise",
            "Each path is jostled, yet together they settle around 3, with variance 0.25.",
            {},
        ),
        "stable": Preset(
            "Stable",
            "Without noise, negative feedback draws every start to the same equilibrium.",
            {**_WITHOUT_NOISE, "start": 2.0},
        ),
        "unstable": Preset(
            "Unstable",
            "Positive feedback drives every start away from the balance point, ever faster.",
            {**_WITHOUT_NOISE, "feedback": 0.6, "intercept": -1.8},
        ),
        "walk": Preset(
            "Random walk",
            "With no feedback nothing pulls the paths back, and their variance grows in step with time.",
            {"feedback": 0.0, "intercept": 0.0, "view": "variance", "runs": 500},
        ),
        "actor": Preset(
            "One actor",
            "An actor with a covariate and ties: over one period the noise is far larger than the drift.",
            _WORKED_EXAMPLE,
        ),
        "popularity": Preset(
            "Popularity",
            "Each incoming tie (x) lowers the expected value by only 0.04 in one period.",
            {**_WORKED_EXAMPLE, "fan": "indegrees", "runs": 1},
        ),
        "euler": Preset(
            "Euler's error",
            "With few steps Euler's method overshoots. The exact step is right at any length.",
            {"view": "euler", "runs": 1},
        ),
        "bounds": Preset(
            "Bounds",
            "A scale has ends. Paths are reflected there, so they vary less than the formulas say.",
            {"bounded": True, "feedback": -1.0, "intercept": 4.0, "start": 1.0, "runs": 500},
        ),
    }
    main_controls = ("feedback", "intercept", "diffusion", "start", "scale", "runs", "seed", "baseline")
    more_controls = (
        *("covariate_weight", "covariate", "indegree_weight", "indegree"),
        *("horizon", "fan", "bounded", "low", "high"),
    )
    symbols: ClassVar[dict[str, str]] = {
        "feedback": "a",
        "intercept": "b₀",
        "diffusion": "g",
        "start": "z₀",
        "scale": "τ",
        "covariate_weight": "b₁",
        "covariate": "v",
        "indegree_weight": "b₂",
        "indegree": "x",
    }

    def equation(self, indegree: int | None = None) -> sc.sde.SDE:
        indegree = self.indegree if indegree is None else indegree
        inputs = self.covariate_weight * self.covariate + self.indegree_weight * indegree
        bounds = (self.low, self.high) if self.bounded else (-math.inf, math.inf)
        return sc.sde.SDE(self.feedback, self.intercept + inputs, self.diffusion, self.scale, bounds)

    def times(self) -> np.ndarray:
        return np.linspace(0, self.horizon, STEPS + 1)

    def noise(self) -> np.ndarray:
        return _noise(STEPS, self.runs, seed=self.seed)

    def paths(self) -> np.ndarray:
        return self.equation().paths(self.start, self.horizon, self.noise())

    def outputs(self) -> dict[str, float]:
        equation, time = self.equation(), self.times()[self.step]
        period, now = equation.step(1), self.paths()[[self.step]]
        euler = equation.euler_step(self.horizon, self.euler_steps)
        values = {
            "equilibrium_mean": equation.equilibrium_mean,
            "equilibrium_variance": equation.equilibrium_variance,
            "equilibrium_covariate": equation.equilibrium_weight * self.covariate_weight,
            "equilibrium_indegree": equation.equilibrium_weight * self.indegree_weight,
            "half_life": equation.half_life,
            "memory": period.memory,
            "period_mean": equation.mean(1, self.start),
            "period_variance": period.variance,
            "period_intercept": period.weight * self.intercept,
            "period_covariate": period.weight * self.covariate_weight,
            "period_indegree": period.weight * self.indegree_weight,
            "time": time,
            "mean": equation.mean(time, self.start),
            "variance": equation.variance(time),
            "sample_mean": now.mean(),
            "sample_variance": sc.sde.sample_variance(now)[0],
            "euler_mean": euler.memory * self.start + euler.weight * equation.intercept,
            "euler_variance": euler.variance,
        }
        return {name: float(value) for name, value in values.items()}

    def check(self) -> None:
        low, high = self.equation().bounds
        if not low <= self.start <= high:
            raise ValueError(
                f"Move the start value ({self.start:g}) between the bounds {low:g} and {high:g}."
            )
        if self.baseline:
            limits = [self.param.feedback.bounds, (-20, 20), self.param.scale.bounds, self.param.start.bounds]
            if len(self.baseline) != 4 or not all(
                a <= v <= b for v, (a, b) in zip(self.baseline, limits, strict=True)
            ):
                raise ValueError("A baseline is a feedback, intercept, scale and start value within range.")

    def control(self, name: str) -> pn.viewable.Viewable:
        if name in ("runs", "euler_steps"):
            return tabs.pills_for(self, name)
        if name == "view":
            return tabs.choice(self, sde_views.VIEWS)
        if name == "baseline":
            return self.pin_button("Pin the mean as a baseline", "baseline", self._pin)
        return super().control(name)

    def picture(self) -> pn.Column:
        self._playback = self.playback(end=STEPS, pace=24, caption="Time", digits=2)
        self._plot = PathsPlot(self._playback)
        self._formula, self._key = Text(margin=(0, 0, 2, 0)), Text(margin=0)
        self._tabs = tabs.Tabs(self, sde_views.VIEWS, margin=(0, 0, 0, 16), styles=theme.share(4))
        paths = figures.pane(self._plot.figure, "Paths of Z over time, on their exact mean and 95% band")
        main = pn.Column(self._formula, self._key, paths, sizing_mode="stretch_both", styles=theme.share(7))
        return pn.Column(
            pn.Row(main, self._tabs, sizing_mode="stretch_both", styles=theme.SHRINKS),
            self._playback,
            sizing_mode="stretch_both",
        )

    def redraw(self, changed: set[str]) -> None:
        if changed - {"step", "view", "euler_steps"}:
            self._draw_paths()
        self._tabs.redraw()

    def _pin(self) -> None:
        self.baseline = [self.feedback, round(self.equation().intercept, 6), self.scale, self.start]

    def _draw_paths(self) -> None:
        equation, times = self.equation(), self.times()
        low, high = self._extent()
        # The axis stays as the preset has it until more room is needed, so a slider moves the paths, not it.
        usual = _preset_extent(self.preset)
        window = (max(min(low, usual[0]), -_FARTHEST_SHOWN), min(max(high, usual[1]), _FARTHEST_SHOWN))
        self._plot.show(equation, self.start, times, self.paths(), window, self._guides())
        self._playback.unit = self.horizon / STEPS
        self._formula.html = sde_views.equation_html(self)
        paths = "1 path" if self.runs == 1 else f"{self.runs:,} paths"
        free = ", without bounds" if self.bounded else ""
        entries = [
            ("line", theme.SIMULATED, paths + (f" ({MOST_DRAWN} drawn)" if self.runs > MOST_DRAWN else "")),
            ("line", theme.EXACT, f"exact mean{free}"),
            ("area", theme.EXACT, "95% band"),
            ("area", theme.SIMULATED, "distribution now"),
        ]
        if self.bounded:
            entries.append(("line", theme.NEUTRAL, "bounds"))
        if self.baseline:
            entries.append(("dashed", theme.NEUTRAL, "baseline"))
        if max(-low, high) > _FARTHEST_SHOWN:
            entries.append(
                ("dot", theme.DROPPED, f"values past ±{number(_FARTHEST_SHOWN, 0)} leave the picture")
            )
        self._key.html = figures.key(*entries)

    def _guides(self) -> list[tuple[np.ndarray, str, str, str]]:
        equation, times = self.equation(), self.times()
        guides = []
        if self.fan == "starts":
            for shift in (-3, -2, -1, 1, 2):
                guides.append((equation.mean(times, self.start + shift), theme.EXACT, "solid", ""))
        if self.fan == "indegrees":
            for shift in (-1, 0, 1):
                for indegree, dash in [(0, "solid"), (4, "dashed"), (8, "dotted")]:
                    mean = self.equation(indegree).mean(times, self.start + shift)
                    guides.append((mean, theme.EXACT, dash, f"x = {indegree}" if shift == 1 else ""))
        if self.bounded:
            guides += [(np.full_like(times, bound), theme.NEUTRAL, "solid", "") for bound in equation.bounds]
        if self.baseline:
            feedback, intercept, scale, start = self.baseline
            mean = sc.sde.SDE(feedback, intercept, scale=scale).mean(times, start)
            guides.append((mean, theme.NEUTRAL, "dashed", ""))
        return guides

    def _extent(self) -> tuple[float, float]:
        """Round limits for the vertical axis that take in the band and the guides."""
        curves = [guide[0] for guide in self._guides()]
        if not self.bounded:
            lower, upper = self.equation().band(self.times()[::10], self.start)
            curves += [lower - (upper - lower) / 5, upper + (upper - lower) / 5]
        values = np.concatenate(curves)
        grain = 2.0 ** math.ceil(math.log2(max(np.ptp(values), 1) / 12))
        return grain * (math.ceil(values.min() / grain) - 1), grain * (math.floor(values.max() / grain) + 1)


@lru_cache
def _preset_extent(preset: str) -> tuple[float, float]:
    return SDEExplorer(preset=preset)._extent()
