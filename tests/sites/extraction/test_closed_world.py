"""The hard examples' shared archives, in a browser."""

import asyncio
import json

import pytest

from bananalyze.archives.load import load_archive
from bananalyze.catalog.load import load_examples
from bananalyze.catalog.snapshots import archive_path
from bananalyze.replay.matcher import Matcher
from bananalyze.replay.request import Request
from bananalyze.sync import Harness
from tests.support import VERIFY, sample
from tools.random_walks import walk_all

pytestmark = pytest.mark.timeout(7200)


def test_random_walks_meet_no_miss():
    examples = load_examples(tags="hard")
    starts = examples if VERIFY else [item for item in examples if item.id.endswith("details-01")]
    walks, steps = (1000, 10) if VERIFY else (len(starts), 5)
    done = asyncio.run(walk_all(starts, walks, steps))
    assert (done.faults, done.steps.total()) == ([], walks * steps)


@pytest.mark.parametrize("example", sample(load_examples(tags="configure-then-extract")[::5], 3))
def test_every_recorded_page_opens_as_a_page(example):
    archive = load_archive(archive_path(example), example.url)
    matcher = Matcher(archive, example.replay)
    pages = [item.url for item in archive.exchanges if b"<html" in item.body[:500]]
    assert len(pages) > 200
    for url in pages:
        navigation = Request(url, "GET", (("accept", "text/html"), ("sec-fetch-dest", "document")))
        assert matcher.answer(navigation, [0]).miss is None, url


def test_walks_do_meet_misses_in_a_snapshot_of_one_path():
    done = asyncio.run(walk_all(load_examples(id="fernhill-listing-01"), 1, 2, seed=1))
    assert any("missed https://fernhill-outdoor.test/" in fault for fault in done.faults)


def test_any_search_works_in_any_spelling_and_survives_a_reload():
    with Harness() as harness, harness.episode("sumai-configure-01") as episode:
        page = episode.page
        page.goto(episode.example.url)
        index = json.loads(page.evaluate("async () => (await fetch('/search-index.json')).text()"))
        wanted = sum(
            "メゾン" in item["title"] and "1K" in item["facets"].values() for item in index
        )
        for typed, count in (("ﾒｿﾞﾝ　１ｋ", wanted), ("<b>&?#", 0)):
            page.get_by_label("物件名で検索").fill(typed)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            page.reload()
            page.get_by_text(f"該当 {count} 件").wait_for()
            assert page.get_by_label("キーワード").input_value() == typed
        assert wanted > 0
        assert episode.finish(None).misses == []
