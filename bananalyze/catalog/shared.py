"""Stores what examples have in common once, in a folder that belongs to none of them.

Each name in it holds a checksum of the content. So a file can be put there before the index names
it, and a command that is killed leaves at worst a file that nothing uses.
"""

import shutil
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from bananalyze.archives.har.bodies import SMALLEST_BODY_FILE
from bananalyze.archives.har.reader import read_har
from bananalyze.archives.har.writer import is_ours, write_har
from bananalyze.catalog.companions import companions_of
from bananalyze.catalog.snapshots import stored_archive
from bananalyze.errors import InputError
from bananalyze.files import path_inside, sha256_of, write_atomic
from bananalyze.types.records import Record, host_of

SHARED = "snapshots/+shared"
"""No id starts with a plus sign, so no example's folder can have this name."""

_WORTH_SHARING = 32 << 10


def share_repeats(
    folder: Path, staying: list[Record], new: list[Record], staging: Path, *, expect_more: bool
) -> None:
    """Points each new record at what it can share. A snapshot that is stored never changes."""
    sites = Counter(_site(record) for record in (*staying, *new))
    copies = Counter(record["archive_sha256"] for record in new)
    twins = {str(record.get("archive_sha256")): record for record in reversed(staying)}
    for record in new:
        home = staging / "snapshots" / str(record["id"])
        archive, *companions = home.iterdir()
        # Generating a dataset again, or a part of it, must give the same files.
        is_generated = "generated" in (record.get("metadata") or {})
        if companions or is_generated or archive.stat().st_size < _WORTH_SHARING:
            continue
        checksum = record["archive_sha256"]
        may_repeat = expect_more or sites[_site(record)] > 1
        if checksum in twins and (path := _path_of_twin(folder, twins[checksum], record)):
            record["resource_path"] = path
        elif may_repeat and (fields := share_bodies(archive, staging)):
            record |= fields
        elif copies[checksum] > 1:
            record |= share_folder(archive, "snapshot", staging)
        if "resource_path" in record:
            shutil.rmtree(home, ignore_errors=True)


def share_bodies(har: Path, staging: Path) -> Record | None:
    """Stages a HAR with its large bodies apart, if that is worth it, and returns its fields.

    The HAR goes beside the bodies, since Playwright reads none from outside a HAR's folder.
    """
    if not is_ours(har):  # Another tool's file holds more than an archive does.
        return None
    archive = read_har(har)
    sizes = (len(exchange.body) for exchange in archive.exchanges)
    if sum(size for size in sizes if size >= SMALLEST_BODY_FILE) < _WORTH_SHARING:
        return None
    write_har(draft := staging / SHARED / "draft", archive, bodies_apart=True)
    checksum = sha256_of(draft)
    draft.replace(staging / (path := f"{SHARED}/{checksum[:16]}.har"))
    return {"resource_path": path, "archive_sha256": checksum}


def share_folder(archive: Path, label: str, staging: Path) -> Record:
    """Moves a staged archive's whole folder into the shared one, and returns its fields."""
    home = archive.parent
    files = sorted(path for path in home.rglob("*") if path.is_file())
    checksums = {path.relative_to(home).as_posix(): sha256_of(path) for path in files}
    place = f"{SHARED}/{label}-{sha256(repr(checksums).encode()).hexdigest()[:12]}"
    shutil.rmtree(staging / place, ignore_errors=True)
    (staging / SHARED).mkdir(parents=True, exist_ok=True)
    home.rename(staging / place)
    return {"resource_path": f"{place}/{archive.name}", "archive_sha256": checksums[archive.name]}


def move_in(staging: Path, folder: Path) -> None:
    """A file that is there already is written again, which mends it if it was damaged."""
    files = [path for path in (staging / SHARED).rglob("*") if path.is_file()]
    if files and not (settings := path_inside(folder, f"{SHARED}/.gitattributes")).exists():
        write_atomic(settings, "# Git must not change line ends in checksummed files.\n* -text\n")
    for staged in files:
        target = path_inside(folder, staged.relative_to(staging).as_posix())
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, target)


def _site(record: Record) -> tuple[str, str]:
    return str(record.get("source")), host_of(str(record.get("url")))


def _path_of_twin(folder: Path, twin: Record, record: Record) -> str | None:
    """The other example's archive, if it really is the same and needs no other file."""
    with suppress(InputError, OSError):
        path = stored_archive(folder, twin)
        is_same = path and sha256_of(path) == record["archive_sha256"]
        if path and is_same and not companions_of(path, record["url"]):
            return path.relative_to(folder.resolve()).as_posix()
    return None
