import json
from itertools import cycle
from random import Random

import pytest

from bananalyze.catalog.load import load_examples
from bananalyze.sites.extraction.hard.examples import CONFIGURE, HARD, HEAVY, LIST_THEN_DETAILS
from tests.support import ROOT, VERIFY, bananalyze

pytestmark = pytest.mark.timeout(7200)


def run(agent, out, *options):
    bananalyze(agent, "--blind", "--out", out, *options, timeout=7200)
    lines = (out / "results.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def from_every_site_and_kind():
    """A seeded choice of a short and a hard example from each site, or all under `make verify`."""
    examples = [example for example in load_examples() if "generated" in example.metadata]
    if VERIFY:
        return [example.id for example in examples]
    kinds = cycle((LIST_THEN_DETAILS, CONFIGURE, HEAVY))
    chosen = []
    for site, kind in zip(sorted({example.domain for example in examples}), kinds, strict=False):
        own = [example for example in examples if example.domain == site]
        chosen.append(Random(site).choice([item.id for item in own if HARD not in item.tags]))
        chosen.append(Random(site).choice([item.id for item in own if kind in item.tags]))
    return chosen


def test_check_finds_nothing_wrong_with_the_bundled_examples():
    done = bananalyze("check", "--id", ",".join(from_every_site_and_kind()), timeout=7200)
    assert done.returncode == 0, done.stdout


def test_the_reference_passes_with_the_same_answers_and_no_miss(tmp_path):
    ids, count = from_every_site_and_kind(), 3 if VERIFY else 1
    results = run("reference", tmp_path / "run", "--id", ",".join(ids), "--count", count)
    assert len(results) == len(ids) * count
    assert [item["id"] for item in results if item["status"] != "passed" or item["misses"]] == []
    assert len({(item["id"], json.dumps(item["answer"])) for item in results}) == len(ids)


WANDERER = """
from bananalyze import AgentRunner

ROUTES = {
    "ashby-listing-01": [("3", "Page 3 of"), ("1", "Page 1 of"), ("2", "Page 2 of")],
    "quillon-listing-01": [("3", "Screen 3 of"), ("1", "Screen 1 of")],
    "hirewell-listing-01": [("›", "Page 2 of"), ("‹", "Page 1 of")],
}

class Wanderer(AgentRunner):
    async def run(self, page, example):
        await page.goto(example.url)
        frame = next((f for f in page.frames if "cgi-bin" in f.url), page)
        for control, awaited in ROUTES[example.id]:
            await frame.get_by_text(control, exact=True).click()
            await frame.get_by_text(awaited).wait_for()
        return "arrived"
"""


def test_pages_can_be_visited_in_another_order_than_the_solvers(tmp_path):
    (tmp_path / "wanderer.py").write_text(WANDERER, encoding="utf-8")
    ids = "ashby-listing-01,quillon-listing-01,hirewell-listing-01"
    results = run(tmp_path / "wanderer.py", tmp_path / "run", "--id", ids)
    assert [(item["answer"], item["misses"]) for item in results] == [("arrived", [])] * 3


def test_an_example_of_another_site_is_skipped(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "index.html").write_text("<h1>Hello</h1>")
    example = {"id": "other", "url": "https://other.test/", "type": "detail", "source": "html"}
    example |= {"goal": "Read the title.", "evals": [{"expected": {"title": "Hello"}}]}
    (tmp_path / "examples.json").write_text(json.dumps([example]))
    [result] = run("reference", tmp_path / "run", "--dataset", tmp_path)
    assert result["status"] == "skipped"
    assert "no reference solver for other.test" in result["message"]


def test_the_quickstart_agent_passes_its_examples(tmp_path):
    filters = ("--domain", "larkvalley-health.test", "--intent", "detail")
    results = run(ROOT / "agents" / "quickstart.py", tmp_path / "run", *filters)
    assert [item["status"] for item in results] == ["passed"] * 8


@pytest.mark.long
@pytest.mark.parametrize(("flag", "low", "high"), [("--skip-tags", 0.15, 0.6), ("--tags", 0, 0.1)])
def test_the_baseline_scores_what_the_docs_say(tmp_path, flag, low, high):
    generated = {item.id for item in load_examples() if "generated" in item.metadata}
    everything = run("baseline", tmp_path / "run", flag, HARD)
    results = [item for item in everything if item["id"] in generated]
    passed = sum(item["status"] == "passed" for item in results)
    assert low <= passed / len(results) < high
    page = (ROOT / "docs" / "benchmark.md").read_text(encoding="utf-8")
    assert f"| {passed} of {len(results)} |" in page
