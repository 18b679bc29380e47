"""Names the row that a difference is in, by the field that tells it best from the others."""

import re
from collections import defaultdict
from statistics import fmean
from typing import Any

from bananalyze.grading.json.paths import Path

_ROWS_SAMPLED = 200
# A name is never cut, since half a secret would not be recognised and hidden.
_LONGEST_NAME = 300
_EASY_TO_READ = 80
_NAME = re.compile(r"(?:name|title|headline|heading|label|key|term|subject|question)$", re.I)
_IDENTIFIER = re.compile(r"(?:^|[_ -])(?:id|sku|code|number|isbn|symbol)$", re.I)


class RowNames:
    """Ranks the fields of each list once."""

    def __init__(self) -> None:
        self._ranked: dict[int, list[str | int]] = {}

    def telling_fields(self, rows: list[Any]) -> list[str | int]:
        """The best first. A row that is a list has its positions for fields."""
        if id(rows) not in self._ranked:
            sample = rows[:_ROWS_SAMPLED]
            columns: defaultdict[str | int, list[Any]] = defaultdict(list)
            for row in sample:
                for field, value in _short_values(row).items():
                    columns[field].append(value)
            merits = {
                field: _merit(field, values, len(sample)) for field, values in columns.items()
            }
            self._ranked[id(rows)] = sorted(merits, key=merits.__getitem__, reverse=True)[:5]
        return self._ranked[id(rows)]

    def at(self, answer: Any, path: Path) -> str | None:
        """The names of the rows that the path leads through, from the outermost."""
        names = []
        for depth, step in enumerate(path):
            rows, answer = answer, value_at(answer, (step,))
            if isinstance(step, int) and (values := _short_values(answer)):
                # The value that differs is shown anyway, so another one says more.
                fields = (f for f in self.telling_fields(rows) if (f,) != path[depth + 1 :])
                names += [_name(field, values[field]) for field in fields if field in values][:1]
        return " › ".join(names) or None


def value_at(answer: Any, path: Path) -> Any:
    """None where the path leads nowhere."""
    for step in path:
        if isinstance(answer, list) and isinstance(step, int) and step < len(answer):
            answer = answer[step]
        else:
            answer = answer.get(step) if isinstance(answer, dict) else None
    return answer


def _name(field: str | int, value: Any) -> str:
    """A bare figure would pass for the row's position."""
    return f"{field} {value}" if isinstance(field, str) and str(value).isdigit() else str(value)


def _short_values(row: Any) -> dict[Any, Any]:
    if not isinstance(row, dict | list):
        return {}
    return {
        field: value
        for field, value in (row.items() if isinstance(row, dict) else enumerate(row[:5]))
        if type(value) in (str, int, float) and len(str(value)) <= _LONGEST_NAME
    }


def _merit(field: str | int, values: list[Any], rows: int) -> float:
    """Mostly the share of rows that it tells apart. Words beat figures, addresses and prose."""
    texts = list(map(str, values))
    return (
        len(set(texts)) / rows
        + 0.4 * bool(_NAME.search(str(field)))
        + 0.2 * bool(_IDENTIFIER.search(str(field)))
        + 0.3 * fmean(2 * sum(map(str.isalpha, text)) > len(text) for text in texts)
        - 0.25 * fmean("://" in text or text.startswith("/") for text in texts)
        - 0.35 * fmean(len(text) > _EASY_TO_READ and "://" not in text for text in texts)
    )
