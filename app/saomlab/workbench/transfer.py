"""Files from the browser, and to it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param

import saomcore as sc
from saomlab import theme
from saomlab.classroom.room import check_holding
from saomlab.text import Message
from saomlab.widgets import Component
from saomlab.workbench.upload import Files, is_project

MEGABYTE = 2**20


class Drop(Component):
    """Takes files that are dropped or chosen, in pieces. What is too large is refused before it is sent."""

    title = param.String()
    hint = param.String()

    _esm = Path(__file__).with_name("drop.js")
    _stylesheets: ClassVar[list[str]] = [
        theme.STYLESHEET,
        """
        label { display: flex; flex-direction: column; gap: 0.3em; padding: 1em; text-align: center;
          border: 2px dashed var(--line); border-radius: 10px; cursor: pointer; position: relative; }
        label:hover, label:focus-within, .over { border-color: var(--accent); background: var(--wash); }
        b { color: var(--accent); }
        span { font-size: 0.9em; }
        input { position: absolute; opacity: 0; width: 1px; height: 1px; }
        progress { width: 100%; accent-color: var(--accent); }
        """,
    ]

    def __init__(self, receive: Callable[[Files], object], message: Message, **params: Any) -> None:
        super().__init__(**params)
        self._receive, self._message = receive, message
        self._arriving: list[tuple[str, int, bytearray]] = []

    def _handle_msg(self, message: dict[str, Any]) -> None:
        accepted = False
        try:
            with pn.io.hold(), self._message.catching():
                self._take(**message)
                accepted = True
        finally:
            if not accepted:
                self._arriving = []
            self._send_msg(accepted)

    def _take(self, kind: str, **parts: Any) -> None:
        if kind == "begin":
            check_sizes(parts["files"])
            self._arriving = [(str(name), size, bytearray()) for name, size in parts["files"]]
        elif kind == "chunk":
            name, size, content = self._arriving[parts["at"]]
            content += parts["bytes"]
            if len(content) > size:
                raise ValueError(f"{name} changed while it was being sent. Try again.")
        elif kind == "end":
            arrived, self._arriving = self._arriving, []
            self._receive(tuple((name, bytes(content)) for name, _, content in arrived))
        else:
            raise ValueError(f"The browser could not read {parts['name']}. If it is a folder, zip it first.")


def check_sizes(files: list[tuple[str, int]]) -> None:
    for name, size in files:
        limit = sc.MAX_PROJECT_BYTES if is_project(name) else sc.MAX_UPLOAD_BYTES
        if not 0 <= size <= limit:
            raise ValueError(
                f"{name} is {size / MEGABYTE:,.1f} MB, and the limit is {limit / MEGABYTE:,.0f} MB."
                + " Zip it, or save it as an edge list." * (not is_project(name))
            )
    total = sum(size for _, size in files)
    check_holding({id(files): total})
    if total > sc.MAX_UNPACKED_BYTES:
        raise ValueError(f"Together the files pass the limit of {sc.MAX_UNPACKED_BYTES / MEGABYTE:,.0f} MB.")


class Download(Component):
    """Hands the browser a file over the visitor's own connection, so that it has no address."""

    _esm = Path(__file__).with_name("download.js")

    def __init__(self) -> None:
        super().__init__(width=0, height=0, margin=0)

    def send(self, name: str, content: str | bytes) -> None:
        if isinstance(content, str):
            # Without the mark, Excel misreads accents.
            content = content.encode("utf-8-sig" if name.endswith(".csv") else "utf-8")
        self._send_msg({"name": name, "content": content})
