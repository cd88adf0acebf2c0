"""Gives the computer back the memory of visitors who have left."""

import ctypes
import gc
import os
import platform
import sys
import sysconfig
import threading

_QUIET_SECONDS = 3
_GLIBC = platform.libc_ver()[0] == "glibc"

_lock = threading.Lock()
_timer: threading.Timer | None = None


def restart_on_one_heap() -> None:
    """Run this program afresh, if that lets `release_soon` give back more. Call it before doing any work.

    Python's own allocator frees a megabyte only when every object in it has gone, and after a class a few
    are left in each. Glibc's can give back single pages, though not the top of a further thread's heap.
    Both choices are made as a process starts.
    """
    # Python without the GIL has one allocator only.
    if _GLIBC and "PYTHONMALLOC" not in os.environ and not sysconfig.get_config_var("Py_GIL_DISABLED"):
        settings = {"PYTHONMALLOC": "malloc", "MALLOC_ARENA_MAX": "1", **os.environ}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], settings)


def release_soon() -> None:
    """Call this, from any thread, on letting go of much. A run of calls leads to one release."""
    global _timer
    with _lock:
        if _timer is not None:
            _timer.cancel()
        _timer = threading.Timer(_QUIET_SECONDS, _release)
        _timer.daemon = True
        _timer.start()


def _release() -> None:
    gc.collect()
    if _GLIBC:
        # Unless asked, it keeps every free page that lies below one in use.
        ctypes.CDLL(None).malloc_trim(0)
