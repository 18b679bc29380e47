"""A failed task says which condition failed, and what else was changed."""

import json
from contextlib import suppress
from dataclasses import asdict
from random import Random

import pytest

from bananalyze.sessions.store import Session
from bananalyze.sessions.visits import act
from bananalyze.sessions.worlds import pack, world_of
from bananalyze.sites.interactive.apps import SITES
from bananalyze.sites.interactive.catalog import TASKS
from bananalyze.sites.interactive.findings import findings_of
from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.world import Refusal
from tests.sites.interactive.test_apps import USUAL

UNASKED = "which the task did not ask for."


def solved(task):
    return Session(0, "", task.id, 0, None, pack(task.wanted(0)))


def told(task, final):
    return [(one.subject, one.sentence) for one in findings_of(task, 0, final)]


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_there_are_findings_exactly_when_the_task_is_failed(task):
    untouched = findings_of(task, 0, task.build(0)[0])
    assert untouched and all(one.asked for one in untouched)
    session, dice = solved(task), Random(task.id)
    assert findings_of(task, 0, world_of(session)) == []
    for _ in range(12):
        row = str(dice.randint(1, world_of(session).last_id))
        sent = {**USUAL, "id": dice.choice((row, row, "")), "target": "6", "address": "37"}
        with suppress(Refusal):
            act(session, dice.choice(list(SITES[task.sub_site].actions)), Form(sent.items()))
            findings = findings_of(task, 0, final := world_of(session))
            assert bool(findings) != task.passes(0, final)
            assert json.dumps([asdict(one) for one in findings])


def test_a_wrong_field_is_told_apart_from_one_that_was_to_stay():
    task = TASKS["cal.extend-event"]
    final = task.wanted(0)
    (event,) = (one for one in task.build(0)[0].events if one not in final.events)
    moved = final.find(type(event), str(event.id))
    right_end, moved.end, moved.notes = moved.end, 23 * 60, "Bring cake"
    should = f"{right_end // 60:02}:{right_end % 60:02}"
    assert told(task, final) == [
        (event.caption, f"It should have the end {should}, but has 23:00."),
        (event.caption, f"Its notes changed from none to “Bring cake”, {UNASKED}"),
    ]


def test_a_deleted_item_is_not_also_a_change_of_order():
    task = TASKS["todo.add-item"]
    final = task.wanted(0)
    final.remove(item := final.open_items("Work")[1])
    assert told(task, final) == [(f"To-do “{item.title}” in Work", f"It was deleted, {UNASKED}")]


def test_a_change_of_order_names_its_list():
    task = TASKS["todo.add-item"]
    final = task.wanted(0)
    final.open_items("Work")[-1].position = -1
    ((subject, sentence),) = told(task, final)
    assert subject == "List “Work”" and sentence.startswith("Its order changed from")


def test_an_unsent_draft_is_told_apart_from_the_message_that_it_was_to_become():
    task = TASKS["mail.send-draft"]
    subject = task.wanted(0).messages[-1].subject
    assert [name for name, _ in told(task, task.build(0)[0])] == [
        f"Message “{subject}”",
        f"Draft “{subject}”",
    ]


def test_a_draft_that_was_saved_again_is_still_the_same_draft():
    task = TASKS["mail.send-draft"]
    final = task.wanted(0)
    draft = final.messages[-1]
    draft.folder = "Drafts"
    assert told(task, final) == [
        (f"Message “{draft.subject}”", "It should have the folder “Sent”, but has “Drafts”.")
    ]
