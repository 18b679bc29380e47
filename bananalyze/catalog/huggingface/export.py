"""Writes a dataset as a Hugging Face repository: Parquet files, a card and checksums."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bananalyze.archives.archive import Archive, Exchange
from bananalyze.archives.cache import ArchiveCache
from bananalyze.archives.scrub.scrubber import KEPT_NAMES, Secret, secrets_left
from bananalyze.catalog.huggingface import layout
from bananalyze.catalog.huggingface.card import card_text
from bananalyze.catalog.huggingface.exported import is_exported
from bananalyze.catalog.huggingface.snapshot_tables import SnapshotTables
from bananalyze.catalog.snapshots import archive_path
from bananalyze.errors import HarnessError, InputError
from bananalyze.files import dump_json, path_inside, sha256_of, write_atomic, write_json
from bananalyze.types.example import Example
from bananalyze.types.versions import EXPORT_FORMAT

MAX_ARCHIVE_BYTES = 1 << 30
_MOST_NAMED = 10

_EXAMPLES = pa.schema(
    (name, pa.list_(pa.string()) if name == "tags" else pa.string()) for name in layout.COLUMNS
)


def export_dataset(examples: list[Example], folder: Path, *, name: str | None = None) -> None:
    """Replaces an earlier export in `folder`. `name` is what the card tells readers to load."""
    if not examples:
        raise InputError("No example is selected, so there is nothing to export.")
    _require_free(folder)
    # Hundreds of examples may share one large archive, which is hashed and searched once.
    hashed = cache(sha256_of)
    checksums = {e.id: sha256 for e in examples if (sha256 := _archive_checksum(e, hashed))}
    _require_no_secrets(examples, checksums)
    snapshots = SnapshotTables(examples, checksums)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".exporting-", dir=folder) as draft_name:
        draft = Path(draft_name)
        _write_examples(examples, checksums, draft)
        for path, table in snapshots:
            _write(table, draft / path)
        files = {path: sha256_of(draft / path) for path in _tables_in(draft)}
        card = card_text(examples, name, len(checksums), snapshots.size, snapshots.has_bodies)
        write_atomic(draft / layout.CARD, card)
        # The first format has no tables of bodies, and every release reads it.
        version = EXPORT_FORMAT if snapshots.has_bodies else 1
        write_json(draft / layout.MANIFEST, {"format_version": version, "files": files})
        _move_into_place(draft, folder, [*files, layout.CARD])


def _require_free(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder}: this is a file, not a folder.")
    visible = any(not path.name.startswith(".") for path in folder.glob("*"))
    if visible and not is_exported(folder):
        raise InputError(f"{folder}: this folder holds other files. Export into an empty one.")


def _archive_checksum(example: Example, hashed: Callable[[Path], str]) -> str | None:
    if not example.has_snapshot:
        return None
    try:
        path = archive_path(example)
    except HarnessError as error:
        if example.skip_reason:
            return None
        raise InputError(str(error)) from None
    if path.stat().st_size > MAX_ARCHIVE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_ARCHIVE_BYTES >> 20} MB.")
    sha256 = hashed(path)
    if (example.archive_sha256 or sha256).lower() != sha256:
        raise InputError(f'{path}: does not match the "archive_sha256" of "{example.id}".')
    return sha256


def _require_no_secrets(examples: list[Example], checksums: dict[str, str]) -> None:
    archives = ArchiveCache()
    searched: dict[tuple[str, str], list[Secret]] = {}

    def in_archive(example: Example) -> list[Secret]:
        if example.id not in checksums:
            return []
        archive = archives.load(archive_path(example), example.url)
        key = checksums[example.id], repr(example.metadata.get(KEPT_NAMES))
        if key not in searched:
            searched[key] = secrets_left(archive, example.metadata)
        return searched[key]

    found = [
        f'"{example.id}" ({secret.name}, {place})'
        for example in examples
        for secret, place in islice(_secrets_in(example, in_archive(example)), 1)
    ]
    if found:
        if len(found) > _MOST_NAMED:
            found[_MOST_NAMED:] = [f"and {len(found) - _MOST_NAMED} more"]
        raise InputError(
            f"Nothing was exported, since a secret is left in {', '.join(found)}. Remove it, or "
            "add the snapshot again with `add --replace`, which scrubs it. If it is no secret, "
            'list its name under "not_secret" in the metadata of the example.'
        )


def _secrets_in(example: Example, in_archive: list[Secret]) -> Iterator[tuple[Secret, str]]:
    """Each with its place. The example's own fields are published too, so they are searched."""
    record = example.to_record()
    record.get("metadata", {}).pop(KEPT_NAMES, None)
    fields = Archive("html", "", [Exchange("", body=dump_json(record))])
    for secret in secrets_left(fields, example.metadata):
        yield secret, "in its own fields"
    for secret in in_archive:
        yield secret, f"in its snapshot at {secret.place}"


def _write_examples(examples: list[Example], checksums: dict[str, str], folder: Path) -> None:
    tables = defaultdict(list)
    for example in examples:
        row = layout.to_row(example.to_record(), checksums.get(example.id))
        tables[layout.ALL_EXAMPLES].append(row)
        tables[layout.intent_file(example.type)].append(row)
    for path, rows in tables.items():
        _write(pa.Table.from_pylist(rows, schema=_EXAMPLES), folder / path)


def _write(table: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(
        table,
        path,
        compression="zstd",
        row_group_size=1000,
        store_schema=False,
        write_statistics=False,
        dictionary_pagesize_limit=MAX_ARCHIVE_BYTES + 1024,
    )


def _tables_in(folder: Path) -> list[str]:
    patterns = (layout.ALL_EXAMPLES, layout.intent_file("*"), layout.SNAPSHOTS, layout.BODIES)
    return sorted(
        path.relative_to(folder).as_posix() for pattern in patterns for path in folder.glob(pattern)
    )


def _move_into_place(draft: Path, folder: Path, paths: list[str]) -> None:
    # With the manifest first, a folder left half done fails its checksums and can be redone.
    for path in (layout.MANIFEST, *paths):
        target = path_inside(folder, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        (draft / path).replace(target)
    for path in set(_tables_in(folder)) - set(paths):
        stale = path_inside(folder, path)
        stale.unlink()
        with suppress(OSError):
            stale.parent.rmdir()
