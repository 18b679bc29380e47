import pytest

from bananalyze.report.summary import write_summary
from bananalyze.report.terminal import print_summary
from bananalyze.report.text import wording
from bananalyze.report.text.differences import value_pair
from bananalyze.types.result import Difference
from tests.report.runs import answered, example, make_run, result


@pytest.fixture
def printed(capsys):
    def of(run, **options):
        print_summary(run, write_summary(run), **options)
        return capsys.readouterr().out

    return of


def test_the_summary_hides_nothing(mixed_run, printed):
    text = printed(mixed_run)
    for expected in (
        "on the dataset shops",
        "$.price",
        'expected  "$19.99"',
        'actual    "$1999"',
        "miss: GET https://shop.test/api?page=3. Nearest recording: GET /api?page=2",
        "ValueError: no such element",
        "1 passed, 4 failed, 1 timeout, 1 error, 1 skipped, 1 unfinished",
        "Deterministic (1/5): pass rate 20.0%",
        "Judged (0/1): pass rate 0.0%",
        "not in the pass rate: broken",
        "1 of 9 episodes did not finish",
        "The agent saw the answer in 1 episode",
        "Possibly the archive's fault: 1 episode",
        "Not reproducible: 1 episode",
        "It needs --live.",
        "Not asked for, and not charged: colour",
        "Weakest tags: ",
        "frames (0/1)",
    ):
        assert expected in text
    assert ["shop", "1/2", "50.0%"] in [line.split()[:3] for line in text.splitlines()]


def test_an_answer_cannot_drive_the_terminal(mixed_run, printed):
    text = printed(mixed_run, verbose=True)
    assert "\x1b" not in text
    assert "[bold]\\x1b[2J" in text


def test_verbose_shows_the_differences_that_were_counted(tmp_path, printed):
    fields = {f"field{n}": n for n in range(1, 9)}
    run = make_run(tmp_path, [answered(example("a", fields), dict.fromkeys(fields, 0))])
    assert "and 5 more differences" in printed(run)
    assert printed(run, verbose=True).count("  expected  ") == 8


def test_a_run_with_nothing_graded_says_so(tmp_path, printed):
    assert "Nothing was graded" in printed(make_run(tmp_path, [result("a", "skipped")]))


def test_long_values_are_cut_around_the_place_where_they_part():
    values = {"expected": "a" * 900 + " 12 kg", "actual": "a" * 900 + " 21 kg"}
    expected, actual = map(str, value_pair(Difference(path="$", reason="", **values), 60))
    assert "12 kg" in expected and "21 kg" in actual
    assert len(expected) <= 60


def test_rounding_never_claims_all_or_none():
    shares = (0, 0.0001, 0.9999, 1)
    assert [wording.percent(share) for share in shares] == ["0.0%", "0.1%", "99.9%", "100.0%"]
