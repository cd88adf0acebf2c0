"""The controls that edit a chain's states, rates and jump weights."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import panel as pn

import saomcore as sc
from saomlab import theme
from saomlab.text import Text
from saomlab.widgets import Slider
from saomlab.widgets.chain import WeightTable

if TYPE_CHECKING:
    from saomlab.explorers.markov import MarkovExplorer

MOST_STATES = 6
TOP_RATE = 6


def rate_sliders(explorer: MarkovExplorer) -> pn.Column:
    sliders = [
        Slider(start=0, end=TOP_RATE, step=0.05, inline=True, margin=(2, 0)) for _ in range(MOST_STATES)
    ]

    def follow(*_: object) -> None:
        for state, slider in enumerate(sliders):
            slider.visible = state < len(explorer.states)
            if slider.visible:
                slider.param.update(label=explorer.states[state], value=explorer.rates[state])

    def move(state: int, event: Any) -> None:
        if event.new != explorer.rates[state]:
            explorer.rates = [*explorer.rates[:state], event.new, *explorer.rates[state + 1 :]]

    follow()
    explorer.param.watch(follow, ["states", "rates"])
    for state, slider in enumerate(sliders):
        slider.param.watch(partial(move, state), "value")
    heading = Text('Rates of leaving <span class="muted"><i>λ</i>, per hour</span>', margin=0)
    # A lesson has width to spare, and little height.
    columns = "1fr" if explorer.controls is None else "repeat(auto-fit, minmax(14em, 1fr))"
    heading.styles = {"grid-column": "1 / -1"}
    grid = {"display": "grid", "grid-template-columns": columns, "column-gap": "16px"}
    return pn.Column(heading, *sliders, sizing_mode="stretch_width", styles=grid)


def weight_table(explorer: MarkovExplorer) -> WeightTable:
    table = WeightTable(partial(edit, explorer), margin=(6, 0, 0, 0))

    def follow(*_: object) -> None:
        table.table = {
            "names": explorer.states,
            "colours": list(theme.CATEGORIES),
            "weights": explorer.weights,
            "jump": sc.ctmc.Chain(explorer.rates, explorer.weights).jump.tolist(),
            "most": MOST_STATES,
        }

    follow()
    explorer.param.watch(follow, ["states", "weights"])
    return table


def edit(explorer: MarkovExplorer, action: str, state: int = 0, *details: Any) -> None:
    """Rename, weigh, add or remove. An edit that cannot be used is refused with a message."""
    names, rates, weights = (
        list(explorer.states),
        list(explorer.rates),
        [list(row) for row in explorer.weights],
    )
    places: dict[str, Any] = {}
    if action == "rename":
        names[state] = details[0].strip()
    elif action == "weigh":
        weights[state][details[0]] = details[1]
    elif action == "add":
        spare = ("Groom", "Purr", "Stare", "Hide", "Climb", "Yawn", "Beg")
        names.append(next(name for name in spare if name not in names))
        weights = [*([*row, 0.5] for row in weights), [0.5] * len(rates) + [0]]
        rates.append(1.0)
        places = {"baseline": []}
    elif action == "remove":
        for row in (names, rates, *weights, weights):
            del row[state]
        kept = {"start": explorer.start, "focus": explorer.focus}
        places = {name: 0 if old == state else old - (old > state) for name, old in kept.items()}
        places["baseline"] = []
    explorer.attempt(states=names, rates=rates, weights=weights, **places)
