"""An example: a page, a goal, and how the answer is graded."""

from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    StrictBool,
    model_validator,
)

from bananalyze.types.json_schema import json_schema_of
from bananalyze.types.records import Intent, Record, Source, host_of, normalise_intent
from bananalyze.types.versions import EXAMPLE_FORMAT

NEEDS_BROWSER = "needs-browser"
"""The tag of an example whose answer is not all in its first page."""
UNREVIEWED = "unreviewed"
"""The tag of an example whose expected answer was drafted, and that nobody has confirmed."""


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("not a time zone such as Europe/Paris") from None


class Eval(BaseModel):
    """One check of an episode. `type` names a grader, and `params` holds its own settings."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    type: str = "json_match"
    expected: Any = None
    options: list[Any] | None = None
    not_graded: list[str] = Field(default_factory=list, description="Paths into `expected`")
    alternatives: dict[str, list[Any]] = Field(default_factory=dict, description="By path")
    ordered: StrictBool = False
    params: dict[str, Any] = Field(default_factory=dict)

    @property
    def accepted(self) -> list[Any]:
        """Every answer that passes."""
        return self.options or [self.expected]


class ReplayRules(BaseModel):
    """How this example's replay compares query parameters, body fields and headers, by name."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    clock: AwareDatetime | None = Field(default=None, description="Where the pages' clock starts")
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    ignore_case: tuple[str, ...] = ()
    defaults: dict[str, str | bool | int | float] = Field(
        default={}, description="The value that the site assumes where none is sent"
    )


class Example(BaseModel):
    # Unknown keys are kept, so that rewriting a dataset loses nothing.
    model_config = ConfigDict(extra="allow", defer_build=True)

    format_version: int = EXAMPLE_FORMAT
    id: str
    url: str
    type: Intent
    source: Source
    goal: str
    schema_: dict[str, Any] = Field(default_factory=dict)
    schema_name: str | None = None
    evals: list[Eval]
    category: str = ""
    subcategory: str = ""
    tags: list[str] = Field(default_factory=list)
    description: str | None = None
    resource_path: str | None = None
    licence: str | None = None
    language: str | None = Field(default=None, description="The page's own, such as de-CH")
    archive_sha256: str | None = None
    derived: list[str] = Field(default_factory=list, description="Implied by the page, not shown")
    replay: ReplayRules = ReplayRules()
    skip_reason: str | None = Field(default=None, description="Why this cannot be run or graded")
    metadata: dict[str, Any] = Field(default_factory=dict, description="Withheld by `--blind`")

    _folder: Path | None = PrivateAttr(default=None)

    @model_validator(mode="before")
    @classmethod
    def _accept_other_words(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = dict(values)
        if isinstance(values.get("type"), str):
            values["type"] = normalise_intent(values["type"])
        if "schema" in values and "schema_" not in values:
            values["schema_"] = values.pop("schema")
        return values

    @property
    def intent(self) -> Intent:
        return self.type

    @property
    def json_schema(self) -> dict[str, Any]:
        """A valid JSON Schema of the whole answer, whatever form `schema_` has."""
        return json_schema_of(self.schema_, self.type)

    @property
    def domain(self) -> str:
        return host_of(self.url)

    @property
    def has_snapshot(self) -> bool:
        return self.source not in ("hosted", "site")

    @property
    def folder(self) -> Path | None:
        """The folder of the dataset that this was loaded from, where its archive lies."""
        return self._folder

    @property
    def har_file_path(self) -> Path:
        if self.source != "har" or self._folder is None:
            raise ValueError(f'The example "{self.id}" has no HAR file.')
        places = (self.resource_path, f"snapshots/{self.id}/index.har", f"{self.id}/index.har")
        paths = [self._folder / place for place in places if place]
        return next(filter(Path.is_file, paths), paths[0])

    def in_folder(self, folder: Path | None) -> Self:
        self._folder = folder
        return self

    def get_static_url(self) -> str:
        """The address to open. A snapshot is replayed at its original URL, so this is `url`."""
        return self.url

    def to_record(self) -> Record:
        """The example as `examples.json` stores it."""
        record = self.model_dump(exclude_defaults=True, exclude={"replay"})
        # The field itself, which an agent's copy of the example leaves empty.
        checks = vars(self)["evals"]
        record["evals"] = [
            {"type": item.type, **item.model_dump(exclude_defaults=True)} for item in checks
        ]
        if rules := self.replay.model_dump(mode="json", exclude_defaults=True):
            record["replay"] = rules
        return {"format_version": self.format_version, **record}
