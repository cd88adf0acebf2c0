"""The controls that every page shares."""

from saomlab.widgets.base import Component
from saomlab.widgets.choice import Choice
from saomlab.widgets.controls import Pills, Slider, button
from saomlab.widgets.playback import Playback

__all__ = ["Choice", "Component", "Pills", "Playback", "Slider", "button"]
