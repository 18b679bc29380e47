import pytest

from bananalyze.errors import InputError
from bananalyze.report.comparison.figures import compare_runs
from bananalyze.types.result import Usage
from tests.report.runs import example, make_run, result

NAMES = {"p": "passed", "f": "failed", "t": "timeout", "e": "error", "s": "skipped"}


@pytest.fixture
def compared(tmp_path):
    """Each word is a site, and each letter the status of an example."""

    def results(words):
        return [
            result(f"s{site}-{n}", NAMES[letter], site=f"s{site}.test")
            for site, word in enumerate(words.split())
            for n, letter in enumerate(word)
        ]

    def compare(before, after, **values_of_b):
        a = make_run(tmp_path / "a", results(before), [example("s0-0", 1)], label="A")
        return compare_runs(a, make_run(tmp_path / "b", results(after), label="B", **values_of_b))

    return compare


def test_fixed_and_regressed(compared):
    comparison = compared("pf pp", "tp pp")
    stored = comparison.to_json()
    assert (stored["fixed"], stored["regressed"]) == (["s0-1"], ["s0-0"])
    assert (stored["significant"], stored["warnings"]) == (False, [])
    assert "could be chance" in comparison.sentence


@pytest.mark.parametrize(
    ("before", "after", "verdict", "words"),
    [
        ("pf " * 8, "pp " * 8, "better", "higher by 50.0 points (8 fixed, 0 regressed), and the"),
        ("pp " * 8, "pf " * 8, "worse", "the difference is real (p = 0.008)"),
        ("ff pp pp", "pp pp pp", "unclear", "could be chance (p = 0.500)"),
        ("f" * 20 + " p p", "p" * 20 + " p p", "better_on_these_sites", "too few sites"),
        ("f" * 20, "p" * 20, "better", "on this one site the difference is real"),
        ("pf", "pf", "unclear", "No example changed"),
    ],
)
def test_the_sentence(compared, before, after, verdict, words):
    comparison = compared(before, after)
    assert comparison.passes.verdict == verdict
    assert words in comparison.sentence


def test_a_harness_error_is_no_regression(compared):
    comparison = compared("ppp", "pep")
    assert not comparison.regressed
    assert any("B has 1 harness error" in warning for warning in comparison.warnings)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"dataset": {"name": "jobs", "sha256": "b"}}, "datasets differ: shops in A, jobs in B"),
        (
            {"dataset": {"name": "shops", "sha256": "b"}, "examples": [example("s0-0", 2)]},
            "expected answer differs for: s0-0",
        ),
        ({"graders": {"json_match": "2"}}, "json_match is version 1 in A and 2 in B"),
        ({"settings": {"grading": {"scorer": "legacy"}}}, "scorers differ: default in A, legacy"),
        ({"settings": {"timeout": 5}}, "--timeout differs"),
        ({"planned": 9}, "B is unfinished"),
    ],
)
def test_unlike_runs_get_a_warning(compared, values, words):
    assert words in " ".join(compared("pp", "pp", **values).warnings)


def test_only_shared_examples_are_compared(compared):
    comparison = compared("pfff", "p")
    assert [group.pass_rate.value for group in comparison.shared] == [1, 1]
    assert "only A graded them: 3 examples" in comparison.warnings[0]
    with pytest.raises(InputError, match="no graded example in common"):
        compared("ps", "ep")


def test_attempts_are_compared_as_rates(tmp_path):
    def run(name, letters):
        results = [result("a", NAMES[x], attempt=n) for n, x in enumerate(letters, start=1)]
        return make_run(tmp_path / name, results)

    assert compare_runs(run("a", "pf"), run("b", "ppff")).regressed == []
    assert compare_runs(run("a", "pp"), run("b", "ppt")).regressed == [
        ("a", "2/2", "2/3", "timeout")
    ]


def test_scores_time_and_cost_are_of_the_shared_examples(tmp_path):
    def run(name, score, cost, *others):
        spent = {"duration_ms": 1000 * len(name), "usage": Usage(cost=cost)}
        return make_run(tmp_path / name, [result("a", "failed", score=score, **spent), *others])

    alone = result("b", duration_ms=90_000, usage=Usage(cost=9))
    stored = compare_runs(run("old", 0.25, None), run("newer", 0.5, 0.02, alone)).to_json()
    assert (stored["scored_higher"], stored["scored_lower"], stored["fixed"]) == (["a"], [], [])
    assert [stored[side]["duration_ms_per_episode"] for side in "ab"] == [3000, 5000]
    assert [stored[side]["cost_per_episode"] for side in "ab"] == [None, 0.02]
