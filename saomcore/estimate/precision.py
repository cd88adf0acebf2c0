"""What runs at one point say: the covariance of the statistics, their derivatives, and standard errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saomcore.estimate.algebra import products, standardised, transformed, whitener
from saomcore.estimate.regression import Regression
from saomcore.estimate.space import Sample, Space


@dataclass(frozen=True, eq=False)
class Precision:
    """All in the coordinates of the space."""

    space: Space
    sample: Sample

    @cached_property
    def period_means(self) -> Sample:
        return Sample(self.sample.deviations.mean(axis=0), self.sample.predictors.mean(axis=0))

    @cached_property
    def _centred(self) -> Sample:
        sample, means = self.sample, self.period_means
        return Sample(sample.deviations - means.deviations, sample.predictors - means.predictors)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.period_means.deviations.sum(axis=0)

    @cached_property
    def covariance(self) -> np.ndarray:
        totals = self._centred.deviations.sum(axis=1)
        return products(totals, totals) / (len(totals) - 1)

    @cached_property
    def regression(self) -> Regression:
        return Regression.of(self.space, self._centred)

    @property
    def overall_ratio(self) -> float:
        return float(np.linalg.norm(whitener(self.covariance) @ self.mean))

    @cached_property
    def inverse_jacobian(self) -> np.ndarray:
        left, right = standardised(self.covariance)[1], standardised(self.regression.information)[1]
        standard = self.regression.jacobian / np.outer(left, right)
        return np.linalg.pinv(standard, rcond=1e-14) / np.outer(right, left)

    def estimate_covariance(self, derivative: np.ndarray) -> np.ndarray:
        """Of quantities that have this derivative by the coordinates."""
        sensitivity = derivative @ self.inverse_jacobian
        return sensitivity @ self.covariance @ sensitivity.T

    def error_variation(self, derivative: np.ndarray) -> np.ndarray:
        """Each standard error's coefficient of variation across seeds, from every run's influence on it."""
        space, (deviations, predictors) = self.space, (self._centred.deviations, self._centred.predictors)
        sensitivity = derivative @ self.inverse_jacobian
        spread = self.inverse_jacobian @ self.covariance @ sensitivity.T
        influence = transformed(deviations.sum(axis=1), sensitivity.T) ** 2
        residuals = deviations - self.regression.predicted(predictors)
        for block in np.unique(space.blocks):
            own = np.flatnonzero(space.blocks == block)
            left = residuals + self.regression.predicted(predictors, space.predictor_blocks == block)
            through = transformed(left, space.can_affect[:, own[:1]] * sensitivity.T)
            influence -= 2 * (through * transformed(predictors[..., own], spread[own])).sum(axis=1)
        variances = np.diag(self.estimate_covariance(derivative))
        return influence.std(axis=0) / (2 * variances * np.sqrt(len(influence)))
