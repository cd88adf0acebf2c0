"""Covariates of pairs of actors."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from .base import Variable, as_numbers, check_size, kept_columns, optional_number
from .ids import Ids, as_ids, positions, square_ids
from .waves import is_sparse


class DyadicCovariate(Variable):
    """One n x n matrix if constant, else a list with one per wave or per period.

    `values` is float64 (matrices, n, n), with NaN for missing and a diagonal of 0.
    """

    values: np.ndarray
    centre: bool
    mean: float | None

    def __init__(
        self,
        values: Any,
        *,
        actors: Iterable[Any] | None = None,
        centre: bool = True,
        mean: float | None = None,
    ) -> None:
        matrices = _matrices(values)
        labelled = [
            square_ids(matrix, f"matrix {number}") if isinstance(matrix, pd.DataFrame) else (None, matrix)
            for number, matrix in enumerate(matrices, 1)
        ]
        ids = as_ids(actors) if actors is not None else next((own for own, _ in labelled if own), None)
        stack = np.empty((len(matrices), *matrices[0].shape))
        for number, (out, (own, matrix)) in enumerate(zip(stack, labelled, strict=True), 1):
            out[:] = as_numbers(matrix.toarray() if is_sparse(matrix) else matrix, f"matrix {number}")
            np.fill_diagonal(out, 0)
            for row, column in np.argwhere(np.isinf(out))[:1]:
                raise ValueError(
                    f"Row {row + 1}, column {column + 1} of matrix {number} is infinite. Use NaN for missing."
                )
            if ids and own and own != ids:
                order = positions(ids, own, "the covariate", f"its matrix {number}")
                out[:] = out[np.ix_(order, order)]
        if ids is not None and len(ids) != stack.shape[1]:
            raise ValueError(f"There are {len(ids)} actor ids for a matrix of shape {stack.shape[1:]}.")
        self._set(values=stack, actors=ids, centre=bool(centre), mean=optional_number(mean, "mean"))

    @property
    def n_actors(self) -> int:
        return self.values.shape[1]

    def with_values(self, new: Any) -> Self:
        return self._same_actors(type(self)(new, actors=self.actors, centre=self.centre, mean=self.mean))

    def _take_actors(self, rows: np.ndarray, actors: Ids) -> Self:
        return self._with(values=self.values[np.ix_(np.arange(len(self.values)), rows, rows)], actors=actors)

    def _take_waves(self, waves: list[int], n_waves: int) -> Self:
        return self._with(values=self.values[kept_columns(len(self.values), waves, n_waves)])

    def __repr__(self) -> str:
        return f"DyadicCovariate({self.n_actors} actors, {len(self.values)} matrices)"


def _matrices(values: Any) -> list[Any]:
    if isinstance(values, list | tuple) and values and all(len(getattr(v, "shape", ())) == 2 for v in values):
        matrices = list(values)
    else:
        array = values if hasattr(values, "shape") else as_numbers(values, "the dyadic covariate")
        matrices = list(array) if len(array.shape) == 3 else [array]
    shapes = list(dict.fromkeys(matrix.shape for matrix in matrices))
    if len(shapes) != 1 or len(shapes[0]) != 2 or shapes[0][0] != shapes[0][1]:
        found = ", ".join(map(str, shapes)) or "none"
        raise ValueError(f"A dyadic covariate needs square matrices of one size, but the shapes are {found}.")
    check_size(actors=shapes[0][0], waves=len(matrices))
    return matrices
