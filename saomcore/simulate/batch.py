"""Many runs of the engine, on the one thread pool that all work shares."""

import math
import os
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache

import numpy as np
from numba import config

from saomcore.engine import layout as rows
from saomcore.engine.entry import kernel
from saomcore.engine.layout import Job, Plan, Results, Work
from saomcore.errors import Cancelled, SimulationError, whole_number
from saomcore.plan.parameters import MAX_RATE
from saomcore.plan.workspace import new_work, usual_capacity

MAX_RUNS = 1_000_000
MAX_TIME = 1000.0
# Seconds: enough to hide Python's overhead, and so few that cancelling is prompt and jobs take turns.
_SHORTEST_CHUNK, _LONGEST_CHUNK = 0.001, 0.04

_FAILURES = {
    rows.TOO_MANY_STEPS: (
        f"A run was stopped after more than {MAX_RATE:g} opportunities per actor and period. Lower the rates "
        "or the weights of rate effects."
    ),
    rows.DIVERGED: (
        "A continuous variable exploded. Its feedback, together with any influence of alters, must be "
        "negative or small."
    ),
}


def thread_count() -> int:
    """The cores that this process may use, or what SAOMCORE_THREADS says."""
    return max(1, int(os.environ.get("SAOMCORE_THREADS", config.NUMBA_DEFAULT_NUM_THREADS)))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Keyed by process, because a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="saomcore")


def checked_seed(seed: int | None) -> int:
    return secrets.randbits(31) if seed is None else whole_number(seed, "seed", 0, 2**63 - 1)


def step_limit(plan: Plan, until: float) -> int:
    actors = plan.start.present.shape[1]
    return int(1.2 * MAX_RATE * actors * plan.model.discrete * max(1, math.ceil(until))) + 1000


def raise_failure(status: int) -> None:
    if status in _FAILURES:
        raise SimulationError(_FAILURES[status])


def _guess_seconds(plan: Plan, job: Job) -> float:
    """About what a run will take, until one has been timed."""
    rates = job.theta[:, plan.model.variables["first_basic"][: plan.model.discrete]].sum(axis=1).max()
    duration = job.stops[-1] if job.condition == rows.NONE else 1.0
    return 1e-6 * plan.start.present.size * (rates + 5) * (duration + 0.1)


def _chunk_size(remaining: int, threads: int, seconds: float) -> int:
    """Chunks shrink towards the end, so that the threads finish together."""
    share = max(remaining / (2 * threads), _SHORTEST_CHUNK / seconds)
    return math.ceil(min(share, _LONGEST_CHUNK / seconds, remaining))


def _part(results: Results, first: int, end: int) -> Results:
    """Some runs' share of the arrays that have a row for each run."""
    per_run = ("status", "durations", "scores", "statistics", "controls", "tie_counts", "ties", "values")
    return results._replace(**{name: getattr(results, name)[first:end] for name in per_run})


class _OutOfRoom(Exception):
    """A kept state has more ties than the results have room for."""


class Runner:
    """Runs jobs for one model and keeps the threads' workspaces between them. Safe to share among threads."""

    def __init__(self, plan: Plan) -> None:
        self._capacity = usual_capacity(plan)
        self._idle: list[Work] = []
        self._lock = threading.Lock()

    def _borrow(self, plan: Plan) -> Work:
        with self._lock:
            self._idle = [work for work in self._idle if work.graph.lists.shape[2] >= self._capacity]
            return self._idle.pop() if self._idle else new_work(plan, self._capacity)

    def _run_chunk(self, plan: Plan, job: Job, results: Results, first: int, end: int) -> float:
        """Fill some runs' results; return the seconds that a run took."""
        began, count, actors = time.perf_counter(), end - first, plan.start.present.shape[1]
        while first < end:
            part = _part(results, first, end)
            theta = job.theta if len(job.theta) == 1 else job.theta[first:end]
            work = self._borrow(plan)
            kernel()(plan, work, job._replace(theta=theta, first_run=job.first_run + first), part)
            capacity = work.graph.lists.shape[2]
            with self._lock:
                self._idle.append(work)
            unfinished = np.flatnonzero(part.status)
            if not unfinished.size:
                break
            first += int(unfinished[0])
            raise_failure(results.status[first])
            if results.status[first] == rows.RESULTS_FULL:
                raise _OutOfRoom
            # A neighbour list was too short. The run is a function of its number, so it can be repeated.
            self._capacity = max(self._capacity, min(4 * capacity, actors))
            results.scores[first] = results.statistics[first] = 0
        return (time.perf_counter() - began) / count

    def _run_all(
        self,
        plan: Plan,
        job: Job,
        results: Results,
        threads: int,
        progress: Callable[[int, int], None] | None,
        cancel: threading.Event | None,
    ) -> None:
        runs, issued, done = len(results.status), 0, 0
        seconds = _guess_seconds(plan, job)
        pending: dict[Future[float], int] = {}
        try:
            while done < runs:
                if cancel is not None and cancel.is_set():
                    raise Cancelled
                # One chunk waits in the queue, so that no thread idles while this one wakes up.
                while issued < runs and len(pending) < threads + (1 < threads == thread_count()):
                    size = _chunk_size(runs - issued, threads, seconds)
                    chunk = _pool(os.getpid()).submit(
                        self._run_chunk, plan, job, results, issued, issued + size
                    )
                    pending[chunk] = size
                    issued += size
                for future in wait(pending, return_when=FIRST_COMPLETED).done:
                    done += pending.pop(future)
                    seconds = future.result()
                if progress is not None:
                    progress(done, runs)
        finally:
            for future in pending:
                future.cancel()

    def run(
        self,
        plan: Plan,
        job: Job,
        allocate: Callable[[int], Results],
        *,
        threads: int | None = None,
        progress: Callable[[int, int], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Results:
        """`allocate(room)` makes the results, with room for that many ties in each state that is kept."""
        threads = min(
            thread_count(), whole_number(thread_count() if threads is None else threads, "threads", 1, 4096)
        )
        kernel()
        actors = plan.start.present.shape[1]
        room = int(1.5 * np.ptp(plan.start.ties.offsets, axis=1).max()) + 2 * actors
        while True:
            results = allocate(min(room, actors * actors))
            try:
                self._run_all(plan, job, results, threads, progress, cancel)
            except _OutOfRoom:
                room *= 3
            else:
                return results
