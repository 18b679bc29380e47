"""Sessions in SQLite. Every secret is stored as its hash, and each step is one transaction."""

import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Literal

from bananalyze.errors import InputError
from bananalyze.sessions.errors import ApiError
from bananalyze.sessions.limits import LAUNCH_SECONDS, VERDICT_SECONDS, SessionLimits
from bananalyze.sites.interactive.catalog import WORLDS_VERSION
from bananalyze.types.versions import SESSIONS_FORMAT, require_readable

Status = Literal["pass", "fail"]

_NOT_LAUNCHED = "Open a session's launch_url first."
_EXPIRED = "This session has expired, or the server no longer knows it. Start a new session."

# Triggers keep the count of open sessions, so that `start` need not scan for it.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions (
    id TEXT NOT NULL,
    key_hash BLOB NOT NULL UNIQUE,
    launch_hash BLOB UNIQUE,
    cookie_hash BLOB UNIQUE,
    eval_id TEXT NOT NULL,
    seed INTEGER NOT NULL,
    worlds_version INTEGER NOT NULL,
    started REAL NOT NULL,
    expires REAL NOT NULL,
    status TEXT,
    world BLOB
);
CREATE INDEX IF NOT EXISTS by_expiry ON sessions (expires);
CREATE TABLE IF NOT EXISTS tally AS SELECT 0 AS open;
CREATE TRIGGER IF NOT EXISTS on_start AFTER INSERT ON sessions
    BEGIN UPDATE tally SET open = open + 1; END;
CREATE TRIGGER IF NOT EXISTS on_finish AFTER UPDATE OF status ON sessions WHEN old.status IS NULL
    BEGIN UPDATE tally SET open = open - 1; END;
CREATE TRIGGER IF NOT EXISTS on_expiry AFTER DELETE ON sessions WHEN old.status IS NULL
    BEGIN UPDATE tally SET open = open - 1; END;
PRAGMA user_version = {SESSIONS_FORMAT};
COMMIT;
"""


@dataclass
class Session:
    row: int
    id: str
    eval_id: str
    seed: int
    status: Status | None
    world: bytes | None
    """None until something changes, since the seed is enough to build it."""


@dataclass(frozen=True)
class SessionKeys:
    session_id: str
    key: str
    launch_token: str


class Store:
    """For one thread at a time. Several stores, in any processes, may share a folder."""

    def __init__(
        self, folder: Path | None, limits: SessionLimits, clock: Callable[[], float] = time.time
    ) -> None:
        self._limits = limits
        self._clock = clock
        try:
            self._db = _connect(folder)
        except sqlite3.Error as error:
            raise InputError(f"{folder}: its sessions.sqlite cannot be used ({error}).") from None

    def start(self, eval_id: str, seed: int) -> SessionKeys:
        new = SessionKeys(secrets.token_hex(12), _secret("sk"), _secret("lk"))
        with self._transaction():
            now = self._clock()
            self._db.execute("DELETE FROM sessions WHERE expires <= ?", (now,))
            [open_sessions] = self._db.execute("SELECT open FROM tally").fetchone()
            if open_sessions >= self._limits.open_sessions:
                raise ApiError(
                    "TOO_MANY_SESSIONS",
                    f"The limit of {self._limits.open_sessions} open sessions is reached. "
                    "Finish some, or wait for them to expire.",
                )
            hashes = _hash(new.key), _hash(new.launch_token)
            expires = now + self._limits.session_seconds
            self._db.execute(
                "INSERT INTO sessions (id, key_hash, launch_hash, eval_id, seed, worlds_version,"
                " started, expires) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (new.session_id, *hashes, eval_id, seed, WORLDS_VERSION, now, expires),
            )
        return new

    def redeem(self, launch_token: str, sub_site: str) -> str:
        """Spends the token, and gives the cookie that takes its place."""
        cookie, now = _secret("ck"), self._clock()
        spent = self._db.execute(
            "UPDATE sessions SET launch_hash = NULL, cookie_hash = ?"
            " WHERE launch_hash = ? AND started > ? AND expires > ? AND eval_id GLOB ?",
            (_hash(cookie), _hash(launch_token), now - LAUNCH_SECONDS, now, f"{sub_site}.*"),
        )
        if spent.rowcount != 1:
            raise ApiError(
                "AUTH_INVALID", "This launch link is unknown, used or expired. Start a new session."
            )
        return cookie

    @contextmanager
    def visit(self, cookie: str) -> Iterator[Session]:
        """`finish` waits for the block. An open session's world is saved if it was replaced."""
        with self._transaction():
            session = self._find("cookie_hash", cookie, _EXPIRED if cookie else _NOT_LAUNCHED)
            before = session.world
            yield session
            if session.status is None and session.world != before:
                self._db.execute(
                    "UPDATE sessions SET world = ? WHERE rowid = ?", (session.world, session.row)
                )

    def finish(self, key: str, grade: Callable[[Session], Status]) -> Session:
        """Grades the first time only."""
        with self._transaction():
            session = self._find("key_hash", key, "This session key is unknown or has expired.")
            if session.status is None:
                session.status = grade(session)
                self._db.execute(
                    "UPDATE sessions SET status = ?, expires = ? WHERE rowid = ?",
                    (session.status, self._clock() + VERDICT_SECONDS, session.row),
                )
        return session

    def close(self) -> None:
        self._db.close()

    def _find(self, column: Literal["key_hash", "cookie_hash"], secret: str, hint: str) -> Session:
        found = self._db.execute(
            "SELECT rowid, id, eval_id, seed, status, world FROM sessions"
            f" WHERE {column} = ? AND expires > ?",
            (_hash(secret), self._clock()),
        ).fetchone()
        if found is None:
            raise ApiError("AUTH_INVALID", hint)
        return Session(*found)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield


def _connect(folder: Path | None) -> sqlite3.Connection:
    path = ""  # SQLite's name for a private file that goes when the process does.
    if folder:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: this is a file. --state takes a folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = str(folder / "sessions.sqlite")
    db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    if found := db.execute("PRAGMA user_version").fetchone()[0]:
        require_readable(found, SESSIONS_FORMAT, path)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.executescript(_SCHEMA)
    # A world from another release's seeds can be neither shown nor graded. Verdicts stay.
    other = "worlds_version != ?"
    db.execute(f"DELETE FROM sessions WHERE {other} AND status IS NULL", (WORLDS_VERSION,))
    db.execute(
        f"UPDATE sessions SET launch_hash = NULL, cookie_hash = NULL WHERE {other}",
        (WORLDS_VERSION,),
    )
    return db


def _secret(kind: str) -> str:
    return f"{kind}_{secrets.token_urlsafe(32)}"


def _hash(secret: str) -> bytes:
    # Secrets are 256 random bits, so a slow or salted hash would add nothing.
    return sha256(secret.encode(errors="replace")).digest()
