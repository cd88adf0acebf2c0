"""A class on one computer: slider latency while some visitors fit models, and memory before and after.

    python benchmarks/classroom.py [--visitors 30] [--fitting 5] [--seconds 20]
    python benchmarks/classroom.py --classes 3

It starts its own `saomlab --class` on loopback. Scripted visitors sign in and speak Bokeh's protocol, so the
figures are the server's alone. Some estimate the school's Model 2 again and again; each of the others moves
the SDE page's Feedback slider every few seconds. The peer is one such visitor alone on the same server.
With --classes it measures memory only, while one class after another uses every page and leaves.
"""

import argparse
import asyncio
import random
import secrets
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
from tornado.httpclient import AsyncHTTPClient

from saomlab.memory import restart_on_one_heap

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.targets import hold
from tests.tab import Tab

KEPT_SECONDS = 10
LEAVING_SECONDS = 45  # A closed tab's session lasts up to 35 seconds.
EVERY_PAGE = [
    *(f"page={page}" for page in ("home", "markov", "sde", "microsteps", "coevolution", "estimate")),
    *(f"page=whatif&tab={tab}" for tab in ("scenario", "sweep")),
    *(f"page=course&lesson={lesson}" for lesson in ("choice", "influence")),
]


def serve(port: str, code: str) -> None:
    """The real command, but kept work expires in seconds and not in hours."""
    restart_on_one_heap()
    from saomlab import cli
    from saomlab.workbench import keeping

    keeping.LOCKER = keeping.Locker(seconds=KEPT_SECONDS)
    cli.main(["--class", "--address", "127.0.0.1", "--no-browser", "--port", port, "--code", code])


async def slide(tab: Tab, until: float, pause: float, seed: int) -> list[float]:
    """Milliseconds from each move to the answer, which follows the redrawn data."""
    slider, chance, times = tab.component("Slider", "Feedback"), random.Random(seed), []
    while time.monotonic() < until or not times:
        await asyncio.sleep(chance.uniform(0, 2 * pause))
        began = time.perf_counter()
        await tab.event("data_event", model=slider, data=chance.uniform(-2, -0.1))
        await tab.hear('"answered"')
        times.append(1e3 * (time.perf_counter() - began))
    return times


async def fit(tab: Tab, until: float) -> list[float]:
    """Seconds for each fit."""
    form, times = tab.component("Form", r"data-name=\"Estimate\""), []
    await tab.event("data_event", model=tab.component("Ticket"), data=[secrets.token_hex(24)] * 2)
    while time.monotonic() < until or not times:
        began = time.perf_counter()
        await tab.event("data_event", model=form, data=["Estimate", ""])
        await tab.hear("These values are still moving")
        await tab.hear("Kept as")
        times.append(time.perf_counter() - began)
    return times


async def arrive(url: str, code: str, query: str) -> Tab:
    tab = Tab(url)
    await tab.sign_in(code)
    await tab.open(query)
    return tab


async def use(url: str, code: str, query: str) -> Tab:
    """Open a page and do what it is for. The sandbox and the what-if lab simulate as they open."""
    from saomlab.course.loader import BUILT_IN, load_course

    tab = await arrive(url, code, query)
    if query == "page=sde":
        await slide(tab, 0, 0, 0)
    elif query == "page=estimate":
        await fit(tab, 0)
    elif lesson := query.partition("lesson=")[2]:
        for name in load_course(BUILT_IN).lessons[lesson].widgets:
            wish = {"type": "map", "entries": [["want", "view"], ["lesson", lesson], ["name", name]]}
            await tab.event("data_event", model=tab.component("Line"), data=wish)
    with suppress(TimeoutError):
        while await asyncio.wait_for(tab.hear(""), 5):
            pass
    return tab


async def repeat(server, code: str, options: argparse.Namespace) -> list[str]:
    process, errors = psutil.Process(server.pid), []

    async def teach(name: str, queries: list[str]) -> None:
        tabs = await asyncio.gather(*(use(server.url, code, query) for query in queries))
        present = process.memory_info().rss / 2**20
        for tab in tabs:
            errors.extend(tab.errors)
            tab.socket.close()
        await asyncio.sleep(options.leaving)
        after = process.memory_info().rss / 2**20
        print(f"{name}: {present:.0f} MB, and {after:.0f} MB once they have left", flush=True)

    await Tab(server.url).sign_in(code)  # Answered once the server is ready.
    print(f"A new server: {process.memory_info().rss / 2**20:.0f} MB")
    for query in EVERY_PAGE:
        (await use(server.url, code, query)).socket.close()
    await teach("One visitor for each page, in turn", [])
    for number in range(1, options.classes + 1):
        await teach(f"Class {number}", list(islice(cycle(EVERY_PAGE), options.visitors)))
    return errors


