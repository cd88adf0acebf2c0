"""Where a what-if view starts from."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, ClassVar

import pandas as pd
import param

import saomcore as sc
from saomlab.explorers.base import Explorer, Preset

YOURS = "yours"


@lru_cache(maxsize=16)
def _example(name: str, formulas: tuple[str, ...]) -> sc.SAOM:
    return _example(name, ()).replace(formulas) if formulas else sc.example_model(name)


class Origin(Explorer):
    """Bundled data or a fit, and the weights that were changed.

    A weight is named by its label ("friendship: recip") or, where that is clear, its term ("recip"), and a
    rate without its period ("friendship: rate"). Those names are also controls: `controls=["recip"]`.
    """

    data = param.Selector(objects=[*sc.EXAMPLES, YOURS])
    formulas = param.List([], item_type=str, doc="For bundled data: a smaller model than the true one.")
    weights = param.Dict({}, doc="The values that differ from the true ones or the estimates.")
    seed = param.Integer(1, bounds=(0, 2**31))
    received = param.Parameter(None, doc="A fit of the visitor's own. The view then has presets about it.")
    on_data = param.Callable(
        None, doc="Asked for the view that starts from a fit, or from bundled data again."
    )

    private: ClassVar[Sequence[str]] = ("received", "on_data")
    questions: ClassVar[Callable[[sc.Fit], Iterable[Preset]]]
    kinds: ClassVar[Sequence[str]] = ("weight", "rate", "scale", "wiener")  # Of the parameters on offer.

    def __init__(self, *, controls: Sequence[str] | None = None, **settings: Any) -> None:
        if isinstance(settings.get("formulas"), str):
            settings["formulas"] = [settings["formulas"]]
        if (fit := settings.get("received")) is not None:
            self.presets = {preset.title: preset for preset in type(self).questions(fit)}  # type: ignore[misc]
        self._data = {} if fit is None else {"data": YOURS}
        super().__init__(**settings)
        for name in set(controls or ()) - {"preset", *self.main_controls, *self.more_controls}:
            if name not in self.setting_names():
                self.label_of(name)
        self.controls = controls

    def source(self) -> sc.Fit | sc.SAOM:
        if self.data != YOURS:
            return _example(self.data, tuple(self.formulas))
        if self.received is None:
            raise ValueError("No fit has been sent to this page, and a link never holds your data.")
        return self.received

    @property
    def model(self) -> sc.SAOM:
        source = self.source()
        return source.model if isinstance(source, sc.Fit) else source

    def baseline(self) -> dict[str, float]:
        """The estimates, or the true values, with 0 for an effect that the true model lacks."""
        source = self.source()
        if isinstance(source, sc.Fit):
            return source.params.to_dict()
        return source.data.true_params.reindex(source.labels, fill_value=0.0).to_dict()  # type: ignore[union-attr]

    def origin(self, *, changed: bool = False) -> tuple[sc.Fit | sc.SAOM, dict[str, Any]]:
        """A request's source and its `params`; if `changed`, with the weights in them, for all periods."""
        params, changes = self.baseline(), self.changes() if changed else {}
        by_name = {_name(label, self.choices()): value for label, value in changes.items()}
        for one in self.model.parameters:
            name = f"{one.variable}: {one.kind}" if one.period else one.label
            params[one.label] = by_name.get(name, params[one.label])
        as_it_is = params == self.baseline() and not (self.formulas and self.data != YOURS)
        return (self.source(), {}) if as_it_is else (self.model, {"params": params})

    def choices(self) -> pd.DataFrame:
        """The parameters that this view can change."""
        key = (self.source(), getattr(self, "wave", 1))
        if getattr(self, "_choices_for", None) != key:
            table = sc.adjustable(self.model, params=self.baseline(), wave=key[1])
            self._choices, self._choices_for = table[table["kind"].isin(self.kinds)], key
        return self._choices

    def label_or_default(self, name: str) -> str:
        """No name stands for the last parameter of the first formula."""
        variables = self.choices()["variable"]
        return (
            self.label_of(name)
            if name
            else variables.index[variables == self.model.equations[0].variable][-1]
        )

    def label_of(self, name: str) -> str:
        choices = self.choices()
        for label, variable in choices["variable"].items():
            if {label, _name(label, choices)} & {name, f"{variable}: {name}"}:
                return label
        raise ValueError(
            f"There is no weight or control called {name!r}. The weights: {', '.join(choices.index)}."
        )

    def title_of(self, label: str) -> str:
        row = self.choices().loc[label]
        words = {"rate": "rate", "scale": "time scale", "diffusion": "diffusion"}.get(row["kind"])
        return f"{row['variable']}: {words or row['description']}"

    def titles(self) -> dict[str, str]:
        """The labels by their words, or by themselves where two have the same words."""
        titles = pd.Series({label: self.title_of(label) for label in self.choices().index})
        return dict(zip(titles.mask(titles.duplicated(keep=False), titles.index), titles.index, strict=True))

    def changes(self, weights: dict[str, float] | None = None) -> dict[str, float]:
        """Weights by label; by default the view's own."""
        weights = self.weights if weights is None else weights
        return {self.label_of(name): value for name, value in weights.items()}

    def set_weight(self, name: str, value: float) -> None:
        label = self.label_of(name)
        key = next((one for one in self.weights if self.label_of(one) == label), _name(label, self.choices()))
        self.weights = {**self.weights, key: value}

    def toggle_weight(self, label: str) -> None:
        if label in self.changes():
            self.weights = {name: v for name, v in self.weights.items() if self.label_of(name) != label}
        elif label:
            self.set_weight(label, float(self.choices().at[label, "value"]))

    def check(self) -> None:
        self.check_weights(self.weights)

    def check_weights(self, weights: dict[str, float]) -> None:
        for label, value in self.changes(weights).items():
            lowest = -1000 if self.choices().at[label, "kind"] == "weight" else 0
            if isinstance(value, bool) or not isinstance(value, int | float) or not lowest <= value <= 1000:
                raise ValueError(f"{label!r} must be a number from {lowest} to 1000.")

    def use_data(self, name: str) -> None:
        """Start afresh from other data. Between the bundled ones, the settings stay if they still apply."""
        if YOURS in (name, self.data):
            if self.on_data is not None and name != self.data:
                self.on_data(name)
        elif not self._fault({"data": name}):
            # Twice the influence must stay twice the influence.
            labels = {key: self.label_of(key) for key in self.weights}
            old, new = self.baseline(), sc.load_example(name).true_params
            weights = dict(self.weights)
            for key, label in labels.items():
                if new is not None and old.get(label) and label in new:
                    weights[key] = round(float(weights[key] * new[label] / old[label]), 6)
            self.param.update(data=name, weights=weights)
        else:
            self.param.update(**self._preset_settings("") | {"data": name})

    def _preset_settings(self, preset: str) -> dict[str, Any]:  # type: ignore[override]
        chosen = deepcopy(dict(self.presets[preset].settings)) if preset else {}
        return super()._preset_settings("") | self._data | chosen

    def to_address(self) -> dict[str, str]:
        # Labels and actors would tell of the user's data.
        return {"data": YOURS} if self.data == YOURS else super().to_address()


def _name(label: str, choices: pd.DataFrame) -> str:
    """A label, less the period of a rate."""
    kind = choices.at[label, "kind"]
    return f"{choices.at[label, 'variable']}: {kind}" if kind in ("rate", "scale") else label
