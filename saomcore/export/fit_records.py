"""Models and fits as JSON records, and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast, get_args

import numpy as np
import pandas as pd

from saomcore.data import Data
from saomcore.estimate.fit import Fit
from saomcore.estimate.progress import Progress, Stage
from saomcore.estimate.search import meets_limits
from saomcore.export.archive import Reader, Writer, checksum, field, texts
from saomcore.model import SAOM
from saomcore.plan.parameters import checked_values
from saomcore.simulate.batch import checked_seed
from saomcore.simulate.runs import Runs

_NOT_BORNE_OUT = (
    "It was saved as converged, but its runs do not meet the limits of convergence. Fit it again."
)


def model_bytes(data: Data, periods: int | None) -> int:
    """About what a model adds to its data: a mask of all pairs for each period."""
    return data.n_actors**2 * max(data.n_waves - 1, periods or 1)


def model_record(model: SAOM, data: int) -> dict[str, Any]:
    periods = model.options["periods"]
    options = model.options | {"periods": None if periods is None else int(periods)}
    return {"data": data, "formulas": list(model.formulas), "options": options}


def read_model(record: dict[str, Any], data: Data, reader: Reader) -> SAOM:
    options = field(record, "options", dict)
    reader.spend(model_bytes(data, options.get("periods")))
    field(options, "restrict", bool)
    return SAOM(texts(record, "formulas"), data, **options)


def checked_fit_options(options: Mapping[str, Any], models: Mapping[str, SAOM]) -> dict[str, dict[str, Any]]:
    checked = {}
    for name, given in options.items():
        if name not in models or not isinstance(given, Mapping) or set(given) - {"fixed", "conditional"}:
            raise ValueError(
                f"`fit_options` takes `fixed` and `conditional` by a model's name, unlike {name!r}."
            )
        design, own = models[name].design, {"fixed": {}, "conditional": False, **given}
        fixed = checked_values(design.parameters, own["fixed"], ignore=design.left_out)
        checked[name] = {"fixed": fixed, "conditional": field(own, "conditional", bool)}
    return checked


def _seal(fit: dict[str, Any], model: dict[str, Any], data: dict[str, Any]) -> str:
    """A checksum over all that a fit's results follow from."""
    own = {key: value for key, value in fit.items() if key not in ("model", "checksum")}
    return checksum([own, model["formulas"], model["options"], data["variables"]])


def fit_record(fit: Fit, model: dict[str, Any], data: dict[str, Any], writer: Writer) -> dict[str, Any]:
    runs, history, labels = fit.runs, fit.history, fit.model.labels

    def by_batch(rows: list[pd.Series], columns: list[str]) -> str:
        return writer.array(np.reshape([row[columns] for row in rows], (len(history), len(columns))))

    writer.spend(3 * runs.period_scores.nbytes if runs else 0)
    record = {
        "labels": labels,
        "theta": writer.array(fit.theta),
        "failure": fit.failure,
        "seed": int(fit.seed),
        "conditional": fit.conditional,
        "fixed": dict(fit.fixed),
        "start_params": dict(fit.start_params),
        "least_runs": fit.least_runs,
        "runs": None
        if runs is None
        else {
            "statistics": writer.array(runs.period_statistics),
            "scores": writer.array(runs.period_scores),
            "controls": writer.array(runs.period_controls),
            "durations": writer.array(runs.durations),
            "seed": int(runs.seed),
        },
        "history": {
            "stages": [report.stage for report in history],
            "runs": [int(report.runs) for report in history],
            "fractions": writer.array([report.fraction for report in history]),
            "params": by_batch([report.params for report in history], labels),
            "t_ratios": by_batch([report.t_ratios for report in history], fit.free),
        },
    }
    return record | {"checksum": _seal(record, model, data)}


def _read_runs(record: object, model: SAOM, reader: Reader) -> Runs:
    durations = reader.array(record, "durations", None, model.n_periods)
    shape = (*durations.shape, len(model.labels))
    statistics, scores, controls = (
        reader.array(record, key, *shape) for key in ("statistics", "scores", "controls")
    )
    if len(durations) < 2:
        raise ValueError("It has fewer than two runs")
    reader.spend(3 * scores.nbytes)
    return Runs(
        model.labels, statistics, scores, controls, durations, checked_seed(field(record, "seed", int))
    )


def _read_history(record: object, labels: list[str], free: list[str], reader: Reader) -> tuple[Progress, ...]:
    stages, counts = texts(record, "stages"), field(record, "runs", list)
    if not set(stages) <= set(get_args(Stage)) or [type(count) for count in counts] != [int] * len(stages):
        raise ValueError("Its history has unknown stages, or not a number of runs for each")
    columns = (
        reader.array(record, "params", len(stages), len(labels)),
        reader.array(record, "t_ratios", len(stages), len(free)),
        reader.array(record, "fractions", len(stages)).tolist(),
    )
    return tuple(
        Progress(cast(Stage, stage), count, pd.Series(params, labels), pd.Series(ratios, free), fraction)
        for stage, count, params, ratios, fraction in zip(stages, counts, *columns, strict=True)
    )


def _is_borne_out(fit: Fit) -> bool:
    """Whether the kept runs meet the rules of convergence on the kept data."""
    if fit.runs is None or len(fit.runs) < fit.least_runs:
        return False
    with np.errstate(all="ignore"):
        return not fit.free or bool(
            meets_limits(fit.t_ratios[fit.free].to_numpy(), fit.max_convergence_ratio)
            and fit.bse[fit.free].between(0, np.inf, inclusive="neither").all()
        )


def read_fit(
    record: dict[str, Any], model: SAOM, sources: tuple[dict[str, Any], dict[str, Any]], reader: Reader
) -> Fit:
    """`sources` are the records of the fit's model and data."""
    if field(record, "checksum", str) != _seal(record, *sources):
        raise ValueError("It, its model or its data have been changed since it was saved")
    if texts(record, "labels") != model.labels or model.data.n_waves < 2:
        raise ValueError("Its parameters are not those of its model")
    theta = reader.array(record, "theta", len(model.labels))
    failure = None if field(record, "failure", object) is None else field(record, "failure", str)
    runs = field(record, "runs", object)
    parts: dict[str, Any] = {
        "model": model,
        "theta": theta.copy(),
        "runs": None if runs is None else _read_runs(runs, model, reader),
        "failure": failure,
        "seed": checked_seed(field(record, "seed", int)),
        "conditional": field(record, "conditional", bool),
        "fixed": checked_values(model.parameters, field(record, "fixed", dict)),
        "start_params": checked_values(model.parameters, field(record, "start_params", dict)),
        "least_runs": field(record, "least_runs", int),
    }
    history = _read_history(field(record, "history", dict), model.labels, Fit(**parts).free, reader)
    fit = Fit(**parts, history=history)
    if fit.converged:
        model.design.theta(fit.params)
        # A later version may judge more strictly, and that must not cost the user the whole project.
        if not _is_borne_out(fit):
            return replace(fit, failure=_NOT_BORNE_OUT)
    return fit
