"""`score --expected --actual`: one answer against another."""

import json
from pathlib import Path
from typing import Any

import click

from bananalyze.errors import InputError, printable
from bananalyze.files import parse_json, read_json, read_text
from bananalyze.grading.json.compare import Comparison, compare_json
from bananalyze.grading.json.legacy import compare_as_bananalyzer
from bananalyze.grading.json_match import result_of
from bananalyze.llm.json_text import json_in
from bananalyze.report.text.console import emphasised, make_console, print_line
from bananalyze.report.text.differences import difference_lines
from bananalyze.report.text.wording import score, some_of

_DIFFERENCES_SHOWN = 50
_VALUE_WIDTH = 200


def score_pair(
    expected_file: Path,
    actual_file: Path,
    schema_file: Path | None,
    *,
    base_url: str | None,
    language: str | None,
    ordered: bool,
    legacy: bool,
    as_json: bool,
) -> int:
    expected = read_json(expected_file)
    actual = _read_answer(actual_file, expected)
    schema = read_json(schema_file) if schema_file else {}
    if not isinstance(schema, dict):
        raise InputError(f"{schema_file}: a schema is a JSON object.")
    if base_url and "://" not in base_url:
        raise InputError(f'--base-url is "{base_url}", which is not a full URL such as https://….')
    if legacy:
        result = compare_as_bananalyzer([expected], actual)
    else:
        result = compare_json(
            expected, actual, schema=schema, base_url=base_url, language=language, ordered=ordered
        )
    if as_json:
        click.echo(json.dumps(result.to_json(), indent=2))
    else:
        _print_differences(result)
        click.echo(printable("\n".join(_lines(result))))
    return 0 if result.passed else 1


def _read_answer(path: Path, expected: Any) -> Any:
    """A model's reply may be saved as it came: fenced, or as bare text where text is expected."""
    text = read_text(path)
    try:
        return parse_json(text, str(path))
    except InputError as error:
        if not (text.strip() and isinstance(expected, str)):
            try:
                json_in(text, as_answer=True)
            except ValueError:
                raise error from None
        return text


def _print_differences(result: Comparison) -> None:
    console = make_console()
    for words, value in difference_lines(result_of(result, 0), _DIFFERENCES_SHOWN, _VALUE_WIDTH):
        print_line(console, words, *emphasised(value))


def _lines(result: Comparison) -> list[str]:
    lines = ["--json lists them all."] if len(result.differences) > _DIFFERENCES_SHOWN else []
    if result.ignored_keys:
        lines.append(f"Keys that were not scored: {some_of(result.ignored_keys)}")
    lines += [
        f"{name:<7} {counts.matched:,} of {counts.expected:,} right, {counts.actual:,} given: "
        f"precision {score(counts.precision)}, recall {score(counts.recall)}, "
        f"F1 {score(counts.f1)}"
        for name, counts in (("Rows", result.rows), ("Fields", result.fields))
    ]
    return [*lines, f"{'PASSED' if result.passed else 'FAILED'}, score {score(result.score)}"]
