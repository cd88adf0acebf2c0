"""The regression of the statistics on the scores and the controls, which takes noise out of estimation.

Scores and controls have mean zero, so what they predict of a mean statistic is noise. Those of different
blocks are uncorrelated, so what one block predicts is noise in the derivatives by another.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from saomcore.estimate.algebra import products, standardised
from saomcore.estimate.space import Sample, Space

# Controls that are constant, or that repeat a score, would make the equations singular.
_RIDGE = 1e-9


@dataclass(frozen=True, eq=False)
class Regression:
    """Each period has its own, since periods are independent.

    Attributes
    ----------
    response : (periods, statistics, predictors) covariances
    gram : (periods, predictors, predictors) covariances
    runs : how many runs these rest on
    """

    space: Space
    response: np.ndarray
    gram: np.ndarray
    runs: float

    @classmethod
    def of(cls, space: Space, centred: Sample) -> Self:
        periods, size = range(centred.predictors.shape[1]), len(space.free)
        both = [np.hstack([centred.deviations[:, m], centred.predictors[:, m]]) for m in periods]
        covariances = np.array([products(own, own[:, size:]) for own in both]) / len(centred)
        return cls(space, covariances[:, :size], covariances[:, size:], len(centred))

    @classmethod
    def pooled(cls, parts: list[Self], shares: np.ndarray) -> Self:
        return cls(
            parts[0].space,
            np.einsum("b,b...->...", shares, [part.response for part in parts]),
            np.einsum("b,b...->...", shares, [part.gram for part in parts]),
            # The number of equally weighted runs that would say as much.
            float(1 / (shares**2 / [part.runs for part in parts]).sum()),
        )

    @cached_property
    def slopes(self) -> np.ndarray:
        """(periods, statistics, predictors), shrunk by as much as few runs would overfit."""
        slopes = np.empty_like(self.response)
        for own, response, gram in zip(slopes, self.response, self.gram, strict=True):
            correlations, units = standardised(gram)
            ridge = _RIDGE * np.eye(len(gram))
            trust = max(1 - np.count_nonzero(np.diag(gram)) / self.runs, 0)
            own[:] = trust * np.linalg.solve(correlations + ridge, (response / units).T).T / units
        return np.tile(self.space.can_affect, 2) * slopes

    @cached_property
    def jacobian(self) -> np.ndarray:
        """Of the expected statistics (rows): their covariance with the scores, less other blocks' noise."""
        size, blocks = len(self.space.free), self.space.predictor_blocks
        across = (self.gram * (blocks != blocks[:, np.newaxis]))[..., :size]
        noise = np.einsum("mkq,mql->kl", self.slopes, across)
        return self.space.can_affect * (self.response[..., :size].sum(axis=0) - noise)

    @cached_property
    def information(self) -> np.ndarray:
        """The covariance of the scores."""
        size = len(self.space.free)
        return self.gram[:, :size, :size].sum(axis=0)

    @cached_property
    def explained(self) -> np.ndarray:
        """The part of the statistics' covariance that is predicted."""
        return np.einsum("mkq,mlq->kl", self.slopes, self.response)

    def predicted(self, predictors: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """From (..., periods, predictors), or some of them, to (..., periods, statistics)."""
        return np.einsum("...mq,mkq->...mk", predictors[..., among], self.slopes[..., among])
