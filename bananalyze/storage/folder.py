"""A run folder: where its files lie, reading them, and the lock that its one writer holds."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bananalyze.errors import InputError
from bananalyze.files import dump_json, open_atomic, write_json
from bananalyze.storage.draft import SUMMARY, drop_summaries, finish_commit, has_commit
from bananalyze.storage.stored import read_lines, read_versioned
from bananalyze.types.example import Example
from bananalyze.types.records import check_id
from bananalyze.types.result import Result
from bananalyze.types.run import RunManifest
from bananalyze.types.versions import RUN_FORMAT

MANIFEST = "run.json"
RESULTS = "results.jsonl"
EXAMPLES = "examples.jsonl"
LOCK = ".lock"

_COMMIT_SECONDS = 60

Key = tuple[str, int]
"""An example's id, and the number of an attempt at it."""


def episode_path(example_id: str, attempt: int) -> str:
    """An episode's folder, from the run folder."""
    check_id(example_id)
    return f"episodes/{example_id}/{attempt}"


@dataclass
class RunFolder:
    path: Path
    manifest: RunManifest

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        folder = Path(path)
        if folder.is_file() and folder.name in (MANIFEST, RESULTS, SUMMARY):
            folder = folder.parent
        if has_commit(folder):
            try:
                with locked(folder, wait=_COMMIT_SECONDS):
                    pass
            except OSError as error:
                raise InputError(
                    f"{folder}: a command was stopped while it changed this run, and the change "
                    f"cannot be finished ({error.strerror}). Open a copy that you can write to."
                ) from None
        if not (folder / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
            raise InputError(f"{folder}: not a run folder; {cause}.")
        return cls(
            folder, read_versioned(folder / MANIFEST, RunManifest.model_validate, RUN_FORMAT)
        )

    @classmethod
    def create(cls, path: Path, manifest: RunManifest, examples: Iterable[Example]) -> Self:
        """The caller holds the lock. The manifest is written last: until then, no run is here."""
        _write_lines(path / EXAMPLES, (example.to_record() for example in examples))
        (path / RESULTS).touch()
        run = cls(path, manifest)
        run.save_manifest()
        return run

    def save_manifest(self) -> None:
        write_json(self.path / MANIFEST, self.manifest.to_json())

    def results(self) -> Iterator[Result]:
        return read_lines(self.path / RESULTS, Result.model_validate)

    def examples(self) -> dict[str, Example]:
        """The examples as they were when the run began, so that it can be scored again alone."""
        examples = read_lines(self.path / EXAMPLES, Example.model_validate)
        return {example.id: example for example in examples}

    def episode_folder(self, example_id: str, attempt: int) -> Path:
        return self.path / episode_path(example_id, attempt)

    def append(self, result: Result) -> None:
        _append_line(self.path / RESULTS, result.to_json())

    def append_example(self, example: Example) -> None:
        _append_line(self.path / EXAMPLES, example.to_record())

    def replace_results(self, results: Iterable[Result]) -> None:
        drop_summaries(self.path)
        _write_lines(self.path / RESULTS, (result.to_json() for result in results))

    def is_running(self) -> bool:
        return is_locked(self.path)


def is_locked(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with locked(folder, wait=0):
            return False
    except InputError:
        return True
    except OSError:
        return False


@contextmanager
def locked(folder: Path, *, wait: float = 0.5) -> Iterator[None]:
    """The system frees the lock when its holder dies. The wait outlasts a viewer's glance."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise InputError(f"{folder}: another run is using this folder.") from None
    try:
        finish_commit(folder)
        yield
    finally:
        lock.release()


def _append_line(path: Path, value: object) -> None:
    with path.open("ab") as stream:
        stream.write(dump_json(value) + b"\n")


def _write_lines(path: Path, values: Iterable[object]) -> None:
    with open_atomic(path) as stream:
        for value in values:
            stream.write(dump_json(value) + b"\n")
