"""Warnings of what makes two runs unlike, and of what a comparison leaves out."""

from collections.abc import Iterator

from bananalyze.report.comparison.datasets import dataset_warnings
from bananalyze.report.comparison.sides import Pair, Side
from bananalyze.report.text import wording

_SETTINGS = ("count", "timeout", "seed", "blind", "live")


def warnings_on(a: Side, b: Side, pairs: list[Pair], edited: list[str]) -> list[str]:
    return [
        *dataset_warnings(a, b, [tally.id for tally, _ in pairs], edited),
        *_unlike_scorers(a, b),
        *_unlike_settings(a, b, pairs),
        *_left_out(a, pairs),
        *_left_out(b, pairs),
    ]


def _unlike_settings(a: Side, b: Side, pairs: list[Pair]) -> Iterator[str]:
    for name in _SETTINGS:
        first, second = (getattr(side.run.manifest.settings, name) for side in (a, b))
        if first != second:
            yield f"--{name} differs: {first} in {a.name}, {second} in {b.name}."
    if judged := sum(before.judged or after.judged for before, after in pairs):
        yield f"A model judged {wording.counted(judged, 'example')}, and its verdicts can vary."


def _unlike_scorers(a: Side, b: Side) -> Iterator[str]:
    first, second = a.run.manifest, b.run.manifest
    unlike = [
        f"{name} is version {version} in {a.name} and {second.graders[name]} in {b.name}"
        for name, version in first.graders.items()
        if second.graders.get(name, version) != version
    ]
    grading = first.settings.grading, second.settings.grading
    if grading[0].scorer != grading[1].scorer:
        unlike = [f"{grading[0].scorer} in {a.name}, {grading[1].scorer} in {b.name}"]
    unlike += [
        f"the {part} settings are not the same"
        for part in ("judge", "conduct")
        if getattr(grading[0], part) != getattr(grading[1], part)
    ]
    if first.graders == second.graders and first.graders_sha256 != second.graders_sha256:
        unlike = unlike or ["their hashes are not the same"]
    if unlike:
        yield f"The scorers differ: {'; '.join(unlike)}. `bananalyze score RUN` scores a run again."


def _left_out(side: Side, pairs: list[Pair]) -> Iterator[str]:
    paired, summary, name = {before.id for before, _ in pairs}, side.summary, side.name
    if alone := sorted(t.id for t in side.tallies.values() if t.graded and t.id not in paired):
        number = wording.counted(len(alone), "example")
        yield f"Left out, as only {name} graded them: {number} ({wording.some_of(alone)})."
    if summary.overall.error:
        errors = wording.counted(summary.overall.error, "harness error")
        yield f"{name} has {errors}, not charged to it: {wording.some_of(summary.error_ids)}."
    counts = {
        "{} is unfinished: it lacks {}.": summary.unfinished,
        "In {}, the agent saw the answer in {}.": summary.saw_answer,
        "In {}, {} ran against the live web.": summary.not_reproducible - summary.bypassed_replay,
        "In {}, the pages of {} did not come from the replay.": summary.bypassed_replay,
    }
    for text, episodes in counts.items():
        if episodes:
            yield text.format(name, wording.counted(episodes, "episode"))
