"""Digests of a dataset's content. Where the dataset and its snapshots lie plays no part."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from bananalyze.catalog.snapshots import archive_path
from bananalyze.errors import HarnessError
from bananalyze.files import sha256_of
from bananalyze.types.example import Example

BUNDLED_NUMBER = "2"
"""Raise it when a release changes the bundled examples so that scores are not comparable."""

_LARGEST_HASHED = 16 << 20


@dataclass
class Version:
    """Worked out only when it is asked for, since that reads every snapshot."""

    examples: list[Example]
    """All of the dataset, and not only a selection."""
    checksums: dict[str, str] | None = None
    """By id. An export states them, so its snapshots need not be fetched."""
    number: str | None = None

    @cached_property
    def name(self) -> str:
        digest = digest_of(self.examples, partial(self._checksum, cache(sha256_of)))[:12]
        return f"{self.number} ({digest})" if self.number else digest

    def _checksum(self, hashed: Callable[[Path], str], example: Example) -> str:
        if self.checksums is not None:
            return self.checksums.get(example.id, "")

        def hashed_or_stated(path: Path) -> str:
            # A run of one example should not have to read gigabytes of other snapshots.
            if example.archive_sha256 and path.stat().st_size > _LARGEST_HASHED:
                return example.archive_sha256.lower()
            return hashed(path)

        return archive_checksum(example, hashed_or_stated)


def digest_of(examples: Iterable[Example], checksum_of: Callable[[Example], str]) -> str:
    digest = hashlib.sha256()
    for example in sorted(examples, key=lambda item: item.id):
        snapshot = {"archive_sha256": checksum_of(example), "resource_path": None}
        digest.update(json.dumps(example.to_record() | snapshot, sort_keys=True).encode())
    return digest.hexdigest()


def archive_checksum(example: Example, hashed: Callable[[Path], str]) -> str:
    """Empty where there is no snapshot to read. If one is needed, the episode will say why."""
    try:
        return hashed(archive_path(example)) if example.has_snapshot else ""
    except (HarnessError, OSError):
        return ""
