"""One run of a model that can be paused, inspected, steered and replayed."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from saomcore.engine import layout as rows
from saomcore.engine.entry import kernel
from saomcore.engine.layout import FIRST_ATTRIBUTE, NONE, Job, Results
from saomcore.errors import nearest, whole_number
from saomcore.model import SAOM
from saomcore.plan.parameters import Params
from saomcore.plan.workspace import new_results, new_work
from saomcore.primitives.graph import OUT
from saomcore.simulate.batch import MAX_TIME, checked_seed, raise_failure, step_limit
from saomcore.simulate.options import Options, read_options
from saomcore.simulate.state import State, raw_values, starting_from


class Opportunity(NamedTuple):
    time: float
    variable: str
    actor: int


class Event(NamedTuple):
    """One line of the log.

    `variable` is "" when somebody joins (change 1) or leaves (-1). `alter` is -1 unless a tie changed.
    `cause` is "choice", "forced" (given in place of drawn), "presence" or "edit"; only the first two have a
    probability.
    """

    time: float
    variable: str
    actor: int
    alter: int
    change: float
    probability: float
    cause: str


@dataclass(frozen=True)
class Drift:
    """The continuous variables at the start and after each update: (updates,) and (updates, actors).

    `events` counts the log's lines that came before each update.
    """

    times: np.ndarray
    events: np.ndarray
    values: dict[str, np.ndarray]


class Process:
    """A run of one period, driven by the engine that estimates. Actors are numbered from 0.

    Left alone, it takes the same steps as run number `run` of `model.simulate` and `model.project` with the
    same seed, however often it is paused or inspected. It may go on past the period's end at time 1.
    """

    def __init__(
        self,
        model: SAOM,
        params: Params,
        *,
        seed: int | None = None,
        run: int = 0,
        period: int = 1,
        start: State | None = None,
    ) -> None:
        self.model, self.seed = model, checked_seed(seed)
        self._design = design = model.design
        self._names = [equation.variable for equation in design.order.equations]
        self._continuous = self._names[design.plan.model.discrete :]
        self._network = next(iter(model.data.networks), "")
        state = model.start_state(period)
        self._plan = starting_from(design, start or state)
        self._work = new_work(self._plan, model.data.n_actors)
        self._held = dict((start or state).held)
        run = whole_number(run, "run", 0, 2**62)
        theta = design.theta(params)[np.newaxis]
        self._job = Job(
            theta, np.zeros(1), seed=self.seed, first_run=run, first_period=period - 1, load=0, restart=0
        )
        self._events: list[Event] = []
        self._updates: list[tuple[float, int, np.ndarray]] = []
        self._call(0.0, load=1, restart=1)
        self.start = self.state
        self._note_values()

    @property
    def time(self) -> float:
        return float(self._work.cursor["time"][0])

    @property
    def params(self) -> pd.Series:
        return pd.Series(self._job.theta[0], index=self.model.labels, copy=True)

    @property
    def state(self) -> State:
        graph = self._work.graph
        outdegrees = graph.degrees[OUT].astype(np.int64)
        senders, positions = np.nonzero(np.arange(outdegrees.max()) < outdegrees[:, np.newaxis])
        ties = np.column_stack([senders, graph.lists[OUT, senders, positions]])
        values = raw_values(self._design, self._work.values[FIRST_ATTRIBUTE:])
        return State(ties, values, self._work.present > 0, dict(self._held))

    @property
    def rates(self) -> pd.DataFrame:
        """Each actor's opportunities per period as things stand, by variable that takes steps."""
        model, tree = self._plan.model, self._work.rates.tree
        relative = tree[: model.discrete, tree.shape[1] // 2 :][:, : self.model.data.n_actors]
        basic = self._job.theta[0, model.variables["first_basic"][: model.discrete] + self._job.first_period]
        return pd.DataFrame(relative.T * basic, columns=self._names[: model.discrete]).rename_axis("actor")

    @property
    def log(self) -> pd.DataFrame:
        """Every `Event` so far, opportunities that changed nothing included."""
        kinds = {"time": float, "actor": int, "alter": int, "change": float, "probability": float}
        return pd.DataFrame(self._events, columns=list(Event._fields)).astype(kinds)

    @property
    def drift(self) -> Drift:
        times, events, centred = (np.array(part) for part in zip(*self._updates, strict=True))
        means = self.model.data.constants
        return Drift(
            times, events, {name: centred[:, k] + means[name].mean for k, name in enumerate(self._continuous)}
        )

    def state_after(self, events: int) -> State:
        """The state once that many lines of the log have happened, rebuilt from the log.

        Continuous variables are as they were just before the next line, or as they are now after the last.
        """
        whole_number(events, "events", 0, len(self._events))
        ties = set(map(tuple, self.start.ties.tolist()))
        values = {name: values.copy() for name, values in self.start.values.items()}
        present = self.start.present.copy()
        for event in self._events[:events]:
            if event.alter != NONE:
                ties ^= {(event.actor, event.alter)}
            elif not event.variable:
                present[event.actor] = event.change > 0
            elif event.variable in values:
                values[event.variable][event.actor] += event.change
        drift = self.drift
        update = np.searchsorted(drift.events, events, side="right") - 1
        values |= {name: path[update] for name, path in drift.values.items()}
        return State(np.array(sorted(ties), np.int64).reshape(-1, 2), values, present)

    def copy(self) -> Self:
        """A twin that goes on independently, on the same random numbers."""
        twin, tables = copy.copy(self), (self._work.options, self._work.measured_options)
        # The lists of paths are by far the largest arrays, and each step fills them afresh.
        fresh = {
            id(paths): np.empty_like(paths) for one in tables for paths in (one.reached, one.reached_rows)
        }
        twin._work = copy.deepcopy(self._work, fresh)
        twin._events, twin._updates = [*self._events], [*self._updates]
        return twin

    def next_opportunity(self, *, until: float = 1.0) -> Opportunity | None:
        """Let time pass up to the next opportunity, without taking it; None if `until` comes first."""
        if self._call(until, pause_after=0).status[0] != rows.PAUSED:
            return None
        cursor = self._work.cursor[0]
        return Opportunity(self.time, self._names[cursor["variable"]], int(cursor["actor"]))

    def options(self, actor: int, variable: str) -> Options:
        """What an actor could do now. For a continuous variable, the one option "drift"."""
        index, actor = self._variable(variable), self._actor(actor)
        listing = self._call(self.time, inspect=1, variable=index, actor=actor).listing
        return read_options(self._design, self._work, self._job.theta[0], index, actor, listing)

    def step(
        self,
        *,
        actor: int | None = None,
        variable: str | None = None,
        choice: int | None = None,
        until: float = 1.0,
    ) -> Event | None:
        """Take the next opportunity; None if `until` comes first.

        It can be given to another `actor` or `variable`, and the `choice` can be made for them: a label in
        the index of `options(...).table`, which is the alter (ego for no change) or the step -1, 0 or 1.
        """
        coming = self.next_opportunity(until=until)
        if coming is None:
            return None
        ego = coming.actor if actor is None else self._actor(actor)
        name = coming.variable if variable is None else variable
        if name in self._continuous:
            raise ValueError(f"{name!r} is continuous: it drifts, and takes no steps.")
        if not self._work.present[ego]:
            raise ValueError(f"Actor {ego} is absent, and cannot take a step.")
        given = NONE
        if choice is not None:
            if choice not in self.options(ego, name).table.index:
                raise ValueError(f"{choice!r} is not among the options of actor {ego} in {name!r}.")
            given = int(choice) if name == self._network else (0, -1, 1).index(choice)
        self._call(until, pause_after=1, variable=self._variable(name), actor=ego, choice=given)
        if (ego, name, choice) != (coming.actor, coming.variable, None):
            self._events[-1] = self._events[-1]._replace(cause="forced")
        return self._events[-1]

    def run(self, until: float = 1.0, *, steps: int | None = None) -> Self:
        """Go on until a time, or for at most so many opportunities."""
        if steps is None or whole_number(steps, "steps", 0, 2**62):
            self._call(until, pause_after=NONE if steps is None else int(steps))
        return self

    def set_params(self, params: Params) -> None:
        """Change some parameters from now on."""
        self._job = self._job._replace(
            theta=self._design.theta(self.params.to_dict() | dict(params))[np.newaxis]
        )
        self._call(self.time, inspect=1)

    def set_state(self, state: State) -> None:
        """Change the state by hand. The differences enter the log as edits."""
        before = self.state
        self._plan, self._held = starting_from(self._design, state), dict(state.held)
        self._call(self.time, load=1, inspect=1)
        after = self.state
        old, new = (set(map(tuple, one.ties.tolist())) for one in (before, after))
        edits: list[tuple[str, int, int, float]] = [
            (self._network, i, j, 1 if (i, j) in new else -1) for i, j in sorted(old ^ new)
        ]
        differences = {name: after.values[name] - before.values[name] for name in after.values}
        for name, changes in {"": after.present.astype(int) - before.present, **differences}.items():
            edits += [
                (name, int(actor), NONE, changes[actor]) for actor in np.flatnonzero(abs(changes) > 1e-12)
            ]
        self._events += [
            Event(self.time, name, i, j, float(change), np.nan, "edit") for name, i, j, change in edits
        ]
        self._note_values()

    def set_ties(self, matrix: np.ndarray) -> None:
        self.set_state(self.state.with_matrix(matrix))

    def toggle_tie(self, sender: int, receiver: int) -> None:
        state, tie = self.state, [(self._actor(sender), self._actor(receiver))]
        self.set_state(
            state.with_ties(drop=tie) if (state.ties == tie).all(axis=1).any() else state.with_ties(add=tie)
        )

    def hold(self, variable: str, actors: int | Iterable[int]) -> None:
        """Keep these actors' values, or outgoing ties, as they are; all others are released."""
        self.set_state(self.state.holding(variable, actors))

    def _actor(self, actor: int) -> int:
        return whole_number(actor, "actor", 0, self.model.data.n_actors - 1)

    def _variable(self, name: str) -> int:
        if name not in self._names:
            raise ValueError(f"{name!r} is not a dependent variable. Nearest: {nearest(name, self._names)}.")
        return self._names.index(name)

    def _note_values(self) -> None:
        rows_in_use = [self._design.order.row(name) for name in self._continuous]
        self._updates.append((self.time, len(self._events), self._work.values[rows_in_use]))

    def _call(self, until: float, **orders: Any) -> Results:
        if not 0 <= until <= MAX_TIME:
            raise ValueError(f"`until` must be a time from 0 to {MAX_TIME:g}, a period lasting 1.")
        actors, cursor = self.model.data.n_actors, self._work.cursor[0]
        stops = np.array([max(until, self.time)], float)
        job = self._job._replace(stops=stops, step_limit=step_limit(self._plan, until), **orders)
        results = new_results(1, 1, len(self.model.labels), statistics=False)._replace(
            log=np.empty(2 * actors + 1024, rows.EVENT),
            drift=np.empty((32 * bool(self._continuous), len(self._continuous), actors)),
            listing=np.full(actors, NONE, np.int64),
        )
        while True:
            cursor["logged"] = cursor["drifted"] = 0
            first_tick, logged = int(cursor["tick"]), len(self._events)
            kernel()(self._plan, self._work, job, results)
            log = results.log[: cursor["logged"]]
            for variable, actor, alter, change, time, probability in log.tolist():
                name = "" if variable == NONE else self._network if alter != NONE else self._names[variable]
                cause = "choice" if probability >= 0 else "presence"
                self._events.append(Event(time, name, actor, alter, float(change), probability, cause))
            for number, values in enumerate(results.drift[: cursor["drifted"]].copy()):
                time = (first_tick + number + 0.5) / self._plan.model.ticks
                self._updates.append(
                    (time, logged + int(np.searchsorted(log["time"], time, "right")), values)
                )
            raise_failure(results.status[0])
            if results.status[0] != rows.LOG_FULL:
                return results
            if job.pause_after > 0:
                job = job._replace(pause_after=job.pause_after - int((log["probability"] >= 0).sum()))
