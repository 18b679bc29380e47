"""Describes a run in `run.json`, and says how two descriptions differ."""

import hashlib
import json
import platform
from collections.abc import Callable
from functools import cache
from importlib.metadata import version

from bananalyze.agents.naming import NamedAgent
from bananalyze.catalog.dataset import Dataset
from bananalyze.catalog.tasks import stood_in_for
from bananalyze.catalog.version import archive_checksum, digest_of
from bananalyze.files import sha256_of
from bananalyze.grading.verdict import grader_versions
from bananalyze.types.example import Example
from bananalyze.types.run import DatasetInfo, RunManifest, RunSettings
from bananalyze.version import VERSION


def describe_run(
    agent: NamedAgent, dataset: Dataset, settings: RunSettings, warn: Callable[[str], None]
) -> RunManifest:
    graders = grader_versions(dataset.examples, settings.grading)
    return RunManifest(
        agent=agent.spec,
        agent_name=agent.name,
        agent_sha256=agent.sha256,
        dataset=DatasetInfo(
            name=dataset.name,
            location=dataset.location,
            revision=dataset.revision,
            dataset_version=dataset.version.name if dataset.version else None,
            selected=len(dataset.examples),
            sha256=_dataset_digest(dataset.examples, warn),
            task_graders=dataset.task_graders,
            stood_in_for=stood_in_for(dataset.examples),
        ),
        settings=settings,
        graders=graders,
        graders_sha256=hashlib.sha256(json.dumps(graders, sort_keys=True).encode()).hexdigest(),
        versions={
            "bananalyze": VERSION,
            "python": platform.python_version(),
            "playwright": version("playwright"),
        },
    )


def changes_between(before: RunManifest, after: RunManifest) -> list[str]:
    """What would make the results of the two incomparable."""
    changes = []
    if before.agent_sha256 != after.agent_sha256:
        changes.append(f"the agent changed (the code of {before.agent_name})")
    elif before.agent.options != after.agent.options:
        changes.append("the agent's options changed")
    if before.dataset.sha256 != after.dataset.sha256:
        counts = before.dataset.selected, after.dataset.selected
        how = "an example or its snapshot differs"
        if counts[0] != counts[1]:
            how = f"{counts[0]} examples were selected, now {counts[1]}"
        changes.append(f"the dataset changed ({how})")
    old, new = before.settings.to_json(), after.settings.to_json()
    old, new = {**old.pop("grading"), **old}, {**new.pop("grading"), **new}
    if differing := [
        f"{key} was {old.get(key)}, now {new[key]}" for key in new if old.get(key) != new[key]
    ]:
        changes.append(f"the settings changed ({'; '.join(differing)})")
    if not changes and before.graders != after.graders:
        changes.append(f"the graders' versions changed ({before.graders}, now {after.graders})")
    return changes


def _dataset_digest(examples: list[Example], warn: Callable[[str], None]) -> str:
    hashed = cache(sha256_of)
    checksums = {example.id: archive_checksum(example, hashed) for example in examples}
    altered = sorted(
        example.id
        for example in examples
        if checksums[example.id] and example.archive_sha256 not in (None, checksums[example.id])
    )
    if altered:
        warn(
            f"Snapshots that no longer match their checksums: {len(altered)}, such as "
            f'"{altered[0]}". Run `bananalyze check` on the dataset.'
        )
    return digest_of(examples, lambda example: checksums[example.id])
