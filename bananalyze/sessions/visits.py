"""What showing a page or taking a form does to a session's world."""

from typing import Any

from starlette.requests import Request

from bananalyze.sessions.store import Session
from bananalyze.sessions.worlds import pack, require_room, world_of
from bananalyze.sites.interactive.apps import SITES
from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.render import PageRequest, render
from bananalyze.sites.interactive.site import Done, InteractiveSite
from bananalyze.sites.interactive.world import Flash, Refusal


def site_of(session: Session) -> InteractiveSite[Any]:
    return SITES[session.eval_id.partition(".")[0]]


async def form_of(request: Request) -> Form:
    async with request.form() as sent:
        return Form((key, text) for key, text in sent.multi_items() if isinstance(text, str))


def show_page(session: Session, path: str, query: Form) -> str:
    world = world_of(session)
    visit = PageRequest(site_of(session), path, query, session.id, world.flash)
    page = render(world, visit, finished=session.status is not None)
    # Showing a page changes the world too: it marks a message as read, and clears the flash.
    world.flash = None
    session.world = pack(world)
    return page


def act(session: Session, name: str, form: Form) -> Done:
    world = world_of(session)
    before = pack(world)
    done = site_of(session).actions[name](world, form)
    require_room(world)
    message = done.if_unchanged if pack(world) == before else done.message
    world.flash = Flash(message, added=done.added)
    session.world = pack(world)
    return done


def note_refusal(session: Session, name: str, form: Form, refusal: Refusal) -> None:
    world = world_of(session)
    world.flash = Flash(str(refusal), True, name, refusal.field, form.values)
    session.world = pack(world)
