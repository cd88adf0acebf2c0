"""The arrays that the engine reads (`Plan`, `Job`), works in (`Work`) and writes (`Results`)."""

from typing import Annotated, NamedTuple

import numpy as np
from numba import from_dtype

from saomcore.primitives.arrays import (
    Actors,
    Actors4,
    Counts,
    Flags,
    Flags2,
    Flags3,
    Floats,
    Floats2,
    Floats3,
    Floats4,
    Indices,
    Integers,
    Integers2,
)
from saomcore.primitives.graph import Graph

NETWORK, ORDINAL, CONTINUOUS = 0, 1, 2
EVALUATION, ENDOWMENT, CREATION = 0, 1, 2
NONE = -1

# Why the engine returned.
FINISHED, PAUSED, LOG_FULL, RESULTS_FULL, OVERFLOWED, TOO_MANY_STEPS, DIVERGED = range(7)

# The first rows of every array of actors' values. Behaviours and covariates follow, centred.
OUTDEGREE, INDEGREE, START_OUTDEGREE, START_INDEGREE, FIRST_ATTRIBUTE = range(5)

# Statistics read four versions of those rows, one after the other.
AT_END, IN_BOTH_WAVES, AT_START, IMPUTED = range(4)

# Rows of the options' counts.
(
    MULTIPLICITY,
    TIE,
    BACK,
    TWO_PATHS,
    BACK_PATHS,
    SHARED_OUT,
    SHARED_IN,
    MUTUAL_SHARED_OUT,
    MUTUAL_PATHS,
    NEWLY_CLOSED,
    ALREADY_REACHED,
    TIE_AT_START,
    CLASS_SIZE,
) = range(13)
# What a model needs is a set of bits: 1 << row for a count, ALTER_DEGREE << row for a degree, and one more.
ALTER_DEGREE, FRIENDS_INDEGREES = 1 << 16, 1 << 30

# Rows of the options' table. GATE + role is the sign with which a term of that role counts. The alters'
# values come next, and then a row for each term.
NUMBER, UTILITY, WEIGHT, MASS, GATE = range(5)
FIRST_VALUE = GATE + 3

# Entries of the options' focus.
EGO_OUT, EGO_IN, EGO_MUTUAL, FRIENDS_IN, FRIENDS_ROOT_IN = range(5)


def _record(*, indices: str = "", integers: str = "", floats: str = "", keys: str = "") -> np.dtype:
    # Indices are unsigned, so that using one needs no test for a negative.
    groups = ((indices, np.uint16), (integers, np.int64), (floats, np.float64), (keys, np.uint64))
    return np.dtype([(name, kind) for names, kind in groups for name in names.split()], align=True)


# A dependent variable. Its terms are, in order: those that differ between far alters (first_term up to
# end_far), the others that a step or a tick evaluates (up to end_drivers), the plain feedback if any (up to
# end_objective), and the rate effects (up to end_rates).
VARIABLE = _record(
    indices="kind row first_term end_far end_drivers end_objective end_rates first_basic end_tie_factors",
    integers="stream feedback wiener segments read_of_alters",
    floats="mean low high",
)
# One parameter: the product of its factors. `ego_origin` is added to ego's value in a continuous statistic.
TERM = _record(indices="parameter role first_factor end_factor table_row per_actor", floats="ego_origin")
# A factor on ties sets the table's `target` row to its `source` row times the rule, for the near alters and
# the last `far_columns` of the far ones.
FACTOR = _record(
    indices="rule own_row other_row table_row reads_level source target far_columns",
    integers="walk",
    floats="p range similarity_mean balance_mean origin",
)
MOVE = _record(integers="actor joins", floats="time")
CLOCK = _record(
    integers="events", floats="due pace budget anchor position returns", keys="waits actors choices noise"
)
CURSOR = _record(integers="tick move steps distance variable actor logged drifted", floats="time emphasis")
EVENT = _record(integers="variable actor alter change", floats="time probability")

Variables = Annotated[np.ndarray, from_dtype(VARIABLE)[::1]]
Terms = Annotated[np.ndarray, from_dtype(TERM)[::1]]
Factors = Annotated[np.ndarray, from_dtype(FACTOR)[::1]]
Moves = Annotated[np.ndarray, from_dtype(MOVE)[::1]]
Clocks = Annotated[np.ndarray, from_dtype(CLOCK)[::1]]
Cursors = Annotated[np.ndarray, from_dtype(CURSOR)[::1]]
Events = Annotated[np.ndarray, from_dtype(EVENT)[::1]]


