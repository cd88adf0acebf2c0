"""A network model on two or three actors, written out as a chain with a state for each network."""

from collections.abc import Mapping
from itertools import permutations, product

import numpy as np

from saomcore.ctmc.chain import Chain
from saomcore.data import Data, Network
from saomcore.model import SAOM
from saomcore.process import Process


def networks(actors: int) -> np.ndarray:
    """Every directed network on 2 or 3 actors, fewest ties first. Shape (networks, actors, actors)."""
    if actors not in (2, 3):
        raise ValueError(f"Networks can be listed for 2 or 3 actors, not {actors}.")
    patterns = sorted(product((1, 0), repeat=actors * (actors - 1)), key=sum)
    listed = np.zeros((len(patterns), actors, actors), dtype=int)
    listed[:, ~np.eye(actors, dtype=bool)] = patterns
    return listed


def network_chain(actors: int, rate: float, weights: Mapping[str, float]) -> Chain:
    """A network model as a chain on `networks(actors)`, from the engine's own choice probabilities.

    `rate` is each actor's rate of opportunities. `weights` has the weight of each structural effect, such as
    `{"density": -1, "recip": 2}`.
    """
    listed = networks(actors)
    model = SAOM([f"friends ~ {' + '.join(weights)}"], Data(friends=Network([listed[0]])))
    params = {f"friends: {name}": value for name, value in {"rate(1)": rate, **weights}.items()}
    process = Process(model, params)
    numbers = {network.tobytes(): state for state, network in enumerate(listed)}
    intensity = np.zeros((len(listed), len(listed)))
    # Actors differ only in their ties, so one actor's options, relabelled, give everybody's.
    relabellings = [np.ix_(order, order) for order in permutations(range(actors))]
    asked: set[int] = set()
    for state, network in enumerate(listed):
        if state in asked:
            continue
        asked.update(numbers[network[order].tobytes()] for order in relabellings if order[0][0] == 0)
        process.set_ties(network)
        table = process.options(0, "friends").table
        for alter, probability in zip(table["alter"], table["probability"], strict=True):
            if alter in range(1, actors):
                changed = network.copy()
                changed[0, int(alter)] ^= 1
                for order in relabellings:
                    jump = numbers[network[order].tobytes()], numbers[changed[order].tobytes()]
                    intensity[jump] = rate * probability
    names = [" ".join(f"{i + 1}→{j + 1}" for i, j in np.argwhere(ties)) or "no ties" for ties in listed]
    return Chain.from_intensity(intensity, names)
