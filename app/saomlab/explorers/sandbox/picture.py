"""What the sandbox shows: a graph and trajectories for each world, beside the bands of both."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import panel as pn

import saomcore as sc
from saomlab import theme
from saomlab.explorers.modelled.weights import capital
from saomlab.explorers.sandbox.charts import WORLD_COLOURS, Band, Trajectories
from saomlab.explorers.sandbox.runs import FRAMES, RUNS, Scenario, trajectories
from saomlab.jobs import Job
from saomlab.plots import figures
from saomlab.plots.graph import Graph
from saomlab.text import Text, escape, number
from saomlab.widgets import Playback

if TYPE_CHECKING:
    from saomlab.explorers.sandbox.explorer import Sandbox

# Where a run has this many lines in its log, the bands take a while. They then wait for a slider to pause, so
# that they do not slow the graph while it is dragged, and fade until they are up to date.
_LONG_RUN, _LARGE_WORLD, _PAUSE_SECONDS = 5000, 100, 0.15
_GRIDS = {
    False: "'key paths0' auto 'graph0 paths0' 1fr 'graph0 bands' 2fr / 1fr 1fr",
    True: "'key key bands' auto 'graph0 graph1 bands' 2fr 'paths0 paths1 bands' 1.1fr / 3fr 3fr 2.3fr",
}
_INKS = ("var(--simulated-ink)", "var(--exact-ink)")
_STALE = ":host(.stale) { opacity: 0.4; }"


def _area(name: str, *parts: object) -> pn.Column:
    return pn.Column(*parts, sizing_mode="stretch_both", styles={"grid-area": name, **theme.SHRINKS})


class _World:
    def __init__(self, playback: Playback, world: int, on_tap: Callable[[int], object]) -> None:
        self.heading = Text(margin=0)
        self.graph = Graph(playback, on_tap=on_tap, name=("graph", "other")[world])
        self.paths = Trajectories(playback, ("trajectories", "other-trajectories")[world])
        self.areas = [
            _area(f"graph{world}", self.heading, self.graph),
            _area(f"paths{world}", figures.pane(self.paths.figure)),
        ]


class SandboxPicture:
    """Figures are built when they are first wanted, as a lesson may hold several sandboxes with few each."""

    def __init__(self, explorer: Sandbox) -> None:
        self._explorer = explorer
        self._playback = explorer.playback(end=FRAMES, pace=12, caption="Time", digits=2)
        self._job = Job(quiet=True)
        self._worlds: list[_World] = []
        self._bands: list[Band] = []
        self._faults: list[str] = []
        self._key = Text(margin=(4, 0, 0, 0))
        self._graph_key = Text(margin=0, styles={"grid-area": "key"})
        self._band_grid = pn.Column(sizing_mode="stretch_both", stylesheets=[_STALE])
        self._band_area = _area("bands", self._key, self._band_grid)
        self._grid = pn.Column(sizing_mode="stretch_both")
        self.layout = pn.Column(
            self._job, self._grid, self._playback, sizing_mode="stretch_both", styles={"min-width": "0"}
        )

    def redraw(self, changed: set[str]) -> None:
        explorer = self._explorer
        if changed & {"compare", "measures", "formulas", "data", "received", "colour"}:
            self._arrange()
        scenarios, times = explorer.scenarios(), np.linspace(0, explorer.horizon, FRAMES + 1)
        faults, slow = [], explorer.model.data.n_actors > _LARGE_WORLD or explorer.runs > RUNS
        for world, scenario in enumerate(scenarios):
            if changed == {("other_weights", "weights")[world]} and not explorer.arranged:
                faults.append(self._faults[world])
                continue
            process, fault = scenario.watch()
            faults.append(fault)
            slow |= len(process.log) > _LONG_RUN
            self._draw_world(world, process, times, dress=not changed <= {"weights", "other_weights"})
        self._faults = faults
        self._playback.unit = explorer.horizon / FRAMES
        self._playback.redraw()
        if fault := next(filter(None, faults), ""):
            explorer.message.say(f"{fault} The bands are left out.", "warning")
            self._job.start(lambda progress, cancel: [], self._draw_bands)
        else:
            self._measure(scenarios, slow=slow and explorer.measured[0] != scenarios)

    def _arrange(self) -> None:
        compare, charts = self._explorer.compare, len(self._explorer.charted())
        for world in range(len(self._worlds), 1 + compare):
            self._worlds.append(_World(self._playback, world, self._explorer.pick))
        self._bands += [Band(self._playback, f"band{slot}") for slot in range(len(self._bands), charts)]
        areas = [area for world in self._worlds[: 1 + compare] for area in world.areas]
        self._grid.objects = [self._graph_key, *areas, self._band_area]
        grid = {"display": "grid", "min-height": "0"}
        self._grid.styles = grid | {"grid-template": _GRIDS[compare], "gap": "0 12px"}
        across = 1 if compare or charts <= 3 else 2
        rows = -(-charts // across)
        # Only the last row has a time axis, and so needs more room.
        for slot, band in enumerate(self._bands):
            band.figure.xaxis.visible = slot >= (rows - 1) * across
        heights = "1fr " * (rows - 1) + f"{1 + 0.15 * rows:.2f}fr"
        self._band_grid.param.update(
            objects=[band.pane for band in self._bands[:charts]],
            styles=grid | {"grid-template": f"{heights} / repeat({across}, 1fr)"},
        )

    def _draw_world(self, world: int, process: sc.Process, times: np.ndarray, *, dress: bool) -> None:
        explorer, graph = self._explorer, self._worlds[world].graph
        data, behaviour = explorer.model.data, explorer.behaviour()
        if dress or explorer.arranged:
            positions = sc.graph_layout(process.state) if explorer.arranged else explorer.positions()
            self._fixed_values = explorer.dress(graph, positions, grouped=True)
        graph.replay(process, times, values=self._fixed_values, afterglow=times[1])
        if dress:
            graph.select([explorer.actor] if explorer.actor >= 0 else [])
        title = f'<b style="color: {_INKS[world]}">{escape(explorer.titles[world][:40])}</b>'
        self._worlds[world].heading.html = title * explorer.compare
        self._graph_key.html = graph.key(escape(data.title))
        constants = data.constants.get(behaviour)
        self._worlds[world].paths.show(
            times,
            trajectories(process, behaviour, times),
            capital(behaviour) or "Ties received",
            (constants.minimum, constants.maximum) if constants else (0, 12),
            explorer.actor,
            process.time,
        )

    def _measure(self, scenarios: list[Scenario], *, slow: bool) -> None:
        explorer = self._explorer
        self._job.quiet = explorer.runs == RUNS
        if slow:
            self._key.html = figures.key_of(
                f"Simulating {RUNS} runs…" if self._job.quiet else "Not up to date"
            )
            self._band_grid.css_classes = ["stale"]

        def work(progress: object, cancel: threading.Event) -> list[pd.DataFrame]:
            cancel.wait(_PAUSE_SECONDS * slow)
            return explorer.tables(scenarios, cancel)

        def done(tables: list[pd.DataFrame]) -> None:
            explorer.measured = (scenarios, tables)
            self._draw_bands(tables)

        self._job.start(work, done, label=f"Simulating {explorer.runs:,} runs…")

    def _means(self, tables: list[pd.DataFrame]) -> str:
        entries = [
            f"{escape(name.rpartition(': ')[2])} "
            + " and ".join(f"<b>{number(table[name].iloc[:, -1].mean())}</b>" for table in tables)
            for name in self._explorer.charted()
        ]
        return figures.key_of("Mean at the end:", *entries)

    def _draw_bands(self, tables: list[pd.DataFrame]) -> None:
        wide = [table.unstack("time") for table in tables]
        for band, measure in zip(self._bands, self._explorer.charted(), strict=False):
            band.show(measure, [table[measure] for table in wide], self._explorer.horizon)
        colour = theme.NEUTRAL if self._explorer.compare else WORLD_COLOURS[0]
        key = figures.key(
            ("line", colour, "this run"), ("area", colour, f"90% of {self._explorer.runs:,} runs")
        )
        # A lesson's goals are judged on the means.
        self._key.html = key if self._explorer.controls is None else key + self._means(wide)
        self._band_grid.css_classes = []
        self._band_area.visible = bool(tables)
        self._playback.redraw()
