"""JUnit XML, written a case at a time."""

import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from bananalyze.errors import printable
from bananalyze.files import open_atomic
from bananalyze.report.explained import explained_results
from bananalyze.report.text import wording
from bananalyze.report.text.differences import as_text
from bananalyze.report.text.failures import explain, short_reason
from bananalyze.storage.folder import RunFolder
from bananalyze.types.result import Result
from bananalyze.types.run import RunManifest

_TAGS = {"failed": "failure", "timeout": "failure", "error": "error", "skipped": "skipped"}
_NOT_XML = re.compile("[\ufffe\uffff]")


def write_junit(run: RunFolder, path: Path) -> None:
    manifest = run.manifest
    counts: Counter[str] = Counter()
    for result in run.results():
        counts.update({"cases": 1, _TAGS.get(result.status, "passed"): 1, "ms": result.duration_ms})
        counts["retried"] += result.tries > 1
    unfinished = max(0, manifest.planned - counts["cases"])
    suite = Element(
        "testsuite",
        name="bananalyze",
        tests=str(counts["cases"] + bool(unfinished)),
        failures=str(counts["failure"]),
        errors=str(counts["error"] + bool(unfinished)),
        skipped=str(counts["skipped"]),
        time=f"{counts['ms'] / 1000:.3f}",
        timestamp=_safe(manifest.started_at[:19]),
    )
    _add_properties(
        suite,
        agent=wording.agent_label(manifest),
        dataset=wording.dataset_label(manifest.dataset),
        not_graded=str(counts["error"] + counts["skipped"] + unfinished),
        retried=str(counts["retried"]),
        **({"dataset_version": version} if (version := manifest.dataset.dataset_version) else {}),
        **({"notes": stand_in} if (stand_in := wording.stand_in_line(manifest.dataset)) else {}),
    )
    with open_atomic(path) as stream:
        stream.write(b'<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n')
        stream.write(_encoded(suite).replace(b"</testsuite>", b""))
        # A run that is going may have grown since it was counted.
        for _, result in zip(range(counts["cases"]), explained_results(run), strict=False):
            stream.write(_encoded(_case(result, manifest)))
        if unfinished:
            stream.write(_encoded(_unfinished_case(unfinished)))
        stream.write(b"</testsuite>\n</testsuites>\n")


def _case(result: Result, manifest: RunManifest) -> Element:
    case = Element(
        "testcase",
        classname=_safe(".".join(filter(None, ["bananalyze", result.intent, result.category]))),
        name=_safe(wording.episode_label(result, manifest)),
        time=f"{result.duration_ms / 1000:.3f}",
    )
    _add_properties(
        case,
        category=result.category,
        subcategory=result.subcategory,
        type=result.intent,
        score=str(result.score),
        tries=str(result.tries),
        **({"notes": "; ".join(flags)} if (flags := wording.flags_of(result)) else {}),
    )
    if tag := _TAGS.get(result.status):
        reason = _safe(short_reason(result) or result.status)
        outcome = SubElement(case, tag, type=result.status, message=reason)
        outcome.text = _safe(as_text(explain(result, differences=20, width=300)))
    return case


def _unfinished_case(unfinished: int) -> Element:
    """Without this, CI would show an interrupted run as green."""
    case = Element("testcase", classname="bananalyze", name="unfinished episodes", time="0")
    message = f"{wording.counted(unfinished, 'episode')} did not finish."
    SubElement(case, "error", type="unfinished", message=message)
    return case


def _add_properties(parent: Element, **values: str) -> None:
    properties = SubElement(parent, "properties")
    for name, value in values.items():
        SubElement(properties, "property", name=name, value=_safe(value))


def _safe(text: str) -> str:
    """XML 1.0 has no way to write most control characters."""
    return _NOT_XML.sub("\ufffd", printable(text))


def _encoded(element: Element) -> bytes:
    return tostring(element, encoding="unicode").encode() + b"\n"
