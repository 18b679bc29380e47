import json
import re
import shlex
import subprocess
import sys
import zipfile

import click
import pytest

from bananalyze.cli.main import cli
from tests.support import ROOT, bananalyze

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
README = (ROOT / "README.md").read_text()


def commands_in(text):
    blocks = "\n".join(re.findall(r"```.*?\n(.*?)```", text, re.S)).replace("\\\n", " ")
    lines = re.findall(r"^bananalyze (.*)", blocks, re.M)
    return [shlex.split(re.split(r" [&|>] | &$", line)[0], comments=True) for line in lines]


def test_the_readmes_agent_passes_blind_from_a_built_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    source = re.search(r"```python.*?\n(.*?)```", README, re.S)[1]
    assert source in (ROOT / "agents/quickstart.py").read_text()
    check = f"import bananalyze, bananalyzer\nassert {str(site)!r} in bananalyze.__file__\n"
    (tmp_path / "agent.py").write_text(source + check)
    flags = commands_in(README)[0][1:]
    assert "--blind" in flags
    done = bananalyze(
        "agent.py", *flags, "--out", "run", cwd=tmp_path, env={"PYTHONPATH": str(site)}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads((tmp_path / "run/run.json").read_text())["planned"] == 8


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_use_real_flags(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    context = click.Context(cli)
    for words in commands_in(text):
        command = cli.get_command(context, words[0]) or cli.get_command(context, "run")
        if isinstance(command, click.Group):
            command = command.get_command(context, words[1])
        known = {flag for item in command.params for flag in item.opts + item.secondary_opts}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= {*known, "--help"}, words


def test_the_harness_examples_run(tmp_path):
    blocks = re.findall(r"```python.*?\n(.*?)```", (ROOT / "docs/harness.md").read_text(), re.S)
    for block, printed in zip(blocks, ("failed 0.", "failed"), strict=False):
        done = subprocess.run(
            [sys.executable, "-c", block], cwd=tmp_path, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "") and printed in done.stdout
    assert json.loads((tmp_path / "runs/mine/run.json").read_text())["planned"] == 2
