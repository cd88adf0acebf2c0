"""A slip in a name neither drops a tie nor makes an actor until the user has said what it is."""

import itertools

import numpy as np
import pytest

import saomcore as sc
from tests.readers.test_surveys import HEAD, build, codes

ROWS = HEAD + "John,Zoë,Mary-Ann\nZoë,John,\nMary-Ann,{},Zoë\n"
EDGES = "from,to\nJohn,Zoë\nZoë,John\nJohn,Mary-Ann\nMary-Ann,{}\n"
AGES = "id,age\nJohn,12\nZoë,13\nMary-Ann,12\n"
LONG = "wave,id,age\n1,John,12\n1,Zoë,13\n1,Mary-Ann,12\n2,Zoë,14\n2,{},13\n2,Mary-Ann,12"
PLACES = {
    "a long table": lambda name: (
        {f"w{wave}.csv": ROWS.format("John") for wave in (1, 2)} | {"p.csv": LONG.format(name)}
    ),
    "a nomination": lambda name: {"w.csv": ROWS.format(name)},
    "a nomination, with attributes": lambda name: {"w.csv": ROWS.format(name), "p.csv": AGES},
    "an edge list": lambda name: {"w.csv": EDGES.format(name)},
    "an edge list, with attributes": lambda name: {"w.csv": EDGES.format(name), "p.csv": AGES},
    "an attribute's row": lambda name: {"w.csv": ROWS.format("John"), "p.csv": AGES.replace("John", name)},
    "one wave's row": lambda name: {
        "w1.csv": ROWS.format("John"),
        "w2.csv": ROWS.format("John").replace("\nJohn", f"\n{name}"),
    },
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("slip", ["Jonh", "Jon", "Johhn", "Jphn", "Jóhn"])
def test_a_slip_is_asked_about_and_its_correction_gives_the_clean_study(place, slip):
    with pytest.raises(sc.DoubtfulNames, match=f"'{slip}' may be a slip for 'John'") as raised:
        build(PLACES[place](slip))
    assert raised.value.meant == {slip: ("John",)}
    data, clean = build(PLACES[place](slip), spellings={slip: "John"}), build(PLACES[place]("John"))
    assert data.actors == clean.actors
    assert codes(PLACES[place](slip), spellings={slip: "John"}) == codes(PLACES[place]("John"))
    for name in clean.keys() - clean.networks.keys():
        np.testing.assert_array_equal(data[name].values, clean[name].values)
    assert f"The id '{slip}' was read as 'John'." in data.notes


@pytest.mark.parametrize(("slip", "right"), [("Zoe", "Zoë"), ("Mary Ann", "Mary-Ann")])
def test_accents_and_hyphens(slip, right):
    with pytest.raises(sc.DoubtfulNames) as raised:
        build({"w.csv": ROWS.format("John").replace("Zoë,John,", f"Zoë,John,{slip}")})
    assert raised.value.meant == {slip: (right,)}


def test_a_like_name_can_be_somebody_else():
    data = build({"w.csv": ROWS.format("Joan")}, spellings={"Joan": "Joan"})
    assert any("outside the study, to 'Joan'" in note for note in data.notes)
    file = ("w.csv", EDGES.format("Joan").encode())
    assert "Joan" in sc.read_network(file, spellings={"Joan": "Joan"}).actors


def test_a_correction_never_picks_one_of_two_values():
    file = ("p.csv", LONG.format("Jonh").replace("14", "13").encode())
    with pytest.raises(ValueError, match="Correct the spelling of 'John' in the file itself"):
        sc.read_attributes(file, spellings={"Jonh": "John"})


CODES = ["".join(letters) for letters in itertools.product("ABCDEFGH", repeat=4)][:64]


@pytest.mark.parametrize(
    ("text", "actors"),
    [
        (HEAD + "Anna,Anne,\nAnne,Anna,Bert\nBert,Anna,", 3),
        ("from,to\nAnna,Anne\nAnne,Anna\nBert,Anna\nBert,Anne", 3),
        (HEAD + "pupil1,pupil2,\npupil2,pupil1,pupil4\npupil3,pupil1,", 3),
        (HEAD + "Nona,Bert,none\nBert,Nona,Cleo\nCleo,none,none", 3),
        ("from,to\n" + "".join(f"AAAA,{code}\n" for code in CODES[1:]), 64),
    ],
)
def test_names_that_the_files_tell_apart_and_codes_are_not_asked_about(text, actors):
    assert build({"w.csv": text}).n_actors == actors


@pytest.mark.parametrize(
    ("spellings", "message"),
    [
        ({"Zoë": "John"}, "'John', 'Zoë' each have a row in one table"),
        ({"Jonh": "John", "John": "Jonh"}, "lead to one another"),
    ],
)
def test_spellings_that_cannot_hold_are_refused(spellings, message):
    with pytest.raises(ValueError, match=message):
        build({"w.csv": ROWS.format("Jonh")}, spellings=spellings)
