"""Adds an example that uses the snapshot of another."""

from bananalyze.archives.language import language_of
from bananalyze.archives.load import load_archive
from bananalyze.archives.scrub.scrubber import KEPT_NAMES
from bananalyze.capture.candidate import Candidate
from bananalyze.catalog.edit import editable_index
from bananalyze.catalog.local import examples_from, read_examples
from bananalyze.catalog.select import Selection
from bananalyze.catalog.snapshots import archive_path
from bananalyze.catalog.write import NewExample
from bananalyze.check.examples import check_examples
from bananalyze.check.findings import CheckReport
from bananalyze.errors import HarnessError, InputError
from bananalyze.files import sha256_of
from bananalyze.types.example import Example
from bananalyze.types.records import Record


async def add_with_snapshot_of(identifier: str, candidate: Candidate) -> CheckReport:
    """Stores the example if its page opens. Other problems are reported, to be put right later."""
    index = editable_index(str(candidate.dataset))
    [lender, *_] = Selection(ids=(identifier,)).choose(read_examples(index), str(index))
    if not lender.has_snapshot:
        raise InputError(f'{index}: the example "{lender.id}" has no snapshot.')
    url = candidate.fields.get("url", lender.url)
    candidate.complete()
    try:
        path = archive_path(lender)
    except HarnessError as error:
        raise InputError(str(error)) from None
    scrubber = candidate.scrubber()
    url = scrubber.url(url) if scrubber and url != lender.url else url
    archive = load_archive(path, url)
    if not archive.is_traffic and url != lender.url:
        raise InputError(f"{path}: this snapshot holds one page, {lender.url}. Leave out --url.")
    record = candidate.record(url, lender.source, language_of(archive, url), scrubber) | {
        "resource_path": path.relative_to(index.parent.resolve()).as_posix(),
        "archive_sha256": (lender.archive_sha256 or sha256_of(path)).lower(),
    }
    _inherit(record, lender)
    [report] = await check_examples(examples_from([record], "The new example", index.parent))
    for problem in report.problems:
        if problem.kind in ("snapshot", "checksum"):
            raise InputError(f"{path}: {problem.message}")
    candidate.store(NewExample(record, borrowed=True), report, None)
    return report


def _inherit(record: Record, lender: Example) -> None:
    """Copies what describes the snapshot rather than the task."""
    own = lender.to_record()
    for key in ("licence", "replay"):
        if key in own:
            record.setdefault(key, own[key])
    kept = {key: value for key, value in lender.metadata.items() if key in (KEPT_NAMES, "credit")}
    if kept:
        record["metadata"] = kept | record.get("metadata", {})
