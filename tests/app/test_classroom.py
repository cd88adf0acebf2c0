"""Turns and caps, without a server."""

import asyncio
import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import saomcore as sc
from saomcore.simulate.batch import thread_count
from saomlab import cli
from saomlab.classroom import door, room, serving
from saomlab.classroom.room import MEGABYTE, Limits, Room
from saomlab.classroom.turns import Share, Turns
from saomlab.workbench.desk import Bench, Desk
from saomlab.workbench.keeping import Key, Locker
from saomlab.workbench.upload import Upload


class Context:
    def __init__(self):
        self.session = SimpleNamespace(connection_count=1)


def seated(seats, visitor):
    seats.enter(visitor, context := Context())
    return context


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def clock(monkeypatch):
    """A clock for the turns that moves only when the test moves it."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("saomlab.classroom.turns.time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_a_visitor_with_three_jobs_gets_no_more_turns_than_one_with_one(clock):
    turns, stop = Turns(most_jobs=3, seconds=0.01), threading.Event()
    shares = {"greedy": Share(), "modest": Share(), "other": Share()}
    jobs, served = {"greedy": 3, "modest": 1, "other": 1}, []

    def work(name):
        while not stop.is_set():
            turns.take(shares[name], stop.is_set)
            served.append((clock.now, name))
            time.sleep(0.001)

    def settled():
        return all(
            (clock.now, name) in served
            if share.last_turn == clock.now
            else share.waiting_threads == jobs[name]
            for name, share in shares.items()
        ) and any(share.last_turn == clock.now for share in shares.values())

    threads = [threading.Thread(target=work, args=(name,)) for name in jobs for _ in range(jobs[name])]
    for thread in threads:
        thread.start()
    holders = []
    try:
        for _ in range(12):
            until(settled)
            holders += [name for name, share in shares.items() if not share.waiting_threads]
            clock.now += 1
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert Counter(holders) == {"greedy": 4, "modest": 4, "other": 4}


def test_work_that_never_pauses_holds_nobody_up_and_waiting_is_not_charged(clock):
    turns, stuck, next_up = Turns(most_jobs=3, seconds=0.01), Share(), Share()
    turns.take(stuck, lambda: False)
    thread = threading.Thread(target=turns.take, args=(next_up, lambda: False), daemon=True)
    thread.start()
    until(lambda: next_up.waiting_threads)
    clock.now = 7
    until(lambda: not thread.is_alive())
    assert (turns.clock(stuck), turns.clock(next_up)) == (7, 0)


def test_a_job_past_the_cap_waits_with_a_sentence_and_only_its_own_visitor_is_held_back():
    seats, started = Room(Limits(jobs=1)), []
    first, second = (seats.allowance(seated(seats, "ann")) for _ in range(2))
    other = seats.allowance(seated(seats, "bo"))

    def work(allowance):
        with allowance.working(threading.Event()):
            started.append(allowance)
            if allowance is first:
                finish.wait(60)

    finish = threading.Event()
    threading.Thread(target=work, args=(first,)).start()
    until(lambda: started)
    for allowance in (second, other):
        threading.Thread(target=work, args=(allowance,)).start()
    until(lambda: other in started and "the limit in this class" in second.held_back)
    assert second not in started
    finish.set()
    until(lambda: second in started and not seats.turns.jobs)
    assert not second.held_back


def test_a_full_server_stops_the_job_that_grows_and_lets_small_work_through():
    seats = Room(Limits(server_bytes=1000 * MEGABYTE))
    seats.memory = lambda: 900 * MEGABYTE
    tab = seated(seats, "ann")

    def begun():
        def work():
            with allowance.working(threading.Event()):
                pass

        allowance = seats.allowance(tab)
        (thread := threading.Thread(target=work)).start()
        thread.join()
        return allowance

    growing = begun()
    assert not growing.exceeded()
    seats.memory = lambda: 1100 * MEGABYTE
    assert "short of memory" in growing.exceeded()
    assert not begun().exceeded()
    with pytest.raises(ValueError, match="short of memory"):
        seated(seats, "bo")


def test_seats_are_capped_and_come_free(monkeypatch):
    monkeypatch.setattr(room, "_CONNECTING_SECONDS", 0)
    seats = Room(Limits(visitors=1, tabs=2))
    tabs = [seated(seats, "ann"), seated(seats, "ann")]
    with pytest.raises(ValueError, match="2 tabs"):
        seated(seats, "ann")
    tabs[0].session.connection_count = 0
    tabs.append(seated(seats, "ann"))
    for tab in tabs:
        with pytest.raises(ValueError, match="The class is full"):
            seated(seats, "bo")
        seats.leave(tab)
    seated(seats, "bo")


def test_a_visitor_past_the_memory_cap_can_shrink_but_not_grow():
    room.check_holding({1: 10**12})
    seats = Room(Limits(visitor_bytes=100 * MEGABYTE))
    tab = seated(seats, "ann")
    seats.check_holding(tab, {1: 100 * MEGABYTE})
    with pytest.raises(ValueError, match=r"101 MB.*100 MB.*first\.$"):
        seats.check_holding(tab, {1: 101 * MEGABYTE})
    seats.hold(tab, {1: 300 * MEGABYTE})
    seats.check_holding(tab, {2: 200 * MEGABYTE})


def desk_of(megabytes):
    return replace(Desk.opening(), upload=Upload(files=(("ties.csv", bytes(megabytes * MEGABYTE)),)))


def test_a_visitors_tabs_share_one_memory_cap(monkeypatch):
    monkeypatch.setattr(room, "_CONNECTING_SECONDS", 0)
    monkeypatch.setattr(room, "current", Room(Limits(visitor_bytes=10 * MEGABYTE)))
    first, second, other = (seated(room.current, name) for name in ("ann", "ann", "bo"))

    def put(tab, desk):
        monkeypatch.setattr(room, "_this_tab", lambda: tab)
        Bench(desk=Desk.opening()).put(desk)

    one, another = desk_of(6), desk_of(6)
    put(first, one)
    put(second, one)
    with pytest.raises(ValueError, match="close another tab"):
        put(second, another)
    put(other, another)
    first.session.connection_count = 0
    put(second, another)


def test_a_visitors_closed_tabs_push_out_only_their_own_kept_work(monkeypatch):
    monkeypatch.setattr(room, "current", Room(Limits(visitor_bytes=10 * MEGABYTE)))
    locker, kept = Locker(most_bytes=20 * MEGABYTE), desk_of(6)
    locker.put(Key("bo", "tab"), kept)
    for tab in "abcd":
        locker.put(Key("ann", tab), latest := desk_of(6))
    assert len(locker) == 2
    assert locker.get(Key("bo", "tab")) is kept and locker.get(Key("ann", "d")) is latest


def test_sweeps_in_three_tabs_make_way_for_a_fit_and_simulate_nothing_in_its_turn():
    seats, stop, model = Room(Limits()), threading.Event(), sc.example_model("class")
    # A turn that never ends by the clock, so that the order alone decides who runs.
    seats.turns, swept = Turns(most_jobs=3, seconds=3600), []

    def sweep(allowance):
        with suppress(sc.Cancelled), allowance.working(stop) as cancel:
            grid = {"friendship: recip": np.linspace(0, 2, 20)}
            sc.sweep(model, grid, runs=5000, cancel=cancel, progress=lambda *_: swept.append(allowance))

    def fit(allowance):
        with allowance.working(stop) as cancel:
            until(lambda: greedy.waiting_threads == 3 * (1 + thread_count()))
            before = len(swept)
            fits.append(sc.SAOM("friendship ~ density + recip", model.data).fit(seed=1, cancel=cancel))
            fits.append(len(swept) - before)

    tabs, fits = [seats.allowance(seated(seats, "ann")) for _ in range(3)], []
    greedy, modest = tabs[0]._share, seats.allowance(seated(seats, "bo"))
    threads = [threading.Thread(target=sweep, args=(tab,), daemon=True) for tab in tabs]
    for thread in threads:
        thread.start()
    try:
        # A sweep has all its threads only once it is under way.
        until(lambda: set(swept) == set(tabs) and greedy.jobs == 3)
        (fitting := threading.Thread(target=fit, args=(modest,), daemon=True)).start()
        until(lambda: modest._share.waiting_threads)
        with seats.turns._changed:
            greedy.last_turn -= 3600
            seats.turns._changed.notify_all()
        until(lambda: not fitting.is_alive())
    finally:
        stop.set()
    assert fits[0].converged and fits[1] == 0
    until(lambda: not seats.turns.jobs)


def test_wrong_codes_queue_up_for_their_own_address_only(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(door, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(door, "time", SimpleNamespace(monotonic=lambda: 0))
    entrance = door.Door("Cat-Day")
    for _ in range(11):
        with pytest.raises(ValueError, match="not the code"):
            asyncio.run(entrance.check("wröng", "one"))
    with pytest.raises(ValueError, match="Too many"):
        asyncio.run(entrance.check("catday", "one"))
    asyncio.run(entrance.check(" CAT day ", "two"))
    assert waits == [*range(1, 12), 0]


def test_the_printed_addresses_are_those_of_working_networks(monkeypatch):
    cards = {"lo": ("127.0.0.1", True), "wifi": ("192.0.2.7", True), "cable": ("192.0.2.8", False)}
    computer = SimpleNamespace(
        net_if_stats=lambda: {name: SimpleNamespace(isup=up) for name, (_, up) in cards.items()},
        net_if_addrs=lambda: {
            name: [SimpleNamespace(family=socket.AF_INET, address=one)] for name, (one, _) in cards.items()
        },
    )
    monkeypatch.setattr(serving, "psutil", computer)
    assert serving.own_addresses(serving.EVERY_ADDRESS) == ["192.0.2.7"]


def test_without_a_class_only_this_computer_is_served(monkeypatch):
    asked = {}
    monkeypatch.setattr("panel.serve", lambda pages, **options: asked.update(options))
    cli.main([])
    assert asked["address"] == "127.0.0.1"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--address 127.0.0.1", "--address goes with --class"),
        ("--code catday", "--code goes with --class"),
        ("--class --code=", "at least 6"),
        ("--class --code a-----b", "at least 6"),
        ("--class --max-visitors 0", "from 1 up"),
        ("--class --host-name *", "bare name"),
    ],
)
def test_bad_options_are_named(arguments, words, capsys, monkeypatch):
    monkeypatch.setattr("panel.serve", lambda *_, **__: pytest.fail("It served."))
    with pytest.raises(SystemExit):
        cli.main(arguments.split())
    assert words in capsys.readouterr().err
