"""Which of a folder's snapshots its examples use. Only the others may be deleted."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from bananalyze.catalog.companions import companions_of
from bananalyze.catalog.dataset import Dataset
from bananalyze.catalog.local import read_array
from bananalyze.catalog.shared import SHARED
from bananalyze.catalog.snapshots import SUFFIXES, stored_archive
from bananalyze.catalog.tasks import task_record
from bananalyze.errors import InputError
from bananalyze.files import path_inside, read_json_lines
from bananalyze.types.records import Record, check_id

_INDEXES = ("examples.json", "test_examples.json")


class Usage:
    def __init__(self, folder: Path, records: Iterable[Record]) -> None:
        self._folder = folder.resolve()
        self._urls: dict[Path, str] = {}
        self._companions: dict[Path, set[Path]] = {}
        named: set[Path] = set()
        for record in records:
            if archive := stored_archive(self._folder, record):
                self._urls[archive] = str(record.get("url"))
            # The path as it is written may lead through a link, which is needed too.
            written = self._folder / str(record.get("resource_path") or _own_folder(record))
            named |= {written, archive or self._folder / _own_folder(record)}
        paths = {step for path in named for step in (path, *path.parents)}
        self._used = set(map(_identity, paths)) - {None}

    def uses(self, path: Path) -> bool:
        """Whether an example's archive is this file, or lies in this folder."""
        return _identity(path) in self._used

    def discard(self, snapshots: Iterable[tuple[Path, str]]) -> None:
        """Deletes what nothing uses of these archives and folders. Each comes with its URL."""
        for path, url in dict(snapshots).items():
            if _identity(path) is None or self.uses(path):
                continue
            companions = self._spare_companions(path, url)
            for spare in (path, *companions):
                remove(spare)
                self._prune(spare.parent)

    def leftovers(self) -> list[Path]:
        """Snapshot folders and shared files that no example uses."""
        shared, others = self._folder / SHARED, self._folder.glob("[!.]*/index.*")
        found = [
            *(path for path in self._folder.glob("snapshots/[!.]*") if path.is_dir()),
            *(path.parent for path in others if path.name.endswith((".mhtml", ".har"))),
            *shared.glob("[!.]*"),
            *(set(shared.glob("bodies/[!.]*")) - self._companions_in(shared)),
        ]
        spare = {path for path in found if not self.uses(path)} - {shared, shared / "bodies"}
        return sorted(path.relative_to(self._folder) for path in spare - {shared.parent})

    def _spare_companions(self, archive: Path, url: str) -> set[Path]:
        # Beside the index, a snapshot could name any file of the dataset as its companion.
        if archive.is_file() and archive.parent != self._folder:
            with suppress(InputError, OSError):
                if companions := set(companions_of(archive, url).values()):
                    spare = companions - self._companions_in(archive.parent)
                    return {path for path in spare if not self.uses(path)}
        return set()

    def _companions_in(self, folder: Path) -> set[Path]:
        if folder not in self._companions:
            self._companions[folder] = {
                path
                for archive, url in self._urls.items()
                if folder.is_relative_to(archive.parent) or archive.is_relative_to(folder)
                for path in companions_of(archive, url).values()
            }
        return self._companions[folder]

    def _prune(self, folder: Path) -> None:
        with suppress(OSError):
            while folder not in (self._folder, self._folder / "snapshots"):
                names = [path.name for path in folder.iterdir()]
                if folder == self._folder / SHARED and names == [".gitattributes"]:
                    (folder / names[0]).unlink()
                folder.rmdir()
                folder = folder.parent


def leftovers_of(dataset: Dataset) -> list[Path]:
    """By path from the dataset's folder. An export or a set on the Hub has none."""
    if not dataset.folder or not dataset.version or dataset.version.checksums is not None:
        return []
    records = [example.to_record() for example in dataset.version.examples]
    try:
        return Usage(dataset.folder, [*records, *records_in(dataset.folder)]).leftovers()
    except InputError:
        return []  # Where an index or an archive cannot be read, what is used is not known.


def snapshots_of(folder: Path, records: Iterable[Record]) -> Iterator[tuple[Path, str]]:
    """What may go with these examples, for `Usage.discard`."""
    for record in records:
        url, archive = str(record.get("url")), stored_archive(folder, record)
        with suppress(InputError):
            check_id(identifier := str(record.get("id")))
            yield path_inside(folder, "snapshots") / identifier, url
        if archive and archive.name.lower().endswith(SUFFIXES):
            yield archive, url


def records_beside(index: Path) -> list[Record]:
    """The examples and tasks in the folder's other files, which may use the same snapshots."""
    return records_in(index.parent, but=index.name)


def with_checksum(records: Iterable[Record]) -> list[Record]:
    """Those that a change to their snapshot would break."""
    return [record for record in records if record.get("archive_sha256")]


def records_in(folder: Path, *, but: str = "") -> list[Record]:
    found: list[object] = []
    for path in folder.iterdir():
        if path.name == but or not path.is_file():
            continue
        try:
            if path.suffix.lower() == ".json":
                found += (
                    one for one in read_array(path) if isinstance(one, dict) and "source" in one
                )
            elif path.suffix.lower() == ".jsonl":
                for _, task in read_json_lines(path):
                    with suppress(InputError):
                        found.append(task_record(task, folder))
        except InputError:
            if path.name.lower() in _INDEXES:
                raise
    return [item for item in found if isinstance(item, dict) and "id" in item]


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


def _own_folder(record: Record) -> str:
    return f"snapshots/{record.get('id')}"


def _identity(path: Path) -> tuple[int, int] | None:
    """Names cannot be compared, as some file systems ignore letter case."""
    try:
        status = path.lstat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
