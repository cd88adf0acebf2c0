"""A button that opens the catalogue, to add effects to the model or take them out."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import saomcore as sc
from saomlab import theme
from saomlab.plots.diagram import diagram
from saomlab.widgets import Component

if TYPE_CHECKING:
    from saomlab.explorers.modelled.explorer import ModelExplorer


class EffectPicker(Component):
    """The catalogue is sent when it is opened, so that a page does not pay for it."""

    _esm = Path(__file__).with_suffix(".js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        dialog { width: min(62em, 92vw); height: 80vh; border: 1px solid var(--line); border-radius: 12px;
          background: var(--paper); color: var(--ink); padding: 1em; }
        dialog[open] { display: flex; flex-direction: column; gap: 0.6em; }
        dialog::backdrop { background: rgb(0 0 0 / 0.4); }
        header, .variables { display: flex; gap: 0.4em; align-items: center; flex-wrap: wrap; }
        header input[type="text"] { flex: 1; border-color: var(--line); padding: 0.3em 0.6em; }
        .variables button, .done { border: 1px solid var(--line); border-radius: 1em; padding: 0.2em 0.8em; }
        .variables [aria-pressed="true"], .done { background: var(--accent); color: var(--paper); }
        .cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(18em, 1fr)); gap: 0.5em;
          overflow-y: auto; padding: 3px; align-content: start; grid-auto-rows: max-content; }
        .cards button { display: grid; grid-template-columns: 4.5em 1fr; gap: 0.6em; text-align: left;
          align-items: center; border: 1px solid var(--line); border-radius: 8px; padding: 0.5em; }
        .cards svg { width: 100%; height: auto; }
        .cards button:hover { background: var(--wash); }
        .cards [aria-pressed="true"] { box-shadow: inset 0 0 0 2px var(--accent); }
        .cards [aria-pressed="true"] b::before { content: "✓ "; color: var(--accent); }
        small { display: block; line-height: 1.25; color: var(--muted); }
        """,
    ]

    def __init__(self, explorer: ModelExplorer) -> None:
        super().__init__(margin=(4, 0, 0, 0))
        self._explorer = explorer

    def _handle_msg(self, asked: dict[str, str]) -> None:
        data, fault = self._explorer.model.data, ""
        variables = [*data.networks, *data.ordinals, *data.continuous]
        variable = asked["variable"] if asked.get("variable") in variables else variables[0]
        if asked.get("term"):
            try:
                self._explorer.toggle_term(variable, asked["term"])
            except ValueError as error:
                fault = str(error)
        used = [t for one in self._explorer.model.equations if one.variable == variable for t in one.terms]
        offered = [term for term in sc.available_terms(data, variable) if not term.factors[0].period]
        cards = [_card(term, term in used) for term in [*(t for t in used if t not in offered), *offered]]
        self._send_msg({"variables": variables, "variable": variable, "cards": cards, "fault": fault})


def _card(term: sc.Term, used: bool) -> dict[str, Any]:
    effect = term.factors[0].effect
    words = {"text": term.text, "label": term.description, "meaning": effect.meaning}
    return {**words, "diagram": diagram(effect), "used": used}
