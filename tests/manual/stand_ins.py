"""What a reader of the manual brings: a site, a login, a model and an account on the Hub."""

import json
import socket
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from bananalyze.files import user_folder
from tests.catalog.huggingface.stand_in_hub import TOKEN, StandInHub
from tests.llm.scripted import say, scripted_endpoint
from tests.manual.shop import PASSWORD, SESSION, shop


@dataclass
class StandIns:
    replacements: dict[str, str] = field(default_factory=dict)
    """Text in a block, and what takes its place. They are applied in order."""
    env: dict[str, str] = field(default_factory=dict)


@contextmanager
def stand_ins(folder):
    with scripted_endpoint() as model, shop() as shop_url, ExitStack() as cleanup:
        model.otherwise = say('{"name": "A guess"}')
        cleanup.callback((hub := StandInHub()).stop)
        # A reader makes this file by signing in at a window.
        cookie = {"name": "sid", "value": SESSION, "domain": "127.0.0.1", "path": "/"}
        (folder / "login.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
        # The manual's own ports may be in use on a developer's machine.
        server_port, proxy_port = _free_ports(2)
        replacements = {
            "https://shop.example": shop_url,
            "http://127.0.0.1:8080/v1": model.url,
            "--proxy http://127.0.0.1:8080": f"--proxy http://127.0.0.1:{proxy_port}",
            "--port 8080": f"--port {proxy_port}",
            "--port 8000": f"--port {server_port}",
            "bananalyze serve ": f"bananalyze serve --port {server_port} ",
            "http://127.0.0.1:8000/": f"http://127.0.0.1:{server_port}/",
            "~/.cache/bananalyze": str(user_folder()),
        }
        env = {
            "SHOP_PASSWORD": PASSWORD,
            "HF_ENDPOINT": hub.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(folder / ".huggingface"),
            "HF_HUB_DISABLE_XET": "1",
        }
        yield StandIns(replacements, env)


def _free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]
