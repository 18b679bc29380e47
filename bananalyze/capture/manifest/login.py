"""Signs in once for many examples, and tells when a page is no longer shown to that login."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive, Typed
from bananalyze.archives.scrub.rules import Rules, is_typed_name
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.archives.scrub.search import find_in_text
from bananalyze.archives.urls import address_of, site_of
from bananalyze.browser.record import RecordingSession, record
from bananalyze.browser.settle import Traffic, first_line, in_each_frame
from bananalyze.capture.visit import Script, run_script
from bananalyze.errors import InputError


class SignedOut(InputError):
    """The site showed a page as it does to a visitor who has not signed in."""


@dataclass(slots=True)
class Login:
    storage: dict[str, Any]
    traffic: Archive
    """Never stored. It tells which values are secrets."""
    typed: tuple[Typed, ...] = ()
    addresses: set[str] = field(default_factory=set)
    """Where the site asked for the login."""
    usual: set[tuple[str, str]] = field(default_factory=set)
    """The signs that the site shows to this login too, and that thus mean nothing."""
    _scrubbers: dict[Rules, Scrubber] = field(default_factory=dict)

    @classmethod
    def saved(cls, storage: dict[str, Any]) -> "Login":
        return cls(storage, Archive("har", "", storage=storage))

    def scrubber(self, rules: Rules) -> Scrubber:
        """One that knows the login's secrets, which a page may repeat under any name."""
        if rules not in self._scrubbers:
            self._scrubbers[rules] = Scrubber(rules)
            self._scrubbers[rules].archive(self.traffic, self.typed)
        return self._scrubbers[rules]

    async def require_signed_in(self, page: Page) -> None:
        if address_of(page.url) in self.addresses:
            raise SignedOut(f"The site led to its login page, {address_of(page.url)}.")
        names = {name for item in self.typed for name in item.names}
        for kind, value in await _signs(page):
            if kind == "form" and (value in names or not (names and value)):
                raise SignedOut("The page shows a login form.")
            if (kind, value) in self.usual:
                continue
            if kind == "link" and value in self.addresses:
                raise SignedOut(f"The page offers to sign in, with a link to {value}.")
            if kind == "refused" and site_of(value) == site_of(page.url):
                raise SignedOut(f"The site answered {value} with status 401.")


async def sign_in(
    browser: Browser,
    script: Script,
    starts: Sequence[str],
    storage: dict[str, Any] | None,
    timeout: float,
) -> Login:
    """The script begins at the first of `starts` that opens."""
    async with record(browser, starts[0], storage=storage) as session:
        session.context.set_default_timeout(timeout * 1000)
        traffic, page = Traffic(session.context), await session.context.new_page()
        start = await _open_any(session, page, starts)
        await traffic.settle(page)
        shown = [(page.url, 0)]
        page.on("framenavigated", lambda _: shown.append((page.url, len(session.typed))))
        try:
            await run_script(script, page)
        except InputError as error:
            raise InputError(f"The login, which began at {start}, failed. {error}") from None
        await traffic.settle(page)
        state: Any = await session.context.storage_state()
        usual = set(await _signs(page))
    # The login page is where a secret was typed, or where the first page was redirected to.
    counts = [count for _, count in shown[1:]] + [len(session.typed)]
    addresses = {
        address_of(url)
        for (url, before), after in zip(shown, counts, strict=True)
        if after > before
    }
    if address_of(shown[0][0]) != address_of(start):
        addresses.add(address_of(shown[0][0]))
    if not any(kind == "form" for kind, _ in usual):
        addresses.discard(address_of(page.url))
    session.archive.storage = state
    typed = (*session.typed, *_sent_passwords(session.archive))
    return Login(state, session.archive, typed, addresses, usual)


async def _open_any(session: RecordingSession, page: Page, starts: Sequence[str]) -> str:
    reasons = []
    for url in starts:
        try:
            response = await page.goto(url)
        except PlaywrightError as error:
            reasons.append(session.failure(url) or first_line(error))
            continue
        # A site may well ask for the login with a 401 or a 403.
        if response is None or response.status < 404 or url == starts[-1]:
            return url
        reasons.append(f"it answered with status {response.status}")
    raise InputError(f"The login could not open {starts[0]}: {reasons[0]}")


async def _signs(page: Page) -> list[tuple[str, str]]:
    script = Path(__file__).with_suffix(".js").read_text(encoding="ascii")
    lines = "\n".join(await in_each_frame(page, f"({script})()", hidden_too=False)).splitlines()
    signs = (line.partition(" ") for line in lines)
    return [(kind, value if kind == "form" else address_of(value)) for kind, _, value in signs]


def _sent_passwords(archive: Archive) -> Iterator[Typed]:
    """A script may send the password with `page.request`, and never type it."""
    for exchange in archive.exchanges:
        for hit in find_in_text(exchange.request_body, "sent", Rules()):
            if is_typed_name(hit.name):
                yield Typed(hit.value, frozenset({hit.name}))
