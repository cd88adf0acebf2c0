"""Weights by name, and their sliders."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import panel as pn

import saomcore as sc
from saomlab.explorers import frame
from saomlab.text import Text, escape
from saomlab.widgets import Slider

if TYPE_CHECKING:
    from saomlab.explorers.modelled.explorer import ModelExplorer

# Effects that count many things at once need smaller weights.
_REACH = {"basic": 5, "closure": 2, "degree": 1, "position": 1, "rate": 1, "influence": 6}
_BASICS = {
    "rate": ("Rate", "Opportunities per actor and period.", 20),
    "scale": ("Time scale", "Speeds up both the drift and the noise.", 2),
    "wiener": ("Diffusion", "The strength of the noise.", 3),
}
# Tablets and Macs hide scroll bars, so a list that goes on fades out at the bottom.
_FADE = """
:host { animation: more linear; animation-timeline: scroll(self); }
@keyframes more { 0%, 95% { mask-image: linear-gradient(to top, transparent, #000 3em); } }
"""


def label_of(model: sc.SAOM, name: str) -> str:
    """The label that a name stands for. The period can be left out of a rate, and so can the variable."""
    if name in model.labels:
        return name
    for one in model.parameters:
        if name in (one.text, *((one.kind, f"{one.variable}: {one.kind}") if one.term is None else ())):
            return one.label
    raise ValueError(f"The model has no weight called {name!r}. It has: {', '.join(model.labels)}.")


def by_label(model: sc.SAOM, weights: Mapping[str, float], *, strict: bool = True) -> dict[str, float]:
    """Checked values. Unless `strict`, names that the model lacks are left out."""
    parameters, values = dict(zip(model.labels, model.parameters, strict=True)), {}
    for name, value in weights.items():
        try:
            label = label_of(model, name)
        except ValueError:
            if strict:
                raise
            continue
        values[label] = parameters[label].checked(value)
    return values


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


class WeightSliders:
    """A slider for each parameter of the first period, under what it changes; or `only` one of them."""

    def __init__(self, explorer: ModelExplorer, only: str | None = None) -> None:
        self._explorer, self._only = explorer, only
        self._sliders: dict[str, Slider] = {}
        self._model: sc.SAOM | None = None
        self.layout = pn.Column(
            sizing_mode="stretch_width", margin=0, stylesheets=[] if only else [frame.SPREADS, _FADE]
        )
        self._follow()
        explorer.param.watch(
            self._follow, [n for n in explorer.param if n not in ("name", "step", "speed", "seed")]
        )

    def _follow(self, *_: object) -> None:
        try:
            model, values = self._explorer.model, self._explorer.shown_params()
            if model is not self._model:
                self._build(model, values)
        except ValueError:
            return  # The explorer says what is wrong.
        for label, slider in self._sliders.items():
            value = values[label]
            start, end = min(slider.start, math.floor(value)), max(slider.end, math.ceil(value))
            slider.param.update(value=value, start=start, end=end)

    def _build(self, model: sc.SAOM, values: Mapping[str, float]) -> None:
        shown = [one for one in model.parameters if one.period in (None, 1)]
        if self._only is not None:
            shown = [one for one in model.parameters if one.label == label_of(model, self._only)]
        self._model = model
        self._sliders = {one.label: self._slider(model, one, values[one.label]) for one in shown}
        rows: list[pn.viewable.Viewable] = []
        for equation in model.equations:
            rows += [_heading(equation)] if self._only is None else []
            rows += [self._sliders[one.label] for one in shown if one.variable == equation.variable]
        # A long list scrolls by itself, so that the buttons below it stay in view.
        scrolling = {"flex": "0 1 auto", "min-height": "12em", "overflow": "hidden auto"}
        self.layout.param.update(objects=rows, styles=scrolling if len(shown) > 5 else {})

    def _slider(self, model: sc.SAOM, parameter: sc.Parameter, value: float) -> Slider:
        if parameter.term is None:
            words, meaning, end = _BASICS[parameter.kind]
            label, symbol, start = f"{words} of {parameter.variable}", "", 0
        else:
            effects = [factor.effect for factor in parameter.term.factors]
            label, symbol = capital(parameter.description), ":".join(effect.name for effect in effects)
            meaning = f"{parameter.label}. " + " ".join(effect.meaning for effect in effects)
            end = min(_REACH.get(effect.family, 4) for effect in effects)
            end = max(end, math.ceil(1.5 * abs(value)))
            start, symbol = -end, "" if symbol in re.findall(r"\w+", label.lower()) else symbol
        named = {"label": label, "symbol": symbol, "description": meaning}
        slider = Slider(**named, start=start, end=end, value=value, open_ended=True, margin=(2, 0))

        def moved(*_: object) -> None:
            if (
                model is self._explorer.model
                and slider.value != self._explorer.shown_params()[parameter.label]
            ):
                try:
                    self._explorer.set_weight(parameter.label, slider.value)
                except ValueError as error:  # A typed value can be anything.
                    self._follow()
                    self._explorer.message.say(f"That change was not made. {error}", "error")

        slider.param.watch(moved, "value")
        return slider


def _heading(equation: sc.Equation) -> Text:
    what = "ties" if equation.kind == "network" else escape(equation.variable)
    style = "font-size: 0.82em; font-weight: 700; letter-spacing: 0.05em; text-transform: uppercase"
    html = f'<div class="muted" style="{style}">Changes {what}</div>'
    families = {factor.effect.family for term in equation.terms for factor in term.factors}
    if equation.kind == "continuous" and "influence" in families:
        warning = "A group's common level runs away if feedback + influence is above 0."
        html += f'<div class="aside" style="font-size: 0.85em; line-height: 1.25">{warning}</div>'
    return Text(html, margin=(6, 0, 0, 0), styles={"grid-column": "1 / -1"})
