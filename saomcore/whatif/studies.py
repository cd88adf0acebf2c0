"""The same study many times over: panels simulated from known parameters, and each one fitted."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from saomcore.data import MAX_ACTORS, MAX_LEVELS, MAX_WAVES
from saomcore.errors import whole_number
from saomcore.estimate.fit import Fit
from saomcore.estimate.intervals import checked_level
from saomcore.model import SAOM
from saomcore.plan.parameters import Params, checked_values
from saomcore.simulate.batch import checked_seed
from saomcore.whatif.designs import Analysis, with_actors, with_waves
from saomcore.whatif.executors import results_of
from saomcore.whatif.setting import Source, baseline

MAX_STUDIES = 10_000
_DESIGN = ["actors", "waves", "analysis"]
_NUMBERS = ["estimate", "standard error", "lower", "upper", "p"]


@dataclass(frozen=True, eq=False, repr=False)
class Studies:
    """Every fit of a repeated study, those that failed among them.

    Attributes
    ----------
    level : of the intervals; one minus it is the level of the tests
    fraction : the share of the fits that is in; below 1 in what `progress` receives
    """

    level: float
    seed: int
    fraction: float
    _records: Sequence[tuple[dict[str, Any], pd.DataFrame]]

    def __repr__(self) -> str:
        failed = (~self.fits["converged"]).sum()
        table = self.summary().to_string(index=False, float_format="{:.3f}".format)
        return f"{len(self.fits):,} fits, of which {failed:,} failed\n{table}"

    @cached_property
    def fits(self) -> pd.DataFrame:
        """A row per fit: actors, waves, analysis, study, converged, failure, and what `apply` returned."""
        return pd.DataFrame([about for about, _ in self._records])

    def table(self) -> pd.DataFrame:
        """A row per fit and label. A fit that failed has the reason in place of its numbers."""
        return self._table.copy()

    @cached_property
    def _table(self) -> pd.DataFrame:
        rows = [numbers for _, numbers in self._records]
        about = self.fits.drop(columns="applied").loc[np.repeat(self.fits.index, list(map(len, rows)))]
        table = pd.concat([about.reset_index(drop=True), pd.concat(rows, ignore_index=True)], axis=1)
        truth = table["true value"]
        covers = (table["lower"] <= truth) & (truth <= table["upper"])
        return table.assign(
            covers=covers.astype("boolean").mask(truth.isna() | table["lower"].isna()),
            significant=(table["p"] < 1 - self.level).astype("boolean").mask(table["p"].isna()),
        )

    def summary(self) -> pd.DataFrame:
        """A row per design, analysis and label.

        Bias, spread and coverage are over the fits that converged. `power` is the share of all studies that
        found the effect, since one whose fit failed found nothing. Errors are Monte Carlo errors.
        """
        table = self.table().astype({"covers": float, "significant": float})
        groups = table.assign(failed=~table["converged"]).groupby([*_DESIGN, "label"], sort=False)
        studies, truth, mean = groups.size(), groups["true value"].first(), groups["estimate"].mean()
        power = groups["significant"].sum(min_count=1) / studies
        columns = {
            "studies": studies,
            "failed": groups["failed"].sum(),
            "true value": truth,
            "mean": mean,
            "bias": mean - truth,
            "bias error": groups["estimate"].sem().where(truth.notna()),
            "spread": groups["estimate"].std(),
            "mean standard error": groups["standard error"].mean(),
            "coverage": groups["covers"].mean(),
            "power": power,
            "power error": np.sqrt(power * (1 - power) / studies),
        }
        return pd.DataFrame(columns).reset_index()


@dataclass(frozen=True)
class _Plan:
    seed: int
    level: float
    conditional: bool
    fixed: Mapping[str, float]
    apply: Callable[[Fit], Any] | None


def _one_fit(
    plan: _Plan,
    model: SAOM,
    params: pd.Series,
    actors: int | None,
    analysis: Analysis,
    study: int,
    cancel: threading.Event | None,
) -> tuple[dict[str, Any], pd.DataFrame]:
    # Separate seeds, or the fit would meet the very run that made its data.
    for_group, for_fit = np.random.SeedSequence([plan.seed, study]).generate_state(2).tolist()
    truth, applied = analysis.true_values(model, params), None
    numbers = pd.DataFrame(np.nan, truth.index, _NUMBERS)
    try:
        if actors is not None:
            model = with_actors(model, params, actors, for_group, cancel)
        fitted = analysis.model(model, model.simulate_panel(params, seed=plan.seed, run=study, cancel=cancel))
        fixed = {label: value for label, value in plan.fixed.items() if label in fitted.labels}
        fit = fitted.fit(
            seed=for_fit, conditional=plan.conditional, fixed=fixed, progress=False, cancel=cancel
        )
        failure = fit.failure
    except ValueError as error:
        failure = str(error)
    if failure is None:
        columns = [fit.params, fit.bse, fit.conf_int(plan.level), fit.pvalues]
        numbers = pd.concat(columns, axis=1).reindex(truth.index)[_NUMBERS]
        applied = None if plan.apply is None else plan.apply(fit)
    numbers.insert(0, "true value", truth)
    about = {"study": study, "converged": failure is None, "failure": failure or "", "applied": applied}
    return about, numbers.reset_index(names="label")


def _sizes(given: int | Iterable[int], name: str, lowest: int, highest: int) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if not sizes:
        raise ValueError(f"`{name}` needs at least one number.")
    return sorted({whole_number(size, name, lowest, highest) for size in sizes})


def repeat_study(
    source: Source,
    *,
    params: Params | None = None,
    studies: int = 100,
    seed: int | None = None,
    actors: int | Iterable[int] | None = None,
    waves: int | Iterable[int] | None = None,
    leave_out: str | Iterable[str] = (),
    cut: Mapping[str, int | Iterable[int]] | None = None,
    level: float = 0.95,
    conditional: bool | None = None,
    fixed: Params | None = None,
    apply: Callable[[Fit], Any] | None = None,
    executor: Executor | None = None,
    progress: Callable[[Studies], object] | None = None,
    cancel: threading.Event | None = None,
) -> Studies:
    """Simulate many panels from known parameters, and fit each from the default starting values.

    Parameters
    ----------
    source, params : the truth: a converged fit, or a model with parameters, by default its data's true ones.
    studies : how many for each design. Each is the data's first wave run forward, with the same gaps.
    actors : one or more sizes. Each study then draws its own group from the first wave's actors, and grows
        its first network under the model. All parameters stay as they are, the density weight too.
    waves : one or more numbers of waves. With `actors` or `waves`, nobody joins or leaves.
    leave_out : labels; every panel is also fitted without them, as the analysis "left out".
    cut : by continuous behaviour, one or more numbers of levels; every panel is also fitted with that
        behaviour as an ordinal one, as the analysis "esteem in 3 levels", say.
    conditional, fixed : as in `SAOM.fit`; by default as in the fit that is the source.
    apply : called with each fit that has converged, where it was made. Its results are `fits["applied"]`.
    executor, progress, cancel : as in `scenario`.
    """
    model, truth = baseline(source, params)
    studies, seed = whole_number(studies, "studies", 1, MAX_STUDIES), checked_seed(seed)
    checked_level(level)
    conditional = getattr(source, "conditional", False) if conditional is None else conditional
    if conditional:
        model.simulator.conditioning_rates()
    held = checked_values(model.parameters, getattr(source, "fixed", {}) if fixed is None else fixed)
    plan = _Plan(seed, level, conditional, held, apply)

    analyses = {"true model": Analysis()}
    if labels := [leave_out] if isinstance(leave_out, str) else list(leave_out):
        analyses["left out"] = Analysis(leave_out=labels)
    for name, levels in (cut or {}).items():
        for count in _sizes(levels, "cut", 2, MAX_LEVELS):
            analyses[f"{name} in {count} levels"] = Analysis(cut={name: count})
    for analysis in analyses.values():
        analysis.check(model)
    sizes = [None] if actors is None else _sizes(actors, "actors", 3, MAX_ACTORS)
    lengths = _sizes(model.n_periods + 1 if waves is None else waves, "waves", 2, MAX_WAVES)
    observed = actors is None and waves is None
    worlds = {length: (model, truth) if observed else with_waves(model, truth, length) for length in lengths}

    # Study by study, so that the results so far cover every design.
    cases = list(product(range(studies), sizes, lengths, analyses))
    tasks = ((plan, *worlds[length], size, analyses[name], study) for study, size, length, name in cases)
    records = []
    with results_of(_one_fit, tasks, executor, cancel) as results:
        for (_, size, length, name), (about, numbers) in zip(cases, results, strict=True):
            design = {"actors": size or worlds[length][0].data.n_actors, "waves": length, "analysis": name}
            records.append((design | about, numbers))
            result = Studies(level, seed, len(records) / len(cases), tuple(records))
            if progress is not None:
                progress(result)
    return result
