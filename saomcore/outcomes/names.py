"""Which outcomes a model has, what they mean, and the groups and thresholds that they rest on."""

import math
from collections.abc import Mapping

import numpy as np

from saomcore.data import MAX_LEVELS, Data
from saomcore.errors import nearest
from saomcore.model import SAOM

OF_NETWORK = {
    "density": "The share of possible ties that exist.",
    "mean degree": "Ties per actor.",
    "reciprocity": "The share of ties that are returned.",
    "clustering": "The share of two-paths i → h → j that a tie i → j closes.",
    "largest indegree": "The ties that the most popular actor receives.",
    "segregation": "The shortfall of ties between groups: 0 as by chance, 1 if there are none.",
}
OF_BEHAVIOUR = {
    "mean": "The average value.",
    "spread": "The standard deviation among actors.",
    "prevalence": "The share of actors at or above the threshold.",
    "initiation": "Of those who started below the threshold, the share now at or above it.",
    "cessation": "Of those who started at or above the threshold, the share now below it.",
    "Moran's I": "How alike tied actors are, from about 0 by chance to about 1.",
}
OUTCOME_MEANINGS = OF_NETWORK | OF_BEHAVIOUR


def grouping_covariates(data: Data) -> list[str]:
    """The covariates with few enough values to form groups."""
    return [
        name
        for name, covariate in data.covariates.items()
        if 2 <= np.unique(covariate.values[~np.isnan(covariate.values)]).size <= MAX_LEVELS
    ]


def default_thresholds(model: SAOM) -> dict[str, float]:
    """By dependent behaviour: the first level above the data's mean, or for a continuous one that mean."""
    thresholds = {}
    for equation in model.equations:
        constants = model.data.constants[equation.variable]
        if equation.kind == "ordinal":
            thresholds[equation.variable] = float(min(math.floor(constants.mean) + 1, constants.maximum))
        elif equation.kind == "continuous":
            thresholds[equation.variable] = float(constants.mean)
    return thresholds


def checked_thresholds(model: SAOM, given: Mapping[str, float]) -> dict[str, float]:
    thresholds = default_thresholds(model)
    for name, value in given.items():
        if name not in thresholds:
            raise ValueError(f"{name!r} is not a dependent behaviour. Nearest: {nearest(name, thresholds)}.")
        if not isinstance(value, int | float | np.number) or not np.isfinite(value):
            raise ValueError(f"The threshold of {name!r} must be a finite number, not {value!r}.")
        thresholds[name] = float(value)
    return thresholds


def outcome_names(model: SAOM) -> list[str]:
    """The columns of `outcomes`: the network's measures, then "behaviour: measure" for each behaviour."""
    data = model.data
    names = [name for name in OF_NETWORK if name != "segregation" or grouping_covariates(data)]
    return names * bool(data.networks) + [
        f"{behaviour}: {name}"
        for behaviour in default_thresholds(model)
        for name in OF_BEHAVIOUR
        if name != "Moran's I" or data.networks
    ]
