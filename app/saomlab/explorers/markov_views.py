"""The charts beside a Markov chain's diagram: simulation against theory, four ways."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import saomcore as sc
from saomlab import theme
from saomlab.explorers.tabs import Drawing, View
from saomlab.plots.charts import hv
from saomlab.plots.figures import key, key_of
from saomlab.text import escape, number

if TYPE_CHECKING:
    from saomlab.explorers.markov import MarkovExplorer

MOST_WAVES = 25


class Subject(NamedTuple):
    """A chain, and the words for it. States that share a lane share a colour and a line."""

    chain: sc.ctmc.Chain
    lanes: np.ndarray
    lane_names: Sequence[str]
    horizon: float
    unit: str
    runner: str

    def by_lane(self, values: np.ndarray) -> np.ndarray:
        return values @ np.eye(len(self.lane_names))[self.lanes]

    def colours(self, lanes: np.ndarray) -> np.ndarray:
        return np.array(theme.CATEGORIES, dtype=object)[lanes]

    def duration(self, time: float) -> str:
        if math.isinf(time):
            return "for ever"
        if self.unit != "hours":
            return f"{number(time)} {self.unit}"
        return f"{number(time, 1)} h" if time >= 1 else f"{60 * time:.0f} min"


def structure_html(subject: Subject) -> str:
    """What kind of chain this is, and what follows for its long run."""
    chain = subject.chain
    if chain.irreducible:
        words = "Circles give the mean stay, arrows the jump probabilities."
        return (
            f'<div class="aside" style="text-align: center">{words}</div>' if subject.runner == "cat" else ""
        )
    classes = [
        " + ".join(escape(chain.names[state]) for state in members) for members in chain.closed_classes
    ]
    if len(classes) > 1:
        words = f"<b>Reducible.</b> Each of {', '.join(classes)} is never left, so cats can end differently."
    elif len(chain.closed_classes[0]) == 1:
        words = f"<b>Absorbing.</b> {classes[0]} is never left, so every cat ends there."
    else:
        words = f"<b>Reducible.</b> {classes[0]} is never left, so the other states' shares fall to zero."
    return f'<div class="notice info">{words}</div>'


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _shares(explorer: MarkovExplorer) -> Drawing:
    subject = explorer.subject()
    chain = subject.chain
    exact, simulated = chain.long_run(explorer.start), explorer.run(explorer.runs).time_shares()
    x, named = np.arange(chain.size), chain.size == len(subject.lane_names)
    pinned = np.array(explorer.baseline if len(explorer.baseline) == chain.size else [])
    length = _count(explorer.runs, "day") if named else f"{explorer.runs * subject.horizon:,} {subject.unit}"
    unique = len(chain.closed_classes) == 1
    entries = [
        ("area", theme.NEUTRAL, f"one {subject.runner}, over {length}"),
        ("line", theme.NEUTRAL, "stationary distribution" if unique else "long run, averaged over cats"),
    ]
    ticks = [(float(x[subject.lanes == lane].mean()), name) for lane, name in enumerate(subject.lane_names)]
    if not named:
        ticks = [(place, name.split()[0]) for place, name in ticks]
    # The marks of the exact shares and of the baseline are one layer, which is quicker to update.
    places, levels = np.r_[x, x[: pinned.size]], np.r_[exact, pinned]
    dashes = ["solid"] * chain.size + ["dotted"] * pinned.size
    figures = ", ".join(
        f"{escape(name)} {share:.0%}"
        for name, share in zip(subject.lane_names, subject.by_lane(exact), strict=True)
    )
    top = math.ceil(max(levels.max(), simulated.max()) * 10.5) / 10
    corners = ["x", hv.Dimension("y", range=(0, top if not named else 1.02)), "x1", "y1"]
    return Drawing(
        key(*entries, *([("dashed", theme.NEUTRAL, "baseline")] if pinned.size else []))
        + f"<div>In the long run: {figures}.</div>",
        hv.Rectangles(
            (x - 0.34, 0 * x, x + 0.34, simulated, subject.colours(subject.lanes)), corners, "colour"
        )
        * hv.Segments((places - 0.46, levels, places + 0.46, levels, dashes), corners, "dash"),
        lambda: [
            hv.opts.Rectangles(color="colour", alpha=0.75, line_alpha=0, framewise=True),
            hv.opts.Segments(color=theme.NEUTRAL, line_width=3.5, line_dash="dash", framewise=True),
            hv.opts.Overlay(
                xticks=ticks,
                xlabel="" if named else "The 64 networks, by number of ties",
                ylabel="Share of time",
            ),
        ],
        tuple(subject.lane_names),
    )


def _holding(explorer: MarkovExplorer) -> Drawing:
    subject, state, waited = explorer.subject(), explorer.focus, explorer.waited
    chain = subject.chain
    name, mean = escape(chain.names[state]), chain.mean_holding_times[state]
    if math.isinf(mean):
        return Drawing(f"<p><b>{name}</b> is never left, so it has no holding times. Tap another state.</p>")
    stays = explorer.run(explorer.runs).holding_times(state, waited=waited)
    edges = np.linspace(0, 2.0 ** math.ceil(math.log2(3 * mean)), 25)
    heights = np.histogram(stays, edges)[0] / (max(stays.size, 1) * edges[1])
    times = np.linspace(0, edges[-1], 80)
    found = f"{_count(stays.size, 'stay')} in <b>{name}</b>"
    if waited:
        found += f" passed {subject.duration(waited)}"
    if stays.size:
        found += f"{', and went on for' if waited else ' lasted'} {subject.duration(stays.mean())} on average"
    axes = ("time", "density")
    return Drawing(
        key(("area", theme.SIMULATED, "simulated"), ("line", theme.EXACT, "exponential curve"))
        + f"<div>{found}. Theory: {subject.duration(mean)}.</div>",
        hv.Histogram((edges, heights), kdims=axes[0], vdims=axes[1])
        * hv.Curve((times, chain.holding_density(state, times)), *axes),
        lambda: [
            hv.opts.Histogram(color=theme.SIMULATED, alpha=0.6, line_alpha=0, framewise=True),
            hv.opts.Curve(color=theme.EXACT, line_width=3, framewise=True),
            hv.opts.Overlay(xlabel=f"Time left in the state, in {subject.unit}", ylabel="Relative frequency"),
        ],
        subject.unit,
    )


def _many(explorer: MarkovExplorer) -> Drawing:
    subject = explorer.subject()
    chain, horizon, lanes = subject.chain, subject.horizon / 4, np.arange(len(subject.lane_names))
    exact = subject.by_lane(chain.distributions(explorer.start, horizon, 60))
    sampled = subject.by_lane(
        chain.sample_distributions(explorer.start, horizon, 20, runs=explorer.runs, seed=explorer.seed)
    )
    times, stops = (np.repeat(np.linspace(0, horizon, len(table)), lanes.size) for table in (exact, sampled))
    share = hv.Dimension("y", range=(-0.03, 1.03))
    lines = (times[: -lanes.size], exact[:-1].ravel(), times[lanes.size :], exact[1:].ravel())
    dots, signs = np.tile(lanes, 21), list(theme.SHAPES.values())
    marks = (subject.colours(dots), np.array(list(theme.SHAPES), dtype=object)[dots])
    entries = (
        f'<b aria-hidden="true" style="color: {theme.CATEGORIES[lane]}">{signs[lane]}</b> {escape(name)}'
        for lane, name in enumerate(subject.lane_names)
    )
    return Drawing(
        key_of(*entries)
        + f'<div>Lines: exact, <span class="formula"><i>P</i>(<i>t</i>) = e<sup><i>Qt</i></sup></span>. '
        f"Marks: {_count(explorer.runs, subject.runner)}, from {escape(chain.names[explorer.start])}.</div>",
        hv.Segments((*lines, subject.colours(np.tile(lanes, 60))), ["x", share, "x1", "y1"], "colour")
        * hv.Points((stops, sampled.ravel(), *marks), ["x", share], ["colour", "shape"]),
        lambda: [
            hv.opts.Segments(color="colour", line_width=2.5, line_cap="round"),
            hv.opts.Points(color="colour", marker="shape", size=8, fill_alpha=0.5),
            hv.opts.Overlay(
                xlabel=f"Time, in {subject.unit}", ylabel=f"Share of {subject.runner}s", show_legend=False
            ),
        ],
        subject.unit,
    )


def _survey(explorer: MarkovExplorer) -> Drawing:
    subject, run = explorer.subject(), explorer.run()
    chain, waves = subject.chain, np.arange(2, MOST_WAVES + 1)
    seen = [chain.expected_changes_seen(explorer.start, subject.horizon, count) for count in waves.tolist()]
    jumps = chain.expected_jumps(explorer.start, subject.horizon)
    axes = ("waves", hv.Dimension("changes", range=(0, 1.1 * max(jumps, 1))))
    return Drawing(
        key(
            ("dashed", theme.EXACT, "jumps, on average"), ("line", theme.OBSERVED, "changes seen, on average")
        )
        + f"<div>This {subject.runner} made <b>{_count(run.jumps, 'jump')}</b>. Its {explorer.waves} waves "
        f"(◆ below) show <b>{_count(run.changes_seen(explorer.waves), 'change')}</b>.</div>",
        hv.Curve((waves, np.full(waves.size, jumps)), *axes, group="Jumps")
        * hv.Curve((waves, seen), *axes, group="Seen")
        * hv.Scatter(([explorer.waves], [seen[explorer.waves - 2]]), *axes),
        lambda: [
            hv.opts.Curve("Jumps", color=theme.EXACT, line_width=3, line_dash="dotted", framewise=True),
            hv.opts.Curve("Seen", color=theme.OBSERVED, line_width=3, framewise=True),
            hv.opts.Scatter(color=theme.OBSERVED, marker="diamond", size=16, framewise=True),
            hv.opts.Overlay(xlabel="Number of waves", ylabel="Changes", padding=0.03),
        ],
    )


VIEWS = {
    "shares": View("Time shares", _shares, ["runs"]),
    "holding": View("Holding times", _holding, ["waited", "runs"]),
    "many": View("Many runs", _many, ["runs"]),
    "survey": View("Survey", _survey, ["waves"]),
}
