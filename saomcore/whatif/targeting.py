"""An intervention: whom it reaches, and what it does to the state that runs start from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from saomcore.analysis.situations import attributes_of
from saomcore.data import STRUCTURAL_ZERO
from saomcore.data.ids import as_id, listing, places_among
from saomcore.errors import nearest, whole_number
from saomcore.plan.waves import column
from saomcore.simulate.state import State
from saomcore.whatif.setting import Setting

ACTIONS = ("set", "shift", "connect", "isolate", "remove", "add ties", "cut ties")
RULES = ("random", "indegree", "outdegree", "betweenness", "highest", "lowest")


@dataclass(frozen=True)
class Intervention:
    """Something done to chosen actors as the runs start.

    Parameters
    ----------
    action : "set" a behaviour to `value`, or "shift" it by `value` as far as its scale allows; "connect" the
        actors to each other, as far as their outdegree may rise; "isolate" them by cutting all their ties;
        "remove" them; or "add ties" or "cut ties", listed as (sender, receiver) ids in `ties`.
    actors : a list of ids, or a rule that picks `count` of them: "random", the highest "indegree",
        "outdegree" or "betweenness", or the "highest" or "lowest" value of the variable `by`. Among equals,
        each run draws anew.
    hold : the actors keep the behaviour that they were given, or their own ties as they were left.
    """

    action: str
    actors: str | Sequence[Any] = ()
    count: int | None = None
    by: str | None = None
    variable: str | None = None
    value: float | None = None
    ties: Sequence[Sequence[Any]] = ()
    hold: bool = False


class Targeting:
    """An intervention, checked against a setting. Only actors who are there throughout can be reached."""

    def __init__(self, setting: Setting, intervention: Intervention) -> None:
        if not isinstance(intervention, Intervention):
            raise ValueError(f"Expected an Intervention, not a {type(intervention).__name__}.")
        self.setting, self.intervention = setting, intervention
        action, data = intervention.action, setting.model.data
        if action not in ACTIONS:
            raise ValueError(f"There is no action {action!r}. Choose from {listing(ACTIONS, len(ACTIONS))}.")
        self._eligible = np.logical_and.reduce(setting.gauge.present)
        self._network = next((e.variable for e in setting.model.equations if e.kind == "network"), "")
        if action in ("set", "shift"):
            self._limits = self._checked_limits()
        elif action != "remove":
            if not self._network:
                raise ValueError(f"The action {action!r} needs a model with a formula for the network.")
            self._fixed = data.filled(self._network)[min(setting.period, data.n_waves) - 1] >= STRUCTURAL_ZERO

        self._scores = np.zeros(data.n_actors)
        if action in ("add ties", "cut ties"):
            self._ties = self._checked_ties()
            self._scores[[sender for sender, _ in self._ties]] = 1
            self._count = int(self._scores.sum())
        elif isinstance(intervention.actors, str):
            self._scores = self._scores_by(intervention.actors)
            self._eligible = self._eligible & ~np.isnan(self._scores)
            self._count = whole_number(intervention.count, "count", 0, int(self._eligible.sum()))
        else:
            self._scores[self._positions(intervention.actors)] = 1
            self._count = int(self._scores.sum())
        if action == "remove" and self._count > setting.gauge.present.sum(axis=1).min() - 2:
            raise ValueError("At least two actors must remain.")

    def _checked_limits(self) -> tuple[float, float]:
        name, value, data = str(self.intervention.variable), self.intervention.value, self.setting.model.data
        behaviours = self.setting.start.values
        if name not in behaviours:
            raise ValueError(f"{name!r} is not a dependent behaviour. Nearest: {nearest(name, behaviours)}.")
        if not isinstance(value, int | float | np.number) or not abs(value) < 1e40:
            raise ValueError(f"`value` must be a finite number, not {value!r}.")
        if name in data.ordinals and value != round(float(value)):
            raise ValueError(f"{name!r} moves in whole steps, so the value cannot be {value:g}.")
        constants = data.constants[name]
        limits = (constants.minimum, constants.maximum) if name in data.ordinals else data[name].bounds
        low, high = limits or (-np.inf, np.inf)
        if self.intervention.action == "set" and not low <= value <= high:
            raise ValueError(f"{name!r} runs from {low:g} to {high:g}, so it cannot be set to {value:g}.")
        return low, high

    def _positions(self, actors: Sequence[Any]) -> list[int]:
        ids = [as_id(actor) for actor in actors]
        places = places_among(ids, self.setting.model.data.actors)
        if absent := [actor for actor, at in zip(ids, places, strict=True) if not self._eligible[at]]:
            raise ValueError(f"These actors are not there throughout the runs: {listing(absent)}.")
        return places.tolist()

    def _checked_ties(self) -> list[list[int]]:
        start, model = self.setting.start, self.setting.model
        limit, ids = model.max_outdegree, model.data.actors
        if any(isinstance(tie, str) or np.shape(tie) != (2,) for tie in self.intervention.ties):
            raise ValueError("`ties` must be a list of (sender, receiver) pairs of ids.")
        ties = [self._positions(tie) for tie in self.intervention.ties]
        for sender, receiver in ties:
            if sender == receiver or self._fixed[sender, receiver]:
                raise ValueError(f"The tie from {ids[sender]!r} to {ids[receiver]!r} cannot change.")
        if self.intervention.action == "add ties" and limit and ties:
            outdegrees = np.bincount(start.with_ties(add=ties).ties[:, 0])
            if outdegrees.max() > limit:
                raise ValueError(
                    f"Actor {ids[outdegrees.argmax()]!r} would pass the model's limit of {limit} ties."
                )
        return ties

    def _scores_by(self, rule: str) -> np.ndarray:
        start, data, by = self.setting.start, self.setting.model.data, str(self.intervention.by)
        if rule not in RULES:
            raise ValueError(f"There is no rule {rule!r}. Give a list of ids, or one of {listing(RULES, 6)}.")
        if rule == "random":
            return np.zeros(data.n_actors)
        if rule in ("highest", "lowest"):
            if by not in (known := attributes_of(data)):
                raise ValueError(
                    f"`by` must be a covariate or behaviour, not {by!r}. Nearest: {nearest(by, known)}."
                )
            values = (
                start.values[by] if by in start.values else column(data[by].values, self.setting.period - 1)
            )
            return values if rule == "highest" else -values
        if not data.networks:
            raise ValueError(f"The rule {rule!r} needs a network, and the data have none.")
        if rule != "betweenness":
            return np.bincount(start.ties[:, int(rule == "indegree")], minlength=data.n_actors).astype(float)
        import networkx as nx

        graph = nx.empty_graph(data.n_actors, nx.DiGraph)
        graph.add_edges_from(start.ties.tolist())
        # Rounded, so that equals are not told apart by the order of a sum.
        return np.array(list(nx.betweenness_centrality(graph).values())).round(12)

    def targets(self, run: int) -> tuple[int, ...]:
        lots = np.random.default_rng([self.setting.seed, run]).random(self._scores.size)
        return tuple(sorted(np.lexsort((lots, -self._scores, ~self._eligible))[: self._count].tolist()))

    def apply(self, targets: Sequence[int]) -> State:
        state, action, name = self.setting.start, self.intervention.action, self._network
        if action == "remove":
            return state.without(targets)
        if action in ("set", "shift"):
            name = str(self.intervention.variable)
            values = (action == "shift") * state.values[name][list(targets)] + self.intervention.value
            state = state.with_values(name, targets, np.clip(values, *self._limits))
        elif action == "isolate":
            touching = np.isin(state.ties, targets).any(axis=1) & ~self._fixed[tuple(state.ties.T)]
            state = state.with_ties(drop=state.ties[touching])
        elif action == "connect":
            state = state.with_ties(add=self._among(targets))
        elif action == "add ties":
            state = state.with_ties(add=self._ties)
        else:
            state = state.with_ties(drop=self._ties)
        return state.holding(name, targets) if self.intervention.hold else state

    def _among(self, targets: Sequence[int]) -> list[tuple[int, int]]:
        start, size, added = self.setting.start, self._scores.size, []
        room = (self.setting.model.max_outdegree or size) - np.bincount(start.ties[:, 0], minlength=size)
        existing = set(map(tuple, start.ties.tolist()))
        # Round a ring, so that a limit on the outdegree does not send everybody's ties to the same few.
        for i, j in sorted(permutations(range(len(targets)), 2), key=lambda p: (p[1] - p[0]) % len(targets)):
            tie = targets[i], targets[j]
            if room[tie[0]] > 0 and tie not in existing and not self._fixed[tie]:
                room[tie[0]] -= 1
                added.append(tie)
        return added
