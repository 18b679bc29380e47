"""The files beside an archive that its replay reads, and that must travel with it."""

import json
import mmap
import re
from contextlib import suppress
from pathlib import Path

from bananalyze.archives.har.bodies import BODY_FILE
from bananalyze.archives.html import read_html
from bananalyze.files import path_inside

_ATTACHED = re.compile(rb'(?<!\\)"_(?:file|sha1)"\s*:\s*("[^"\n]{1,1000}")')


def companions_of(archive: Path, url: str) -> dict[str, Path]:
    """By path from the archive's folder. Files that merely lie there are not among them."""
    folder = archive.parent.resolve()
    suffix = archive.suffix.lower()
    if suffix == ".har":
        files = _attachments(archive)
    elif suffix in (".html", ".htm"):
        files = _assets(archive, url)
    else:
        files = []
    return {path.relative_to(folder).as_posix(): path for path in sorted(set(files))}


def body_files(archive: Path) -> list[Path]:
    """The files named by their checksum that a HAR needs, whether or not they are there."""
    names = _attached_names(archive) if archive.suffix.lower() == ".har" else []
    return [archive.parent / name for name in names if BODY_FILE.fullmatch(name)]


def _attachments(har: Path) -> list[Path]:
    paths = []
    for name in _attached_names(har):
        with suppress(ValueError):  # Replay refuses such a name too, so nothing is lost.
            paths.append(path_inside(har.parent, name))
    return [path for path in paths if path.is_file()]


def _attached_names(har: Path) -> list[str]:
    """Playwright can keep bodies in files of their own, each named by `_file` or `_sha1`."""
    if not har.stat().st_size:
        return []
    with har.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        written = set(_ATTACHED.findall(data))
    names = []
    for name in written:
        with suppress(ValueError):
            names.append(json.loads(name))
    return names


def _assets(page: Path, url: str) -> list[Path]:
    folder = page.parent.resolve()
    if all(path.name == page.name for path in folder.iterdir()):
        return []
    bodies = {exchange.body for exchange in read_html(page, url).exchanges[1:]}
    sizes = {len(body) for body in bodies if body}
    return [
        path
        for path in (folder.rglob("*") if sizes else ())
        if path.is_file() and not path.is_symlink()
        if path.stat().st_size in sizes and path.read_bytes() in bodies
    ]
