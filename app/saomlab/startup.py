"""What a server does before its first visitor connects, and for each tab."""

import logging
import mimetypes
import pkgutil
import warnings
from functools import cache
from importlib import import_module
from typing import Any

import panel as pn
from bokeh.server.views.ws import WSHandler
from panel.io import document as writing
from tornado.websocket import WebSocketClosedError

import saomlab
from saomlab import memory, shell


def open_session() -> Any:
    """The dashboard for the tab that is connecting."""
    prepare_server()
    pn.state.on_session_destroyed(_end_session)
    return shell.build()


def _end_session(context: Any) -> None:
    # Panel keeps the view of each session's notifications, and with it the document, for ever.
    for key, (_, _, document, _) in list(pn.state._views.items()):
        if document is context._document:
            del pn.state._views[key]
    memory.release_soon()


@cache
def prepare_server() -> None:
    define_components()
    # Windows takes these from its registry, where other programs leave types that browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    _send_promptly()
    _send_the_last_update()
    logging.getLogger("asyncio").addFilter(_is_news)
    # A browser may echo a model that it was sent. That is harmless, and Panel hides it in notebooks.
    warnings.filterwarnings("ignore", "reference already known")


def define_components() -> None:
    """Import the whole dashboard.

    A browser learns the components that exist when it connects. Panel sends one that is defined later to a
    single visitor only, and the page that uses it then fails for the others.
    """
    for module in pkgutil.walk_packages(saomlab.__path__, "saomlab."):
        import_module(module.name)


def _is_news(record: logging.LogRecord) -> bool:
    """A tab that closes while an update is on its way is no fault, though Panel lets it be logged as one."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _send_the_last_update() -> None:
    """Panel leaves an update that is queued just as the one before ends unsent, until another follows.

    The earlier write clears the flag that the later one checks. It is set again while anything is queued.
    """
    usual = writing._dispatch_msgs

    async def dispatch(doc: Any) -> None:
        if doc in writing._WRITE_MSGS:
            writing._WRITE_BLOCK[doc] = True
        await usual(doc)

    writing._dispatch_msgs = dispatch


def _send_promptly() -> None:
    """Turn off Nagle's algorithm for every websocket that opens from now on.

    Bokeh writes a message in several small parts, and the later ones would often wait 40 ms for the
    browser to acknowledge the first. The class is changed in place, because `panel serve` has made its
    server before any of our code runs.
    """
    usual = WSHandler.open

    def open_promptly(handler: WSHandler, *args: Any, **kwargs: Any) -> Any:
        handler.set_nodelay(True)
        return usual(handler, *args, **kwargs)

    WSHandler.open = open_promptly
