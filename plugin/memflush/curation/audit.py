"""What was saved, what was not, and what each rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from sqlite3 import Row

from memflush.curation.items import Placed, Shelf, day_of
from memflush.errors import InputError
from memflush.journal.records import Disposition
from memflush.notes.item import Kind, Mark, Status
from memflush.store import Store
from memflush.text import fingerprint


@dataclass(frozen=True)
class Scope:
    """Days are those on which things were said. What is None does not narrow it."""

    since: date | None = None
    until: date | None = None
    session: str | None = None
    """A session's key or id."""
    kind: Kind | None = None

    def has_day(self, day: date | None) -> bool:
        return day is None or (self.since or date.min) <= day <= (self.until or date.max)


@dataclass(frozen=True)
class AuditedItem:
    id: str
    kind: Kind
    text: str
    quote: str
    """The words of the message that it rests on. Empty if the journal no longer has them."""
    status: Status
    day: date
    path: str
    line: int
    chat: str
    speaker: str
    message: str
    verdict: Mark | None
    held: bool
    until: date | None
    replaces: str | None
    successor: str | None
    flush: int | None


@dataclass(frozen=True)
class Rejection:
    flush: int
    kind: str
    text: str
    quote: str
    reason: str


@dataclass(frozen=True)
class AuditedFlush:
    id: int
    session: str
    chat: str
    reason: str
    status: str
    model: str
    at: datetime
    first_said: datetime
    last_said: datetime
    first: int
    last: int
    """The journal positions of its range."""
    messages: int
    items: int
    repeats: int
    input_tokens: int
    output_tokens: int
    error: str | None


@dataclass(frozen=True)
class Coverage:
    """A compaction or reset, and the states of the messages between it and the one before."""

    session: str
    kind: str
    at: datetime
    first: int
    last: int
    messages: dict[str, int]
    flushes: list[int]


@dataclass(frozen=True)
class Audit:
    items: list[AuditedItem]
    held: list[AuditedItem]
    rejected: list[Rejection]
    flushes: list[AuditedFlush]
    compactions: list[Coverage]
    input_tokens: int
    output_tokens: int


def audit(store: Store, scope: Scope) -> Audit:
    items = items_in(store, scope)
    calls = flushes_in(store, scope)
    rejected = [
        Rejection(call.id, finding.kind, finding.text, finding.quote, finding.reason)
        for call in calls
        for finding in store.ledger.findings("flush = ? AND verdict = ?", call.id, Disposition.REJECTED)
        if scope.kind in (None, finding.kind)
    ]
    return Audit(
        items=[item for item in items if not item.held],
        held=[item for item in items if item.held],
        rejected=rejected,
        flushes=[call for call in calls if call.status != "probe"],
        compactions=_coverage(store, scope),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
    )


def items_in(store: Store, scope: Scope) -> list[AuditedItem]:
    shelf = Shelf(store)
    sessions = {fingerprint(session, size=4) for session in sessions_named(store, scope.session)}
    return [
        describe(store, shelf, placed)
        for placed in shelf.items(path for path in shelf.paths() if scope.has_day(day_of(path)))
        if scope.has_day(placed.item.day)
        and scope.kind in (None, placed.item.kind)
        and (scope.session is None or placed.item.session in sessions)
    ]


def open_questions(store: Store) -> list[AuditedItem]:
    questions = items_in(store, Scope(kind=Kind.OPEN_QUESTION))
    return [question for question in questions if question.status is Status.LIVE and not question.held]


def days_with_items(store: Store) -> list[date]:
    """The days that have a note, newest first. It opens no file."""
    return sorted({day for path in Shelf(store).paths() if (day := day_of(path))}, reverse=True)


def history(store: Store, item_id: str) -> list[AuditedItem]:
    """An item among all that it replaced and all that replaced it, oldest first."""
    shelf = Shelf(store)
    chain = [describe(store, shelf, shelf.find(item_id))]

    def unseen(other: str | None) -> Placed | None:
        return shelf.lookup(other) if other and all(item.id != other for item in chain) else None

    while earlier := unseen(chain[0].replaces):
        chain.insert(0, describe(store, shelf, earlier))
    while later := unseen(chain[-1].successor):
        chain.append(describe(store, shelf, later))
    return chain


