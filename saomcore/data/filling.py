"""The values from which a period starts where the observed ones are missing."""

import numpy as np
import pandas as pd

from .attributes import ActorVariable, Ordinal
from .codes import MISSING
from .presence import Presence


def recode_absent(codes: np.ndarray, presence: Presence) -> np.ndarray:
    """Tie codes with the rows and columns of absent actors read as the presence option says."""
    codes = codes.copy()
    first = np.array([own[0][0] if own else np.inf for own in presence.intervals])
    last = np.array([own[-1][1] if own else np.inf for own in presence.intervals])
    previous = np.zeros_like(codes[0])
    for time, wave in enumerate(codes, 1):
        away = ~presence.at(time)
        before, after = time < first, time > last
        nobody = np.zeros_like(away)
        zeroed, carried, blanked = {
            1: (before, away & ~before, nobody),
            2: (before, away & ~before & ~after, after),
            3: (nobody, nobody, away),
        }[presence.option]
        np.copyto(wave, 0, where=(wave == MISSING) & (zeroed[:, None] | zeroed))
        np.copyto(wave, previous, where=(wave == MISSING) & (carried[:, None] | carried))
        wave[blanked, :] = wave[:, blanked] = MISSING
        np.fill_diagonal(wave, 0)
        np.copyto(previous, wave, where=wave != MISSING)
    return codes


def fill_ties(codes: np.ndarray) -> np.ndarray:
    """Missing cells are 0 at the first wave, and later keep the most recent code."""
    if codes.min() != MISSING:
        return codes
    filled = codes.copy()
    for at, wave in enumerate(filled):
        np.copyto(wave, filled[at - 1] if at else 0, where=wave == MISSING)
    return filled


def fill_behaviour(variable: ActorVariable) -> np.ndarray:
    """The latest earlier value, else the next later one, else the wave's mode or median."""
    values = variable.values
    filled = np.array(pd.DataFrame(values).ffill(axis=1).bfill(axis=1), order="C")
    never = np.isnan(filled[:, 0])
    for wave, column in enumerate(values.T):
        pool = values if np.isnan(column).all() else column
        pool = pool[~np.isnan(pool)]
        if isinstance(variable, Ordinal):
            levels, counts = np.unique(pool, return_counts=True)
            filled[never, wave] = levels[counts.argmax()]
        else:
            filled[never, wave] = np.median(pool)
    return with_imputed(filled, variable)


def with_imputed(filled: np.ndarray, variable: ActorVariable) -> np.ndarray:
    if variable.imputed is None:
        return filled
    return np.where(np.isnan(variable.values) & ~np.isnan(variable.imputed), variable.imputed, filled)
