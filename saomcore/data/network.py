"""A directed network observed at one or more waves."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from .base import Variable, optional_number
from .codes import MISSING, is_tie, make_coding, write_edges, write_matrix
from .ids import Ids, as_ids, positions
from .waves import EdgeList, common_size, find_roster, wave_list, with_ids


class Network(Variable):
    """A directed network, one wave after another.

    Parameters
    ----------
    waves : list, or array (waves, n, n)
        Dense arrays, DataFrames, SciPy sparse matrices or NetworkX graphs. NaN is missing.
    actors : list, optional
        The ids. Waves that carry ids of their own are matched to them.
    tie, no_tie, missing, absent, forced : numbers
        The codes for a tie, no tie, a missing cell, a structural zero and a structural one.
    balance_mean : float, optional
        The constant of the balance effect, if it is not to come from the data.

    Attributes
    ----------
    codes : int8 array (waves, n, n)
        0, 1, STRUCTURAL_ZERO, STRUCTURAL_ONE or MISSING, with a diagonal of 0.
    """

    codes: np.ndarray
    balance_mean: float | None
    # Edge lists leave out isolates, so other variables may add actors.
    _open_roster: bool
    _ordered: bool

    def __init__(
        self,
        waves: Any,
        *,
        actors: Iterable[Any] | None = None,
        tie: Iterable[float] | float = (1,),
        no_tie: Iterable[float] | float = (0,),
        missing: Iterable[float] | float = (),
        absent: Iterable[float] | float = (10,),
        forced: Iterable[float] | float = (11,),
        balance_mean: float | None = None,
    ) -> None:
        coding = make_coding(tie=tie, no_tie=no_tie, missing=missing, absent=absent, forced=forced)
        labelled = [with_ids(wave, number) for number, wave in enumerate(wave_list(waves), 1)]
        given = None if actors is None else as_ids(actors)
        ids, ordered = (given, True) if given is not None else find_roster(labelled)
        size = common_size(labelled, ids)
        codes = np.zeros((len(labelled), size, size), dtype=np.int8)
        self_ties = 0
        for number, (out, (own, wave)) in enumerate(zip(codes, labelled, strict=True), 1):
            if isinstance(wave, EdgeList):
                write_edges(out, wave, ids or (), coding, number)
            else:
                write_matrix(out, wave, own or ids, coding, number)
                if ids and own and own != ids:
                    order = positions(ids, own, "`actors`" if given else "the other waves", f"wave {number}")
                    out[:] = out[np.ix_(order, order)]
            self_ties += int(is_tie(out.diagonal()).sum())
            np.fill_diagonal(out, 0)
        dropped = "1 self-tie was" if self_ties == 1 else f"{self_ties:,} self-ties were"
        self._set(
            codes=codes,
            actors=ids,
            balance_mean=optional_number(balance_mean, "balance_mean"),
            notes=(f"{dropped} dropped.",) if self_ties else (),
            _open_roster=given is None and all(isinstance(wave, EdgeList) for _, wave in labelled),
            _ordered=ordered,
        )

    @property
    def n_actors(self) -> int:
        return self.codes.shape[1]

    @property
    def n_waves(self) -> int:
        return self.codes.shape[0]

    def with_values(self, new: Any) -> Self:
        """The same actors and options with other waves, coded as `codes` is."""
        return self._same_actors(
            type(self)(new, actors=self.actors, missing=MISSING, balance_mean=self.balance_mean)
        )

    def _take_actors(self, rows: np.ndarray, actors: Ids) -> Self:
        """A row of -1 is a new actor without ties."""
        codes = np.empty((self.n_waves, len(rows), len(rows)), dtype=np.int8)
        for out, wave in zip(codes, self.codes, strict=True):
            out[:] = wave[np.ix_(rows, rows)]
        codes[:, rows < 0, :] = codes[:, :, rows < 0] = 0
        return self._with(codes=codes, actors=actors)

    def _take_waves(self, waves: list[int], n_waves: int) -> Self:
        return self._with(codes=self.codes[waves])

    def __repr__(self) -> str:
        return f"Network({self.n_actors} actors, {self.n_waves} waves)"
