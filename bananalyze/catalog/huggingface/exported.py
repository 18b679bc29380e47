"""Loads an exported dataset, wherever its files come from. No code of the dataset is run."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import track

from bananalyze.archives.har.bodies import body_name
from bananalyze.catalog.companions import body_files
from bananalyze.catalog.dataset import Dataset
from bananalyze.catalog.huggingface import layout
from bananalyze.catalog.local import examples_from
from bananalyze.catalog.select import Selection
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.version import Version
from bananalyze.errors import HarnessError, InputError
from bananalyze.files import path_inside, read_json, sha256_of, user_folder, write_atomic
from bananalyze.types.example import Example
from bananalyze.types.versions import EXPORT_FORMAT, require_readable

MAX_UNPACKED_GB = 2
_THREADS = 4


@dataclass(frozen=True)
class ExportSource:
    """Where an export's files come from: a folder, or one revision on the Hub."""

    name: str
    revision: str | None
    # Gives a file's local copy. The flag asks for a new copy, as the last one was damaged.
    get: Callable[[str, bool], Path]


def is_exported(folder: Path) -> bool:
    return (folder / layout.MANIFEST).is_file()


def load_exported(folder: Path, selection: Selection, *, archives: bool) -> Dataset:
    def get(path: str, afresh: bool) -> Path:
        # Links are followed, since a clone in the Hub's cache is made of them. Checksums guard it.
        if not (folder / path).is_file():
            raise InputError(f"{folder}: {path} is missing.")
        return folder / path

    return load_files(ExportSource(str(folder), None, get), selection, archives=archives)


def load_files(files: ExportSource, selection: Selection, *, archives: bool) -> Dataset:
    if selection.test:
        raise InputError(f"{files.name}: an exported dataset has one split. Leave out --test.")
    checksums = _checksums(files)
    identity = sha256(repr((files.revision, sorted(checksums.items()))).encode()).hexdigest()
    folder = user_folder().absolute() / "unpacked" / identity[:24]
    place = f"{files.name}, {layout.ALL_EXAMPLES}"
    rows = list(_rows(_verified(files, layout.ALL_EXAMPLES, checksums), layout.COLUMNS, place))
    records = [layout.from_row(row, f"{place}, row {n}") for n, row in enumerate(rows, start=1)]
    whole = examples_from(records, files.name, folder)
    examples = selection.choose(whole, files.name)
    stated = {
        example.id: row["archive_sha256"]
        for example, row in zip(whole, rows, strict=True)
        if row["archive_sha256"] is not None
    }
    if archives:
        wanted = [(item, stated[item.id]) for item in examples if item.id in stated]
        _unpack_missing(files, checksums, wanted, folder)
    return Dataset(files.name, files.revision, folder, examples, version=Version(whole, stated))


def _checksums(files: ExportSource) -> dict[str, str]:
    place, path = f"{files.name}, {layout.MANIFEST}", files.get(layout.MANIFEST, False)
    try:
        manifest = read_json(path)
    except InputError:
        manifest = read_json(files.get(layout.MANIFEST, True))
    if isinstance(manifest, dict):
        require_readable(manifest.get("format_version"), EXPORT_FORMAT, place)
        if isinstance(checksums := manifest.get("files"), dict):
            return checksums
    raise InputError(f'{place}: expected an object whose "files" gives each file\'s checksum.')


def _verified(files: ExportSource, path: str, checksums: dict[str, str]) -> Path:
    if path not in checksums:
        raise InputError(f"{files.name}: {layout.MANIFEST} does not list {path}.")
    for afresh in (False, True):
        if sha256_of(file := files.get(path, afresh)) == checksums[path]:
            return file
    with file.open("rb") as stream:
        if stream.read(23) == b"version https://git-lfs":
            raise InputError(f"{files.name}: {path} is a Git LFS pointer. Run: git lfs pull")
    raise InputError(
        f"{files.name}: {path} does not match its checksum. It was damaged or changed after export."
    )


