"""The diagram of a Markov chain, and the table in which its states and jump weights are edited."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from saomlab import theme
from saomlab.widgets.base import Component


class StateDiagram(Component):
    """States and jumps, lit up as a playback control goes through a run."""

    chain = param.Dict({}, doc="names, colours, notes, jump, visited, focus, and for networks their ties.")
    channel = param.String()

    _esm = Component.script("state_diagram.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        .state-diagram { position: relative; }
        svg { position: absolute; inset: 0; width: 100%; height: 100%; }
        text { text-anchor: middle; dominant-baseline: central; fill: var(--ink); font-size: 14px; }
        .arrow { color: color-mix(in srgb, var(--neutral) 85%, var(--paper)); }
        .arrow.open { color: var(--colour); }
        .arrow.taken { color: var(--ink); }
        .crowded .chance:not(.open) { display: none; }
        .chance rect { fill: var(--paper); }
        .chance text { fill: var(--muted); }
        .chance.open text { fill: var(--ink); font-weight: 700; }
        .state { cursor: pointer; outline: none; }
        .state .body { fill: color-mix(in srgb, var(--colour) 14%, var(--paper));
          stroke: var(--colour); }
        .state.now .body { fill: color-mix(in srgb, var(--colour) 55%, var(--paper));
          stroke-width: 4; filter: drop-shadow(0 0 7px var(--colour)); }
        .state .ring { fill: none; stroke: var(--selected); stroke-width: 2;
          stroke-dasharray: 4 3; opacity: 0; }
        .state:focus-visible .ring { stroke: var(--accent); stroke-width: 3.5; stroke-dasharray: none; }
        .state:is(.focus, :hover, :focus-visible) .ring { opacity: 1; }
        .networks .state:not(.now, .next, :focus-visible) { opacity: 0.5; }
        .networks .state.next .body { stroke-width: 2.5; }
        """,
    ]

    def __init__(self, on_tap: Callable[[int], object], **params: Any) -> None:
        super().__init__(**params)
        self._on_tap = on_tap

    def _handle_msg(self, state: int) -> None:
        self._on_tap(state)


class WeightTable(Component):
    """Names and jump weights to type in, each weight above the probability that it comes to."""

    table = param.Dict({}, doc="names, colours, weights, jump, and the most states allowed.")

    _esm = Component.script("weight_table.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        table { width: 100%; table-layout: fixed; font-size: 0.93em; }
        th, td { padding: 0.1em 1px; text-align: center; border: none; font-weight: 400; overflow: hidden; }
        thead th { color: var(--muted); white-space: nowrap; text-overflow: ellipsis; }
        thead th:first-child { width: 4.2em; text-align: left; }
        thead td { width: 1.3em; }
        td, tbody th { vertical-align: top; }
        input { width: 100%; outline-offset: -2px !important; }
        input[type="text"] { border-left: 3px solid var(--colour); border-radius: 2px; }
        input[type="number"] { text-align: center; padding: 0; background: var(--paper);
          border-color: var(--line); }
        small { display: block; color: var(--muted); line-height: 1.15; }
        td button { color: var(--accent); width: 100%; }
        .link-button:disabled { display: none; }
        """,
    ]

    def __init__(self, on_edit: Callable[..., object], **params: Any) -> None:
        super().__init__(**params)
        self._on_edit = on_edit

    def _handle_msg(self, edit: list[Any]) -> None:
        self._on_edit(*edit)
        # A refused edit changes nothing, and the table must then go back to what it was.
        self._send_msg("answered")
