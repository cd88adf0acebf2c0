"""The alters near an ego: those with a tie either way, or with a shared partner that some term counts."""

import math

import numpy as np

from saomcore.engine import layout as rows
from saomcore.engine.layout import Options
from saomcore.primitives.graph import IN, MUTUAL, OUT, Graph, degree, has_tie, neighbour
from saomcore.primitives.jit import inlined
from saomcore.primitives.lanes import WIDTH, gather, store
from saomcore.primitives.loops import few


@inlined
def whole_blocks(column: int) -> int:
    return (column + WIDTH - 1) & -WIDTH


@inlined
def forget_near(options: Options) -> None:
    for column in few(options.origin, options.extent[1], WIDTH):
        for offset in range(WIDTH):
            options.column_of[options.alters[column + offset]] = 0
        for row in range(rows.MULTIPLICITY, rows.CLASS_SIZE):
            store(options.counts, row, column, 0.0)
    options.extent[1] = options.origin


@inlined
def admit(options: Options, end: int, alter: int, row: int) -> int:
    """Add 1 to an alter's count, giving it a column if it has none; return the new end of the columns."""
    known = np.int64(options.column_of[alter])
    column = end if known == 0 else known
    options.column_of[alter] = column
    options.alters[np.uint32(end)] = alter
    options.counts[row, np.uint32(column)] += 1
    return end + (known == 0)


@inlined
def _count(options: Options, row: int, alter: int) -> int:
    """Zero for an alter who is not near, because column 0 is never counted in."""
    return options.counts[row, options.column_of[alter]]


@inlined
def _reach(options: Options, filled: int, graph: Graph, direction: int, actor: int, row: int) -> int:
    """List an actor's neighbours as reached by a path that counts in `row`; return the list's new length.

    A whole block is copied whatever the degree, which spares the processor from guessing that.
    """
    count = degree(graph, direction, actor)
    for first in few(0, max(count, 1), WIDTH):
        for offset in range(WIDTH):
            options.reached[np.uint32(filled) + first + offset] = graph.lists[
                direction, actor, first + offset
            ]
        for offset in range(WIDTH):
            options.reached_rows[np.uint32(filled) + first + offset] = row
    return filled + count


@inlined
def _count_paths(options: Options, end: int, graph: Graph, ego: int, needs: int) -> int:
    """Ego's ties either way, and the paths of two steps. Ego's own ties get the first columns."""
    filled = _reach(options, 0, graph, OUT, ego, rows.TIE)
    filled = _reach(options, filled, graph, IN, ego, rows.BACK)
    if needs & (1 << rows.TWO_PATHS | 1 << rows.SHARED_OUT | 1 << rows.MUTUAL_SHARED_OUT):
        for position in few(0, degree(graph, OUT, ego)):
            friend = neighbour(graph, OUT, ego, position)
            if needs & (1 << rows.TWO_PATHS):
                filled = _reach(options, filled, graph, OUT, friend, rows.TWO_PATHS)
            if needs & (1 << rows.SHARED_OUT):
                filled = _reach(options, filled, graph, IN, friend, rows.SHARED_OUT)
            if needs & (1 << rows.MUTUAL_SHARED_OUT):
                longer = _reach(options, filled, graph, IN, friend, rows.MUTUAL_SHARED_OUT)
                filled = longer if has_tie(graph, friend, ego) else filled
    if needs & (1 << rows.SHARED_IN | 1 << rows.BACK_PATHS):
        for position in few(0, degree(graph, IN, ego)):
            admirer = neighbour(graph, IN, ego, position)
            if needs & (1 << rows.SHARED_IN):
                filled = _reach(options, filled, graph, OUT, admirer, rows.SHARED_IN)
            if needs & (1 << rows.BACK_PATHS):
                filled = _reach(options, filled, graph, IN, admirer, rows.BACK_PATHS)
    for index in few(0, filled):
        end = admit(options, end, options.reached[index], options.reached_rows[index])
    return end


@inlined
def _count_mutual_paths(options: Options, end: int, graph: Graph, ego: int) -> int:
    for position in few(0, degree(graph, OUT, ego)):
        friend = neighbour(graph, OUT, ego, position)
        named = naming = 0
        if _count(options, rows.BACK, friend):
            while named < degree(graph, OUT, friend) and naming < degree(graph, IN, friend):
                one, other = neighbour(graph, OUT, friend, named), neighbour(graph, IN, friend, naming)
                if one == other:
                    end = admit(options, end, one, rows.MUTUAL_PATHS)
                named += one <= other
                naming += other <= one
    return end


@inlined
def _count_reach(options: Options, end: int, graph: Graph, needs: int) -> int:
    """The counts that ask whether ego would reach a third actor without the tie in question."""
    for column in few(options.origin + 1, end):
        third = int(np.int64(options.alters[column]))
        named, paths = options.counts[rows.TIE, column], options.counts[rows.TWO_PATHS, column]
        closing = needs & (1 << rows.NEWLY_CLOSED) != 0 and named > 0 and paths <= 1
        reaching = needs & (1 << rows.ALREADY_REACHED) != 0 and named + paths > 0
        if closing or reaching:
            for position in few(0, degree(graph, IN, third)):
                alter = neighbour(graph, IN, third, position)
                other_paths = paths - _count(options, rows.TIE, alter)
                if closing and other_paths == 0:
                    end = admit(options, end, alter, rows.NEWLY_CLOSED)
                if reaching and named + other_paths > 0:
                    end = admit(options, end, alter, rows.ALREADY_REACHED)
    return end


@inlined
def _focus_on(options: Options, graph: Graph, ego: int, needs: int) -> None:
    focus = options.focus
    focus[rows.EGO_OUT], focus[rows.EGO_IN] = degree(graph, OUT, ego), degree(graph, IN, ego)
    focus[rows.EGO_MUTUAL] = degree(graph, MUTUAL, ego)
    if needs & rows.FRIENDS_INDEGREES:
        friends_in = friends_root_in = 0.0
        for position in few(0, degree(graph, OUT, ego)):
            indegree = degree(graph, IN, neighbour(graph, OUT, ego, position))
            friends_in += indegree
            friends_root_in += math.sqrt(indegree)
        focus[rows.FRIENDS_IN], focus[rows.FRIENDS_ROOT_IN] = friends_in, friends_root_in


@inlined
def find_near(options: Options, graph: Graph, ego: int, needs: int) -> int:
    """Give ego and its near alters columns that hold their counts; return the end of those columns."""
    forget_near(options)
    _focus_on(options, graph, ego, needs)
    end = admit(options, options.origin, ego, rows.MULTIPLICITY)
    end = _count_paths(options, end, graph, ego, needs)
    if needs & (1 << rows.MUTUAL_PATHS):
        end = _count_mutual_paths(options, end, graph, ego)
    if needs & (1 << rows.NEWLY_CLOSED | 1 << rows.ALREADY_REACHED):
        end = _count_reach(options, end, graph, needs)
    options.extent[1] = end
    return end


@inlined
def copy_near_values(options: Options, end: int, values: np.ndarray, read: np.ndarray) -> None:
    """Whole blocks are copied; past `end` they hold some actor's values, which count for nothing."""
    for slot in few(0, read.size):
        for column in few(options.origin, end, WIDTH):
            alters = gather(values[read[slot]], options.alters[column:])
            store(options.table, rows.FIRST_VALUE + read[slot], column, alters)
