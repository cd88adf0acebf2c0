import networkx as nx
import numpy as np
import pytest

import saomcore as sc
from saomcore import Intervention


def sober(actors="indegree", count=5, **options):
    return Intervention("set", actors, count, variable="alcohol", value=1, **options)


@pytest.mark.parametrize("actors", ["random", "indegree", [3, 4]])
@pytest.mark.parametrize("hold", [False, True])
def test_without_influence_and_selection_nothing_spills_over(model, actors, hold):
    params = {**model.data.true_params, "alcohol: avAlt(friendship)": 0, "friendship: simX(alcohol)": 0}
    result = sc.intervene(model, sober(actors, hold=hold), params=params, runs=20, seed=1)
    split = result.split()
    assert (split["spillover"] == 0).all() and (split["direct"] == split["total"]).all()
    assert (split.query("outcome == 'alcohol: mean'")["direct"] < 0).all()


def test_the_split_is_that_of_the_actors_own_values(model):
    result = sc.intervene(model, sober([3, 4, 9], hold=True), runs=100, seed=1)
    start = model.start_state().with_values("alcohol", [2, 3, 8], 1).holding("alcohol", [2, 3, 8])
    before, after = (
        model.project(model.data.true_params, runs=100, seed=1, start=state).values["alcohol"][:, 0]
        for state in (None, start)
    )
    change = (after - before).mean(axis=0)
    row = result.split().query("outcome == 'alcohol: mean'").iloc[-1]
    assert (after[:, [2, 3, 8]] == 1).all()
    assert [row["total"], row["direct"]] == pytest.approx([change.mean(), change[[2, 3, 8]].sum() / 25])
    assert row["spillover"] < -4 * row["spillover error"]
    assert result.actor_effects["intervention", "alcohol"].tolist() == pytest.approx(change.tolist())


def test_rules_pick_whom_they_say_and_draw_among_equals(model):
    rules = {rule: sober(rule, 3) for rule in ("random", "indegree", "outdegree", "betweenness")}
    rules |= {"boys": sober("highest", 3, by="sex"), "low": sober("lowest", 3, by="esteem")}
    chosen = sc.intervene(model, rules, runs=60, seed=1, steps=1).chosen
    graph, sex = nx.DiGraph(model.start_state().matrix), model.data["sex"].values[:, 0]
    scores = {
        "indegree": dict(graph.in_degree).values(),
        "outdegree": dict(graph.out_degree).values(),
        "betweenness": nx.betweenness_centrality(graph).values(),
        "low": -model.data["esteem"].values[:, 0],
        "boys": sex,
    }
    for name, values in scores.items():
        values = np.array(list(values))
        assert ((chosen[name] > 0) == (values >= np.sort(values)[-3])).all()
    assert chosen.sum().tolist() == pytest.approx([3] * 6) and chosen["random"].max() < 0.4


def test_the_absent_are_never_targeted():
    school = sc.example_model("school")
    chosen = sc.intervene(school, sober("random", 150), runs=2, steps=1).chosen["intervention"]
    assert chosen[~school.data.present()[:, 0]].tolist() == [0] * 7


def test_ties_are_added_and_cut_and_actors_removed(model):
    matrix = model.start_state().matrix
    quiet = np.argsort(matrix.sum(axis=1))[:3]
    gap = next(j for j in range(25) if j != quiet[0] and not matrix[quiet[0], j])
    arms = {
        "add": Intervention("add ties", ties=[(quiet[0] + 1, gap + 1)]),
        "cut": Intervention("cut ties", ties=(np.argwhere(matrix)[:2] + 1).tolist()),
        "isolate": Intervention("isolate", [1, 2]),
        "remove": Intervention("remove", [1, 2]),
        "connect": Intervention("connect", (quiet + 1).tolist()),
        "crowd": Intervention("connect", "random", 25),
    }
    result = sc.intervene(model, arms, runs=4, seed=1)
    degrees = result.table("mean degree").query("time == 0").set_index("world")["mean"]
    ties, rest, new = matrix.sum(), matrix[2:, 2:].sum(), 6 - matrix[np.ix_(quiet, quiet)].sum()
    assert degrees.tolist() == pytest.approx(
        [ties / 25, (ties + 1) / 25, (ties - 2) / 25, rest / 25, rest / 23, (ties + new) / 25, 6]
    )
    alcohol = model.data["alcohol"].values[:, 0]
    row = result.split().query("world == 'remove' and outcome == 'alcohol: mean'").iloc[0]
    assert [row["direct"], row["spillover"]] == pytest.approx([alcohol[2:].mean() - alcohol.mean(), 0])


def test_a_shift_stops_at_the_end_of_the_scale(model):
    shift = Intervention("shift", "random", 25, variable="alcohol", value=-2)
    start = sc.intervene(model, shift, runs=2).table("alcohol: mean").query("time == 0")["mean"].iloc[-1]
    assert start == pytest.approx((model.data["alcohol"].values[:, 0] - 2).clip(1).mean())


@pytest.mark.parametrize(
    ("intervention", "cause"),
    [
        (Intervention("nudge"), "no action"),
        (sober("tallest"), "no rule"),
        (sober(count=None), "`count`"),
        (sober(count=26), "`count`"),
        (sober([99]), "not among the actors"),
        (sober("highest"), "`by`"),
        (Intervention("set", [1], variable="sex", value=1), "not a dependent behaviour"),
        (Intervention("set", [1], variable="alcohol", value=9), "runs from 1 to 5"),
        (Intervention("shift", [1], variable="alcohol", value=0.5), "whole steps"),
        (Intervention("remove", "random", 24), "must remain"),
        (Intervention("add ties", ties=[(1, 1)]), "cannot change"),
        (Intervention("add ties", ties=[1, 2]), "pairs"),
        (Intervention("add ties", ties=[(1, j) for j in range(2, 10)]), "limit of .* ties"),
        ({"baseline": sober()}, "other than"),
    ],
)
def test_a_bad_intervention_is_named(model, intervention, cause):
    with pytest.raises(ValueError, match=cause):
        sc.intervene(model, intervention)
