"""The one way out of an interactive episode's browser: to its own session's pages."""

import threading
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from bananalyze.archives.archive import Exchange
from bananalyze.errors import HarnessError
from bananalyze.proxy.server import Client, ProxyServer, decode_headers
from bananalyze.replay.request import Request

_SECONDS = 60
_NOT_FORWARDED = ("connection", "content-length", "cookie", "expect", "transfer-encoding")
_REFUSAL = b"Only this task's site can be reached."


def ask(request: Request) -> Exchange:
    """Straight to the server, whatever proxy the environment names, and following no redirect."""
    url = urlsplit(request.url)
    connection = HTTPConnection(url.netloc, timeout=_SECONDS)
    headers = {name: value.encode(errors="replace") for name, value in request.headers}
    try:
        target = f"{url.path}?{url.query}" if url.query else url.path
        connection.request(request.method, target, request.body or None, headers)
        answer = connection.getresponse()
        pairs = ((name.encode(), value.encode("latin-1")) for name, value in answer.getheaders())
        return request.answered(answer.status, decode_headers(pairs), answer.read())
    except (OSError, HTTPException) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise HarnessError(f"The server at http://{url.netloc} did not answer: {cause}.") from None
    finally:
        connection.close()


class SiteGate:
    """A proxy that adds the session's cookie, so that any context behind it is signed in.

    It keeps the API out of reach too: there an agent could rehearse in sessions of its own.
    """

    def __init__(self, origin: str, cookie: str) -> None:
        self.fault: str | None = None
        self.served: list[Request] = []
        """The pages and forms that the site took, in the order in which it took them."""
        self._one_at_a_time = threading.Lock()
        self._pages = f"{origin}/ui/"
        self._prefixes = (self._pages, f"{origin}/static/sites/")
        self._cookie = cookie
        self._in_flight = 0
        self._progress = threading.Condition()
        self._server = ProxyServer(self._pass_on, self._note_fault)
        self.url = self._server.url

    def wait_until_idle(self) -> None:
        with self._progress:
            self._progress.wait_for(lambda: not self._in_flight, _SECONDS)

    def close(self) -> None:
        self._server.close()

    def _pass_on(self, request: Request, client: Client) -> None:
        response = request.answered(403, (("content-type", "text/plain"),), _REFUSAL)
        if request.url.startswith(self._prefixes) and request.url.isascii():
            self._count(+1)
            try:
                response = self._forward(request)
            finally:
                self._count(-1)
        client.send(response, request.method)

    def _forward(self, request: Request) -> Exchange:
        kept = [(name, value) for name, value in request.headers if name not in _NOT_FORWARDED]
        headers = (*kept, ("cookie", self._cookie))
        try:
            with self._one_at_a_time:
                response = ask(Request(request.url, request.method, headers, request.body))
                if request.url.startswith(self._pages) and response.status in (200, 303):
                    self.served.append(request)
        except HarnessError as error:
            self._note_fault(error)
            return request.answered(502)
        if response.status >= 500:
            self._note_fault(
                HarnessError(f"The site answered {request.url} with {response.status}.")
            )
        return response

    def _count(self, step: int) -> None:
        with self._progress:
            self._in_flight += step
            self._progress.notify_all()

    def _note_fault(self, error: Exception) -> None:
        self.fault = self.fault or str(error)
