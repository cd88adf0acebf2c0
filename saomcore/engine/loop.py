"""The one loop over micro-steps, for estimation and for the step-by-step view alike."""

import math

import numpy as np

from saomcore.engine import layout as rows
from saomcore.engine.choice import (
    DOWN,
    STAY,
    column_of_option,
    draw_option,
    list_step_options,
    list_tie_options,
    weigh_options,
)
from saomcore.engine.clock import draw_actor, tally_opportunity, wind_clock
from saomcore.engine.diffusion import diffuse, evaluate_drivers
from saomcore.engine.far import reclassify
from saomcore.engine.layout import IN_BOTH_WAVES, NETWORK, NONE, Job, Plan, Results, Work
from saomcore.engine.state import (
    change_tie,
    copy_rows,
    join_or_leave,
    log_event,
    publish_continuous,
    refresh_actors,
)
from saomcore.engine.tallies import (
    STEPS_BETWEEN_BANKING,
    bank_tallies,
    tally_choice,
    tally_first_level,
    tally_first_ties,
)
from saomcore.primitives.graph import FIXED, START_TIE, UNOBSERVED
from saomcore.primitives.jit import compiled, inlined
from saomcore.primitives.loops import few
from saomcore.primitives.streams import refine


@inlined
def _distance_gained(
    plan: Plan, work: Work, period: int, index: int, ego: int, alter: int, change: int
) -> int:
    """What a change just made adds to the distance from the start, in what the rate's statistic counts."""
    variable = plan.model.variables[index]
    if variable.kind == NETWORK:
        cell = plan.waves.cells[period, ego, alter]
        return 0 if cell & (UNOBSERVED | FIXED) else -change if cell & START_TIE else change
    start = plan.waves.values[period, IN_BOTH_WAVES * work.values.shape[0] + variable.row, ego]
    return 0 if math.isnan(start) else 1 if change * (work.values[variable.row, ego] - start) > 0.5 else -1


@inlined
def _carry_out(plan: Plan, work: Work, index: int, ego: int, alter: int, column: int) -> int:
    """Make the chosen change, and return its sign."""
    variable, option = plan.model.variables[index], column - work.options.origin
    if option == STAY:
        return 0
    if variable.kind == NETWORK:
        adding = work.options.counts[rows.TIE, column] == 0
        change_tie(plan, work, ego, alter, adding, work.options.counts[rows.BACK, column] > 0)
        return 1 if adding else -1
    change = -1 if option == DOWN else 1
    # Rounding on the raw scale keeps equal levels exactly equal.
    work.values[variable.row, ego] = (
        np.rint(work.values[variable.row, ego] + variable.mean + change) - variable.mean
    )
    if variable.read_of_alters:
        reclassify(work.options, plan.model, work.values, ego)
    return change


@inlined
def _interrupt(
    plan: Plan, work: Work, results: Results, theta: np.ndarray, scores: np.ndarray, period: int, moving: bool
) -> bool:
    """Somebody joins or leaves, or else the continuous variables tick. False if they have exploded."""
    cursor = work.cursor[0]
    if moving:
        move = plan.start.moves[cursor.move]
        join_or_leave(plan, work, results.log, period, move.actor, move.joins != 0)
        cursor.move += 1
    else:
        if not diffuse(plan, work, theta, scores, period):
            return False
        publish_continuous(plan, work)
        cursor.tick += 1
        if results.drift.size:
            copy_rows(
                work.values[plan.model.variables[plan.model.discrete].row :], results.drift[cursor.drifted]
            )
            cursor.drifted += 1
    refresh_actors(plan, work, theta, scores, period, 0, work.present.size, moving)
    return True


@inlined
def _log_is_full(work: Work, results: Results) -> bool:
    cursor = work.cursor[0]
    # A leaver can take two ties with each other actor along.
    no_room = cursor.logged + 2 * work.present.size > results.log.size
    return results.log.size > 0 and (no_room or 0 < results.drift.shape[0] == cursor.drifted)


