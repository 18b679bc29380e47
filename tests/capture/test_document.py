import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bananalyze.capture.document import read_document
from bananalyze.errors import InputError

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def read(text, name="m.yaml", encoding="utf-8"):
        (folder / name).write_bytes(text.encode(encoding))
        return read_document(folder / name).value

    return read


@pytest.mark.parametrize(
    "word", ["NO", "on", "007", "1.10", "12:30", "2024-05-01", "1e3", "0x1F", "1_000", ".inf", "-0"]
)
def test_a_word_that_yaml_would_change_stays_as_written(read, word):
    assert read(f"{word}: {word}") == {word: word}


def test_plain_values_comments_and_merges(read):
    text = "a: &a {n: 12, x: -1.5, t: true, s: '12', z: ~}  # Note\nb: {<<: *a, n: 1}\n"
    a = {"n": 12, "x": -1.5, "t": True, "s": "12", "z": None}
    assert read(text.replace("\n", "\r\n"), encoding="utf-16") == {"a": a, "b": a | {"n": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", 'line 3: the key "a" is given twice'),
        ("a: 1\nprice: #price", 'line 2: YAML takes the "#"'),
        ("goal: Return order #12", 'line 1: YAML takes the "#"'),
        ("goal: Return: all", "line 1: not valid YAML"),
        ("a: 1\n---\nb: 2", "expected a single document"),
        ("a: !!python/name:os.system", "a YAML tag cannot be used"),
        ("a: {{name}}", "a key must be text"),
        ("a: &a [*a]", "nested deeper"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
        pytest.param(BOMB, "aliases spell out more", id="bomb"),
        ("a: 1\nb: \x07", "line 2: YAML allows no control character"),
    ],
)
def test_a_trap_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(("text", "message"), [('{"a": 1, "a": 2}', "twice"), ("[NaN]", "NaN")])
def test_a_trap_in_json_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "m.json")


@given(VALUES)
def test_what_a_program_writes_is_read_back(read, value):
    assert read(yaml.safe_dump([value])) == read(json.dumps([value]), "m.json") == [value]


@given(st.text(alphabet="a1:-[]{}&*!#<'\"\\U,?|> \n\t"))
def test_any_text_gives_json_or_a_message(read, text):
    with suppress(InputError):
        assert json.dumps(read(text), allow_nan=False)
