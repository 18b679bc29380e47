"""Reads the cookies and local storage that Playwright saves."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, FiniteFloat, ValidationError

from bananalyze.errors import InputError, first_problem
from bananalyze.files import read_json


class _Entry(BaseModel):
    name: str
    value: str


class _Cookie(_Entry, extra="allow"):
    domain: str
    path: str = "/"
    expires: FiniteFloat = -1


class _Origin(BaseModel):
    origin: str
    localStorage: list[_Entry] = []


class _Storage(BaseModel, extra="forbid"):
    cookies: list[_Cookie] = []
    origins: list[_Origin] = []


def load_storage(path: Path) -> dict[str, Any]:
    try:
        return _Storage.model_validate(read_json(path)).model_dump()
    except ValidationError as error:
        problem = first_problem(error)
        raise InputError(f"{path}: not a storage state as Playwright saves it. {problem}") from None
