"""Sliders, choices and buttons."""

from collections.abc import Callable
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as mui
import param

from saomlab import theme
from saomlab.widgets.base import Component


class Slider(Component):
    """A slider that answers while it is dragged, with a box for typing the value.

    The browser sends a value only when the last has been answered, so a slow redraw never builds a queue.
    """

    value = param.Number(0.0)
    start = param.Number(0.0)
    end = param.Number(1.0)
    step = param.Number(0.01)
    label = param.String(doc="What the slider means, in words.")
    symbol = param.String(doc="The symbol or RSiena name, shown beside the label.")
    description = param.String(doc="Shown on hovering.")
    disabled = param.Boolean(False)
    open_ended = param.Boolean(False, doc="A typed value may lie beyond the ends.")
    inline = param.Boolean(False, doc="On one line, for a short label.")

    _esm = Component.script("slider.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        .slider { display: grid; grid-template-columns: 1fr auto; align-items: baseline; column-gap: 0.4em; }
        .symbol { color: var(--muted); font-style: italic; margin-left: 0.2em; }
        input[type="number"] { width: 4.2em; font-weight: 700; }
        input[type="range"] { grid-column: 1 / -1; width: 100%; height: 1.2em; }
        .inline { grid-template-columns: 3.8em 1fr auto; align-items: center; }
        .inline label { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
        .inline input[type="number"] { width: 2.8em; }
        .inline input[type="range"] { grid-area: 1 / 2; }
        small { grid-column: 1 / -1; color: var(--exact-ink); }
        small:empty { display: none; }
        """,
    ]

    def _handle_msg(self, value: float) -> None:
        whole = isinstance(self.step, int) and float(self.start).is_integer()
        try:
            with pn.io.hold():
                self.value = round(value) if whole else float(value)
        finally:
            self._send_msg("answered")


class Pills(Component):
    """One choice among a few, all in view."""

    value = param.String()
    options = param.Dict({}, doc="The label of each value.")
    label = param.String(doc="Names the group for screen readers.")
    labelled = param.Boolean(False, doc="Show the label too.")
    tabs = param.Boolean(False, doc="Underlined, for choosing among views.")

    _esm = Component.script("pills.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        [role="group"] { display: flex; flex-wrap: wrap; gap: 0.35em; }
        button { border: 1px solid var(--line); border-radius: 1em; padding: 0.2em 0.8em; }
        .labelled::before { content: attr(aria-label); align-self: center; margin-right: 0.3em; }
        button:hover { background: var(--wash); }
        button[aria-pressed="true"] { background: var(--accent); border-color: var(--accent);
          color: var(--paper); }
        .tabs { gap: 0; border-bottom: 1px solid var(--line); }
        .tabs button { border: none; border-radius: 0; padding: 0.25em 0.7em; color: var(--muted); }
        .tabs button[aria-pressed="true"] { background: none; color: var(--accent);
          box-shadow: 0 2px var(--accent); }
        @media (pointer: coarse) { button, .tabs button { padding-block: 0.4em; } }
        @media (forced-colors: active) { button[aria-pressed="true"] { text-decoration: underline; } }
        """,
    ]

    def _handle_msg(self, value: str) -> None:
        if value in self.options:
            with pn.io.hold():
                self.value = value


class Disclosure(Component):
    """A button that says whether what it unfolds is open."""

    label = param.String()
    open = param.Boolean(False)

    _esm = Component.script("disclosure.js")


def button(label: str, action: Callable[[], object], *, primary: bool = False, **params: Any) -> mui.Button:
    """A button. A page has one `primary` one at most."""
    params = {"size": "small", "margin": (4, 0), "variant": "contained" if primary else "text", **params}
    return mui.Button(label=label, color="primary", on_click=lambda _: action(), **params)


def bind(widget: param.Parameterized, owner: param.Parameterized, name: str, field: str = "value") -> None:
    """Keep a widget's field and a setting equal, whichever of them changes."""

    def copy(target: param.Parameterized, attribute: str, value: object) -> None:
        if getattr(target, attribute) != value:
            setattr(target, attribute, value)

    copy(widget, field, getattr(owner, name))
    widget.param.watch(lambda _: copy(owner, name, getattr(widget, field)), field)
    owner.param.watch(lambda _: copy(widget, field, getattr(owner, name)), name)
