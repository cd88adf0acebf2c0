"""When the next opportunity comes, and to whom.

Each variable has a clock of its own, which spends an exponential budget at the variable's total rate. A
change of rate rescales what is left, so no waiting time is ever drawn again, and changing one variable's
rate leaves the others' opportunities where they were.
"""

import math

import numpy as np

from saomcore.engine.dispatch import evaluate_inputs
from saomcore.engine.layout import NETWORK, NONE, Plan, Rates, Work
from saomcore.primitives.jit import compiled, inlined
from saomcore.primitives.loops import few
from saomcore.primitives.streams import ACTOR, CHOICE, NOISE, WAIT, Key, refine, uniform

# Far beyond the step limit, and far below overflow.
_LARGEST_EXPONENT = 200.0


@inlined
def _leaf(rates: Rates, actor: int) -> int:
    return rates.tree.shape[1] // 2 + actor


@inlined
def wind_clock(rates: Rates, index: int, time: float) -> None:
    clock = rates.clocks[index]
    clock.budget = -math.log(uniform(refine(clock.waits, clock.events)))
    clock.position = uniform(refine(clock.actors, clock.events))
    clock.anchor = time
    clock.due = time + clock.budget / clock.pace


@inlined
def reset_clock(rates: Rates, index: int, key: Key) -> None:
    clock = rates.clocks[index]
    clock.waits, clock.actors = refine(key, WAIT), refine(key, ACTOR)
    clock.choices, clock.noise = refine(key, CHOICE), refine(key, NOISE)
    clock.events, clock.pace = 0, 0.0
    wind_clock(rates, index, 0.0)


@compiled
def refresh_rates(
    plan: Plan,
    work: Work,
    theta: np.ndarray,
    scores: np.ndarray,
    period: int,
    index: int,
    first: int,
    end: int,
) -> None:
    """Account in the scores for some actors' rates until now, then compute those rates afresh."""
    model, rates, time = plan.model, work.rates, work.cursor[0].time
    variable, tree = model.variables[index], rates.tree[index]
    basic = variable.first_basic + period
    for actor in few(first, end):
        exposure = tree[_leaf(rates, actor)] * (time - rates.since[index, actor])
        rates.since[index, actor] = time
        scores[basic] -= exposure
        for number in few(variable.end_objective, variable.end_rates):
            scores[model.terms[number].parameter] -= theta[basic] * exposure * work.inputs[number, actor]
    for number in few(variable.end_objective, variable.end_rates):
        term, factors = model.terms[number], model.stepping.factors
        evaluate_inputs(term, factors, work.graph, work.values, work.inputs[number], first, end, 0.0, 0)
    for actor in few(first, end):
        exponent = 0.0
        for number in few(variable.end_objective, variable.end_rates):
            exponent += theta[model.terms[number].parameter] * work.inputs[number, actor]
        acts = work.present[actor] and (variable.kind != NETWORK or plan.waves.sends[period, actor])
        relative = math.exp(min(exponent, _LARGEST_EXPONENT)) if exponent else 1.0
        tree[_leaf(rates, actor)] = relative if acts else 0.0
    low, high = _leaf(rates, first), _leaf(rates, end - 1)
    while low > 1:
        low, high = low // 2, high // 2
        for node in few(low, high + 1):
            tree[node] = tree[2 * node] + tree[2 * node + 1]

    # With equal rates everybody is drawn and the absent pass, so removing an actor disturbs nobody else.
    clock = rates.clocks[index]
    pace = theta[basic] * (tree[1] if variable.end_objective < variable.end_rates else work.present.size)
    if pace != clock.pace:
        clock.budget = max(clock.budget - clock.pace * (time - clock.anchor), 1e-300)
        clock.anchor, clock.pace = time, pace
        clock.due = time + clock.budget / pace


@inlined
def draw_actor(plan: Plan, rates: Rates, index: int) -> int:
    """Who gets the opportunity that is due; NONE if it falls on somebody who cannot act."""
    clock, tree, variable = rates.clocks[index], rates.tree[index], plan.model.variables[index]
    if variable.end_objective == variable.end_rates:
        actor = int(clock.position * rates.since.shape[1])
    else:
        node, left = 1, clock.position * tree[1]
        while node < _leaf(rates, 0):
            beyond = left >= tree[2 * node]
            left -= beyond * tree[2 * node]
            node = 2 * node + beyond
        actor = node - _leaf(rates, 0)
    return actor if tree[_leaf(rates, actor)] > 0 else NONE


@inlined
def tally_opportunity(
    plan: Plan, work: Work, theta: np.ndarray, scores: np.ndarray, period: int, index: int, actor: int
) -> None:
    variable = plan.model.variables[index]
    scores[variable.first_basic + period] += 1 / theta[variable.first_basic + period]
    for number in few(variable.end_objective, variable.end_rates):
        scores[plan.model.terms[number].parameter] += work.inputs[number, actor]
