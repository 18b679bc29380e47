"""Adds examples to a dataset: all of them or none, and safely beside other writers."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from bananalyze.catalog.local import read_table
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.shared import move_in, shared_paths, stage_named
from bananalyze.errors import InputError
from bananalyze.files import path_inside, read_json, sha256_of, write_json
from bananalyze.types.records import Record, check_id
from bananalyze.types.versions import EXAMPLE_FORMAT

_COPY = ".new-"


@dataclass(frozen=True, slots=True)
class NewExample:
    record: Record
    archive: Path | bytes | None = None
    companions: Mapping[str, Path] = field(default_factory=dict)
    """The files that the archive needs beside it, by their path from its folder."""
    shared: str | None = None
    """New examples with the same name here store one archive, that of the first of them."""


def add_examples(
    dataset: Path,
    new: Iterable[NewExample],
    *,
    replace: bool = False,
    drop: Callable[[Record], bool] | None = None,
) -> list[Record]:
    """Stores `new`, removes the examples that `drop` picks, and returns what was stored."""
    index = index_of(dataset)
    index.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=index.parent) as name:
        staging = Path(name)
        added: dict[str, Record] = {}
        named: dict[str, Record] = {}
        for example in new:
            if example.shared and example.archive is not None:
                if example.shared not in named:
                    source = str(example.record.get("source"))
                    named[example.shared] = stage_named(
                        example.archive, example.shared, source, staging
                    )
                example = NewExample(example.record | named[example.shared])
            record = stage(example, staging, names_from=index.parent)
            if added.setdefault(_key(record), record) is not record:
                raise InputError(f'{index}: two new examples have the id "{record["id"]}".')
        with _locked(index.parent):
            _commit(index, staging, added, replace, drop)
    return list(added.values())


def edit_examples(dataset: Path, edits: Mapping[str, Callable[[Record], Record]]) -> None:
    """Rewrites stored examples by id: all of them or, if one is faulty or gone, none."""
    index = index_of(dataset)
    with _locked(index.parent):
        records = stored_records(index)
        places = {str(record.get("id")): place for place, record in enumerate(records)}
        tables = [read_table(index.parent / name) for name in ("schemas.json", "goals.json")]
        for identifier, edit in edits.items():
            if (place := places.get(identifier)) is None:
                raise InputError(f'{index}: there is no example "{identifier}".')
            records[place] = edit(records[place])
            try:
                parse_example(records[place], *tables)
            except InputError as error:
                raise InputError(f'{index}, "{identifier}": {error}') from None
        write_json(index, records)


def replace_snapshot(
    index: Path, ids: Collection[str], old: Path, checksum: str, new: Path, target: Path
) -> None:
    """Gives the examples that share `old` the HAR `new`, at `target`, which may be `old` itself."""
    folder = index.parent

    def pointing(records: list[Record], path: Path) -> list[Record]:
        fields = {"archive_sha256": digest, "source": "har"}
        if path != old:
            fields["resource_path"] = path.relative_to(folder).as_posix()
        return [record | fields if str(record.get("id")) in ids else record for record in records]

    digest, copy = sha256_of(new), target.with_name(f"{_COPY}{os.urandom(4).hex()}.har")
    with _locked(folder):
        if sha256_of(old) != checksum:
            raise InputError(f"{old}: another command has changed this snapshot meanwhile.")
        records = stored_records(index)
        spare = copy.with_suffix(".tmp")
        # As in `_commit`, the index points at a copy while the snapshot is being replaced.
        try:
            shutil.copyfile(new, copy)
            shutil.copyfile(new, spare)
            write_json(index, pointing(records, copy))
        except (OSError, InputError):
            copy.unlink(missing_ok=True)
            spare.unlink(missing_ok=True)
            raise
        spare.replace(target)
        write_json(index, pointing(records, target))
        copy.unlink()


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


def _commit(
    index: Path,
    staging: Path,
    added: dict[str, Record],
    replace: bool,
    drop: Callable[[Record], bool] | None,
) -> None:
    staged = {path.name.casefold(): path for path in staging.glob("snapshots/[!+]*")}
    stored = stored_records(index)
    waiting, records, outdated = dict(added), [], []
    for record in stored:
        key, is_dropped = _key(record), bool(drop and drop(record))
        if key in added and not (replace or is_dropped):
            raise already_there(index, record["id"])
        is_moved = key in added and bool(shared_paths([added[key]]))
        if key in staged or is_moved or (is_dropped and key not in added):
            outdated.append(str(record.get("id")))
        if key in waiting:
            records.append(waiting.pop(key))
        elif key not in added and not is_dropped:
            records.append(record)
    records += waiting.values()
    _require_unshared(index, records, outdated)

    homes = {key: _snapshot_folder(index, folder.name) for key, folder in staged.items()}
    for home in homes.values():
        _require_free(home, is_ours=replace or home.name in outdated)
    leaving = [_snapshot_folder(index, identifier) for identifier in outdated]

    # A snapshot and its answer cannot be replaced in one step. So the index first points at
    # copies of the new snapshots, and after a kill at any step each answer matches its snapshot.
    copies = {key: home / f"{_COPY}{os.urandom(4).hex()}" for key, home in homes.items()}
    interim = dict(added)
    try:
        move_in(staging, index.parent)
        for key, copy in copies.items():
            shutil.copytree(staged[key], copy)
            path = f"snapshots/{homes[key].name}/{copy.name}/index.{added[key]['source']}"
            interim[key] = added[key] | {"resource_path": path}
        write_json(index, [interim.get(_key(record), record) for record in records])
    except (OSError, InputError):
        for copy in copies.values():
            shutil.rmtree(copy, ignore_errors=True)
            with suppress(OSError):
                copy.parent.rmdir()
        raise
    for key, home in homes.items():
        for old in set(home.iterdir()) - {copies[key]}:
            _remove(old)
        for item in list(staged[key].iterdir()):
            shutil.move(item, home)
    write_json(index, records)
    for copy in copies.values():
        _remove(copy)
    for old in leaving:
        heir = homes.get(old.name.casefold())
        if old.exists() and not (heir and heir.samefile(old)):
            _remove(old)
    for path in shared_paths(stored) - shared_paths(records):
        (archive := path_inside(index.parent, path)).unlink(missing_ok=True)
        with suppress(OSError):
            archive.parent.rmdir()
            archive.parent.parent.rmdir()


def _require_free(home: Path, *, is_ours: bool) -> None:
    if home.is_symlink() or home.is_file():
        raise InputError(f"{home}: a snapshot needs a folder here, not a link or a file.")
    if not is_ours and any(not path.name.startswith(_COPY) for path in home.glob("*")):
        raise InputError(f"{home}: no example owns this folder. Remove it, or use --replace.")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


def _require_unshared(index: Path, records: list[Record], outdated: list[str]) -> None:
    going = set(outdated)
    for record in records:
        steps = Path(str(record.get("resource_path", ""))).parts
        if len(steps) > 2 and steps[0] == "snapshots" and steps[1] in going:
            raise InputError(
                f'{index}: the snapshot of "{steps[1]}" cannot go, as the example '
                f'"{record.get("id")}" uses it too.'
            )


def _snapshot_folder(index: Path, identifier: str) -> Path:
    check_id(identifier)
    return path_inside(index.parent, "snapshots") / identifier


def _key(record: Record) -> str:
    # Ids that differ only in case would share a folder on macOS and Windows.
    return str(record.get("id")).casefold()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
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
