"""Our speed against RSiena 1.6.2, in the same run. Needs R with RSiena, and the real data.

    python benchmarks/rsiena.py fits [CASE ... | all] [--seeds 5]
    python benchmarks/rsiena.py runs [CASE ... | effects | all] [--runs 500] [--peer-runs 100]

`fits` is the wall time of a default fit: ours with the model's construction, as the median over seeds, and
one call of siena07 alone. `runs` is the CPU time of one run with scores, also of cusna if it is installed.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import saomcore as sc
from benchmarks.catalogue import catalogue_models
from benchmarks.targets import hold
from tests.cases import REAL_DATA, load_case, load_panel

GLASGOW = [
    "textbook-model1",
    "textbook-model2",
    "selection-influence",
    "paper-friendship",
    "paper-friendship-alcohol",
]
S50 = {
    "s50-network": [
        "friendship ~ density + recip + gwespFF + inPopSqrt + outAct"
        " + egoX(smoking) + altX(smoking) + simX(smoking)"
    ],
    "s50-coevolution": [
        "friendship ~ density + recip + transTrip + cycle3 + egoX(alcohol) + altX(alcohol) + simX(alcohol)",
        "alcohol ~ linear + quad + avAlt(friendship) + effFrom(smoking)",
    ],
    "s50-degrees": [
        "friendship ~ density + recip + transTrip + transRecTrip + inPop + outAct"
        " + sameX(smoking) + simX(alcohol)"
    ],
    "s50-influence": [
        "friendship ~ density + recip + transTrip + simX(alcohol)",
        "alcohol ~ linear + quad + avSim(friendship)",
    ],
}
RUN_CASES = {"textbook-model2": "fits", "paper-coevolution": "effects"}
ROUNDS = 7

TIME_A_FIT = """
algorithm$nsub <- {subphases}
algorithm$n3 <- {final_runs}
took <- system.time(fit <- siena07(algorithm, data = data, effects = effects, batch = TRUE, silent = TRUE))
cat("\\n", took[["elapsed"]], fit$n, fit$tconv.max)
"""
# Phase 3 alone. The clock is read as each run begins, which leaves out setting up and the first five runs.
TIME_RUNS = """
algorithm$nsub <- 0
algorithm$n3 <- 6 + {runs}
began <- c()
algorithm$FRAN <- function(...) {{
  began <<- c(began, sum(proc.time()[c("user.self", "sys.self")]))
  RSiena:::simstats0c(...)
}}
fit <- siena07(algorithm, data = data, effects = effects, batch = TRUE, silent = TRUE)
stopifnot(length(began) == algorithm$n3)
cat("\\n", mean(tail(diff(began), {runs})))
"""


class Aborted(Exception):
    """RSiena's last words."""


