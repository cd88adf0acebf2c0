"""An actor's options, their multinomial logit probabilities, and the draw among them."""

import math
from typing import Any, NamedTuple

import numpy as np

from saomcore.engine import layout as rows
from saomcore.engine.dispatch import apply_change_rule, evaluate_inputs
from saomcore.engine.far import own_column
from saomcore.engine.layout import CREATION, ENDOWMENT, NONE, Options, Plan, Work
from saomcore.engine.near import copy_near_values, find_near, forget_near, whole_blocks
from saomcore.primitives.graph import FIXED_AT_START, OUT, START_TIE, degree
from saomcore.primitives.jit import inlined
from saomcore.primitives.lanes import (
    WIDTH,
    Lanes,
    exp,
    fill,
    largest,
    load,
    maximum,
    minimum,
    running_total,
    store,
    total,
    where,
)
from saomcore.primitives.loops import few
from saomcore.primitives.streams import Key, refine, uniform, uniform_pair

STAY, DOWN, UP = 0, 1, 2
_SAFE_UTILITY = 100.0


class Odds(NamedTuple):
    near: float  # the summed weight of the near options
    far: float
    heaviest_far: float


@inlined
def _is_far_option(plan: Plan, options: Options, period: int, ego: int, alter: int) -> bool:
    if options.column_of[alter] or not options.class_of[alter]:
        return False
    return not (plan.waves.any_fixed and plan.waves.cells[period, ego, alter] & FIXED_AT_START)


@inlined
def _copy_dyadic(plan: Plan, work: Work, period: int, ego: int, end: int) -> None:
    model, options = plan.model, work.options
    for slot in few(0, model.dyadic_matrix.shape[1]):
        pairs = model.dyadic[model.dyadic_matrix[period, slot], ego]
        imputed = model.dyadic_imputed[period, slot]
        row = options.table[rows.FIRST_VALUE + work.values.shape[0] + slot]
        far = row[own_column(options, 0) :]
        for alter in range(pairs.size):
            far[alter] = imputed if math.isnan(pairs[alter]) else pairs[alter]
        for column in few(options.origin, end):
            row[column] = far[options.alters[column]]


@inlined
def list_tie_options(plan: Plan, work: Work, period: int, ego: int) -> tuple[int, int]:
    """Fill the table with each term's change for each option; return the range of columns in use."""
    model, options, table = plan.model, work.options, work.options.table
    reading, origin = model.stepping, options.origin
    end = find_near(options, work.graph, ego, reading.needs)
    direction, moving = plan.start.direction[period, 0], not plan.start.held[0, ego]
    outdegree = degree(work.graph, OUT, ego)
    may_add = moving and direction >= 0 and outdegree < model.max_outdegree
    may_drop = moving and direction <= 0
    first = options.extent[0] if may_add else origin

    for column in few(first, origin, WIDTH):
        store(options.counts, rows.MULTIPLICITY, column, load(options.counts, rows.CLASS_SIZE, column))
    blocked = plan.waves.blocked
    for index in range(blocked.offsets[period, ego], blocked.offsets[period, ego + 1]):
        options.counts[rows.MULTIPLICITY, options.class_of[blocked.alters[index]]] -= 1
    options.counts[rows.MULTIPLICITY, options.class_of[ego]] -= 1
    for column in few(origin + 1, end):
        alter = options.alters[column]
        group = options.class_of[alter]
        cell = plan.waves.cells[period, ego, alter]
        free = (group != 0) & (cell & FIXED_AT_START == 0)
        options.counts[rows.TIE_AT_START, column] = cell & START_TIE
        options.counts[rows.MULTIPLICITY, group] -= free
        # Ego's own ties are the first near columns.
        options.counts[rows.MULTIPLICITY, column] = free & (
            may_drop if column <= origin + outdegree else may_add
        )
    copy_near_values(options, end, work.values, reading.alter_rows)
    _copy_dyadic(plan, work, period, ego, end)

    end = whole_blocks(end)
    for column in few(origin, end, WIDTH):
        sign = (load(table, rows.NUMBER, column) > origin) - 2 * load(options.counts, rows.TIE, column)
        store(table, rows.GATE, column, sign)
        store(table, rows.GATE + ENDOWMENT, column, minimum(sign, 0))
        store(table, rows.GATE + CREATION, column, maximum(sign, 0))

    for index in few(0, model.variables[0].end_tie_factors):
        factor = reading.factors[index]
        start = max(first, origin - factor.far_columns)
        apply_change_rule(factor.rule, options, factor, work.values, ego, start, end)
    return first, end


