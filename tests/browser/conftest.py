"""One server and one Chromium for the whole run.

A test that takes `visit` fails on a console error, a traceback on the server, or a request to another host.
"""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest


class Server(NamedTuple):
    url: str
    log: Path
    pid: int


@contextmanager
def serving(command, log, program=(sys.executable, "-u")):
    """Run `python *command --port N` on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*program, *command, "--port", str(port)], stdout=output, stderr=subprocess.STDOUT
        )
    try:
        deadline = time.monotonic() + 90
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}/", log, process.pid)
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("there is no chromium on the PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log.txt"
    with serving(["-m", "saomlab.cli", "--no-browser"], log) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """`visit("sde", feedback=1)` opens a page in a new tab, and `visit(url=...)` a whole address."""
    faults = []
    already_logged = len(server.log.read_text())
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(60_000)

    def check_request(url):
        parts = urlsplit(url)
        ours = parts.hostname in ("127.0.0.1", "localhost") and parts.port == urlsplit(server.url).port
        if not ours and parts.scheme not in ("data", "blob"):
            faults.append(f"request to {url}")

    def open_tab(page=None, *, url=None, **settings):
        tab = context.new_page()
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error.stack or str(error)))
        tab.on("request", lambda request: check_request(request.url))
        tab.on("websocket", lambda websocket: check_request(websocket.url))
        tab.goto(url or f"{server.url}?{urlencode({'page': page, **settings} if page else settings)}")
        tab.get_by_role("link", name="SAOM Lab").wait_for()
        tab.locator("#loader").wait_for(state="hidden")
        return tab

    yield open_tab
    context.close()
    logged = server.log.read_text()[already_logged:]
    assert "Traceback" not in logged, logged
    assert not faults
