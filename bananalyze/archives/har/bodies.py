"""Bodies that lie beside a HAR in files named by their checksum.

The HAR holds those names, so its own checksum covers the bodies too.
"""

import re
from hashlib import sha256
from pathlib import Path

from bananalyze.errors import InputError
from bananalyze.files import write_atomic

BODY_FILE = re.compile("bodies/[0-9a-f]{64}")
SMALLEST_BODY_FILE = 4096
"""A smaller file would still take a whole block of the disk."""


def body_name(body: bytes) -> str:
    return f"bodies/{sha256(body).hexdigest()}"


def write_body(folder: Path, body: bytes) -> str:
    """Returns the name that a HAR in `folder` has for it."""
    write_atomic(folder / (name := body_name(body)), body)
    return name


def require_intact(har: Path, name: str, body: bytes | None) -> None:
    if not BODY_FILE.fullmatch(name):
        return
    if body is None:
        raise InputError(f"{har}: it needs the file {name} beside it, which is missing.")
    if body_name(body) != name:
        raise InputError(f"{har}: the file {name} beside it does not match its checksum.")
