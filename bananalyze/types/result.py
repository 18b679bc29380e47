"""Verdicts: what a grader says of an episode, and a line of `results.jsonl`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["passed", "failed", "error", "timeout", "skipped"]


class Stored(BaseModel):
    """A part of a run folder. Keys that a later release adds are kept."""

    model_config = ConfigDict(extra="allow", populate_by_name=True, defer_build=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)


class Miss(Stored):
    """A request that the archive could not answer."""

    url: str
    method: str = "GET"
    kind: Literal["document", "data", "asset"] = "asset"
    nearest: str | None = Field(default=None, description="Method and URL of the nearest recording")
    differs: list[str] = []
    headers: dict[str, str] = Field(default={}, description="Those of a GET that select its answer")
    page: str | None = Field(default=None, description="The page that asked")
    signed_in: bool | None = Field(default=None, description="None if no login was recorded")
    is_script: bool = False
    harmless: str | None = Field(default=None, description="Why it cannot have cost the answer")

    @property
    def could_cost_answer(self) -> bool:
        return not self.harmless and (self.kind != "asset" or self.is_script)


class Difference(Stored):
    path: str
    reason: str
    expected: Any = None
    actual: Any = None
    row: str | None = Field(default=None, description="The value that names the row it is in")
    actual_path: str | None = Field(default=None, description="Its place in the answer")


class GraderResult(Stored):
    score: float
    passed: bool = Field(alias="pass")
    reasoning: str = ""
    details: dict[str, Any] = {}
    differences: list[Difference] = []
    kind: Literal["deterministic", "judged", "conduct"] = "deterministic"
    version: str = "1"


class Usage(Stored):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = Field(default=None, description="In US dollars; None if no price is known")


class Result(Stored):
    id: str
    attempt: int = Field(default=1, description="Counted from 1")
    tries: int = Field(default=1, description="How many times the episode was begun")
    status: Status
    score: float = 0.0
    answer: Any = None
    misses: list[Miss] = []
    message: str | None = Field(default=None, description="The exception, fault or reason to skip")
    graders: dict[str, GraderResult] = {}
    archive_suspect: bool = Field(default=False, description="Failed, maybe because of a miss")
    saw_answer: bool = False
    reproducible: bool = True
    bypassed_replay: bool = Field(default=False, description="Its pages came from elsewhere")
    judged: bool = Field(default=False, description="A model is among its example's graders")
    intent: str = ""
    category: str = ""
    subcategory: str = ""
    tags: list[str] = []
    url: str = ""
    site: str = Field(default="", description="What statistics cluster by")
    duration_ms: int = 0
    usage: Usage = Field(default_factory=Usage)
    episode: str | None = Field(default=None, description="Its folder, from the run folder")
    screenshot: str | None = Field(default=None, description="The last one, from the run folder")
