"""A notice says what happened, and nothing that did not."""

import pytest

from bananalyze.sessions.store import Session
from bananalyze.sessions.visits import act
from bananalyze.sessions.worlds import world_of
from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.words import clock

UNCHANGED = "Nothing was changed: it was that way already."


def opened(task):
    session = Session(0, "", task, 0, None, None)
    return session, world_of(session)


def notice(session, action, rows, **sent):
    act(session, action, Form([*(("id", str(row.id)) for row in rows), *sent.items()]))
    return world_of(session).flash.message


@pytest.mark.parametrize(
    ("sources", "folder", "said"),
    [
        (["Drafts"], "Trash", "Discarded 1 draft."),
        (["Inbox", "Drafts"], "Trash", "Moved 1 message to Trash. Discarded 1 draft."),
        (["Sent"], "Inbox", "1 message stayed in Sent."),
        (["Archive", "Inbox"], "Inbox", "Moved 1 message to Inbox. 1 message stayed in Inbox."),
        (["Trash"], "Trash", "1 message stayed in Trash."),
        (["Trash"], "Gone", "Deleted 1 message for ever."),
    ],
)
def test_moving_mail(sources, folder, said):
    session, world = opened("mail.send-draft")
    rows = [world.folder(name)[0] for name in sources]
    assert notice(session, "move-messages", rows, folder=folder) == said


def test_ones_own_message_goes_back_to_sent():
    session, world = opened("mail.send-draft")
    own = world.folder("Sent")[:1]
    notice(session, "move-messages", own, folder="Trash")
    assert notice(session, "move-messages", own, folder="Inbox") == "Moved 1 message to Sent."


def test_only_the_messages_that_changed_are_counted():
    session, world = opened("mail.mark-alerts-read")
    rows = [next(one for one in world.messages if one.unread == state) for state in (True, False)]
    assert notice(session, "mark-messages", rows, mark="read") == "Marked 1 message as read."
    assert notice(session, "mark-messages", rows, mark="read") == UNCHANGED
    assert notice(session, "mark-messages", rows, mark="unlabel", label="Receipts") == UNCHANGED


def test_a_drop_where_the_thing_already_is_reports_no_move():
    session, world = opened("todo.add-item")
    item = world.items[0]
    assert notice(session, "move-item", [item], list=item.list) == UNCHANGED
    session, world = opened("cal.move-event")
    event = next(one for one in world.events if not one.organiser)
    place = {"date": str(event.day), "start": clock(event.start)}
    assert notice(session, "move-event", [event], **place) == UNCHANGED
    session, world = opened("shop.prune-wish-list")
    wished = next(one for one in world.products if one.wished)
    assert notice(session, "set-wish", [wished], wished="1") == UNCHANGED