@inlined
def list_step_options(plan: Plan, work: Work, period: int, index: int, ego: int) -> tuple[int, int]:
    """The same for an ordinal behaviour, whose options are STAY, DOWN and UP."""
    model, options, table, origin = plan.model, work.options, work.options.table, work.options.origin
    variable = model.variables[index]
    forget_near(work.options)
    work.options.extent[1] = origin + 3
    level, direction = work.values[variable.row, ego], plan.start.direction[period, index]
    moving = not plan.start.held[index, ego]
    options.counts[rows.MULTIPLICITY, origin + STAY] = 1
    options.counts[rows.MULTIPLICITY, origin + DOWN] = (
        moving and direction <= 0 and level > variable.low + 0.5
    )
    options.counts[rows.MULTIPLICITY, origin + UP] = moving and direction >= 0 and level < variable.high - 0.5
    product = work.scratch[0]
    for number in few(variable.first_term, variable.end_drivers):
        term = model.terms[number]
        now, reads_level = 0.0, True
        for option in range(3):
            step = 0.0 if option == STAY else -1.0 if option == DOWN else 1.0
            if reads_level:
                factors = model.stepping.factors
                reads_level = evaluate_inputs(
                    term, factors, work.graph, work.values, product, ego, ego + 1, step, 0
                )
            now = product[ego] if option == STAY else now
            counts = term.role != (CREATION if option == DOWN else ENDOWMENT)
            table[term.table_row, origin + option] = counts * (
                product[ego] - now if reads_level else step * now
            )
    return origin, origin + WIDTH


@inlined
def term_changes(work: Work, number: int, column: int) -> Lanes:
    """A term's changes. The terms' rows are the table's last."""
    return load(work.options.table, work.options.table.shape[0] - work.weights.size + number, column)


@inlined
def _utility(work: Work, first: int, end: int, column: int, base: Lanes) -> Lanes:
    for number in few(first, end):
        base = base + work.weights[number] * term_changes(work, number, column)
    return base


@inlined
def weigh_options(work: Work, variable: Any, first: int, end: int) -> Odds:
    """Staying has weight 1, unless another option's weight would then overflow."""
    options, table, origin = work.options, work.options.table, work.options.origin
    shared = _utility(work, variable.end_far, variable.end_drivers, origin - WIDTH, fill(0.0))
    reference = 0.0
    while True:
        best = near = far = heaviest_far = fill(0.0)
        for column in few(first, end, WIDTH):
            last, base = (variable.end_far, shared) if column < origin else (variable.end_drivers, fill(0.0))
            multiplicity = load(options.counts, rows.MULTIPLICITY, column)
            utility = where(multiplicity, _utility(work, variable.first_term, last, column, base), -np.inf)
            weight = exp(utility - reference)
            store(table, rows.UTILITY, column, utility)
            store(table, rows.WEIGHT, column, weight)
            store(table, rows.MASS, column, weight * multiplicity)
            best = maximum(best, utility)
            if column < origin:
                far, heaviest_far = far + weight * multiplicity, maximum(heaviest_far, weight)
            else:
                near = near + weight * multiplicity
        if not largest(best) - reference > _SAFE_UTILITY:
            return Odds(total(near), total(far), largest(heaviest_far))
        reference = largest(best)


@inlined
def draw_option(plan: Plan, options: Options, period: int, ego: int, odds: Odds, key: Key) -> tuple[int, int]:
    """The column of the option that is drawn and, for a tie, its alter."""
    table = options.table
    left = uniform(key) * (odds.near + odds.far)
    if left >= odds.near and odds.far > 0:
        # Proposing alters one by one makes two scenarios agree on the alter whenever they can.
        attempt = 0
        while True:
            position, height = uniform_pair(refine(key, attempt))
            alter = int(position * options.class_of.size)
            column = np.int64(options.class_of[np.uint32(alter)])
            accepted = height * odds.heaviest_far < table[rows.WEIGHT, column]
            if accepted and _is_far_option(plan, options, period, ego, alter):
                return column, alter  # type: ignore[return-value]
            attempt += 1
    # The first column whose running total passes the draw; staying, if rounding leaves none.
    earliest = fill(-np.inf)
    for near in few(options.origin, options.extent[1], WIDTH):
        mass = load(table, rows.MASS, near)
        passed = (running_total(mass) > left) * mass
        earliest = maximum(earliest, where(passed, -load(table, rows.NUMBER, near), -np.inf))
        left -= total(mass)
    first = -largest(earliest)
    chosen = int(first) if first < np.inf else options.origin
    return chosen, np.int64(options.alters[chosen])  # type: ignore[return-value]


@inlined
def column_of_option(plan: Plan, options: Options, period: int, ego: int, alter: int, first: int) -> int:
    """The column of the option to change the tie to `alter`, or NONE if it is not permitted."""
    if first < options.origin and _is_far_option(plan, options, period, ego, alter):
        return np.int64(options.class_of[alter])  # type: ignore[return-value]
    column = np.int64(options.column_of[alter])
    return column if column and options.counts[rows.MULTIPLICITY, column] > 0 else NONE  # type: ignore[return-value]
