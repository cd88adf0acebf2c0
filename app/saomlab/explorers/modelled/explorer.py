"""An explorer whose settings are data, formulas and weights."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import panel as pn
import param

import saomcore as sc
from saomlab.explorers.base import Explorer
from saomlab.explorers.following import following
from saomlab.explorers.modelled import worlds
from saomlab.explorers.modelled.picker import EffectPicker
from saomlab.explorers.modelled.weights import WeightSliders, by_label, label_of
from saomlab.plots.graph import Graph
from saomlab.visitor import Visitor
from saomlab.widgets import Choice

YOURS = "yours"


class ModelExplorer(Explorer):
    """A weight is named by its label ("friendship: recip") or, where that is clear, its term ("recip").

    Those names are also controls, so `controls=["recip"]` shows that one slider. A weight takes its value
    from `weights`, or else from `base_weights`, or else from the data's own model.
    """

    data = param.Selector(objects=[*worlds.TITLES, YOURS], label="Start from")
    formulas = param.List([], item_type=str, doc="By default, those of the data's own model.")
    base_weights = param.Dict({})
    weights = param.Dict({})
    colour = param.String("", doc="The variable shown as colour; by default the first behaviour modelled.")
    seed = param.Integer(1, bounds=(0, 2**31))
    received = param.Parameter(None)

    private: ClassVar[Sequence[str]] = ("received",)

    def __init__(self, *, controls: Sequence[str] | None = None, **settings: Any) -> None:
        if isinstance(settings.get("formulas"), str):
            settings["formulas"] = [settings["formulas"]]
        super().__init__(**settings)
        others = {"preset", *self.setting_names(), *self.main_controls, *self.more_controls}
        for name in set(controls or ()) - others:
            label_of(self.model, name)
        self.controls = controls

    @property
    def world(self) -> worlds.World:
        return self.received if self.data == YOURS else worlds.world(self.data)

    @property
    def model(self) -> sc.SAOM:
        return self.world.model_of(tuple(self.formulas))

    def params(self, weights: Mapping[str, float] | None = None) -> dict[str, float]:
        """The value of every parameter, by label; with `weights` in place of the setting, if given."""
        model = self.model
        known = {
            **self.world.weights,
            **by_label(model, self.base_weights, strict=False),
            **by_label(model, self.weights if weights is None else weights),
        }
        if not known.keys() >= set(model.labels):
            known = model.start_params.to_dict() | known
        return {label: known[label] for label in model.labels}

    def shown_params(self) -> dict[str, float]:
        """What the sliders stand at."""
        return self.params()

    def set_weight(self, name: str, value: float) -> None:
        """What moving a slider does."""
        self.weights = by_label(self.model, {**self.weights, name: value})

    def restart(self, model: sc.SAOM | None = None) -> dict[str, Any]:
        """The settings that have to change with the data, or with just the formulas for this `model`."""
        return {}

    def check(self) -> None:
        if self.data == YOURS and self.received is None:
            raise ValueError("No model has been sent to this page, and a link never holds your data.")
        self.params()
        if self.colour not in ("", *self.colour_choices()):
            raise ValueError(f"The colour must be one of {', '.join(self.colour_choices())}.")

    def on_page(self, visitor: Visitor, slug: str) -> Self:
        """Keep the settings in a page's address, and take what other pages send to it."""
        visitor.link(slug, self)
        visitor.on_receive(slug, self.receive)
        return self

    def receive(self, parcel: object, **settings: Any) -> None:
        """Show a `Fit`, or a model and its parameters."""
        with self.message.catching():
            received = worlds.received(parcel)
            self._opening = ("", self._preset_settings("") | {"data": YOURS, **settings})
            self.param.update(preset="", received=received, **self._starting_settings(""))
            self._warn()

    def _redraw(self, changed: set[str]) -> None:
        super()._redraw(changed)
        self._warn()

    def _warn(self) -> None:
        if self.data == YOURS and self.received and self.received.warning and not self.message.words:
            self.message.say(self.received.warning, "warning")

    def to_address(self) -> dict[str, str]:
        # Formulas, weights and moves would all tell of the user's data.
        return {} if self.data == YOURS else super().to_address()

    def use_data(self, name: str) -> None:
        """Start from other data, with their own model."""
        preset = "" if name == YOURS else self.preset or next(iter(self.presets))
        fresh = {"formulas": [], "base_weights": {}, "weights": {}, "colour": ""}
        self.param.update(preset=preset, data=name, **fresh, **self.restart())

    def toggle_term(self, variable: str, text: str) -> None:
        """Add a term, at weight 0, or take it out. A variable without terms no longer changes."""
        model = self.model
        wanted = sc.read_term(model.data, variable, text)
        terms = {
            one.variable: [term.text for term in one.terms] + ["wiener"] * one.wiener
            for one in model.equations
        }
        own = next((one.terms for one in model.equations if one.variable == variable), ())
        if wanted in own:
            terms[variable].remove(own[own.index(wanted)].text)
        elif own:
            terms[variable].append(wanted.text)
        else:
            basics = sc.default_formula(model.data, variable).rpartition(" ~ ")[2].split(" + ")
            noise = ["wiener"] * (variable in model.data.continuous and model.n_periods == 1)
            terms[variable] = list(dict.fromkeys([*basics, wanted.text, *noise]))
        formulas = [
            f"{sc.quote(name)} ~ {' + '.join(texts)}"
            for name, texts in terms.items()
            if set(texts) - {"wiener"}
        ]
        if not formulas:
            raise ValueError("A model needs at least one effect.")
        changed = self.world.model_of(tuple(formulas))
        weights = by_label(changed, by_label(model, self.weights), strict=False)
        # In the base, so that it holds for every world that is compared.
        base = {**self.base_weights, wanted.label: 0.0} if own and wanted not in own else self.base_weights
        self.param.update(formulas=formulas, base_weights=base, weights=weights, **self.restart(changed))

    def colour_choices(self) -> list[str]:
        data = self.model.data
        return [*data.ordinals, *data.continuous, *data.covariates]

    def coloured(self) -> str:
        behaviours = (one.variable for one in self.model.equations if one.kind != "network")
        return self.colour or next(behaviours, "")

    def dress(self, graph: Graph, positions: np.ndarray, *, grouped: bool = False) -> np.ndarray | None:
        """Place and colour a graph's actors. Returns the values to colour by, if they never change.

        Groups get shapes if the model speaks of them, or if `grouped`.
        """
        data, variable = self.model.data, self.coloured()
        used = {f.argument for one in self.model.equations for term in one.terms for f in term.factors}
        group = next((name for name in sc.grouping_covariates(data) if grouped or name in used), "")
        graph.place(positions, data.actors, groups=data[group].values[:, 0] if group else None, shape=group)
        if not variable:
            graph.colour_by()
            return None
        constants = data.constants[variable]
        graph.colour_by(variable, constants.minimum, constants.maximum)
        modelled = any(one.variable == variable for one in self.model.equations)
        return None if modelled else data[variable].values[:, 0]

    def control(self, name: str) -> pn.viewable.Viewable:
        if name == "data":
            return self._select("data", "Start from", self._data_options, self.use_data)
        if name == "colour":
            return self._select(
                "colour", "Colour", self._colour_options, lambda one: self.attempt(colour=one)
            )
        if name == "formulas":
            return EffectPicker(self)
        if name == "weights":
            return WeightSliders(self).layout
        if name not in self.param:
            return WeightSliders(self, only=name).layout
        return super().control(name)

    def _data_options(self) -> dict[str, str]:
        yours = {"Your data and model": YOURS} if self.received else {}
        return yours | {title: name for name, title in worlds.TITLES.items()}

    def _colour_options(self) -> dict[str, str]:
        return {"The behaviour modelled": "", **{name: name for name in self.colour_choices()}}

    def _select(self, name: str, label: str, options: Any, choose: Any) -> Choice:
        menu = Choice(label=label, margin=(0, 0, 4, 0))
        return following(self, menu, lambda: {"options": options(), "value": getattr(self, name)}, choose)
