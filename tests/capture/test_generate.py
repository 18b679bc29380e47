import json
import subprocess
import sys

import pytest

from bananalyze.capture.generate import generate
from bananalyze.catalog.write import NewExample, add_examples, stored_records
from bananalyze.errors import HarnessError, InputError
from bananalyze.sites.extraction.hirewell.site import Hirewell
from tests.support import ROOT, VERIFY, bananalyze

CONTRIBUTED = {
    "id": "mine",
    "url": "https://mine.test/",
    "type": "detail",
    "source": "html",
    "goal": "Read the title.",
    "evals": [{"type": "json_match", "expected": {"title": "Mine"}}],
}


def contribute(folder, **changes):
    [record] = add_examples(folder, [NewExample(CONTRIBUTED | changes, b"<h1>Mine</h1>")])
    return record


@pytest.mark.timeout(7200)
def test_a_fresh_set_is_clean_and_can_be_passed(tmp_path):
    few = () if VERIFY else ("--site", "Ashby", "--site", "sumai", "--limit", 4)
    folder = tmp_path / "fresh set"
    done = bananalyze("generate", folder, "--seed", 77, *few, timeout=7200)
    assert done.returncode == 0, done.stderr
    assert {record["source"] for record in stored_records(folder)} == {"mhtml", "har"}
    for command in (("check",), ("reference", "--blind", "--out", tmp_path / "run")):
        done = bananalyze(*command, "--dataset", folder, timeout=7200)
        assert done.returncode == 0, done.stdout


def test_hard_examples_share_their_sites_archive_and_replace_only_their_like(tmp_path):
    short = contribute(tmp_path, id="sumai-detail-01", metadata={"generated": {"site": "sumai"}})
    generate(tmp_path, 3, sites=["sumai"], tags=["heavy-page"], limit=2, replace=True)
    kept, *new = stored_records(tmp_path)
    assert (kept, [record["id"] for record in new]) == (short, ["sumai-heavy-01", "sumai-heavy-02"])
    assert len({record["resource_path"] for record in new}) == 1


def test_replacing_keeps_contributed_examples_and_other_sites(tmp_path):
    mine = contribute(tmp_path)
    kept = contribute(tmp_path, id="kept", metadata={"generated": {"site": "ashby"}})
    contribute(tmp_path, id="stale", metadata={"generated": {"site": "larkvalley"}})
    generate(tmp_path, 3, sites=["larkvalley"], limit=1, replace=True)
    *old, new = stored_records(tmp_path)
    assert (old, new["id"]) == ([mine, kept], "larkvalley-detail-01")
    assert {path.name for path in tmp_path.glob("snapshots/*")} == {"mine", "kept", new["id"]}


@pytest.mark.long
def test_the_rebuild_tool_gives_the_bundled_answers_and_keeps_a_contribution(tmp_path):
    mine = contribute(tmp_path)
    tool = [sys.executable, ROOT / "tools" / "rebuild_dataset.py", "--dataset", tmp_path, "layali"]
    subprocess.run(tool, check=True)
    first, *rebuilt = stored_records(tmp_path)
    bundled = [record for record in stored_records(ROOT) if record["id"].startswith("layali-")]
    bundled.sort(key=lambda record: record["id"])
    assert first == mine
    assert [record["evals"] for record in rebuilt] == [record["evals"] for record in bundled]


def test_a_site_that_shows_other_data_than_it_expects_stores_nothing(tmp_path, monkeypatch):
    search = Hirewell._search
    monkeypatch.setattr(Hirewell, "_search", lambda site, team, page: search(site, "design", page))
    with pytest.raises(HarnessError, match="hirewell-listing-01, seed 3"):
        generate(tmp_path, 3, sites=["hirewell"], limit=2)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metadata": {"generated": {"site": "ashby"}}}, "already holds generated examples"),
        ({"id": "ashby-detail-01"}, "was not generated"),
    ],
)
def test_nothing_is_overwritten_unasked(tmp_path, changes, message):
    record = contribute(tmp_path, **changes)
    with pytest.raises(InputError, match=message):
        generate(tmp_path, 3, sites=["ashby"])
    assert json.loads((tmp_path / "examples.json").read_text()) == [record]


def test_an_unknown_site_is_one_message(tmp_path):
    done = bananalyze("generate", tmp_path / "new", "--seed", 1, "--site", "ashbi")
    assert (done.returncode, (tmp_path / "new").exists()) == (2, False)
    assert 'Did you mean "ashby"?' in done.stderr
