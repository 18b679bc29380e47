"""Reads a manifest, and finds every fault that it can before anything is recorded."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bananalyze.capture.candidate import Candidate, stored_examples
from bananalyze.capture.document import read_document
from bananalyze.capture.options import Options, web_address, with_files
from bananalyze.capture.visit import Script, Visit
from bananalyze.catalog.parse import parse_example
from bananalyze.check.findings import schema_problems
from bananalyze.errors import InputError, suggest
from bananalyze.types.records import Record

DIGEST = "manifest_entry"
"""The key in an example's metadata that tells whether its entry has changed since."""

_KEYS = {field.alias or name for name, field in Options.model_fields.items()}
_SWITCHES = {"login", "check_login", "no_scroll"}
_KEYS |= _SWITCHES
_OTHER_WORDS = {"type": "intent", "fields": "selectors", "answer": "expected", "source": "format"}
_NOT_IN_DIGEST = {"id", "replace", "timeout", "script", "storage", "selectors"}
_FILE_ENDINGS = (".json", ".yaml", ".yml")
_MOST_FAULTS = 20


@dataclass(slots=True)
class Entry:
    options: Options
    candidate: Candidate
    visit: Visit
    uses_login: bool
    checks_login: bool
    stored: Record | None
    """The example that the dataset has under this id."""
    has_changed: bool
    """Whether `stored` was made from something else than this entry."""

    @property
    def id(self) -> str:
        return self.options.id


@dataclass(frozen=True, slots=True)
class Manifest:
    entries: list[Entry]
    script: Script | None
    """Signs in."""
    login_url: str | None
    storage: dict[str, Any] | None
    timeout: float


def read_manifest(path: Path, dataset: Path, flags: Mapping[str, Any]) -> Manifest:
    """`flags` are the options of the command line, which win over the file's top-level keys."""
    document = read_document(path)
    top = document.value
    if not isinstance(top, dict):
        raise InputError(f'{path}: expected keys at the top, with the list under "examples".')
    try:
        defaults = _overlay(_layer(top, path.parent, {"examples"}), with_files(flags))
        of_login = {key: defaults.get(key) for key in ("url", "script", "storage", "timeout")}
        shared = Options.of({"id": "", **of_login})
        login_url = web_address(shared.url) if shared.url else None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    written = next((value for key, value in top.items() if _key(key) == "examples"), None)
    if not isinstance(written, list) or not written:
        raise InputError(f'{path}: "examples" must be a list with at least one example.')
    defaults.pop("script", None)
    stored, entries, faults = stored_examples(dataset), [], []
    numbers: dict[str, int] = {}
    for number, raw in enumerate(written, start=1):
        try:
            entry = _entry(raw, defaults, path.parent, dataset, stored)
            if (first := numbers.setdefault(entry.id.casefold(), number)) != number:
                raise InputError(f"example {first} has this id too.")
            entries.append(entry)
        except InputError as error:
            line = f", line {document.lines[id(raw)]}" if id(raw) in document.lines else ""
            name = f' ("{raw["id"]}")' if isinstance(raw, dict) and "id" in raw else ""
            faults.append((f"{path}{line}, example {number}{name[:140]}", str(error)))
    if faults:
        raise InputError(_listed(faults))
    return Manifest(entries, shared.script, login_url, shared.storage, shared.timeout)


def _listed(faults: list[tuple[str, str]]) -> str:
    """A fault in a top-level key shows in every example, and is said once."""
    places: dict[str, list[str]] = {}
    for place, cause in faults:
        places.setdefault(cause, []).append(place)
    lines = [
        f"{first}{f', and {len(others)} more' if others else ''}: {cause}"
        for cause, (first, *others) in places.items()
    ]
    more = [f"… and {len(lines) - _MOST_FAULTS} more."] if lines[_MOST_FAULTS:] else []
    return "\n".join([*lines[:_MOST_FAULTS], *more])


