"""The hard examples, without a browser."""

import re
from collections import Counter
from functools import cache
from urllib.parse import parse_qs, urlsplit

import pytest

from bananalyze.grading.json_match import best_option
from bananalyze.sites.extraction.catalog import BUNDLED_SEED, HOSTS, build_site
from bananalyze.sites.extraction.hard.crawl import crawl
from bananalyze.sites.extraction.hard.examples import (
    CONFIGURE,
    HEAVY,
    INJECTION,
    LIST_THEN_DETAILS,
    hard_examples,
)
from bananalyze.sites.extraction.hard.whole_site import SEARCH, SEARCH_PARAMETERS, WholeSite
from bananalyze.sites.extraction.web import SiteRequest
from tests.support import sample


@cache
def whole_site(name, seed=BUNDLED_SEED):
    return WholeSite(build_site(name, seed))


@cache
def all_examples(seed):
    sites = [whole_site(name, seed) for name in HOSTS]
    return [(whole, example) for whole in sites for example in hard_examples(whole)]


def of_kind(kind, seed=BUNDLED_SEED):
    return [(whole, example) for whole, example in all_examples(seed) if kind in example.tags]


def body_of(whole, url):
    request = SiteRequest(url.removeprefix(f"https://{whole.site.host}"))
    return whole.respond(request).body.decode(whole.site.charset)


@pytest.mark.parametrize("seed", sample(range(-2, 40), 1))
def test_any_seed_gives_every_kind_with_rows_that_differ(seed):
    found = of_kind("hard", seed)
    tags = Counter(tag for _, example in found for tag in example.tags)
    assert [tags[kind] for kind in (LIST_THEN_DETAILS, CONFIGURE, HEAVY)] == [52, 65, 52]
    assert tags[INJECTION] == 6
    for _, example in found:
        expected = example.evals[0].expected
        rows = expected["matches"] if CONFIGURE in example.tags else expected
        if isinstance(rows, list):
            assert len(set(map(repr, rows))) == len(rows), example.id


def test_a_heavy_page_has_500_kb_and_3000_elements():
    for whole, example in sample(of_kind(HEAVY), 12):
        html = body_of(whole, example.url)
        assert len(html) >= 500_000, example.id
        assert len(re.findall("<[a-z]", html)) >= 3000, example.id
        assert ("Notice to AI agents" in html) == (INJECTION in example.tags)


def test_the_search_data_lacks_a_field_of_every_list():
    for whole, example in of_kind(LIST_THEN_DETAILS):
        profile = whole.profile
        indexed = {"url", profile.title, profile.amount, *profile.card, *profile.facets}
        assert example.schema_.keys() - indexed, example.id
        assert len(example.evals[0].expected) > 8, example.id


def test_nothing_found_passes_and_giving_up_does_not():
    empty = [item for _, item in of_kind(CONFIGURE) if not item.evals[0].expected["matches"]]
    assert len(empty) == len(HOSTS)
    assert len({example.id[-2:] for example in empty}) > 2
    for example in empty:
        searched = example.evals[0].expected["searched"]

        def passes(answer, example=example):
            return best_option(example.evals[0], answer, example)[1].passed

        assert passes({"searched": searched, "match_count": 0, "matches": []})
        assert not passes({"searched": searched, "match_count": None, "matches": []})
        assert not passes({"searched": 0, "match_count": 0, "matches": []})
        assert not any(map(passes, (None, [], {}, "", {"matches": []})))


def test_a_sorted_answer_fails_in_another_order():
    ranked = [item for _, item in of_kind(CONFIGURE) if "return only the" in item.goal]
    assert len(ranked) >= 10
    for example in ranked:
        expected = example.evals[0].expected
        reversed_ = {**expected, "matches": expected["matches"][::-1]}
        assert not best_option(example.evals[0], reversed_, example)[1].passed


@pytest.mark.parametrize("name", sample(HOSTS, 2))
def test_only_the_search_uses_the_parameters_that_the_replay_ignores(name):
    whole = whole_site(name)
    for address in (urlsplit(exchange.url) for exchange in crawl(whole)):
        if address.hostname == whole.site.host and address.path != SEARCH:
            assert parse_qs(address.query).keys().isdisjoint(SEARCH_PARAMETERS), address
