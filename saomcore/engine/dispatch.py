"""Functions that branch on a rule's number, generated from the catalogue.

The branch is taken once for a term, outside the loop over alters or actors. The source is made of rule
numbers alone; nothing a user supplies reaches it.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from saomcore.effects import CATALOGUE, ActorEffect, TieEffect
from saomcore.effects.declaration import Around, Tie
from saomcore.engine import layout as rows
from saomcore.engine.layout import Options
from saomcore.primitives.graph import Graph
from saomcore.primitives.jit import compiled, inlined
from saomcore.primitives.lanes import WIDTH, fill, load, sqrt, store
from saomcore.primitives.loops import few

Rule = Callable[..., Any]


@inlined
def _read_tie(options: Options, factor: Any, values: np.ndarray, ego: int, column: int) -> Tie:
    """The compiler discards whatever the rule does not use."""
    table, counts, focus = options.table, options.counts, options.focus
    tie, back = load(counts, rows.TIE, column), load(counts, rows.BACK, column)
    alter_in = load(table, rows.FIRST_VALUE + rows.INDEGREE, column)
    return Tie(
        back,
        load(counts, rows.TWO_PATHS, column),
        load(counts, rows.BACK_PATHS, column),
        load(counts, rows.SHARED_OUT, column),
        load(counts, rows.SHARED_IN, column),
        load(counts, rows.MUTUAL_SHARED_OUT, column),
        load(counts, rows.MUTUAL_PATHS, column),
        load(counts, rows.NEWLY_CLOSED, column),
        load(counts, rows.ALREADY_REACHED, column),
        alter_in - tie,
        load(table, rows.FIRST_VALUE + rows.OUTDEGREE, column),
        load(table, rows.FIRST_VALUE + rows.START_OUTDEGREE, column),
        load(table, factor.table_row, column),
        focus[rows.EGO_OUT] - tie,
        fill(focus[rows.EGO_IN]),
        focus[rows.EGO_MUTUAL] - tie * back,
        fill(values[rows.START_OUTDEGREE, ego]),
        fill(values[rows.START_INDEGREE, ego]),
        fill(values[factor.other_row, ego]),
        focus[rows.FRIENDS_IN] - tie * alter_in,
        focus[rows.FRIENDS_ROOT_IN] - tie * sqrt(alter_in),
        factor.p,
        factor.range,
        factor.similarity_mean,
        factor.balance_mean,
        float(values.shape[1]),
    )


@inlined
def _read_around(
    graph: Graph, ego: int, own: np.ndarray, other: np.ndarray, step: float, factor: Any
) -> Around:
    return Around(
        graph, ego, own, other, own[ego] + step, factor.origin, factor.range, factor.similarity_mean
    )


def _numbered(rules: Iterable[Rule | None]) -> dict[Rule, int]:
    return {rule: number for number, rule in enumerate(dict.fromkeys(rule for rule in rules if rule))}


_ON_TIES = [effect for effect in CATALOGUE if isinstance(effect, TieEffect)]
CHANGE_RULES = _numbered(effect.change for effect in _ON_TIES)
TERM_RULES = _numbered(
    effect.statistic_rule(turnover=turnover)
    for effect in _ON_TIES
    if not effect.walk
    for turnover in (False, True)
)
WALK_RULES = _numbered(effect.walk for effect in _ON_TIES)
ACTOR_RULES = _numbered(effect.rule for effect in CATALOGUE if isinstance(effect, ActorEffect))

for _rule in {*CHANGE_RULES, *TERM_RULES, *WALK_RULES, *ACTOR_RULES}:
    inlined(_rule)


def _generate(name: str, parameters: str, rules: dict[Rule, int], body: str, ending: str = "") -> Rule:
    branch = "    {keyword} number == {number}:\n        " + body + "\n"
    branches = "".join(
        branch.format(keyword="elif" if number else "if", number=number, rule=f"rule_{number}")
        for number in rules.values()
    )
    namespace: dict[str, Any] = {f"rule_{number}": rule for rule, number in rules.items()}
    namespace.update(__name__=__name__, WIDTH=WIDTH, few=few, load=load, store=store)
    namespace.update(read_tie=_read_tie, read_around=_read_around)
    exec(f"def {name}(number, {parameters}):\n{branches}    {ending}", namespace)
    return namespace[name]


_TIE_PARAMETERS = "options, factor, values, ego, first, end"
_TIE_BODY = (
    "table, source, target = options.table, factor.source, factor.target\n        "
    "for column in few(first, end, WIDTH): store(table, target, column, "
    "load(table, source, column) * {rule}(read_tie(options, factor, values, ego, column)))"
)
# These two apply a factor to the table's columns from first to end.
apply_change_rule = inlined(_generate("apply_change_rule", _TIE_PARAMETERS, CHANGE_RULES, _TIE_BODY))
apply_term_rule = inlined(_generate("apply_term_rule", _TIE_PARAMETERS, TERM_RULES, _TIE_BODY))
apply_walk_rule = compiled(
    _generate("apply_walk_rule", "walk", WALK_RULES, "return {rule}(walk)", "return 0.0")
)
# Multiplies product by the rule, for the actors from first to end.
apply_actor_rule = compiled(
    _generate(
        "apply_actor_rule",
        "graph, own, other, step, factor, product, first, end",
        ACTOR_RULES,
        "for ego in few(first, end): "
        "product[ego] *= {rule}(read_around(graph, ego, own, other, step, factor))",
    )
)


@inlined
def evaluate_inputs(
    term: Any,
    factors: np.ndarray,
    graph: Graph,
    values: np.ndarray,
    product: np.ndarray,
    first: int,
    end: int,
    step: float,
    own_shift: int,
) -> bool:
    """Set `product` to the product of a behaviour or rate term's factors; True if one reads ego's level."""
    for actor in few(first, end):
        product[actor] = 1.0
    reads_level = False
    for index in few(term.first_factor, term.end_factor):
        factor = factors[index]
        own, other = values[factor.own_row + own_shift], values[factor.other_row]
        apply_actor_rule(factor.rule, graph, own, other, step, factor, product, first, end)
        reads_level |= factor.reads_level != 0
    return reads_level