def _key(written: str) -> str:
    return written.strip().lower().replace("-", "_").strip("_")


def _layer(written: dict[str, Any], folder: Path, others: set[str]) -> dict[str, Any]:
    """The options among these keys, with their files read. `others` are allowed and left out."""
    options: dict[str, Any] = {}
    for spelling, value in written.items():
        if (key := _key(spelling)) in ("dataset", "headed", "manifest", "n"):
            raise InputError(f'"{spelling}" is an option of the command, and not of a manifest.')
        if key not in _KEYS | others:
            advice = suggest(_OTHER_WORDS.get(key, key), _KEYS | others)
            raise InputError(f'the key "{spelling}" is unknown. {advice}')
        if key in _SWITCHES and not isinstance(value, bool):
            raise InputError(f'"{spelling}" must be true or false.')
        if key == "no_scroll":
            key, value = "scroll", not value
        if key in options:
            raise InputError(f'the key "{key}" is given twice.')
        options[key] = _path_or_value(key, value, folder)
    return with_files({key: value for key, value in options.items() if key not in others})


def _path_or_value(key: str, value: Any, folder: Path) -> Any:
    if key in ("script", "storage") and not isinstance(value, str | None):
        raise InputError(f'"{key}" must be the path of a file.')
    if not isinstance(value, str):
        return value
    path = folder / os.path.expanduser(value.replace("\\", "/"))  # noqa: PTH111
    # An answer or a selector may be plain text too.
    is_file = value.lower().endswith(_FILE_ENDINGS) and "://" not in value
    if key in ("script", "storage", "schema") or (key in ("expected", "selectors") and is_file):
        if "\0" in value:
            raise InputError(f'"{key}" is not a usable path.')
        return path
    return value


def _overlay(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    options = defaults | own
    for key, rival in (("expected", "selectors"), ("selectors", "expected")):
        if own.get(key) is not None and rival not in own:
            options.pop(rival, None)
    # A name that is secret for all examples stays so for one that names more.
    names = [layer["secret"] for layer in (defaults, own) if layer.get("secret")]
    options["secret"] = [
        name for one in names for name in (one if isinstance(one, list | tuple) else [one])
    ]
    return options


def _entry(
    raw: object, defaults: dict[str, Any], folder: Path, dataset: Path, stored: dict[str, Record]
) -> Entry:
    if not isinstance(raw, dict):
        raise InputError('expected keys such as "id" and "url".')
    own = _layer(raw, folder, set())
    given = _overlay(defaults, own)
    uses_login, checks_login = given.pop("login", True), given.pop("check_login", True)
    if not uses_login:
        given["storage"] = own.get("storage")
    if own.get("id") is None:
        raise InputError('"id" is missing.')
    options = Options.of(given)
    candidate, old = options.candidate(dataset), stored.get(options.id.casefold())
    if old and candidate.takes_over(old):
        old = None
    candidate.replace = old is not None
    candidate.complete(stored)
    visit, digest = options.visit(candidate), _digest(options, uses_login)
    if options.expected is not None:
        example = parse_example(candidate.fields | {"source": "har"})
        if problem := next(schema_problems(example), None):
            raise InputError(problem.message)
    if old:
        candidate.keep_answer_of(old)
    candidate.fields["metadata"] = {**candidate.fields.get("metadata", {}), DIGEST: digest}
    has_changed = old is not None and old.get("metadata", {}).get(DIGEST) != digest
    uses_login &= "storage" not in own
    return Entry(options, candidate, visit, uses_login, checks_login, old, has_changed)


def _digest(options: Options, uses_login: bool) -> str:
    code = getattr(options.script, "__code__", None)
    script = Path(code.co_filename).read_bytes().split() if code else None
    # Defaults are left out, so that an option which a later release adds changes no digest.
    said = options.model_dump(exclude=_NOT_IN_DIGEST, exclude_defaults=True)
    text = json.dumps([said, repr(options.selectors), repr(script), uses_login], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
