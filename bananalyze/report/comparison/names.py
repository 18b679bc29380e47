"""What the two runs of a comparison are called."""

from pathlib import Path

from bananalyze.errors import printable
from bananalyze.report.text import wording
from bananalyze.storage.folder import RunFolder

_LONGEST = 60


def names_of(a: RunFolder, b: RunFolder) -> tuple[str, str]:
    """Their labels, or else their agents. Where those read the same, the folder is added."""
    first, second = _name(a), _name(b)
    if first != second:
        return first, second
    places = _distinct_ends(a.path, b.path)
    if places[0] == places[1]:
        places = ("A", "B")
    return f"{first} ({places[0]})", f"{second} ({places[1]})"


def _name(run: RunFolder) -> str:
    manifest = run.manifest
    return _short(manifest.label or "") or _short(
        wording.agent_label(manifest.model_copy(update={"label": None}))
    )


def _distinct_ends(a: Path, b: Path) -> tuple[str, str]:
    """No more of a path than is needed, since a name may be posted on a pull request."""
    paths = [path.resolve().parts for path in (a, b)]
    # An earlier scoring lies in RUN/scores/1, and "1" alone would say nothing.
    least = [3 if parts[-2:-1] == ("scores",) else 1 for parts in paths]
    for length in range(1, max(map(len, paths)) + 1):
        first, second = (
            "/".join(parts[-max(length, n) :]) for parts, n in zip(paths, least, strict=True)
        )
        if first != second:
            break
    return _short(first), _short(second)


def _short(text: str) -> str:
    """One line. A long one loses its middle, since names often differ only at the end."""
    line = printable(" ".join(text.split()))
    half = _LONGEST // 2
    return line if len(line) <= _LONGEST else f"{line[: half - 1]}…{line[-half:]}"
