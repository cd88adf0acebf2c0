"""The first takes the defaults, so a lesson starts from those."""

from typing import Any

from saomlab.explorers.base import Preset

_TIES = "friendship ~ density + recip"
_OPINION = "opinion ~ feedback + avAlt(friendship) + wiener"


def _model(formulas: list[str], weights: dict[str, float], **settings: Any) -> dict[str, Any]:
    return {"formulas": formulas, "base_weights": weights, **settings}


PRESETS = {
    "reciprocity": Preset(
        "Reciprocity",
        "Returned ties last longer, so mutual pairs pile up. At weight 0 they are as rare as by chance.",
        {},
    ),
    "closure": Preset(
        "Closure",
        "Friends of friends become friends, and a random web draws together into tight clusters.",
        _model(
            [f"{_TIES} + transTrip + outAct + inPop"],
            {"rate": 10, "density": -0.9, "recip": 1.5, "transTrip": 1.1, "outAct": -0.25, "inPop": -0.2},
        ),
    ),
    "popularity": Preset(
        "Runaway popularity",
        "Ties go to those who have many, so a small lead grows until a star is named by nearly everybody.",
        _model(
            [f"{_TIES} + inPop + outAct"],
            {"rate": 5, "density": -2.0, "recip": 0.5, "inPop": 0.25, "outAct": -0.2},
        ),
    ),
    "homophily": Preset(
        "Homophily",
        "A tie within one's own sex is likelier at each step, which is enough to split the network in two.",
        _model([f"{_TIES} + sameX(sex)"], {"density": -3.0, "recip": 1.2, "sameX(sex)": 1.8}, colour="sex"),
    ),
    "consensus": Preset(
        "Consensus",
        "Each is pulled towards the average of their friends, and the spread of opinion all but vanishes.",
        _model(
            [_TIES, _OPINION],
            {"rate": 2, "density": -1.6, "recip": 1.2, "wiener": 0.1, "feedback": -1, "avAlt(friendship)": 1},
        ),
    ),
    "polarisation": Preset(
        "Polarisation",
        "Like-minded friends push each other outwards, into two camps. With similarity at 0, none form.",
        _model(
            [f"{_TIES} + simX(opinion)", _OPINION],
            {"rate": 8, "density": -2.1, "recip": 1.2, "simX(opinion)": 4}
            | {"wiener": 0.2, "feedback": -0.6, "avAlt(friendship)": 1},
        ),
    ),
    "versus": Preset(
        "Selection or influence?",
        "Left, ties follow drinking. Right, drinking follows ties. Friends end equally alike (Moran's I).",
        _model(
            [f"{_TIES} + simX(alcohol)", "alcohol ~ quad + avSim(friendship)"],
            {"friendship: rate": 2, "density": -1.9, "recip": 1.5, "simX(alcohol)": 1.9}
            | {"alcohol: rate": 0.3, "quad": 0.3, "avSim(friendship)": 0},
            data="circles",
            horizon=3.0,
            seed=3,  # Both of the runs that are drawn end near the average.
            compare=True,
            measures=["Moran's I", "spread", "density"],
            titles=["Selection", "Influence"],
            other_weights={
                "friendship: rate": 0.3,
                "simX(alcohol)": 0,
                "alcohol: rate": 3,
                "avSim(friendship)": 6,
            },
        ),
    ),
    "school": Preset(
        "The school",
        "A full model on 160 simulated pupils: friendship, alcohol and self-esteem co-evolve.",
        {"data": "school", "horizon": 1.0},
    ),
}
