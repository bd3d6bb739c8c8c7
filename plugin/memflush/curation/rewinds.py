"""Drops the items of messages that were taken back, and brings them back with their branch."""

import logging
from collections.abc import Iterator
from functools import partial

from memflush.curation.items import Placed, Shelf, day_of
from memflush.curation.undoing import undo
from memflush.curation.verdicts import Action, judge
from memflush.errors import MemflushError
from memflush.flush.repeats import repeats
from memflush.journal.branches import Aftermath, Branches
from memflush.journal.records import Disposition, Reason
from memflush.notes.format import was_reworded
from memflush.notes.item import Mark
from memflush.notes.revise import swap
from memflush.store import Store

_FLAG = "rewound"
"""On an item that a rewind has dropped. It stays if a person undoes that, so that the undo lasts."""

log = logging.getLogger(__name__)


def followed_in(store: Store) -> Store:
    """From now on, its notes follow each rewind that it reads."""
    store.intake.after_reading = partial(_follow, store)
    return store


def _follow(store: Store) -> None:
    """What fails is tried again after the next reading, which it must not hold up."""
    branches = Branches(store.journal)
    if not (owed := branches.owed(Aftermath.NOTES)):
        return
    try:
        with store.writer.exclusive():
            flagged = store.receipts.flagged(_FLAG)
            for placed in _resting_on(store, set(owed)):
                is_flagged = placed.item.id in flagged
                if not branches.is_taken_back(placed.item.message):
                    if is_flagged:
                        _bring_back(store, branches, placed)
                elif not (is_flagged or _is_in_hand(placed) or _is_said_elsewhere(store, branches, placed)):
                    _drop(store, placed.item.id)
        branches.discharge(Aftermath.NOTES, owed)
    except (MemflushError, OSError) as error:
        log.warning("The notes do not follow a rewind yet: %s", error)


def _resting_on(store: Store, keys: set[str]) -> Iterator[Placed]:
    shelf = Shelf(store)
    said = filter(None, map(store.journal.message, keys))
    days = {message.at.astimezone(store.settings.zone).date() for message in said}
    # A day on each side, in case the time zone has been changed since.
    paths = [
        path
        for path in shelf.paths()
        if (day := day_of(path)) and any(abs((day - each).days) <= 1 for each in days)
    ]
    ids = dict.fromkeys(placed.item.id for placed in shelf.items(paths) if placed.item.message in keys)
    # One at a time, as a change to one item can move the next.
    return filter(None, (Shelf(store).lookup(item_id) for item_id in ids))


def _is_in_hand(placed: Placed) -> bool:
    """Whether a person has judged or reworded it."""
    return bool(placed.mark) or was_reworded(placed.item.id, placed.item.message, placed.item.text)


def _is_said_elsewhere(store: Store, branches: Branches, placed: Placed) -> bool:
    """A repeat is not written, so the item stands for that message too."""
    return any(
        finding.verdict is Disposition.REPEAT
        and repeats(finding.text, placed.item.text)
        and not branches.is_taken_back(finding.message)
        for finding in (each.finding for each in store.ledger.all_proposed())
    )


def _drop(store: Store, item_id: str) -> None:
    judge(store, item_id, Action.DROP)
    store.journal.note(f"{_FLAG} {item_id}", store.verdicts.number_of_last_on(item_id))
    store.receipts.set_flag(_FLAG, item_id, True, store.clock())
    log.info("dropped the item %s, as its message was taken back", item_id)


def _bring_back(store: Store, branches: Branches, placed: Placed) -> None:
    item = placed.item
    if placed.mark is Mark.DROPPED and placed.parts.is_bare:
        last = store.verdicts.number_of_last_on(item.id)
        if last is None:
            # The text went with an earlier journal. Its line would make a new flush take it for a repeat.
            branches.unsettle(item.message)
            swap(store.settings.workspace / placed.path, item.id, [placed.entry], [])
            if store.settings.flush.enabled and (held := branches.held(item.message)):
                store.intake.demand(held.session, Reason.IDLE)
        elif last == store.journal.recall(f"{_FLAG} {item.id}"):
            undo(store, item.id)
    store.receipts.set_flag(_FLAG, item.id, False, store.clock())
