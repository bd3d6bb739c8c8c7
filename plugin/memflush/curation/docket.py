"""The items that are up for review, a page at a time. Notes are read only until the page is full."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice

from memflush.curation.audit import AuditedItem, Scope, describe, history
from memflush.curation.shelf import Placed, Shelf, day_of, is_held
from memflush.curation.verdicts import Action
from memflush.notes.item import Kind, Status
from memflush.store import Store

PAGE = 40


@dataclass(frozen=True)
class Case:
    item: AuditedItem
    promoted_to: str | None
    actions: list[Action]
    """The verdicts that make sense for it now."""


@dataclass(frozen=True)
class Docket:
    cases: list[Case]
    has_more: bool


def docket(store: Store, scope: Scope, *, unchecked: bool, seen: Collection[str]) -> Docket:
    """Held items of any day, as they wait for a verdict; then the scope's days, the latest first.

    Verdicts move lines and take items out of the unchecked, so a page goes on from the ids that were
    `seen`, and not from an offset.
    """
    shelf = Shelf(store)
    paths = [path for path in shelf.paths() if is_held(path) or scope.has_day(day_of(path))]
    paths.sort(key=lambda path: (is_held(path), day_of(path) or date.min), reverse=True)
    wanted = (
        placed
        for path in paths
        for placed in shelf.stream(path)
        if (placed.is_held or scope.has_day(placed.item.day)) and not (unchecked and placed.mark)
    )
    found = list(islice(_new(wanted, set(seen)), PAGE + 1))
    items = (describe(store, shelf, placed) for placed in found[:PAGE])
    return Docket(_cases(shelf, items), has_more=len(found) > PAGE)


def chain(store: Store, item_id: str) -> list[Case]:
    """An item and its history: all whose standing a verdict on it can change."""
    return _cases(Shelf(store), history(store, item_id))


def actions_for(item: AuditedItem, *, is_promoted: bool) -> list[Action]:
    if item.status is Status.DROPPED:
        return []
    actions = [Action.EDIT, Action.DROP] if item.verdict else [Action.KEEP, Action.EDIT, Action.DROP]
    if item.status is Status.LIVE and item.kind is Kind.OPEN_QUESTION:
        actions.append(Action.RESOLVE)
    if item.status is Status.LIVE and not is_promoted:
        actions.append(Action.PROMOTE)
    return actions


def _new(items: Iterable[Placed], seen: set[str]) -> Iterator[Placed]:
    """A line that was copied to a second place is still one item."""
    for placed in items:
        if placed.item.id not in seen:
            seen.add(placed.item.id)
            yield placed


def _cases(shelf: Shelf, items: Iterable[AuditedItem]) -> list[Case]:
    homes = {id_: path for path, section in shelf.sections().items() for id_ in section.ids}
    return [Case(item, homes.get(item.id), actions_for(item, is_promoted=item.id in homes)) for item in items]
