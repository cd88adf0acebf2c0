"""The moment statistics of a period's end state. The targets are the same, taken of the next wave."""

import math

import numpy as np

from saomcore.effects.declaration import Walk
from saomcore.engine import layout as rows
from saomcore.engine.dispatch import apply_term_rule, apply_walk_rule, evaluate_inputs
from saomcore.engine.layout import (
    AT_START,
    CONTINUOUS,
    CREATION,
    ENDOWMENT,
    EVALUATION,
    IN_BOTH_WAVES,
    NETWORK,
    NONE,
    ORDINAL,
    Plan,
    Work,
)
from saomcore.engine.near import admit, copy_near_values, find_near, whole_blocks
from saomcore.engine.state import copy_degrees, copy_rows
from saomcore.primitives.graph import (
    FIXED,
    FIXED_TIE,
    MISSING_AT_END,
    MISSING_AT_START,
    OUT,
    START_TIE,
    UNOBSERVED,
    Graph,
    append_tie,
    clear,
    degree,
    has_tie,
    neighbour,
)
from saomcore.primitives.jit import compiled, inlined
from saomcore.primitives.lanes import WIDTH, fill, load, total, where
from saomcore.primitives.loops import few


@compiled
def _load_start(plan: Plan, graph: Graph, period: int, without: int) -> None:
    ties = plan.waves.ties
    clear(graph)
    for sender in few(0, graph.degrees.shape[1]):
        for index in few(ties.offsets[period, sender], ties.offsets[period, sender + 1]):
            if not plan.waves.cells[period, sender, ties.alters[index]] & without:
                append_tie(graph, sender, np.int64(ties.alters[index]))  # type: ignore[arg-type]


@compiled
def _load_end(plan: Plan, work: Work, period: int) -> None:
    """The end state without unobserved cells and with the data's structural values; and its changes."""
    waves, graph, cells = plan.waves, work.measured_graph, plan.waves.cells[period]
    clear(graph)
    for sender in few(0, work.present.size):
        changes = 0
        for position in few(0, degree(work.graph, OUT, sender)):
            receiver = neighbour(work.graph, OUT, sender, position)
            if not cells[sender, receiver] & (UNOBSERVED | FIXED):
                append_tie(graph, sender, receiver)
                changes += -1 if cells[sender, receiver] & START_TIE else 1
        for index in few(waves.ties.offsets[period, sender], waves.ties.offsets[period, sender + 1]):
            changes += not cells[sender, waves.ties.alters[index]] & (UNOBSERVED | FIXED)
        work.changes[0, sender] = changes
        fixed = waves.fixed_ties
        for index in few(fixed.offsets[period, sender], fixed.offsets[period, sender + 1]):
            append_tie(graph, sender, np.int64(fixed.alters[index]))  # type: ignore[arg-type]


@inlined
def _select_ties(plan: Plan, work: Work, period: int, ego: int, role: int, end: int) -> int:
    """Mark in MULTIPLICITY the ties that count (all, gained or lost); return the end of their columns."""
    options, cells, ties = work.measured_options, plan.waves.cells[period, ego], plan.waves.ties
    options.counts[rows.MULTIPLICITY, options.origin] = 0
    if role == ENDOWMENT:
        for index in few(ties.offsets[period, ego], ties.offsets[period, ego + 1]):
            alter = int(np.int64(ties.alters[index]))
            kept = cells[alter] & FIXED_TIE != 0 if cells[alter] & FIXED else has_tie(work.graph, ego, alter)
            if not kept and not cells[alter] & MISSING_AT_END:
                end = admit(options, end, alter, rows.MULTIPLICITY)
                # A tie that was only filled in is not in this graph; degrees count as they stand.
                options.counts[rows.TIE, options.column_of[alter]] = 1
        options.extent[1] = end
        return end
    end = options.origin + 1 + degree(work.measured_graph, OUT, ego)
    for column in few(options.origin + 1, end):
        gained = not cells[options.alters[column]] & (START_TIE | MISSING_AT_START)
        options.counts[rows.MULTIPLICITY, column] = role == EVALUATION or gained
    return end


