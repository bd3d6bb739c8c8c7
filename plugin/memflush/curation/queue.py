"""What is up for review, a week and a page at a time: the items, and what did not reach the notes.

A review steps over the weeks in which nothing happened, and reads notes only until its page is full.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice

from memflush.curation.audit import AuditedItem, Scope, days_with_items, describe, extent_of, history, within
from memflush.curation.items import Placed, Shelf, day_of, is_held
from memflush.curation.verdicts import Action
from memflush.journal.reports import Omission, SessionSummary
from memflush.notes.item import Kind, Status
from memflush.store import Store

PAGE = 40
_REST_OF_WEEK = timedelta(days=6)


@dataclass(frozen=True)
class Week:
    since: date
    until: date
    earlier: date | None
    later: date | None
    """The last days of the nearest weeks that have something to show."""


@dataclass(frozen=True)
class Overview:
    workspace: str
    week: Week | None
    """None until something has been said or noted."""
    sessions: list[SessionSummary]
    """Those that were going on in the week, the latest first."""
    pending_messages: int


@dataclass(frozen=True)
class QueuedItem:
    item: AuditedItem
    promoted_to: str | None
    actions: list[Action]
    """The verdicts that make sense for it now."""


@dataclass(frozen=True)
class Docket:
    cases: list[QueuedItem]
    has_more: bool


@dataclass(frozen=True)
class Omissions:
    omissions: list[Omission]
    has_more: bool


def overview(store: Store, until: date | None) -> Overview:
    week = week_among(store.reports.active_days().union(days_with_items(store)), until)
    sessions = store.reports.sessions(extent_of(store, Scope(week.since, week.until))) if week else []
    return Overview(store.settings.workspace.name, week, sessions, store.ledger.count_pending())


def week_among(days: Collection[date], until: date | None = None) -> Week | None:
    """The seven days that end on `until`, or else on the last of the days."""
    if not days:
        return None
    until = until or max(days)
    since = max(until, date.min + _REST_OF_WEEK) - _REST_OF_WEEK
    following = min((day for day in days if day > until), default=None)
    return Week(
        since,
        until,
        earlier=max((day for day in days if day < since), default=None),
        later=following and max(day for day in days if day - following <= _REST_OF_WEEK),
    )


def docket(store: Store, scope: Scope, *, unchecked: bool, seen: Collection[str]) -> Docket:
    """Held items of any day, as they wait for a verdict; then the scope's days, the latest first.

    Verdicts move lines and take items out of the unchecked, so a page goes on from the ids that were
    `seen`, and not from an offset.
    """
    shelf = Shelf(store)
    paths = [path for path in shelf.paths() if is_held(path) or scope.has_day(day_of(path))]
    paths.sort(key=lambda path: (is_held(path), day_of(path) or date.min), reverse=True)
    of_any_day = within(store, replace(scope, since=None, until=None))
    wanted = (
        placed
        for path in paths
        for placed in shelf.stream(path)
        if of_any_day(placed.item)
        and (placed.is_held or scope.has_day(placed.item.day))
        and not (unchecked and placed.mark)
    )
    found = list(islice(_unseen(wanted, set(seen)), PAGE + 1))
    items = (describe(store, shelf, placed) for placed in found[:PAGE])
    return Docket(_queued(shelf, items), has_more=len(found) > PAGE)


def chain(store: Store, item_id: str) -> list[QueuedItem]:
    """An item and its history: all whose standing a verdict on it can change."""
    return _queued(Shelf(store), history(store, item_id))


def omissions(store: Store, scope: Scope, offset: int) -> Omissions:
    """Rejected proposals, ranges judged NO_FLUSH, and ranges that keep failing. The latest come first."""
    found = store.reports.omissions(extent_of(store, scope), scope.kind, offset=offset, limit=PAGE + 1)
    return Omissions(found[:PAGE], has_more=len(found) > PAGE)


def _actions_for(item: AuditedItem, *, is_promoted: bool) -> list[Action]:
    if item.status is Status.DROPPED:
        return []
    actions = [Action.EDIT, Action.DROP] if item.verdict else [Action.KEEP, Action.EDIT, Action.DROP]
    if item.status is Status.LIVE and item.kind is Kind.OPEN_QUESTION:
        actions.append(Action.RESOLVE)
    if item.status is Status.LIVE and not is_promoted:
        actions.append(Action.PROMOTE)
    if item.pinned or item.status is Status.LIVE:
        actions.append(Action.UNPIN if item.pinned else Action.PIN)
    return actions


def _unseen(items: Iterable[Placed], seen: set[str]) -> Iterator[Placed]:
    """A line that was copied to a second place is still one item."""
    for placed in items:
        if placed.item.id not in seen:
            seen.add(placed.item.id)
            yield placed


def _queued(shelf: Shelf, items: Iterable[AuditedItem]) -> list[QueuedItem]:
    homes = {id_: path for path, section in shelf.sections().items() for id_ in section.ids}
    return [
        QueuedItem(item, homes.get(item.id), _actions_for(item, is_promoted=item.id in homes))
        for item in items
    ]
