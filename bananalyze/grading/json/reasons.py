"""Says where a difference is, and what it is, in words."""

import json
import re
from itertools import zip_longest
from typing import Any

from bananalyze.grading.json.differ import Mismatch
from bananalyze.grading.json.paths import Path
from bananalyze.grading.json.schema import shortened
from bananalyze.grading.values import date, email, money, number, phone, text, url
from bananalyze.grading.values.base import Setting
from bananalyze.grading.values.page import PageConventions

_PLAIN_NAME = re.compile(r"[^\W\d]\w*")


def spell_path(path: Path) -> str:
    steps = (shortened(step) if isinstance(step, str) else step for step in path)
    return "$" + "".join(
        f".{step}"
        if isinstance(step, str) and _PLAIN_NAME.fullmatch(step)
        else f"[{json.dumps(step, ensure_ascii=False)}]"
        for step in steps
    )


def reason_for(mismatch: Mismatch, page: PageConventions) -> str:
    expected, actual = mismatch.expected, mismatch.actual
    if mismatch.cause != "value":
        is_row = len(mismatch.path) == 1 or isinstance(expected or actual, dict)
        return mismatch.cause.replace("item", "row") if is_row else mismatch.cause
    if actual is None:
        return "missing value"
    if expected is None:
        return "a value where none is expected"
    if isinstance(expected, dict | list) or isinstance(actual, dict | list):
        return f"{_form(actual)} where {_form(expected)} is expected"
    if not isinstance(expected, str):
        return "different boolean" if isinstance(expected, bool) else "different number"
    setting = mismatch.shape.setting(page, is_expected=True)
    return _text_reason(text.fold(expected), text.fold(str(actual)), setting)


def _form(value: Any) -> str:
    if isinstance(value, dict):
        return "an object"
    return "a list" if isinstance(value, list) else "a single value"


def _text_reason(expected: str, actual: str, setting: Setting) -> str:
    if email.keys(expected):
        return "different e-mail address"
    if url.is_url(expected, setting):
        return "different URL"
    if len(expected) > text.PROSE_LETTERS:
        words = zip_longest(text.tokens(expected), text.tokens(actual), fillvalue="")
        if first := next((pair for pair in words if pair[0] != pair[1]), None):
            wanted, found = (f'"{word[:40]}"' if word else "the end" for word in first)
            return f"different text: {found} in place of {wanted}"
    elif "phone" in (setting.kind, setting.hint) and phone.keys(expected, setting):
        return "different phone number"
    elif setting.kind != "string":
        for name, reader in (("number", number), ("amount or currency", money), ("date", date)):
            if reader.keys(expected, setting):
                return f"different {name}"
    return "different text"
