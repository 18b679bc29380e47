"""Small datasets for the review page, and a client that speaks as that page does."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from tests.serving import Server

SHOP = "https://shop.test"


def example(name, expected, **more):
    return {
        "id": name,
        "url": f"{SHOP}/{name}",
        "type": "listing_detail" if isinstance(expected, list) else "detail",
        "source": "html",
        "goal": "Extract the products.",
        "tags": ["unreviewed"],
        "evals": [{"type": "json_match", "expected": expected}],
        **more,
    }


def har(responses):
    """A recording of these media types and bodies, by URL."""
    entries = [
        {
            "request": {"method": "GET", "url": url, "headers": []},
            "response": {
                "status": 200,
                "headers": [{"name": "Content-Type", "value": f"{kind}; charset=utf-8"}],
                "content": {"mimeType": kind, "text": body},
            },
        }
        for url, (kind, body) in responses.items()
    ]
    return json.dumps({"log": {"version": "1.2", "entries": entries}})


def mhtml(url, markup):
    return (
        f"From: <Saved by Blink>\r\nSnapshot-Content-Location: {url}\r\nMIME-Version: 1.0\r\n"
        'Content-Type: multipart/related; type="text/html"; boundary="edge"\r\n\r\n--edge\r\n'
        f"Content-Type: text/html; charset=utf-8\r\nContent-Location: {url}\r\n\r\n"
        f"{markup}\r\n--edge--\r\n"
    )


@dataclass
class Reviewing:
    server: Server
    folder: Path

    def __post_init__(self):
        self.url, self.api = self.server.url, self.server.client()
        self.token = re.search('review-token" content="(.+?)"', self.api.get("/review").text)[1]
        self.api.headers.update({"X-Review-Token": self.token, "Origin": self.url})
        self.index = self.folder / "examples.json"

    def store(self, *records, **snapshots):
        self.index.write_text(json.dumps(records))
        for record in (record for record in records if record["id"] in snapshots):
            home = self.folder / "snapshots" / record["id"]
            home.mkdir(parents=True, exist_ok=True)
            (home / f"index.{record['source']}").write_bytes(snapshots[record["id"]].encode())

    def stored(self):
        return json.loads(self.index.read_text("utf-8"))

    def get(self, what, name, **query):
        answer = self.api.get(f"/review/api/{what}", params={"id": name, **query})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def request(self, name, action, **more):
        return {
            "id": name,
            "version": self.get("example", name)["version"],
            "action": action,
            **more,
        }

    def edit(self, name, action, **more):
        return self.api.post("/review/api/edit", json=self.request(name, action, **more))

    def undo(self, edited):
        return self.api.post("/review/api/undo", json={"change": edited.json()["change"]})
