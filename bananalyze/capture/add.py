"""Adds a snapshot that another tool made."""

import tempfile
from pathlib import Path

from bananalyze.archives.archive import Archive
from bananalyze.archives.har.writer import write_har
from bananalyze.archives.html import FALLBACK_URL, read_page_bytes
from bananalyze.archives.language import language_of
from bananalyze.archives.load import load_archive
from bananalyze.archives.mhtml.parts import Part, split_parts
from bananalyze.archives.mhtml.writer import join_parts
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.capture.candidate import Candidate
from bananalyze.catalog.write import NewExample
from bananalyze.check.examples import check_examples
from bananalyze.check.findings import CheckReport
from bananalyze.errors import InputError


async def add_archive(path: Path, candidate: Candidate) -> CheckReport:
    """Stores the example if its page opens. Other problems are reported, to be put right later."""
    candidate.complete()
    archive = load_archive(path, candidate.fields.get("url"))
    url, scrubber = archive.url, candidate.scrubber()
    with tempfile.TemporaryDirectory(prefix="bananalyze-") as name:
        snapshot = Path(name, "snapshot")
        if archive.kind == "har":
            write_har(snapshot, scrubber.archive(archive) if scrubber else archive)
        else:
            snapshot.write_bytes(_scrubbed_page(read_page_bytes(path), archive, scrubber))
        address = scrubber.url(url) if scrubber else url
        record = candidate.record(address, archive.kind, language_of(archive, url), scrubber)
        del archive
        new = NewExample(record, snapshot)
        [report] = await check_examples([candidate.trial(new, Path(name))])
        for problem in report.problems:
            if problem.kind == "snapshot":
                raise InputError(f"{path}: {problem.message}")
        candidate.store(new, report, scrubber)
    if url == FALLBACK_URL:
        report.notes.append(f"The file names no web address, so it is served at {url}; see --url.")
    return report


def _scrubbed_page(data: bytes, archive: Archive, scrubber: Scrubber | None) -> bytes:
    """A file without secrets is kept byte for byte."""
    if scrubber is None:
        return data
    if archive.kind == "html":
        return scrubber.parts([Part("text/html", data, archive.url)])[0].body
    parts = split_parts(data)
    scrubbed = scrubber.parts(parts)
    return data if scrubbed == parts else join_parts(scrubbed)
