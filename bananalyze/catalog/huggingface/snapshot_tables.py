"""The tables of an export that hold snapshots. What examples share is in them once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from bananalyze.archives.har.bodies import BODY_FILE
from bananalyze.catalog.companions import companions_of
from bananalyze.catalog.huggingface import layout
from bananalyze.catalog.snapshots import archive_path
from bananalyze.types.example import Example

_COMPANIONS = pa.list_(pa.struct([("path", pa.string()), ("content", pa.binary())]))


@dataclass(slots=True)
class _Row:
    id: str
    archive: Path
    path: str
    companions: dict[str, Path]
    body_tables: list[str] = field(default_factory=list)


class SnapshotTables:
    def __init__(self, examples: list[Example], checksums: dict[str, str]) -> None:
        """`checksums` has that of each example's archive, by id."""
        self._rows: dict[str, list[_Row]] = defaultdict(list)
        companions_at = cache(companions_of)
        for example in (item for item in examples if item.id in checksums):
            assert example.folder is not None
            archive = archive_path(example)
            path = archive.relative_to(example.folder.resolve()).as_posix()
            companions = dict(companions_at(archive, example.url))
            self._rows[checksums[example.id]].append(_Row(example.id, archive, path, companions))
        self._bodies = _set_bodies_apart([row for rows in self._rows.values() for row in rows])

    @property
    def has_bodies(self) -> bool:
        return bool(self._bodies)

    @property
    def size(self) -> int:
        """In bytes, unpacked."""
        files = {path for bodies in self._bodies.values() for path in bodies.values()}
        for rows in self._rows.values():
            files |= {rows[0].archive, *rows[0].companions.values()}
        return sum(path.stat().st_size for path in files)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """Each table with its path in the export."""
        for checksum, rows in self._rows.items():
            yield layout.snapshot_file(checksum), self._snapshot_table(checksum, rows)
        for name, bodies in self._bodies.items():
            contents = pa.array([path.read_bytes() for path in bodies.values()], pa.binary())
            yield name, pa.table({"path": list(bodies), "content": contents})

    def _snapshot_table(self, checksum: str, rows: list[_Row]) -> Any:
        """A row for each example. As a dictionary column, their one archive is stored once."""
        content = pa.array([rows[0].archive.read_bytes()], pa.binary())
        companions = [
            [{"path": name, "content": path.read_bytes()} for name, path in row.companions.items()]
            for row in rows
        ]
        columns = {
            "id": [row.id for row in rows],
            "archive_sha256": [checksum] * len(rows),
            "path": [row.path for row in rows],
            "archive": pa.DictionaryArray.from_arrays(pa.array([0] * len(rows), "int32"), content),
            "companions": pa.array(companions, _COMPANIONS),
        }
        if self.has_bodies:
            columns["bodies"] = pa.array([row.body_tables for row in rows], pa.list_(pa.string()))
        return pa.table(columns)


def _set_bodies_apart(rows: list[_Row]) -> dict[str, dict[str, Path]]:
    """Takes shared bodies out of the rows, and returns them by table and path in the dataset.

    Bodies with the same users go into one table. So a selection fetches no body that it does not
    need, and yet few files.
    """
    users: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for name in filter(BODY_FILE.fullmatch, row.companions):
            users[str(PurePosixPath(row.path).parent / name)].append(number)
    groups: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for path, numbers in sorted(users.items()):
        if len(numbers) > 1:
            groups[tuple(numbers)].append(path)
    tables: dict[str, dict[str, Path]] = defaultdict(dict)
    for group, paths in groups.items():
        table = layout.bodies_file(sha256("\n".join(paths).encode()).hexdigest())
        for row in (rows[number] for number in group):
            row.body_tables.append(table)
            for path in paths:
                tables[table][path] = row.companions.pop(f"bodies/{PurePosixPath(path).name}")
    return tables
