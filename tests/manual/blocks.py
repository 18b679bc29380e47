"""Runs a page's code blocks from top to bottom in one folder, as a reader would.

A word after a block's language says how. Renderers do not show it.

    sh                 The commands are run. Those in `_MAY_FAIL` may exit with 1.
    sh serves          The command prints an address, and runs until the next such block.
    sh needs=network   It cannot run offline in a test. `NEEDS` has the reasons that count.
    python file=a.py   The block is saved under that name. This goes for any language.
    python run         The block is run as a script.

No episode may end in `error`.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from bananalyze.cli.main import COMMANDS
from tests.support import ROOT

NEEDS = {"network", "model", "display", "install", "cluster", "hours"}
_SECONDS = 1500
_FAULT = re.compile(r"^(bananalyze: |Error: |Traceback \(most)", re.MULTILINE)
# For these, exit code 1 says only that the agent did badly.
_MAY_FAIL = {"run", "score", "merge", "audit"}
_PRELUDE = f"""set -e
bananalyze() {{
  case $1 in
    {"|".join(sorted(COMMANDS.keys() - _MAY_FAIL))}) command bananalyze "$@" ;;
    *) command bananalyze "$@" || test $? -eq 1 ;;
  esac
}}
"""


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
    for name in ("agents", "docs", "tools", ".venv"):
        (folder / name).symlink_to(ROOT / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "BROWSER": "true", **stand_ins.env}
    with ExitStack() as processes, ExitStack() as server:
        for number, block in enumerate(blocks_of(page)):
            if "needs" in block.marks:
                continue
            text, log = block.text, folder / f".block-{number}.log"
            for made_up, real in stand_ins.replacements.items():
                text = text.replace(made_up, real)
            if name := block.marks.get("file"):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
            elif "run" in block.marks:
                _run([sys.executable, "-c", text], log, env, processes)
            elif "serves" in block.marks:
                server.close()
                _run(["bash", "-c", _PRELUDE + text], log, env, server, serves=True)
            elif block.language == "sh":
                _run(["bash", "-c", _PRELUDE + text], log, env, processes)


def _run(command, log, env, cleanup, serves=False):
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=log.parent,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    cleanup.callback(_stop, process)
    deadline = time.monotonic() + _SECONDS
    while process.poll() is None and not (serves and _has_address(log)):
        assert time.monotonic() < deadline, f"{command[-1]}\nnever ended:\n{log.read_text()}"
        time.sleep(0.05)
    said = log.read_text()
    is_well = process.returncode == (None if serves else 0) and not _FAULT.search(said)
    assert is_well, f"{command[-1]}\nexited with {process.returncode}:\n{said}"
    assert not _has_errors(log.parent), f"{command[-1]}\nhad episodes with errors:\n{said}"


def _has_errors(folder):
    texts = [results.read_text() for results in folder.rglob("results.jsonl")]
    # A run that is still going may have written half of its last line.
    lines = [line for text in texts for line in text.split("\n")[:-1]]
    return any(json.loads(line)["status"] == "error" for line in lines)


def _has_address(log):
    return re.search(r"(127\.0\.0\.1|localhost):\d+", log.read_text())


def _stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGINT)
    process.wait(60)
