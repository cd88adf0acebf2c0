import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import saomcore as sc

nan = np.nan
TIES = np.array([[0, 1, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
IDS = ["d", "a", "c", "b"]
FRAME = pd.DataFrame(TIES, IDS, IDS)
NET = sc.Network([TIES, TIES.T, TIES])


@pytest.mark.parametrize(
    "wave",
    [
        TIES.tolist(),
        TIES.astype(bool),
        sparse.csr_matrix(TIES),
        sparse.coo_array(TIES),
        pd.DataFrame(TIES, dtype="Int64"),
        FRAME.iloc[::-1, [2, 0, 3, 1]],
        nx.from_pandas_adjacency(FRAME.iloc[::-1, ::-1], nx.DiGraph),
        nx.DiGraph([("c", "a"), ("a", "d"), ("d", "a"), ("d", "c")]),
    ],
)
def test_every_kind_of_wave_gives_the_same_codes(wave):
    np.testing.assert_array_equal(sc.Network([wave, FRAME], actors=IDS).codes, [TIES, TIES])


def test_codes_and_self_ties():
    network = sc.Network([[[2, 2, 9], [nan, 9, 10], [11, 0, 1]]], tie=(1, 2), missing=9)
    assert network.codes.tolist() == [[[0, 1, -1], [-1, 0, 10], [11, 0, 0]]]
    assert sc.Data(net=network).notes == ("net: 2 self-ties were dropped.",)
    assert sc.Network([[[0, 10], [0, 0]]], missing=(10,)).codes[0, 0, 1] == sc.MISSING


def test_variables_are_matched_by_id():
    data = sc.Data(
        age=sc.Covariate(pd.Series({"a": 1, "b": 3, "c": 2, "d": 0})),
        net=sc.Network([FRAME, FRAME]),
        km=sc.DyadicCovariate(FRAME.iloc[::-1]),
        stay=sc.Presence({"a": [1, 2], "b": [(1.5, 2)], "c": [1, 2], "d": [1, 2]}),
    )
    assert data.actors == tuple(IDS)
    assert data["age"].values[:, 0].tolist() == [0, 1, 2, 3]
    np.testing.assert_array_equal(data["km"].values[0], TIES)
    assert data.present()[:, 0].tolist() == [True, True, True, False]


def test_an_actor_whom_no_graph_names_is_kept():
    graph = nx.DiGraph([("c", "a"), ("a", "d"), ("d", "a"), ("d", "c")])
    data = sc.Data(net=sc.Network([graph]), age=sc.Covariate(range(4), actors=IDS))
    np.testing.assert_array_equal(data["net"].codes[0], TIES)


def test_nothing_can_be_changed_from_outside():
    values = np.ones((4, 3))
    data = sc.Data(self=NET, mood=sc.Ordinal(values))
    values[0, 0] = 5
    assert data["mood"].values[0, 0] == 1
    for array in (data["mood"].values, data.filled("mood"), data.tie_codes("self"), data.present()):
        assert not array.flags.writeable
    with pytest.raises(AttributeError):
        data.title = "new"


def test_select_replace_and_describe():
    data = sc.Data(
        net=NET,
        per_wave=sc.Covariate(np.arange(12).reshape(4, 3)),
        per_period=sc.Covariate(np.arange(8).reshape(4, 2)),
        stay=sc.Presence([[1, 3], [2.5, 3], [1, 1.5], [1, 3]]),
    ).described(title="Toy", simulated=True, true_params={"net: density": -1})
    part = data.select(actors=[3, 2], waves=[2, 3])
    assert (part.actors, part.title, part.simulated, part.true_params) == (("3", "2"), "Toy", True, None)
    assert part["net"].codes.tolist() == [[[0, 0], [1, 0]], [[0, 1], [0, 0]]]
    assert part["per_wave"].values.tolist() == [[7, 8], [4, 5]]
    assert part["per_period"].values.tolist() == [[5], [3]]
    assert part.presence.intervals == ((), ((1.5, 2),))
    changed = data.replace(stay=None, age=sc.Covariate({4: 40, 1: 10, 3: 30, 2: 20}))
    assert changed.presence is None
    assert changed["age"].values[:, 0].tolist() == [10, 20, 30, 40]
    assert changed.true_params["net: density"] == -1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sc.Network([TIES, TIES * 9]), r"(?s)Wave 2, row 1, column 2 holds 9.*missing=\(9,\)"),
        (lambda: sc.Network([sparse.csr_array(TIES / 2)]), "holds 0.5"),
        (lambda: sc.Network([TIES, TIES[:3, :3]]), "wave 1 is 4 x 4, wave 2 is 3 x 3"),
        (lambda: sc.Network([TIES[:3]]), r"square.*\(3, 4\)"),
        (lambda: sc.Network([TIES], tie=(1, 2), missing=(2,)), "both as"),
        (lambda: sc.Network([TIES], actors="aabc".replace("", " ").split()), "repeat: 'a'"),
        (lambda: sc.Network([TIES] * 51), "limit is 50"),
        (lambda: sc.Network([sparse.coo_array((10**6, 10**6))]), "limit is 10,000"),
        (lambda: sc.Network(["wave1.csv"]), "read_network"),
        (lambda: sc.Ordinal([[1, 2.5]]), "2.5 at wave 2.*continuous"),
        (lambda: sc.Ordinal([[1, 99]]), "99 levels.*continuous"),
        (lambda: sc.Ordinal([[1, 5]], limits=(1, 4)), "outside the limits"),
        (lambda: sc.Continuous([[1, -5]], bounds=(0, np.inf)), "outside the bounds"),
        (lambda: sc.Covariate([1, np.inf]), "infinite"),
        (lambda: sc.Covariate([1, "girl"]), "row 2 holds 'girl'"),
        (lambda: sc.Presence([[1, 2, 3]]), "actor 1"),
        (lambda: sc.Data(net=NET, age=[1, 2, 3, 4]), "wrapping"),
        (lambda: sc.Data(net=NET, other=NET), "one Network"),
        (lambda: sc.Data(net=NET, age=sc.Covariate([1, 2, 3])), "'age' has 3 actors, but 'net' has 4"),
        (lambda: sc.Data(net=NET, mood=sc.Ordinal(np.ones((4, 2)))), "'net' has 3, 'mood' has 2"),
        (lambda: sc.Data(net=NET, mood=sc.Ordinal(np.full((4, 3), nan))), "'mood' has no observed"),
        (lambda: sc.Data(net=NET, age=sc.Covariate(np.ones((4, 4)))), "'age' has 4 sets"),
        (lambda: sc.Data(net=NET, stay=sc.Presence([[1, 4]] * 4)), "last wave is 3"),
        (lambda: sc.Data(n=sc.Network([FRAME]), x=sc.Covariate(range(4), actors=list("dAcb"))), "'a'.*'A'"),
        (lambda: sc.Data(friends=NET)["freinds"], "Did you mean 'friends'"),
        (lambda: sc.Data(net=NET).select(waves=[0, 1]), "from 1 to 3"),
        (lambda: sc.Data(net=NET).select(actors=[1, 7]), "'7'"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_large_network_needs_little_more_memory_than_its_codes():
    wave = sparse.random_array((2000, 2000), density=0.002, random_state=1).astype(bool)
    tracemalloc.start()
    data = sc.Data(net=sc.Network([wave] * 3))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * data["net"].codes.nbytes
