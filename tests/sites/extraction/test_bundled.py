"""What the bundled dataset promises."""

import json
from collections import Counter
from hashlib import sha256

import pytest

from bananalyze.catalog.load import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.files import sha256_of
from bananalyze.grading.json.compare import compare_json
from bananalyze.sites.extraction.catalog import BUNDLED_SEED, HOSTS, build_site
from bananalyze.sites.extraction.hard.examples import hard_examples
from bananalyze.sites.extraction.hard.whole_site import WholeSite
from tests.support import ROOT

PAGINATION = {"numbered-links", "cursor", "load-more", "infinite-scroll", "form-post", "graphql"}
DIFFICULTIES = """client-rendered shadow-dom frames tabs accordions cookie-wall virtual-list
merged-cells meaningless-classes sale-prices sponsored-rows repeated-rows stale-json-ld
absent-fields german japanese arabic long-page
hard list-then-details configure-then-extract heavy-page prompt-injection"""


@pytest.fixture(scope="module")
def generated():
    return [example for example in load_examples() if "generated" in example.metadata]


def test_size_and_spread(generated):
    files = [ROOT / "examples.json", *(ROOT / "snapshots").rglob("*")]
    assert sum(path.stat().st_size for path in files if path.is_file()) < 40_000_000
    hard = [example for example in generated if "hard" in example.tags]
    assert (len(generated) - len(hard), len(hard)) == (312, 169)
    assert len({archive_path(example) for example in hard}) == len(HOSTS)
    assert len({example.domain for example in generated}) >= 12
    assert {example.source for example in generated} == {"mhtml", "har"}
    intents = Counter(example.intent for example in generated)
    assert min(intents[name] for name in ("detail", "listing", "listing_detail")) >= 60


def test_every_difficulty_has_examples_and_is_documented(generated):
    tags = Counter(tag for example in generated for tag in example.tags)
    assert set(tags) == {"needs-browser", "pagination", *PAGINATION, *DIFFICULTIES.split()}
    assert tags["pagination"] >= sum(tags[kind] for kind in PAGINATION) >= 60
    page = (ROOT / "docs" / "benchmark.md").read_text(encoding="utf-8")
    for tag, count in tags.items():
        assert count >= 5
        assert f"| `{tag}` | {count} |" in page


def test_the_examples_are_what_the_sites_give_today(generated):
    """If this fails, run tools/rebuild_dataset.py for the site that changed."""
    sites = [build_site(name, BUNDLED_SEED) for name in HOSTS]
    fresh = [item for site in sites for item in (*site.examples(), *hard_examples(WholeSite(site)))]
    stored = {"archive_sha256": None, "resource_path": None}
    assert {item.id: item.to_record() | stored for item in fresh} == {
        item.id: item.to_record() | stored for item in generated
    }


def test_the_examples_of_version_1_keep_their_ids_goals_and_answers(generated):
    short = [item for item in generated if "hard" not in item.tags]
    kept = json.dumps([[item.id, item.goal, item.evals[0].expected] for item in short])
    assert sha256(kept.encode()).hexdigest()[:16] == "dd26fb1e1e414b8c"


def test_every_snapshot_is_there_and_unchanged(generated):
    for example in generated:
        assert sha256_of(archive_path(example)) == example.archive_sha256, example.id


def test_returning_nothing_scores_zero(generated):
    for example in generated:
        blank_row = dict.fromkeys(example.schema_)
        for nothing in (None, "", [], {}, blank_row, [blank_row]):
            result = compare_json(example.evals[0].expected, nothing, schema=example.schema_)
            assert (result.passed, result.score) == (False, 0), example.id
