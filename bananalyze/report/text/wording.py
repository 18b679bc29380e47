"""Figures and sentences that read the same in every form of report."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal, NamedTuple, TypeVar

from bananalyze.report.stats.intervals import Estimate
from bananalyze.report.stats.tally import STATUSES, Group, is_judged
from bananalyze.report.summary import Summary
from bananalyze.types.result import Result, Usage
from bananalyze.types.run import DatasetInfo, RunManifest

T = TypeVar("T")
NOTHING = "–"


class Note(NamedTuple):
    """Something that a reader must know before trusting the headline."""

    level: Literal["fault", "caution", "info"]
    text: str


def percent(share: float) -> str:
    return f"{_off_the_ends(share):.1%}"


def score(value: float) -> str:
    return f"{_off_the_ends(value):.3f}"


def _off_the_ends(share: float) -> float:
    """Keeps rounding from showing a share as all or none when it is neither."""
    return min(max(share, 0.001), 0.999) if 0 < share < 1 else share


def rate_of(estimate: Estimate | None) -> str:
    return percent(estimate.value) if estimate else NOTHING


def score_of(estimate: Estimate | None) -> str:
    return score(estimate.value) if estimate else NOTHING


def rate_range(estimate: Estimate | None) -> str:
    return f"{percent(estimate.low)} to {percent(estimate.high)}" if estimate else NOTHING


def score_range(estimate: Estimate | None) -> str:
    return f"{score(estimate.low)} to {score(estimate.high)}" if estimate else NOTHING


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(cost: float | None) -> str:
    if cost is None:
        return NOTHING
    return f"${cost:,.2f}" if cost >= 1 or cost == 0 else f"${cost:.4f}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOTHING
    if milliseconds < 999.5:
        return f"{milliseconds:.3g} ms"
    seconds = milliseconds / 1000
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def parse_moment(timestamp: str) -> datetime | None:
    """In UTC, which a timestamp with no zone is taken to be in."""
    try:
        parsed = datetime.fromisoformat(timestamp)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def moment(timestamp: str) -> str:
    parsed = parse_moment(timestamp)
    return f"{parsed:%Y-%m-%d %H:%M} UTC" if parsed else timestamp


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def some_of(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def dataset_label(dataset: DatasetInfo) -> str:
    revision = (dataset.revision or "")[:12]
    return f"{dataset.name} ({revision})" if revision not in dataset.name else dataset.name


def version_suffix(dataset: DatasetInfo) -> str:
    """What follows a dataset's name. It is empty for a run that recorded no version."""
    return f", version {dataset.dataset_version}" if dataset.dataset_version else ""


def agent_label(manifest: RunManifest) -> str:
    name = manifest.label or manifest.agent_name
    return f"{name} ({manifest.model})" if manifest.model else name


def run_label(manifest: RunManifest) -> str:
    dataset = manifest.dataset
    return f"{agent_label(manifest)} on {dataset_label(dataset)}{version_suffix(dataset)}"


def episode_label(result: Result, manifest: RunManifest) -> str:
    repeated = manifest.settings.count > 1 or result.attempt > 1
    return f"{result.id} #{result.attempt}" if repeated else result.id


def status_counts(summary: Summary) -> dict[str, int]:
    counts = {status: getattr(summary.overall, status) for status in STATUSES}
    counts["unfinished"] = summary.unfinished
    return {name: n for name, n in counts.items() if n or name in ("passed", "failed", "error")}


def headline_groups(summary: Summary) -> dict[str, Group]:
    """Judged and deterministic figures are never pooled in a headline."""
    if "judged" not in summary.by_grading:
        return {"": summary.overall}
    return {kind.capitalize(): group for kind, group in summary.by_grading.items()}


def headline(group: Group, strong: Callable[[str], T]) -> list[str | T]:
    """What follows the words "pass rate". `strong` makes a figure stand out."""
    return [
        strong(rate_of(group.pass_rate)),
        f" ({rate_range(group.pass_rate)}), ",
        f"{upper_bound(group)}, mean score " if group.suspect else "mean score ",
        strong(score_of(group.mean_score)),
        f" ({score_range(group.mean_score)})",
    ]