def describe(store: Store, shelf: Shelf, placed: Placed) -> AuditedItem:
    item, db = placed.item, store.journal.db
    found = db.rows("SELECT quote, flush FROM findings WHERE item = ? AND verdict = 'written'", [item.id])
    text = item.text
    if placed.mark is Mark.DROPPED:
        text = db.value("SELECT text FROM verdicts WHERE item = ? ORDER BY id DESC", [item.id]) or ""
    status, successor = shelf.standing(placed)
    return AuditedItem(
        id=item.id,
        kind=item.kind,
        text=text,
        # With a new journal the passage is not known, but the message is.
        quote=found[-1]["quote"] if found else store.ledger.text_of(item.message),
        status=status,
        day=item.day,
        path=placed.path,
        line=placed.line,
        chat=item.chat,
        speaker=item.speaker,
        message=item.message,
        verdict=placed.mark,
        held=placed.is_held,
        until=item.until,
        replaces=item.replaces,
        successor=successor,
        flush=found[-1]["flush"] if found else None,
    )


def flushes_in(store: Store, scope: Scope) -> list[AuditedFlush]:
    rows = store.journal.db.rows(
        """SELECT f.*, coalesce(a.at, f.at) AS first_said, coalesce(z.at, f.at) AS last_said
           FROM flushes f
           LEFT JOIN messages a ON a.position = f.first LEFT JOIN messages z ON z.position = f.last
           WHERE last_said >= :since AND first_said < :until ORDER BY f.id""",
        moments(store, scope),
    )
    return [_flush(store, row) for row in _in_session(store, scope, rows)]


def sessions_named(store: Store, name: str | None) -> list[str]:
    if name is None:
        return []
    rows = store.journal.db.rows("SELECT id FROM sessions WHERE ? IN (id, key)", [name])
    if not rows:
        raise InputError(f"There is no session {name!r}. `memflush audit` shows the session of each flush.")
    return [row["id"] for row in rows]


def moments(store: Store, scope: Scope) -> dict[str, float]:
    """The start of the scope's first day and the end of its last, in the user's zone."""
    zone = store.settings.zone
    return {
        "since": datetime.combine(scope.since, time.min, zone).timestamp() if scope.since else 0,
        "until": (datetime.combine(scope.until, time.min, zone) + timedelta(days=1)).timestamp()
        if scope.until
        else float("inf"),
    }


def _flush(store: Store, row: Row) -> AuditedFlush:
    db = store.journal.db
    verdicts = dict(
        map(tuple, db.rows("SELECT verdict, count(*) FROM findings WHERE flush = ? GROUP BY 1", [row["id"]]))
    )
    messages = db.value(
        "SELECT count(*) FROM messages WHERE session = :session AND position BETWEEN :first AND :last"
        " AND chat = :chat AND state != 'skipped'",
        dict(row),
    )
    as_stored = ("id", "session", "chat", "reason", "status", "model", "first", "last", "error")
    return AuditedFlush(
        **{name: row[name] for name in (*as_stored, "input_tokens", "output_tokens")},
        at=_moment(store, row["at"]),
        first_said=_moment(store, row["first_said"]),
        last_said=_moment(store, row["last_said"]),
        messages=messages,
        items=verdicts.get(Disposition.WRITTEN, 0),
        repeats=verdicts.get(Disposition.REPEAT, 0),
    )


def _coverage(store: Store, scope: Scope) -> list[Coverage]:
    db = store.journal.db
    boundaries = db.rows(
        """SELECT *, (SELECT coalesce(max(after), 0) + 1 FROM boundaries
                      WHERE session = b.session AND after <= b.after AND rowid < b.rowid) AS first
           FROM boundaries b WHERE at >= :since AND at < :until ORDER BY at""",
        moments(store, scope),
    )
    covered = []
    for row in _in_session(store, scope, boundaries):
        between = "FROM messages WHERE session = :session AND position BETWEEN :first AND :after"
        states = db.rows(f"SELECT state, count(*) {between} GROUP BY state", dict(row))
        flushes = db.rows(f"SELECT DISTINCT flush {between} AND flush IS NOT NULL ORDER BY flush", dict(row))
        at, counts = _moment(store, row["at"]), dict(map(tuple, states))
        covered.append(
            Coverage(
                row["session"], row["kind"], at, row["first"], row["after"], counts, [f[0] for f in flushes]
            )
        )
    return covered


def _in_session(store: Store, scope: Scope, rows: Sequence[Row]) -> list[Row]:
    sessions = sessions_named(store, scope.session)
    return [row for row in rows if scope.session is None or row["session"] in sessions]


def _moment(store: Store, at: float) -> datetime:
    return datetime.fromtimestamp(at, store.settings.zone)
