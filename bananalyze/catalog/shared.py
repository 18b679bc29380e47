"""The folder of what belongs to no single example.

Each name in it holds a checksum of the content. So a file can be put there before the index names
it, and a command that is killed leaves at worst a file that nothing uses.
"""

import shutil
from pathlib import Path

from bananalyze.files import path_inside, sha256_of
from bananalyze.types.records import Record, check_id

SHARED = "snapshots/+shared"
"""No id starts with a plus sign, so no example's folder can have this name."""


def stage_named(archive: Path | bytes, name: str, source: str, staging: Path) -> Record:
    """Puts an archive under `staging`, and returns the fields that point at it."""
    check_id(name)
    is_zipped = isinstance(archive, Path) and archive.name.lower().endswith(".har.zip")
    file = f"index.{source}{'.zip' * is_zipped}"
    if isinstance(archive, bytes):
        (staging / file).write_bytes(archive)
    else:
        shutil.copyfile(archive, staging / file)
    checksum = sha256_of(staging / file)
    path = f"{SHARED}/{name}-{checksum[:12]}/{file}"
    (staging / path).parent.mkdir(parents=True, exist_ok=True)
    (staging / file).replace(staging / path)
    return {"resource_path": path, "archive_sha256": checksum}


def move_in(staging: Path, folder: Path) -> None:
    for staged in [path for path in (staging / SHARED).rglob("*") if path.is_file()]:
        target = path_inside(folder, staged.relative_to(staging).as_posix())
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, target)


def shared_paths(records: list[Record]) -> set[str]:
    paths = (str(record.get("resource_path")) for record in records)
    return {path for path in paths if path.startswith(f"{SHARED}/")}
