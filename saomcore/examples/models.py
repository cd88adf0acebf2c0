"""Published models, for data with the variables friendship, sex, smoking, alcohol and esteem."""

from dataclasses import dataclass

from saomcore.data import Data
from saomcore.model import SAOM


@dataclass(frozen=True)
class ModelPreset:
    """`conditional` and `max_outdegree` are as in the published analysis."""

    title: str
    description: str
    formulas: tuple[str, ...]
    max_outdegree: int | None = None
    conditional: bool = False

    def model(self, data: Data) -> SAOM:
        return SAOM(self.formulas, data, max_outdegree=self.max_outdegree)


_FRIENDSHIP = (
    "friendship ~ density + recip + transTrip + transRecTrip + inPop + inAct + outAct"
    " + egoX(sex) + altX(sex) + sameX(sex)"
)

MODEL_PRESETS = {
    "model1": ModelPreset(
        "Model 1: reciprocity",
        "A first model: how many ties people keep, and whether they return them.",
        ("friendship ~ density + recip",),
        conditional=True,
    ),
    "model2": ModelPreset(
        "Model 2: closure, sex and smoking",
        "Reciprocity, friends of friends, and selection by sex and by smoking.",
        (
            "friendship ~ density + recip + transTrip + egoX(sex) + altX(sex) + simX(sex)"
            " + egoX(smoking) + altX(smoking) + simX(smoking)",
        ),
        conditional=True,
    ),
    "evolution": ModelPreset(
        "Evolution model",
        "Niezink, Snijders and van Duijn's first model: friendship, alcohol and self-esteem change "
        "independently.",
        (_FRIENDSHIP, "alcohol ~ linear + quad", "esteem ~ feedback + intercept"),
        max_outdegree=6,
    ),
    "coevolution": ModelPreset(
        "Co-evolution model",
        "Friendship, alcohol and self-esteem depend on one another, and self-esteem may buffer "
        "friends' influence.",
        (
            f"{_FRIENDSHIP} + egoX(alcohol) + altX(alcohol) + egoXaltX(alcohol)"
            " + egoX(esteem) + altX(esteem) + egoXaltX(esteem)",
            "alcohol ~ linear + quad + avAlt(friendship) + effFrom(esteem) + "
            "effFrom(esteem):avAlt(friendship)",
            "esteem ~ feedback + intercept + effFrom(alcohol) + indeg(friendship)",
        ),
        max_outdegree=6,
    ),
}
