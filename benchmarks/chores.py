"""What surrounds the engine: starting, and reading, describing and saving data.

python benchmarks/chores.py [--only start|data] [--actors 160] [--repeats 3] [--cold]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

from targets import hold

IMPORTS = "import numba, pandas, scipy.stats"
FIRST_SIMULATION = """import saomcore as sc
model = sc.SAOM("friendship ~ density + recip + transTrip", sc.load_example("school"))
model.simulate({p.label: 5 if p.kind == "rate" else -1 for p in model.parameters}, runs=1, seed=1)"""


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def process(code: str, **variables: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, "-c", code], check=True, env=os.environ | variables)


def start(options: argparse.Namespace) -> None:
    process(FIRST_SIMULATION)()
    peer, ours = (seconds(process(code), options.repeats) for code in (IMPORTS, FIRST_SIMULATION))
    print(f"A new process\n  {IMPORTS:<38}{peer:7.2f} s")
    print(f"  {'first simulation, cache warm':<38}{ours:7.2f} s")
    hold("A new process to its first simulation, over the imports", ours / peer, at_most=2)
    if options.cold:
        with tempfile.TemporaryDirectory() as folder:
            cold = seconds(process(FIRST_SIMULATION, NUMBA_CACHE_DIR=folder))
        print(f"  {'first simulation, cache empty':<38}{cold:7.2f} s")


def chores(actors: int) -> dict[str, Callable[[], object]]:
    import numpy as np
    from scale import MODEL_2, parameters, study

    import saomcore as sc

    data = study(actors)
    lists, matrices = [], []
    for wave, codes in enumerate(data.networks["friendship"].codes, 1):
        rows = "".join(f"p{sender},p{receiver}\n" for sender, receiver in np.argwhere(codes == 1))
        lists.append((f"friendship{wave}.csv", f"from,to\n{rows}".encode()))
        cells = np.where(codes == 1, "1", "0").tolist()
        matrices.append((f"friendship{wave}.dat", "\n".join(map(" ".join, cells)).encode()))
    model = sc.SAOM(MODEL_2, data)
    project = sc.Project(data, models={"Model 2": model})
    # Given parameters stand in for estimates, since only the runs matter here.
    fit = sc.Fit(model, model.design.theta(parameters(model)), None, None, seed=1)
    saved = project.to_bytes()
    return {
        "import edge lists": lambda: sc.Data(friendship=sc.read_network(lists)),
        "import matrices (100 times the cells)": lambda: sc.Data(friendship=sc.read_network(matrices)),
        "descriptives": lambda: str(sc.describe(data)),
        "goodness of fit, all checks, 100 runs": lambda: sc.fit_checks(fit, runs=100, seed=1),
        "graph layout": lambda: sc.graph_layout(data),
        "save a project": project.to_bytes,
        "open a project": lambda: sc.open_project(saved),
    }


def data(options: argparse.Namespace) -> None:
    small, large = chores(options.actors), chores(10 * options.actors)
    print(f"{'Three waves, same mean degree; actors:':<40}{options.actors:7,}   {10 * options.actors:8,}")
    for name in small:
        first, second = (seconds(sized[name], options.repeats) for sized in (small, large))
        print(f"  {name:<38}{1e3 * first:7.1f} ms{1e3 * second:8.1f} ms {second / first:6.1f} times")


def main() -> None:
    parts = {"start": start, "data": data}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--actors", type=int, default=160, help="the smaller size, a multiple of ten")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these is reported")
    parser.add_argument("--cold", action="store_true", help="also compile the engine afresh")
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options)


if __name__ == "__main__":
    main()
