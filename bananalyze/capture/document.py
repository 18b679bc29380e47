"""Reads a YAML or JSON file that a person wrote, so that no value turns into another.

YAML's own rules read `NO` as false, `007` as 7, `1.10` as 1.1 and `12:30` as 750. Here a bare word
is a number only if that number is spelled the same way, and is otherwise text.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bananalyze.errors import InputError
from bananalyze.files import parse_json, read_text
from bananalyze.types.records import MAX_NESTING, nests_deeper_than

MAX_BYTES = 16 << 20
_MAX_VALUES = 1_000_000
_MAX_CHARACTERS = 4 * MAX_BYTES
_BARE = "bare"
_ORDINARY_TAGS = {_BARE, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map"))}
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d{1,17})?", re.ASCII)
_CUT_SHORT = re.compile(r"[ \t]+#[^\s#]")


@dataclass(frozen=True, slots=True)
class Document:
    value: Any
    lines: dict[int, int]
    """The line of each object in a YAML file, by the object's `id`."""


def read_document(path: Path) -> Document:
    text = read_text(path, max_bytes=MAX_BYTES)
    try:
        if path.suffix.lower() == ".json" or not text.strip():
            return Document(_json_value(text, path), {})
        root = yaml.compose(text, _Loader)
        reader = _Reader(text, path)
        return Document(root and reader.value(root, 0), reader.lines)
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(
            f'{path}{line}: not valid YAML ({cause}). Text that holds ": " or starts with a sign '
            "needs quotes, and lines are indented with spaces."
        ) from None
    except yaml.reader.ReaderError as error:
        line_number = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line_number}: YAML allows no control character.") from None
    except (RecursionError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path}: not valid YAML, or nested too deeply.") from None


def _json_value(text: str, path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if key in seen:
                raise InputError(f'{path}: the key "{key}" is given twice in one object.')
            seen[key] = value
        return seen

    def refuse(word: str) -> None:
        raise InputError(f"{path}: {word} is not a number that JSON allows.")

    if nests_deeper_than(parse_json(text, str(path)), MAX_NESTING):
        raise InputError(f"{path}: nested deeper than the limit of {MAX_NESTING} levels.")
    return json.loads(text, object_pairs_hook=without_repeats, parse_constant=refuse)


class _Loader(yaml.BaseLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        is_bare = kind is yaml.ScalarNode and implicit[0]
        return _BARE if is_bare else super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


class _Reader:
    def __init__(self, text: str, path: Path) -> None:
        self.lines: dict[int, int] = {}
        self._text, self._path = text, path
        self._values = self._characters = 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        # Aliases let a few lines stand for billions of values, or for a cycle.
        self._values += 1
        self._characters += len(node.value)
        if self._values > _MAX_VALUES or self._characters > _MAX_CHARACTERS:
            raise self._error(node, f"the aliases spell out more than {_MAX_VALUES:,} values.")
        if depth > MAX_NESTING:
            raise self._error(node, f"nested deeper than the limit of {MAX_NESTING} levels.")
        if node.tag not in _ORDINARY_TAGS:
            raise self._error(node, "a YAML tag cannot be used here. Put the text in quotes.")
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth)
        return self._bare(node) if node.tag == _BARE else node.value

    def _bare(self, node: yaml.Node) -> Any:
        if _CUT_SHORT.match(self._text, node.end_mark.index):
            raise self._error(
                node,
                'YAML takes the "#" for the start of a comment. Put the value in quotes or, if '
                'it is a comment, put a space after the "#".',
            )
        if _NUMBER.fullmatch(text := node.value) and str(number := json.loads(text)) == text:
            return number
        return _WORDS.get(text, text)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, 'a key must be text. Put text with "{" or "[" in quotes.')
            if key.value in own:
                raise self._error(key, f'the key "{key.value}" is given twice.')
            self._characters += len(key.value)
            value = self.value(item, depth + 1)
            if (key.tag, key.value) != (_BARE, "<<"):
                own[key.value] = value
                continue
            for other in value if isinstance(value, list) else [value]:
                if not isinstance(other, dict):
                    raise self._error(key, '"<<" takes only maps of keys to values.')
                merged = other | merged
        merged |= own
        self.lines[id(merged)] = node.start_mark.line + 1
        return merged

    def _error(self, node: yaml.Node, cause: str) -> InputError:
        return InputError(f"{self._path}, line {node.start_mark.line + 1}: {cause}")
