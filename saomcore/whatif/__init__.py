"""What follows from a model: scenarios, sweeps, interventions, decompositions and repeated studies."""

from saomcore.whatif.decomposition import Decomposition, decompose, similarity_terms
from saomcore.whatif.executors import dask_executor
from saomcore.whatif.interventions import Effects, intervene
from saomcore.whatif.scenarios import Comparison, scenario
from saomcore.whatif.setting import adjustable
from saomcore.whatif.studies import Studies, repeat_study
from saomcore.whatif.sweeps import Sweep, sweep
from saomcore.whatif.targeting import Intervention

__all__ = [
    "Comparison",
    "Decomposition",
    "Effects",
    "Intervention",
    "Studies",
    "Sweep",
    "adjustable",
    "dask_executor",
    "decompose",
    "intervene",
    "repeat_study",
    "scenario",
    "similarity_terms",
    "sweep",
]
