"""Damped Newton steps on what recent batches of runs say together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saomcore.estimate.algebra import whitener
from saomcore.estimate.precision import Precision
from saomcore.estimate.regression import Regression
from saomcore.estimate.space import Space

# The least damping, as a share of parameters over runs, with which a standardised Jacobian's noise grows.
_NOISE = 0.1


@dataclass(frozen=True, eq=False)
class Batch:
    position: np.ndarray
    precision: Precision

    def __len__(self) -> int:
        return len(self.precision.sample)


@dataclass(frozen=True, eq=False)
class LocalModel:
    """The expected deviations as a linear function of the position, from batches with a weight for each run.

    A small batch cannot estimate a large Jacobian, but the Jacobian changes slowly, so batches are pooled.
    """

    space: Space
    batches: list[Batch]
    weights: np.ndarray

    @cached_property
    def _shares(self) -> np.ndarray:
        weights = self.weights * [len(batch) for batch in self.batches]
        return weights / weights.sum()

    @cached_property
    def _regression(self) -> Regression:
        return Regression.pooled([batch.precision.regression for batch in self.batches], self._shares)

    @cached_property
    def whitener(self) -> np.ndarray:
        covariance = np.einsum(
            "b,bkl->kl", self._shares, [batch.precision.covariance for batch in self.batches]
        )
        # A statistic that has not varied yet would otherwise outweigh all others.
        return whitener(covariance + np.diag(1e-6 * np.diag(covariance) + 0.01 * (np.diag(covariance) == 0)))

    @cached_property
    def information(self) -> np.ndarray:
        return self._regression.information * (self.space.blocks == self.space.blocks[:, np.newaxis])

    @property
    def unexplained(self) -> float:
        """The share of the statistics' variance that is left in a `deviation`, on average over directions."""
        explained = self.whitener @ self._regression.explained @ self.whitener.T
        return float(np.clip(1 - np.diag(explained).mean(), 0, 1))

    def deviation(self, batch: Batch) -> np.ndarray:
        """A batch's mean deviation, less the noise that its scores and controls predict."""
        noise = self._regression.predicted(batch.precision.period_means.predictors).sum(axis=0)
        return batch.precision.mean - noise

    def distance(self, deviation: np.ndarray) -> float:
        return float(np.linalg.norm(self.whitener @ deviation))

    def length(self, step: np.ndarray, activity: np.ndarray) -> float:
        """How much a step changes the utilities of a typical choice, in the variable where that is most."""
        return float(
            np.sqrt(np.bincount(self.space.blocks, step * (self.information @ step) / activity).max())
        )

    def step(self, deviation: np.ndarray, activity: np.ndarray, radius: float) -> tuple[np.ndarray, bool]:
        """The step that best removes a deviation, and whether the radius has cut it short.

        The radius limits how much the utilities of a typical choice may change. `activity` is the number of
        choices behind each parameter's score. Directions that these runs cannot tell from noise are damped.
        """
        scores = whitener(self.information).T
        left, sizes, right = np.linalg.svd(self.whitener @ self._regression.jacobian @ scores)
        wanted, directions = -left.T @ self.whitener @ deviation, scores @ right.T
        damping = least = _NOISE * len(sizes) / self._regression.runs
        while True:
            step = directions @ (wanted * sizes / (sizes**2 + damping))
            if not self.length(step, activity) > radius:
                return step, damping > least
            damping *= 1.3
