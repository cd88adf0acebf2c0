"""A study as a JSON record, and back. Reading goes through the constructors, so it checks what they check."""

import math
from typing import Any

import pandas as pd

from saomcore.data import (
    MISSING,
    Continuous,
    Covariate,
    Data,
    DyadicCovariate,
    Network,
    Ordinal,
    Presence,
    Variable,
)
from saomcore.export.archive import Reader, Writer, checksum, field, part, texts
from saomcore.export.network_records import read_waves, wave_record

_KINDS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "network": (Network, ("balance_mean",)),
    "ordinal": (Ordinal, ("mean", "limits", "similarity_mean")),
    "continuous": (Continuous, ("mean", "range", "similarity_mean", "bounds")),
    "covariate": (Covariate, ("centre", "mean", "range", "similarity_mean")),
    "dyadic covariate": (DyadicCovariate, ("centre", "mean")),
    "presence": (Presence, ("option",)),
}


def kind_name(variable: Variable) -> str:
    return next(name for name, (kind, _) in _KINDS.items() if isinstance(variable, kind))


def _variable_record(name: str, variable: Any, writer: Writer) -> dict[str, Any]:
    kind = kind_name(variable)
    options = {option: getattr(variable, option) for option in _KINDS[kind][1]}
    if options.get("bounds"):
        options["bounds"] = [bound if math.isfinite(bound) else None for bound in options["bounds"]]
    record: dict[str, Any] = {"name": name, "kind": kind, "options": options, "notes": list(variable.notes)}
    if isinstance(variable, Presence):
        record["intervals"] = variable.intervals
    elif isinstance(variable, Network):
        record["n_actors"] = variable.n_actors
        record["waves"] = [wave_record(codes, writer) for codes in variable.codes]
    else:
        record["values"] = writer.array(variable.values)
    if getattr(variable, "imputed", None) is not None:
        record["imputed"] = writer.array(variable.imputed)
    return record


def data_record(data: Data, writer: Writer) -> dict[str, Any]:
    writer.spend(sum(map(variable_bytes, data.values())))
    truth = data.true_params
    labelled = any(variable.actors is not None for variable in data.values())
    return {
        "title": str(data.title),
        "credit": str(data.credit),
        "simulated": bool(data.simulated),
        "notes": list(data.notes),
        "true_params": None
        if truth is None
        else {"labels": list(map(str, truth.index)), "values": writer.array(truth)},
        "actors": list(data.actors) if labelled else None,
        "variables": [_variable_record(name, variable, writer) for name, variable in data.items()],
    }


def same_data(first: Data, second: Data) -> bool:
    return first is second or checksum(data_record(first, Writer())) == checksum(
        data_record(second, Writer())
    )


def _read_variable(record: dict[str, Any], actors: list[str] | None, reader: Reader) -> Variable:
    kind = field(record, "kind", str)
    if kind not in _KINDS:
        raise ValueError(f"There is no kind of variable {kind!r}")
    build, names = _KINDS[kind]
    given = field(record, "options", dict)
    options = {name: field(given, name, bool if name == "centre" else object) for name in names}
    if options.get("bounds") is not None:
        low, high = field(given, "bounds", list)
        options["bounds"] = (-math.inf if low is None else low, math.inf if high is None else high)
    values: Any
    if build is Presence:
        values = field(record, "intervals", list)
    elif build is Network:
        values = read_waves(record, reader)
        options["missing"] = MISSING
    else:
        values = reader.array(record, "values", *[None] * (3 if build is DyadicCovariate else 2))
    if "imputed" in record:
        options["imputed"] = reader.array(record, "imputed", None, None)
    return build(values, actors=actors, **options)._with(notes=tuple(texts(record, "notes")))


def read_data(record: dict[str, Any], reader: Reader, where: str, known: dict[str, Variable]) -> Data:
    """`known` holds the variables read so far, so that versions of one study share theirs."""
    with part(where):
        actors = None if field(record, "actors", object) is None else texts(record, "actors")
        variables, roster = {}, checksum(actors)
        for entry in field(record, "variables", list):
            name = field(entry, "name", str)
            if name in variables:
                raise ValueError(f"It has two variables {name!r}")
            key = checksum([roster, entry])
            if key not in known:
                with part(f"the variable {name!r} of {where}"):
                    known[key] = _read_variable(entry, actors, reader)
            variables[name] = known[key]
            reader.spend(variable_bytes(known[key]))
        truth = None
        if (given := field(record, "true_params", object)) is not None:
            labels = texts(given, "labels")
            if len(set(labels)) < len(labels):
                raise ValueError("Its true parameters have a label twice")
            truth = pd.Series(reader.array(given, "values", len(labels)), index=labels)
        data = Data(**variables)._with(notes=tuple(texts(record, "notes")))
        return data.described(
            title=field(record, "title", str),
            credit=field(record, "credit", str),
            simulated=field(record, "simulated", bool),
            true_params=truth,
        )


def variable_bytes(variable: Variable) -> int:
    return getattr(getattr(variable, "codes", getattr(variable, "values", None)), "nbytes", 0)
