"""Signs in once for many examples, and tells when a page is no longer shown to that login."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Page
from playwright.async_api import Error as PlaywrightError

from bananalyze.archives.archive import Archive, Exchange, Typed
from bananalyze.archives.scrub.rules import Rules, is_typed_name
from bananalyze.archives.scrub.scrubber import Scrubber
from bananalyze.archives.scrub.search import find_in_text
from bananalyze.archives.urls import address_of, path_of, site_of
from bananalyze.browser.record import RecordingSession, record
from bananalyze.browser.settle import Traffic, first_line, in_each_frame
from bananalyze.capture.reader import additions
from bananalyze.capture.visit import Script, run_script
from bananalyze.errors import InputError
from bananalyze.replay.login import Logins

_LOGIN_PATH = re.compile(r"/((log|sign)[-_]?(in|on)|sso|authorize|wp-login)(\.\w+)?/?$", re.I)
_REPORT_TYPING = """addEventListener('input', (event) => {
    const [field] = event.composedPath();
    if (field.type === 'password') __bananalyzeLogin(location.href, (%s)(field));
}, true);"""


class SignedOut(InputError):
    """The site showed a page as it does to a visitor who has not signed in."""


@dataclass(slots=True)
class Login:
    storage: dict[str, Any]
    traffic: Archive
    """It tells which values are secrets."""
    typed: tuple[Typed, ...] = ()
    addresses: set[str] = field(default_factory=set)
    """Where the password was typed."""
    forms: set[str] = field(default_factory=set)
    """The names of the fields of each form that it was typed into."""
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

    def steps_before(self, visit: Archive) -> list[Exchange]:
        """What an agent needs to sign in by itself, as far as the visit does not hold it.

        The page that came after the login is left out. It may be private, and `check` would find
        values there that the example's own page lacks.
        """
        exchanges, logins = self.traffic.exchanges, sorted(Logins(self.traffic).positions)
        # A password that was not recognised could not be scrubbed.
        if not (logins and self.typed) or any(exchanges[position].frames for position in logins):
            return []
        steps = exchanges[: logins[-1] + 1]
        lacking = {id(item) for item in additions(visit.exchanges, steps) if item.status != 101}
        return [
            replace(item, signed_in=False)
            for position, item in enumerate(steps)
            if id(item) in lacking or position in logins
        ]

    async def require_signed_in(self, asked: str, page: Page) -> None:
        """`asked` is the address at which the visit began."""
        address = address_of(page.url)
        if address != address_of(asked) and (
            address in self.addresses or _LOGIN_PATH.search(address)
        ):
            raise SignedOut(f"The site led to its login page, {address}.")
        for kind, value in await _signs(page):
            if kind == "form" and self._is_login_form(value):
                raise SignedOut("The page shows a login form.")
            if (kind, value) in self.usual:
                continue
            if kind == "link" and value in self.addresses:
                raise SignedOut(f"The page offers to sign in, with a link to {value}.")
            if kind == "refused" and site_of(value) == site_of(page.url):
                raise SignedOut(f"The site answered {value} with status 401.")

    def _is_login_form(self, names: str) -> bool:
        fields = set(names.split("\t"))
        return not self.forms or any(fields <= set(form.split("\t")) for form in self.forms)


async def sign_in(
    browser: Browser,
    script: Script,
    starts: Sequence[str],
    storage: dict[str, Any] | None,
    timeout: float,
    pages: Collection[str] = (),
) -> Login:
    """The script begins at the first of `starts` that opens. `pages` are the examples' URLs."""
    addresses: set[str] = set()
    forms: set[str] = set()

    def note(url: object, signs: object) -> None:
        addresses.add(address_of(str(url)))
        forms.update(value for kind, value in _parsed(str(signs)) if kind == "form")

    async with record(browser, starts[0], storage=storage) as session:
        await session.context.expose_function("__bananalyzeLogin", note)
        await session.context.add_init_script(_REPORT_TYPING % _script())
        session.context.set_default_timeout(timeout * 1000)
        traffic, page = Traffic(session.context), await session.context.new_page()
        start = await _open_any(session, page, starts)
        await traffic.settle(page)
        try:
            await run_script(script, page)
        except InputError as error:
            raise InputError(f"The login, which began at {start}, failed. {error}") from None
        await traffic.settle(page)
        state: Any = await session.context.storage_state()
        usual = set(await _signs(page))
    # Some sites ask for the login on the very page that was wanted, or that it leads to.
    wanted = {path_of(url).rstrip("/") for url in pages}
    addresses -= {address for address in addresses if path_of(address).rstrip("/") in wanted}
    if not any(kind == "form" for kind, _ in usual):
        addresses.discard(address_of(page.url))
    session.archive.storage = state
    typed = (*session.typed, *_sent_passwords(session.archive))
    return Login(state, session.archive, typed, addresses, forms, usual)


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


@cache
def _script() -> str:
    return Path(__file__).with_suffix(".js").read_text(encoding="ascii")


async def _signs(page: Page) -> list[tuple[str, str]]:
    return _parsed("\n".join(await in_each_frame(page, f"({_script()})()", hidden_too=False)))


def _parsed(lines: str) -> list[tuple[str, str]]:
    signs = (line.partition(" ") for line in lines.splitlines())
    return [(kind, value if kind == "form" else address_of(value)) for kind, _, value in signs]


def _sent_passwords(archive: Archive) -> Iterator[Typed]:
    """A script may send the password with `page.request`, and never type it."""
    for exchange in archive.exchanges:
        for hit in find_in_text(exchange.request_body, "sent", Rules()):
            if is_typed_name(hit.name):
                yield Typed(hit.value, frozenset({hit.name}))
