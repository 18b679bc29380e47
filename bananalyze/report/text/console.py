"""Prints untrusted text and tables. Nothing printed here is read as markup or as an escape."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from bananalyze.errors import printable
from bananalyze.report.text.differences import Parted
from bananalyze.report.text.tables import Table

_GAP = 2


def make_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        # A log has no width, and a table that is folded to 80 columns cannot be searched.
        console.width = 240
    return console


def print_line(console: Console, *parts: str | tuple[str, str]) -> None:
    """Each part is text, or text and its style."""
    line = Text()
    for part in parts:
        text, style = (part, "") if isinstance(part, str) else part
        line.append(_one_line(text), style)
    console.print(line, soft_wrap=True)


def emphasised(value: Parted) -> list[tuple[str, str]]:
    """The parts of a line for a value, in which what differs stands out."""
    style = "bold underline" if value.before or value.after else ""
    return [(value.before, ""), (value.different, style), (value.after, "")]


def print_table(console: Console, table: Table) -> None:
    """A table too wide for the terminal comes in parts, each with its labels and whole figures."""
    rows = [[_one_line(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) + _GAP for column in zip(*rows, strict=True)]
    labels = list(range(table.labels))
    room = max(console.width + _GAP - sum(widths[: table.labels]), console.width // 3)
    parts: list[list[int]] = [[]]
    for column in range(table.labels, len(widths)):
        if parts[-1] and sum(widths[other] for other in (*parts[-1], column)) > room:
            parts.append([])
        parts[-1].append(column)
    for figures in parts:
        shown = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for column in labels:
            shown.add_column(Text(rows[0][column]), overflow="fold")
        for column in figures:
            shown.add_column(Text(rows[0][column]), justify="right", no_wrap=True)
        for row in rows[1:]:
            shown.add_row(*(Text(row[column]) for column in (*labels, *figures)))
        console.print(shown)
        console.print()


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")