def upper_bound(group: Group) -> str:
    """What stands beside a pass rate that misses may have lowered. Otherwise it is empty."""
    bound = group.pass_rate_upper_bound
    return f"at most {percent(bound)} without misses" if bound and group.suspect else ""


def not_graded(group: Group, unfinished: int = 0) -> str:
    """What stands beside a pass rate that leaves episodes out. It is empty where none is."""
    planned = group.total + unfinished
    if planned == group.graded:
        return ""
    return f"{planned - group.graded:,} of {counted(planned, 'episode')} not graded"


def stand_in_line(dataset: DatasetInfo) -> str:
    if not dataset.stood_in_for:
        return ""
    return (
        f"model_judge stands in for {', '.join(dataset.stood_in_for)}. Its prompt is its own, so "
        "its scores are not comparable with BrowserOS's."
    )


def interval_basis(group: Group) -> str:
    if group.sites == 1:
        return "All examples are from one site, so the intervals speak of that site only."
    return f"Intervals are 95%, clustered by site ({counted(group.sites, 'site')})."


def usage_line(usage: Usage) -> str | None:
    if not (usage.input_tokens or usage.output_tokens or usage.cost):
        return None
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return tokens if usage.cost is None else f"{tokens}, {dollars(usage.cost)}"


def flags_of(result: Result) -> list[str]:
    flags = {
        "saw the answer": result.saw_answer,
        "possibly the archive's fault": result.archive_suspect,
        "not reproducible": not result.reproducible,
        "retried": result.tries > 1,
        "judged": is_judged(result),
    }
    return [name for name, raised in flags.items() if raised]


def notes_on(summary: Summary, *, running: bool = False, run: str = "RUN") -> Iterator[Note]:
    overall, manifest = summary.overall, summary.manifest
    if overall.error:
        yield Note(
            "fault",
            f"{counted(overall.error, 'episode')} ended in an error of the harness, which is not "
            f"charged to the agent and not in the pass rate: {some_of(summary.error_ids)}.",
        )
    if running:
        yield Note("info", "The run is still going, so these figures will change.")
    elif summary.unfinished:
        yield Note(
            "fault",
            f"{summary.unfinished:,} of {counted(manifest.planned, 'episode')} did not "
            "finish. Run the same command with --resume and the same --out.",
        )
    if not overall.graded and not running:
        yield Note("fault", "Nothing was graded, so there is no pass rate.")
    cautions = {
        "The agent saw the answer in {}: it read example.evals. --blind withholds it.": (
            summary.saw_answer
        ),
        "Possibly the archive's fault: {} failed after asking for a page or data that was not "
        "recorded. To record it: bananalyze repair {run}": summary.archive_suspect,
        "Not reproducible: {} ran against the live web.": (
            summary.not_reproducible - summary.bypassed_replay
        ),
        "Not reproducible: the pages of {} did not come from the replay. The agent read none, "
        "or used a client that ignores HTTPS_PROXY.": summary.bypassed_replay,
        "Skipped, and not in the pass rate: {}.": overall.skipped,
        "Retried: {} began again after a fault outside the agent ({retried}).": summary.retried,
    }
    retried = some_of(summary.retried_ids)
    for text, number in cautions.items():
        if number:
            yield Note("caution", text.format(counted(number, "episode"), retried=retried, run=run))
    if summary.unreviewed:
        yield Note(
            "caution",
            f"Unreviewed: the expected answers of {summary.unreviewed:,} of "
            f"{counted(overall.examples, 'example')} are drafts that nobody has confirmed.",
        )
    if summary.violations:
        rules = ", ".join(f"{rule} ({n:,})" for rule, n in summary.violations.items())
        yield Note("caution", f"Violations of conduct: {rules}.")
    if stand_in := stand_in_line(manifest.dataset):
        yield Note("caution", stand_in)
    if "judged" in summary.by_grading:
        yield Note("info", "Judged scores are a model's opinion, and may not repeat.")
    if manifest.settings.grading.scorer == "legacy":
        yield Note("info", "Scored with the legacy scorer, as Bananalyzer 0.12 would.")
    if manifest.shard:
        yield Note("info", f"This is shard {manifest.shard} of a larger run.")
