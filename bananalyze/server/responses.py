"""Answers in JSON, and one shape for every error, the framework's own too."""

from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from bananalyze.files import dump_json
from bananalyze.server.error_page import error_page, wants_page
from bananalyze.sessions.errors import STATUSES, ApiError

_CODES = {status: code for code, status in STATUSES.items()}
_HEADERS = {
    "AUTH_INVALID": {"WWW-Authenticate": "Bearer"},
    "TOO_MANY_SESSIONS": {"Retry-After": "60"},
}


def json_response(
    value: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    # FastAPI's encoder refuses the lone surrogates that text from real pages can hold.
    return Response(dump_json(value), status, headers, "application/json")


def error_response(error: ApiError, headers: Mapping[str, str] | None = None) -> Response:
    body = {"error": {"code": error.code, "message": str(error)}}
    return json_response(body, error.status, _headers_of(error, headers))


def answer_error(
    request: Request, error: ApiError, headers: Mapping[str, str] | None = None
) -> Response:
    """A page for a person's browser, and JSON for the API and every other client."""
    if not wants_page(request):
        return error_response(error, headers)
    return Response(
        error_page(request, error), error.status, _headers_of(error, headers), "text/html"
    )


def _headers_of(error: ApiError, more: Mapping[str, str] | None) -> dict[str, str]:
    return {**_HEADERS.get(error.code, {}), **(more or {})}


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(ApiError)
    async def ours(request: Request, error: ApiError) -> Response:
        return answer_error(request, error)

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        code = _CODES.get(error.status_code, "BAD_REQUEST")
        return answer_error(request, ApiError(code, f"{error.detail.rstrip('.')}."), error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return answer_error(
            request, ApiError("BAD_REQUEST", f'"{first["loc"][-1]}": {first["msg"]}.')
        )

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> Response:
        return answer_error(request, ApiError("INTERNAL", "The server failed. Its log says how."))
