"""Loading, changing and keeping the state of a run, with everything that is derived from it."""

import numpy as np

from saomcore.engine import layout as rows
from saomcore.engine.clock import refresh_rates, reset_clock
from saomcore.engine.far import clear_classes, join_class, leave_class, own_column, reclassify
from saomcore.engine.layout import FIRST_ATTRIBUTE, INDEGREE, NONE, OUTDEGREE, Job, Plan, Results, Work
from saomcore.primitives.graph import (
    IN,
    OUT,
    Graph,
    add_tie,
    append_tie,
    clear,
    degree,
    drop_tie,
    has_tie,
    neighbour,
)
from saomcore.primitives.jit import compiled, inlined
from saomcore.primitives.loops import few
from saomcore.primitives.streams import refine


@inlined
def copy_rows(source: np.ndarray, target: np.ndarray) -> None:
    for row in few(0, target.shape[0]):
        for actor in range(target.shape[1]):
            target[row, actor] = source[row, actor]


@inlined
def copy_degrees(graph: Graph, values: np.ndarray) -> None:
    for actor in few(0, values.shape[1]):
        values[OUTDEGREE, actor] = degree(graph, OUT, actor)
        values[INDEGREE, actor] = degree(graph, IN, actor)


@compiled
def restart(plan: Plan, work: Work, job: Job, run: int, period: int) -> None:
    cursor = work.cursor[0]
    cursor.time, cursor.emphasis = 0.0, 1.0
    cursor.tick = cursor.steps = cursor.distance = 0
    cursor.move = plan.start.first_move[period]
    work.noise[:] = 0.0
    work.tallies[:] = 0.0
    work.controls[:] = 0.0
    work.rates.since[:] = 0.0
    key = refine(refine(refine(np.uint64(job.seed), 0), run), period)
    for index in few(0, plan.model.variables.size):
        reset_clock(work.rates, index, refine(key, plan.model.variables[index].stream))


@compiled
def load_start(plan: Plan, work: Work, period: int) -> None:
    ties, present = plan.start.ties, plan.start.present[period]
    clear(work.graph)
    for sender in few(0, present.size):
        work.present[sender] = present[sender]
        for index in few(ties.offsets[period, sender], ties.offsets[period, sender + 1]):
            if present[sender] and present[ties.alters[index]]:
                append_tie(work.graph, sender, np.int64(ties.alters[index]))  # type: ignore[arg-type]
    copy_rows(plan.start.values[period], work.values)


@compiled
def classify_all(plan: Plan, work: Work, period: int) -> None:
    copy_degrees(work.graph, work.values)
    clear_classes(work.options, plan.model)
    for alter in few(0, work.present.size):
        if work.present[alter] and plan.waves.receives[period, alter]:
            join_class(work.options, plan.model, work.values, alter)


@inlined
def refresh_actors(
    plan: Plan,
    work: Work,
    theta: np.ndarray,
    scores: np.ndarray,
    period: int,
    first: int,
    end: int,
    always: bool,
) -> None:
    """Refresh the rates of some actors whose state has changed; equal rates only if `always`."""
    for index in few(0, plan.model.discrete):
        variable = plan.model.variables[index]
        if always or variable.end_objective < variable.end_rates:
            refresh_rates(plan, work, theta, scores, period, index, first, end)


@inlined
def change_tie(plan: Plan, work: Work, ego: int, alter: int, adding: bool, returned: bool) -> None:
    if adding:
        add_tie(work.graph, ego, alter, returned)
    else:
        drop_tie(work.graph, ego, alter, returned)
    for actor, row, direction in ((ego, OUTDEGREE, OUT), (alter, INDEGREE, IN)):
        if plan.model.stepping.needs & (rows.ALTER_DEGREE << row):
            work.values[row, actor] = degree(work.graph, direction, actor)
            reclassify(work.options, plan.model, work.values, actor)


@inlined
def publish_continuous(plan: Plan, work: Work) -> None:
    """Show the network's terms the values after a tick."""
    for index in few(plan.model.discrete, plan.model.variables.size):
        variable = plan.model.variables[index]
        if variable.read_of_alters:
            far = work.options.table[rows.FIRST_VALUE + variable.row, own_column(work.options, 0) :]
            for alter in range(work.present.size):
                far[alter] = work.values[variable.row, alter]


@inlined
def log_event(
    work: Work, log: np.ndarray, variable: int, actor: int, alter: int, change: int, probability: float
) -> None:
    """A probability of NaN marks what nobody chose: joining or leaving, and the ties that go with it."""
    if log.size:
        cursor = work.cursor[0]
        event = log[cursor.logged]
        event.time, event.variable, event.actor, event.alter = cursor.time, variable, actor, alter
        event.change, event.probability = change, probability
        cursor.logged += 1


@compiled
def _impose_tie(plan: Plan, work: Work, log: np.ndarray, sender: int, receiver: int, adding: bool) -> None:
    change_tie(plan, work, sender, receiver, adding, has_tie(work.graph, receiver, sender))
    log_event(work, log, 0, sender, receiver, 1 if adding else -1, np.nan)


@compiled
def join_or_leave(plan: Plan, work: Work, log: np.ndarray, period: int, actor: int, joins: bool) -> None:
    """A leaver loses all ties. A joiner gets those of the period's start, with whoever is present."""
    if joins == (work.present[actor] != 0):
        return
    work.present[actor] = joins
    log_event(work, log, NONE, actor, NONE, 1 if joins else -1, np.nan)
    if not joins:
        leave_class(work.options, actor)
        while degree(work.graph, OUT, actor):
            _impose_tie(plan, work, log, actor, neighbour(work.graph, OUT, actor, 0), False)
        while degree(work.graph, IN, actor):
            _impose_tie(plan, work, log, neighbour(work.graph, IN, actor, 0), actor, False)
        return
    if plan.waves.receives[period, actor]:
        join_class(work.options, plan.model, work.values, actor)
    ties = plan.waves.ties
    for sender in few(0, work.present.size):
        for index in few(ties.offsets[period, sender], ties.offsets[period, sender + 1]):
            receiver = int(np.int64(ties.alters[index]))
            if (sender == actor or receiver == actor) and work.present[sender] and work.present[receiver]:
                _impose_tie(plan, work, log, sender, receiver, True)


@compiled
def keep_state(work: Work, results: Results, run: int, slot: int) -> bool:
    """False if the results have no room for this many ties."""
    count = 0
    for sender in few(0, work.present.size):
        for position in few(0, degree(work.graph, OUT, sender)):
            if count == results.ties.shape[3]:
                return False
            results.ties[run, slot, 0, count] = sender
            results.ties[run, slot, 1, count] = neighbour(work.graph, OUT, sender, position)
            count += 1
    results.tie_counts[run, slot] = count
    copy_rows(work.values[FIRST_ATTRIBUTE:], results.values[run, slot])
    return True
