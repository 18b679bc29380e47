"""A site is pages and actions over a world. It knows nothing of HTTP, cookies or storage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from bananalyze.sites.interactive.forms import Form
from bananalyze.sites.interactive.world import World

W = TypeVar("W", bound=World)
Context = dict[str, Any]


@dataclass(frozen=True)
class Done:
    message: str
    go_to: str | None = None
    """A path within the site. Without one, the user goes back to the page of the form."""
    added: int | None = None
    """The id of a new row that the next page should choose."""
    if_unchanged: str = "Nothing was changed: it was that way already."
    """Takes the place of `message` if the world is as it was."""


@dataclass
class InteractiveSite(Generic[W]):
    id: str
    name: str
    description: str
    world_type: type[W]
    pages: dict[str, tuple[str, Callable[[W, Form], Context]]] = field(default_factory=dict)
    actions: dict[str, Callable[[W, Form], Done]] = field(default_factory=dict)

    @property
    def home(self) -> str:
        return f"/ui/{self.id}"

    def page(self, path: str) -> Callable[[Callable[[W, Form], Context]], None]:
        """Answers `GET <home>/<path>` with the template that is named as the function is."""

        def register(view: Callable[[W, Form], Context]) -> None:
            self.pages[path] = (f"{self.id}/{view.__name__}.html", view)

        return register

    def action(self, act: Callable[[W, Form], Done]) -> None:
        """The function `save_item` answers `POST <home>/save-item`."""
        self.actions[act.__name__.replace("_", "-")] = act
