"""A comparison in the terminal, and as Markdown for a pull request."""

from bananalyze.report.comparison.figures import Change, RunComparison
from bananalyze.report.comparison.sides import Side
from bananalyze.report.text import markdown, wording
from bananalyze.report.text.console import make_console, print_line, print_table
from bananalyze.report.text.tables import Table, group_table, table_of

_LISTED_IN_MARKDOWN = 30


def print_comparison(comparison: RunComparison) -> None:
    console = make_console()
    for title, changes, style in _lists(comparison):
        print_line(console, (f"{title} ({len(changes):,})", f"bold {style}"))
        for change in changes:
            reason = f"was: {change.reason}" if style == "green" else change.reason
            print_line(console, f"  {change.id}{_attempts(change)}  ", (reason, "dim"))
        console.print()
    for role, side in zip(("Before", "After "), comparison.sides, strict=True):
        print_line(
            console, f"{role}  ", (side.name, "bold"), f"  {side.run.path}: {origin_of(side)}"
        )
    console.print()
    for table in _tables(comparison):
        print_table(console, table)
    for warning in comparison.warnings:
        print_line(console, (f"Warning: {warning}", "yellow"))
    print_line(console, (comparison.sentence, "bold"))
    print_line(console, comparison.score_sentence)


def comparison_markdown(comparison: RunComparison, failures: list[str]) -> str:
    before, after = (side.name for side in comparison.sides)
    dataset = wording.dataset_label(comparison.sides[1].run.manifest.dataset)
    blocks = [
        f"## bananalyze: {markdown.text(f'{before} → {after} on {dataset}')}",
        *(f"**Failed:** {markdown.text(failure)}" for failure in failures),
        f"**{markdown.text(comparison.sentence)}** {markdown.text(comparison.score_sentence)}",
        *(f"> **Warning:** {markdown.text(warning)}" for warning in comparison.warnings),
        *map(markdown.table, _tables(comparison)),
    ]
    for title, changes, style in _lists(comparison):
        why = "Earlier failure" if style == "green" else "Failure"
        rows = [[c.id, c.before, c.after, c.reason] for c in changes[:_LISTED_IN_MARKDOWN]]
        table = markdown.table(Table(["Example", before, after, why], rows, labels=4))
        blocks += [f"### {title} ({len(changes):,})", table]
        if len(changes) > len(rows):
            blocks.append(f"And {len(changes) - len(rows):,} more.")
    return "\n\n".join(blocks) + "\n"


def origin_of(side: Side) -> str:
    """The agent, model, commit and dataset behind a run's name."""
    manifest = side.run.manifest
    agent = wording.agent_label(manifest.model_copy(update={"label": None}))
    if manifest.agent_commit:
        commit, dash, state = manifest.agent_commit.partition("-")
        agent += f" at {commit[:8]}{dash}{state}"
    return f"{agent} on {wording.dataset_label(manifest.dataset)}"


def _lists(comparison: RunComparison) -> list[tuple[str, list[Change], str]]:
    lists = [("Fixed", comparison.fixed, "green"), ("Regressed", comparison.regressed, "red")]
    lists.append(("Scored lower", comparison.scored_lower, "red"))
    lists.append(("Scored higher", comparison.scored_higher, "green"))
    return [entry for entry in lists if entry[1]]


def _attempts(change: Change) -> str:
    once = change.before.endswith("/1") and change.after.endswith("/1")
    return "" if once else f" ({change.before} → {change.after})"


def _tables(comparison: RunComparison) -> list[Table]:
    spent = {
        "Time": [wording.duration(each.duration_ms) for each in comparison.spent],
        "Cost": [wording.dollars(each.cost) for each in comparison.spent],
    }
    means = table_of({"For an episode": [side.name for side in comparison.sides]}, {}, spent)
    return [_figures(comparison), *([means] if len(means.header) > 1 else [])]


def _figures(comparison: RunComparison) -> Table:
    title = f"On {wording.counted(comparison.shared[0].examples, 'shared example')}"
    apart = any("judged" in parts for parts in comparison.by_grading)
    groups = {
        f"{side.name}, {kind}" if apart else side.name: group
        for side, parts in zip(comparison.sides, comparison.by_grading, strict=True)
        for kind, group in parts.items()
    }
    return group_table(title, groups)
