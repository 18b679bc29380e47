"""Keeps up with a run that is being written, reading only what is new."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from bananalyze.errors import InputError
from bananalyze.report.explained import explained
from bananalyze.report.html.episode_data import Json, details_of, open_rows, row_of, stand_in
from bananalyze.report.html.pages import render_overview
from bananalyze.report.summary import Summariser
from bananalyze.storage.folder import MANIFEST, RESULTS, RunFolder
from bananalyze.types.result import Result

_ROOM = 1_000_000


class Follower:
    """`generation` changes when the results were rewritten, as `score` and `--resume` do."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._start_over()

    def _start_over(self) -> None:
        self._files = self._identify_files()
        self.run = RunFolder.open(self._path)
        self._examples = self.run.examples()
        self._summariser = Summariser(self.run.manifest, self.run.examples)
        self._rows: list[Json] = []
        self._offsets: dict[tuple[str, int], int] = {}
        self._read_to = 0
        self._generation = os.urandom(6).hex()

    def state(self, generation: str, version: str, since: int) -> Json:
        """What a page that has seen `version`, and the first `since` rows, still lacks."""
        # Asked first, so that a run is never called over while results remain unread.
        running = self.run.is_running()
        self.catch_up()
        begun = list(open_rows(self.run, self._examples, self._offsets, running=running))
        keys = frozenset((row["id"], row["attempt"]) for row in begun)
        current = f"{self._generation} {len(self._rows)} {running} {hash(keys)}"
        state = {
            "generation": self._generation,
            "version": current,
            "running": running,
            "rows": self._rows[since if generation == self._generation else 0 :],
            "open": begun,
        }
        if current != version:
            state["overview"] = render_overview(self._summariser.summary(), running=running)
        return state

    def details(self, example_id: str, attempt: int) -> Json | None:
        self.catch_up()
        example, offset = self._examples.get(example_id), self._offsets.get((example_id, attempt))
        if offset is not None:
            with (self._path / RESULTS).open("rb") as stream:
                stream.seek(offset)
                result = self._next_result(stream)
        else:
            result = stand_in(example, attempt) if example else None
        return details_of(self.run, result, example, _ROOM) if result else None

    def catch_up(self) -> None:
        if self._identify_files() != self._files:
            self._start_over()
        with suppress(FileNotFoundError), (self._path / RESULTS).open("rb") as stream:
            if stream.seek(0, os.SEEK_END) < self._read_to:
                self._start_over()
            stream.seek(self._read_to)
            while (result := self._next_result(stream)) is not None:
                self._summariser.add(result)
                self._rows.append(row_of(result))
                self._offsets[result.id, result.attempt] = self._read_to
                self._read_to = stream.tell()

    def _next_result(self, stream: BinaryIO) -> Result | None:
        """None at the end, and at a line that is still being written."""
        line = next((line for line in iter(stream.readline, b"") if line.strip()), b"")
        try:
            result = Result.model_validate(json.loads(line))
        except (ValueError, RecursionError):
            if not line.endswith(b"\n"):
                return None
        else:
            return explained(result, lambda: self._examples)
        # The ordinary reader names the line and the cause.
        for _ in self.run.results():
            pass
        raise InputError(
            f"{self._path / RESULTS}: save it as UTF-8 for the dashboard to follow it."
        )

    def _identify_files(self) -> tuple[int, ...] | None:
        """Both files are rewritten by replacing them, which gives each another inode."""
        try:
            manifest, results = (self._path / MANIFEST).stat(), (self._path / RESULTS).stat()
        except OSError:
            return None
        return manifest.st_ino, manifest.st_mtime_ns, results.st_ino
