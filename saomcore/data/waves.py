"""The forms in which a wave of a network may be given, and the actors that the waves name."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..errors import with_hint
from .base import as_numbers, check_size
from .ids import Ids, as_ids, listing, mismatch, square_ids


@dataclass(frozen=True)
class EdgeList:
    """One wave as pairs of positions in `nodes`. Pairs that are not listed have no tie.

    Without `values` every pair is a tie. `ordered` says that `nodes` is a roster in a meaningful order,
    rather than the ids in the order in which they happened to turn up.
    """

    nodes: Ids
    senders: np.ndarray
    receivers: np.ndarray
    values: np.ndarray | None = None
    ordered: bool = False

    @classmethod
    def from_graph(cls, graph: Any) -> Self:
        place = {node: at for at, node in enumerate(graph)}
        edges = list(graph.edges(data="weight"))
        if not graph.is_directed():
            edges += [(receiver, sender, weight) for sender, receiver, weight in edges]
        weighted = any(weight is not None for _, _, weight in edges)
        weights = [1 if weight is None else weight for _, _, weight in edges]
        return cls(
            as_ids(graph),
            np.array([place[edge[0]] for edge in edges], dtype=np.intp),
            np.array([place[edge[1]] for edge in edges], dtype=np.intp),
            as_numbers(weights, "the edge weights") if weighted else None,
            ordered=True,
        )


def is_sparse(value: object) -> bool:
    # Whoever holds a sparse matrix has imported the module; nobody else should pay for it.
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)


def is_graph(value: object) -> bool:
    return "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph)


def wave_list(waves: Any) -> Sequence[Any]:
    if isinstance(waves, pd.DataFrame | EdgeList) or is_graph(waves) or is_sparse(waves):
        return [waves]
    if isinstance(waves, np.ndarray) and waves.ndim == 2:
        return [waves]
    if isinstance(waves, np.ndarray) and waves.ndim == 3 and waves.shape[1] != waves.shape[2]:
        raise ValueError(f"A network array must be waves x actors x actors, but its shape is {waves.shape}.")
    if isinstance(waves, str | dict) or not isinstance(waves, Iterable):
        raise ValueError("A network is a list with a matrix or graph per wave. For files, use read_network.")
    waves = list(waves)
    if not waves:
        raise ValueError("A network needs at least one wave.")
    check_size(waves=len(waves))
    return waves


def with_ids(wave: Any, number: int) -> tuple[Ids | None, Any]:
    if is_graph(wave):
        wave = EdgeList.from_graph(wave)
    if isinstance(wave, EdgeList):
        return wave.nodes, wave
    if isinstance(wave, str):
        raise ValueError(f"Wave {number} is text, not a matrix or graph. For files, use read_network.")
    if not hasattr(wave, "shape"):
        wave = as_numbers(wave, f"wave {number}")
    if len(wave.shape) != 2 or wave.shape[0] != wave.shape[1]:
        raise ValueError(f"Wave {number} must be a square matrix, but its shape is {wave.shape}.")
    check_size(actors=wave.shape[0])
    return square_ids(wave, f"wave {number}") if isinstance(wave, pd.DataFrame) else (None, wave)


def find_roster(labelled: list[tuple[Ids | None, Any]]) -> tuple[Ids | None, bool]:
    """The actors that the waves themselves name, and whether their order means something."""
    named = [ids for ids, wave in labelled if ids is not None and not isinstance(wave, EdgeList)]
    lists = [wave for _, wave in labelled if isinstance(wave, EdgeList)]
    bare = [number for number, (ids, _) in enumerate(labelled, 1) if ids is None]
    if named:
        ids, ordered = named[0], all(other == named[0] for other in named)
    elif not lists:
        return None, True
    else:
        ids = tuple(dict.fromkeys(node for wave in lists for node in wave.nodes))
        ordered = all(wave.ordered and wave.nodes == ids for wave in lists)
        _refuse_respelt(ids, lists)
        if all(name.isdecimal() for name in ids):
            numbers = sorted(map(int, ids))
            counted = numbers in (list(range(len(ids))), list(range(1, len(ids) + 1)))
            if counted or not ordered:
                ids, ordered = tuple(sorted(ids, key=int)), counted
    if bare and not ordered:
        raise with_hint(
            f"Wave {bare[0]} has no actor ids, and the other waves do not fix one order of actors. "
            "Give it ids.",
            "or pass `actors`",
        )
    return ids, ordered or bool(named)


def _refuse_respelt(ids: Ids, lists: list[EdgeList]) -> None:
    """Edge lists take any id as a new actor, so 'a' beside 'A' would pass unnoticed."""
    spellings: dict[str, list[str]] = {}
    for name in ids:
        spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().strip(".,;"), []).append(name)
    rosters = [set(wave.nodes) for wave in lists if wave.ordered]
    clashes = [
        name
        for names in spellings.values()
        if len(names) > 1 and not any(roster.issuperset(names) for roster in rosters)
        for name in names
    ]
    if clashes:
        raise with_hint(
            f"These actor ids differ only in capitals or punctuation: {listing(clashes)}. "
            "Spell each in one way.",
            "pass `actors` if they are different people",
        )


def common_size(labelled: list[tuple[Ids | None, Any]], ids: Ids | None) -> int:
    shapes = {n: wave.shape for n, (_, wave) in enumerate(labelled, 1) if not isinstance(wave, EdgeList)}
    if len(set(shapes.values())) > 1:
        found = ", ".join(f"wave {number} is {rows} x {rows}" for number, (rows, _) in shapes.items())
        odd = {name for own, _ in labelled if own and ids for name in set(own) ^ set(ids)}
        raise ValueError(
            f"The waves differ in size: {found}. "
            + (f"Not in every wave: {listing(sorted(odd))}. " if odd else "")
            + "Give every wave all actors, with 10 in the row and column of those who are absent."
        )
    size = next(iter(shapes.values()))[0] if shapes else len(ids or ())
    if ids is not None and len(ids) != size:
        own = next((own for own, wave in labelled if own and not isinstance(wave, EdgeList)), None)
        if own:
            raise mismatch(ids, own, "`actors`", "the network")
        raise ValueError(f"There are {len(ids)} actor ids for matrices of {size} x {size}.")
    check_size(actors=size)
    if size < 2:
        raise ValueError(f"A network needs at least two actors, but this one has {size}.")
    return size
