"""A choice from a list, in the browser's own controls, which keyboards and screen readers can work."""

from typing import Any, ClassVar

import panel as pn
import param

from saomlab import theme
from saomlab.widgets.base import Component


class Choice(Component):
    """A menu, or with `several` a set of tick boxes whose `value` is a list."""

    label = param.String()
    options = param.Dict({}, doc="The value of each label; text or a number.")
    value = param.Parameter()
    several = param.Boolean(False, constant=True)

    _esm = Component.script("choice.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        .choice > span { display: block; font-size: 0.9em; }
        select { width: 100%; padding: 0.3em 0.4em; border: 1px solid var(--line); border-radius: 6px;
          background: var(--paper); color: inherit; text-overflow: ellipsis; }
        [role="group"] { display: flex; flex-wrap: wrap; gap: 0.15em 0.8em; }
        [role="group"] label { display: inline-flex; align-items: center; gap: 0.3em; min-height: 24px; }
        input { accent-color: var(--accent); margin: 0; }
        """,
    ]

    def _handle_msg(self, message: dict[str, Any]) -> None:
        chosen, values = message.get("chosen"), list(self.options.values())
        with pn.io.hold():
            if chosen in values and self.several:
                self.value = [one for one in values if (one in self.value) != (one == chosen)]
            elif chosen in values:
                self.value = chosen
        # A choice that was refused leaves `value` as it was, so the browser must be told to show it again.
        self._send_msg("answered")
