"""Where to draw each actor: one layout for all the waves or states of a network."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from saomcore.data import Data
from saomcore.data.codes import is_tie, pairs_of
from saomcore.simulate.state import State

_MOST_FOR_ALL_PAIRS = 300
_PIVOTS = 40


def graph_layout(networks: Data | State | Iterable[State | np.ndarray]) -> np.ndarray:
    """Positions, (actors, 2) from -1 to 1, that suit all the networks given. The same input gives the same.

    Takes a study, a `State`, or several states or adjacency matrices. Actors lie nearer the more often they
    are tied, nobody lies on top of another, and isolates stay beside the rest.
    """
    weights = _tie_counts(networks)
    actors = weights.shape[0]
    noise = np.random.default_rng(0).normal(size=(actors, 2))
    if not weights.nnz:
        angles = np.pi / 2 - np.pi * (2 * np.arange(actors) - 1) / actors
        circle = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
        return _filling(circle) if actors <= 16 else _evened(noise)
    lengths = weights.power(-0.4)
    points = _filling(_from_pivots(lengths)) + 0.01 * noise
    if actors <= _MOST_FOR_ALL_PAIRS:
        points = _filling(_least_stress(points, _distances(lengths, np.arange(actors))))
    else:
        totals = weights.sum(axis=1)[:, np.newaxis] + 0.5
        for _ in range(12):
            points = _evened(points)
            for _ in range(4):
                points = (weights @ points + 0.5 * points) / totals
    # Half-way to an even spread keeps groups apart, and leaves no corner empty for the sake of an outlier.
    return _filling(_parted(0.55 * points + 0.45 * _evened(points), 1.25 / np.sqrt(actors)))


def _tie_counts(networks: Data | State | Iterable[State | np.ndarray]) -> sparse.csr_array:
    """How often each pair is tied, in either direction."""
    if isinstance(networks, Data):
        waves = [wave for name in networks.networks for wave in networks.tie_codes(name)]
        networks = waves or [State(np.empty((0, 2), int), {}, np.ones(networks.n_actors, bool))]
    sizes, pairs = set(), []
    for one in [networks] if isinstance(networks, State) else networks:
        if isinstance(one, State):
            sizes.add(one.present.size)
            pairs.append(one.ties)
            continue
        matrix = np.asarray(one)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            raise ValueError(f"Give a list of states or square matrices, but one has shape {matrix.shape}.")
        sizes.add(len(matrix))
        pairs.append(pairs_of(is_tie(matrix)))
    if len(sizes) != 1:
        raise ValueError(f"A layout needs networks on the same actors, but the sizes are {sorted(sizes)}.")
    ties = np.concatenate(pairs).astype(np.int32)
    ties = ties[ties[:, 0] != ties[:, 1]]
    counts = sparse.csr_array((np.ones(len(ties)), tuple(ties.T)), shape=(sizes.pop(),) * 2)
    return counts + counts.T


def _distances(lengths: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    """Path lengths, with those who cannot be reached put a little further than most who can."""
    from scipy.sparse.csgraph import dijkstra

    distances = dijkstra(lengths, indices=sources)
    reached = distances[np.isfinite(distances) & (distances > 0)]
    return np.where(np.isfinite(distances), distances, np.quantile(reached, 0.75) + 0.5)


def _from_pivots(lengths: sparse.csr_array) -> np.ndarray:
    """Classical scaling on the distances to a few actors (Brandes and Pich, 2007)."""
    tied = np.flatnonzero(np.diff(lengths.indptr))
    squares = _distances(lengths, np.random.default_rng(0).permutation(tied)[:_PIVOTS]).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    # Projecting fixed directions settles the signs and ties that the decomposition leaves open.
    directions = np.random.default_rng(0).normal(size=(squares.shape[1], 2))
    for _ in range(30):
        directions = np.linalg.qr(squares.T @ (squares @ directions) + 1e-6 * directions)[0]
    return squares @ directions


def _least_stress(points: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Stress majorisation (Gansner, Koren and North, 2005)."""
    weights = 1 / (distances + np.diag(np.full(len(points), np.inf))) ** 2
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / len(points))
    pulls = weights * distances
    for _ in range(80):
        x, y = points.T
        shares = pulls / np.sqrt(np.subtract.outer(x, x) ** 2 + np.subtract.outer(y, y) ** 2 + 1e-12)
        points = solver @ (shares.sum(axis=1, keepdims=True) * points - shares @ points)
    return points


def _evened(points: np.ndarray) -> np.ndarray:
    """The points spread evenly over the square, by halving it across and down in turn."""
    low, high = np.full(points.shape, -1.0), np.full(points.shape, 1.0)
    cell, everyone = np.zeros(len(points), int), np.arange(len(points))
    for level in range(int(np.ceil(np.log2(len(points))))):
        axis, counts = level % 2, np.bincount(cell)
        rank = np.empty_like(cell)
        rank[np.lexsort((points[:, axis], cell))] = everyone
        rank -= (np.cumsum(counts) - counts)[cell]
        half = counts[cell] // 2
        cut = low[:, axis] + (high - low)[:, axis] * half / counts[cell]
        above = rank >= half
        low[above, axis], high[~above, axis] = cut[above], cut[~above]
        cell = 2 * cell + above
    return (low + high) / 2


def _parted(points: np.ndarray, gap: float) -> np.ndarray:
    """Push apart the points that lie closer than `gap`."""
    from scipy.spatial import KDTree

    for _ in range(40):
        first, second = KDTree(points).query_pairs(gap, output_type="ndarray").T
        between = points[first] - points[second]
        push = between * (gap / np.linalg.norm(between, axis=1, keepdims=True).clip(1e-9) - 1) / 2
        np.add.at(points, first, push)
        np.subtract.at(points, second, push)
    return points


def _filling(points: np.ndarray) -> np.ndarray:
    middle = (points.max(axis=0) + points.min(axis=0)) / 2
    return (2 * (points - middle) / np.ptp(points, axis=0).clip(1e-9)).clip(-1, 1)
