"""A new example that is not stored yet. The dataset is unchanged until `store` is called."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bananalyze.archives.scrub.rules import Rules
from bananalyze.archives.scrub.scrubber import KEPT_NAMES, Scrubber
from bananalyze.catalog.local import examples_from, read_examples
from bananalyze.catalog.write import NewExample, add_examples, already_there, index_of, stage
from bananalyze.check.findings import CheckReport
from bananalyze.errors import InputError
from bananalyze.files import path_inside
from bananalyze.types.example import Example
from bananalyze.types.records import Record, check_id

_JUDGED = [{"type": "model_judge"}]
_OF_THE_OLD_SNAPSHOT = ("archive_sha256", "language", "resource_path", "schema_name", "skip_reason")


@dataclass(slots=True)
class Candidate:
    dataset: Path
    fields: Record
    """What the contributor said of the example, in the words of `examples.json`."""
    replace: bool = False
    rules: Rules | None = field(default_factory=Rules)
    """None turns scrubbing off."""

    def complete(self) -> None:
        """Validates the fields before any recording, and copies those of a replaced example."""
        check_id(identifier := self.fields["id"])
        index = index_of(self.dataset)
        if index.is_file() and index.suffix.lower() != ".json":
            raise InputError(f"{index}: examples can be added only to a folder or a .json file.")
        records = [item.to_record() for item in read_examples(index)] if index.exists() else []
        old = next((item for item in records if item["id"].casefold() == identifier.casefold()), {})
        is_live = old.get("source") == "hosted"
        takes_over = is_live and not self.fields.keys() & {"type", "goal"}
        if old and not (self.replace or takes_over):
            raise already_there(index, old["id"])
        if is_live or not self.fields.keys() >= {"type", "goal"}:
            kept = {key: value for key, value in old.items() if key not in _OF_THE_OLD_SNAPSHOT}
            self.fields, self.replace = kept | self.fields, self.replace or is_live
        for key, flag in (("type", "--intent"), ("goal", "--goal")):
            if not self.fields.get(key, "").strip():
                raise InputError(f'{flag} is needed, since "{identifier}" is a new example.')
        placeholder = {"url": "https://example.invalid/", "source": "har", "evals": _JUDGED}
        examples_from([placeholder | self.fields], "The new example", None)

    def saved_login(self) -> Path | None:
        """The storage that a live example starts from, where it names one that exists."""
        named = self.fields.get("metadata", {}).get("storage_state")
        path = path_inside(index_of(self.dataset).parent, str(named)) if named else None
        return path if path and path.exists() else None

    def scrubber(self) -> Scrubber | None:
        return Scrubber(self.rules) if self.rules else None

    def record(
        self,
        url: str,
        source: str,
        language: str | None,
        scrubber: Scrubber | None,
        answer: Any = None,
    ) -> Record:
        record = {"id": self.fields["id"], **self.fields, "url": url, "source": source}
        if language:
            record["language"] = language
        if answer is not None:
            record["evals"] = [{"type": "json_match", "expected": answer}]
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
        if new.record["evals"] == _JUDGED:
            report.notes.append(
                "It has no expected answer, so only a model judge can grade it. "
                "Give one with --expected or --script."
            )