class Lists(NamedTuple):
    """A list of alters for each period and actor."""

    offsets: Integers2
    alters: Actors


class Reading(NamedTuple):
    """How the terms are evaluated, either for a step or for the moment statistics."""

    factors: Factors
    needs: int
    alter_rows: Indices  # the values that network terms read of an alter


class Model(NamedTuple):
    variables: Variables  # the network first, if it is dependent; continuous ones last
    terms: Terms
    stepping: Reading
    measuring: Reading
    dyadic: Floats3  # matrix, ego, alter; centred, NaN where missing
    dyadic_matrix: Integers2  # period, covariate
    dyadic_imputed: Floats2
    discrete: int  # how many variables move in steps
    max_outdegree: int
    ticks: int  # updates of the continuous variables in a period
    distinct: int  # every alter is a class of its own


class Start(NamedTuple):
    """The state that each period starts from, and what may change in it."""

    ties: Lists
    values: Floats3  # period, row, actor
    present: Flags2
    held: Flags2  # variable, actor
    moves: Moves  # joining and leaving, each period's closed by one at infinity
    first_move: Integers
    direction: Integers2  # period, variable: 1 only up, -1 only down


class Waves(NamedTuple):
    """What was observed, by period."""

    cells: Flags3
    ties: Lists  # at the start, filled in
    fixed_ties: Lists  # ties that the statistics take from the data
    blocked: Lists  # structural cells to alters who can receive other ties
    sends: Flags2
    receives: Flags2
    absent_at_end: Flags2
    values: Floats3  # period, version and row, actor
    any_fixed: int


class Plan(NamedTuple):
    model: Model
    start: Start
    waves: Waves


class Options(NamedTuple):
    """An ego's options as the columns of a table.

    Column `origin` is "no change". Near alters follow it, one each. Before it lie the far alters, a column
    for each class with equal values. Column 0 stands for those who cannot be chosen.
    """

    table: Floats2
    counts: Counts
    reached: Actors  # the alters at the end of some paths, with repeats
    reached_rows: Flags  # the count that each of those paths adds to
    alters: Actors  # by column
    column_of: Indices  # by actor: the near column, or 0
    class_of: Indices  # by actor: the far column
    focus: Floats  # what is the same for all options
    extent: Integers  # the first far column in use, and the end of the near ones
    origin: int


class Rates(NamedTuple):
    clocks: Clocks
    tree: Floats2  # variable, node: the actors' relative rates as the leaves of a tree of sums
    since: Floats2  # when each actor's rate was last accounted for in the scores


class Work(NamedTuple):
    """One thread's state."""

    cursor: Cursors
    graph: Graph
    values: Floats2
    present: Flags
    options: Options
    rates: Rates
    inputs: Floats2  # term, actor
    weights: Floats  # by term
    tallies: Floats2  # term, lane: scores of the choices
    controls: Floats  # by parameter
    noise: Floats3  # variable, (sum, its variance), actor
    scratch: Floats2
    measured_graph: Graph
    measured_values: Floats2
    measured_options: Options
    changes: Floats2  # variable, actor
    marks: Flags


class Job(NamedTuple):
    theta: Floats2  # one row for all runs, or one each
    stops: Floats  # the times at which to keep the state; the last ends the period
    step_limit: int = 0
    seed: int = 0
    first_run: int = 0
    first_period: int = 0
    condition: int = NONE  # the variable whose distance ends a period
    distances: Integers = np.zeros(0, np.int64)
    load: int = 1  # take the state from the plan's start
    restart: int = 1  # set the time to 0
    pause_after: int = NONE  # this many steps; 0 pauses just before the next
    inspect: int = 0  # take no step; list the options of `actor` in `variable`, if they are given
    variable: int = NONE  # given in place of drawn
    actor: int = NONE
    choice: int = NONE  # an alter; for a behaviour 0 (stay), 1 (down) or 2 (up)


class Results(NamedTuple):
    """Arrays of length zero are not wanted."""

    status: Integers  # run
    durations: Floats2  # run, period
    scores: Floats3  # run, period, parameter
    statistics: Floats3
    controls: Floats3  # wanted with the statistics
    tie_counts: Integers2  # run, period and stop
    ties: Actors4  # run, period and stop, (sender, receiver), tie
    values: Floats4  # run, period and stop, behaviour, actor
    log: Events
    drift: Floats3  # tick, continuous variable, actor
    listing: Integers  # by alter: the column of that option, or NONE
