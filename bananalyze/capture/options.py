"""What a contributor says of one example, on the command line or in a manifest."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SkipValidation, ValidationError

from bananalyze.archives.scrub.rules import Rules
from bananalyze.capture.candidate import Candidate
from bananalyze.capture.document import read_document
from bananalyze.capture.saved_login import load_storage
from bananalyze.capture.selector_map import Reading, parse_selectors, schema_of
from bananalyze.capture.visit import MAX_PAGES, Script, Visit, load_script
from bananalyze.errors import InputError, first_problem, suggest
from bananalyze.files import read_json
from bananalyze.types.records import Intent, normalise_intent

_YAML = (".yaml", ".yml")


def _split(value: object) -> object:
    """Takes a list, words with commas between them, or both."""
    items = value if isinstance(value, list | tuple) else [value]
    if not all(type(item) in (str, int, float) for item in items):
        return value
    return [word.strip() for word in ",".join(map(str, items)).split(",") if word.strip()]


_Words = Annotated[list[str], BeforeValidator(_split)]
_Format = Annotated[Literal["mhtml", "har"], BeforeValidator(lambda word: str(word).lower())]


class Options(BaseModel):
    """The options of `capture`, with the files that they name already read."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str
    url: str = ""
    intent: str = ""
    goal: str = ""
    category: str = ""
    subcategory: str = ""
    licence: str = ""
    tags: _Words = []
    derived: _Words = []
    expected: Any = None
    schema_: dict[str, Any] = Field(default={}, alias="schema")
    selectors: SkipValidation[Reading | None] = None
    secret: _Words = []
    keep: _Words = []
    no_scrub: bool = False
    replace: bool = False
    format: _Format = "har"
    script: Script | None = None
    storage: SkipValidation[dict[str, Any] | None] = None
    wait_for: str | None = None
    next: str | None = None
    follow: str | None = None
    max_pages: int = Field(default=MAX_PAGES, ge=1)
    explore: int = Field(default=0, ge=0, le=10_000)
    scroll: bool = True
    timeout: float = Field(default=30, ge=0.1, le=3600)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """`given` comes from `with_files`. None stands for an option that is not given."""
        try:
            options = cls(**{key: value for key, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "missing":
                raise InputError(f"--{first['loc'][0]} is needed.") from None
            is_misread = first["type"] == "string_type" and isinstance(first["input"], bool)
            hint = " Put it in quotes." if is_misread else ""
            raise InputError(first_problem(error) + hint) from None
        options.intent = intent = normalise_intent(options.intent)
        if intent and intent not in get_args(Intent):
            raise InputError(f'The intent is "{intent}". {suggest(intent, get_args(Intent))}')
        if options.format == "mhtml" and (options.next or options.follow or options.explore):
            raise InputError(
                "--next, --follow and --explore need --format har: an MHTML file holds one page."
            )
        if options.selectors and options.expected is not None:
            raise InputError("Give --expected or --selectors, not both.")
        return options

    def candidate(self, dataset: Path) -> Candidate:
        texts = {"id", "goal", "category", "subcategory", "licence", "tags", "derived"}
        fields = {
            **self.model_dump(include=texts),
            "url": self.url and web_address(self.url),
            "type": self.intent,
            "schema_": self.schema_,
        }
        if self.selectors and not self.schema_:
            fields["schema_"] = schema_of(self.selectors) or {"type": "string"}
        if self.expected is not None:
            fields["evals"] = [{"type": "json_match", "expected": self.expected}]
        rules = None if self.no_scrub else Rules(tuple(self.secret), tuple(self.keep))
        given = {key: value for key, value in fields.items() if value}
        return Candidate(dataset, {"id": self.id, **given}, self.replace, rules)

    def visit(self, candidate: Candidate) -> Visit:
        """`candidate` is complete, and so has the address and login of the example it replaces."""
        if "://" not in candidate.fields.get("url", ""):
            raise InputError("The URL to record is missing.")
        saved = None if self.storage else candidate.saved_login()
        steps = {"wait_for", "next", "follow", "max_pages", "explore", "scroll", "timeout"}
        return Visit(
            candidate.fields["url"],
            script=self.script,
            selectors=self.selectors,
            storage=load_storage(saved) if saved else self.storage,
            **self.model_dump(include=steps),
        )


def with_files(given: Mapping[str, Any]) -> dict[str, Any]:
    """Puts the content of each file in the place of its path."""
    options = dict(given)
    for key, read in _READERS.items():
        if isinstance(path := options.get(key), Path):
            options[key] = read(path)
            if options[key] is None:
                raise InputError(f"{path}: the file holds null, which is no use as --{key}.")
            if key == "schema" and not isinstance(options[key], dict):
                raise InputError(f"{path}: expected a JSON object that describes the fields.")
    if options.get("selectors") is not None:
        options["selectors"] = parse_selectors(options["selectors"])
    return options


def _read_data(path: Path) -> Any:
    return read_document(path).value if path.suffix.lower() in _YAML else read_json(path)


_READERS = {
    "expected": _read_data,
    "schema": _read_data,
    "selectors": _read_data,
    "script": load_script,
    "storage": load_storage,
}


def web_address(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise InputError(f'"{url}" is not a web address such as https://example.com/page.')
