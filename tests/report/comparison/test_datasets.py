"""Runs are of different datasets only where an example that both have differs."""

import json
import shutil

import pytest

from bananalyze.report.comparison.figures import compare_runs
from bananalyze.storage.folder import RunFolder
from tests.report.runs import example, make_run, result
from tests.support import bananalyze, shared

KETTLE, POT, PAN = (example(id, 1, archive_sha256=id) for id in ("kettle", "pot", "pan"))
UNSUMMED = example("kettle", 1)


@pytest.fixture
def warnings(tmp_path):
    def run(label, examples, **dataset):
        dataset = {"name": "shops", "sha256": label, "selected": len(examples), **dataset}
        results = [result(item.id) for item in examples]
        return make_run(tmp_path / label, results, examples, label=label, dataset=dataset)

    def compare(before, after, first=(), **second):
        comparison = compare_runs(run("old", before, **dict(first)), run("new", after, **second))
        return [text for text in comparison.warnings if not text.startswith("Left out")]

    return compare


def test_another_selection_path_or_version_is_the_same_dataset(warnings):
    assert warnings([KETTLE, POT], [KETTLE, PAN]) == []
    assert warnings([KETTLE], [KETTLE, POT], name="elsewhere/shops") == []
    assert warnings([KETTLE], [KETTLE, POT], dataset_version="2") == []
    assert warnings([KETTLE], [KETTLE, POT], {"dataset_version": "1"}, dataset_version="2") == []
    assert warnings([UNSUMMED], [KETTLE, POT], {"dataset_version": "1"}, dataset_version="1") == []
    assert warnings([KETTLE], [example("kettle", 1, archive_sha256="kettle", tags=["new"])]) == []


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        (example("kettle", 2), "expected answer differs for: kettle."),
        (example("kettle", True), "expected answer differs for: kettle."),
        (example("kettle", 1, goal="Read the price."), "expected answer differs for: kettle."),
        (example("kettle", 1, archive_sha256="other"), "snapshot differs for: kettle."),
        (example("kettle", 1, replay={"ignore": ["page"]}), "snapshot differs for: kettle."),
    ],
)
def test_a_changed_example_is_named_though_the_dataset_grew(warnings, changed, words):
    heading, detail = warnings([KETTLE, POT], [changed, POT, PAN])
    assert heading == "The datasets differ: shops changed between the runs."
    assert detail.endswith(words)


def test_a_snapshot_with_no_checksum(warnings):
    assert "a snapshot differs" in warnings([UNSUMMED], [UNSUMMED])[1]
    [unsure] = warnings(
        [UNSUMMED, POT], [UNSUMMED, POT, PAN], {"dataset_version": "1"}, dataset_version="2"
    )
    assert unsure.endswith("their snapshots did not: kettle.")


@pytest.mark.long
def test_a_released_run_and_a_selection_of_its_dataset_at_another_path(tmp_path):
    shutil.copytree(shared("released", "af5c448", "run"), tmp_path / "old")
    shutil.copytree(shared("released", "af5c448", "dataset"), tmp_path / "moved")
    flags = ("--dataset", "moved", "--id", "hirewell-detail-01", "--out", "new")
    bananalyze("baseline", *flags, cwd=tmp_path)
    stored = json.loads(bananalyze("compare", "old", "new", "--json", cwd=tmp_path).stdout)
    assert stored["paired"] == 1 and "dataset" not in " ".join(stored["warnings"])

    saved = tmp_path / "new" / "examples.jsonl"
    saved.write_bytes(saved.read_bytes().replace(b"Nimbus Yard", b"Nimbus Works"))
    comparison = compare_runs(*(RunFolder.open(tmp_path / name) for name in ("old", "new")))
    assert comparison.edited == ["hirewell-detail-01"]
