"""A block of HTML with controls in it, drawn afresh from the state after every change."""

import re
from collections.abc import Callable, Mapping
from html import unescape
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import panel as pn
import param

from saomlab import theme
from saomlab.text import escape
from saomlab.widgets import Component

STYLESHEETS = [theme.STYLESHEET, Path(__file__).with_name("form.css").read_text(encoding="utf-8")]


class _Fault(NamedTuple):
    words: str
    typed: str
    replaces: str | None  # The value that the field held; None for a control that is not typed in.


class Form(Component):
    """`draw(form)` gives the HTML, with controls from `form.button`, `form.field` and so on.

    A control's name is unique in its form, and is what a screen reader calls it. If its action raises a
    ValueError, the sentence shows beside it, and what was typed stays.
    """

    html = param.String()

    _esm = Path(__file__).with_name("form.js")
    _stylesheets: ClassVar[list[str]] = STYLESHEETS

    def __init__(self, draw: Callable[["Form"], str], **params: Any) -> None:
        super().__init__(**params)
        self._draw = draw
        self._actions: dict[str, Callable[[str], object]] = {}
        self._values: dict[str, str] = {}
        self._faults: dict[str, _Fault] = {}

    @property
    def mistyped(self) -> dict[str, str]:
        """The fields that hold something which was refused, with the reason."""
        return {name: fault.words for name, fault in self._faults.items() if fault.replaces is not None}

    def require_correct(self) -> None:
        for name in self.mistyped:
            raise ValueError(f"First correct “{name}” below.")

    def refresh(self) -> None:
        self._actions, self._values = {}, {}
        self.html = self._draw(self)
        self._faults = {name: fault for name, fault in self._faults.items() if name in self._actions}

    def use(self, name: str, value: str = "") -> None:
        """Press a button, or give a control a value."""
        action, replaces = self._actions[name], self._values.get(name)
        self._faults = {other: self._faults[other] for other in self.mistyped if other != name}
        with pn.io.hold():
            try:
                action(value)
            except ValueError as error:
                self._faults[name] = _Fault(str(error), value, replaces)
            self.refresh()

    def forget_faults(self) -> None:
        self._faults = {}

    def _handle_msg(self, message: list[str]) -> None:
        name, value = message
        if name in self._actions:  # It may have gone while the click was on its way.
            self.use(name, str(value))

    def button(
        self,
        name: str,
        action: Callable[[], object],
        *,
        html: str | None = None,
        look: str = "plain",
        pressed: bool | None = None,
        disabled: bool = False,
    ) -> str:
        """`look` is "plain", "primary", "link", "chip" or "item". `html` shows in place of the name."""
        state = "" if pressed is None else f' aria-pressed="{str(pressed).lower()}"'
        # What shows must be part of what is spoken, or a voice command would not find the button.
        words = unescape(re.sub("<[^>]*>", "", html or ""))
        labelled = words in name or not any(map(str.isalnum, words))
        if not labelled:
            html = f'{html} <span class="spoken">{escape(name)}</span>'
        attributes = (
            self._register(name, lambda _: action(), labelled=labelled) + state + " disabled" * disabled
        )
        return f'<button class="{look}" {attributes}>{html or escape(name)}</button>{self._fault(name)}'

    def choice(
        self,
        name: str,
        options: Mapping[str, str],
        value: str,
        action: Callable[[str], object],
        *,
        label: str | None = None,
        wanted: bool = False,
    ) -> str:
        """A `wanted` choice stands out, as one that has yet to be made."""
        attributes = self._register(name, lambda chosen: chosen in options and action(chosen))
        attributes += ' aria-invalid="true"' * wanted
        items = "".join(
            f'<option value="{escape(key)}"{" selected" * (key == value)}>{escape(words)}</option>'
            for key, words in options.items()
        )
        return self._labelled(name, label, f"<select {attributes}>{items}</select>")

    def checkbox(
        self, name: str, value: bool, action: Callable[[bool], object], *, label: str | None = None
    ) -> str:
        attributes = self._register(name, lambda state: action(bool(state))) + " checked" * value
        words = escape(name if label is None else label)
        return f'<label><input type="checkbox" {attributes}>{words}</label>{self._fault(name)}'

    def field(
        self,
        name: str,
        value: str,
        action: Callable[[str], object],
        *,
        label: str | None = None,
        width: str = "6em",
        hint: str = "",
        live: bool = False,
    ) -> str:
        """A line of text. A `live` one acts while it is typed in, and the others when it is left."""
        shown = self._typed(name, value)
        attributes = self._register(name, action) + " data-live" * live
        return self._labelled(
            name,
            label,
            f'<input type="text" {attributes} value="{shown}" placeholder="{escape(hint)}" '
            f'style="width: {width}" spellcheck="false">',
        )

    def area(self, name: str, value: str, action: Callable[[str], object]) -> str:
        shown = self._typed(name, value)
        attributes = self._register(name, action)
        return f'<div><textarea {attributes} spellcheck="false">{shown}</textarea>{self._fault(name)}</div>'

    def _typed(self, name: str, value: str) -> str:
        self._values[name] = value
        if name in self._faults and self._faults[name].replaces != value:
            del self._faults[name]
        return escape(self._faults[name].typed if name in self._faults else value)

    def _register(self, name: str, action: Callable[[str], object], *, labelled: bool = True) -> str:
        self._actions[name] = action
        invalid = ' aria-invalid="true"' * (name in self.mistyped)
        return f'data-name="{escape(name)}"' + f' aria-label="{escape(name)}"' * labelled + invalid

    def _labelled(self, name: str, label: str | None, control: str) -> str:
        words = escape(name if label is None else label)
        return f"<label>{f'<span>{words}</span>' * bool(words)}{control}</label>{self._fault(name)}"

    def _fault(self, name: str) -> str:
        # The empty element keeps the controls after it in their places, and so keeps their focus.
        return notice(self._faults[name].words, "error") if name in self._faults else "<div hidden></div>"


def static(html: str, **params: Any) -> Form:
    """Trusted HTML without controls, in the forms' look."""
    form = Form(lambda _: html, **params)
    form.refresh()
    return form


def notice(words: str, tone: str = "info", *, lead: str = "") -> str:
    role = "alert" if tone == "error" else "status"
    return f'<div class="notice {tone}" role="{role}"><b>{escape(lead)}</b> {escape(words)}</div>'


def row(*parts: str, look: str = "") -> str:
    return f'<div class="row {look}">{"".join(parts)}</div>'


def stack(*parts: str, look: str = "") -> str:
    return f'<div class="stack {look}">{"".join(parts)}</div>'


def heading(words: str) -> str:
    return f'<h2 class="minor">{escape(words)}</h2>'


def remark(words: str) -> str:
    return f'<div class="muted small">{escape(words)}</div>' if words else ""


def fold(title: str, *parts: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{stack(*parts)}</details>"


def whole_number(text: str, what: str, lowest: int, highest: int) -> int:
    text = text.strip()
    if not (text.isdecimal() and len(text) < 25 and lowest <= int(text) <= highest):
        raise ValueError(f"{what} is a whole number from {lowest:,} to {highest:,}, not “{text[:40]}”.")
    return int(text)


def decimal_number(text: str) -> float:
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        raise ValueError(f"“{text[:40]}” is not a number. Write it like -1.5, with a point.") from None
