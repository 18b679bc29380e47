"""Opens a run that may still be starting. It has no manifest until its workers are ready."""

import time
from collections.abc import Callable
from pathlib import Path

from bananalyze.errors import InputError
from bananalyze.storage.folder import LOCK, MANIFEST, RunFolder, is_locked

_POLL_SECONDS = 0.1


def open_when_started(folder: Path, grace: float, say: Callable[[str], None]) -> RunFolder:
    """Waits for as long as a run holds the folder, and `grace` seconds for one to take it."""
    if grace and _is_vacant(folder) and not is_locked(folder):
        say(f"No run is in {folder} yet. Waiting {grace:g} seconds for one to start.")
        deadline = time.monotonic() + grace
        while _is_vacant(folder) and not is_locked(folder) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    if _is_starting(folder):
        say(f"The run in {folder} is starting. Waiting for it (Ctrl-C leaves the run alone).")
        while _is_starting(folder):
            time.sleep(_POLL_SECONDS)
        if not (folder / MANIFEST).is_file():
            raise InputError(
                f"{folder}: the run stopped before its first episode. Its own output says why."
            )
    return RunFolder.open(folder)


def _is_starting(folder: Path) -> bool:
    return not (folder / MANIFEST).is_file() and is_locked(folder)


def _is_vacant(folder: Path) -> bool:
    try:
        return all(entry.name == LOCK for entry in folder.iterdir())
    except OSError as error:
        return isinstance(error, FileNotFoundError)
