"""A model for each effect of the catalogue."""

from collections.abc import Iterator

import numpy as np

import saomcore as sc

# What each effect is added to.
BASICS = {
    "friendship": {"rate(1)": 10, "rate(2)": 10, "density": -2.5, "recip": 2.7},
    "alcohol": {"rate(1)": 1.5, "rate(2)": 2.5, "linear": 0.3, "quad": -0.2},
    "esteem": {"scale(1)": 0.12, "scale(2)": 0.17, "feedback": -2.5, "intercept": 4},
}
SMALL_WEIGHT = 0.01


def catalogue_models(data: sc.Data) -> Iterator[tuple[str, sc.SAOM, dict[str, float]]]:
    """Each effect once, with the network that a behaviour needs beside it."""
    distance = np.random.default_rng(1).random((data.n_actors,) * 2)
    data = data.replace(distance=sc.DyadicCovariate(distance))
    for variable in BASICS:
        terms = {}
        for term in sc.available_terms(data, variable):
            factor = term.factors[0]
            if factor.argument not in BASICS:
                terms.setdefault(factor.effect.name, term)
        for term in terms.values():
            values = {name: dict(BASICS[name]) for name in ("friendship", variable)}
            values[variable].setdefault(term.text, SMALL_WEIGHT)
            formulas = [
                f"{name} ~ {' + '.join(text for text in own if not text.startswith(('rate(', 'scale(')))}"
                for name, own in values.items()
            ]
            params = {f"{name}: {text}": value for name, own in values.items() for text, value in own.items()}
            yield term.label, sc.SAOM(formulas, data), params
