"""Whether two runs were given the same examples.

Only the examples in common count, so a dataset's name, its path and its other examples do not.
"""

import json
from collections.abc import Iterator

from bananalyze.report.comparison.sides import Side
from bananalyze.report.text import wording
from bananalyze.types.example import Example


def edited_ids(a: Side, b: Side, ids: list[str]) -> list[str]:
    """Those whose goal, schema or expected answer changed."""
    return [x.id for x, y in _saved(a, b, ids) if _question(x) != _question(y)]


def dataset_warnings(a: Side, b: Side, ids: list[str], edited: list[str]) -> Iterator[str]:
    saved = _saved(a, b, ids)
    moved = [x.id for x, y in saved if _page_differs(x, y)]
    if edited or moved:
        yield _heading(a, b)
        if edited:
            yield f"The goal, schema or expected answer differs for: {wording.some_of(edited)}."
        if moved:
            yield f"The page or its snapshot differs for: {wording.some_of(moved)}."
        return
    first, second = a.run.manifest.dataset, b.run.manifest.dataset
    if first.sha256 and first.sha256 == second.sha256:
        return
    if _same_records(a, b):
        # The digest covers the records and the snapshots' bytes, so a snapshot is what changed.
        if first.sha256 and second.sha256:
            yield _heading(a, b)
            yield "The examples are the same, but a snapshot differs."
        return
    versions = {first.dataset_version, second.dataset_version}
    if len(versions) == 1 and all(versions):
        return
    unsure = [x.id for x, y in saved if x.has_snapshot and not _have_checksums(x, y)]
    if len(saved) < len(ids) and first.name != second.name:
        # Where a run saved no examples, the names are all that there is to go by.
        yield _heading(a, b)
    elif unsure and all(versions):
        yield (
            "The dataset changed between the runs, and these examples have no checksum to show "
            f"that their snapshots did not: {wording.some_of(unsure)}."
        )


def _saved(a: Side, b: Side, ids: list[str]) -> list[tuple[Example, Example]]:
    return [(a.examples[i], b.examples[i]) for i in ids if i in a.examples and i in b.examples]


def _heading(a: Side, b: Side) -> str:
    first, second = (wording.dataset_label(side.run.manifest.dataset) for side in (a, b))
    if first == second:
        return f"The datasets differ: {first} changed between the runs."
    return f"The datasets differ: {first} in {a.name}, {second} in {b.name}."


def _question(example: Example) -> str:
    # As text, since in Python true equals 1.
    return json.dumps(example.model_dump(include={"goal", "schema_", "evals"}), sort_keys=True)


def _have_checksums(before: Example, after: Example) -> bool:
    return bool(before.archive_sha256 and after.archive_sha256)


def _page_differs(before: Example, after: Example) -> bool:
    if _have_checksums(before, after) and before.archive_sha256 != after.archive_sha256:
        return True
    first, second = (
        (example.url, example.source, example.replay, example.metadata.get("worlds_version"))
        for example in (before, after)
    )
    return first != second


def _same_records(a: Side, b: Side) -> bool:
    """Whether the two digests were taken of the same records. A shard saves only its own."""
    if any(len(side.examples) != side.run.manifest.dataset.selected for side in (a, b)):
        return False
    first, second = (
        {
            id_: example.model_dump(exclude={"archive_sha256", "resource_path"})
            for id_, example in side.examples.items()
        }
        for side in (a, b)
    )
    return bool(first) and first == second
