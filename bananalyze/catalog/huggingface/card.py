"""The dataset card: configs for the `datasets` library, then what the dataset holds."""

import re
from collections import Counter
from collections.abc import Iterable

import yaml

from bananalyze.catalog.huggingface import layout
from bananalyze.errors import printable
from bananalyze.types.example import Example

_MOST_ROWS = 50
_UNSTATED = "not stated"
_HUB_LICENCE = re.compile(
    r"mit|isc|unlicense|apache-2\.0|bsd-[23]-clause|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|odbl|odc-by"
)
_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K"}

_BODY = """\
# {title}

{count} examples for web agents, in the format of bananalyze. {snapshots} of them have a snapshot \
that replays offline; the archives take {megabytes:.1f} MB unpacked.

```python
from datasets import load_dataset

examples = load_dataset("{name}", split="test")
```

To run an agent on it: `bananalyze agent.py --dataset {dataset}`

## Columns

The `default` config has every example, and each intent has a config of its own.

| Column | Holds |
|---|---|
| `id`, `url`, `goal` | The example's name, its first page, and what the agent is asked |
| `intent`, `source`, `category`, `subcategory`, `tags` | What examples are filtered by |
| `schema`, `evals` | The answer's fields, and how it is graded. Both are JSON as text |
| `archive_sha256` | The checksum of the snapshot, or null |
| `licence` | The example's licence, or null |
| `extra` | Every other field, as JSON text |

Where there are snapshots, the `snapshots` config has a row for each: `id`, `archive_sha256`, \
`path`, `archive` (its bytes) and `companions` (files beside it that it needs).
{bodies}
## Statistics

{statistics}
## Licence and credit

Recorded pages of real sites remain their owners' work.

{licences}"""
_SHARED_BODIES = """
Files that several archives need are in the `bodies` config, as `path` and `content`. The `bodies` \
column of a snapshot lists the Parquet files that hold those which it needs.
"""


def card_text(
    examples: list[Example], name: str | None, snapshots: int, size: int, has_bodies: bool
) -> str:
    credits = [str(item.metadata["credit"]) for item in examples if "credit" in item.metadata]
    statistics: dict[str, list[str]] = {
        "Intent": [item.type for item in examples],
        "Source": [item.source for item in examples],
        "Category": [item.category for item in examples if item.category],
        "Tag": [tag for item in examples for tag in set(item.tags)],
    }
    terms = {"Licence": [item.licence or _UNSTATED for item in examples], "Credit": credits}
    body = _BODY.format(
        title=_escaped(name or "Web agent examples"),
        count=len(examples),
        snapshots=snapshots,
        megabytes=size / 1e6,
        name=name or "path/to/this/folder",
        dataset=f"hf://{name}" if name else "path/to/this/folder",
        bodies=_SHARED_BODIES if has_bodies else "",
        statistics=_tables(statistics),
        licences=_tables(terms),
    )
    front_matter = yaml.safe_dump(_front_matter(examples, snapshots, has_bodies), sort_keys=False)
    return f"---\n{front_matter}---\n\n{body}"


def _front_matter(examples: list[Example], snapshots: int, has_bodies: bool) -> dict[str, object]:
    files = {"default": layout.ALL_EXAMPLES}
    files |= {intent: layout.intent_file(intent) for intent in sorted({e.type for e in examples})}
    if snapshots:
        files["snapshots"] = layout.SNAPSHOTS
    if has_bodies:
        files["bodies"] = layout.BODIES
    licences = sorted({_hub_licence(example.licence) for example in examples})
    size = next((name for limit, name in _SIZES.items() if len(examples) < limit), "100K<n<1M")
    return {
        "license": licences[0] if len(licences) == 1 else licences,
        "tags": ["bananalyze", "web-agents", "benchmark"],
        "size_categories": [size],
        "configs": [
            {"config_name": config, "data_files": [{"split": "test", "path": path}]}
            for config, path in files.items()
        ],
    }


def _hub_licence(licence: str | None) -> str:
    """The Hub refuses a card whose licence is not on its list."""
    if not licence:
        return "unknown"
    name = "-".join(licence.lower().split())
    return name if _HUB_LICENCE.fullmatch(name) else "other"


def _tables(columns: dict[str, list[str]]) -> str:
    return "\n".join(_table(heading, values) for heading, values in columns.items() if values)


def _table(heading: str, values: Iterable[str]) -> str:
    counts = sorted(Counter(values).items(), key=lambda item: (-item[1], item[0]))
    rows = [f"| {_escaped(value)} | {count} |" for value, count in counts]
    if heading in ("Category", "Tag") and len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [f"| {len(rows) - _MOST_ROWS} more | |"]
    return "\n".join([f"| {heading} | Examples |", "|---|--:|", *rows, ""])


def _escaped(text: str) -> str:
    line = printable(" ".join(text.split()))
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", line)
