"""The pages and actions of the mail client."""

import re
from collections import Counter

from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.mail.world import FOLDERS, GONE, Contact, Label, Mail, Message
from bananalyze.sites.interactive.paging import has_words, sheet_of
from bananalyze.sites.interactive.site import Context, Done, InteractiveSite
from bananalyze.sites.interactive.words import counted
from bananalyze.sites.interactive.world import Missing, Refusal, fold

site = InteractiveSite(
    "mail", "Pigeon", "A mail client with folders, labels, drafts and contacts.", Mail
)

PAGE_SIZE = 15
MAX_QUOTED = 8000
_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+")
_MARKS = {
    "read": "Marked {} as read.",
    "unread": "Marked {} as unread.",
    "star": "Starred {}.",
    "unstar": "Removed the star from {}.",
    "label": "Labelled {}.",
    "unlabel": "Removed the label from {}.",
}


@site.page("")
def mailbox(world: Mail, query: Form) -> Context:
    heading = query.get("label") or query.get("folder") or "Inbox"
    kept = [message for message in world.newest_first() if message.folder != "Trash"]
    if words := query.get("q"):
        heading = f"Results for “{words}”"
        rows = [message for message in world.newest_first() if _matches(message, words)]
    elif query.get("label"):
        rows = [message for message in kept if heading in message.labels]
    elif heading == "Starred":
        rows = [message for message in kept if message.starred]
    elif heading in FOLDERS:
        rows = world.folder(heading)
    else:
        raise Missing("There is no such folder.")
    return {**_frame(world, query), "heading": heading, "sheet": sheet_of(rows, query, PAGE_SIZE)}


@site.page("message")
def reading(world: Mail, query: Form) -> Context:
    message = _message(world, query.get("id"))
    message.open()
    return {**_frame(world, query), "heading": message.folder, "message": message}


@site.page("contacts")
def contacts(world: Mail, query: Form) -> Context:
    chosen = next((one for one in world.contacts if str(one.id) == query.get("row")), None)
    return {**_frame(world, query), "heading": "Contacts", "contact": chosen}


@site.page("settings")
def settings(world: Mail, query: Form) -> Context:
    return {**_frame(world, query), "heading": "Settings"}


def _frame(world: Mail, query: Form) -> Context:
    """The message that the writing dialog begins with."""
    kind, draft = query.get("dialog"), world.written([], "", "")
    if kind == "draft":
        draft = _message(world, query.get("row"))
    elif kind in ("reply", "forward"):
        original = _message(world, query.get("id"))
        if kind == "reply":
            draft.to = original.to if original.sender == world.address else [original.sender]
            draft.subject = f"Re: {original.subject.removeprefix('Re: ')}"
        else:
            draft.subject, draft.forwarded = f"Fwd: {original.subject}", original.quoted
    return {"draft": draft}


def _matches(message: Message, words: str) -> bool:
    def holds(term: str) -> bool:
        if term.startswith("from:"):
            return has_words(term[5:], message.sender, message.sender_name)
        if term in ("is:unread", "is:starred"):
            return message.unread if term == "is:unread" else message.starred
        people = (message.sender, message.sender_name, *message.to, *message.cc)
        return has_words(term, message.subject, message.body, *people)

    return all(map(holds, fold(words).split()))


@site.action
def move_messages(world: Mail, form: Form) -> Done:
    folder = form.choice("folder", ("Inbox", "Archive", "Trash", GONE))
    outcomes = Counter(_move(world, message, folder) for message in _chosen(world, form))
    notice = " ".join(text.format(counted(n, noun)) for (text, noun), n in outcomes.items())
    return Done(notice, "" if form.get("leave") else None, if_unchanged=notice)


def _move(world: Mail, message: Message, folder: str) -> tuple[str, str]:
    """What became of the message, as a sentence and the noun to count in it."""
    if message.folder == "Drafts":
        if folder != "Trash":
            raise Refusal("A draft can only be sent or deleted.")
        world.remove(message)
        return "Discarded {}.", "draft"
    if folder == GONE and message.folder != "Trash":
        raise Refusal("Only messages in Trash can be deleted for ever.")
    if folder == "Inbox" and message.sender == world.address:
        folder = "Sent"
    if folder == message.folder:
        return f"{{}} stayed in {folder}.", "message"
    message.folder = folder
    return "Deleted {} for ever." if folder == GONE else f"Moved {{}} to {folder}.", "message"


