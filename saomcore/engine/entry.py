"""The engine's one entry point, compiled once and kept on disk."""

import hashlib
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

from saomcore.engine import layout as rows
from saomcore.engine.layout import Job, Plan, Results, Work
from saomcore.engine.loop import advance
from saomcore.engine.moments import measure
from saomcore.engine.state import classify_all, keep_state, load_start, refresh_actors, restart
from saomcore.engine.tallies import bank_tallies
from saomcore.primitives.arrays import compiled_type
from saomcore.primitives.jit import OPTIONS
from saomcore.primitives.loops import few

Kernel = Callable[[Plan, Work, Job, Results], None]

_PACKAGE = Path(__file__).parents[1]
_SIGNATURE = tuple(compiled_type(part) for part in (Plan, Work, Job, Results))
_LOADING = threading.Lock()


# Merged into its caller before compiling, because each level of calls optimises all beneath it again.
@numba.njit(inline="always")
def _run_period(plan: Plan, work: Work, job: Job, results: Results, run: int, slot: int) -> int:
    period, actors, status = job.first_period + slot, work.present.size, rows.FINISHED
    theta, scores = job.theta[run if job.theta.shape[0] > 1 else 0], results.scores[run, slot]
    work.graph.overflowed[0] = work.measured_graph.overflowed[0] = 0
    if job.restart:
        restart(plan, work, job, job.first_run + run, period)
    if job.load:
        load_start(plan, work, period)
    for number in few(0, work.weights.size):
        work.weights[number] = theta[plan.model.terms[number].parameter]
    classify_all(plan, work, period)
    refresh_actors(plan, work, theta, scores, period, 0, actors, True)
    for stop in few(0, job.stops.size):
        if status == rows.FINISHED:
            status = advance(plan, work, job, results, theta, scores, period, job.stops[stop])
            if results.tie_counts.size and not keep_state(work, results, run, slot * job.stops.size + stop):
                status = rows.RESULTS_FULL
    refresh_actors(plan, work, theta, scores, period, 0, actors, True)
    bank_tallies(plan, work, scores, period)
    results.durations[run, slot] = work.cursor[0].time
    if results.statistics.size and status == rows.FINISHED:
        measure(plan, work, results.statistics[run, slot], period)
        for parameter in few(0, scores.size):
            results.controls[run, slot, parameter] = work.controls[parameter]
    return rows.OVERFLOWED if work.graph.overflowed[0] or work.measured_graph.overflowed[0] else status


@cache
def _fingerprint() -> str:
    folders = [_PACKAGE / name for name in ("primitives", "effects", "engine")]
    sources = b"".join(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources + f"{numba.__version__} {sys.version}".encode()).hexdigest()[:16]


@cache
def _dispatcher() -> Any:
    # Numba notices edits to this file only. It does key its cache on a closure's contents.
    fingerprint = _fingerprint()

    def simulate(plan: Plan, work: Work, job: Job, results: Results) -> None:
        _ = fingerprint
        for run in few(0, results.status.size):
            for slot in few(0, results.durations.shape[1]):
                results.status[run] = _run_period(plan, work, job, results, run, slot)
                if results.status[run] != rows.FINISHED:
                    return

    return numba.njit(nogil=True, cache=True, **OPTIONS)(simulate)


def _stamp() -> Path:
    # One home folder can serve several kinds of processor, and numba compiles for each.
    processor = zlib.crc32(repr(_dispatcher().targetctx.codegen().magic_tuple()).encode())
    return Path(_dispatcher().stats.cache_path) / f"engine-{_fingerprint()}-{processor:x}.compiled"


def is_compiled() -> bool:
    """Whether the engine can be used without first compiling it, which takes a minute or so."""
    return _stamp().exists()


def kernel() -> Kernel:
    """The compiled engine. It fills `Results` run by run, and returns after a run that did not finish."""
    with _LOADING:
        dispatcher = _dispatcher()
        if not dispatcher.overloads:
            if not is_compiled():
                print("Compiling the simulation engine. This happens once.", file=sys.stderr, flush=True)
                # In another process, so that the threads of this one, such as a server's, keep running.
                command = f"import sys; sys.path.insert(0, sys.argv[1]); import {__name__} as e; e._compile()"
                subprocess.run([sys.executable, "-c", command, str(_PACKAGE.parent)], check=True)
            _compile()
        return dispatcher


def _compile() -> None:
    _dispatcher().compile(_SIGNATURE)
    _dispatcher().disable_compile()
    if not is_compiled():
        _stamp().touch()


def compile_engine() -> None:
    """Make the engine ready, compiling it if this machine has not done so before."""
    kernel()
