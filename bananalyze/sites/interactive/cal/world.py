"""Events. Times are minutes from midnight, and an event stays within its day."""

from dataclasses import dataclass, field
from datetime import date
from random import Random

from bananalyze.sites.interactive.words import PEOPLE, clock, days, monday_of, short_date
from bananalyze.sites.interactive.world import Row, World

CALENDARS = ("Work", "Personal", "Focus")
ROOMS = ("Aspen room", "Birch room", "Cedar room", "Maple room")

_TITLES = {
    "Work": (
        "Design review", "Budget check-in", "Hiring panel", "Roadmap session", "Customer call",
        "Sprint demo", "Vendor meeting", "Support triage", "Launch briefing", "Retrospective",
        "Pricing workshop", "Legal review", "Research readout", "Partner update",
    ),
    "Personal": ("Swimming", "Haircut", "Piano lesson", "Eye test", "Yoga class", "School run"),
    "Focus": ("Inbox sweep", "Reading hour", "Prototype time", "Report writing"),
}  # fmt: skip


@dataclass(kw_only=True)
class Event(Row):
    table = "events"
    title: str
    day: date
    start: int
    end: int
    calendar: str = "Work"
    location: str = ""
    guests: list[str] = field(default_factory=list)
    notes: str = ""
    organiser: str = ""
    """Set on an invitation, which can be answered but not edited."""
    reply: str = ""

    @property
    def label(self) -> str:
        return f"{self.title}, {short_date(self.day)}, {clock(self.start)} to {clock(self.end)}"

    @property
    def caption(self) -> str:
        return f"Event “{self.title}” on {short_date(self.day)} at {clock(self.start)}"

    def overlaps(self, other: "Event") -> bool:
        return self.day == other.day and self.start < other.end and other.start < self.end


@dataclass(kw_only=True)
class Cal(World):
    people: list[str]
    events: list[Event] = field(default_factory=list)

    def on(self, day: date) -> list[Event]:
        return sorted((event for event in self.events if event.day == day), key=in_time_order)

    def next_week(self) -> list[date]:
        """Monday to Friday."""
        return [monday_of(self.today) + days(7 + number) for number in range(5)]

    def clear(self, day: date) -> None:
        self.events = [event for event in self.events if event.day != day]


def in_time_order(event: Event) -> tuple[date, int, int]:
    return event.day, event.start, -event.end


def make_world(dice: Random, today: date, user: str) -> Cal:
    """Last week, this week and the next two. No title comes twice in a week."""
    people = sorted(dice.sample([name for name in PEOPLE if name != user], 8))
    world = Cal(today=today, user=user, people=people)
    kinds = [(title, calendar) for calendar, titles in _TITLES.items() for title in titles]
    for week in (-7, 0, 7, 14):
        unused = dice.sample(kinds, 15)
        for weekday in range(5):
            day = monday_of(today) + days(week + weekday)
            for hour in dice.sample((9, 11, 13, 15), dice.randint(2, 3)):
                title, calendar = unused.pop()
                start = hour * 60 + dice.choice((0, 0, 30))
                end = start + dice.choice((60, 60, 90))
                event = Event(title=title, day=day, start=start, end=end, calendar=calendar)
                if calendar == "Work":
                    event.location = dice.choice(ROOMS)
                    event.guests = dice.sample(people, dice.randint(2, 3))
                world.add(event)
    return world
