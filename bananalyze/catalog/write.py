"""Adds examples to a dataset: all of them or none, and safely beside other writers."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bananalyze.catalog.local import read_table
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.shared import SHARED, move_in, share_folder, share_repeats
from bananalyze.catalog.snapshots import stored_archive
from bananalyze.catalog.usage import Usage, records_beside, remove, snapshots_of, with_checksum
from bananalyze.errors import InputError, suggest
from bananalyze.files import path_inside, read_json, sha256_of, write_json
from bananalyze.types.records import Record, check_id
from bananalyze.types.versions import EXAMPLE_FORMAT

COPY = ".new-"


@dataclass(frozen=True, slots=True)
class NewExample:
    record: Record
    archive: Path | bytes | None = None
    companions: Mapping[str, Path] = field(default_factory=dict)
    """The files that the archive needs beside it, by their path from its folder."""
    shared: str | None = None
    """New examples with the same name here store one archive, that of the first of them."""
    borrowed: bool = False
    """Whether `resource_path` names another example's archive, which must still be there."""


def add_examples(
    dataset: Path,
    new: Iterable[NewExample],
    *,
    replace: bool = False,
    drop: Callable[[Record], bool] | None = None,
    share: Literal["never", "repeats", "always"] = "repeats",
) -> list[Record]:
    """Stores `new`, removes the examples that `drop` picks, and returns what was stored.

    A site's only HAR stays in one file, unless `share` is "always" because more will follow.
    """
    index = index_of(dataset)
    index.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=index.parent) as name:
        staging = Path(name)
        added: dict[str, Record] = {}
        named: dict[str, Record] = {}
        borrowers = []
        for example in new:
            record = _stage_once(example, staging, index.parent, named)
            if added.setdefault(key_of(record), record) is not record:
                raise InputError(f'{index}: two new examples have the id "{record["id"]}".')
            if example.borrowed:
                borrowers.append(record)
        with locked(index.parent):
            for record in borrowers:
                _require_unchanged(index.parent, record)
            records, staying, leaving = _merged(index, added, replace, drop)
            if share != "never":
                whole = [added[key] for key in _staged_folders(staging)]
                share_repeats(index.parent, staying, whole, staging, expect_more=share == "always")
            _commit(index, staging, added, records, leaving, replace)
    return list(added.values())


def index_of(dataset: Path) -> Path:
    is_file = dataset.is_file() or (dataset.suffix.lower() == ".json" and not dataset.is_dir())
    return dataset if is_file else dataset / "examples.json"


def stored_records(dataset: Path) -> list[Record]:
    """The examples exactly as they are written; none where the dataset does not exist yet."""
    index = index_of(dataset)
    records = read_json(index) if index.exists() else []
    if not isinstance(records, list) or not all(isinstance(item, dict) for item in records):
        raise InputError(f"{index}: expected a JSON array of examples.")
    return records


def place_of(index: Path, records: list[Record], identifier: str) -> int:
    ids = [str(record.get("id")) for record in records]
    if identifier not in ids:
        raise InputError(f'{index}: there is no example "{identifier}". {suggest(identifier, ids)}')
    return ids.index(identifier)


