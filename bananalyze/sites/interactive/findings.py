"""Why a final state fails its task: what was asked for and not done, and what else was changed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from datetime import date
from typing import Any

from bananalyze.sites.interactive.task import InteractiveTask
from bananalyze.sites.interactive.words import clock, listed, long_date
from bananalyze.sites.interactive.world import Comparable, Mentions, Mismatch, Row, World

_UNASKED = "which the task did not ask for."
_FIELD_WORDS = {
    "away": "sending automatic replies",
    "away_message": "automatic reply",
    "away_until": "last day of automatic replies",
    "body": "text",
    "cc": "Cc",
    "default": "the default",
    "due": "due date",
    "forwarded": "forwarded text",
    "lines": "items",
    "stars": "rating",
    "to": "recipients",
    "wished": "on the wish list",
}
_TIMES = ("start", "end")


@dataclass(frozen=True)
class Finding:
    subject: str
    asked: bool
    """Whether the task asked for this. If not, it was to stay as it was."""
    sentence: str
    expected: Any
    actual: Any


def findings_of(task: InteractiveTask, seed: int, final: World) -> list[Finding]:
    """What the task asked for comes first. There are none if the task is passed."""
    start, wanted = task.build(seed)[0], task.wanted(seed)
    asked = {one.field for one in wanted.mismatches(start)}
    findings: list[Finding] = []
    for one in wanted.mismatches(final):
        if any(isinstance(row, Row) for row in _rows_in(one)):
            findings += _in_table(getattr(start, one.field), one.wanted, one.found)
        else:
            findings.append(_in_field(one.subject, one, asked=one.field in asked))
    return sorted(findings, key=lambda finding: not finding.asked)


def _rows_in(mismatch: Mismatch) -> list[Any]:
    return [*mismatch.wanted, *mismatch.found] if isinstance(mismatch.wanted, list) else []


def _in_table(start: list[Row], wanted: list[Row], found: list[Row]) -> Iterator[Finding]:
    before = {row.id: row for row in start}

    def is_same_row(one: Row, other: Row) -> bool:
        return one.id == other.id and one.id in before

    def is_attempt(one: Row, other: Row) -> bool:
        # Saving a draft makes a new row, so only its caption shows which one it was.
        return other.id not in before and (one.id not in before or one.caption == other.caption)

    missing, extra = list(wanted), list(found)
    _pair_off(missing, extra, lambda one, other: is_same_row(one, other) and one.accepts(other))
    _pair_off(missing, extra, lambda one, other: one.accepts(other))
    twins = [*_pair_off(missing, extra, is_same_row), *_pair_off(missing, extra, is_attempt)]
    for row, twin in twins:
        old = before.get(row.id)
        asked = {one.field for one in row.mismatches(old or twin)}
        for one in row.mismatches(twin):
            yield _in_field((old or row).caption, one, asked=one.field in asked)
    for row in missing:
        is_new = row.id not in before
        sentence = (
            "It should have been added, but was not." if is_new else f"It was deleted, {_UNASKED}"
        )
        yield Finding(row.caption, is_new, sentence, _values_of(row), None)
    for row in extra:
        is_old = row.id in before
        sentence = (
            "It should be gone, but is still there." if is_old else f"It was added, {_UNASKED}"
        )
        yield Finding(row.caption, is_old, sentence, None, _values_of(row))


def _pair_off(
    wanted: list[Row], found: list[Row], may_pair: Callable[[Row, Row], bool]
) -> list[tuple[Row, Row]]:
    """Takes pairs out of both lists, those that differ in the fewest fields first."""
    possible = [(one, other) for one in wanted for other in found if may_pair(one, other)]
    pairs: list[tuple[Row, Row]] = []
    taken: set[int] = set()
    for one, other in sorted(possible, key=lambda pair: len(list(pair[0].mismatches(pair[1])))):
        if taken.isdisjoint((id(one), id(other))):
            taken |= {id(one), id(other)}
            pairs.append((one, other))
    for rows in (wanted, found):
        rows[:] = [row for row in rows if id(row) not in taken]
    return pairs


def _in_field(subject: str, mismatch: Mismatch, *, asked: bool) -> Finding:
    name = _words_for(mismatch.field)
    wanted, found = (_shown(mismatch.field, value) for value in (mismatch.wanted, mismatch.found))
    should, has = _quoted(mismatch.wanted, wanted), _quoted(mismatch.found, found)
    if isinstance(wanted, bool) and asked:
        sentence = (
            f"It should be {name}, but is not." if wanted else f"It should not be {name}, but is."
        )
    elif isinstance(wanted, bool):
        sentence = f"It is {'now' if found else 'no longer'} {name}, {_UNASKED}"
    elif asked:
        goal = f"the {name} {should}" if should else f"no {name}"
        sentence = f"It should have {goal}, but has {has or 'none'}."
    else:
        sentence = f"Its {name} changed from {should or 'none'} to {has or 'none'}, {_UNASKED}"
    return Finding(subject, asked, sentence, wanted, found)


def _values_of(row: Comparable) -> dict[str, Any]:
    values = {item.name: getattr(row, item.name) for item in fields(row) if item.compare}
    return {_words_for(name): _shown(name, value) for name, value in values.items() if value}


def _words_for(field: str) -> str:
    return _FIELD_WORDS.get(field, field.replace("_", " "))


def _shown(field: str, value: Any) -> Any:
    """As the site's pages show it, in a form that JSON can hold."""
    if isinstance(value, Mentions):
        without = f" and not {_quotes(value.but_not)}" if value.but_not else ""
        return f"that mentions {_quotes(value.phrases)}{without}"
    if isinstance(value, list):
        return [str(item) for item in value]
    if isinstance(value, date):
        return long_date(value)
    return clock(value) if field in _TIMES else value


def _quoted(value: Any, shown: Any) -> str:
    if isinstance(value, Mentions):
        return str(shown)
    if isinstance(value, str | list):
        return _quotes(shown if isinstance(value, list) else [shown]) if value else ""
    return "" if value is None else str(shown)


def _quotes(texts: Any) -> str:
    return listed([f"“{' '.join(text.split())}”" for text in texts])
