"""The layout of an exported dataset, and how an example becomes a row and comes back."""

import re
from collections.abc import Mapping
from typing import Any

from bananalyze.errors import InputError
from bananalyze.files import dump_json, parse_json
from bananalyze.types.records import Record

MANIFEST = "bananalyze.json"
CARD = "README.md"
ALL_EXAMPLES = "data/test.parquet"
SNAPSHOTS = "snapshots/*/*.parquet"
BODIES = "bodies/*/*.parquet"
BODIES_FILE = re.compile(r"bodies/[0-9a-f]{2}/[0-9a-f]{64}\.parquet")
SHA256 = re.compile("[0-9a-f]{64}")

# Each column's field in `examples.json`.
_PLAIN = {
    "id": "id",
    "url": "url",
    "intent": "type",
    "source": "source",
    "category": "category",
    "subcategory": "subcategory",
    "tags": "tags",
    "goal": "goal",
    "archive_sha256": "archive_sha256",
    "licence": "licence",
}
_JSON = {"schema": "schema_", "evals": "evals"}
COLUMNS = (*_PLAIN, *_JSON, "extra")


def intent_file(intent: str) -> str:
    return f"data/{intent}/test.parquet"


def snapshot_file(sha256: str) -> str:
    """A file for each archive lets a selection fetch only its own; the Hub caps a folder."""
    return f"snapshots/{sha256[:2]}/{sha256}.parquet"


def bodies_file(digest: str) -> str:
    return f"bodies/{digest[:2]}/{digest}.parquet"


def to_row(record: Record, archive_sha256: str | None) -> dict[str, Any]:
    """`extra` holds every field that no column gives back exactly."""
    extra = dict(record)
    row: dict[str, Any] = {}
    for column, key in _PLAIN.items():
        row[column] = _storable(extra.get(key))
        if row[column] == extra.get(key):
            extra.pop(key, None)
    row["tags"] = row["tags"] or []
    for column, key in _JSON.items():
        row[column] = dump_json(extra.pop(key, {})).decode()
    if row["archive_sha256"] != archive_sha256:
        extra["archive_sha256"], row["archive_sha256"] = row["archive_sha256"], archive_sha256
    return {**row, "extra": dump_json(extra).decode()}


def from_row(row: Mapping[str, Any], place: str) -> Record:
    values = {}
    for column in (*_JSON, "extra"):
        if not isinstance(row[column], str):
            raise InputError(f'{place}: "{column}" does not hold JSON as text.')
        values[column] = parse_json(row[column], f'{place}, "{column}"')
    if not isinstance(values["extra"], dict):
        raise InputError(f'{place}: "extra" is not a JSON object.')
    return {
        **{key: row[column] for column, key in _PLAIN.items()},
        **{key: values[column] for column, key in _JSON.items()},
        **values["extra"],
    }


def _storable(value: Any) -> Any:
    """Parquet holds UTF-8 only, which a lone surrogate is not."""
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
