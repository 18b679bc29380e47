"""Reads, hashes and searches a snapshot once, however many examples share it."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from bananalyze.archives.archive import Archive
from bananalyze.archives.cache import ArchiveCache
from bananalyze.archives.scrub.scrubber import KEPT_NAMES
from bananalyze.archives.urls import origin_of
from bananalyze.catalog.snapshots import archive_path
from bananalyze.check.content import SnapshotContent
from bananalyze.check.evidence import Evidence
from bananalyze.check.findings import Finding, checksum_problems, secret_problems
from bananalyze.files import sha256_of
from bananalyze.types.example import Example

_KEPT_TRAFFIC = 3


class SnapshotFiles:
    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self._users = Counter(example.resource_path for example in examples)
        self._archives, self._hashed = ArchiveCache(), cache(sha256_of)
        self._secrets: dict[object, list[Finding]] = {}
        self._traffic: dict[object, Evidence] = {}

    def load(self, example: Example, problems: list[Finding]) -> Archive:
        path = archive_path(example)
        problems += checksum_problems(example, path, self._hashed)
        archive = self._archives.load(path, example.url)
        key = path, repr(example.metadata.get(KEPT_NAMES))
        if key not in self._secrets:
            self._secrets[key] = [*secret_problems(example, archive)]
        problems += self._secrets[key]
        return archive

    def shared_traffic(self, example: Example, archive: Archive) -> Evidence | None:
        """What the responses hold, if other examples will search them too."""
        if not example.resource_path or self._users[example.resource_path] < 2:
            return None
        key = archive_path(example), origin_of(example.url), example.language
        if key not in self._traffic:
            if len(self._traffic) == _KEPT_TRAFFIC:
                del self._traffic[next(iter(self._traffic))]
            (content := SnapshotContent()).add_traffic(archive)
            self._traffic[key] = Evidence(content, example.url, example.language)
        return self._traffic[key]
