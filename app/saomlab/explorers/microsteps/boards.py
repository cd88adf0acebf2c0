"""The parts of the micro-step explorer that the browser draws, at every stage, from what it was sent."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.explorers.microsteps.walk import kinds_of
from saomlab.widgets import Component

if TYPE_CHECKING:
    from saomlab.explorers.microsteps.explorer import MicroSteps

_STEPS_AT_ONCE = 5
# Green and red are kept for ties added and dropped.
_TERM_COLOURS = [colour for colour in theme.CATEGORIES if colour not in (theme.ADDED, theme.DROPPED)]


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


class _Board(Component):
    playback = param.String(doc="The playback's channel.")
    graph = param.String(doc="The graph's channel.")

    _stylesheets: ClassVar[list[str]] = [theme.STYLESHEET, _read("boards.css")]

    def __init__(self, explorer: MicroSteps, **params: Any) -> None:
        super().__init__(**params)
        self._explorer = explorer

    def _handle_msg(self, asked: list[Any]) -> None:
        position, kind, *what = asked
        explorer = self._explorer
        with pn.io.hold():
            # A tap during playback is about the stage that was on screen.
            explorer.step = position
            if kind == "inspect":
                explorer.attempt(inspected=what[0])
            elif kind != "go":
                explorer.intervene(kind, *what)
            explorer.pause()


class StageStrip(_Board):
    """The four stages of the step on screen."""

    _esm = _read("shared.js", "strip.js")


class Ledger(_Board):
    """The adjacency matrix, the counts and the log."""

    parts = param.List([])

    _esm = _read("shared.js", "ledger.js")


class StageBoard(_Board):
    """The stage in full. It is sent the run, which it shares with the others, and asks for steps' options."""

    run = param.Dict({})
    palette = param.Dict({"added": theme.ADDED, "dropped": theme.DROPPED, "selected": theme.SELECTED})

    _esm = _read("shared.js", "options.js", "stage.js")

    def show(self) -> None:
        explorer = self._explorer
        model, walk = explorer.model, explorer.walk()
        variables = [equation.variable for equation in model.equations]
        steps = walk.steps
        columns = {name: steps[name].to_numpy(np.int16) for name in ("actor", "alter", "change", "net")}
        self.run = {
            "revision": self.run.get("revision", 0) + 1,
            "actors": list(model.data.actors),
            "variables": [{"name": one.variable, "kind": one.kind} for one in model.equations],
            "inspected": explorer.inspected,
            "settled": explorer.earlier[-1][0] if explorer.earlier else 0,
            "end": walk.process.time,
            "time": steps["time"].to_numpy(np.float32),
            "probability": steps["probability"].to_numpy(np.float32),
            "variable": pd.Index(variables).get_indexer(steps["variable"]).astype(np.int8),
            "forced": (steps["cause"] == "forced").to_numpy(np.int8),
            **columns,
            "details": self._details(explorer.now()[0], 1),
        }

    def _handle_msg(self, asked: list[Any]) -> None:
        if asked[1] == "details":
            with suppress(ValueError):  # The explorer has said why it cannot run.
                details = self._details(int(asked[0]), _STEPS_AT_ONCE)
                self._send_msg({"revision": self.run["revision"], "details": details})
        else:
            super()._handle_msg(asked)

    def _details(self, first: int, count: int) -> list[dict[str, Any]]:
        walk, inspected = self._explorer.walk(), self._explorer.inspected
        moments = walk.opportunities(first, count)
        if not walk.count:
            moments = iter([(0, walk.process, 0, self._explorer.model.equations[0].variable)])
        details = []
        for step, process, actor, variable in moments:
            options = process.options(actor, inspected or variable)
            details.append({"step": step, **_described(process, options), **self._compared(process, options)})
        return details

    def _compared(self, process: sc.Process, options: sc.Options) -> dict[str, Any]:
        """Each option's probability under the pinned weights, and how often it is taken in the repeats."""
        explorer, beside = self._explorer, dict[str, Any]()
        if explorer.baseline:
            pinned = process.copy()
            pinned.set_params(explorer.params(explorer.baseline))
            beside["baseline"] = pinned.options(options.actor, options.variable).table["probability"].tolist()
        if explorer.draws:
            beside["taken"] = options.draw(explorer.draws, seed=explorer.seed).tolist()
        return beside


def _path(process: sc.Process, options: sc.Options) -> list[list[float]]:
    """The actor's continuous variable so far, as times and values."""
    if options.variable not in process.model.data.continuous:
        return []
    drift = process.drift
    return [drift.times.tolist(), drift.values[options.variable][:, options.actor].tolist()]


def _described(process: sc.Process, options: sc.Options) -> dict[str, Any]:
    model, params, table = process.model, process.params, options.table
    by_label = {parameter.label: parameter.term for parameter in model.parameters if parameter.term}
    terms = [
        {
            "words": by_label[label].description,
            "weight": float(params[label]),
            "patterns": [pattern for factor in by_label[label].factors for pattern in factor.effect.patterns],
            "colour": _TERM_COLOURS[number % len(_TERM_COLOURS)],
        }
        for number, label in enumerate(options.changes.columns)
    ]
    values, rates = process.state.values.get(options.variable), process.rates
    return {
        "actor": options.actor,
        "variable": options.variable,
        "value": None if values is None else float(values[options.actor]),
        "rates": [[name, float(own.sum()), float(own.iloc[options.actor])] for name, own in rates.items()],
        "path": _path(process, options),
        "terms": terms,
        "kinds": kinds_of(options).tolist(),
        "choices": table.index.tolist(),
        "utility": table["utility"].tolist(),
        "probability": table["probability"].tolist(),
        "changes": options.changes.to_numpy().round(6).tolist(),
    }
