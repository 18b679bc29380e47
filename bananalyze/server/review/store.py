"""The examples under review as they are on disk now, and the changes that can be undone."""

import hashlib
import os
import secrets
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from threading import RLock

from bananalyze.catalog.dataset import Dataset
from bananalyze.catalog.edit import edit_examples
from bananalyze.catalog.local import read_table
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.write import stored_records
from bananalyze.errors import InputError
from bananalyze.files import any_case, dump_json
from bananalyze.sessions.errors import ApiError
from bananalyze.types.example import Example
from bananalyze.types.records import Record

KEPT_CHANGES = 1000


def version_of(record: Record) -> str:
    return hashlib.sha256(dump_json(record)).hexdigest()[:24]


def why_not_editable(dataset: Dataset) -> str | None:
    if dataset.location is None:
        return "The bundled dataset is generated. Name a dataset of your own with --dataset DIR."
    if (index := _index_of(dataset)) is None:
        return (
            f"{dataset.name} is an export, a Hugging Face dataset or a file of tasks. "
            "Only a dataset's folder with an examples.json can be edited."
        )
    if dataset.revision:
        return (
            f"{dataset.name} is a download, which the next one replaces. "
            f"Copy {index.parent}, and edit the copy."
        )
    if not (os.access(index, os.W_OK) and os.access(index.parent, os.W_OK)):
        return f"{index}: you may not write to this file or its folder."
    return None


def _index_of(dataset: Dataset) -> Path | None:
    path = Path(dataset.location or "")
    return path if path.is_file() and path.suffix.lower() != ".jsonl" else None


class ReviewStore:
    def __init__(self, dataset: Dataset) -> None:
        self._index = _index_of(dataset)
        self._lock = RLock()
        self._stamp: object = None
        self._records: dict[str, Record] = {}
        self._examples = {example.id: example for example in dataset.examples}
        self._changes: dict[str, tuple[str, Record, str]] = {}

    def examples(self) -> list[Example]:
        with self._lock:
            self._refresh()
            return list(self._examples.values())

    def get(self, example_id: str) -> tuple[Example, str]:
        """The example, and the version that an edit of it has to name."""
        with self._lock:
            self._refresh()
            if example_id not in self._examples:
                raise ApiError("NOT_FOUND", "The dataset has no such example.")
            return self._examples[example_id], version_of(self._records.get(example_id, {}))

    def edit(self, example_id: str, version: str, change: Callable[[Record], None]) -> str:
        """`change` alters the stored record in place. Returns the name to undo it by."""
        with self._lock:
            before, after = self._write(example_id, version, change)
            if len(self._changes) >= KEPT_CHANGES:
                del self._changes[next(iter(self._changes))]
            name = secrets.token_hex(8)
            self._changes[name] = example_id, before, after
            return name

    def undo(self, name: str) -> str:
        """Returns the id of the example that was put back."""
        with self._lock:
            if name not in self._changes:
                raise ApiError("NOT_FOUND", "This change can no longer be undone.")
            example_id, before, version = self._changes[name]

            def put_back(record: Record) -> None:
                record.clear()
                record.update(before)

            self._write(example_id, version, put_back)
            del self._changes[name]
            return example_id

    def _write(
        self, example_id: str, version: str, change: Callable[[Record], None]
    ) -> tuple[Record, str]:
        """The record as it was, and its new version."""
        assert self._index is not None
        seen: list[Record] = []

        # This runs under the dataset's lock, so no other writer can come between.
        def edited(record: Record) -> Record:
            if version_of(record) != version:
                raise ApiError(
                    "CONFLICT",
                    "This example has changed on disk meanwhile, so nothing was written.",
                )
            seen.extend((deepcopy(record), record))
            change(record)
            return record

        try:
            edit_examples(self._index, {example_id: edited})
        except InputError as error:
            raise ApiError("BAD_REQUEST", str(error)) from None
        except OSError as error:
            raise ApiError("INTERNAL", f"{self._index}: {error.strerror}.") from None
        self._stamp = None
        return seen[0], version_of(seen[1])

    def _refresh(self) -> None:
        if self._index is None:
            return
        folder = self._index.parent
        try:
            status = self._index.stat()
            if (stamp := (status.st_ino, status.st_mtime_ns, status.st_size)) == self._stamp:
                return
            records = {str(record.get("id")): record for record in stored_records(self._index)}
            tables = [read_table(any_case(folder, name)) for name in ("schemas.json", "goals.json")]
        except OSError as error:
            raise ApiError("CONFLICT", f"{self._index}: {error.strerror}.") from None
        except InputError as error:
            raise ApiError("CONFLICT", str(error)) from None
        examples = {}
        for name, record in records.items():
            try:
                examples[name] = parse_example(record, *tables).in_folder(folder)
            except InputError as error:
                raise ApiError("CONFLICT", f'{self._index}, "{name}": {error}') from None
        self._stamp, self._records, self._examples = stamp, records, examples
