"""Reads a HAR, plain, gzipped or zipped, without holding its JSON in memory."""

import gzip
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bananalyze.archives.archive import MAX_ARCHIVE_BYTES, MAX_BODY_BYTES, Archive, Exchange
from bananalyze.archives.compression import OVER_THE_LIMIT, Allowance, TooLarge
from bananalyze.archives.har.bodies import require_intact
from bananalyze.archives.har.conditions import read_conditions, read_noise, read_storage
from bananalyze.archives.har.entry import BadEntry, EntryReader, member
from bananalyze.archives.har.json_stream import JsonStream
from bananalyze.errors import InputError
from bananalyze.files import path_inside
from bananalyze.types.versions import HAR_FORMAT, require_readable

MAX_ENTRIES = 1_000_000
ZIP_MARK, GZIP_MARK = b"PK", b"\x1f\x8b"

_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, ValueError)


def read_har(path: Path) -> Archive:
    """Every exchange in the order of its request. The archive's `url` is left empty."""
    try:
        with ExitStack() as stack:
            container = _Container(path, stack)
            stream = JsonStream(container.open_log(), str(path), MAX_BODY_BYTES)
            reader = EntryReader(container)
            exchanges, own = _read_log(stream, reader, path)
    except TooLarge:
        raise InputError(f"{path}: {OVER_THE_LIMIT}.") from None
    except InputError:
        raise
    except _DAMAGED as error:
        raise InputError(f"{path}: cannot be unpacked ({error}).") from None
    if not own and all(exchange.started is not None for exchange in exchanges):
        exchanges.sort(key=lambda exchange: exchange.started or 0)
    try:
        conditions = read_conditions(own, exchanges, reader.first_time)
        known = tuple(map(str, member(own, "knownMisses", list) or ()))
        noise, storage = read_noise(own), read_storage(own)
        return Archive("har", "", exchanges, conditions, noise, known_misses=known, storage=storage)
    except BadEntry as error:
        raise InputError(f'{path}, "_bananalyze": {error}.') from None


class _Container:
    """The file around the JSON. One size limit covers all that is unpacked from it."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path, self._stack = path, stack
        self._size = path.stat().st_size
        self._allowance = Allowance(self._size)
        self._zip: zipfile.ZipFile | None = None
        self._zip_folder = ""
        self._attached: dict[str, bytes | None] = {}

    def open_log(self) -> Callable[[int], bytes]:
        file = self._stack.enter_context(self._path.open("rb"))
        mark = file.peek(2)[:2]
        if mark == GZIP_MARK:
            unzipped = self._stack.enter_context(gzip.GzipFile(fileobj=file))
            return lambda size: self._spend(unzipped.read(min(size, self._allowance.left + 1)))
        if mark != ZIP_MARK:
            return file.read
        self._zip = self._stack.enter_context(zipfile.ZipFile(file))
        members = self._zip.infolist()
        self._allowance.spend(sum(item.file_size for item in members))
        # Only deflate unpacks in bounded steps, whatever size the zip declares.
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise InputError(f"{self._path}: zip it again with the usual method, deflate.")
        names = [name for name in self._zip.namelist() if not name.startswith("__MACOSX/")]
        logs = [name for name in names if name.lower().endswith(".har")]
        if len(logs) != 1:
            raise InputError(f"{self._path}: the zip holds {len(logs)} .har files, not one.")
        self._zip_folder = logs[0][: logs[0].rfind("/") + 1]
        return self._stack.enter_context(self._zip.open(logs[0])).read

    def attached(self, name: str) -> bytes | None:
        if name not in self._attached:
            self._attached[name] = self._in_zip(self._zip, name) if self._zip else self._near(name)
            require_intact(self._path, name, self._attached[name])
        return self._attached[name]

    def decompress(self, body: bytes, content_encoding: str) -> bytes:
        return self._allowance.decompress(body, content_encoding)

    def _in_zip(self, folder: zipfile.ZipFile, name: str) -> bytes | None:
        try:
            item = folder.getinfo(self._zip_folder + name)
        except KeyError:
            return None
        if item.file_size > MAX_BODY_BYTES:
            raise TooLarge
        with folder.open(item) as stream:
            return stream.read(item.file_size + 1)  # Reaching the end checks the checksum.

    def _near(self, name: str) -> bytes | None:
        file = path_inside(self._path.parent, name)
        if not file.is_file():
            return None
        size = file.stat().st_size
        self._size += size
        if size > MAX_BODY_BYTES or self._size > MAX_ARCHIVE_BYTES:
            raise TooLarge
        return file.read_bytes()

    def _spend(self, data: bytes) -> bytes:
        self._allowance.spend(len(data))
        return data


def _read_log(
    stream: JsonStream, reader: EntryReader, path: Path
) -> tuple[list[Exchange], dict[str, Any]]:
    exchanges: list[Exchange] | None = None
    own: dict[str, Any] = {}
    for outer in stream.keys() if stream.peek() == "{" else ():
        if outer != "log" or stream.peek() != "{":
            stream.value()
            continue
        for key in stream.keys():  # noqa: SIM118
            if key == "entries" and stream.peek() == "[":
                exchanges = _read_entries(stream, reader, path)
            elif key in ("creator", "browser"):
                reader.by_firefox |= "firefox" in str(stream.value()).lower()
            elif isinstance(value := stream.value(), dict) and key == "_bananalyze":
                require_readable(value.get("format_version"), HAR_FORMAT, str(path))
                own, reader.is_ours = value, True
    if exchanges is None:
        raise InputError(f'{path}: not a HAR, as it has no list "entries" under "log".')
    if stream.peek():
        raise stream.invalid("text follows its end")
    return exchanges, own


def _read_entries(stream: JsonStream, reader: EntryReader, path: Path) -> list[Exchange]:
    exchanges = []
    for number, entry in enumerate(stream.items(), start=1):
        if number > MAX_ENTRIES:
            raise InputError(f"{path}: more than the limit of {MAX_ENTRIES:,} entries.")
        try:
            if exchange := reader.read(entry):
                exchanges.append(exchange)
        except BadEntry as error:
            raise InputError(f"{path}, entry {number}: {error}.") from None
    return exchanges