@site.action
def mark_messages(world: Mail, form: Form) -> Done:
    mark, chosen = form.choice("mark", _MARKS), _chosen(world, form)
    before = list(map(_marks_of, chosen))
    for message in chosen:
        if mark in ("read", "unread"):
            message.mark(mark)
        elif mark in ("star", "unstar"):
            message.starred = mark == "star"
        else:
            label = form.choice("label", [label.name for label in world.labels])
            if mark == "unlabel":
                message.labels = [name for name in message.labels if name != label]
            elif label not in message.labels:
                message.labels = [*message.labels, label]
    changed = sum(old != _marks_of(message) for old, message in zip(before, chosen, strict=True))
    # Staying on a message would read it again.
    leave = mark == "unread" and form.get("leave")
    return Done(_MARKS[mark].format(counted(changed, "message")), "" if leave else None)


@site.action
def send_message(world: Mail, form: Form) -> Done:
    message = world.written(
        _addresses(world, form, "to"),
        form.line("subject", required=False, longest=200),
        form.text("body", longest=4000),
    )
    message.cc = _addresses(world, form, "cc")
    if form.get("forward"):
        message.forwarded = _message(world, form.get("forward")).quoted[:MAX_QUOTED]
    if form.get("id"):
        earlier = _message(world, form.get("id"))
        if earlier.folder != "Drafts":
            raise Refusal("This message has already been sent.")
        message.forwarded = earlier.forwarded
        message.starred, message.labels = earlier.starred, earlier.labels
        world.remove(earlier)
    world.add(message)
    if form.get("keep"):
        message.folder = "Drafts"
        return Done("Saved the draft.")
    if not message.to:
        raise Refusal("Add at least one recipient.", "to")
    if not message.subject:
        raise Refusal("Add a subject.", "subject")
    return Done(f"Sent to {', '.join(message.to)}.")


@site.action
def create_label(world: Mail, form: Form) -> Done:
    label = world.add(Label(name=form.new_name(label.name for label in world.labels)))
    return Done(f"Created the label “{label.name}”.")


@site.action
def delete_label(world: Mail, form: Form) -> Done:
    label = world.find(Label, form.get("id"))
    world.remove(label)
    for message in world.messages:
        message.labels = [name for name in message.labels if name != label.name]
    return Done(f"Deleted the label “{label.name}”.")


@site.action
def save_contact(world: Mail, form: Form) -> Done:
    name, email, phone = form.line("name"), form.line("email"), form.line("phone", required=False)
    if not _ADDRESS.fullmatch(email):
        raise Refusal("Enter an address such as name@example.com.", "email")
    if not re.fullmatch(r"[0-9 ()+.-]*", phone):
        raise Refusal("A phone number holds digits, spaces and + ( ) - only.", "phone")
    if form.get("id"):
        vars(world.find(Contact, form.get("id"))).update(name=name, email=email, phone=phone)
    else:
        world.add(Contact(name=name, email=email, phone=phone))
    return Done(f"Saved {name}.")


@site.action
def delete_contact(world: Mail, form: Form) -> Done:
    contact = world.find(Contact, form.get("id"))
    world.remove(contact)
    return Done(f"Deleted {contact.name}.")


@site.action
def save_settings(world: Mail, form: Form) -> Done:
    world.away = bool(form.get("away"))
    world.away_until = form.day("until") if form.get("until") else None
    world.away_message = form.text("message", required=world.away)
    if world.away_until and world.away_until < world.today:
        raise Refusal("The last day cannot be in the past.", "until")
    return Done(f"Saved. Automatic replies are {'on' if world.away else 'off'}.")


def _message(world: Mail, identifier: str) -> Message:
    message = world.find(Message, identifier)
    if message.folder == GONE:
        raise Missing("That message was deleted.")
    return message


def _marks_of(message: Message) -> tuple[object, ...]:
    return message.unread, message.starred, *message.labels


def _chosen(world: Mail, form: Form) -> list[Message]:
    if not form.all("id"):
        raise Refusal("Select at least one message first.")
    return [_message(world, identifier) for identifier in form.all("id")]


def _addresses(world: Mail, form: Form, name: str) -> list[str]:
    """Addresses, `Name <address>` or the names of contacts, with commas between."""
    known = {fold(contact.name): contact.email for contact in world.contacts}
    addresses = []
    for part in re.split("[,;]", form.line(name, required=False, longest=500)):
        if part := part.strip():
            address = known.get(fold(part)) or part.rpartition("<")[2].removesuffix(">")
            if not _ADDRESS.fullmatch(address):
                raise Refusal(f"“{part}” is neither an address nor a contact's name.", name)
            addresses.append(address.lower())
    return list(dict.fromkeys(addresses))
