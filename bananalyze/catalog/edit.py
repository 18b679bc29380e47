"""Changes stored examples and their snapshots. A kill at any step leaves all usable."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from bananalyze.catalog.huggingface.exported import is_exported
from bananalyze.catalog.local import read_table
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.shared import SHARED, move_in, share_bodies, share_folder
from bananalyze.catalog.snapshots import stored_archive
from bananalyze.catalog.usage import Usage, records_beside, snapshots_of, with_checksum
from bananalyze.catalog.write import COPY, index_of, key_of, locked, place_of, stored_records
from bananalyze.errors import InputError
from bananalyze.files import any_case, sha256_of, write_json
from bananalyze.types.records import Record, check_id


def editable_index(dataset: str) -> Path:
    """The `examples.json` that a `--dataset` names, if it is one to change in place."""
    advice = "Change the folder that it was made from, and"
    if dataset.startswith("hf://"):
        raise InputError(f"{dataset}: a dataset on the Hub is read only. {advice} push it again.")
    path = Path(os.path.expanduser(dataset))  # noqa: PTH111 (it never raises)
    index = any_case(path, "examples.json") if path.is_dir() else index_of(path)
    if is_exported(path) and not index.exists():
        raise InputError(f"{path}: an export is read only. {advice} export it again.")
    if not index.is_file() or index.suffix.lower() != ".json":
        raise InputError(f"{path}: this is not a folder with an examples.json, nor such a file.")
    return index


def edit_examples(dataset: Path, edits: Mapping[str, Callable[[Record], Record]]) -> None:
    """Rewrites stored examples by id: all of them or, if one is faulty or gone, none."""
    index = index_of(dataset)
    with locked(index.parent):
        records = stored_records(index)
        tables = [read_table(index.parent / name) for name in ("schemas.json", "goals.json")]
        for identifier, edit in edits.items():
            place = place_of(index, records, identifier)
            records[place] = edit(records[place])
            try:
                parse_example(records[place], *tables)
            except InputError as error:
                raise InputError(f'{index}, "{identifier}": {error}') from None
        write_json(index, records)


def remove_examples(index: Path, ids: Collection[str]) -> None:
    """All of them or, if an id is unknown, none. What other examples use stays."""
    folder = index.parent
    with locked(folder):
        records = stored_records(index)
        going = {place_of(index, records, identifier) for identifier in ids}
        staying = [record for place, record in enumerate(records) if place not in going]
        snapshots = list(snapshots_of(folder, (records[place] for place in going)))
        usage = Usage(folder, [*staying, *records_beside(index)])
        write_json(index, staying)
        usage.discard(snapshots)


def rename_example(index: Path, old: str, new: str) -> None:
    """The snapshot's folder is renamed too, unless another example uses it."""
    check_id(new)
    folder = index.parent.resolve()
    with locked(folder):
        records = stored_records(index)
        record = records[place := place_of(index, records, old)]
        others = [*records[:place], *records[place + 1 :]]
        if new == old or new.casefold() in map(key_of, others):
            raise InputError(f'{index}: the id "{new}" is taken. Choose another.')
        archive, renamed = stored_archive(folder, record), record | {"id": new}
        usage = Usage(folder, [*others, *records_beside(index)])
        found = stored_archive(folder, {"id": new})
        if found and not (archive and (found.samefile(archive) or usage.uses(found))):
            raise InputError(f"{found.parent}: another snapshot is here. Choose another id.")

        def write(record: Record) -> None:
            write_json(index, [*records[:place], record, *records[place + 1 :]])

        if archive is None:
            write(renamed)
            return
        pinned = renamed | {"resource_path": archive.relative_to(folder).as_posix()}
        home, target = archive.parent, archive.parent.with_name(new)
        if (
            home in (folder / old, folder / "snapshots" / old)
            and stored_archive(folder, record | {"resource_path": None}) == archive
            and (not os.path.lexists(target) or (target.exists() and target.samefile(home)))
            and not usage.uses(home)
        ):
            # Where `resource_path` leads nowhere, the folder named by the id is searched. So this
            # record finds its archive both before and after the move.
            write(pinned)
            archive = home.rename(target) / archive.name
            pinned["resource_path"] = archive.relative_to(folder).as_posix()
        is_stated = record.get("resource_path") and "://" not in str(record["resource_path"])
        write(pinned if is_stated or stored_archive(folder, renamed) != archive else renamed)


def order_examples(dataset: Path, ids: Sequence[str]) -> None:
    """Puts those of these examples that are stored in this order. The others keep their places."""
    if not (index := index_of(dataset)).exists():
        return
    ranks = {identifier.casefold(): rank for rank, identifier in enumerate(ids)}
    with locked(index.parent):
        records = stored_records(index)
        named = [record for record in records if key_of(record) in ranks]
        ranked = iter(sorted(named, key=lambda record: ranks[key_of(record)]))
        ordered = [next(ranked) if key_of(record) in ranks else record for record in records]
        if ordered != records:
            write_json(index, ordered)


def replace_snapshot(
    index: Path, ids: Collection[str], old: Path, checksum: str, new: Path, target: Path
) -> None:
    """Gives the examples that share `old` the HAR `new`, at `target`, which may be `old` itself.

    A file stays as it is if it is named by its content, or if another index states its checksum.
    Its successor then gets a name of its own.
    """
    folder = index.parent.resolve()

    def point(fields: Record) -> list[Record]:
        fields = {"archive_sha256": digest, "source": "har"} | fields
        changed = [item | fields if str(item.get("id")) in ids else item for item in records]
        write_json(index, changed)
        return changed

    def at(path: Path) -> Record:
        return {} if path == old else {"resource_path": path.relative_to(folder).as_posix()}

    digest, copy = sha256_of(new), target.with_name(f"{COPY}{os.urandom(4).hex()}.har")
    with locked(folder):
        records = stored_records(index)
        users = {str(item.get("id")) for item in records if stored_archive(folder, item) == old}
        if users != set(ids) or sha256_of(old) != checksum:
            raise InputError(f"{old}: another command has changed this snapshot meanwhile.")
        beside = records_beside(index)
        if old.is_relative_to(folder / SHARED) or Usage(folder, with_checksum(beside)).uses(old):
            Usage(folder, [*point(_shared_copy(new, folder)), *beside]).discard([(old, "")])
            return
        spare = copy.with_suffix(".tmp")
        # The index points at a copy while the snapshot is being replaced.
        try:
            shutil.copyfile(new, copy)
            shutil.copyfile(new, spare)
            point(at(copy))
        except (OSError, InputError):
            copy.unlink(missing_ok=True)
            spare.unlink(missing_ok=True)
            raise
        spare.replace(target)
        point(at(target))
        copy.unlink()


def _shared_copy(har: Path, folder: Path) -> Record:
    with tempfile.TemporaryDirectory(prefix=".adding-", dir=folder) as name:
        (copy := Path(name, "new", "index.har")).parent.mkdir()
        shutil.copyfile(har, copy)
        fields = share_bodies(copy, Path(name)) or share_folder(copy, "repaired", Path(name))
        move_in(Path(name), folder)
    return fields
