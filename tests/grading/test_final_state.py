import pytest

from bananalyze.catalog.load import load_examples
from bananalyze.grading.verdict import grade_episode
from bananalyze.types.episode import EpisodeMetadata, SavedEpisode
from bananalyze.types.run import GradingSettings


@pytest.mark.parametrize(
    ("saved", "status"),
    [
        ({"status": "pass"}, "passed"),
        ({"status": "fail"}, "failed"),
        ({"status": True}, "error"),
        ({}, "skipped"),
    ],
)
def test_only_the_saved_verdict_counts(saved, status):
    (example,) = load_examples(id="todo.add-item")
    metadata = EpisodeMetadata(
        query_id=example.id, environment=saved, final_answer={"status": "pass"}
    )
    assert grade_episode(SavedEpisode(metadata, example), GradingSettings()).status == status


@pytest.mark.parametrize("saved", [{}, {"findings": []}, {"findings": [{"subject": 1}]}])
def test_a_failure_stands_without_its_findings(saved):
    (example,) = load_examples(id="todo.add-item")
    metadata = EpisodeMetadata(query_id=example.id, environment={"status": "fail", **saved})
    verdict = grade_episode(SavedEpisode(metadata, example), GradingSettings())
    assert verdict.status == "failed"
    assert "final state is not what the task asks for" in verdict.graders["final_state"].reasoning
