"""The entry point: finds the command, and turns bad input into one message and exit code 2."""

import os
import signal
import sys
from importlib import import_module

import click

from bananalyze.errors import NEEDS_WSL, HarnessError, InputError, printable
from bananalyze.loopback import bypass_proxy_for_loopback
from bananalyze.version import VERSION

# Summaries stand here so that `--help` imports no command.
COMMANDS = {
    "run": "Run an agent on examples (the default command).",
    "list": "List examples.",
    "download": "Fetch a set of examples on real pages.",
    "open": "Browse an example's replay by hand.",
    "view": "Open a run's report, or follow a run that is going.",
    "compare": "Say what changed between two runs, and whether it is real.",
    "trend": "Show runs and audits over time.",
    "score": "Score a saved run or answers made elsewhere.",
    "merge": "Join the shards of a run.",
    "capture": "Record a page or site as a new example, or many from a manifest.",
    "add": "Add an existing MHTML or HAR file as an example.",
    "draft": "Take expected answers from an agent's run, to be reviewed.",
    "remove": "Remove examples and their snapshots from a dataset.",
    "rename": "Give an example another id.",
    "check": "Verify that a dataset's examples can be passed.",
    "repair": "Add what a run missed to its snapshots, from the live site.",
    "proxy": "Record or replay the traffic of any HTTP client.",
    "generate": "Make a fresh synthetic dataset from a seed.",
    "export": "Write a dataset as a Hugging Face repository.",
    "push": "Upload a dataset to the Hugging Face Hub.",
    "import": "Convert another benchmark's tasks.",
    "serve": "Serve the interactive sites, the session API and examples to review.",
    "audit": "Check transcripts against conduct rules.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"bananalyze.cli.{module}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*COMMANDS, "-h", "--help", "--version"):
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="AGENT [RUN OPTIONS] | COMMAND [ARGS]...",
)
@click.version_option(VERSION, prog_name="bananalyze")
def cli() -> None:
    """An offline benchmark for web agents.

    \b
      bananalyze agent.py --intent detail     run an agent on the bundled examples
      bananalyze run --help                   filters and other options of a run
    """


def main() -> None:
    if sys.platform == "win32":
        click.echo(NEEDS_WSL, err=True)
        sys.exit(2)
    # A script's background job starts with SIGINT ignored, and `kill -INT` should still stop it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    bypass_proxy_for_loopback()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(cli.main(prog_name="bananalyze", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has gone; keep Python from complaining as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except InputError as error:
        _fail(str(error), 2)
    except HarnessError as error:
        _fail(str(error), 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)


def _fail(message: str, code: int) -> None:
    from bananalyze.redaction.secrets import Secrets

    click.echo(f"bananalyze: {printable(Secrets().hide(message))}", err=True)
    sys.exit(code)
