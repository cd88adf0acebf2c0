"""The explorers that a lesson can embed, by the name that its `use` field gives."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from saomlab.course.claims import Claim, read_claims
from saomlab.course.fields import Fields, LessonError, Place

if TYPE_CHECKING:
    from saomlab.explorers.base import Explorer

# Imported when first wanted, so that reading a folder of lessons needs neither Panel nor the engine.
EXPLORERS = {
    "markov": "saomlab.explorers.markov:MarkovExplorer",
    "sde": "saomlab.explorers.sde:SDEExplorer",
    "microsteps": "saomlab.explorers.microsteps:MicroSteps",
    "sandbox": "saomlab.explorers.sandbox:Sandbox",
    "scenario": "saomlab.explorers.whatif:ScenarioExplorer",
    "sweep": "saomlab.explorers.whatif:SweepExplorer",
    "intervention": "saomlab.explorers.whatif:InterventionExplorer",
    "decomposition": "saomlab.explorers.whatif:DecompositionExplorer",
    "studies": "saomlab.explorers.whatif:StudiesExplorer",
    "waves": "saomlab.course.explorers.waves:Waves",
    "matrix": "saomlab.course.explorers.matrix:Matrix",
    "spacing": "saomlab.course.explorers.waves:Spacing",
    "selection-table": "saomlab.course.explorers.tables:SelectionTable",
    "influence-table": "saomlab.course.explorers.tables:InfluenceTable",
    "moments": "saomlab.course.explorers.moments:Moments",
    "study": "saomlab.course.explorers.study:Study",
    "two-worlds": "saomlab.course.explorers.two_worlds:TwoWorlds",
    "categories": "saomlab.course.explorers.categories:Categories",
}
WITHOUT_ENGINE = ("markov", "sde", "waves", "matrix", "categories")

_TABLE_HEIGHT, _CONTROLS_HEIGHT = 220, 70
_OWN_FIELDS = ("id", "use", "controls", "height", "claims")


@dataclass(frozen=True)
class Widget:
    """An explorer in a lesson. Every field but its own few is one of the explorer's settings."""

    id: str
    place: Place
    use: str
    controls: list[str]
    height: int  # Of the picture, in pixels; 0 leaves it to the explorer.
    settings: dict[str, Any]
    claims: tuple[Claim, ...]

    @property
    def kind(self) -> type[Explorer]:
        return resolve_name(EXPLORERS[self.use])

    @property
    def least_height(self) -> int:
        """The room to keep for it before it is drawn, so that the text around it hardly moves."""
        return (self.height or self.kind.embedded_height or _TABLE_HEIGHT) + _CONTROLS_HEIGHT

    def build(self) -> Explorer:
        try:
            explorer = self.kind(controls=self.controls, **deepcopy(self.settings))
        except (ValueError, TypeError, LookupError) as error:
            raise LessonError(self.place, f"The widget cannot be built. {error}") from None
        if self.height:
            explorer.embedded_height = self.height
        return explorer


def read_widget(fields: Fields) -> Widget:
    use = fields.text("use")
    if use not in EXPLORERS:
        raise fields.error("use", f"There is no widget {use!r}. The widgets are: {', '.join(EXPLORERS)}.")
    if "height" in fields and not 100 <= fields.number("height") <= 2000:
        raise fields.error("height", "A height is from 100 to 2000 pixels.")
    name = fields.text("id", use)
    return Widget(
        name,
        fields.place,
        use,
        [control.source for control in fields.word_list("controls")],
        int(fields.number("height", 0)),
        {setting: fields.value(setting) for setting in fields.names() if setting not in _OWN_FIELDS},
        read_claims(fields, "claims", widget=name),
    )
