"""What a run was asked to do, as `run.json` records it."""

from typing import Any, Literal

from pydantic import Field

from bananalyze.types.messages import now
from bananalyze.types.result import Stored
from bananalyze.types.versions import RUN_FORMAT


class AgentSpec(Stored):
    """How a worker builds the agent. It is saved with the run, so it never holds a key."""

    kind: Literal["file", "built-in", "object"]
    target: str = Field(description="A path, a name in the registry, or a class's name")
    options: dict[str, Any] = {}


class GradingSettings(Stored):
    scorer: Literal["default", "legacy"] = "default"
    judge: dict[str, Any] | None = Field(default=None, description="The judge's model settings")
    conduct: dict[str, Any] | None = Field(default=None, description="Rules to apply in the run")


class RunSettings(Stored):
    """Everything that can change a result. A run resumes only if these are the same."""

    count: int = 1
    timeout: float = 120.0
    seed: int = 0
    blind: bool = False
    live: bool = False
    allow_setup_scripts: bool = False
    headed: bool = False
    trace: bool = False
    screenshots: Literal["failures", "steps", "none"] = "failures"
    server: str | None = None
    grading: GradingSettings = Field(default_factory=GradingSettings)


class DatasetInfo(Stored):
    name: str
    location: str | None = Field(default=None, description="What `--dataset` would find it by")
    revision: str | None = None
    dataset_version: str | None = Field(
        default=None,
        description="Of the whole dataset, whatever was selected and wherever it lies: a digest, "
        "such as `3f9a1c07be52`, or for the bundled set `2 (3f9a1c07be52)`",
    )
    selected: int = Field(default=0, description="Examples, in all shards together")
    sha256: str = Field(default="", description="Of the selected examples and their archives")
    task_graders: list[str] | None = Field(default=None, description="A config's, for every task")
    stood_in_for: list[str] = Field(default=[], description="Graders that `model_judge` replaces")


class RunManifest(Stored):
    format_version: int = RUN_FORMAT
    started_at: str = Field(default_factory=now)
    agent: AgentSpec
    agent_name: str
    agent_sha256: str = ""
    agent_commit: str | None = Field(default=None, description="In git; it may end in `-dirty`")
    label: str | None = None
    model: str | None = None
    dataset: DatasetInfo
    settings: RunSettings = Field(default_factory=RunSettings)
    graders: dict[str, str] = Field(default={}, description="The version of each grader in use")
    graders_sha256: str = ""
    versions: dict[str, str] = {}
    sandbox: bool | None = Field(default=None, description="Whether Chromium's was on")
    planned: int = Field(default=0, description="Episodes: examples times attempts")
    shard: str | None = None
