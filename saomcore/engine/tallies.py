"""What was chosen less what was expected, summed over a period's choices: the scores, and the controls.

A control has mean zero, as a score has, and serves only to take noise out of estimation. A weight's control
is its score with later choices counting for more, since a run forgets the earlier ones. A basic rate's
control tallies the changes that concern the period's start, which decide how far from it the run ends.
"""

from typing import Any

import numpy as np

from saomcore.engine import layout as rows
from saomcore.engine.choice import DOWN, UP, Odds, term_changes
from saomcore.engine.layout import Plan, Work
from saomcore.primitives.jit import inlined
from saomcore.primitives.lanes import WIDTH, Lanes, fill, load, store, total
from saomcore.primitives.loops import few

# The choices of this many steps share one emphasis.
STEPS_BETWEEN_BANKING = 32


@inlined
def _tally(work: Work, first: int, end: int, column: int, surprise: Lanes) -> None:
    for number in few(first, end):
        tally = load(work.tallies, number, 0) + surprise * term_changes(work, number, column)
        store(work.tallies, number, 0, tally)


@inlined
def tally_choice(work: Work, variable: Any, odds: Odds, chosen: int, first: int, end: int) -> None:
    """Add each term's chosen change less its expected change. The lanes are summed when they are banked."""
    table, origin = work.options.table, work.options.origin
    scale, far_surprise = 1 / (odds.near + odds.far), fill(0.0)
    for column in few(first, end, WIDTH):
        surprise = (load(table, rows.NUMBER, column) == chosen) - scale * load(table, rows.MASS, column)
        if column < origin:
            far_surprise = far_surprise + surprise
            _tally(work, variable.first_term, variable.end_far, column, surprise)
        else:
            _tally(work, variable.first_term, variable.end_drivers, column, surprise)
    _tally(work, variable.end_far, variable.end_drivers, origin - WIDTH, far_surprise)


@inlined
def tally_first_ties(work: Work, odds: Odds, chosen: int, end: int) -> None:
    """The same for how many of ego's first ties stand. Far alters are too seldom chosen to matter."""
    options, table = work.options, work.options.table
    scale, returns = 1 / (odds.near + odds.far), fill(0.0)
    for column in few(options.origin, end, WIDTH):
        surprise = (load(table, rows.NUMBER, column) == chosen) - scale * load(table, rows.MASS, column)
        returns = returns + surprise * load(table, rows.GATE, column) * load(
            options.counts, rows.TIE_AT_START, column
        )
    work.rates.clocks[0].returns += total(returns)


@inlined
def tally_first_level(
    plan: Plan, work: Work, period: int, index: int, ego: int, odds: Odds, chosen: int
) -> None:
    """The same for the steps by which ego nears its level at the period's start."""
    row, options = plan.model.variables[index].row, work.options
    risen = work.values[row, ego] - plan.start.values[period, row, ego]
    for step, sign in ((DOWN, 1), (UP, -1)):
        column = options.origin + step
        surprise = (column == chosen) - options.table[rows.WEIGHT, column] / odds.near
        work.rates.clocks[index].returns += surprise if sign * risen > 0.5 else -surprise


@inlined
def bank_tallies(plan: Plan, work: Work, scores: np.ndarray, period: int) -> None:
    """Move the tallies to the scores and controls, with an emphasis that was set before the choices."""
    cursor = work.cursor[0]
    for number in few(0, work.weights.size):
        parameter, amount = plan.model.terms[number].parameter, total(load(work.tallies, number, 0))
        store(work.tallies, number, 0, 0.0)
        scores[parameter] += amount
        work.controls[parameter] += cursor.emphasis * amount
    for index in few(0, plan.model.discrete):
        clock = work.rates.clocks[index]
        work.controls[plan.model.variables[index].first_basic + period] += cursor.emphasis * clock.returns
        clock.returns = 0.0
    cursor.emphasis = (1 + 2 * cursor.time) ** 2
