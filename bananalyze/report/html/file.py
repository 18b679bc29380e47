"""The report as one HTML file, with its data and screenshots inside."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

from bananalyze.report.explained import explained_results
from bananalyze.report.html.episode_data import (
    Json,
    details_of,
    open_rows,
    read_picture,
    row_of,
    stand_in,
)
from bananalyze.report.html.pages import render_overview, render_report, write_page
from bananalyze.report.summary import Summariser
from bananalyze.storage.folder import RunFolder

# These keep a report of any size quick to open. The dashboard shows what they leave out.
PICTURE_BYTES = 40 << 20
_FAILURE_CHARACTERS = 12_000_000
_PASS_CHARACTERS = 4_000_000
_ROOM = (600, 100_000)


def write_html(run: RunFolder, path: Path, *, picture_bytes: int = PICTURE_BYTES) -> None:
    running = run.is_running()
    summariser, rows = Summariser(run.manifest, run.examples), []
    for result in explained_results(run):
        summariser.add(result)
        rows.append(row_of(result))
    overview = render_overview(summariser.summary(), running=running)
    page = render_report(run.manifest, overview=overview, live=False)
    write_page(path, page, _data_blocks(run, rows, picture_bytes))


def _data_blocks(
    run: RunFolder, rows: list[Json], picture_bytes: int
) -> Iterator[tuple[str, object]]:
    """A block for each episode and picture, which the page parses only when it is opened."""
    examples = run.examples()
    finished = {(row["id"], row["attempt"]) for row in rows}
    begun = list(open_rows(run, examples, finished, running=False))
    yield "rows", [*rows, *begun]

    passes = sum(row["status"] == "passed" for row in rows)
    rooms = {
        True: _PASS_CHARACTERS // max(passes, 1),
        False: _FAILURE_CHARACTERS // max(len(rows) + len(begun) - passes, 1),
    }
    results = (result for _, result in zip(rows, explained_results(run), strict=False))
    stand_ins = (stand_in(examples[row["id"]], row["attempt"]) for row in begun)
    # The last picture of each failure is the first to be given room.
    ranks: dict[str, int] = {}
    for number, result in enumerate(r for source in (results, stand_ins) for r in source):
        passed = result.status == "passed"
        room = min(max(rooms[passed], _ROOM[0]), _ROOM[1])
        details = details_of(run, result, examples.get(result.id), room)
        yield f"episode-{number}", details
        ranks |= {step["screenshot"]: 2 * passed + 1 for step in details["steps"]}
        ranks[details["screenshot"]] = 2 * passed
    yield from _picture_blocks(
        run, sorted(filter(None, ranks), key=ranks.__getitem__), picture_bytes
    )


def _picture_blocks(run: RunFolder, places: list[str], room: int) -> Iterator[tuple[str, object]]:
    digests: dict[str, str] = {}
    stored: set[str] = set()
    for place in places:
        if (picture := read_picture(run, place)) is None:
            continue
        data, media_type = picture
        digest = hashlib.sha256(data).hexdigest()[:20]
        if digest not in stored:
            if len(data) > room:
                break
            room -= len(data)
            stored.add(digest)
            address = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
            yield f"picture-{digest}", address
        digests[place] = digest
    yield "pictures", list(digests.items())