def stage(example: NewExample, folder: Path, *, names_from: Path) -> Record:
    """Checks the example, puts its archive under `folder`, and returns the record to store."""
    record = {"format_version": EXAMPLE_FORMAT, **example.record}
    named = any(isinstance(record.get(key), str) for key in ("schema", "schema_", "fetch_id"))
    if example.archive is not None:
        record.pop("resource_path", None)
    try:
        checked = parse_example(record, read_table(names_from / "schemas.json") if named else {})
    except InputError as error:
        raise InputError(f'The new example "{record.get("id")}": {error}') from None
    if example.archive is not None:
        home = folder / "snapshots" / checked.id
        home.mkdir(parents=True, exist_ok=True)
        for name, path in example.companions.items():
            (copy := path_inside(home, name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        target = home / f"index.{checked.source}"
        if isinstance(example.archive, bytes):
            target.write_bytes(example.archive)
        else:
            shutil.copyfile(example.archive, target)
        record |= {"source": checked.source, "archive_sha256": sha256_of(target)}
    return record


def already_there(index: Path, identifier: str) -> InputError:
    return InputError(
        f'{index}: the example "{identifier}" is already there. Use another id, or --replace.'
    )


def _stage_once(
    example: NewExample, staging: Path, names_from: Path, named: dict[str, Record]
) -> Record:
    """`named` has the fields that point at each shared archive which is staged already."""
    if not (name := example.shared) or example.archive is None:
        return stage(example, staging, names_from=names_from)
    if name in named:
        return stage(NewExample(example.record | named[name]), staging, names_from=names_from)
    check_id(name)
    record = stage(example, staging, names_from=names_from)
    archive = _staged_archive(staging, record)
    if isinstance(example.archive, Path) and example.archive.name.lower().endswith(".har.zip"):
        archive = archive.rename(archive.with_name("index.har.zip"))
    named[name] = share_folder(archive, name, staging)
    return record | named[name]


def _staged_archive(staging: Path, record: Record) -> Path:
    return staging / f"snapshots/{record['id']}/index.{record['source']}"


def _staged_folders(staging: Path) -> dict[str, Path]:
    folders = set(staging.glob("snapshots/*")) - {staging / SHARED}
    return {path.name.casefold(): path for path in sorted(folders)}


def _require_unchanged(folder: Path, record: Record) -> None:
    archive = stored_archive(folder, record)
    if not archive or sha256_of(archive) != record["archive_sha256"]:
        path = folder / record["resource_path"]
        raise InputError(f"{path}: another command has changed this snapshot meanwhile.")


def _merged(
    index: Path, added: dict[str, Record], replace: bool, drop: Callable[[Record], bool] | None
) -> tuple[list[Record], list[Record], list[Record]]:
    """The new index, and the old examples that stay and that leave."""
    waiting, records, staying, leaving = dict(added), [], [], []
    for record in stored_records(index):
        key, is_dropped = key_of(record), bool(drop and drop(record))
        if key in added and not (replace or is_dropped):
            raise already_there(index, record["id"])
        if key in waiting:
            records.append(waiting.pop(key))
        if key in added or is_dropped:
            leaving.append(record)
        else:
            records.append(record)
            staying.append(record)
    return [*records, *waiting.values()], staying, leaving


def _commit(
    index: Path,
    staging: Path,
    added: dict[str, Record],
    records: list[Record],
    leaving: list[Record],
    replace: bool,
) -> None:
    folder, staged = index.parent, _staged_folders(staging)
    snapshots = path_inside(folder, "snapshots")
    homes = {key: snapshots / path.name for key, path in staged.items()}
    is_in_the_way = any(map(os.path.lexists, homes.values()))
    beside = records_beside(index) if leaving or is_in_the_way else []
    if is_in_the_way:
        strangers = [item for item in (*records, *beside) if key_of(item) not in homes]
        others = Usage(folder, [*strangers, *with_checksum(beside)])
        for key in [key for key, home in homes.items() if others.uses(home)]:
            archive = _staged_archive(staging, added[key])
            added[key] |= share_folder(archive, homes.pop(key).name, staging)
    for key, home in homes.items():
        _require_free(home, is_ours=replace or key in map(key_of, leaving))
    # A file that someone put elsewhere may be the very one that is being added.
    outdated = [item for item in snapshots_of(folder, leaving) if snapshots in item[0].parents]

    # A snapshot and its answer cannot be replaced in one step. So the index first points at
    # copies of the new snapshots, and after a kill at any step each answer matches its snapshot.
    copies = {key: home / f"{COPY}{os.urandom(4).hex()}" for key, home in homes.items()}
    interim = dict(added)
    try:
        move_in(staging, folder)
        for key, copy in copies.items():
            shutil.copytree(staged[key], copy)
            path = f"snapshots/{homes[key].name}/{copy.name}/index.{added[key]['source']}"
            interim[key] = added[key] | {"resource_path": path}
        write_json(index, [interim.get(key_of(record), record) for record in records])
    except (OSError, InputError):
        for copy in copies.values():
            shutil.rmtree(copy, ignore_errors=True)
            with suppress(OSError):
                copy.parent.rmdir()
        raise
    for key, home in homes.items():
        for old in set(home.iterdir()) - {copies[key]}:
            remove(old)
        for item in list(staged[key].iterdir()):
            shutil.move(item, home)
    write_json(index, records)
    for copy in copies.values():
        remove(copy)
    if outdated:
        Usage(folder, [*records, *beside]).discard(outdated)


def _require_free(home: Path, *, is_ours: bool) -> None:
    if home.is_symlink() or home.is_file():
        raise InputError(f"{home}: a snapshot needs a folder here, not a link or a file.")
    if not is_ours and any(not path.name.startswith(COPY) for path in home.glob("*")):
        raise InputError(f"{home}: no example owns this folder. Remove it, or use --replace.")


def key_of(record: Record) -> str:
    # Ids that differ only in case would share a folder on macOS and Windows.
    return str(record.get("id")).casefold()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder / ".examples.lock"):
            yield
    else:
        import fcntl

        # Locking the folder itself leaves no file behind in a contributor's checkout.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
