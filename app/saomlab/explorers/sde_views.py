"""The formulas and charts beside the SDE's paths."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import saomcore as sc
from saomlab import theme
from saomlab.explorers.tabs import Drawing, View
from saomlab.plots.charts import hv
from saomlab.plots.figures import key
from saomlab.text import number

if TYPE_CHECKING:
    from saomlab.explorers.sde import SDEExplorer


def _sum(*terms: tuple[float, str], digits: int = 2) -> str:
    """Coefficients times symbols. Plain HTML, as typesetting would slow a dragged slider."""
    written = ""
    for value, symbol in terms:
        size = number(abs(value), digits)
        size = size.removesuffix("0") if digits > 2 and "e" not in size else size
        sign = ("− " if value < 0 else "+ ") if written else ("−" if value < 0 else "")
        written += (
            f' <span style="white-space: nowrap">{sign}<b>{size}</b>{symbol and f"&thinsp;{symbol}"}</span>'
        )
    return written.strip()


def _inputs(explorer: SDEExplorer, factor: float) -> list[tuple[float, str]]:
    weights = [(explorer.covariate_weight, "<i>v</i>"), (explorer.indegree_weight, "<i>x</i>")]
    return [(factor * explorer.intercept, ""), *((factor * w, symbol) for w, symbol in weights if w)]


def equation_html(explorer: SDEExplorer) -> str:
    drift = _sum((explorer.feedback, "<i>Z</i>"), *_inputs(explorer, 1))
    scale = "" if explorer.scale == 1 else f"<b>{number(explorer.scale)}</b>"
    noise = f"<b>{number(explorer.diffusion)}</b>{scale and f' √{scale}'}"
    return (
        '<div class="formula" style="font-size: 1.2em">'
        f"d<i>Z</i> = {scale} [{drift}] d<i>t</i> + {noise} d<i>W</i></div>"
        '<div class="aside">In a moment d<i>t</i>, the behaviour <i>Z</i> changes by a drift, in brackets, '
        "plus a random shock d<i>W</i>.</div>"
    )


def _readings(explorer: SDEExplorer) -> Drawing:
    equation, values = explorer.equation(), explorer.outputs()
    period = equation.step(1)
    after_period = _sum((period.memory, "<i>z</i>₀"), *_inputs(explorer, period.weight))
    if equation.stable:
        long_run = f"""
            <div class="formula">mean = {_sum(*_inputs(explorer, equation.equilibrium_weight), digits=3)}<br>
            variance = <b>{number(equation.equilibrium_variance)}</b></div>
            <div class="aside">Each weight is divided by −<i>a</i>. Half of the way there takes
            {number(equation.half_life)} periods.</div>"""
    elif explorer.feedback == 0:
        long_run = "There is no equilibrium: nothing pulls back, and a push is never forgotten."
    else:
        long_run = "There is no equilibrium: positive feedback makes any departure grow ever faster."
    rows = "".join(
        f"<tr><td>{label}</td><td>{number(values[name])}</td><td>{_or_dash(values[f'sample_{name}'])}</td></tr>"
        for name, label in [("mean", "Mean"), ("variance", "Variance")]
    )
    bounds = '<p class="muted">The formulas leave out the bounds.</p>' if explorer.bounded else ""
    return Drawing(
        f"""<h2 class="minor">After one period</h2>
        <div class="formula">mean = {after_period}<br>variance = <b>{number(period.variance)}</b></div>
        <div class="aside">A regression on the start value. Its slope is the memory,
        e<sup><i>aτ</i></sup>.</div>
        <h2 class="minor">In equilibrium</h2>{long_run}
        <h2 class="minor">At time {number(values["time"])}</h2>
        <table style="width: 100%">
        <tr class="muted"><td></td><td>Exact</td><td>The paths</td></tr>{rows}</table>
        {bounds}"""
    )


def _or_dash(value: float) -> str:
    return "–" if np.isnan(value) else number(value)


def _variance(explorer: SDEExplorer) -> Drawing:
    times = explorer.times()
    exact, sample = explorer.equation().variance(times), sc.sde.sample_variance(explorer.paths())
    words = (
        "More paths bring the two together." if explorer.runs > 1 else "One path has no variance: add more."
    )
    if explorer.bounded:
        words = "The exact curve leaves out the bounds."
    axes = ("Time, in periods", "Variance of Z")
    return Drawing(
        key(("dashed", theme.EXACT, "exact"), ("line", theme.SIMULATED, "among the paths"))
        + f'<div class="aside">{words}</div>',
        hv.Curve((times, sample), *axes, group="Sample") * hv.Curve((times, exact), *axes, group="Exact"),
        lambda: [
            hv.opts.Curve("Sample", color=theme.SIMULATED, line_width=2, framewise=True),
            hv.opts.Curve("Exact", color=theme.EXACT, line_width=3, line_dash="dotted", framewise=True),
        ],
    )


def _euler(explorer: SDEExplorer) -> Drawing:
    equation, times, values = explorer.equation(), explorer.times(), explorer.outputs()
    noise, steps = explorer.noise()[:, :1], explorer.euler_steps
    exact = equation.paths(explorer.start, explorer.horizon, noise)[:, 0]
    euler = equation.euler_paths(explorer.start, explorer.horizon, noise, steps)[:, 0]
    stops = slice(None, None, len(noise) // steps)
    end = explorer.horizon
    axes = ("Time, in periods", "Behaviour Z")
    return Drawing(
        key(
            ("line", theme.SIMULATED, "one path"),
            ("dot", theme.EXACT, "exact step"),
            ("dashed", theme.SELECTED, "Euler"),
        )
        + f"""<table style="width: 100%">
        <tr class="muted"><td>At time {end:g}</td><td>Exact</td><td>Euler</td></tr>
        <tr><td>Mean</td><td>{number(float(equation.mean(end, explorer.start)))}</td>
        <td>{number(values["euler_mean"])}</td></tr>
        <tr><td>Variance</td><td>{number(float(equation.variance(end)))}</td>
        <td>{number(values["euler_variance"])}</td></tr></table>""",
        hv.Curve((times, exact), *axes, group="Sample")
        * hv.Scatter((times[stops], exact[stops]), *axes)
        * hv.Curve((times[stops], euler), *axes, group="Euler"),
        lambda: [
            hv.opts.Curve("Sample", color=theme.SIMULATED, line_width=1.5, framewise=True),
            hv.opts.Scatter(color=theme.EXACT, size=8 if steps < 100 else 3, framewise=True),
            hv.opts.Curve("Euler", color=theme.SELECTED, line_width=2.5, line_dash="dotted", framewise=True),
        ],
        steps < 100,
    )


VIEWS = {
    "readings": View("Readings", _readings),
    "variance": View("Variance", _variance),
    "euler": View("Exact or Euler", _euler, ["euler_steps"]),
}
