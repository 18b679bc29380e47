"""`RunOptions`: all that a run is asked to do, from flags, a config file or keywords alike."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from bananalyze.agents.naming import NamedAgent, name_agent
from bananalyze.audit.grader import settings_from
from bananalyze.catalog.dataset import Dataset, dataset_of
from bananalyze.catalog.load import load_dataset, replace_graders
from bananalyze.catalog.select import FILTER_NAMES, Selection
from bananalyze.errors import InputError, first_problem, suggest
from bananalyze.grading.judges.ask import checked_settings
from bananalyze.plan.config import with_config
from bananalyze.plan.rerun import Rerun
from bananalyze.storage.folder import RunFolder
from bananalyze.types.example import Example
from bananalyze.types.run import GradingSettings, RunSettings

MAX_COUNT = 10_000
MAX_WORKERS = 1024
MAX_LABEL = 200


@dataclass(frozen=True)
class ExecutionOptions:
    """Where and how quickly a run happens. None of it changes a result."""

    out: Path | None = None
    label: str | None = None
    n: int | str = "auto"
    resume: bool = False
    shard: str | None = None
    ray: str | None = None
    show_output: bool = False


@dataclass(frozen=True)
class RunOptions:
    agent: NamedAgent
    dataset: Dataset
    """With the selected examples only."""
    settings: RunSettings
    execution: ExecutionOptions

    @classmethod
    def of(cls, agent: object = None, **keywords: Any) -> Self:
        """Keywords are named as the flags are. They win over `config`, and that over `failed`."""
        given = {name: value for name, value in keywords.items() if value is not None}
        _require_known(given)
        if config := given.pop("config", None):
            agent, given = with_config(Path(config), agent, given)
        if agent is None:
            raise InputError(
                "Name an agent: a file, a folder or a built-in, or --command or --config."
            )
        agent_options = given.get("options", {})
        named = agent if isinstance(agent, NamedAgent) else name_agent(agent, agent_options)
        execution, settings = _execution(given), _settings(given, agent_options)
        rerun = Rerun(RunFolder.open(given["failed"])) if "failed" in given else None
        if rerun:
            settings = rerun.settings(settings, given, agent_options)
            rerun.compare_options(named.spec)
        filters = {name: given[name] for name in FILTER_NAMES if name in given}
        selection = Selection.of(**{**filters, "seed": settings.seed})
        source, graders = given.get("dataset"), given.get("graders")
        if rerun:
            dataset = rerun.dataset(source, selection, graders)
        else:
            dataset = replace_graders(_dataset(source, selection), graders)
        return cls(named, dataset, settings, execution)

    def for_workers(self) -> Self:
        """A worker gets each example with its attempt, and leaves the run's own files alone."""
        return replace(
            self,
            dataset=replace(self.dataset, examples=[], version=None),
            execution=replace(self.execution, out=None),
        )


def _require_known(given: Iterable[str]) -> None:
    known = {"dataset", "options", "config", "failed", "graders", *FILTER_NAMES}
    known |= {*RunSettings.model_fields, *GradingSettings.model_fields} - {"grading"}
    known |= {item.name for item in fields(ExecutionOptions)}
    for name in given:
        if name not in known:
            raise InputError(
                f'There is no filter "{name}", and no such setting. {suggest(name, known)}'
            )


def _execution(given: dict[str, Any]) -> ExecutionOptions:
    chosen = {
        item.name: given[item.name] for item in fields(ExecutionOptions) if item.name in given
    }
    out = Path(given["out"]) if given.get("out") else None
    label = " ".join(str(given.get("label", "")).split()) or None
    if label and len(label) > MAX_LABEL:
        raise InputError(f"--label has {len(label)} characters. The limit is {MAX_LABEL}.")
    chosen["label"] = label
    return ExecutionOptions(**{**chosen, "out": out, "n": _workers(given.get("n", "auto"))})


def _workers(written: int | str) -> int | str:
    word = str(written).strip().lower()
    if word in ("auto", "logical"):
        return word
    if not word.isdecimal() or len(word) > 9 or int(word) > MAX_WORKERS:
        raise InputError(f'-n is "{written}". Give a number up to {MAX_WORKERS}, auto or logical.')
    return max(int(word), 1)  # To Bananalyzer, 0 means no parallelism.


def _settings(given: dict[str, Any], agent_options: dict[str, Any]) -> RunSettings:
    grading, run = (
        {name: given[name] for name in kind.model_fields if name in given}
        for kind in (GradingSettings, RunSettings)
    )
    if grading.get("judge"):
        grading["judge"] = checked_settings(grading["judge"], agent_options)
    if isinstance(grading.get("conduct"), str | os.PathLike):
        grading["conduct"] = settings_from(Path(grading["conduct"]))
    try:
        settings = RunSettings.model_validate({"grading": grading, **run})
    except ValidationError as error:
        raise InputError(first_problem(error, whole_path=False)) from None
    if not 1 <= settings.count <= MAX_COUNT:
        raise InputError(f"--count is {settings.count}. Give a number from 1 to {MAX_COUNT}.")
    if not (math.isfinite(settings.timeout) and settings.timeout > 0):
        raise InputError(f"--timeout is {settings.timeout:g}. Give a number of seconds above 0.")
    return settings


def _dataset(
    source: str | os.PathLike[str] | Iterable[Example] | None, selection: Selection
) -> Dataset:
    if source is None or isinstance(source, str | os.PathLike):
        return load_dataset(source, selection)
    return dataset_of(list(source), selection)
