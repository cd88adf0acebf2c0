"""The list of pages. Page `slug` is the module `slug.py`, with `build(visitor)`, and `pictures/slug.svg`."""

from typing import NamedTuple


class Page(NamedTuple):
    slug: str
    title: str
    summary: str


# In the order of the navigation bar.
PAGES: list[Page] = [
    Page("course", "Course", "Start here: lessons with exercises, from a cat's day to a whole study."),
    Page("markov", "Markov chains", "A cat's day: how long it stays, and where it jumps next."),
    Page("sde", "SDE", "A stochastic differential equation: feedback and noise."),
    Page("microsteps", "Micro-steps", "One actor, one choice: where each probability comes from."),
    Page("coevolution", "Co-evolution", "Move the weights, and watch ties and behaviour shape each other."),
    Page("estimate", "Estimate", "Fit a model to bundled data or your own, check it, and export it."),
    Page("whatif", "What if", "Scenarios, interventions, and one study many times over."),
]
