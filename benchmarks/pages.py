"""Slider-to-redraw of each explorer, and the home page's first paint, against bare Panel pages.

    python benchmarks/pages.py [--moves 20] [--loads 5] [--only WORD]

One server holds the dashboard and both peers, and one Chromium visits them in turn.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.targets import hold

# The address of a page, and the label of the slider to move.
EXPLORERS = [
    ("page=sde", "Feedback"),
    ("page=sde&view=variance", "Feedback"),
    ("page=markov", "Eat"),
    ("page=markov&preset=many", "Eat"),
    ("page=markov&preset=networks", "Weight of a mutual tie"),
    ("page=microsteps", "Reciprocity"),
    ("page=microsteps&preset=school&step=402", "Reciprocity"),
    ("page=coevolution", "Reciprocity"),
    ("page=coevolution&preset=school", "Reciprocity"),
]

# From the slider's move to the last paint of any figure, once nothing has been painted for a while. Where a
# job sends more after a pause, such as bands over many runs, also to the last paint before that pause.
TIME_A_MOVE = """async (slider, move) => {
    if (!window.painted) {
        const clear = CanvasRenderingContext2D.prototype.clearRect
        CanvasRenderingContext2D.prototype.clearRect = function (...area) {
            queueMicrotask(() => window.paints.push(window.painted = performance.now()))
            clear.apply(this, area)
        }
    }
    const paints = window.paints = []
    const began = window.painted = performance.now()
    const share = 0.3 + 0.05 * (move % 5)
    if (slider.noUiSlider) {
        const models = [...Bokeh.documents[0].all_models]
        models.find((model) => model.type.endsWith("Slider")).value = share
    } else {
        slider.value = Number(slider.min) + share * (slider.max - slider.min)
        slider.dispatchEvent(new Event("input"))
    }
    while (window.painted === began || performance.now() - window.painted < 500) {
        if (performance.now() - began > 120000) throw new Error("Nothing was redrawn.")
        await new Promise((resolve) => setTimeout(resolve, 50))
    }
    const pause = paints.find((time, k) => !(paints[k + 1] - time < 120))
    return [window.painted - began, pause - began]
}"""


PLAYBACKS = ["page=coevolution&preset=school&step=0", "page=microsteps&preset=school&step=0"]
COUNT_FRAMES = """async (seconds) => {
    const times = [await new Promise(requestAnimationFrame)]
    while (times.at(-1) - times[0] < 1000 * seconds) times.push(await new Promise(requestAnimationFrame))
    return (times.length - 1) / seconds
}"""


def serve(port: int) -> None:
    import numpy as np
    import panel as pn
    from bokeh.plotting import figure

    from saomlab.shell import build
    from saomlab.startup import prepare_server

    def bare() -> pn.Column:
        x = np.linspace(0, 10, 200)
        plot = figure(width=800, height=450)
        source = plot.line(x, np.sin(x)).data_source
        slider = pn.widgets.FloatSlider(start=0, end=1, step=0.01, value=1)
        slider.param.watch(lambda event: source.data.update(y=np.sin(event.new * x)), "value")
        return pn.Column(slider, plot)

    def empty() -> pn.Column:
        return pn.Column(pn.pane.Str("Nothing here"))

    pages = {"/": build, "bare": bare, "empty": empty}
    # As the saomlab command does; the bare pages gain from it too.
    prepare_server()
    pn.serve(pages, address="127.0.0.1", port=port, websocket_origin=f"127.0.0.1:{port}", show=False)


def slider_latency(browser, url: str, label: str | None, moves: int) -> tuple[float, float]:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(300_000)
    page.goto(url)
    page.locator("canvas").first.wait_for(state="attached")
    page.wait_for_timeout(2000)
    slider = page.get_by_role("slider", name=label).first if label else page.locator(".noUi-target")
    times = [slider.evaluate(TIME_A_MOVE, move) for move in range(moves + 2)]
    page.close()
    whole, first = map(statistics.median, zip(*times[2:], strict=True))
    return whole, first


def playback(browser, url: str, server: psutil.Process, seconds: float = 4) -> tuple[float, float]:
    """The browser's frames a second while a run plays, and the share of a core that the server uses."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(url)
    page.locator("canvas").first.wait_for(state="attached")
    page.wait_for_timeout(3000)
    page.get_by_role("button", name="Play", exact=True).click()
    server.cpu_percent()
    frames = page.evaluate(COUNT_FRAMES, seconds)
    share = server.cpu_percent() / 100
    page.close()
    return frames, share


def first_paint(browser, url: str, words: str) -> float:
    """Milliseconds from navigation, with an empty cache, until the page's words are painted."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.add_init_script(
        """const holds = (root) => [...root.querySelectorAll("*")].some((node) => node.shadowRoot
            && (node.shadowRoot.textContent.includes(WORDS) || holds(node.shadowRoot)))
        window.shown = new Promise(function look(resolve) {
            requestAnimationFrame(() => holds(document) ? resolve(performance.now()) : look(resolve))
        })""".replace("WORDS", repr(words))
    )
    page.goto(url)
    time = page.evaluate("window.shown")
    page.close()
    return time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20)
    parser.add_argument("--loads", type=int, default=5)
    parser.add_argument("--only", default="", help="only the explorers whose address holds this")
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.port:
        serve(options.port)
        return

    from playwright.sync_api import sync_playwright

    from tests.browser.conftest import serving

    with (
        tempfile.TemporaryDirectory() as folder,
        serving([__file__], Path(folder) / "log.txt") as server,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [(f"{server.url}empty", "Nothing here"), (server.url, "See how networks")]
        loads = [[first_paint(browser, *page) for page in pages] for _ in range(options.loads + 1)]
        empty, home = map(statistics.median, zip(*loads[1:], strict=True))
        print(f"First paint\n  {'empty Panel page':<44}{empty:6.0f} ms")
        print(f"  {'home page':<44}{home:6.0f} ms")
        hold("First paint of the home page, over an empty Panel page", home / empty, at_most=1.5)

        bare, _ = slider_latency(browser, f"{server.url}bare", None, options.moves)
        print(f"Slider to redraw (target: at most 2 times)\n  {'one slider and one line':<44}{bare:6.0f} ms")
        for address, label in EXPLORERS:
            if options.only in address:
                time, first = slider_latency(browser, f"{server.url}?{address}", label, options.moves)
                print(f"  {address:<44}{time:6.0f} ms {time / bare:5.2f} times")
                if first < time:
                    print(f"  {'  before the pause':<44}{first:6.0f} ms {first / bare:5.2f} times")
        print("Playback of 160 pupils")
        for address in PLAYBACKS:
            frames, share = playback(browser, f"{server.url}?{address}", psutil.Process(server.pid))
            print(f"  {address:<44}{frames:6.0f} frames a second, server {share:.0%} of a core")


if __name__ == "__main__":
    main()
