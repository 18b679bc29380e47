import pytest

from bananalyze.errors import InputError
from bananalyze.files import dump_json
from bananalyze.report.html.follower import Follower
from tests.report.runs import make_run, result


def ids(state):
    return [row["id"] for row in state["rows"]]


def test_only_new_and_whole_lines_are_sent(tmp_path):
    follower = Follower(make_run(tmp_path, [result("a")]).path)
    first = follower.state("", "", 0)
    seen = first["generation"], first["version"], 1
    line = b"\r\n" + dump_json(result("b", answer="Käse").to_json()) + b"\n"
    with (tmp_path / "results.jsonl").open("ab", buffering=0) as stream:
        stream.write(line[:30])
        assert "overview" not in follower.state(*seen)
        stream.write(line[30:])
    assert (ids(first), ids(follower.state(*seen))) == (["a"], ["b"])
    assert follower.details("b", 1)["answers"]["actual"] == ['"Käse"']


def test_rewritten_results_are_sent_anew(tmp_path):
    run = make_run(tmp_path, [result("a", "failed")])
    follower = Follower(run.path)
    first = follower.state("", "", 0)
    run.replace_results([result("a"), result("b")])
    second = follower.state(first["generation"], first["version"], 1)
    assert [row["status"] for row in second["rows"]] == ["passed", "passed"]
    assert second["generation"] != first["generation"]


def test_a_broken_line_is_named(tmp_path):
    make_run(tmp_path, [result("a")])
    with (tmp_path / "results.jsonl").open("ab") as stream:
        stream.write(b'{"id": "b", "status": "fine"}\n')
    with pytest.raises(InputError, match='line 2: "status"'):
        Follower(tmp_path).catch_up()
