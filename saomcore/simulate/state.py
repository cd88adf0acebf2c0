"""The state of the process at one moment, and many such states kept from runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from saomcore.data.codes import pairs_of
from saomcore.engine.layout import FIRST_ATTRIBUTE, Plan
from saomcore.errors import nearest
from saomcore.plan.design import Design
from saomcore.plan.waves import as_lists, column


@dataclass(frozen=True, eq=False)
class State:
    """Ties and behaviours at one moment. Actors are numbered from 0, in the data's order.

    Attributes
    ----------
    ties : (ties, 2) array of sender and receiver
    values : the raw values of each dependent behaviour, (actors,)
    present : (actors,) bool; the absent have no ties and do not change
    held : by variable, (actors,) bool: whose value, or whose outgoing ties, cannot change
    """

    ties: np.ndarray
    values: Mapping[str, np.ndarray]
    present: np.ndarray
    held: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def matrix(self) -> np.ndarray:
        """The adjacency matrix, as 0 and 1."""
        matrix = np.zeros((self.present.size, self.present.size), np.int8)
        matrix[self.ties[:, 0], self.ties[:, 1]] = 1
        return matrix

    def _chosen(self, actors: int | Iterable[int]) -> np.ndarray:
        chosen = np.array(list(actors) if isinstance(actors, Iterable) else [actors])
        if chosen.size and (
            chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= self.present.size
        ):
            raise ValueError(f"Actors are numbered from 0 to {self.present.size - 1}, but got {actors!r}.")
        return chosen.astype(np.int64)

    def with_matrix(self, matrix: np.ndarray) -> Self:
        matrix = np.asarray(matrix)
        if matrix.shape != (self.present.size,) * 2 or not np.isin(matrix, (0, 1)).all():
            raise ValueError(
                f"The ties must be a {self.present.size} × {self.present.size} matrix of 0 and 1."
            )
        return replace(self, ties=pairs_of((matrix == 1) & ~np.eye(len(matrix), dtype=bool)).astype(np.int64))

    def with_ties(self, *, add: Iterable[Iterable[int]] = (), drop: Iterable[Iterable[int]] = ()) -> Self:
        """With some (sender, receiver) pairs added and others dropped."""
        size = self.present.size
        now, added, dropped = (
            self._chosen(np.ravel([tuple(pair) for pair in pairs])).reshape(-1, 2) @ (size, 1)
            for pairs in (self.ties, add, drop)
        )
        senders, receivers = np.divmod(np.setdiff1d(np.union1d(now, added), dropped), size)
        if (senders == receivers).any():
            raise ValueError("An actor cannot have a tie to themselves.")
        return replace(self, ties=np.column_stack([senders, receivers]))

    def with_values(
        self, variable: str, actors: int | Iterable[int], values: float | Iterable[float]
    ) -> Self:
        if variable not in self.values:
            raise ValueError(
                f"{variable!r} is not a dependent behaviour. Nearest: {nearest(variable, self.values)}."
            )
        changed = np.array(self.values[variable], float)
        changed[self._chosen(actors)] = values
        return replace(self, values={**self.values, variable: changed})

    def holding(self, variable: str, actors: int | Iterable[int]) -> Self:
        """With these actors, and no others, unable to change the variable."""
        held = np.zeros(self.present.size, bool)
        held[self._chosen(actors)] = True
        return replace(self, held={**self.held, variable: held})

    def without(self, actors: int | Iterable[int]) -> Self:
        """With these actors absent."""
        present = self.present.copy()
        present[self._chosen(actors)] = False
        return replace(self, present=present, ties=self.ties[present[self.ties].all(axis=1)])


@dataclass(frozen=True, eq=False)
class States:
    """The state of each run at several moments: the ends of the periods, or chosen times.

    Attributes
    ----------
    tie_counts : (runs, moments)
    ties : (runs, moments, 2, room) uint16; senders, then receivers, of which the first `tie_counts` are in
        use
    values : by dependent behaviour, raw, (runs, moments, actors)
    """

    tie_counts: np.ndarray
    ties: np.ndarray
    values: Mapping[str, np.ndarray]
    n_actors: int

    def pairs(self, run: int, moment: int) -> np.ndarray:
        """(ties, 2), sorted by sender and then receiver."""
        return self.ties[run, moment, :, : self.tie_counts[run, moment]].T.astype(np.int64)

    def state(self, run: int, moment: int) -> State:
        """One state, with everybody marked as present."""
        values = {name: values[run, moment] for name, values in self.values.items()}
        return State(self.pairs(run, moment), values, np.ones(self.n_actors, bool))


def raw_values(design: Design, centred: np.ndarray) -> dict[str, np.ndarray]:
    """The dependent behaviours on their own scales, from an array whose last axes are behaviour and actor."""
    values = {}
    for row, name in enumerate(design.order.behaviours):
        raw = centred[..., row, :] + design.data.constants[name].mean
        values[name] = np.rint(raw) if name in design.data.ordinals else raw
    return values


def start_state(design: Design, period: int) -> State:
    """The filled-in wave that a period, counted from 0, starts from."""
    start, actors = design.plan.start, design.data.n_actors
    offsets = start.ties.offsets[period]
    senders = np.repeat(np.arange(actors), np.diff(offsets))
    ties = np.column_stack([senders, start.ties.alters[offsets[0] : offsets[-1]]])
    values = {name: column(design.data.filled(name), period).copy() for name in design.order.behaviours}
    return State(ties, values, np.ones(actors, bool)).without(np.flatnonzero(start.present[period] == 0))


def _check_values(design: Design, name: str, values: np.ndarray) -> None:
    data = design.data
    if np.shape(values) != (data.n_actors,) or not (np.abs(values) < 1e50).all():
        raise ValueError(
            f"The state needs a finite value of {name!r} for each of the {data.n_actors} actors."
        )
    if name in data.ordinals:
        low, high = data.constants[name].minimum, data.constants[name].maximum
        if not np.isin(values, np.arange(low, high + 1)).all():
            raise ValueError(f"{name!r} takes whole numbers from {low:g} to {high:g}.")
    elif (bounds := data[name].bounds) and not (
        bounds[0] - 1e-9 <= values.min() <= values.max() <= bounds[1] + 1e-9
    ):
        raise ValueError(f"{name!r} must stay between its bounds, {bounds[0]:g} and {bounds[1]:g}.")


def starting_from(design: Design, state: State) -> Plan:
    """The plan with a state in place of the waves that the periods start from."""
    start, actors = design.plan.start, design.data.n_actors
    if state.present.shape != (actors,):
        raise ValueError(f"The state is for {state.present.size} actors, and the model for {actors}.")
    # The engine trusts its arrays, so a state that was put together by hand is checked here.
    ties = np.asarray(state.ties, np.int64).reshape(-1, 2)
    if ((ties < 0) | (ties >= actors)).any() or (ties[:, 0] == ties[:, 1]).any():
        raise ValueError(f"A tie joins two different actors, numbered from 0 to {actors - 1}.")
    ties = np.column_stack(np.divmod(np.unique(ties @ (actors, 1)), actors))
    values = start.values.copy()
    for row, name in enumerate(design.order.behaviours, FIRST_ATTRIBUTE):
        raw = np.asarray(state.values.get(name, ()), float)
        _check_values(design, name, raw)
        values[:, row] = raw - design.data.constants[name].mean
    names = [equation.variable for equation in design.order.equations]
    held = np.zeros_like(start.held)
    for name, chosen in state.held.items():
        if name not in names:
            raise ValueError(f"{name!r} is not a dependent variable. Nearest: {nearest(name, names)}.")
        held[names.index(name)] = chosen
    present = np.tile(state.present.astype(np.uint8), (design.periods, 1))
    lists = as_lists([ties] * design.periods, actors)
    return design.plan._replace(start=start._replace(ties=lists, values=values, present=present, held=held))
