"""What simulated states add up to: density, clustering, segregation, prevalence and the like."""

from saomcore.outcomes.gauge import Gauge, outcomes
from saomcore.outcomes.names import OUTCOME_MEANINGS, default_thresholds, grouping_covariates, outcome_names

__all__ = [
    "OUTCOME_MEANINGS",
    "Gauge",
    "default_thresholds",
    "grouping_covariates",
    "outcome_names",
    "outcomes",
]