async def measure(server, code: str, options: argparse.Namespace) -> list[str]:
    process, peak = psutil.Process(server.pid), 0.0

    def memory() -> float:
        return process.memory_info().rss / 2**20

    async def watch_memory() -> None:
        nonlocal peak
        while True:
            peak = max(peak, memory())
            await asyncio.sleep(0.25)

    def report(name: str, times: list[float]) -> None:
        median, slow = statistics.median(times), sorted(times)[int(0.9 * len(times))]
        print(
            f"  {name:<28}{median:6.0f} ms {median / statistics.median(idle):5.2f} times;"
            f" nine in ten under {slow:.0f} ms, of {len(times)} moves",
            flush=True,
        )

    async def lesson(sliding: list[Tab], fitting: list[Tab], seconds: float) -> tuple[list[float], ...]:
        until = time.monotonic() + seconds
        moves = asyncio.gather(*(slide(tab, until, options.pause, k) for k, tab in enumerate(sliding)))
        fits = asyncio.gather(*(fit(tab, until) for tab in fitting))
        return tuple([one for each in lists for one in each] for lists in await asyncio.gather(moves, fits))

    # One visitor of each kind goes first, so that what is loaded once counts as the server's own.
    sliding = [await arrive(server.url, code, "page=sde")]
    fitting = [await arrive(server.url, code, "page=estimate")]
    await fit(fitting[0], 0)
    alone = (await fit(fitting[0], 0))[0]
    await slide(sliding[0], 0, 0, 0)
    idle = await slide(sliding[0], time.monotonic() + options.seconds / 3, 0.2, 1)
    before, watcher, began = memory(), asyncio.create_task(watch_memory()), time.monotonic()

    more = options.visitors - options.fitting - 1
    queries = ["page=sde"] * more + [f"page=estimate&seed={k}" for k in range(2, options.fitting + 1)]
    tabs = await asyncio.gather(*(arrive(server.url, code, query) for query in queries))
    sliding, fitting = sliding + tabs[:more], fitting + tabs[more:]
    print(f"{len(tabs)} visitors who arrived together had their pages in {time.monotonic() - began:.1f} s")

    print("Slider to answer, median")
    report("one visitor, idle server", idle)
    report(f"{len(sliding)} visitors, none fitting", (await lesson(sliding, [], options.seconds / 2))[0])
    moves, fits = await lesson(sliding, fitting, options.seconds)
    report(f"{len(sliding)} visitors, {len(fitting)} fitting", moves)
    slower = statistics.median(moves) / statistics.median(idle)
    hold(
        f"Slider latency while {len(fitting)} of {options.visitors} fit, over an idle server's",
        slower,
        at_most=3,
    )
    print(f"A fit: {alone:.1f} s alone, {statistics.median(fits):.1f} s in the class (median of {len(fits)})")

    errors = [error for tab in sliding + fitting for error in tab.errors]
    for tab in sliding + fitting:
        tab.socket.close()
    await asyncio.sleep(options.leaving)
    watcher.cancel()
    print(
        f"Memory: {before:.0f} MB before, {peak:.0f} MB at most, "
        f"{memory():.0f} MB {options.leaving:g} s after all have left"
    )
    hold(
        "The share of a class's memory that has not returned",
        (memory() - before) / (peak - before),
        at_most=0.1,
    )
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30, choices=range(2, 61), metavar="2..60")
    parser.add_argument("--fitting", type=int, default=5, choices=range(1, 11), metavar="1..10")
    parser.add_argument("--seconds", type=int, default=20, choices=range(1, 61), metavar="1..60")
    parser.add_argument("--classes", type=int, default=0, choices=range(11), metavar="1..10")
    parser.add_argument("--pause", type=float, default=3, help="mean seconds between one visitor's moves")
    parser.add_argument("--leaving", type=float, default=LEAVING_SECONDS, help="seconds to wait at the end")
    parser.add_argument("--port", help=argparse.SUPPRESS)
    parser.add_argument("--code", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.port:
        serve(options.port, options.code)
        return
    if options.fitting >= options.visitors:
        parser.error("somebody must be left to move a slider")

    from tests.browser.conftest import serving

    code = secrets.token_hex(8)
    AsyncHTTPClient.configure(None, max_clients=options.visitors)
    with (
        tempfile.TemporaryDirectory() as folder,
        serving([__file__, "--code", code], Path(folder) / "log.txt") as server,
    ):
        try:
            work = (repeat if options.classes else measure)(server, code, options)
            errors = asyncio.run(asyncio.wait_for(work, 160 * (1 + options.classes) + 2 * options.seconds))
        finally:
            log = server.log.read_text(encoding="utf-8")
            if "Traceback" in log:
                print(log)
    print(
        f"Errors: {len(errors)} shown to visitors, {log.count('Traceback')} on the server", *errors, sep="\n"
    )
    sys.exit(bool(errors) or "Traceback" in log)


if __name__ == "__main__":
    main()
