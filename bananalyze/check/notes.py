"""Signs that a label is wrong. They are for a person to judge, and fail no check."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bananalyze.check.findings import quoted
from bananalyze.grading.json.choices import graded_part
from bananalyze.grading.json.schema import Shape
from bananalyze.types.derived import leaves
from bananalyze.types.example import Example

_STRAY = re.compile(
    r"%(?:20|0[9AD]|40)|%[C-E][0-9A-F]%[89AB][0-9A-F]"  # Percent-encoding.
    r"|&(?:amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|#\d+|#x[0-9a-fA-F]+);"
    r"|\\u[0-9a-fA-F]{4}|=[C-E][0-9A-F]=[89AB][0-9A-F]|=3D"  # Escapes of JSON and of MHTML.
    r"|[ÂÃ][\x80-\xbf]|â€|\ufffd"  # UTF-8 that was read as another encoding.
)
# Percent-encoding belongs in a URL.
_URL = re.compile(r"(?<!\S)\S*?(?:/|www\.)\S*")
_SAYS_NOTHING = re.compile(r"n/?a|none|null|unknown|tb[ad]|not \w+|\W*|.*[:*]", re.IGNORECASE)
_GENERIC_ENDING = re.compile(r" (?:name|number|amount)$")
_LONGEST_VALUE = 120


def label_notes(example: Example, shown: str) -> list[str]:
    """`shown` is the text of the example's first page."""
    notes, shape = [], Shape.of(example.schema_)
    for check in example.evals:
        if check.type == "json_match":
            answers = [graded_part(answer, check) for answer in check.accepted]
            notes += [note for answer in answers for note in _stray_encoding(answer)]
            notes += [note for answer in answers for note in _repeated_rows(answer)]
            nulls = [dict(_nulls(answer, shape, "$")) for answer in answers]
            notes += [
                f"{path}: null is expected, but the page has {quoted(line)}."
                for path, place in nulls[0].items()
                if all(path in others for others in nulls)
                and (line := _labelled(place, shown) or _introduced(place, shown, example.url))
            ]
    return list(dict.fromkeys(notes))


def _stray_encoding(expected: Any) -> Iterator[str]:
    for path, value in leaves(expected, "$"):
        if isinstance(value, str) and (found := _STRAY.search(_URL.sub("", value.strip()))):
            yield f"{path}: {quoted(value)} has stray encoding, {json.dumps(found[0])}."


def _repeated_rows(expected: Any) -> Iterator[str]:
    rows = [repr(row) for row in expected] if isinstance(expected, list) else []
    if repeats := len(rows) - len(set(rows)):
        yield f"$: of {len(rows)} rows, only {len(rows) - repeats} differ. Was a page read twice?"


def _nulls(expected: Any, shape: Shape, path: str) -> Iterator[tuple[str, Shape]]:
    """Among several rows, a label on the page may belong to another row."""
    if isinstance(expected, list) and len(expected) == 1:
        yield from _nulls(expected[0], shape, f"{path}[0]")
    elif isinstance(expected, dict):
        for name in {**shape.fields, **expected}:
            if expected.get(name) in (None, "", []):
                yield f"{path}.{name}", shape.child(name)
            else:
                yield from _nulls(expected[name], shape.child(name), f"{path}.{name}")


def _labelled(place: Shape, shown: str) -> str | None:
    """The field's name and a value, after a colon, in the next cell or on the next line."""
    whole, short = (
        r"[ _-]".join(map(re.escape, words.split()))
        for words in (place.words, _GENERIC_ENDING.sub("", place.words))
    )
    # Menus have lines such as "Company", so a shortened name needs its colon.
    label = rf"(?:(?:{whole}|{short}) *[:：\t]|{whole} *\n)"
    pattern = rf"(?:^|[\t|•·]) *{label}\s*(?P<value>[^\n\t]+)"
    for found in re.finditer(pattern, shown, re.IGNORECASE | re.MULTILINE) if whole else ():
        if _could_be(place, found["value"].strip()):
            return " ".join(found[0].lstrip("|•·").split())
    return None


def _introduced(place: Shape, shown: str, url: str) -> str | None:
    """A heading such as "About Acme" labels a company, if the address bears that name too."""
    if _GENERIC_ENDING.sub("", place.words) not in ("company", "employer", "organization"):
        return None
    headings = re.finditer(r"^About (\w{3,}):? *$", shown, re.IGNORECASE | re.MULTILINE)
    owner = "/".join(url.lower().split("/")[2:4])
    words = re.sub(r"careers?|jobs?|\.\w+(?=/|$)", "", owner)
    return next(
        (found[0] for found in headings if found[1].lower() in re.split(r"\W", words)), None
    )


def _could_be(place: Shape, value: str) -> bool:
    if len(value) > _LONGEST_VALUE or _SAYS_NOTHING.fullmatch(value):
        return False
    if place.kind == "email" or "email" in place.words:
        return "@" in value
    if "url" in (place.kind, place.hint):
        return bool(re.search(r"\w[./]\w", value))
    has_digits = {place.kind, place.hint} & {"phone", "money", "integer", "number", "date"}
    return not has_digits or bool(re.search(r"\d", value))
