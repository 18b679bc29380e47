"""Runs an importer, stores what it yields, and accounts for every entry."""

import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from bananalyze.catalog.huggingface.exported import is_exported
from bananalyze.catalog.importers.base import IMPORTERS, Entry, LeftOut, Taken
from bananalyze.catalog.importers.git import without_password
from bananalyze.catalog.importers.report import ImportReport
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.progress import with_progress
from bananalyze.catalog.write import NewExample, add_examples, index_of, stage, stored_records
from bananalyze.errors import InputError
from bananalyze.files import dump_json, path_inside, write_json
from bananalyze.types.records import Record


def run_import(
    name: str,
    source: str,
    dataset: Path,
    settings: Mapping[str, str] | None = None,
    *,
    replace: bool = False,
    source_name: str | None = None,
) -> ImportReport:
    """Nothing is written unless the source can be read to its end."""
    read = IMPORTERS.get(name)
    if is_exported(dataset):
        raise InputError(f"{dataset}: this is an exported dataset. Import into another folder.")
    index = index_of(dataset)
    report = ImportReport(name, without_password(source_name or source))
    is_new = not index.parent.exists()
    index.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".importing-", dir=index.parent) as staging:
            batch = _Batch(index, Path(staging), report, replace)
            batch.gather(with_progress(read(source, settings or {}), "Importing"))
            batch.store()
    finally:
        if is_new and not any(index.parent.iterdir()):
            index.parent.rmdir()
    write_json(report.path_in(index.parent), report.to_json())
    return report


class _Batch:
    def __init__(self, index: Path, staging: Path, report: ImportReport, replace: bool) -> None:
        self._indexes = {False: index, True: index.with_name("test_examples.json")}
        self._staging = staging
        self._report = report
        self._replace = replace
        self._stored = {
            str(record.get("id")).casefold(): record
            for path in self._indexes.values()
            for record in stored_records(path)
        }
        self._seen: set[str] = set()
        self._new: dict[bool, list[NewExample]] = {False: [], True: []}
        self._shared: dict[str, Path] = {}

    def gather(self, entries: Iterable[Entry]) -> None:
        left_out = self._report.left_out
        for entry in entries:
            if isinstance(entry, LeftOut):
                left_out[entry.reason].append(entry.name)
                continue
            try:
                self._take(entry)
            except InputError as error:
                left_out[str(error)].append(str(entry.record.get("id")))
        if not self._report.taken:
            first = next((f"{names[0]}: {why}" for why, names in left_out.items()), "It is empty.")
            raise InputError(f"{self._report.source}: nothing could be imported. {first}")

    def store(self) -> None:
        for name, staged in self._shared.items():
            target = path_inside(self._indexes[False].parent, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)
        for test, examples in self._new.items():
            if examples:
                # A second import knows an unchanged example by its record and its checksum.
                add_examples(self._indexes[test], examples, replace=self._replace, share="never")

    def _take(self, entry: Taken) -> None:
        identifier = parse_example(entry.record).id
        if identifier.casefold() in self._seen:
            raise InputError("An earlier entry has the same id.")
        self._seen.add(identifier.casefold())
        new = NewExample(entry.record, entry.archive, entry.companions)
        record = stage(new, self._staging, names_from=self._staging)
        stored = self._stored.get(identifier.casefold())
        if stored and not self._replace:
            if dump_json(stored) != dump_json(record):
                raise InputError("The dataset has another example with this id. Use --replace.")
            self._report.unchanged += 1
        else:
            # The source's own files may be gone by the time that these are stored.
            home = self._staging / "snapshots" / identifier
            archive = None if entry.archive is None else home / f"index.{record['source']}"
            companions = {name: path_inside(home, name) for name in entry.companions}
            self._new[entry.test].append(NewExample(record, archive, companions))
        if entry.shared_archive and record["resource_path"] not in self._shared:
            staged = self._staging / f"shared-{len(self._shared)}"
            self._shared[record["resource_path"]] = shutil.copyfile(entry.shared_archive, staged)
        self._count(identifier, record, entry)

    def _count(self, identifier: str, record: Record, entry: Taken) -> None:
        report = self._report
        report.taken += 1
        if reason := record.get("skip_reason"):
            report.skipped[reason].append(identifier)
        elif entry.archive is None and entry.shared_archive is None:
            report.need_live += 1
        else:
            report.with_snapshot += 1
        for note in entry.notes:
            report.notes[note].append(identifier)
        credit = record.get("metadata", {}).get("credit")
        if credit and credit not in report.credits:
            report.credits.append(credit)
