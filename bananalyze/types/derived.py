"""Which values of an answer an example's `derived` names."""

import re
from collections.abc import Iterable, Iterator
from typing import Any


def is_derived(path: str, derived: Iterable[str]) -> bool:
    """A name covers its field at any depth, and all inside it. `$` covers the whole answer."""
    steps = f".{field_path(path)}."
    return any(not name or f".{name}." in steps for name in map(field_path, derived))


def field_path(path: str) -> str:
    """`$.offers[2].price` as `offers.price`."""
    return re.sub(r"^\$|\[[\d*]*\]", "", path).strip(".")


def leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, f"{path}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield path, value
