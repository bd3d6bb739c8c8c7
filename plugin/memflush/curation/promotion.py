"""Copies of the best items in MEMORY.md and the topic files, kept in step with the daily notes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial

from memflush.audience import PRIVATE, Viewer
from memflush.curation import merit
from memflush.curation.merit import MAIN_FILE, MAIN_FILE_LINES, Candidate
from memflush.curation.shelf import Placed, Shelf
from memflush.flush.repeats import repeats
from memflush.notes.item import Item, Mark, Status
from memflush.notes.promoted import Sectioned
from memflush.notes.write import read_lines, rewrite
from memflush.store import Store

_PROMOTED = "promoted"
"""If an item has this flag and no copy, the user has deleted the copy, and it stays deleted."""
_PINNED = "pinned"
_RECENT_REPEATS = 2_000
_MARKER_LINES = 3


@dataclass(frozen=True)
class Move:
    id: str
    text: str
    path: str
    why: str


@dataclass(frozen=True)
class Distillation:
    added: list[Move]
    removed: list[Move]
    diff: str
    applied: bool


def distill(store: Store, *, apply: bool) -> Distillation:
    with store.writer.exclusive():
        shelf = Shelf(store)
        everything = {placed.item.id: placed for placed in shelf.items()}
        sections = shelf.sections()
        was_in = {item: path for path, section in sections.items() for item in section.ids}
        deleted = store.receipts.flagged(_PROMOTED) - was_in.keys()
        live = [
            placed
            for id_, placed in everything.items()
            if id_ not in deleted and _is_live(store, shelf, placed)
        ]
        candidates = {candidate.item.id: candidate for candidate in _candidates(store, live)}
        homes = merit.place(candidates.values(), _topic_files(sections), _room(sections[MAIN_FILE]))

        diff = ""
        for path in dict.fromkeys([*sections, *homes.values()]):
            change = partial(_holding, [c.item for id_, c in candidates.items() if homes.get(id_) == path])
            before = read_lines(shelf.file(path))
            diff += "".join(
                f"{line}\n" for line in unified_diff(before, change(before), path, path, n=1, lineterm="")
            )
            if apply:
                rewrite(shelf.file(path), change)
        for item in was_in.keys() ^ homes.keys() if apply else ():
            store.receipts.set_flag(_PROMOTED, item, item in homes, store.clock())

    added = [
        Move(id_, candidates[id_].item.text, path, ", ".join(candidates[id_].reasons))
        for id_, path in homes.items()
        if was_in.get(id_) != path
    ]
    removed = [
        Move(
            id_,
            everything[id_].item.text if id_ in everything else "",
            path,
            _why_not(id_, homes, candidates),
        )
        for id_, path in was_in.items()
        if homes.get(id_) != path
    ]
    return Distillation(added, removed, diff, applied=apply and bool(diff))


def is_promoted(store: Store, item_id: str) -> bool:
    return any(item_id in section.ids for section in Shelf(store).sections().values())


def promote(store: Store, item_id: str) -> None:
    """On a person's word, so it also takes what `distill` would not."""
    shelf = Shelf(store)
    sections, item = shelf.sections(), shelf.find(item_id).item
    if not any(item_id in section.ids for section in sections.values()):
        room = _room(sections[MAIN_FILE]) - len(sections[MAIN_FILE].ids)
        home = merit.place([Candidate(item, pinned=True)], _topic_files(sections), room)[item_id]
        rewrite(shelf.file(home), lambda lines: Sectioned.of(lines).with_item(item))
        for flag in (_PROMOTED, _PINNED):
            store.receipts.set_flag(flag, item_id, True, store.clock())


def demote(store: Store, item_id: str) -> None:
    _change_copies(Shelf(store), item_id, lambda section: section.without(item_id))
    for flag in (_PROMOTED, _PINNED):
        store.receipts.set_flag(flag, item_id, False, store.clock())


def update_copies(store: Store, item_id: str) -> None:
    """After a verdict, so that the host stops reading the old text."""
    shelf = Shelf(store)
    placed = shelf.lookup(item_id)
    if placed and _is_live(store, shelf, placed):
        _change_copies(shelf, item_id, lambda section: section.with_item(placed.item))
    else:
        _change_copies(shelf, item_id, lambda section: section.without(item_id))


def _change_copies(shelf: Shelf, item_id: str, change: Callable[[Sectioned], list[str]]) -> None:
    for path, section in shelf.sections().items():
        if item_id in section.ids:
            rewrite(shelf.file(path), lambda lines: change(Sectioned.of(lines)))


def _topic_files(sections: dict[str, Sectioned]) -> list[str]:
    return [path for path in sections if path != MAIN_FILE]


def _room(main: Sectioned) -> int:
    others = len(main.before) + len(main.after) + len(main.inside) - len(main.ids)
    return MAIN_FILE_LINES - others - (_MARKER_LINES - 1 if main.inside else _MARKER_LINES)


def _holding(items: Sequence[Item], lines: list[str]) -> list[str]:
    return Sectioned.of(lines).holding(items)


def _is_live(store: Store, shelf: Shelf, placed: Placed) -> bool:
    today = store.now().date()
    has_ended = placed.item.until is not None and placed.item.until < today
    return not (placed.is_held or has_ended) and shelf.standing(placed)[0] is Status.LIVE


def _candidates(store: Store, live: Sequence[Placed]) -> list[Candidate]:
    recalls, pinned = store.index.recalls(), store.receipts.flagged(_PINNED)
    private = Viewer(frozenset([PRIVATE]))
    said_again = store.journal.db.rows(
        """SELECT DISTINCT f.text, f.message FROM findings f WHERE verdict = 'repeat' AND message != ''
           AND NOT EXISTS (
               SELECT 1 FROM findings WHERE message = f.message AND verdict = 'written' AND text = f.text)
           ORDER BY rowid DESC LIMIT ?""",
        [_RECENT_REPEATS],
    )
    recurrences = Counter(
        known
        for text, _ in said_again
        for known in store.index.similar_notes(text, private, 3)
        if repeats(text, known)
    )
    return [
        Candidate(
            placed.item,
            recurred=recurrences[placed.item.text],
            recalled=recalls[placed.item.id].times if placed.item.id in recalls else 0,
            approved=placed.mark in (Mark.KEPT, Mark.EDITED),
            pinned=placed.item.id in pinned,
        )
        for placed in live
    ]


def _why_not(item_id: str, homes: dict[str, str], candidates: dict[str, Candidate]) -> str:
    if item_id in homes:
        return f"it moves to {homes[item_id]}"
    return "better ones need the room" if item_id in candidates else "it is no longer live"
