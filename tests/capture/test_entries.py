import json

import pytest

from bananalyze.capture.manifest.entries import read_manifest
from bananalyze.catalog.write import NewExample, add_examples
from bananalyze.errors import InputError

TOP = "intent: detail\ngoal: Read it.\n"
A = "id: a, url: 'https://shop.test/a'"


@pytest.fixture
def read(tmp_path):
    def read(*entries, top="", **flags):
        lines = "".join(f"  - {{{entry}}}\n" for entry in entries)
        (tmp_path / "m.yaml").write_text(f"{TOP}{top}\nexamples:\n{lines}")
        return read_manifest(tmp_path / "m.yaml", tmp_path / "set", flags)

    return read


def test_an_entry_wins_over_a_flag_and_that_over_the_top(read, tmp_path):
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/b.json").write_text(json.dumps({"name": "Bellows"}))
    (tmp_path / "in.py").write_text("async def record(page): pass")
    top = "script: in.py\ncheck-login: false\nwait-for: h1\ntimeout: 5\n"
    top += "secret: badge\nselectors: {name: h1}"
    own = "wait_for: null, timeout: 9, no-scroll: true, secret: [pass], tags: 'x, y'"
    second = f"id: 007, url: 'https://shop.test/b', expected: answers/b.json, {own}"
    manifest = read(A, second, top=top, timeout=7)
    a, b = manifest.entries
    assert manifest.script and not a.visit.script and a.uses_login and not a.checks_login
    assert (a.visit.wait_for, a.visit.timeout, a.visit.scroll) == ("h1", 7, True)
    assert a.candidate.fields["schema_"] == {"type": "object", "properties": {"name": {}}}
    assert (b.id, b.visit.wait_for, b.visit.timeout, b.visit.scroll) == ("007", None, 9, False)
    assert (b.visit.selectors, b.candidate.rules.secret) == (None, ("badge", "pass"))
    assert b.candidate.fields["evals"][0]["expected"] == {"name": "Bellows"}
    assert b.candidate.fields["tags"] == ["x", "y"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("id: b, url: 'https://shop.test', expect: 1", 'unknown. Did you mean "expected"?'),
        ("id: b, url: 'https://shop.test', fields: {}", 'Did you mean "selectors"?'),
        ("id: A, url: 'https://shop.test'", "example 1 has this id too"),
        ("id: true, url: 'https://shop.test'", "Put it in quotes"),
        ("id: ../b, url: 'https://shop.test'", "cannot name a folder"),
        ("url: 'https://shop.test'", '"id" is missing'),
        ("id: b", "The URL to record is missing"),
        ("id: b, url: 'file:///b.html'", "is not a web address"),
        ("id: b, url: 'https://shop.test', intent: detial", 'Did you mean "detail"?'),
        ("id: b, url: 'https://shop.test', expected: b.json", "b.json: No such file"),
        ("id: b, url: 'https://shop.test', expected: {}", "The expected answer is empty"),
        ("id: b, url: 'https://shop.test', expected: x, selectors: h1", "not both"),
        ("id: b, url: 'https://shop.test', script: none.py", "no such script file"),
        ("id: b, url: 'https://shop.test', max-pages: 0", "greater than or equal to 1"),
        ("id: b, url: 'https://shop.test', max-pages: 2, max_pages: 3", "given twice"),
        ("id: b, url: 'https://shop.test', format: mhtml, next: a", "need --format har"),
    ],
)
def test_a_fault_is_named_with_its_line(read, entry, message):
    with pytest.raises(InputError, match=r"m\.yaml, line 6, example 2") as caught:
        read(A, entry)
    assert message in str(caught.value)


def test_all_faults_are_listed_at_once(read):
    with pytest.raises(InputError) as caught:
        read("id: a", "id: b", "id: c, gaol: x")
    first, second = str(caught.value).splitlines()
    assert '("a"), and 1 more: The URL' in first and '("c"): the key "gaol"' in second


def test_a_new_recording_keeps_a_confirmed_answer_unless_it_gives_another(read, tmp_path):
    def record(entry, answer):
        return entry.candidate.record(entry.visit.url, "html", None, None, answer, is_drafted=True)

    [entry] = read(A, top="selectors: {name: h1}").entries
    drafted = record(entry, {"name": "Anvil", "size": "L"})
    assert drafted.pop("tags") == ["unreviewed"]
    drafted["evals"][0]["not_graded"] = ["size"]
    add_examples(tmp_path / "set", [NewExample(drafted, b"<h1>Anvil</h1>")])

    assert not read(A, top="selectors: {name: h1}\ntimeout: 3").entries[0].has_changed
    [entry] = read(A, top="selectors: {name: h2}").entries
    assert entry.has_changed
    same = record(entry, {"name": "Anvil", "size": "L"})
    assert "tags" not in same and same["evals"] == drafted["evals"] == record(entry, None)["evals"]
    assert record(entry, {"name": "Axe"})["tags"] == ["unreviewed"]
    [entry] = read(f"{A}, goal: Another.", top="selectors: {name: h1}").entries
    assert record(entry, {"name": "Anvil", "size": "L"})["tags"] == ["unreviewed"]


def test_an_answer_that_the_entry_repeats_keeps_what_a_reviewer_added(read, tmp_path):
    def record(size):
        [entry] = read(f"{A}, expected: {{name: Anvil, size: {size}}}").entries
        return entry.candidate.record(entry.visit.url, "html", None, None)

    first = record("L") | {"tags": ["unreviewed"]}
    first["evals"][0]["not_graded"] = ["size"]
    add_examples(tmp_path / "set", [NewExample(first, b"<h1>Anvil</h1>")])
    assert record("L")["evals"] == first["evals"] and "tags" not in record("L")
    assert record("S")["evals"][0] == {
        "type": "json_match",
        "expected": {"name": "Anvil", "size": "S"},
    }
