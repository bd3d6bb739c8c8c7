"""Bringing another tool's memories into the owner's notes, each once and under its own date."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from functools import partial
from itertools import groupby

from memflush.audience import PRIVATE
from memflush.exchange.peer import Origin, Record, read_all
from memflush.flush.repeats import repeats
from memflush.flush.writer import WritePlan, own_chat
from memflush.journal.records import Attempt, Disposition, Finding, Reason
from memflush.notes.format import Block, item_id
from memflush.notes.item import Item
from memflush.notes.layout import daily_note
from memflush.notes.markdown import escape
from memflush.progress import Progress, unreported
from memflush.search.units import IndexedItem
from memflush.store import Store
from memflush.text import fingerprint

_BLOCK_SIZE = 100
"""The write lock is held for one block, so a long import does not hold up a flush."""
_SIMILAR_NOTES = 12


@dataclass(frozen=True)
class Imported:
    origin: str
    read: int
    written: int
    repeats: int
    empty: int
    notes: list[str]
    """The files that were appended to, from the workspace."""


@dataclass(frozen=True)
class Arrival:
    """A memory, and the item that it would become."""

    at: datetime
    mark: str
    item: Item


def import_from(store: Store, origin: Origin, progress: Progress = unreported) -> Imported:
    settings = store.settings
    store.writer.ensure_writable()
    records = read_all(origin, partial(progress, f"Reading {origin.name}"))
    with store.writer.exclusive():
        store.index.refresh_notes()
        entries = store.index.items(own_chat(PRIVATE, settings.agent))
    now = store.now()
    arrivals = arrivals_of(records, origin.name, entries, settings.agent, now)
    # Also those that were replaced, which the peer may still take for true.
    noted = {entry.item.text for entry in entries}
    days = {entry.item.id: entry.item.day for entry in entries}

    written: list[Item] = []
    done = 0
    for batch in _batches(arrivals):
        written += _write(store, origin.name, batch, noted, days)
        done += len(batch)
        progress("Writing notes", done, len(arrivals))
    paths = sorted({daily_note(settings.workspace, PRIVATE, item.day) for item in written})
    return Imported(
        origin.name,
        read=len(records),
        written=len(written),
        repeats=len(arrivals) - len(written),
        empty=len(records) - len(arrivals),
        notes=[path.relative_to(settings.workspace).as_posix() for path in paths],
    )


def arrivals_of(
    records: Sequence[Record], origin: str, entries: Sequence[IndexedItem], agent: str, now: datetime
) -> list[Arrival]:
    """Oldest first. A memory that was reworded since it was imported replaces the item it gave then."""
    live = {entry.item.message: entry.item for entry in entries if entry.successor is None}
    arrivals = []
    for record in records:
        if not record.wording:
            continue
        source = fingerprint(origin, record.id)
        earlier = live.get(source)
        at = _local((record.changed_at if earlier else record.at) or now, now.tzinfo)
        item = Item(
            id=item_id(source, record.wording),
            kind=record.kind,
            text=record.wording,
            day=max(at.date(), earlier.day) if earlier else at.date(),
            message=source,
            speaker=origin,
            agent=agent,
            until=record.until,
            replaces=earlier.id if earlier else None,
        )
        arrivals.append(Arrival(at, record.mark, item))
    return sorted(arrivals, key=lambda arrival: (arrival.item.day, arrival.at))


def news_in(batch: Sequence[Arrival], similar_notes: Callable[[str], Sequence[str]]) -> list[Item]:
    items: list[Item] = []
    for item in (arrival.item for arrival in batch):
        # A rewording is news even if it only leaves something out.
        known = [] if item.replaces else [*similar_notes(item.text), *(other.text for other in items)]
        if not any(repeats(item.text, text) for text in known):
            items.append(item)
    return items


def _write(
    store: Store, origin: str, batch: Sequence[Arrival], noted: set[str], days: Mapping[str, date]
) -> list[Item]:
    viewer = own_chat(PRIVATE, store.settings.agent)
    with store.writer.exclusive():
        # The receipts outlive both the journal and the line, so what the user deletes stays deleted.
        store.receipts.catch_up()
        unseen = [arrival for arrival in batch if not store.receipts.settled_state(arrival.mark)]
        if not unseen:
            return []
        store.index.refresh_notes()
        items = news_in(
            [arrival for arrival in unseen if arrival.item.text not in noted],
            lambda text: store.index.similar_notes(text, viewer, _SIMILAR_NOTES),
        )
        replaced_days = {item.replaces: days[item.replaces] for item in items if item.replaces}
        block = Block(unseen[-1].at.time(), f"imported from {escape(origin)}", tuple(items), replaced_days)
        _commit(
            store, origin, items, WritePlan([block] if items else [], [arrival.mark for arrival in unseen])
        )
    return items


def _commit(store: Store, origin: str, items: Sequence[Item], plan: WritePlan) -> None:
    attempt = Attempt(f"import:{origin}", PRIVATE, Reason.MANUAL, store.clock(), 0, 0, model="import")
    findings = [
        Finding(Disposition.WRITTEN, item.kind, item.text, item.text, item.message, item.id) for item in items
    ]
    store.writer.commit(attempt, findings, plan)


def _batches(arrivals: Sequence[Arrival]) -> Iterator[list[Arrival]]:
    for _, group in groupby(arrivals, key=lambda arrival: arrival.item.day):
        of_day = list(group)
        yield from (of_day[start : start + _BLOCK_SIZE] for start in range(0, len(of_day), _BLOCK_SIZE))


def _local(moment: datetime | date, zone: tzinfo | None) -> datetime:
    if isinstance(moment, datetime):
        return moment.astimezone(zone)
    return datetime.combine(moment, time.min, zone)
