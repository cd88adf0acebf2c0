"""Linear algebra on runs and covariances, whose results do not depend on the variables' units."""

import math

import numpy as np

_COLLINEAR = 1e-10


def products(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Σ over runs and periods of left rightᵀ. Not through BLAS, whose threads would fight the engine's."""
    rows = math.prod(left.shape[:-1])
    return np.einsum("rk,rl->kl", left.reshape(rows, -1), right.reshape(rows, -1))


def transformed(array: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """array @ matrix, likewise."""
    return np.einsum("...k,kl->...l", array, matrix)


def standardised(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlations and the standard deviations, with 1 in place of a deviation of 0."""
    deviations = np.sqrt(np.diag(covariance))
    deviations = np.where(deviations > 0, deviations, 1.0)
    return covariance / np.outer(deviations, deviations), deviations


def collinear(covariance: np.ndarray) -> np.ndarray:
    """Which variables are constant, or take part in a combination that is."""
    sizes, directions = np.linalg.eigh(standardised(covariance)[0])
    return np.abs(directions[:, sizes < _COLLINEAR]).max(axis=1, initial=0) > 1e-4


def whitener(covariance: np.ndarray) -> np.ndarray:
    """W with W covariance Wᵀ = I."""
    correlations, deviations = standardised(covariance)
    sizes, directions = np.linalg.eigh(correlations)
    return (directions / np.sqrt(np.maximum(sizes, _COLLINEAR))).T / deviations
