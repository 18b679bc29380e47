"""The site that the manual calls https://shop.example. Only its orders need a login."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

PASSWORD = "Tr0ub4dor-and-3"
SESSION = "s3ss10nZk3q9Xw2Lm7R"

_PRODUCTS = {
    "kettle": ("Copper Kettle", "$42.00"),
    "toaster": ("Steel Toaster", "$35.50"),
    "lantern": ("Storm Lantern", "$18.00"),
    "desk-lamp": ("Desk Lamp", "$27.25"),
    "floor-lamp": ("Floor Lamp", "$64.00"),
}


def _links(*products):
    return "".join(
        f'<li><a class=product href="/products/{one}">{_PRODUCTS[one][0]}</a>' for one in products
    )


_PUBLIC = {
    "/": "<h1>The Shop</h1><a href=/lamps>Lamps</a> <a href=/contact>Contact</a>",
    "/contact": "<h1>Contact</h1><p class=phone>555-0142</p>",
    "/lamps": f"""<h1>Lamps</h1><ul>{_links("lantern", "desk-lamp")}</ul>
        <a class=next href="/lamps?page=2">Next</a>""",
    "/lamps?page=2": f"<h1>Lamps</h1><ul>{_links('floor-lamp')}</ul>",
    "/settings": """<h1>Settings</h1>
        <button onclick="document.body.classList.add('dark')">Dark theme</button>""",
    "/login": """<h1>Sign in</h1><form method=post action=/login><input id=username name=username>
        <input id=password name=password type=password><button type=submit>Go</button></form>""",
    **{
        f"/products/{one}": f"<h1>{name}</h1><p class=price>{price}</p><a href=/lamps>Lamps</a>"
        for one, (name, price) in _PRODUCTS.items()
    },
}
_PRIVATE = {"/orders": "<h1>Your orders</h1><ul><li class=order>A-7731<li class=order>A-7740</ul>"}


class _Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path in _PUBLIC:
            self._send(200, _PUBLIC[self.path])
        elif self.path not in _PRIVATE:
            self._send(404, "<h1>Not found</h1>")
        elif SESSION in self.headers.get("Cookie", ""):
            self._send(200, _PRIVATE[self.path])
        else:
            self._send(302, "", {"Location": "/login"})

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if form.get("password") == [PASSWORD]:
            self._send(303, "", {"Location": "/orders", "Set-Cookie": f"sid={SESSION}; HttpOnly"})
        else:
            self._send(401, _PUBLIC["/login"])

    def _send(self, status, content, headers=None):
        body = f"<!doctype html><html lang=en><body>{content}</body></html>".encode()
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))}
        self.send_response(status)
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def shop():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Shop) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
