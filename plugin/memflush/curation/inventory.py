"""What is remembered: the items of a kind, a project, a status and a time."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from memflush.curation.audit import AuditedItem, Scope, describe
from memflush.curation.items import Placed, Shelf, day_of
from memflush.errors import InputError, member_of
from memflush.notes.format import project_name
from memflush.notes.item import Kind, Status
from memflush.store import Store


class ItemState(StrEnum):
    """A `Status`, in which `live` is only what the agent may be given today."""

    LIVE = "live"
    HELD = "held"
    EXPIRED = "expired"
    REPLACED = "replaced"
    RESOLVED = "resolved"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Sieve:
    """What is None lets all through."""

    kind: Kind | None = None
    project: str | None = None
    """Empty for the items that name no project."""
    state: ItemState | None = None

    @classmethod
    def of(cls, kind: str | None, project: str | None, status: str | None) -> "Sieve":
        return cls(
            None if kind is None else member_of(Kind, kind, "kind"),
            project,
            None if status is None else member_of(ItemState, status, "status"),
        )

    def passes(self, placed: Placed, shelf: Shelf, today: date) -> bool:
        item = placed.item
        return (
            self.kind in (None, item.kind)
            and (self.project is None or project_name(self.project).casefold() == item.project.casefold())
            and (
                self.state is None
                or self.state is state_of(shelf.standing(placed)[0], placed.is_held, item.until, today)
            )
        )


def state_of(status: Status, is_held: bool, until: date | None, today: date) -> ItemState:
    if status is not Status.LIVE:
        return ItemState(status)
    if is_held:
        return ItemState.HELD
    return ItemState.EXPIRED if until and until < today else ItemState.LIVE


def inventory(store: Store, sieve: Sieve, since: date | None, until: date | None) -> list[AuditedItem]:
    """Oldest first. A line that was copied to a second place is still one item."""
    days = Scope(since, until)
    if since and until and since > until:
        raise InputError(f"The first day, {since}, comes after the last, {until}.")
    shelf, today = Shelf(store), store.now().date()
    return [
        describe(store, shelf, placed)
        for placed in shelf.items(path for path in shelf.paths() if days.has_day(day_of(path)))
        if days.has_day(placed.item.day) and sieve.passes(placed, shelf, today)
    ]
