"""Each opens on the options of one actor. The first takes the defaults, so a lesson starts from those."""

from typing import Any

from saomlab.explorers.base import Preset

_TIES = "friendship ~ density + recip"


def _for(actor: int, variable: str = "friendship", **settings: Any) -> dict[str, Any]:
    return {"moves": [[0, "actor", actor], [0, "variable", variable]], **settings}


PRESETS = {
    "first": Preset(
        "Four actors",
        "Raise reciprocity, and returning a tie gains on the other options. Then step on to the choice.",
        {},
    ),
    "closure": Preset(
        "Triangles",
        "A tie from A to D would close two triplets, through B and C. Point at that option to see them.",
        _for(0, data="six", formulas=[f"{_TIES} + transTrip"], base_weights={"transTrip": 0.8}),
    ),
    "selection": Preset(
        "Selection",
        "F's likeliest new tie is to D, who drinks just as much. Ties change here, and drinking does not.",
        _for(
            5,
            data="six",
            formulas=[f"{_TIES} + simX(alcohol)"],
            base_weights={"simX(alcohol)": 3.0},
            colour="alcohol",
        ),
    ),
    "influence": Preset(
        "Influence",
        "A's friends drink more than A does, so a step up is likelier than a step down.",
        _for(
            0,
            "alcohol",
            data="six",
            formulas=[_TIES, "alcohol ~ linear + quad + avAlt(friendship)"],
            base_weights={"alcohol: rate": 2.0, "quad": -0.3, "avAlt(friendship)": 0.8},
        ),
    ),
    "drift": Preset(
        "Drift",
        "Self-esteem takes no steps. It drifts all the time, pushed by the same kind of weighted sum.",
        _for(
            0,
            data="six",
            formulas=[_TIES, "esteem ~ feedback + intercept + avAlt(friendship) + wiener"],
            base_weights={"wiener": 0.5, "feedback": -1.5, "avAlt(friendship)": 1.0},
            inspected="esteem",
        ),
    ),
    "model1": Preset(
        "Model 1",
        "A textbook's model: returning the tie has a positive utility, but is only one of 129 options.",
        _for(0, data="chapter"),
    ),
    "school": Preset(
        "The school",
        "Play the full model at 64×: opportunities outrun changes, and changes outrun net differences.",
        {"data": "school"},
    ),
}
