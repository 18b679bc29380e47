"""Times one manifest against a `capture` command for each of its pages.

python -m tools.bench_manifest [--pages 100] [--format har]
"""

import argparse
import json
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from tools.measuring import BANANALYZE, measure

MOST_SHARE = 1 / 5
GOAL = "Return the product's name and price."


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


def answer_of(number: int) -> dict[str, str]:
    return {"name": f"Lantern {number}", "price": f"${20 + number}.50"}


@contextmanager
def shop(folder: Path, pages: int) -> Iterator[str]:
    """Detail pages that share a menu, a style sheet and a script. It has no login to save on."""
    folder.mkdir()
    (folder / "shop.css").write_text("".join(f".c{n} {{ margin: {n}px }}\n" for n in range(1000)))
    (folder / "shop.js").write_text("".join(f"function f{n}() {{}}\n" for n in range(1000)))
    menu = "".join(f'<a href="/{number}.html">Lantern {number}</a> ' for number in range(pages))
    for number in range(pages):
        (folder / f"{number}.html").write_text(
            "<!doctype html><html lang=en><link rel=stylesheet href=/shop.css>"
            "<script src=/shop.js></script><nav>{menu}</nav>"
            "<h1>{name}</h1><p class=price>{price}</p>".format(menu=menu, **answer_of(number))
        )
    with _Server(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def capture(name: str, folder: Path, pages: int, commands: Sequence[Sequence[object]]) -> float:
    """Runs the commands in turn, and gives their seconds once the dataset has proved right."""
    seconds = 0.0
    for words in commands:
        done = measure([BANANALYZE, "capture", *words, "--dataset", name], cwd=folder)
        if done.code:
            sys.exit(done.output)
        seconds += done.seconds
    records = json.loads((folder / name / "examples.json").read_text())
    answers = {record["id"]: record["evals"][0]["expected"] for record in records}
    if answers != {f"item-{number}": answer_of(number) for number in range(pages)}:
        sys.exit(f"The {name} stored other answers than the pages show.")
    print(f"{name:9} {seconds:6.1f} s, {seconds / pages:.2f} s a page")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--format", choices=["har", "mhtml"], default="har")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, shop(Path(name, "site"), asked.pages) as origin:
        folder = Path(name)
        urls = {f"item-{number}": f"{origin}/{number}.html" for number in range(asked.pages)}
        (folder / "fields.json").write_text(json.dumps({"name": "h1", "price": ".price"}))
        examples = [{"id": identifier, "url": url} for identifier, url in urls.items()]
        (folder / "shop.json").write_text(json.dumps({"examples": examples}))
        flags = ["--intent", "detail", "--goal", GOAL, "--selectors", "fields.json"]
        flags += ["--format", asked.format]
        together = capture("manifest", folder, asked.pages, [["--manifest", "shop.json", *flags]])
        singles = [[url, "--id", identifier, *flags] for identifier, url in urls.items()]
        apart = capture("commands", folder, asked.pages, singles)
    print(f"The manifest takes {together / apart:.1%} of the time; the limit is {MOST_SHARE:.0%}.")
    return int(together / apart > MOST_SHARE)


if __name__ == "__main__":
    sys.exit(main())
