"""A directed graph that shows one state, or replays a run in the browser."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, CustomJS, HoverTool, Range1d, TapTool

import saomcore as sc
from saomlab import theme
from saomlab.plots import figures
from saomlab.text import escape, number
from saomlab.widgets import Playback

MOST_TIES = 30_000
_MOST_DRIFT_VALUES = 100_000
_TIE, _VALUE, _PRESENCE, _NOTHING = range(4)
_CHANGES = (
    '<b style="color: var(--added-ink)">―</b> added &nbsp;'
    '<b style="color: var(--dropped-ink)">- -</b> dropped'
)
_SCRIPT = "\n".join(
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("graph_state.js", "graph_keys.js", "graph.js")
)
_FOCUS = ":host(:focus-visible) { outline: 2px solid var(--mui-palette-primary-main); outline-offset: -2px; }"
_COLUMNS = {
    "ties": ("x0", "y0", "x1", "y1", "x", "y", "angle", "size", "colour", "alpha", "width", "dash"),
    "rings": ("x", "y", "size", "colour"),
    "nodes": ("x", "y", "size", "marker", "fill", "alpha", "dash", "label", "about", "value"),
    "words": ("x", "y", "text", "colour", "font"),
    "notes": ("x", "y", "text", "colour", "font"),
}


class Graph(pn.viewable.Viewer):
    """Actors as marks and ties as arrows, in a figure that fills its container.

    A mutual pair is one heavier line with two heads. Colour is a behaviour and shape a group. An actor who
    did not answer has a dotted outline, a missing value is hollow, and an absent actor is a faint cross.
    With the keyboard's focus on it, arrow keys go through the actors, and Enter taps one.

    >>> graph = Graph(on_tap=print)
    >>> graph.place(sc.graph_layout(data), data.actors, groups=data["sex"].values[:, 0], shape="sex")
    >>> graph.colour_by("alcohol", 1, 5)
    >>> graph.show_wave(data, 2)            # Or `show(state)`.
    >>> graph.select([3, 7])
    >>> pn.Column(Text(graph.key()), graph)

    To watch a run, make it as `Graph(playback)`, and call `replay(process, times)` with a time for each of
    the playback's positions. Several graphs can share one.

    Parameters
    ----------
    on_tap : called with the actor's number, from 0.
    name : the browser's sources are called `<name>-nodes` and `<name>-ties`, for tests.
    **layout : for the pane, such as `height=300, sizing_mode="stretch_width"`.

    Notes
    -----
    A `Component` can work with the graph through events on `window`. `<channel>-state` reports each frame's
    `ties` (a set of sender × actors + receiver), `present` and `values`, with a `stamp` that changes with the
    ties; `<channel>-wanted` asks for it. `<channel>-hover` and `<channel>-tap` give the actor, or -1 for
    nobody. Send `<channel>-marks` to draw on top: `arrows` (from, to, colour as #rrggbb, width, dash),
    `rings` (actor, colour), `notes` (actor, text, colour, and the actor it points away `from`), and `fade` to
    dim the other ties.
    """

    def __init__(
        self,
        playback: Playback | None = None,
        *,
        on_tap: Callable[[int], object] | None = None,
        name: str = "graph",
        **layout: Any,
    ) -> None:
        super().__init__()
        self.channel = f"graph-{uuid4().hex}"
        self._playback = playback
        self._colour: tuple[str, float, float] = ("", 0.0, 1.0)
        self._shape, self._levels = "", list[str]()
        self._gaps: dict[str, bool] = {}
        # The scene is one row, whose cells are whole arrays.
        self._actors, self._scene, self._chosen = (ColumnDataSource() for _ in range(3))
        drawn = {
            part: ColumnDataSource({column: [] for column in columns}, syncable=False, name=f"{name}-{part}")
            for part, columns in _COLUMNS.items()
        }
        plot = self.figure = figures.figure(
            x_range=Range1d(0, 1), y_range=Range1d(0, 1), x_axis_type=None, y_axis_type=None, min_border=0
        )
        # Its size stays unknown to the server, so each new view reports a change, and is drawn.
        plot.update(syncable=False, stylesheets=[_FOCUS])
        tie = {"source": drawn["ties"], "color": "colour", "alpha": "alpha"}
        plot.segment("x0", "y0", "x1", "y1", line_width="width", line_dash="dash", **tie)
        plot.scatter("x", "y", marker="triangle", size="size", angle="angle", line_color=None, **tie)
        plot.scatter(
            "x", "y", size="size", source=drawn["rings"], color="colour", fill_alpha=0.2, line_width=2.5
        )
        nodes = plot.scatter(
            "x",
            "y",
            source=drawn["nodes"],
            size="size",
            marker="marker",
            fill_color="fill",
            fill_alpha="alpha",
            line_color=theme.NEUTRAL,
            line_width=1.2,
            line_dash="dash",
        )
        nodes.update(selection_glyph=None, nonselection_glyph=None)
        lettering = {"font_size": "font", "font_style": "bold", "align": "center", "baseline": "middle"}
        text = {f"text_{name}": value for name, value in lettering.items()}
        plot.text("x", "y", source=drawn["words"], color="colour", **text)
        badge = {"background_fill_color": "colour", "padding": (4, 1), "border_radius": 4}
        plot.text("x", "y", source=drawn["notes"], text_color="white", **badge, **text)
        colours = {"added": theme.ADDED, "dropped": theme.DROPPED, "selected": theme.SELECTED}
        look = {**colours, "neutral": theme.NEUTRAL, "ramp": list(theme.LOW_TO_HIGH), "channel": self.channel}
        look |= {"inks": list(theme.INKS[theme.NEUTRAL]), "keyboard": theme.SIMULATED}
        inputs = {"actors": self._actors, "scene": self._scene, "chosen": self._chosen}
        painter = CustomJS(args={"plot": plot, **look, **inputs, **drawn}, code=_SCRIPT, module=True)
        for source in inputs.values():
            source.js_on_change("data", painter)
        for side in ("inner_width", "inner_height"):
            plot.js_on_change(side, painter)
        if playback is not None:
            playback.on_frame("painter.execute(painter, {position})", painter=painter)
        report = CustomJS(
            args={"channel": f"{self.channel}-hover"},
            code="dispatchEvent(new CustomEvent(channel, {detail: cb_data.index.indices[0] ?? -1}))",
        )
        plot.add_tools(HoverTool(renderers=[nodes], tooltips="<b>@label</b> @about", callback=report))
        report_tap = CustomJS(
            args={"channel": f"{self.channel}-tap"},
            code="for (const detail of cb_data.source.selected.indices.slice(0, 1))"
            " dispatchEvent(new CustomEvent(channel, {detail}))",
        )
        plot.add_tools(TapTool(renderers=[nodes], mode="replace", callback=report_tap))
        if on_tap is not None:
            selection = drawn["nodes"].selected

            def tapped(attribute: str, before: list[int], now: list[int]) -> None:
                if len(now):
                    selection.indices = []
                    on_tap(int(now[0]))

            selection.on_change("indices", tapped)
        self._pane = figures.pane(plot, "A network", **layout)

    def __panel__(self) -> pn.pane.Bokeh:
        return self._pane

    def place(
        self,
        positions: np.ndarray,
        labels: Sequence[str] | None = None,
        *,
        groups: Iterable[Any] | None = None,
        shape: str = "group",
    ) -> None:
        """Say where the actors are, as `sc.graph_layout` gives it, and what they are called.

        Up to seven `groups` get a shape each, which the key calls `shape`.
        """
        count = len(positions)
        names = [
            f"{one:g}" if isinstance(one, float) else str(one) for one in ([] if groups is None else groups)
        ]
        levels = sorted(set(names) - {"nan"})
        self._shape, self._levels = shape, levels if len(levels) <= len(theme.SHAPES) else []
        markers = dict(zip(self._levels, theme.SHAPES, strict=False))
        self._actors.data = {
            "x": positions[:, 0].astype(np.float32),
            "y": positions[:, 1].astype(np.float32),
            "label": [str(label) for label in (range(1, count + 1) if labels is None else labels)],
            "marker": [markers.get(name, "circle") for name in names or [""] * count],
            "group": [f"{shape} {name.replace('nan', 'missing')}" for name in names] or [""] * count,
        }

    def colour_by(self, variable: str = "", low: float = 0.0, high: float = 1.0) -> None:
        """Colour by this variable, over this range, from the next `show` or `replay` on. "" is no colour."""
        self._colour = (variable, float(low), float(high))

    def show(
        self,
        state: sc.State,
        *,
        values: np.ndarray | None = None,
        silent: np.ndarray | None = None,
        added: Iterable[Iterable[int]] = (),
        dropped: Iterable[Iterable[int]] = (),
    ) -> None:
        """Draw one state.

        `values` colour the actors in place of the state's own; NaN is missing. `silent` is true for those
        whose ties are missing. The pairs in `added` and `dropped` are drawn as such.
        """
        self._send(state, values, silent=silent, added=_pairs(added), dropped=_pairs(dropped))

    def show_wave(self, data: sc.Data, wave: int, *, changes: bool = False) -> None:
        """Draw a wave, from 1, as observed. `changes` marks the ties that came and went since the last."""
        if not data.networks:
            raise ValueError("These data have no network to draw.")
        codes = data.tie_codes(next(iter(data.networks)))
        now, before = codes[wave - 1], codes[max(wave - 1 - changes, 0)]
        present = data.present()[:, wave - 1]
        table = data[self._colour[0]].values if self._colour[0] else None
        self.show(
            sc.State(np.argwhere((now == 1) | (now == sc.STRUCTURAL_ONE)), {}, present),
            values=None if table is None else table[:, min(wave, table.shape[1]) - 1],
            silent=present & ((now == sc.MISSING).sum(axis=1) >= present.sum() / 2),
            added=np.argwhere((now == 1) & (before == 0)),
            dropped=np.argwhere((now == 0) & (before == 1)),
        )

    def replay(
        self,
        process: sc.Process,
        times: np.ndarray,
        *,
        events: np.ndarray | None = None,
        values: np.ndarray | None = None,
        afterglow: float = 0.03,
        period: int = 1,
    ) -> None:
        """Send a run to the browser, which shows it as it was at `times[position]`.

        `events[position]` says how many lines of the log have happened, where time does not. `values` colour
        the actors by a variable that does not change. A tie that came or went is marked for `afterglow`
        periods, except in the last frame. `period` is the one that the process was given.
        """
        log, drift, variable = process.log, process.drift, self._colour[0]
        lines = {name: log[name].to_numpy() for name in ("time", "variable", "actor", "alter", "change")}
        kinds = np.select(
            [lines["alter"] >= 0, lines["variable"] == "", lines["variable"] == variable],
            [_TIE, _PRESENCE, _VALUE],
            _NOTHING,
        )
        path = drift.values.get(variable, np.empty((0, 1)))
        kept = np.linspace(0, len(path) - 1, min(len(path), _MOST_DRIFT_VALUES // path.shape[1])).astype(int)
        self._send(
            process.start.without(np.flatnonzero(~process.model.data.present()[:, period - 1])),
            values,
            times=np.asarray(times, np.float64),
            events=(np.searchsorted(lines["time"], times, "right") if events is None else events).astype(
                np.int32
            ),
            when=lines["time"].astype(np.float32),
            kind=kinds.astype(np.int8),
            actor=lines["actor"].astype(np.int16),
            alter=lines["alter"].astype(np.int16),
            change=lines["change"].astype(np.float32),
            drift=path[kept].clip(-1e30, 1e30).astype(np.float32).ravel(),
            drift_times=drift.times[kept],
            drift_events=drift.events[kept].astype(np.int32),
            afterglow=afterglow,
        )

    def select(self, actors: Iterable[int] = ()) -> None:
        """Ring these actors, and no others."""
        self._chosen.data = {"actor": [int(actor) for actor in actors]}

    def key(self, *more: str) -> str:
        """HTML for a `Text`: what the colours and shapes now drawn mean, after any trusted `more`."""
        return figures.key_of(*more, *self.key_entries())

    def key_entries(self) -> list[str]:
        variable, low, high = self._colour
        entries = []
        if variable and not (self._levels and variable == self._shape):
            ramp = f"linear-gradient(to right, {', '.join(theme.LOW_TO_HIGH)})"
            bar = f'<i style="display: inline-block; width: 3.5em; height: 0.7em; background: {ramp}"></i>'
            ends = [number(end, 0 if end.is_integer() else 1) for end in (low, high)]
            entries.append(f"{escape(variable)} {ends[0]} {bar} {ends[1]}")
        if self._levels:
            marks = zip(theme.SHAPES.values(), self._levels, strict=False)
            entries.append(f"{escape(self._shape)} " + " ".join(f"{m}&nbsp;{escape(k)}" for m, k in marks))
        return entries + [words for words, occurs in self._gaps.items() if occurs]

    def _send(
        self, state: sc.State, values: np.ndarray | None, silent: np.ndarray | None = None, **more: Any
    ) -> None:
        if len(state.ties) > MOST_TIES:
            raise ValueError(f"{len(state.ties):,} ties are too many to draw; the limit is {MOST_TIES:,}.")
        variable, low, high = self._colour
        shades = np.asarray(state.values.get(variable, ()) if values is None else values, np.float32)
        silent = np.zeros_like(state.present) if silent is None else silent
        self._gaps = {
            "◌ ties missing": bool(silent.any()),
            "○ value missing": bool(shades.size and np.isnan(shades[state.present]).any()),
            "× absent": not state.present.all(),
            _CHANGES: bool(
                more.get("afterglow") or len(more.get("added", ())) or len(more.get("dropped", ()))
            ),
        }
        cells = {
            "pairs": _pairs(state.ties),
            "present": state.present.astype(np.uint8),
            "silent": silent.astype(np.uint8),
            "values": shades,
            "variable": variable,
            "low": low,
            "high": high,
        }
        self.figure.html_attributes = {
            "role": "application",
            "tabindex": "0",
            "data-graph": self.channel,
            "aria-label": f"Network of {state.present.sum()} actors and {len(state.ties):,} ties"
            + " at the start" * ("times" in more),
            "aria-description": "Arrow keys go through the actors and their ties. Enter picks one.",
        }
        self._scene.data = {name: [cell] for name, cell in (cells | more).items()}


def _pairs(pairs: Iterable[Iterable[int]]) -> np.ndarray:
    return np.array(pairs if isinstance(pairs, np.ndarray) else [*map(tuple, pairs)], np.int16).ravel()
