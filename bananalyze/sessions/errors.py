"""The errors that the server answers with."""

from typing import Any

from pydantic import BaseModel

STATUSES = {
    "BAD_REQUEST": 400,
    "AUTH_INVALID": 401,
    "FORBIDDEN": 403,
    "NOT_FOUND": 404,
    "METHOD_NOT_ALLOWED": 405,
    "CONFLICT": 409,
    "BODY_TOO_LARGE": 413,
    "TOO_MANY_SESSIONS": 429,
    "INTERNAL": 500,
}


class ApiError(Exception):
    def __init__(self, code: str, message: str, *, own_site: str = "") -> None:
        """`own_site` is the site of a session that asked for another."""
        super().__init__(message)
        self.own_site = own_site
        self.code = code
        self.status = STATUSES[code]


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorBody(BaseModel):
    error: ErrorDetail


def documented(**causes: str) -> dict[int | str, dict[str, Any]]:
    """An operation's errors, for OpenAPI. `default` keeps FastAPI from adding a 422 of its own."""
    described = {STATUSES[code]: f"{code}: {cause}" for code, cause in causes.items()}
    answers: list[tuple[int | str, str]] = [*described.items(), ("default", "Any other error.")]
    return {status: {"model": ErrorBody, "description": text} for status, text in answers}
