import pytest

from bananalyze.archives.archive import Archive, Exchange
from bananalyze.browser.unprompted import _lacks_answer
from bananalyze.catalog.parse import parse_example
from bananalyze.check.content import SnapshotContent
from bananalyze.check.findings import value_problems
from tests.catalog.small_dataset import record

ANSWER = {"name": "Kettle", "offers": [{"stock": {"state": "InStock"}}]}


@pytest.mark.parametrize(
    ("derived", "is_sought"),
    [
        *((name, False) for name in ("$", "state", "offers[*].stock", "$.offers[0]", "offers[]")),
        *((name, True) for name in ("name", "seller.state", "stat")),
    ],
)
def test_check_and_the_replay_look_for_the_same_values(derived, is_sought):
    example = parse_example(record("a", evals=[{"expected": ANSWER}], derived=[derived]))
    archive = Archive("har", example.url, [Exchange(example.url, body=b"Kettle")])
    assert bool(value_problems(example, SnapshotContent(["Kettle"]))) == is_sought
    assert _lacks_answer(archive, example) == is_sought
