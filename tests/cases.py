"""RSiena's reference figures, and the models and data that they are for."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import saomcore as sc

REFERENCE = Path(__file__).parent / "reference"
# The real data have no stated licence, so they lie beside the checkout and not in it.
REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


def names(kind):
    return sorted(path.stem for path in (REFERENCE / kind).glob("*.json"))


@cache
def table(panel, name):
    folder = REFERENCE / "data" / panel
    folder = folder if folder.exists() else REAL_DATA / panel
    if not folder.exists():
        pytest.skip(f"the real data set {panel} is not part of the project, and ../shared does not have it")
    path = folder / f"{name}.csv"
    return np.genfromtxt(path, delimiter=",", missing_values="NA") if path.exists() else None


def load_panel(panel, *, covariates=(), ordinal=(), continuous=(), dyadic=()):
    waves = [table(panel, f"friendship_{wave}") for wave in (1, 2, 3)]
    kinds = {
        sc.Covariate: covariates,
        sc.Ordinal: ordinal,
        sc.Continuous: continuous,
        sc.DyadicCovariate: dyadic,
    }
    variables = {name: kind(table(panel, name)) for kind, chosen in kinds.items() for name in chosen}
    return sc.Data(friendship=sc.Network([wave for wave in waves if wave is not None]), **variables)


def whole_panel(panel):
    """One of the simulated panels with all its variables."""
    return load_panel(
        panel,
        covariates=["age", "group", "money"],
        ordinal=["mood"],
        continuous=["score"],
        dyadic=["distance"],
    )


def load_case(kind, name):
    """The model, RSiena's figures by label, and the whole file."""
    case = json.loads((REFERENCE / kind / f"{name}.json").read_text(encoding="utf-8"))
    data = load_panel(
        case["data"],
        covariates=[name for name in case["covariates"] if name != "distance"],
        ordinal=case["ordinal"],
        continuous=case["continuous"],
        dyadic=["distance"] * ("(distance)" in " ".join(case["formulas"])),
    )
    model = sc.SAOM(case["formulas"], data, max_outdegree=case.get("max_outdegree"))
    return model, pd.DataFrame(case["parameters"]).T.loc[model.labels], case
