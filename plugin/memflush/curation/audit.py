"""What was saved, what was not, and what each rests on."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import inf

from memflush.curation.items import Placed, Shelf, day_of, note_files
from memflush.errors import InputError, member_of, require_days
from memflush.journal.records import Disposition
from memflush.journal.reports import AuditedFlush, Coverage, Extent
from memflush.notes.item import Item, Kind, Mark, Status
from memflush.search.index.note_files import signature_of
from memflush.store import Store
from memflush.text import fingerprint


@dataclass(frozen=True)
class Scope:
    """Days are those on which things were said. What is None does not narrow it."""

    since: date | None = None
    until: date | None = None
    session: str | None = None
    """A session's key or id."""
    kind: Kind | str | None = None

    def __post_init__(self) -> None:
        require_days(since=self.since, until=self.until)
        if self.kind is not None:
            object.__setattr__(self, "kind", member_of(Kind, self.kind, "kind"))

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
    pinned: bool = False
    project: str = ""
    doubt: str = ""
    """Why the source's words stand for the model's, until a person gives a verdict."""
    version: str = ""
    """Changes with its line and with each verdict. An action that names it acts only on what was seen."""
    other_texts: tuple[str, ...] = ()
    """What other copies of its line say, as after a conflict in git."""


class ChangedError(InputError):
    """An item is no longer what the caller saw, so nothing was written."""

    def __init__(self, message: str, now: AuditedItem | None = None, wanted: str = "") -> None:
        super().__init__(message)
        self.now = now
        """As it stands, or None if it is gone."""
        self.wanted = wanted
        """The text that would have taken its place, if any."""


@dataclass(frozen=True)
class Rejection:
    flush: int
    kind: str
    text: str
    quote: str
    reason: str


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
    items = _items_in(store, scope)
    extent = extent_of(store, scope)
    calls = store.reports.flushes(extent)
    rejected = [
        Rejection(call.id, finding.kind, finding.text, finding.quote, finding.reason)
        for call in calls
        for finding in store.ledger.findings_of(call.id, Disposition.REJECTED)
        if scope.kind in (None, finding.kind)
    ]
    return Audit(
        items=[item for item in items if not item.held],
        held=[item for item in items if item.held],
        rejected=rejected,
        flushes=[call for call in calls if call.status != "probe"],
        compactions=store.reports.coverage(extent),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
    )


def within(store: Store, scope: Scope) -> Callable[[Item], bool]:
    """Tells whether an item is in the scope."""
    sessions = {fingerprint(session, size=4) for session in extent_of(store, scope).sessions}
    return lambda item: (
        scope.has_day(item.day)
        and scope.kind in (None, item.kind)
        and (not sessions or item.session in sessions)
    )


def _items_in(store: Store, scope: Scope) -> list[AuditedItem]:
    shelf, is_within = Shelf(store), within(store, scope)
    found = shelf.items(path for path in shelf.paths() if scope.has_day(day_of(path)))
    return [describe(store, shelf, placed) for placed in found if is_within(placed.item)]


def open_questions(store: Store) -> list[AuditedItem]:
    questions = _items_in(store, Scope(kind=Kind.OPEN_QUESTION))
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
    item, text = placed.item, text_of(store, placed)
    written = [
        each for each in store.ledger.proposed_as(item.id) if each.finding.verdict is Disposition.WRITTEN
    ]
    copies = [(copy.entry, copy.is_held) for copy in placed.copies]
    status, successor = shelf.standing(placed)
    return AuditedItem(
        id=item.id,
        kind=item.kind,
        text=text,
        # With a new journal the passage is not known, but the message is.
        quote=written[-1].finding.quote if written else store.ledger.text_of(item.message),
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
        replaces=shelf.predecessor(placed),
        successor=successor,
        flush=written[-1].flush if written else None,
        pinned=item.pinned,
        project=item.project,
        doubt=written[-1].finding.reason if written and not placed.mark else "",
        version=fingerprint(copies, store.verdicts.number_of_last_on(item.id)),
        other_texts=tuple(sorted({copy.item.text for copy in placed.twins} - {text, ""})),
    )


def text_of(store: Store, placed: Placed) -> str:
    """After a drop it is in the journal alone."""
    if placed.item.text:
        return placed.item.text
    return past.text if (past := store.verdicts.last(placed.item.id, "drop")) else ""


def revision(store: Store) -> str:
    """Changes with any note, the inbox or the ledger. It opens no note."""
    notes = [(path, signature_of(status)) for path, status in note_files(store).items()]
    return fingerprint(notes, store.reports.revision())


def flush_numbered(store: Store, number: int) -> AuditedFlush:
    if flush := store.reports.flush(number):
        return flush
    raise InputError(f"There is no flush {number}. `memflush audit` shows their numbers.")


def sessions_named(store: Store, name: str) -> list[str]:
    if sessions := store.reports.sessions_named(name):
        return sessions
    raise InputError(f"There is no session {name!r}. `memflush audit` shows the session of each flush.")


def extent_of(store: Store, scope: Scope) -> Extent:
    """From the start of the scope's first day to the end of its last, in the user's zone."""
    zone = store.settings.zone
    return Extent(
        datetime.combine(scope.since, time.min, zone).timestamp() if scope.since else -inf,
        (datetime.combine(scope.until, time.min, zone) + timedelta(days=1)).timestamp()
        if scope.until
        else inf,
        () if scope.session is None else sessions_named(store, scope.session),
    )
