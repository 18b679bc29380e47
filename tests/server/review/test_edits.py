"""What each edit does to the stored example."""

import json
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bananalyze.grading.json.paths import parse_path
from bananalyze.server.review.values import covers, written
from tests.server.review.reviewing import example
from tests.serving import code_of

ROWS = [{"name": name, "price": 10.0 + at} for at, name in enumerate(["Kettle", "Pan", "Whisk"])]


def check_of(review):
    return review.stored()[0]["evals"][0]


def test_accepting_removes_the_tag_and_nothing_else(review):
    record = example("a", {"id": 2**70}, tags=["hard", "unreviewed"], note={"ours": None})
    other = example("b", ROWS)
    review.store(record, other)
    edited = review.edit("a", "accept")
    assert review.stored() == [record | {"tags": ["hard"]}, other]
    assert review.undo(edited).json()["example"]["is_unreviewed"]
    assert review.stored() == [record, other]


@pytest.mark.parametrize(
    ("old", "schema", "typed", "new"),
    [
        ("0012", {}, "0013", "0013"),
        ("x", {}, "null", "null"),
        (12.0, {}, "13", 13.0),
        (12, {}, " 12.5 ", 12.5),
        (1, {}, str(2**70), 2**70),
        (True, {}, "false", False),
        (None, {"type": "integer"}, "7", 7),
        (None, {"type": "string"}, "7", "7"),
        ([], {}, '["a"]', ["a"]),
    ],
)
def test_a_correction_keeps_the_type(review, old, schema, typed, new):
    review.store(example("a", {"field": old}, schema_={"field": schema} if schema else {}))
    (value,) = review.get("example", "a")["values"]
    review.edit("a", "correct", path=value["path"], type=value["type"], text=typed)
    assert json.dumps(check_of(review)["expected"]) == json.dumps({"field": new})


@pytest.mark.parametrize(
    "edit",
    [
        {"action": "correct", "path": [0, "price"], "type": "number", "text": "1,299"},
        {"action": "correct", "path": [0, "price"], "type": "number", "text": "NaN"},
        {"action": "correct", "path": [0, "price"], "type": "json", "text": "1e999"},
        {"action": "correct", "path": [0, "price"], "type": "json", "text": "[" * 20_000},
        {"action": "correct", "path": [], "type": "json", "text": "null"},
        {"action": "correct", "path": [-1, "name"], "text": "x"},
        {"action": "correct", "path": [0, "name", 0], "text": "x"},
        {"action": "correct", "path": [0, "name"], "text": 5},
        {"action": "delete_row", "path": [3]},
        {"action": "delete_row", "path": [0], "check": 1},
        {"action": "toggle_field", "path": []},
    ],
)
def test_a_faulty_edit_is_refused_and_writes_nothing(review, edit):
    review.store(example("a", ROWS))
    before = review.index.read_bytes()
    assert code_of(review.edit("a", **edit)) == (400, "BAD_REQUEST")
    assert review.index.read_bytes() == before


def test_a_field_is_graded_or_not_in_every_row_or_in_one(review):
    review.store(example("a", ROWS, schema_={"size.cm": {"type": "number"}}))
    review.edit("a", "toggle_field", path=[1, "price"])
    review.edit("a", "toggle_value", path=[2, "size.cm"])
    assert check_of(review)["not_graded"] == ["[*].price", '[2]["size.cm"]']
    ungraded = [one["path"] for one in review.get("example", "a")["values"] if not one["is_graded"]]
    assert ungraded == [[0, "price"], [1, "price"], [2, "price"], [2, "size.cm"]]
    review.edit("a", "toggle_field", path=[0, "price"])
    review.edit("a", "toggle_field", path=[2, "size.cm"])
    assert "not_graded" not in check_of(review)


def test_paths_follow_their_rows(review):
    record = example("a", ROWS)
    record["evals"][0] |= {
        "not_graded": ["[0].price", "$[2].price"],
        "alternatives": {"[1].name": ["Skillet"], "[2].name": ["Beater"]},
    }
    review.store(record)
    review.edit("a", "delete_row", path=[1, "price"])
    assert check_of(review)["expected"] == [ROWS[0], ROWS[2]]
    assert check_of(review)["not_graded"] == ["[0].price", "[1].price"]
    assert check_of(review)["alternatives"] == {"[1].name": ["Beater"]}
    review.edit("a", "insert_row", path=[0, "name"])
    assert check_of(review)["expected"] == [ROWS[0], {"name": None, "price": None}, ROWS[2]]
    assert check_of(review)["not_graded"] == ["[0].price", "[2].price"]


def test_options_and_later_checks_are_edited_in_their_place(review):
    checks = [
        {"type": "end_url_match", "expected": "https://shop.test/"},
        {"options": [ROWS, ROWS[:2]], "not_graded": ["[1].price"]},
    ]
    review.store(example("a", None, evals=checks))
    review.edit("a", "correct", check=1, option=1, path=[0, "name"], text="Urn")
    wanted = deepcopy(checks)
    wanted[1]["options"][1] = [ROWS[0] | {"name": "Urn"}, ROWS[1]]
    assert review.stored()[0]["evals"] == wanted
    refused = review.edit("a", "delete_row", check=1, option=0, path=[0])
    assert "other options" in refused.json()["error"]["message"]


def test_an_example_without_an_answer_can_be_given_one(review):
    schema = {"name": {"type": "string"}}
    review.store(example("a", None, evals=[{"type": "model_judge"}], schema_=schema))
    described = review.get("example", "a")
    assert (described["values"], json.loads(described["blank"])) == ([], {"name": None})
    review.edit("a", "correct", type="json", text='{"name": "Kettle"}')
    assert check_of(review) == {"type": "json_match", "expected": {"name": "Kettle"}}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_is_edited(review, encoding):
    record = example("a", {"name": "Küche"}, id=7)
    text = json.dumps([record], indent=1, ensure_ascii=False).replace("\n", "\r\n")
    review.index.write_bytes(text.encode(encoding))
    review.edit("7", "toggle_field", path=["name"])
    record["evals"][0]["not_graded"] = ["name"]
    assert review.stored() == [record]


def test_a_change_on_disk_is_never_overwritten(review):
    review.store(example("a", ROWS), example("b", ROWS))
    edited = review.edit("a", "delete_row", path=[0])
    stale, fresh = review.request("a", "accept"), review.request("b", "accept")
    theirs = example("a", ROWS[:1])
    review.store(theirs, example("b", ROWS))
    assert code_of(review.api.post("/review/api/edit", json=stale)) == (409, "CONFLICT")
    assert code_of(review.undo(edited)) == (409, "CONFLICT")
    assert review.api.post("/review/api/edit", json=fresh).status_code == 200
    assert review.stored()[0] == theirs


def test_a_file_that_was_broken_meanwhile_is_named_and_kept(review):
    review.store(example("a", ROWS))
    request = review.request("a", "accept")
    review.index.write_text("[{")
    for answer in (
        review.api.get("/review/api/queue"),
        review.api.post("/review/api/edit", json=request),
    ):
        assert "examples.json, line 1" in answer.json()["error"]["message"]
    assert review.index.read_text() == "[{"


NAMES = st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=6)


@given(st.lists(NAMES | st.integers(0, 999), min_size=1, max_size=4).map(tuple))
def test_a_written_path_names_its_place(path):
    pattern = parse_path(written(path))
    assert len(pattern) == len(path) and covers(pattern, path)
