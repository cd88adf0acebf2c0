"""A directed network as neighbour lists.

The lists are kept sorted, so what happens next depends on the network and not on how it came about. They
are handled in whole blocks, because a processor cannot guess where a loop over a degree will end.
"""

from typing import NamedTuple

import numpy as np

from saomcore.primitives.arrays import Actors3, Degrees, Flags
from saomcore.primitives.jit import inlined
from saomcore.primitives.lanes import WIDTH
from saomcore.primitives.loops import few

OUT, IN, MUTUAL = 0, 1, 2
# Sorts after every actor.
_LAST = 0xFFFF

# What a period's two waves say about a cell.
START_TIE, MISSING_AT_START, MISSING_AT_END, FIXED_AT_START, FIXED_AT_END, FIXED_TIE = 1, 2, 4, 8, 16, 32
UNOBSERVED = MISSING_AT_START | MISSING_AT_END
FIXED = FIXED_AT_START | FIXED_AT_END


class Graph(NamedTuple):
    lists: Actors3  # OUT or IN, actor, position
    degrees: Degrees  # OUT, IN or MUTUAL, actor
    overflowed: Flags  # a list was too short for a tie: the run must be repeated with longer ones


def empty_graph(actors: int, capacity: int) -> Graph:
    """The lists hold whole blocks, so that they can be read a block at a time."""
    lists = np.zeros((2, actors, -(-capacity // WIDTH) * WIDTH), np.uint16)
    return Graph(lists, np.zeros((3, actors), np.uint16), np.zeros(1, np.uint8))


@inlined
def degree(graph: Graph, direction: int, actor: int) -> int:
    return np.int64(graph.degrees[direction, actor])  # type: ignore[return-value]


@inlined
def neighbour(graph: Graph, direction: int, actor: int, position: int) -> int:
    return np.int64(graph.lists[direction, actor, position])  # type: ignore[return-value]


@inlined
def has_tie(graph: Graph, sender: int, receiver: int) -> bool:
    found, count = False, degree(graph, OUT, sender)
    for first in few(0, max(count, 1), WIDTH):
        for offset in range(WIDTH):
            position = first + offset
            found |= (neighbour(graph, OUT, sender, position) == receiver) & (position < count)
    return found


@inlined
def _insert(graph: Graph, direction: int, actor: int, other: int) -> None:
    count, carried = degree(graph, direction, actor), other
    graph.degrees[direction, actor] = count + 1
    for first in few(0, count + 1, WIDTH):
        for offset in range(WIDTH):
            position = first + offset
            listed = neighbour(graph, direction, actor, position) | _LAST * (position >= count)
            graph.lists[direction, actor, position] = min(listed, carried)
            carried = max(listed, carried)


@inlined
def _remove(graph: Graph, direction: int, actor: int, other: int) -> None:
    count, kept = degree(graph, direction, actor), np.uint32(0)
    graph.degrees[direction, actor] = count - 1
    for first in few(0, count, WIDTH):
        for offset in range(WIDTH):
            listed = neighbour(graph, direction, actor, first + offset)
            graph.lists[direction, actor, kept] = listed
            kept = np.uint32(kept + (listed != other))


@inlined
def add_tie(graph: Graph, sender: int, receiver: int, returned: bool) -> None:
    """Add a tie; `returned` says whether the receiver has a tie to the sender."""
    if max(degree(graph, OUT, sender), degree(graph, IN, receiver)) == graph.lists.shape[2]:
        graph.overflowed[0] = 1
        return
    _insert(graph, OUT, sender, receiver)
    _insert(graph, IN, receiver, sender)
    graph.degrees[MUTUAL, sender] += returned
    graph.degrees[MUTUAL, receiver] += returned


@inlined
def drop_tie(graph: Graph, sender: int, receiver: int, returned: bool) -> None:
    _remove(graph, OUT, sender, receiver)
    _remove(graph, IN, receiver, sender)
    graph.degrees[MUTUAL, sender] -= returned
    graph.degrees[MUTUAL, receiver] -= returned


@inlined
def append_tie(graph: Graph, sender: int, receiver: int) -> None:
    """Add a tie while filling a cleared graph, senders in rising order."""
    add_tie(graph, sender, receiver, receiver < sender and has_tie(graph, receiver, sender))


@inlined
def clear(graph: Graph) -> None:
    graph.degrees[:] = 0
