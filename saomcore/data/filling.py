"""The values from which a period starts where the observed ones are missing."""

import numpy as np
import pandas as pd

from .attributes import ActorVariable, Covariate, Ordinal
from .codes import MISSING
from .constants import constants_of, covariate_mean, dyad_totals
from .dyadic import DyadicCovariate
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


def fill_values(variable: ActorVariable | DyadicCovariate, n_waves: int) -> np.ndarray:
    missing = np.isnan(variable.values)
    if not missing.any():
        return variable.values
    if isinstance(variable, DyadicCovariate):
        # A constant covariate's missing cell contributes nothing; a changing one's is the period's mean.
        means = np.full(len(missing), constants_of(variable, n_waves).mean)
        for at, (total, count) in enumerate(map(dyad_totals, variable.values)):
            if count and len(means) > 1:
                means[at] = total / count
        return np.where(missing, means[:, None, None], variable.values)
    if isinstance(variable, Covariate):
        filled = np.where(missing, covariate_mean(variable, n_waves), variable.values)
    else:
        filled = _fill_behaviour(variable)
    if variable.imputed is None:
        return filled
    return np.where(missing & ~np.isnan(variable.imputed), variable.imputed, filled)


def _fill_behaviour(variable: ActorVariable) -> np.ndarray:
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
    return filled
