"""Messages, labels, contacts and settings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import Self

from bananalyze.sites.interactive.words import PEOPLE, days
from bananalyze.sites.interactive.world import Mismatch, Row, World

FOLDERS = ("Inbox", "Sent", "Drafts", "Archive", "Trash")
GONE = "Gone"
"""Where a message deleted for ever lies, since deleting a sent one does not unsend it."""

# Reading is no damage: a new message that was merely opened also counts as left alone.
_WILL_DO = {"new": ("new", "opened", "unread"), "read": ("read", "opened"), "unread": ("unread",)}

_LETTERS = (
    ("Lunch on Thursday?", "There is a new noodle place by the canal. Shall we try it?"),
    ("Slides from the workshop", "Thanks for coming. I have put the slides on the shared drive."),
    ("Desk move", "We move to the third floor next month. Please label your boxes."),
    ("Draft press release", "Could you read the second paragraph? It still feels stiff to me."),
    ("Cycling on Sunday", "We leave from the bridge at eight. Bring a spare tube."),
    ("Interview feedback", "I liked the candidate's questions. Let us talk before we decide."),
    ("Printer is fixed", "The engineer found a paper clip. All is well again."),
    ("Holiday cover", "I am away for a week in the autumn. Can you watch the support queue?"),
    ("Book club pick", "This month it is the lighthouse novel. It is short, I promise."),
    ("Survey results", "Two thirds of customers want a simpler checkout. More soon."),
    ("Spare monitor", "There is one in the cupboard if you still need it."),
    ("Photos from the picnic", "They came out well, even the ones in the rain."),
    ("Style guide changes", "We now write dates with the month spelled out."),
    ("Fire drill", "Expect the alarm some time in the morning. We meet in the car park."),
    ("Thank you", "Your notes saved me an afternoon. Coffee is on me."),
    ("Conference ideas", "I have three talk proposals and room for two. Opinions welcome."),
    ("Plant rota", "You have the big fig this month. It likes to be ignored."),
    ("New starter", "Our new designer joins on Monday. Do say hello."),
    ("Lost umbrella", "A green one was left in the kitchen. Is it yours?"),
    ("Roadmap questions", "I left a few comments on the second half of the plan."),
    ("Cake in the kitchen", "Lemon and poppy seed. It will not last until noon."),
    ("Training budget", "There is some left for this year, if you have a course in mind."),
    ("Quiet room booking", "The sign-up sheet has moved to the door. Half an hour at most."),
    ("Charity run", "We need one more for the relay team. The legs are three miles each."),
)


@dataclass(kw_only=True)
class Message(Row):
    table = "messages"
    sender: str
    to: list[str]
    cc: list[str] = field(default_factory=list)
    subject: str
    body: str
    folder: str = "Inbox"
    starred: bool = False
    labels: list[str] = field(default_factory=list)
    forwarded: str = ""
    """The whole text of the message that this one passes on."""
    sender_name: str = field(default="", compare=False)
    day: date = field(compare=False)
    minute: int = field(default=0, compare=False)
    seen: str = field(default="read", compare=False)
    """`new`, `opened` (it was new), or marked as `read` or `unread`."""

    @property
    def caption(self) -> str:
        kind = "Draft" if self.folder == "Drafts" else "Message"
        if self.subject:
            return f"{kind} “{self.subject}”"
        return f"{kind} to {', '.join(self.to) or 'nobody'}"

    @property
    def unread(self) -> bool:
        return self.seen in ("new", "unread")

    @property
    def gist(self) -> str:
        """The first paragraph after any greeting."""
        return next((part for part in self.body.split("\n\n") if not part.endswith(",")), "")

    @property
    def quoted(self) -> str:
        head = f"From: {self.sender_name} <{self.sender}>\nSubject: {self.subject}"
        return f"{head}\n\n{self.body}\n\n{self.forwarded}".strip()

    def open(self) -> None:
        self.seen = {"new": "opened", "unread": "read"}.get(self.seen, self.seen)

    def mark(self, seen: str) -> None:
        if self.unread != (seen == "unread"):
            self.seen = "new" if self.seen == "opened" else seen

    def mismatches(self, found: Self) -> Iterator[Mismatch]:
        yield from super().mismatches(found)
        if found.seen not in _WILL_DO[self.seen]:
            yield Mismatch("marked as read", not self.unread, not found.unread)


@dataclass(kw_only=True)
class Label(Row):
    table = "labels"
    name: str

    @property
    def caption(self) -> str:
        return f"Label “{self.name}”"


@dataclass(kw_only=True)
class Contact(Row):
    table = "contacts"
    name: str
    email: str
    phone: str = field(default="", compare=False)

    @property
    def caption(self) -> str:
        return f"Contact “{self.name}”"

    def mismatches(self, found: Self) -> Iterator[Mismatch]:
        yield from super().mismatches(found)
        if _digits(self.phone) != _digits(found.phone):
            yield Mismatch("phone", self.phone, found.phone)


@dataclass(kw_only=True)
class Mail(World):
    messages: list[Message] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    contacts: list[Contact] = field(default_factory=list)
    away: bool = False
    away_until: date | None = None
    away_message: str = ""

    @property
    def address(self) -> str:
        return address_of(self.user)

    def newest_first(self) -> list[Message]:
        kept = (message for message in self.messages if message.folder != GONE)
        return sorted(kept, key=lambda one: (one.day, one.minute, one.id), reverse=True)

    def folder(self, name: str) -> list[Message]:
        return [message for message in self.newest_first() if message.folder == name]

    def receive(
        self, dice: Random, sender: Contact, subject: str, body: str, *, age: int | None = None
    ) -> Message:
        message = Message(
            sender=sender.email,
            sender_name=sender.name,
            to=[self.address],
            subject=subject,
            body=f"Hello {self.user.split()[0]},\n\n{body}\n\n{sender.name}",
            day=self.today - days(dice.randint(1, 20) if age is None else age),
            minute=dice.randrange(7 * 60, 18 * 60),
        )
        return self.add(message)

    def written(self, to: list[str], subject: str, body: str) -> Message:
        """A message from the user, not yet in the mailbox."""
        return Message(
            sender=self.address,
            sender_name=self.user,
            to=to,
            subject=subject,
            body=body,
            folder="Sent",
            day=self.today,
            minute=18 * 60,
        )


def address_of(name: str, domain: str = "harbourworks.test") -> str:
    return f"{name.lower().replace(' ', '.')}@{domain}"


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def make_world(dice: Random, today: date, user: str) -> Mail:
    world = Mail(today=today, user=user)
    for name in ("Follow up", "Receipts", "Team"):
        world.add(Label(name=name))
    for name in sorted(dice.sample([name for name in PEOPLE if name != user], 9)):
        phone = f"555 01{dice.randrange(100):02}"
        world.add(Contact(name=name, email=address_of(name), phone=phone))
    folders = ["Inbox"] * 18 + ["Archive"] * 4 + ["Trash"] * 2
    for (subject, body), folder in zip(dice.sample(_LETTERS, 24), folders, strict=True):
        message = world.receive(dice, dice.choice(world.contacts), subject, body)
        message.folder = folder
        message.seen = "new" if folder == "Inbox" and dice.random() < 0.3 else "read"
        message.starred = dice.random() < 0.12
        message.labels = ["Team"] if dice.random() < 0.2 else []
    for answered in world.folder("Archive")[:2]:
        reply = world.written([answered.sender], f"Re: {answered.subject}", "Noted, thank you.")
        reply.day = answered.day
        world.add(reply)
    return world
