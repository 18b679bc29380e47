"""A new example that is not stored yet. The dataset is unchanged until `store` is called."""

from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bananalyze.archives.scrub.rules import Rules
from bananalyze.archives.scrub.scrubber import KEPT_NAMES, Scrubber
from bananalyze.catalog.local import examples_from, read_examples
from bananalyze.catalog.parse import parse_example
from bananalyze.catalog.write import NewExample, add_examples, already_there, index_of, stage
from bananalyze.check.findings import CheckReport
from bananalyze.errors import InputError
from bananalyze.files import path_inside
from bananalyze.types.example import UNREVIEWED, Example
from bananalyze.types.records import Record, check_id

_JUDGED = [{"type": "model_judge"}]
_OF_THE_OLD_SNAPSHOT = ("archive_sha256", "language", "resource_path", "schema_name", "skip_reason")


def writable_index(dataset: Path) -> Path:
    index = index_of(dataset)
    if index.is_file() and index.suffix.lower() != ".json":
        raise InputError(f"{index}: examples can be written only to a folder or a .json file.")
    return index


def stored_examples(dataset: Path) -> dict[str, Record]:
    """By their ids in lower case; none where the dataset does not exist yet."""
    index = writable_index(dataset)
    examples = read_examples(index) if index.exists() else []
    return {example.id.casefold(): example.to_record() for example in examples}


def has_no_answer(record: Record) -> bool:
    """Whether it still has the check that `capture` gives an example without an answer."""
    return record.get("evals") == _JUDGED


def is_confirmed(record: Record) -> bool:
    return not has_no_answer(record) and UNREVIEWED not in (record.get("tags") or ())


def expected_answer(record: Record) -> Any:
    checks = (item for item in record.get("evals", ()) if item.get("type") == "json_match")
    return next((item.get("expected") for item in checks), None)


def tagged(record: Record, *, is_unreviewed: bool) -> Record:
    tags = [tag for tag in record.get("tags") or () if tag != UNREVIEWED]
    tags += [UNREVIEWED] if is_unreviewed else []
    return record | {"tags": tags} if tags else {k: v for k, v in record.items() if k != "tags"}


@dataclass(slots=True)
class Candidate:
    dataset: Path
    fields: Record
    """What the contributor said of the example, in the words of `examples.json`."""
    replace: bool = False
    rules: Rules | None = field(default_factory=Rules)
    """None turns scrubbing off."""
    primed: Scrubber | None = None
    """A scrubber with these rules that knows the secrets of an earlier login."""
    _earlier: Record | None = None

    def takes_over(self, old: Record) -> bool:
        """Whether this only gives a live example a snapshot."""
        return old.get("source") == "hosted" and not self.fields.keys() & {"type", "goal"}

    def complete(self, stored: dict[str, Record] | None = None) -> None:
        """Validates the fields before any recording, and copies those of a replaced example."""
        check_id(identifier := self.fields["id"])
        stored = stored_examples(self.dataset) if stored is None else stored
        old = stored.get(identifier.casefold(), {})
        is_live = old.get("source") == "hosted"
        if old and not (self.replace or self.takes_over(old)):
            raise already_there(index_of(self.dataset), old["id"])
        if is_live or not self.fields.keys() >= {"type", "goal"}:
            kept = {key: value for key, value in old.items() if key not in _OF_THE_OLD_SNAPSHOT}
            if "evals" in self.fields:
                kept = tagged(kept, is_unreviewed=False)
            self.fields, self.replace = kept | self.fields, self.replace or is_live
        for key, flag in (("type", "--intent"), ("goal", "--goal")):
            if not self.fields.get(key, "").strip():
                raise InputError(f"{flag} is needed for a new example.")
        placeholder = {"url": "https://example.invalid/", "source": "har", "evals": _JUDGED}
        parse_example(placeholder | self.fields)

    def keep_answer_of(self, old: Record) -> None:
        """Reviewing is slow, so its result outlasts a new recording that gives no other answer."""
        if all(old.get(key) == self.fields.get(key) for key in ("goal", "schema_")):
            self._earlier = old

    def saved_login(self) -> Path | None:
        """The storage that a live example starts from, where it names one that exists."""
        named = self.fields.get("metadata", {}).get("storage_state")
        path = path_inside(index_of(self.dataset).parent, str(named)) if named else None
        return path if path and path.exists() else None

    def scrubber(self) -> Scrubber | None:
        return deepcopy(self.primed) or (Scrubber(self.rules) if self.rules else None)

    def record(
        self,
        url: str,
        source: str,
        language: str | None,
        scrubber: Scrubber | None,
        answer: Any = None,
        *,
        is_drafted: bool = False,
    ) -> Record:
        record = {"id": self.fields["id"], **self.fields, "url": url, "source": source}
        if language:
            record["language"] = language
        given = expected_answer(self.fields) if answer is None else answer
        if (old := self._earlier) and old["url"] == url and given in (None, expected_answer(old)):
            record["evals"] = old["evals"]
            is_doubted = UNREVIEWED in old.get("tags", ()) and (given is None or is_drafted)
            record = tagged(record, is_unreviewed=is_doubted)
            if derived := [*old.get("derived", ()), *record.get("derived", ())]:
                record["derived"] = list(dict.fromkeys(derived))
        elif answer is not None:
            record["evals"] = [{"type": "json_match", "expected": answer}]
            record = tagged(record, is_unreviewed=is_drafted)
        record["evals"] = record.get("evals") or _JUDGED
        if scrubber:
            record["evals"] = scrubber.answer(record["evals"])
        if self.rules and self.rules.keep:
            record["metadata"] = {**record.get("metadata", {}), KEPT_NAMES: list(self.rules.keep)}
        return record

    def trial(self, new: NewExample, folder: Path) -> Example:
        """The example in a dataset of its own, just as it would be stored."""
        record = stage(new, folder, names_from=folder)
        return examples_from([record], "The new example", folder)[0]

    def store(self, new: NewExample, report: CheckReport, scrubber: Scrubber | None) -> None:
        add_examples(self.dataset, [new], replace=self.replace)
        report.is_stored = True
        if scrubber and (names := sorted({secret.name for secret in scrubber.secrets})):
            more = ", …" if len(names) > 10 else ""
            report.notes.append(f"Scrubbed: {', '.join(names[:10])}{more}.")
        if has_no_answer(new.record):
            report.notes.append(
                "It has no expected answer, so only a model judge can grade it. Give one with "
                "--expected, --selectors or --script, or take an agent's with `draft`."
            )
