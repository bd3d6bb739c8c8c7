"""What is up for review, a week and a page at a time: the items, and what did not reach the notes.

A review steps over the weeks in which nothing happened, and reads notes only until its page is full.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice

from memflush.audience import OWNER
from memflush.curation.audit import AuditedItem, Scope, days_with_items, describe, extent_of, history, within
from memflush.curation.inventory import ItemState, Sieve, state_of
from memflush.curation.items import Placed, Shelf, day_of, is_held
from memflush.curation.verdicts import Action
from memflush.journal.reports import Omission, SessionSummary
from memflush.notes.item import LOOPS, Status, due_in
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
    projects: list[str]


@dataclass(frozen=True)
class Undoable:
    action: Action
    text: str
    """The item's, before that verdict."""


@dataclass(frozen=True)
class QueuedItem:
    item: AuditedItem
    promoted_to: str | None
    actions: list[Action]
    """The verdicts that make sense for it now."""
    state: ItemState
    undoable: Undoable | None
    due: date | None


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
    pending, projects = store.ledger.count_pending(), store.index.projects(OWNER)
    return Overview(store.settings.workspace.name, week, sessions, pending, projects)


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


def docket(store: Store, scope: Scope, sieve: Sieve, *, unchecked: bool, seen: Collection[str]) -> Docket:
    """Held items of any day, as they wait for a verdict; then the scope's days, the latest first.

    Verdicts move lines and take items out of the unchecked, so a page goes on from the ids that were
    `seen`, and not from an offset.
    """
    shelf, today = Shelf(store), store.now().date()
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
        and sieve.passes(placed, shelf, today)
    )
    found = list(islice(_unseen(wanted, set(seen)), PAGE + 1))
    items = (describe(store, shelf, placed) for placed in found[:PAGE])
    return Docket(_queued(store, shelf, items), has_more=len(found) > PAGE)


def chain(store: Store, item_id: str) -> list[QueuedItem]:
    """An item and its history: all whose standing a verdict on it can change."""
    return _queued(store, Shelf(store), history(store, item_id))


def cases(store: Store, item_ids: Iterable[str]) -> list[QueuedItem]:
    """Those of the items that are still in the notes."""
    shelf = Shelf(store)
    found = filter(None, map(shelf.lookup, dict.fromkeys(item_ids)))
    return _queued(store, shelf, (describe(store, shelf, placed) for placed in found))


def omissions(store: Store, scope: Scope, offset: int) -> Omissions:
    """Rejected proposals, ranges judged NO_FLUSH, and ranges that keep failing. The latest come first."""
    found = store.reports.omissions(extent_of(store, scope), scope.kind, offset=offset, limit=PAGE + 1)
    return Omissions(found[:PAGE], has_more=len(found) > PAGE)


def _actions_for(item: AuditedItem, state: ItemState, *, is_promoted: bool) -> list[Action]:
    if state is ItemState.DROPPED:
        return []
    holds = state in (ItemState.LIVE, ItemState.HELD)
    sensible = {
        Action.KEEP: not item.verdict,
        Action.EDIT: True,
        Action.DROP: True,
        Action.RESOLVE: item.status is Status.LIVE and item.kind in LOOPS,
        Action.PROMOTE: holds and not is_promoted,
        Action.PIN: holds and not item.pinned,
        Action.UNPIN: item.pinned,
    }
    return [action for action, makes_sense in sensible.items() if makes_sense]


def _unseen(items: Iterable[Placed], seen: set[str]) -> Iterator[Placed]:
    """A line that was copied to a second place is still one item."""
    for placed in items:
        if placed.item.id not in seen:
            seen.add(placed.item.id)
            yield placed


def _queued(store: Store, shelf: Shelf, items: Iterable[AuditedItem]) -> list[QueuedItem]:
    homes = {id_: path for path, section in shelf.sections().items() for id_ in section.ids}
    today = store.now().date()

    def queued(item: AuditedItem) -> QueuedItem:
        state = state_of(item.status, item.held, item.until, today)
        actions = _actions_for(item, state, is_promoted=item.id in homes)
        past = store.verdicts.on(item.id)
        undoable = Undoable(Action(past[-1].action), past[-1].text) if past else None
        return QueuedItem(item, homes.get(item.id), actions, state, undoable, due_in(item.text))

    return [queued(item) for item in items]
