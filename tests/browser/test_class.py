"""`saomlab --class`, on loopback."""

import asyncio
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tornado.httpclient import HTTPClientError

from tests.browser.conftest import serving
from tests.browser.reading import expect
from tests.tab import Tab


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    command = ["-m", "saomlab.cli", "--no-browser", "--class", "--address", "127.0.0.1", "--max-seconds", "1"]
    with serving(command, tmp_path_factory.mktemp("class") / "log.txt") as server:
        yield server


@pytest.fixture(scope="module")
def code(server):
    deadline = time.monotonic() + 600
    while not (found := re.search(r"Access code: +(\S+)\n", server.log.read_text())):
        assert time.monotonic() < deadline, server.log.read_text()
        time.sleep(0.1)
    assert server.url in server.log.read_text()
    return found[1]


def run(script):
    """On a thread, because Playwright has this one's event loop."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, script()).result()


def test_every_route_of_a_session_needs_the_code(server, code):
    async def script():
        pupil, stranger = Tab(server.url), Tab(server.url)
        assert (await stranger.sign_in("not the code")).code == 403
        stranger.cookies["user"] = "unsigned"
        for path in ("", "?page=sde", "metadata", "autoload.js?bokeh-autoload-element=1"):
            response = await stranger.fetch(path)
            assert response.code == 302
            assert "login" in response.headers["Location"]
        await pupil.sign_in(code)
        token = await pupil.token("")
        with pytest.raises((HTTPClientError, ConnectionError)):
            await stranger.connect(token)
        await pupil.connect(token)
        assert "See how networks" in pupil.document

        headers = pupil.headers() | {"Origin": "http://127.0.0.1:1"}
        pupil.headers = lambda: headers
        with pytest.raises(HTTPClientError, match="403"):
            await pupil.connect(token)

    run(script)


def test_signing_in_leads_only_to_the_dashboard(server, code):
    async def script():
        response = await Tab(server.url).sign_in(code, "login?next=//localhost/other%3Fpage%3Ds%0Ade")
        assert response.headers["Location"] == "/?page=s%0Ade"

    run(script)


@pytest.fixture
def join(browser, server, code):
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(120_000)
    requests = []
    context.on("request", lambda request: requests.append(request.url))

    def open_link(query):
        page = context.new_page()
        page.goto(f"{server.url}?{query}")
        page.get_by_label("access code").fill("not the code")
        page.get_by_role("button", name="Join").click()
        expect(page.get_by_role("alert")).to_contain_text("That is not the code")
        page.get_by_label("access code").fill(code.lower().replace("-", " "))
        page.keyboard.press("Enter")
        page.get_by_role("link", name="SAOM Lab").wait_for()
        return page

    yield open_link
    context.close()
    assert all(url.startswith((server.url, "data:", "blob:")) for url in requests)


def test_a_lecturers_link_survives_a_wrong_code_and_signing_in(join):
    expect(join("page=sde&feedback=-1").get_by_text("mean = 6.00")).to_be_visible()


def test_a_long_job_is_stopped_with_a_sentence(join, server):
    page = join("page=whatif&tab=repeat&studies=400&data=school")
    page.get_by_role("button", name="Run the studies").click()
    expect(page.get_by_text("which is the limit in this class")).to_be_visible(timeout=60_000)
    assert "Traceback" not in server.log.read_text()


def test_the_home_page_can_be_read_and_followed_before_it_has_connected(join, server):
    page = join("")
    expect(page.locator("#preview")).to_have_count(0)
    expect(page.get_by_role("heading", name="See how networks")).to_be_visible()
    fonts = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name).join()")
    assert "roboto-latin" in fonts
    assert "roboto-vietnamese" not in fonts
    page.route_web_socket("**/ws", lambda socket: None)
    page.reload()
    page.locator("#preview").get_by_role("link", name="Markov chains").click()
    page.wait_for_url(f"{server.url}?page=markov")
