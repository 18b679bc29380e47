"""Finds a site, or its solver, by name."""

from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import TYPE_CHECKING, Any

from bananalyze.errors import InputError, suggest
from bananalyze.types.example import Example

if TYPE_CHECKING:
    from playwright.async_api import Page

    from bananalyze.sites.extraction.site import Site

BUNDLED_SEED = 1

HOSTS = {
    "fernhill": "fernhill-outdoor.test",
    "kuechenkontor": "kuechenkontor.test",
    "hirewell": "hirewell.test",
    "larkvalley": "larkvalley-health.test",
    "ashby": "ashby-tenders.test",
    "torqline": "torqline-parts.test",
    "courier": "harbour-courier.test",
    "sumai": "hinata-sumai.test",
    "layali": "layali-events.test",
    "sawdust": "sawdust-forum.test",
    "packwright": "packwright.test",
    "quillon": "quillon-library.test",
    "openledger": "openledger.test",
}
_NAMES = {host: name for name, host in HOSTS.items()}


def build_site(name: str, seed: int) -> "Site":
    if name not in HOSTS:
        raise InputError(f'There is no site "{name}". {suggest(name, HOSTS)}')
    site: Site = resolve_name(f"{__package__}.{name}.site:{name.title()}")(name, HOSTS[name], seed)
    return site


def has_solver(example: Example) -> bool:
    return example.domain in _NAMES


async def solve(page: "Page", example: Example) -> Any:
    """The answer to an example, read from a page that is already at the example's URL."""
    solver = _solver(example)
    if "hard" in example.tags:
        from bananalyze.sites.extraction.hard.solver import Solver

        return await Solver(page, example, _NAMES[example.domain], solver).solve()
    if example.intent == "detail":
        found = await solver.detail(page, example)
        return {field: found[field] for field in example.schema_}
    rows = await solver.rows(page, example)
    return [{field: row[field] for field in example.schema_} for row in rows]


async def explore(page: "Page", example: Example) -> Any:
    """Solves the example, then takes the detours that a recording must offer to other agents."""
    answer = await solve(page, example)
    if "pagination" in example.tags and (detour := getattr(_solver(example), "detour", None)):
        await detour(page)
    return answer


def _solver(example: Example) -> ModuleType:
    return import_module(f"{__package__}.{_NAMES[example.domain]}.solver")
