"""Runs a page's code blocks from top to bottom in one folder, as a reader would.

A word after a block's language says how. Renderers do not show it.

    sh                 The commands are run. Exit code 1, for failed examples, is allowed.
    sh serves          The last command prints an address and goes on running, to the page's end.
    sh needs=network   It cannot run offline in a test. `NEEDS` has the reasons that count.
    python file=a.py   The block is saved under that name. This goes for any language.
    python run         The block is run as a script.
"""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support import ROOT

NEEDS = {"network", "model", "display", "install", "cluster", "hours"}
_SECONDS = 1500
_FAULT = re.compile(r"^(bananalyze: |Error: |Traceback \(most)", re.MULTILINE)
_PRELUDE = 'set -e\nbananalyze() { command bananalyze "$@" || test $? -eq 1; }\n'


@dataclass
class Block:
    language: str
    marks: dict[str, str]
    text: str


def blocks_of(page):
    fences = re.findall(r"^( *)```(\w*)(.*?)\n(.*?)^\1```", page.read_text(), re.M | re.S)
    return [
        Block(
            language,
            dict(word.partition("=")[::2] for word in marks.split()),
            re.sub(f"(?m)^{indent}", "", text),
        )
        for indent, language, marks, text in fences
    ]


def run_page(page, folder, stand_ins):
    """`stand_ins` maps the addresses that the manual makes up to servers on loopback."""
    for name in ("agents", "docs", "tools", ".venv"):
        (folder / name).symlink_to(ROOT / name)
    with ExitStack() as servers:
        for number, block in enumerate(blocks_of(page)):
            text = block.text
            for made_up, address in stand_ins.items():
                text = text.replace(made_up, address)
            if name := block.marks.get("file"):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
            elif "run" in block.marks:
                _run([sys.executable, "-c", text], folder, number, servers)
            elif block.language == "sh" and "needs" not in block.marks:
                command = ["bash", "-c", _PRELUDE + text]
                _run(command, folder, number, servers, serves="serves" in block.marks)


def _run(command, folder, number, servers, serves=False):
    log = folder / f".block-{number}.log"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**os.environ, "PATH": path, "BROWSER": "true"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    servers.callback(_stop, process)
    deadline = time.monotonic() + _SECONDS
    while process.poll() is None and not (serves and _has_address(log)):
        assert time.monotonic() < deadline, f"{command[-1]}\nnever ended:\n{log.read_text()}"
        time.sleep(0.05)
    said = log.read_text()
    is_well = process.returncode == (None if serves else 0) and not _FAULT.search(said)
    assert is_well, f"{command[-1]}\nexited with {process.returncode}:\n{said}"


def _has_address(log):
    return re.search(r"(127\.0\.0\.1|localhost):\d+", log.read_text())


def _stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGINT)
    process.wait(60)