@compiled
def _sum_tie_terms(plan: Plan, work: Work, statistics: np.ndarray, period: int, role: int) -> None:
    model, graph, options = plan.model, work.measured_graph, work.measured_options
    reading, table, origin, value_rows = model.measuring, options.table, options.origin, work.values.shape[0]
    values = work.measured_values[AT_START * value_rows :]
    copy_degrees(graph, values)
    for ego in few(0, work.present.size):
        end = _select_ties(plan, work, period, ego, role, find_near(options, graph, ego, reading.needs))
        copy_near_values(options, end, values, reading.alter_rows)
        for slot in few(0, model.dyadic_matrix.shape[1]):
            pairs = model.dyadic[model.dyadic_matrix[period, slot], ego]
            for column in few(origin, end):
                table[rows.FIRST_VALUE + value_rows + slot, column] = pairs[options.alters[column]]
        for number in few(0, model.variables[0].end_objective):
            term = model.terms[number]
            if term.role != role:
                continue
            target = term.table_row
            for position in few(term.first_factor, term.end_factor):
                factor = reading.factors[position]
                if factor.walk == NONE:
                    apply_term_rule(factor.rule, options, factor, values, ego, origin, whole_blocks(end))
                else:
                    for column in few(
                        origin if term.per_actor else origin + 1, origin + 1 if term.per_actor else end
                    ):
                        other = int(np.int64(options.alters[column]))
                        walk = Walk(
                            graph, plan.waves.cells[period], ego, other, factor.balance_mean, work.marks
                        )
                        table[target, column] = table[factor.source, column] * apply_walk_rule(
                            factor.walk, walk
                        )
            # A term that needs a missing value is NaN, and is left out.
            if term.per_actor:
                share = 0.0 if math.isnan(table[target, origin]) else table[target, origin]
            else:
                shares = fill(0.0)
                for column in few(origin, end, WIDTH):
                    value = load(table, target, column)
                    shares = shares + where(
                        load(options.counts, rows.MULTIPLICITY, column) * (value == value), value, 0
                    )
                share = total(shares)
            statistics[term.parameter] += -share if role == ENDOWMENT else share


@inlined
def _load_end_values(plan: Plan, work: Work, period: int) -> None:
    """Behaviours at the end, NaN unless observed at both waves; and their changes."""
    values, paired = work.measured_values, IN_BOTH_WAVES * work.values.shape[0]
    copy_rows(plan.waves.values[period], values)
    for index in few(0, plan.model.variables.size):
        variable = plan.model.variables[index]
        if variable.kind == NETWORK:
            continue
        for actor in few(0, work.present.size):
            start = values[paired + variable.row, actor]
            put_back = variable.kind == ORDINAL and plan.waves.absent_at_end[period, actor]
            end = values[variable.row, actor] = (
                start if put_back or math.isnan(start) else work.values[variable.row, actor]
            )
            change = 0.0 if math.isnan(start) else end - start
            work.changes[index, actor] = change**2 if variable.kind == CONTINUOUS else np.rint(abs(change))


@compiled
def _sum_actor_terms(plan: Plan, work: Work, statistics: np.ndarray, index: int) -> None:
    model, variable, values = plan.model, plan.model.variables[index], work.measured_values
    paired, product = IN_BOTH_WAVES * work.values.shape[0], work.scratch[0]
    end, start = values[variable.row], values[paired + variable.row]
    for number in few(variable.first_term, variable.end_objective):
        term = model.terms[number]
        # Endowment and creation compare the end with the start, for those who fell or rose.
        for version in few(0, 1 if term.role == EVALUATION else 2):
            factors, shift, level = model.measuring.factors, version * paired, start if version else end
            whole = evaluate_inputs(
                term, factors, work.measured_graph, values, product, 0, end.size, 0.0, shift
            )
            for actor in few(0, end.size):
                share = product[actor] * (1.0 if whole else level[actor] + term.ego_origin)
                change = end[actor] - start[actor]
                counts = term.role == EVALUATION or (change > 0.5 if term.role == CREATION else change < -0.5)
                if counts and not math.isnan(share + change):
                    statistics[term.parameter] += -share if version else share


@compiled
def _sum_rate_terms(plan: Plan, work: Work, statistics: np.ndarray, period: int, index: int) -> None:
    model, variable, product = plan.model, plan.model.variables[index], work.scratch[0]
    changes = work.changes[index]
    for actor in few(0, changes.size):
        statistics[variable.first_basic + period if variable.wiener == NONE else variable.wiener] += changes[
            actor
        ]
    if variable.end_objective < variable.end_rates:
        _load_start(
            plan, work.measured_graph, period, UNOBSERVED if variable.kind == NETWORK else MISSING_AT_START
        )
    for number in few(variable.end_objective, variable.end_rates):
        term, factors = model.terms[number], model.measuring.factors
        evaluate_inputs(
            term, factors, work.measured_graph, work.measured_values, product, 0, changes.size, 0.0, 0
        )
        for actor in few(0, changes.size):
            statistics[term.parameter] += changes[actor] * product[actor]


@compiled
def measure(plan: Plan, work: Work, statistics: np.ndarray, period: int) -> None:
    model = plan.model
    _load_end_values(plan, work, period)
    with_network = model.variables[0].kind == NETWORK
    if with_network:
        _load_end(plan, work, period)
        for role in (EVALUATION, CREATION, ENDOWMENT):
            wanted = False
            for number in few(0, model.variables[0].end_objective):
                wanted |= model.terms[number].role == role
            if wanted:
                if role == ENDOWMENT:
                    _load_start(plan, work.measured_graph, period, MISSING_AT_START)
                _sum_tie_terms(plan, work, statistics, period, role)
    if model.variables.size > with_network:
        _load_start(plan, work.measured_graph, period, UNOBSERVED)
    for index in few(int(with_network), model.variables.size):
        _sum_actor_terms(plan, work, statistics, index)
    for index in few(0, model.variables.size):
        _sum_rate_terms(plan, work, statistics, period, index)
