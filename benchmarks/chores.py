"""Everything around the engine: starting, reading and saving data, and opening each page and lesson.

    python benchmarks/chores.py [--only start|data|pages] [--actors 160] [--repeats 3] [--cold]

Pages are timed on the server: built, with every view of a lesson, and serialised for the browser.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module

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


def pages(options: argparse.Namespace) -> None:
    import panel as pn
    from bokeh.document import Document

    import saomcore as sc
    from saomlab.course.lesson_view import LessonView
    from saomlab.course.loader import BUILT_IN, load_course
    from saomlab.pages import PAGES
    from saomlab.visitor import Visitor

    def send(view: object) -> None:
        document = Document()
        document.add_root(pn.panel(view).get_root(document))
        document.to_json()

    def page(slug: str) -> None:
        send(import_module(f"saomlab.pages.{slug}").build(Visitor(page=slug)))

    def lesson(slug: str) -> None:
        view = LessonView(course.lessons[slug], course)
        for name in view.lesson.widgets:
            view.show_widget(name)
        if broken := set(view.lesson.widgets) - set(view.explorers):
            raise RuntimeError(f"In {slug}, these views failed: {sorted(broken)}")
        send(view.layout)

    sc.compile_engine()
    course = load_course(BUILT_IN)
    openings = {f"page {slug}": partial(page, slug) for slug in ["home", *(one.slug for one in PAGES)]}
    openings |= {f"lesson {slug}": partial(lesson, slug) for slug in course.lessons}
    print(f"{'Opening, with the jobs that it starts':<40}{'first':>7}   {'again':>8}")
    for name, opening in openings.items():
        if options.named in name:
            print(f"  {name:<38}{1e3 * seconds(opening):7.0f} ms{1e3 * seconds(opening):8.0f} ms", flush=True)


def main() -> None:
    parts = {"start": start, "data": data, "pages": pages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--actors", type=int, default=160, help="the smaller size, a multiple of ten")
    parser.add_argument("--repeats", type=int, default=3, help="the best of these is reported")
    parser.add_argument("--named", default="", help="only the pages and lessons whose name holds this")
    parser.add_argument("--cold", action="store_true", help="also compile the engine afresh")
    options = parser.parse_args()
    for name, part in parts.items():
        if options.only in (None, name):
            part(options)


if __name__ == "__main__":
    main()
