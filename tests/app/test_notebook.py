"""Explorers as a notebook shows them, with a stand-in for its connection to the browser."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import panel as pn
import pytest
from bokeh.models import LayoutDOM
from pyviz_comms import Comm

from saomlab import notebook
from saomlab.explorers.sde import SDEExplorer
from saomlab.jobs import Job


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(pn.extension, "_loaded", True)
    monkeypatch.setattr(pn.config, "console_output", "disable")
    monkeypatch.setattr(type(pn.state), "_views", {})
    monkeypatch.setattr(Comm, "init", lambda comm, *_: setattr(comm, "_comm", True))
    monkeypatch.setattr(Comm, "send", lambda _, data=None, **__: messages.append(data or ""))
    return messages


def show(viewer):
    viewer._repr_mimebundle_()
    _, root, _, comm = list(pn.state._views.values())[-1]
    comm.init()
    return root


def test_an_explorer_has_a_height_and_follows_a_change_from_python(sent):
    explorer = SDEExplorer()
    layouts = show(explorer).select({"type": LayoutDOM})
    assert any((layout.height or layout.min_height or 0) > 600 for layout in layouts)
    explorer.feedback = -0.5
    assert any("ColumnDataChanged" in message or '"data"' in message for message in sent)
    assert not list(pn.state._views.values())[-1][2].callbacks._held_events


def test_a_job_on_screen_leaves_the_notebook_free(sent):
    async def cell():
        job, finish, results = Job(), threading.Event(), []
        show(job)
        job.start(lambda progress, cancel: finish.wait(60), results.append, label="Pondering")
        async with asyncio.timeout(60):
            while not any("Pondering" in message for message in sent):
                await asyncio.sleep(0.01)
            assert job.running
            finish.set()
            while job.running:
                await asyncio.sleep(0.01)
        assert results == [True]

    # On a thread, because Playwright may have this one's event loop.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, cell()).result()


def test_the_typesetter_and_the_icons_are_found():
    assert "tex2svg" in notebook.typesetter()
    assert "base64,d09GM" in notebook.icon_font()  # How every WOFF2 file begins.
