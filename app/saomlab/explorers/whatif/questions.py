"""The presets of each view for a visitor's own fit, made from the effects that it has."""

from collections.abc import Iterator
from typing import NamedTuple

import saomcore as sc
from saomlab.explorers.base import Preset

MOST_WAVES = 10
_MOST_BEHAVIOURS = 2


class _Behaviour(NamedTuple):
    name: str
    selection: list[str]
    influence: list[str]
    suffix: str  # For titles, where there are several.

    @property
    def similarity(self) -> dict[str, str]:
        return {"outcome": f"{self.name}: Moran's I"}


def _behaviours(fit: sc.Fit) -> list[_Behaviour]:
    """Those that change along with a network, the ones with influence first."""
    names = [equation.variable for equation in fit.model.equations if equation.kind != "network"]
    if len(names) == len(fit.model.equations):
        return []
    parts = {name: sc.similarity_terms(fit.model, name) for name in names}
    names = sorted(names, key=lambda name: not parts[name]["influence"])[:_MOST_BEHAVIOURS]
    return [
        _Behaviour(name, parts[name]["selection"], parts[name]["influence"], f" ({name})" * (len(names) > 1))
        for name in names
    ]


def scenarios(fit: sc.Fit) -> Iterator[Preset]:
    for one in _behaviours(fit):
        for title, labels, factor, words in (
            ("Twice the influence", one.influence, 2, f"the influence of others on {one.name} is doubled"),
            ("No influence", one.influence, 0, f"nobody's {one.name} is influenced by others"),
            ("No selection", one.selection, 0, f"{one.name} plays no part in who is tied to whom"),
        ):
            if labels:
                weights = {label: factor * float(fit.params[label]) for label in labels}
                yield Preset(
                    title + one.suffix,
                    f"Your estimates, but {words}. Watch how alike tied actors end up.",
                    {"weights": weights, **one.similarity},
                )
    yield Preset("As estimated", "Nothing is changed yet. Add a parameter to change, and move it.", {})


def sweeps(fit: sc.Fit) -> Iterator[Preset]:
    for one in _behaviours(fit):
        if one.influence:
            yield Preset(
                f"More or less influence{one.suffix}",
                "From no influence to twice your estimate: how alike do tied actors end up?",
                {"x": one.influence[0], **one.similarity},
            )
        if one.influence and one.selection:
            yield Preset(
                f"Selection × influence{one.suffix}",
                "Each from none to twice your estimate. Cells of one colour end in the same similarity.",
                {"x": one.selection[-1], "y": one.influence[0], **one.similarity},
            )
    yield Preset("Any weight", "Choose one parameter for a curve, or two for a map.", {})


def interventions(fit: sc.Fit) -> Iterator[Preset]:
    rules = {"rules": ["random", "highest", "indegree"]}
    if any(equation.kind != "network" for equation in fit.model.equations):
        lowered = "A tenth of the actors are set to the lowest value"
        yield Preset(
            "Opinion leaders", f"{lowered} for good. Whose change spreads most?", {"hold": True, **rules}
        )
        yield Preset("Once only", f"{lowered}, and may drift back.", rules)
    yield Preset("Remove a tenth", "Compare who is taken out, and what follows.", {"action": "remove"})


def decompositions(fit: sc.Fit) -> Iterator[Preset]:
    for one in _behaviours(fit):
        watch = "How much of the similarity between tied actors do selection and influence each make?"
        yield Preset(f"Similarity in {one.name}", watch, {"behaviour": one.name})


def studies(fit: sc.Fit) -> Iterator[Preset]:
    effect = {"effect": next((one.influence[0] for one in _behaviours(fit) if one.influence), "")}
    waves = [fit.model.data.n_waves, fit.model.data.n_waves + 1]
    yield Preset(
        "The same again", "If your estimates were the truth, how often would a study find them?", effect
    )
    if waves[-1] <= MOST_WAVES:
        yield Preset("One more wave", "How much power would another wave add?", {"waves": waves, **effect})
