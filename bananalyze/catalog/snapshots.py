"""Where an example's snapshot lies in its dataset's folder."""

from pathlib import Path

from bananalyze.errors import HarnessError, InputError
from bananalyze.files import any_case, path_inside
from bananalyze.types.example import Example
from bananalyze.types.records import Record

_SUFFIXES = {
    "mhtml": (".mhtml", ".mht"),
    "html": (".html", ".htm"),
    "har": (".har", ".har.zip", ".zip"),
    "warc": (".warc", ".warc.gz"),
    "wacz": (".wacz",),
}
SUFFIXES = tuple(suffix for suffixes in _SUFFIXES.values() for suffix in suffixes)


def archive_path(example: Example) -> Path:
    """Raises `HarnessError` where the snapshot is missing, which is no fault of an agent."""
    folder = example.folder
    if folder is None:
        raise HarnessError(f'The example "{example.id}" has no dataset folder to hold a snapshot.')
    try:
        if path := _find(folder, example.id, example.source, example.resource_path):
            return path
    except (InputError, OSError) as error:
        raise HarnessError(f'The snapshot of "{example.id}" cannot be used: {error}') from None
    wanted = example.resource_path or f"snapshots/{example.id}/index.{example.source}"
    raise HarnessError(f'The snapshot of "{example.id}" is missing: {folder} has no {wanted}.')


def stored_archive(folder: Path, record: Record) -> Path | None:
    """The archive of an example as it is written, which may be too faulty to load."""
    source, named = str(record.get("source")).strip().lower(), record.get("resource_path")
    try:
        return _find(folder, str(record.get("id")), source, str(named) if named else None)
    except (InputError, OSError):
        return None


def _find(folder: Path, identifier: str, source: str, named: str | None) -> Path | None:
    places = [f"snapshots/{identifier}", identifier]
    if named and "://" in named:
        # Bananalyzer unpacks a remote HAR into a folder that is named after it.
        places.append(named.rpartition("/")[2].partition(".")[0])
    elif named and (path := path_inside(folder, named)).is_file():
        return path
    # Trying each name in a folder that is not there makes a large listing far slower.
    places = [place for place in places if (folder / place).is_dir()]
    for suffix in (*_SUFFIXES.get(source, ()), *SUFFIXES):
        for place in places:
            name = any_case(path_inside(folder, place), f"index{suffix}").name
            if (path := path_inside(folder, f"{place}/{name}")).is_file():
                return path
    return None
