"""The memory that the engine works in and writes to. It allocates none itself."""

import numpy as np

from saomcore.engine import layout as rows
from saomcore.engine.layout import Options, Plan, Rates, Results, Work
from saomcore.primitives.graph import empty_graph
from saomcore.primitives.lanes import WIDTH


def _aligned(height: int, width: int, dtype: type = np.float64) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    memory: np.ndarray = np.zeros(height * width + 64, dtype)
    first = -memory.ctypes.data % 64 // memory.itemsize
    return memory[first : first + height * width].reshape(height, width)


def _options(plan: Plan, capacity: int, *, measuring: bool) -> Options:
    _, value_rows, actors = plan.start.values.shape
    room = -(-actors // WIDTH) * WIDTH
    origin = WIDTH if measuring else WIDTH + room
    # An odd number of blocks spreads the rows over the cache.
    width = (origin + room + WIDTH) | WIDTH
    height = rows.FIRST_VALUE + value_rows + plan.model.dyadic_matrix.shape[1] + len(plan.model.terms)
    table = _aligned(height, width)
    table[rows.NUMBER] = np.arange(width)
    table[[rows.GATE, rows.GATE + rows.CREATION]] = 1.0
    reading = plan.model.measuring if measuring else plan.model.stepping
    paths = (min(reading.needs.bit_count(), 5) * (capacity + WIDTH) + 3) * (capacity + WIDTH)
    return Options(
        table=table,
        counts=_aligned(rows.CLASS_SIZE + 1, width, np.int32),
        reached=np.zeros(paths, np.uint16),
        reached_rows=np.zeros(paths, np.uint8),
        alters=np.zeros(width, np.uint16),
        column_of=np.zeros(actors, np.uint16),
        class_of=np.zeros(actors, np.uint16),
        focus=np.zeros(rows.FRIENDS_ROOT_IN + 1),
        extent=np.array([origin, origin], np.int64),
        origin=origin,
    )


def usual_capacity(plan: Plan) -> int:
    """A length of neighbour lists that few runs will outgrow."""
    ties, actors = plan.start.ties, plan.start.present.shape[1]
    outdegree = np.diff(ties.offsets).max()
    indegree = max(np.bincount(ties.alters[row[0] : row[-1]], minlength=1).max() for row in ties.offsets)
    return int(min(actors, max(32, 2 * outdegree, 2 * indegree)))


def new_work(plan: Plan, capacity: int) -> Work:
    _, value_rows, actors = plan.start.values.shape
    variables, terms = len(plan.model.variables), len(plan.model.terms)
    leaves = 1 << (actors - 1).bit_length()
    return Work(
        cursor=np.zeros(1, rows.CURSOR),
        graph=empty_graph(actors, capacity),
        values=np.zeros((value_rows, actors)),
        present=np.zeros(actors, np.uint8),
        options=_options(plan, capacity, measuring=False),
        rates=Rates(
            np.zeros(variables, rows.CLOCK), np.zeros((variables, 2 * leaves)), np.zeros((variables, actors))
        ),
        inputs=np.zeros((terms, actors)),
        weights=np.zeros(terms),
        tallies=_aligned(terms, WIDTH),
        controls=np.zeros(terms + variables * len(plan.start.values)),
        noise=np.zeros((variables, 2, actors)),
        # Normal numbers come in pairs.
        scratch=np.zeros((2, actors + actors % 2)),
        measured_graph=empty_graph(actors, capacity),
        measured_values=np.zeros((4 * value_rows, actors)),
        measured_options=_options(plan, capacity, measuring=True),
        changes=np.zeros((variables, actors)),
        marks=np.zeros(actors, np.uint8),
    )


def new_results(runs: int, periods: int, parameters: int, *, statistics: bool) -> Results:
    """Room for scores, and perhaps statistics and controls. Whoever wants states or a log adds those."""
    return Results(
        status=np.zeros(runs, np.int64),
        durations=np.zeros((runs, periods)),
        scores=np.zeros((runs, periods, parameters)),
        statistics=np.zeros((runs, periods, parameters * statistics)),
        controls=np.zeros((runs, periods, parameters * statistics)),
        tie_counts=np.zeros((runs, 0), np.int64),
        ties=np.zeros((runs, 0, 0, 0), np.uint16),
        values=np.zeros((runs, 0, 0, 0)),
        log=np.zeros(0, rows.EVENT),
        drift=np.zeros((0, 0, 0)),
        listing=np.zeros(0, np.int64),
    )