def _rows(
    path: Path,
    columns: tuple[str, ...],
    place: str,
    batch: int = 1000,
    optional: tuple[str, ...] = (),
) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as table:
            if missing := [name for name in columns if name not in table.schema_arrow.names]:
                raise InputError(f'{place}: the column "{missing[0]}" is missing.')
            columns += tuple(name for name in optional if name in table.schema_arrow.names)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_GB << 30:
                raise InputError(f"{place}: unpacks to over {MAX_UNPACKED_GB} GB, the limit.")
            for rows in table.iter_batches(batch, columns=list(columns), use_threads=False):
                yield from rows.to_pylist()
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{place}: not a readable Parquet file ({error}).") from None


def _unpack_missing(
    files: ExportSource, checksums: dict[str, str], wanted: list[tuple[Example, Any]], folder: Path
) -> None:
    missing: dict[str, list[Example]] = defaultdict(list)
    is_unpacked = _unpacked_test()
    for example, checksum in wanted:
        if not layout.SHA256.fullmatch(str(checksum)):
            raise InputError(f'{files.name}, example "{example.id}": "archive_sha256" is not one.')
        if not is_unpacked(example, checksum):
            missing[checksum].append(example)
    if not missing:
        return

    def unpack(checksum: str) -> set[str]:
        """Returns the tables of the bodies that the archive shares with others."""
        path = layout.snapshot_file(checksum)
        place = f"{files.name}, {path}"
        ids = {example.id for example in missing[checksum]}
        table = _verified(files, path, checksums)
        # Every row has the archive that the checksum names, so the first row's is enough.
        content: dict[str, Any] = next(_rows(table, ("archive",), place, batch=1), {})
        stored, tables = [], set[str]()
        for row in _rows(table, ("id", "path", "companions"), place, 1, optional=("bodies",)):
            if isinstance(row["id"], str) and row["id"] in ids and row["path"] not in stored:
                tables |= _store(row | content, checksum, folder, place)
                stored.append(row["path"])
        return tables

    def unpack_bodies(path: str) -> None:
        place = f"{files.name}, {path}"
        for row in _rows(_verified(files, path, checksums), ("path", "content"), place, batch=1):
            name, content = str(row["path"]), row["content"]
            if not isinstance(content, bytes) or not name.endswith(body_name(content)):
                raise InputError(f"{place}: a body does not match its checksum.")
            write_atomic(path_inside(folder, name), content)

    total, console = len(missing), Console(stderr=True)
    if files.revision:
        print(f"{files.name}: fetching {total} snapshot{'s' * (total != 1)}.", file=sys.stderr)
    with ThreadPoolExecutor(_THREADS) as pool:
        steps = pool.map(unpack, missing)
        shown = track(
            steps, "", total, console=console, transient=True, disable=not console.is_terminal
        )
        list(pool.map(unpack_bodies, set[str]().union(*shown)))
    is_unpacked = _unpacked_test()
    for checksum, examples in missing.items():
        for example in examples:
            if not is_unpacked(example, checksum):
                raise InputError(f'{files.name}: the snapshot of "{example.id}" is missing.')


def _unpacked_test() -> Callable[[Example, str], bool]:
    """Hundreds of examples may share one large file, which the test reads once."""
    hashed, bodies_of = cache(sha256_of), cache(body_files)

    def is_unpacked(example: Example, checksum: str) -> bool:
        try:
            path = archive_path(example)
            return hashed(path) == checksum and all(hashed(f) == f.name for f in bodies_of(path))
        except (HarnessError, OSError):
            return False

    return is_unpacked


def _store(row: dict[str, Any], checksum: str, folder: Path, place: str) -> set[str]:
    """Returns the tables of bodies that the row names."""
    try:
        tables = set(filter(layout.BODIES_FILE.fullmatch, row.get("bodies") or ()))
        if sha256(row["archive"]).hexdigest() != checksum:
            raise InputError(f'the archive of "{row["id"]}" does not match its checksum.')
        target = path_inside(folder, row["path"])
        if target == folder.resolve():
            raise InputError('"path" is empty.')
        for companion in row["companions"] or ():
            write_atomic(path_inside(target.parent, companion["path"]), companion["content"])
    except (TypeError, KeyError, AttributeError):
        raise InputError(f"{place}: the columns are not those of a snapshot.") from None
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    # Last, as its presence is what marks the example as unpacked.
    write_atomic(target, row["archive"])
    return tables
