"""Opening each page and lesson, and the pages that take your own data at two sizes.

    python benchmarks/opening.py [--named WORD]

They are timed on the server: built, with every view of a lesson and the jobs that they start, and serialised
for the browser.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib import import_module

import panel as pn
from bokeh.document import Document
from chores import seconds
from scale import MODEL_2, parameters, study

import saomcore as sc
from saomlab.course.lesson_view import LessonView
from saomlab.course.loader import BUILT_IN, load_course
from saomlab.explorers.modelled.worlds import MOST_ACTORS
from saomlab.pages import PAGES
from saomlab.visitor import Visitor
from saomlab.workbench.page import Workbench

COURSE = load_course(BUILT_IN)


def send(view: object) -> None:
    document = Document()
    document.add_root(pn.panel(view).get_root(document))
    document.to_json()


def page(slug: str, fit: sc.Fit | None = None) -> None:
    visitor = Visitor()
    visitor.open(slug, fit)
    send(import_module(f"saomlab.pages.{slug}").build(visitor))


def step(name: str, fit: sc.Fit) -> None:
    workbench = Workbench(Visitor())
    workbench.bench.param.update(desk=workbench.bench.desk.adding(fit.model.data).keeping(fit), step=name)
    send(workbench)


def lesson(slug: str) -> None:
    view = LessonView(COURSE.lessons[slug], COURSE)
    for name in view.lesson.widgets:
        view.show_widget(name)
    if broken := set(view.lesson.widgets) - set(view.explorers):
        raise RuntimeError(f"In {slug}, these views failed: {sorted(broken)}")
    send(view.layout)


def fitted(actors: int) -> sc.Fit:
    model = sc.SAOM(MODEL_2, study(actors))
    truth = parameters(model)
    fit = model.replace(data=model.simulate_panel(truth, seed=1)).fit(
        seed=1, start_params=truth, progress=False
    )
    fit.require_converged()
    return fit


def at_two_sizes(actors: int, openings: dict[str, Callable[[sc.Fit], None]]) -> None:
    fits = fitted(actors), fitted(10 * actors)
    print(f"{'With a fit of Model 2; actors:':<40}{actors:7,}   {10 * actors:8,}")
    for name, opening in openings.items():
        small, large = (seconds(partial(opening, fit), 2) for fit in fits)
        print(
            f"  {name:<38}{1e3 * small:7.0f} ms{1e3 * large:8.0f} ms {large / small:6.1f} times", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--named", default="", help="only the pages and lessons whose name holds this")
    named = parser.parse_args().named
    sc.compile_engine()
    openings = {f"page {slug}": partial(page, slug) for slug in ["home", *(one.slug for one in PAGES)]}
    openings |= {f"lesson {slug}": partial(lesson, slug) for slug in COURSE.lessons}
    print(f"{'With the bundled data':<40}{'first':>7}   {'again':>8}")
    for name, opening in openings.items():
        if named in name:
            print(f"  {name:<38}{1e3 * seconds(opening):7.0f} ms{1e3 * seconds(opening):8.0f} ms", flush=True)
    if not named:
        steps = {
            f"step {name}": partial(step, name) for name in ("data", "specify", "estimate", "read", "keep")
        }
        at_two_sizes(160, steps | {"page whatif": partial(page, "whatif")})
        at_two_sizes(
            MOST_ACTORS // 10, {f"page {one}": partial(page, one) for one in ("microsteps", "coevolution")}
        )


if __name__ == "__main__":
    main()
