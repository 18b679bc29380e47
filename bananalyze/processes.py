"""Sets this process up to run others: cheaply, and so that none outlives it."""

import gc
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PATIENCE_SECONDS = 10


def adopt_orphans() -> None:
    """So that a daemon cannot slip away. Only Linux offers this."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def schedule_as_batch() -> None:
    """Our share of the CPU stays, but a thread that wakes no longer interrupts a running one.

    A browser's threads wake each other thousands of times a page. Only Linux offers this.
    """
    with suppress(AttributeError, OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


@contextmanager
def long_lived() -> Iterator[None]:
    """For imports: the garbage collector skips what they make, now, later and at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def end_descendants(grace: float = 0) -> None:
    """Asks them to end for `grace` seconds, and then kills them."""
    import psutil

    began = time.monotonic()
    asked: set[psutil.Process] = set()
    while time.monotonic() - began < _PATIENCE_SECONDS:
        if not (descendants := psutil.Process().children(recursive=True)):
            return
        for process in descendants:
            with suppress(psutil.Error):
                if time.monotonic() - began >= grace:
                    process.kill()
                elif process not in asked:
                    asked.add(process)
                    process.terminate()
        time.sleep(0.01)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, int(value), 0, 0, 0)
