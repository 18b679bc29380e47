"""Bananalyzer's examples, from a folder or a git repository."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from bananalyze.archives.language import language_of
from bananalyze.archives.load import load_archive
from bananalyze.catalog.companions import companions_of
from bananalyze.catalog.importers.base import Entry, LeftOut, Taken, refuse_settings
from bananalyze.catalog.importers.sources import folder_or_clone
from bananalyze.catalog.importers.verified.corrections import load_corrections, verified
from bananalyze.catalog.local import read_array, read_table
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.snapshots import archive_path
from bananalyze.errors import HarnessError, InputError
from bananalyze.files import path_inside
from bananalyze.types.example import Example

CREDIT = (
    "Bananalyzer, copyright 2023 Reworkd AI, Inc., MIT licence "
    "(github.com/reworkd/bananalyzer). Recorded pages remain their sites' own."
)
_NO_LICENCE = "It states no licence. To name one, use `bananalyze import` with --set licence=NAME."
_LAYOUT_CREDIT = "From a dataset for Bananalyzer, by Reworkd (github.com/reworkd/bananalyzer)."
_LISTS = ("examples.json", "examples_s3.json", "test_examples.json")


def read(source: str, settings: Mapping[str, str]) -> Iterator[Entry]:
    refuse_settings(settings, ["licence", "credit", "labels"])
    labels = settings.get("labels", "original")
    if labels not in ("original", "verified"):
        raise InputError(f'The setting "labels" is "original" or "verified", not "{labels}".')
    for entry in _as_labelled(source, settings):
        yield verified(entry, load_corrections()) if labels == "verified" else entry


def _as_labelled(source: str, settings: Mapping[str, str]) -> Iterator[Entry]:
    with folder_or_clone(source) as root:
        if root.is_file():
            folder, files = root.parent, [root]
        else:
            folder = path_inside(root, "static") if (root / "static" / _LISTS[0]).exists() else root
            files = [path_inside(folder, name) for name in _LISTS if (folder / name).exists()]
        if not files:
            raise InputError(f"{source}: has neither examples.json nor static/examples.json.")
        terms = {**_terms_of(source, folder), **settings}
        schemas, goals = (
            read_table(path_inside(folder, name)) for name in ("schemas.json", "goals.json")
        )
        for path in files:
            for number, raw in enumerate(read_array(path), start=1):
                try:
                    example = parse_example(raw, schemas, goals).in_folder(folder)
                    yield _with_snapshot(example, terms, test=path.name == _LISTS[-1])
                except InputError as error:
                    has_id = isinstance(raw, dict) and "id" in raw
                    name = str(raw["id"]) if has_id else f"{path.name}, entry {number}"
                    yield LeftOut(name, str(error))


def _terms_of(source: str, folder: Path) -> dict[str, str]:
    """Many keep examples of their own in this layout, which Reworkd's licence does not cover."""
    files = [path for place in (folder, folder.parent) if (path := place / "LICENSE").is_file()]
    is_upstream = (
        "reworkd/bananalyzer" in source.lower()
        or folder.name == ".bananalyzer_data"
        or any(b"reworkd" in path.read_bytes().lower() for path in files)
    )
    return {"licence": "MIT", "credit": CREDIT} if is_upstream else {"credit": _LAYOUT_CREDIT}


def _with_snapshot(example: Example, terms: dict[str, str], *, test: bool) -> Taken:
    example.licence = example.licence or terms.get("licence")
    example.metadata.setdefault("credit", terms["credit"])
    notes = () if example.licence else (_NO_LICENCE,)
    if example.source == "hosted":
        return Taken(example.to_record(), notes=notes, test=test)
    try:
        path = archive_path(example)
    except HarnessError:
        if "://" in (example.resource_path or ""):
            raise InputError("No snapshot: it is kept at a remote address.") from None
        raise InputError("No snapshot: the source has no file for it.") from None
    try:
        archive = load_archive(path, example.url)
    except InputError as error:
        cause = str(error).replace(f"{path}: ", "").replace(str(path), path.name)
        raise InputError(f"The snapshot is unusable: {cause}") from None
    example.language = example.language or language_of(archive, example.url)
    return Taken(example.to_record(), path, notes, companions_of(path, example.url), test=test)
