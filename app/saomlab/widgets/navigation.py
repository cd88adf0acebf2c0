"""The bar of pages, which also keeps the address, the title and the focus with the page on screen."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from saomlab import theme
from saomlab.widgets.base import Component


class Navigation(Component):
    pages = param.List(doc="A slug and a title for each page.")
    query = param.String()
    dark = param.Boolean(False)
    presenting = param.Boolean(False)

    _esm = Component.script("navigation.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        nav { display: flex; align-items: center; height: 46px; color: #c9d4e0; font-size: 14.5px;
          overflow-x: auto; scrollbar-width: none; white-space: nowrap; }
        a { color: inherit; text-decoration: none; padding: 0 0.8em; line-height: 46px; }
        a:first-child { color: #fff; font-weight: 700; font-size: 17px; padding-left: 0; }
        a:hover, a[aria-current] { color: #fff; }
        a[aria-current]:not(:first-child) { box-shadow: inset 0 -3px #6db3ee; }
        :focus-visible { outline-color: #fff; outline-offset: -4px; }
        button:focus-visible { outline-offset: 2px; }
        .skip { position: absolute; z-index: 1; top: 9px; background: #fff; color: #1b2a3d; }
        .skip:not(:focus) { clip-path: inset(50%); }
        @media (max-width: 900px) { a { padding: 0 0.5em; } }
        button { margin: 0 0.5em 0 auto; padding: 0.15em 0.8em; border: 1px solid #ffffff55;
          border-radius: 1em; }
        button[aria-checked="true"] { background: #fff; color: #1b2a3d; }
        """,
    ]

    def __init__(self, follow: Callable[[str], None], **params: Any) -> None:
        super().__init__(margin=0, styles=theme.SHRINKS, **params)
        self._follow = follow

    def _handle_msg(self, query: str) -> None:
        try:
            self._follow(query)
        finally:
            self._send_msg("opened")
