"""A review goes a week at a time, and steps over the weeks in which nothing happened."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from memflush.curation.audit import Scope, days_with_items, moments
from memflush.store import Store

_REST_OF_WEEK = timedelta(days=6)


@dataclass(frozen=True)
class Week:
    since: date
    until: date
    earlier: date | None
    later: date | None
    """The last days of the nearest weeks that have something to show."""


@dataclass(frozen=True)
class Conversation:
    session: str
    key: str
    last_said: datetime


@dataclass(frozen=True)
class Overview:
    workspace: str
    week: Week | None
    """None until something has been said or noted."""
    sessions: list[Conversation]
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


def _sessions(store: Store, scope: Scope) -> list[Conversation]:
    # Each session's two ends come from the index, so no other message is read.
    end = "SELECT at FROM messages WHERE session = s.id ORDER BY position {} LIMIT 1"
    rows = store.journal.db.rows(
        f"""SELECT id, key, ({end.format("ASC")}) AS first_said, ({end.format("DESC")}) AS last_said
            FROM sessions s WHERE last_said >= :since AND first_said < :until ORDER BY last_said DESC""",
        moments(store, scope),
    )
    zone = store.settings.zone
    return [
        Conversation(row["id"], row["key"], datetime.fromtimestamp(row["last_said"], zone)) for row in rows
    ]
