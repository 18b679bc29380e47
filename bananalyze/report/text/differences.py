"""Differences in words: where one is, the part that differs, and how many there are of a kind."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from bananalyze.grading.json.kinds import Kind, by_kind, each_kind_in_turn
from bananalyze.report.stats.details import count_differences, stated_kinds
from bananalyze.report.text.wording import clip, counted
from bananalyze.types.result import Difference, GraderResult

_TOKEN = re.compile(r"\\u....|\\.|[^\W_]+|.", re.DOTALL)
_NAME_WIDTH = 60
_EDIT_WIDTH = 60
_EDITS_READ = 200


class Parted(NamedTuple):
    """A text, cut around the part that the other text does not have."""

    before: str
    different: str = ""
    after: str = ""

    def __str__(self) -> str:
        return "".join(self)


Line = tuple[str, Parted]
"""Plain words, and the value that follows them."""


def part(left: str, right: str) -> tuple[Parted, Parted]:
    """Cuts between words, at the start and the end that the two share."""
    ours, theirs = _TOKEN.findall(left), _TOKEN.findall(right)
    start = _shared(ours, theirs)
    end = _shared(ours[start:][::-1], theirs[start:][::-1])
    before, after = "".join(ours[:start]), "".join(ours[len(ours) - end :])
    return (
        Parted(before, left[len(before) : len(left) - len(after)], after),
        Parted(before, right[len(before) : len(right) - len(after)], after),
    )


def _shared(ours: list[str], theirs: list[str]) -> int:
    pairs = zip(ours, theirs, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def value_pair(difference: Difference, limit: int) -> tuple[Parted, Parted]:
    """Both values as JSON, cut so that the place where they differ stays in view."""
    values = difference.expected, difference.actual
    left, right = (json.dumps(value, ensure_ascii=False) for value in values)
    if difference.expected is None or difference.actual is None:
        absent = Parted("(no such row)" if difference.reason.endswith(" row") else "(nothing)")
        return (
            absent if difference.expected is None else Parted("", clip(left, limit)),
            absent if difference.actual is None else Parted("", clip(right, limit)),
        )
    if max(len(left), len(right)) > limit:
        parted = (at for at, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
        shared = next(parted, min(len(left), len(right)))
        if shared > limit * 2 // 3:
            left, right = ("…" + text[shared - limit // 3 :] for text in (left, right))
    return part(clip(left, limit), clip(right, limit))


def row_name(difference: Difference) -> str:
    """A long name loses its middle, since addresses and titles often differ only at the end."""
    name, half = " ".join((difference.row or "").split()), _NAME_WIDTH // 2
    return name if len(name) <= _NAME_WIDTH else f"{name[: half - 1]}…{name[-half:]}"


def _heading(difference: Difference, width: int) -> str:
    text = f"{clip(difference.path or '$', width)}: {clip(difference.reason, width)}"
    if not difference.row:
        return text
    link = "" if difference.reason.endswith((" row", " item")) else ", in the row"
    return f'{text}{link} "{row_name(difference)}"'


def kind_counts(grader: GraderResult) -> list[str]:
    """Such as `22 × different URL at $[*].url ("&ref=1" added in each)`, the commonest first."""
    groups = by_kind(grader.differences)
    counts = stated_kinds(grader)
    if not counts and len(groups) < len(grader.differences):
        counts = {kind: len(group) for kind, group in groups.items()}
    return [_kind_count(kind, count, groups.get(kind, [])) for kind, count in counts.items()]


def _kind_count(kind: Kind, count: int, group: list[Difference]) -> str:
    place = "" if kind.path in ("", "$", "$[*]") else f" at {clip(kind.path, _NAME_WIDTH)}"
    text = f"{count:,} × {clip(kind.reason, _NAME_WIDTH)}{place}"
    read = group[:_EDITS_READ] if count > 1 else []
    for edit, times in Counter(filter(None, map(_edit, read))).most_common(1):
        if times == count:
            return f"{text} ({edit} in each)"
        if times > 1 and 2 * times >= len(read):
            return f"{text} ({edit} in {'at least ' if len(read) < count else ''}{times:,})"
    return text


def _edit(difference: Difference) -> str | None:
    """What was done to the expected text, where that is short and leaves some of it."""
    if not (isinstance(difference.expected, str) and isinstance(difference.actual, str)):
        return None
    lost, added = (side.different for side in part(difference.expected, difference.actual))
    if max(len(lost), len(added)) > _EDIT_WIDTH or lost in (added, difference.expected):
        return None
    if lost and added:
        return f"{_quoted(added)} in place of {_quoted(lost)}"
    return f"{_quoted(added)} added" if added else f"{_quoted(lost)} left out"


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _kinds_line(kinds: list[str], limit: int) -> str:
    return "; ".join(kinds[:limit]) + ("; and other kinds" if len(kinds) > limit else "")


def in_brief(grader: GraderResult) -> str:
    """One line on a grader's differences, with the first of the commonest kind."""
    group = next(iter(by_kind(grader.differences).values()))
    first, others = group[0], count_differences(grader) - 1
    if len(group) > 1:
        where = f'in the row "{row_name(first)}"' if first.row else f"at {clip(first.path, 100)}"
        return f"{_kinds_line(kind_counts(grader), 2)}. The first is {where}."
    # A reason that is a whole sentence has given both values already.
    edit = None if first.reason.endswith(".") else _edit(first)
    remarks = (f" ({edit})" if edit else "") + (f" (and {others:,} more)" if others else "")
    return _heading(first, 140) + remarks


def difference_lines(grader: GraderResult, limit: int, width: int) -> Iterator[Line]:
    """The counts by kind, and then `limit` differences, with each kind in turn."""
    total, shown = count_differences(grader), each_kind_in_turn(grader.differences, limit)
    if (kinds := kind_counts(grader)) and total > len(by_kind(shown)):
        yield plain(f"{counted(total, 'difference')}: {_kinds_line(kinds, max(limit, 5))}")
    for difference in shown:
        yield plain(_heading(difference, width))
        if difference.expected is not None or difference.actual is not None:
            labels = "  expected  ", "  actual    "
            yield from zip(labels, value_pair(difference, width), strict=True)
    if hidden := total - len(shown):
        yield plain(f"and {counted(hidden, 'more difference')}")


def plain(text: str) -> Line:
    return text, Parted("")


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(f"{words}{value}" for words, value in lines)
