"""Variables, the study that holds them, and their descriptives."""

from .attributes import Continuous, Covariate, Ordinal
from .base import MAX_ACTORS, MAX_LEVELS, MAX_WAVES, Variable
from .codes import MISSING, STRUCTURAL_ONE, STRUCTURAL_ZERO
from .constants import Constants
from .descriptives import Description, describe
from .dyadic import DyadicCovariate
from .network import Network
from .panel import Data
from .presence import Presence
from .suitability import Finding, Suitability, suitability
from .transforms import TRANSFORMS, cut_into_levels, dummy_code, transform

__all__ = [
    "MAX_ACTORS",
    "MAX_LEVELS",
    "MAX_WAVES",
    "MISSING",
    "STRUCTURAL_ONE",
    "STRUCTURAL_ZERO",
    "TRANSFORMS",
    "Constants",
    "Continuous",
    "Covariate",
    "Data",
    "Description",
    "DyadicCovariate",
    "Finding",
    "Network",
    "Ordinal",
    "Presence",
    "Suitability",
    "Variable",
    "cut_into_levels",
    "describe",
    "dummy_code",
    "suitability",
    "transform",
]
