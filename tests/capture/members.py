"""A shop for members, whose login can end in each of the ways that sites have."""

import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSWORD = "Tr0ub4dor-and-3"
SIGN_IN = f"""
async def record(page):
    await page.fill("[type=password]", "{PASSWORD}")
    await page.click("button")
"""

_FORM = "<h1>Sign in</h1><form method=post action=/login><input type=password name=word><button>"
_WALLS = {
    "redirect": ("", 302, {"Location": "/login"}),
    "form": (_FORM, 200, {}),
    "link": ("<h1>Please</h1><a href='/login?next=here'>come in</a>", 200, {}),
    "status": ("<h1>Members only</h1>", 403, {}),
    "data": ("<h1>Loading</h1><script>fetch('/api')</script>", 200, {}),
}


class Members(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.sessions, self.served = [], []
        self.ticket = "Zk3q9Xw2Lm7Rt5Yb8Nc4"
        self.is_open = True
        self.wall = "redirect"
        self.held = threading.Event()

    def handle_error(self, *_):
        pass  # A held page's reader may be gone.


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        session = self.headers.get("Cookie", "").removeprefix("sid=")
        if self.path == "/login":
            return self._send(_FORM)
        if self.path == "/api":
            return self._send("", 401)
        if self.path in ("/missing", "/favicon.ico"):
            return self._send("<h1>Not found</h1>", 404)
        if self.path == "/public":
            return self._send(f"<h1>{'Member' if session else 'Guest'}</h1><a href=/login>In</a>")
        if not (site.is_open and session in site.sessions):
            return self._send(*_WALLS[site.wall])
        if self.path == "/home":
            # The page keeps a token under a name that gives nothing away.
            data = json.dumps({"access_token": site.ticket})
            return self._send(f"<h1>Home</h1><script>localStorage.t = {data}.access_token</script>")
        if self.path == "/held":
            site.held.wait(120)
        site.served.append(self.path)
        site.is_open = self.path != "/item/0"  # The login ends with this page.
        number = self.path.rpartition("/")[2]
        return self._send(
            f"<h1>Lamp {number}</h1><p class=price>${number}.50</p><a href=../maker>Maker</a>"
            f"<p data-a={session} data-b={site.ticket}>{PASSWORD}</p>"
            "<form><input type=password name=word><input name=nick><button>Change</button></form>"
        )

    def do_POST(self):
        if PASSWORD not in self.rfile.read(int(self.headers["Content-Length"])).decode():
            return self._send(_FORM)
        self.server.sessions.append(session := secrets.token_hex(12))
        self.server.is_open = True
        return self._send("", 303, {"Location": "/home", "Set-Cookie": f"sid={session}; HttpOnly"})

    def _send(self, text, status=200, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def members():
    with Members() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.held.set()
            server.shutdown()
