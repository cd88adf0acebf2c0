"""The part of the address that sets up a model on bundled data. A visitor's own data never go there."""

import json
from collections.abc import Mapping
from dataclasses import replace

import saomcore as sc
from saomlab.workbench.desk import Desk
from saomlab.workbench.form import whole_number
from saomlab.workbench.specification import MAX_SEED


def write(desk: Desk) -> dict[str, str]:
    if desk.chosen not in sc.EXAMPLES:
        return {}
    specification = desk.specification
    model = (
        {"model": desk.preset}
        if desk.preset
        else {
            "formulas": ";".join(specification.formulas),
            "conditional": "1" * specification.conditional,
            "max_outdegree": str(specification.max_outdegree or ""),
            "fixed": json.dumps(specification.fixed) if specification.fixed else "",
        }
    )
    fit = desk.fits.get(desk.fit_of(desk.data, specification, desk.seed) or "")
    start = dict(fit.start_params if fit else desk.study.start)
    parts = {"data": desk.chosen, **model, "seed": str(desk.seed), "start": json.dumps(start) * bool(start)}
    return {name: text for name, text in parts.items() if text}


def read(desk: Desk, parts: Mapping[str, str]) -> tuple[Desk, list[str]]:
    """The desk with the usable parts applied, and a sentence for each of the others."""
    faults = []
    if parts and desk.chosen not in sc.EXAMPLES:
        desk = desk.choosing("school")
    order = list(_READERS)
    for name in sorted(parts, key=lambda name: order.index(name) if name in order else len(order)):
        try:
            if name not in _READERS:
                raise ValueError("There is no such setting.")
            desk = _READERS[name](desk, parts[name])
        except ValueError as error:
            faults.append(f"The address's “{name[:40]}” was left out. {str(error)[:400]}")
    return desk, faults


def _data(desk: Desk, text: str) -> Desk:
    if text not in sc.EXAMPLES:
        raise ValueError(f"The bundled data are {' and '.join(sc.EXAMPLES)}.")
    return desk.choosing(text)


def _model(desk: Desk, text: str) -> Desk:
    if text not in desk.presets:
        raise ValueError(f"The models are {', '.join(desk.presets)}.")
    return desk.specifying(desk.presets[text].specification)


def _formulas(desk: Desk, text: str) -> Desk:
    return desk.specifying(type(desk.specification)(tuple(text.split(";"))))


def _conditional(desk: Desk, text: str) -> Desk:
    return desk.specifying(replace(desk.specification, conditional=bool(whole_number(text, "It", 0, 1))))


def _max_outdegree(desk: Desk, text: str) -> Desk:
    return desk.specifying(
        replace(desk.specification, max_outdegree=whole_number(text, "It", 1, sc.MAX_ACTORS))
    )


def _fixed(desk: Desk, text: str) -> Desk:
    return desk.specifying(replace(desk.specification, fixed=_values(desk, text)))


def _start(desk: Desk, text: str) -> Desk:
    return desk.starting_at(_values(desk, text))


def _values(desk: Desk, text: str) -> dict[str, float]:
    try:
        values = json.loads(text, parse_int=float)
    except (ValueError, RecursionError):
        values = None
    known = {parameter.label: parameter for parameter in desk.specification.parameters(desk.data)}
    if not isinstance(values, dict) or not set(values) <= set(known):
        raise ValueError("It must give values to parameters that the model has.")
    return {label: known[label].checked(value) for label, value in values.items()}


def _seed(desk: Desk, text: str) -> Desk:
    return replace(desk, seed=whole_number(text, "A seed", 0, MAX_SEED))


_READERS = {
    "data": _data,
    "model": _model,
    "formulas": _formulas,
    "conditional": _conditional,
    "max_outdegree": _max_outdegree,
    "fixed": _fixed,
    "seed": _seed,
    "start": _start,
}
