"""What is up for review, a week and a page at a time: the items, and what did not reach the notes."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice
from sqlite3 import Row
from typing import Literal

from memflush.curation.audit import AuditedItem, Scope, days_with_items, describe, history, moments
from memflush.curation.items import Placed, Shelf, day_of, is_held
from memflush.curation.verdicts import Action
from memflush.notes.item import Kind, Status
from memflush.store import Store

_REST_OF_WEEK = timedelta(days=6)

PAGE = 40

# A failure is of interest while its range is pending, and of its retries only the widest.
_OMISSIONS = """
WITH calls AS (
    SELECT f.*, z.at AS said, z.state FROM flushes f JOIN messages z ON z.position = f.last
    WHERE z.at >= :since AND z.at < :until
), omissions AS (
    SELECT 'rejected-' || n.rowid AS id, 'rejected' AS outcome, c.id AS flush,
           n.text, n.quote, n.message, n.reason
    FROM calls c JOIN findings n ON n.flush = c.id WHERE n.verdict = 'rejected'
    UNION ALL
    SELECT 'flush-' || id, status, id, '', '', '', coalesce(error, '') FROM calls
    WHERE status = 'no_flush' OR id IN (
        SELECT first_value(id) OVER (PARTITION BY first ORDER BY last DESC, id DESC)
        FROM calls WHERE status = 'failed' AND state = 'pending')
)
SELECT o.*, c.said, c.model, (
    SELECT count(*) FROM messages
    WHERE session = c.session AND position BETWEEN c.first AND c.last AND chat = c.chat AND state != 'skipped'
) AS messages
FROM omissions o JOIN calls c ON c.id = o.flush
ORDER BY c.said DESC, o.id LIMIT :limit OFFSET :offset
"""


@dataclass(frozen=True)
class Week:
    since: date
    until: date
    earlier: date | None
    later: date | None
    """The last days of the nearest weeks that have something to show."""


@dataclass(frozen=True)
class SessionSummary:
    session: str
    key: str
    last_said: datetime


@dataclass(frozen=True)
class Overview:
    workspace: str
    week: Week | None
    """None until something has been said or noted."""
    sessions: list[SessionSummary]
    """Those that were going on in the week, the latest first."""
    pending_messages: int


def overview(store: Store, until: date | None) -> Overview:
    week = week_among(_active_days(store), until)
    sessions = _sessions(store, Scope(week.since, week.until)) if week else []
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


def _active_days(store: Store) -> set[date]:
    rows = store.journal.db.rows(
        """SELECT m.at FROM flushes f JOIN messages m ON m.position = f.last
           UNION SELECT last_at FROM sessions WHERE last_at > 0"""
    )
    said_on = {datetime.fromtimestamp(at, store.settings.zone).date() for (at,) in rows}
    return said_on.union(days_with_items(store))


def _sessions(store: Store, scope: Scope) -> list[SessionSummary]:
    # Each session's two ends come from the index, so no other message is read.
    end = "SELECT at FROM messages WHERE session = s.id ORDER BY position {} LIMIT 1"
    rows = store.journal.db.rows(
        f"""SELECT id, key, ({end.format("ASC")}) AS first_said, ({end.format("DESC")}) AS last_said
            FROM sessions s WHERE last_said >= :since AND first_said < :until ORDER BY last_said DESC""",
        moments(store, scope),
    )
    zone = store.settings.zone
    return [
        SessionSummary(row["id"], row["key"], datetime.fromtimestamp(row["last_said"], zone)) for row in rows
    ]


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


def chain(store: Store, item_id: str) -> list[QueuedItem]:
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


def _cases(shelf: Shelf, items: Iterable[AuditedItem]) -> list[QueuedItem]:
    homes = {id_: path for path, section in shelf.sections().items() for id_ in section.ids}
    return [
        QueuedItem(item, homes.get(item.id), actions_for(item, is_promoted=item.id in homes))
        for item in items
    ]


@dataclass(frozen=True)
class Omission:
    id: str
    outcome: Literal["rejected", "no_flush", "failed"]
    flush: int
    said: datetime
    """When the flush's range ends."""
    model: str
    messages: int
    reason: str
    """Why the proposal was rejected, or the flush failed."""
    text: str
    quote: str
    message: str
    """These three are a rejected proposal's. It has no message if its quote was not found."""


@dataclass(frozen=True)
class Omissions:
    omissions: list[Omission]
    has_more: bool


def omissions(store: Store, scope: Scope, offset: int) -> Omissions:
    """A page of them, the latest first."""
    rows = store.journal.db.rows(_OMISSIONS, moments(store, scope) | {"limit": PAGE + 1, "offset": offset})
    return Omissions([_omission(store, row) for row in rows[:PAGE]], has_more=len(rows) > PAGE)


def _omission(store: Store, row: Row) -> Omission:
    fields = dict(row)
    fields["said"] = datetime.fromtimestamp(row["said"], store.settings.zone)
    return Omission(**fields)
