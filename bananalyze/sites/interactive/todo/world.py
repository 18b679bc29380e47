"""Lists and the items on them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import Self

from bananalyze.sites.interactive.words import days
from bananalyze.sites.interactive.world import Mismatch, Row, World, fold

PRIORITIES = ("None", "Low", "Medium", "High")

_ITEMS = {
    "Work": (
        "Draft the quarterly plan", "Review the hiring rubric", "Send the budget to finance",
        "Update the team handbook", "Prepare demo slides", "File the expense report",
        "Write release notes", "Book the offsite venue", "Answer the vendor survey",
        "Tidy the shared drive", "Renew the domain name", "Plan the onboarding week",
    ),
    "Home": (
        "Descale the kettle", "Fix the dripping tap", "Water the ferns", "Test the smoke alarms",
        "Oil the garden gate", "Sort the recycling", "Defrost the freezer", "Hang the hall mirror",
        "Bleed the radiators", "Clear the gutters", "Repot the basil", "Wash the curtains",
    ),
    "Errands": (
        "Collect the dry cleaning", "Return library books", "Post the birthday parcel",
        "Buy printer paper", "Get a spare key cut", "Pick up the prescription",
        "Drop off old batteries", "Top up the travel card", "Order coffee beans",
        "Have the boots resoled", "Buy stamps", "Refill the gas bottle",
    ),
    "Personal": (
        "Book a dental check-up", "Renew the passport", "Call Aunt Rosa", "Back up the photos",
        "Sign up for pottery", "Finish the mystery novel", "Compare phone plans",
        "Plan the coast walk", "Service the bicycle", "Learn a new bread recipe",
        "Write to the landlord", "Restring the guitar",
    ),
}  # fmt: skip
_NOTES = (
    "Should take ten minutes.", "Best done in the morning.", "Check last year's notes first.",
    "Keep the receipt.", "Can wait if the week gets busy.",
)  # fmt: skip


@dataclass(kw_only=True)
class TodoList(Row):
    table = "lists"
    name: str

    @property
    def caption(self) -> str:
        return f"List “{self.name}”"


@dataclass(kw_only=True)
class Item(Row):
    table = "items"
    title: str
    list: str
    due: date | None = None
    priority: str = "None"
    notes: str = ""
    done: bool = False
    position: int = field(default=0, compare=False)
    first_list: str = field(default="", compare=False)

    @property
    def caption(self) -> str:
        return f"To-do “{self.title}” in {self.list}"


@dataclass(kw_only=True)
class Todo(World):
    lists: list[TodoList] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)

    @property
    def list_names(self) -> list[str]:
        return [entry.name for entry in self.lists]

    def open_items(self, list_name: str = "") -> list[Item]:
        chosen = (item for item in self.items if not item.done)
        if list_name:
            chosen = (item for item in chosen if fold(item.list) == fold(list_name))
        return sorted(chosen, key=lambda item: item.position)

    def by_date(self) -> list[Item]:
        return sorted(self.open_items(), key=lambda item: item.due or date.max)

    def put_last(self, item: Item) -> Item:
        item.position = max((other.position for other in self.items), default=0) + 1
        return item

    def mismatches(self, found: Self) -> Iterator[Mismatch]:
        yield from super().mismatches(found)
        for name in self.list_names:
            ours, theirs = self._order(name, self), self._order(name, found)
            # An item that is missing or doubled is a mismatch already, and says nothing of order.
            ours = [title for title in ours if fold(title) in map(fold, theirs)]
            if len(ours) == len(theirs) and list(map(fold, ours)) != list(map(fold, theirs)):
                yield Mismatch("order", ours, theirs, f"List “{name}”")

    def _order(self, list_name: str, state: Self) -> list[str]:
        """Order counts only among items that began in the list: no prompt places a newcomer."""
        settled = {
            fold(item.title) for item in self.open_items(list_name) if item.first_list == list_name
        }
        return [item.title for item in state.open_items(list_name) if fold(item.title) in settled]


def make_world(dice: Random, today: date, user: str) -> Todo:
    """Nothing is overdue or due today: the tasks that care about that arrange it."""
    world = Todo(today=today, user=user)
    for name, titles in _ITEMS.items():
        world.add(TodoList(name=name))
        for number, title in enumerate(dice.sample(titles, dice.randint(8, 10))):
            item = Item(title=title, list=name, first_list=name, done=number < 2)
            if dice.random() < 0.7:
                item.due = today + days(dice.randint(1, 14) * (-1 if item.done else 1))
            item.priority = dice.choices(PRIORITIES, (6, 1, 2, 1))[0]
            item.notes = dice.choice(_NOTES) if dice.random() < 0.3 else ""
            world.add(world.put_last(item))
    return world
