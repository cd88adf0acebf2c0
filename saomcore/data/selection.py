"""From the user's choice of actors and waves to their positions."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from .attributes import Covariate
from .ids import Ids, as_ids, places_among


def wave_positions(waves: Iterable[int], n_waves: int) -> list[int]:
    waves = list(waves) if isinstance(waves, Iterable) else [waves]
    known = all(wave in range(1, n_waves + 1) for wave in waves)
    if not waves or not known or any(later <= earlier for earlier, later in pairwise(waves)):
        raise ValueError(f"Select waves from 1 to {n_waves}, in rising order, not {waves}.")
    return [int(wave) - 1 for wave in waves]


def actor_positions(actors: Iterable[Any], roster: Ids) -> np.ndarray:
    chosen = actors if isinstance(actors, str) else list(actors)
    if chosen and all(isinstance(item, bool | np.bool_) for item in chosen):
        mask = actors if isinstance(actors, pd.Series) else chosen
        rows = np.flatnonzero(Covariate(mask, actors=roster).values)
    else:
        rows = places_among(as_ids(chosen), roster)
    if len(rows) < 2:
        raise ValueError(f"Select at least two actors, not {len(rows)}.")
    return rows