def in_r(script):
    """The numbers on the last line that a script prints."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["Rscript", script.unpack(folder).name], cwd=folder, capture_output=True, text=True
        )
    if done.returncode:
        raise Aborted(" ".join(done.stderr.split())[:100])
    return [float(word.replace("NA", "nan")) for word in done.stdout.splitlines()[-1].split()]


def fit_case(name):
    if name not in S50:
        return load_case("fits", name)[0]
    return sc.SAOM(S50[name], load_panel("s50", covariates=["smoking"], ordinal=["alcohol"]))


def compare_fits(name, seeds, trial):
    model = fit_case(name)
    model.fit(seed=0, progress=False)
    times, fits = [], []
    for seed in range(1, seeds + 1):
        began = time.perf_counter()
        fits.append(model.replace().fit(seed=seed, progress=False))
        times.append(time.perf_counter() - began)
    ours = statistics.median(times)
    print(
        f"{name}\n  ours   {ours:8.2f} s  {statistics.median(fit.total_runs for fit in fits):6.0f} runs  "
        f"{sum(fit.converged for fit in fits)} of {seeds} converged, overall ratio at most "
        f"{max(fit.max_convergence_ratio for fit in fits):.3f}",
        flush=True,
    )
    code = TIME_A_FIT.format(
        subphases=0 if trial else "algorithm$nsub", final_runs=30 if trial else "algorithm$n3"
    )
    try:
        theirs, runs, ratio = in_r(sc.r_model_script(model).then(code))
    except Aborted as words:
        print(f"  RSiena aborted: {words}")
        theirs = runs = ratio = np.nan
    print(f"  RSiena {theirs:8.2f} s  {runs:6.0f} runs  overall ratio {ratio:.3f}", flush=True)
    if not trial:
        gain = theirs / ours if all(fit.converged for fit in fits) else np.nan
        hold(
            f"Default fit of {name}, RSiena over ours",
            gain,
            at_least=100 if name == "textbook-model2" else 50,
        )


def cpu_per_run(simulate, runs):
    simulate(2)
    began = time.process_time()
    simulate(runs)
    return (time.process_time() - began) / runs


def cusna_per_run(model, params, runs):
    """For a network with actor covariates."""
    import numba
    from cusna.saom.data import SaomData
    from cusna.saom.mom import MomEstimator
    from cusna.saom.stats import EffectSpec

    numba.set_num_threads(1)
    data, (equation,) = model.data, model.equations
    codes = data[equation.variable].codes
    effects = []
    for (factor,) in (term.factors for term in equation.terms):
        values = data[factor.argument].values[:, : model.n_periods].squeeze() if factor.argument else None
        effects.append(EffectSpec(factor.effect.name, values))
    waves = SaomData(list(np.where(codes == sc.MISSING, np.nan, codes)))
    peer = MomEstimator(waves, effects, backend="cpu")
    np.testing.assert_allclose(peer.targets, model.targets, atol=1e-6)
    return cpu_per_run(lambda count: peer.simulate(params.to_numpy(float), count), runs)


def compare_runs(name, model, params, options, *, rounds=1, with_cusna=False):
    """The median ratio of rounds in which we and RSiena take turns, since a machine's speed drifts."""

    def ours():
        return cpu_per_run(lambda count: model.simulate(params, runs=count, seed=1, threads=1), options.runs)

    if sc.rsiena_lacks(model):
        print(f"{name:44} {1000 * ours():7.3f} ms   RSiena lacks it", flush=True)
        return None
    script = sc.r_model_script(model, start_params=params).then(TIME_RUNS.format(runs=options.peer_runs))
    try:
        times = np.array([(ours(), *in_r(script)) for _ in range(rounds)])
    except Aborted as words:
        print(f"{name:44} RSiena aborted: {words}", flush=True)
        return None
    ratios, (our_time, their_time) = times[:, 1] / times[:, 0], 1000 * np.median(times, axis=0)
    spread = f" ({ratios.min():.0f} to {ratios.max():.0f})" * (rounds > 1)
    print(
        f"{name:44} {our_time:7.3f} ms   RSiena {their_time:7.1f} ms, ratio {np.median(ratios):4.0f}{spread}",
        flush=True,
    )
    if with_cusna:
        theirs = cusna_per_run(model, params, options.peer_runs) if find_spec("cusna") else np.nan
        print(f"{'':57}cusna  {1000 * theirs:7.1f} ms")
        hold(f"One run of {name}, cusna over ours", theirs / ours(), at_least=100)
    return np.median(ratios)


def run_mode(wanted, options):
    for name, kind in RUN_CASES.items():
        if {name, "all"} & set(wanted):
            model, figures, _ = load_case(kind, name)
            ratio = compare_runs(
                name, model, figures["theta"], options, rounds=ROUNDS, with_cusna=len(model.equations) == 1
            )
            hold(f"One run of {name}, RSiena over ours", ratio or np.nan, at_least=50)
    ratios = {
        label: compare_runs(label, model, params, options)
        for label, model, params in catalogue_models(sc.load_example("school"))
        if {"effects", "all", label.split(": ")[1].split("(")[0]} & set(wanted)
    }
    if measured := sorted((ratio, label) for label, ratio in ratios.items() if ratio is not None):
        print("Lowest ratios:", "; ".join(f"{label} {ratio:.0f}" for ratio, label in measured[:5]))
        hold(
            f"One run of each of {len(measured)} effects, RSiena over ours, the lowest",
            measured[0][0],
            at_least=20,
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", nargs="?", choices=["fits", "runs"], default="fits")
    parser.add_argument("cases", nargs="*", help="cases, or for `runs` also the names of single effects")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--peer-runs", type=int, default=100)
    parser.add_argument("--trial", action="store_true", help="cut RSiena's fit short, to see that all works")
    options = parser.parse_args()
    if not REAL_DATA.exists():
        parser.error(f"the real data are not part of the project, and {REAL_DATA} does not have them")
    known = (
        [*GLASGOW, *S50]
        if options.mode == "fits"
        else [*RUN_CASES, "effects", *(e.name for e in sc.CATALOGUE)]
    )
    if unknown := set(options.cases) - {*known, "all"}:
        parser.error(f"there is no case {min(unknown)}; there are all, {', '.join(dict.fromkeys(known))}")
    if options.mode == "runs":
        run_mode(options.cases or list(RUN_CASES), options)
        return
    for name in known if "all" in options.cases else options.cases or ["textbook-model2"]:
        compare_fits(name, options.seeds, options.trial)


if __name__ == "__main__":
    main()