@compiled
def advance(
    plan: Plan,
    work: Work,
    job: Job,
    results: Results,
    theta: np.ndarray,
    scores: np.ndarray,
    period: int,
    until: float,
) -> int:
    """Run until a time, or until the job says to stop; return why it stopped."""
    model, options, cursor, clocks = plan.model, work.options, work.cursor[0], work.rates.clocks
    continuous, taken = model.discrete < model.variables.size, 0
    while True:
        index, ego, key, ringing = job.variable, job.actor, np.uint64(0), 0
        if not job.inspect:
            if _log_is_full(work, results):
                return rows.LOG_FULL
            due = np.inf
            for candidate in few(0, model.discrete):
                if clocks[candidate].due < due:
                    ringing, due = candidate, clocks[candidate].due
            move_time = plan.start.moves[cursor.move].time
            pause = min(move_time, (cursor.tick + 0.5) / model.ticks) if continuous else move_time
            if min(due, pause) >= until:
                cursor.time = until
                return rows.FINISHED
            if pause <= due:
                cursor.time = pause
                if not _interrupt(plan, work, results, theta, scores, period, pause == move_time):
                    return rows.DIVERGED
                continue
            cursor.time = due
            drawn = draw_actor(plan, work.rates, ringing)
            if drawn != NONE and job.pause_after == 0:
                cursor.variable, cursor.actor = ringing, drawn
                return rows.PAUSED
            key = refine(clocks[ringing].choices, clocks[ringing].events)
            clocks[ringing].events += 1
            cursor.steps += 1
            if cursor.steps > job.step_limit:
                return rows.TOO_MANY_STEPS
            if drawn == NONE:
                wind_clock(work.rates, ringing, due)
                continue
            index = ringing if index == NONE else index
            ego = drawn if ego == NONE else ego

        if index == NONE:
            return rows.PAUSED
        variable = model.variables[index]
        if variable.kind == rows.CONTINUOUS:
            evaluate_drivers(plan, work, variable.first_term, variable.end_objective)
            return rows.PAUSED
        if variable.kind == NETWORK:
            first, end = list_tie_options(plan, work, period, ego)
        else:
            first, end = list_step_options(plan, work, period, index, ego)
        odds = weigh_options(work, variable, first, end)
        if job.inspect:
            for alter in few(0, results.listing.size if variable.kind == NETWORK else 0):
                results.listing[alter] = column_of_option(plan, options, period, ego, alter, first)
            return rows.PAUSED
        # Here the processor would otherwise wait for the weights.
        wind_clock(work.rates, ringing, cursor.time)
        if job.choice == NONE:
            column, alter = draw_option(plan, options, period, ego, odds, key)
        elif variable.kind == NETWORK:
            column, alter = column_of_option(plan, options, period, ego, job.choice, first), job.choice
        else:
            column, alter = options.origin + job.choice, NONE
        tally_choice(work, variable, odds, column, first, end)
        tally_opportunity(plan, work, theta, scores, period, index, ego)
        if results.controls.size:
            if variable.kind == NETWORK:
                tally_first_ties(work, odds, column, end)
            else:
                tally_first_level(plan, work, period, index, ego, odds, column)
            if cursor.steps % STEPS_BETWEEN_BANKING == 0:
                bank_tallies(plan, work, scores, period)

        probability = options.table[rows.WEIGHT, column] / (odds.near + odds.far)
        change = _carry_out(plan, work, index, ego, alter, column)
        alter = alter if change and variable.kind == NETWORK else NONE
        log_event(work, results.log, index, ego, alter, change, probability)
        if change:
            if work.graph.overflowed[0]:
                return rows.OVERFLOWED
            for actor in (ego, alter):
                if actor != NONE:
                    refresh_actors(plan, work, theta, scores, period, actor, actor + 1, False)
            if index == job.condition:
                cursor.distance += _distance_gained(plan, work, period, index, ego, alter, change)
                if cursor.distance >= job.distances[period]:
                    return rows.FINISHED
        taken += 1
        if taken == job.pause_after:
            return rows.PAUSED
