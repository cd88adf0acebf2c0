"""How the engine's cost grows with the number of actors, and what a second thread gives.

python benchmarks/scale.py
"""

import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import psutil
from scipy import sparse
from scipy.optimize import brentq

sys.path.insert(0, str(Path(__file__).parents[1]))

import saomcore as sc
from benchmarks.catalogue import catalogue_models
from benchmarks.targets import hold

MODEL_2 = sc.MODEL_PRESETS["model2"].formulas
WEIGHTS = {
    "recip": 2.0,
    "transTrip": 0.4,
    "simX(sex)": 0.9,
    "simX(smoking)": 0.4,
    "feedback": -2.5,
    "quad": -0.3,
}
COEVOLUTION = sc.MODEL_PRESETS["coevolution"].formulas
# The last has no two alters alike, and a term for each way of telling them apart.
MODELS = {
    "Model 2": MODEL_2,
    "the co-evolution model": COEVOLUTION,
    "a model of distinct alters": (
        "friendship ~ density + recip + transTrip + balance + inPopSqrt + outPopSqrt"
        " + altX(esteem) + altSqX(esteem) + simX(esteem) + diffSqX(esteem) + egoXaltX(esteem)",
        "esteem ~ feedback + intercept + avAlt(friendship)",
    ),
}
SIZES = {160: 100, 1600: 6}  # actors and runs


def study(actors: int) -> sc.Data:
    """Three waves of circles of ten in which everybody names about 3.5 others."""
    random = np.random.default_rng(actors)
    waves = []
    for _ in range(3):
        senders = random.integers(0, actors, round(4.2 * actors))
        receivers = senders // 10 * 10 + (senders + random.integers(1, 10, senders.size)) % 10
        waves.append(
            sparse.coo_array((np.ones(senders.size), (senders, receivers)), shape=(actors, actors)).tocsr()
            > 0
        )
    return sc.Data(
        friendship=sc.Network(waves),
        sex=sc.Covariate(random.integers(0, 2, actors)),
        smoking=sc.Covariate(random.integers(1, 4, (actors, 3))),
        alcohol=sc.Ordinal(random.integers(1, 6, (actors, 3))),
        esteem=sc.Continuous(random.normal(0, 0.45, (actors, 3))),
    )


def mean_degree(model: sc.SAOM, params: dict[str, float]) -> float:
    ties = model.simulate(params, runs=2, seed=1).statistics["friendship: density"].mean()
    return ties / model.n_periods / model.data.n_actors


def balanced(model: sc.SAOM, params: dict[str, float]) -> dict[str, float]:
    """With the weight of `density` that keeps the mean degree at 3.5."""
    density = brentq(
        lambda d: mean_degree(model, params | {"friendship: density": d}) - 3.5, -6, -1.5, xtol=0.01
    )
    return params | {"friendship: density": density}


@cache
def parameters(model: sc.SAOM) -> dict[str, float]:
    basics = {"friendship": 10.0, "alcohol": 2.0, "esteem": 0.15}
    return balanced(
        model,
        {p.label: WEIGHTS.get(p.text, 0.01) if p.term else basics[p.variable] for p in model.parameters},
    )


def seconds(model: sc.SAOM, params: dict[str, float], runs: int, threads: int = 1) -> float:
    """The best of three, per run."""
    timings = []
    for seed in range(3):
        began = time.perf_counter()
        model.simulate(params, runs=runs, seed=seed, threads=threads)
        timings.append((time.perf_counter() - began) / runs)
    return min(timings)


def step_cost(model: sc.SAOM, params: dict[str, float]) -> float:
    """Nanoseconds for a micro-step, with its share of all else that a run does."""
    actors = model.data.n_actors
    steps = actors * sum(params[p.label] for p in model.parameters if p.kind == "rate")
    return 1e9 * seconds(model, params, SIZES[actors]) / steps


def peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def largest() -> None:
    began = time.perf_counter()
    model = sc.SAOM(MODEL_2, study(5000))
    built = time.perf_counter()
    fit = model.replace(data=model.simulate_panel(parameters(model), seed=1)).fit(seed=1, progress=False)
    print(f"5,000 actors: Model 2 built in {built - began:.1f} s; simulated and fitted in", end=" ")
    print(f"{time.perf_counter() - built:.0f} s, {fit.total_runs:,} runs, converged: {fit.converged}")
    hold("Peak memory in GB, fitting 5,000 actors and three waves", peak_bytes() / 2**30, at_most=2)


def growth() -> None:
    studies, ratios = [study(actors) for actors in SIZES], {}
    print(f"{'A micro-step at a mean degree of 3.5; actors:':<48}{160:6}   {1600:8,}")

    def compare(name: str, cases: list[tuple[sc.SAOM, dict[str, float]]]) -> None:
        small, large = (step_cost(*case) for case in cases)
        ratios[name] = large / small
        print(f"  {name:<46}{small:6.0f} ns{large:8.0f} ns {large / small:6.2f} times", flush=True)

    for name, formulas in MODELS.items():
        models = [sc.SAOM(formulas, data) for data in studies]
        compare(name, [(model, parameters(model)) for model in models])
    for pair in zip(*map(catalogue_models, studies), strict=True):
        compare(pair[0][0], [(model, balanced(model, params)) for _, model, params in pair])
    worst = max(ratios, key=ratios.get)
    hold("A micro-step of Model 2, 1,600 actors over 160", ratios["Model 2"], at_most=2)
    hold(f"The same, the worst of {len(ratios)} models: {worst}", ratios[worst], at_most=15)


def main() -> None:
    sc.compile_engine()
    largest()
    model = sc.SAOM(MODEL_2, study(160))
    one, two = (seconds(model, parameters(model), 1000, threads) for threads in (1, 2))
    hold("One thread over two", one / two, at_least=1.8)
    growth()


if __name__ == "__main__":
    main()
