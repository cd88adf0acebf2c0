"""The model as the visitor has set it up, and the edits that the page can make to it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import saomcore as sc

MAX_SEED = 2**32 - 1
_SMALL_CHANGE = 3
_MOST_BEHAVIOURS = 4


@dataclass(frozen=True)
class Specification:
    formulas: tuple[str, ...]
    fixed: Mapping[str, float] = field(default_factory=dict)
    conditional: bool = False
    max_outdegree: int | None = None
    restrict: bool = True
    sde_steps: int = 100

    @classmethod
    def of(cls, model: sc.SAOM, fit: sc.Fit | None = None) -> Self:
        options = {name: model.options[name] for name in ("max_outdegree", "restrict", "sde_steps")}
        return cls(model.formulas, dict(fit.fixed) if fit else {}, bool(fit and fit.conditional), **options)

    @classmethod
    def basic(cls, data: sc.Data) -> Self:
        return cls((sc.default_formula(data, dependent_variables(data)[0]),))

    def model(self, data: sc.Data) -> sc.SAOM:
        options: dict[str, Any] = {"restrict": self.restrict, "sde_steps": self.sde_steps}
        return sc.SAOM(self.formulas, data, max_outdegree=self.max_outdegree, **options)

    def equations(self, data: sc.Data) -> tuple[sc.Equation, ...]:
        return sc.specify(self.formulas, data, max(data.n_waves - 1, 1))

    def parameters(self, data: sc.Data) -> list[sc.Parameter]:
        """Quick at any size of data, unlike building the model."""
        return list(sc.list_parameters(self.equations(data), max(data.n_waves - 1, 1)))

    def suits(self, data: sc.Data) -> bool:
        with suppress(ValueError):
            return bool(self.equations(data))
        return False

    def checked(self, data: sc.Data) -> Self:
        """Without the settings that no longer apply; a ValueError if anything else is wrong."""
        known = {parameter.label: parameter for parameter in self.parameters(data)}
        fixed = {label: known[label].checked(value) for label, value in self.fixed.items() if label in known}
        kept = replace(self, fixed=fixed)
        return replace(kept, conditional=self.conditional and kept.can_condition(data))

    def can_condition(self, data: sc.Data) -> bool:
        """Conditioning rescales time, which a continuous behaviour, a fixed rate or presence rules out."""
        basic = [parameter for parameter in self.parameters(data) if parameter.term is None]
        return data.presence is None and all(
            one.kind == "rate" and one.label not in self.fixed for one in basic
        )

    def terms(self, data: sc.Data) -> dict[str, list[str]]:
        """The text of each term, by variable."""
        return {
            equation.variable: [term.text for term in equation.terms] + ["wiener"] * equation.wiener
            for equation in self.equations(data)
        }

    def with_terms(self, data: sc.Data, variable: str, terms: Iterable[str]) -> Self:
        """A variable that is left without terms is no longer explained."""
        changed = self.terms(data) | {variable: list(terms)}
        formulas = tuple(
            f"{sc.quote(name)} ~ {' + '.join(texts)}" for name, texts in changed.items() if texts
        )
        return replace(self, formulas=formulas).checked(data)

    def adding(self, data: sc.Data, variable: str, *terms: str) -> Self:
        """A variable that was not explained gets its basic effects too."""
        basics = Specification((sc.default_formula(data, variable),)).terms(data)[variable]
        present = self.terms(data).get(variable, basics)
        return self.with_terms(data, variable, dict.fromkeys([*present, *terms]))

    def removing(self, data: sc.Data, variable: str, term: str) -> Self:
        return self.with_terms(data, variable, (text for text in self.terms(data)[variable] if text != term))

    def is_near(self, other: "Specification", data: sc.Data) -> bool:
        ours, theirs = ({p.label for p in each.parameters(data) if p.term} for each in (self, other))
        return len(ours ^ theirs) <= _SMALL_CHANGE


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    specification: Specification


def dependent_variables(data: sc.Data) -> list[str]:
    return [*data.networks, *data.ordinals, *data.continuous]


def presets_for(data: sc.Data, key: str) -> dict[str, Preset]:
    """The published models that these data allow, and for the example called `key` its true model."""
    presets = {
        name: Preset(
            preset.title,
            preset.description,
            Specification(
                preset.formulas, {}, preset.conditional and data.presence is None, preset.max_outdegree
            ),
        )
        for name, preset in sc.MODEL_PRESETS.items()
    }
    if key in sc.EXAMPLES:
        presets["true"] = _true_model(key)
    else:
        presets["basic"] = Preset(
            "Basic effects only", "A first model, to add effects to under Specify.", Specification.basic(data)
        )
        presets |= _starting_models(data)
    return {name: preset for name, preset in presets.items() if preset.specification.suits(data)}


def _starting_models(data: sc.Data) -> dict[str, Preset]:
    """The models that a course would begin with on these data."""
    presets = {}
    for network in data.networks:
        structure = Specification.basic(data).adding(data, network, "transTrip", "transRecTrip")
        presets["structure"] = Preset(
            "Network structure", "Reciprocity and closure: the usual basis for further effects.", structure
        )
        for name in [*data.ordinals, *data.continuous][:_MOST_BEHAVIOURS]:
            selection = (f"{effect}({sc.quote(name)})" for effect in ("egoX", "altX", "simX"))
            with suppress(ValueError):  # The behaviour does not vary.
                presets[f"joint {name}"] = Preset(
                    f"Selection and influence: {name}",
                    f"Do actors choose others who are like them in {name}, and do they become like them?",
                    structure.adding(data, network, *selection).adding(
                        data, name, f"avAlt({sc.quote(network)})"
                    ),
                )
    return presets


@cache
def _true_model(example: str) -> Preset:
    return Preset(
        "The model that made these data",
        "About 19 in 20 of its estimates should lie within two standard errors of the true value.",
        Specification.of(sc.example_model(example)),
    )
