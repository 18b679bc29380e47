"""CSV with a row for each episode, in which no cell can be taken for a formula."""

import codecs
import csv
import json
import unicodedata
from pathlib import Path

from bananalyze.errors import printable
from bananalyze.files import open_atomic
from bananalyze.report.explained import explained_results
from bananalyze.report.stats.tally import is_judged
from bananalyze.report.text import wording
from bananalyze.report.text.failures import short_reason
from bananalyze.storage.folder import RunFolder
from bananalyze.types.result import Result

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest into the next row.
_CELL = 16_000
_COLUMNS = (
    *("id", "attempt", "status", "score", "intent", "category", "subcategory", "tags", "site"),
    *("url", "reason", "judged", "saw_answer", "archive_suspect", "reproducible", "misses"),
    *("duration_ms", "input_tokens", "output_tokens", "cost", "dataset", "agent"),
    *("tries", "answer"),
)


def write_csv(run: RunFolder, path: Path) -> None:
    names = {"dataset": run.manifest.dataset.name, "agent": wording.agent_label(run.manifest)}
    with open_atomic(path) as stream:
        # Without the mark, Excel reads UTF-8 as the local code page.
        stream.write(codecs.BOM_UTF8)
        writer = csv.writer(codecs.getwriter("utf-8")(stream), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_COLUMNS)
        for result in explained_results(run):
            values = {**dict(result), **dict(result.usage), **names, **_derived(result)}
            writer.writerow(_cell(values[column]) for column in _COLUMNS)


def _derived(result: Result) -> dict[str, object]:
    return {
        "tags": " ".join(result.tags),
        "reason": short_reason(result),
        "judged": is_judged(result),
        "misses": len(result.misses),
        "answer": json.dumps(result.answer, ensure_ascii=False),
    }


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = wording.clip(printable(value).replace("\n", "\\n").replace("\t", "\\t"), _CELL)
    # Where Excel's separator is ";", it ignores these quotes and starts a cell after each one.
    return ";".join(map(_defused, text.split(";")))


def _defused(text: str) -> str:
    start = text.lstrip(' "\u00a0\u3000\ufeff')[:1]
    return f"'{text}" if unicodedata.normalize("NFKC", start) in ("=", "+", "-", "@") else text
