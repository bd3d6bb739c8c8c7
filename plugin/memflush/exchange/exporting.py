"""Sending the owner's live items to another tool. What the peer holds decides what is sent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from filelock import FileLock

from memflush.audience import PRIVATE
from memflush.exchange.peer import Copy, Destination, Record
from memflush.flush.writer import own_chat
from memflush.progress import Progress, unreported
from memflush.search.units import IndexedItem
from memflush.store import Store


@dataclass(frozen=True)
class Exported:
    destination: str
    live: int
    sent: int
    removed: int
    outdated: int
    """Copies that are still there, of items that no longer hold."""


@dataclass(frozen=True)
class Difference:
    missing: list[Record]
    outdated: list[Copy]


def export_to(
    store: Store, destination: Destination, *, prune: bool = False, progress: Progress = unreported
) -> Exported:
    """With `prune`, also remove the copies of items that were replaced, edited, deleted or expired."""
    settings, receipts = store.settings, store.receipts
    # One export at a time, or two would both find the same item missing.
    with FileLock(store.folder / "export.lock"):
        with store.writer.exclusive():
            store.index.refresh_notes()
            entries = store.index.items(own_chat(PRIVATE, settings.agent))
        live = live_records(entries, store.now().date())
        receipts.catch_up()
        change = compare(live, destination.copies(), lambda mark: bool(receipts.settled_state(mark)))

        # A receipt claims the copy for this workspace, and keeps an import from bringing it back.
        with store.writer.exclusive():
            receipts.settle("flushed", [r.mark for r in live if not receipts.settled_state(r.mark)])
        for done, record in enumerate(change.missing, 1):
            destination.add(record)
            progress(f"Sending to {destination.name}", done, len(change.missing))
        doomed = change.outdated if prune else []
        for done, copy in enumerate(doomed, 1):
            destination.remove(copy)
            progress(f"Removing from {destination.name}", done, len(doomed))
        destination.finish()
    left = len(change.outdated) - len(doomed)
    return Exported(destination.name, len(live), len(change.missing), len(doomed), left)


def live_records(entries: Sequence[IndexedItem], today: date) -> list[Record]:
    """The same words on two lines are one record."""
    items = (entry.item for entry in entries if entry.holds(today))
    records = (Record(item.id, item.text, item.day, item.kind, item.until) for item in items)
    return list({record.mark: record for record in records if record.wording}.values())


def compare(live: Sequence[Record], copies: Sequence[Copy], was_here: Callable[[str], bool]) -> Difference:
    """A copy is ours to call outdated only if an export made it, and its words were once in these notes."""
    held, wanted = {copy.mark for copy in copies}, {record.mark for record in live}
    return Difference(
        missing=[record for record in live if record.mark not in held],
        outdated=[
            copy for copy in copies if copy.is_ours and copy.mark not in wanted and was_here(copy.mark)
        ],
    )
