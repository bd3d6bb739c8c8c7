"""Which items deserve MEMORY.md or a topic file, and keeping their copies there in step with the notes."""

import re
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from functools import partial
from pathlib import PurePosixPath

from memflush.audience import PRIVATE, Viewer
from memflush.curation.items import Placed, Shelf, bare_id
from memflush.errors import InputError
from memflush.flush.copies import follow_notes
from memflush.flush.repeats import repeats
from memflush.journal.verdicts import PastVerdict
from memflush.message import OWNER_SPEAKER
from memflush.notes.item import LOOPS, Item, Kind, Mark, Status
from memflush.notes.layout import MAIN_FILE, PRIVATE_NOTES
from memflush.notes.promoted import Sectioned
from memflush.notes.wrapping import lines_of
from memflush.notes.write import amend, read_lines
from memflush.store import Store
from memflush.text import CJK, fingerprint

MAIN_FILE_LINES = 99
DISTILL = "distill"
"""In the log of verdicts, for each item that it moved."""

_ALWAYS_NEEDED = {Kind.CONSTRAINT: 3, Kind.PREFERENCE: 3, Kind.CORRECTION: 2}
"""The host loads MEMORY.md into every private session, so it is for what the agent must know unasked."""
_RECALLS_THAT_COUNT = 2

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


@dataclass(frozen=True)
class _Merit:
    """What speaks for an item's promotion."""

    item: Item
    recurred: int = 0
    recalled: int = 0
    approved: bool = False
    """Whether a person has kept or edited it."""
    pinned: bool = False
    """Whether a person has promoted it."""

    @property
    def reasons(self) -> list[str]:
        reasons = {
            "you promoted it": self.pinned,
            f"a standing {self.item.kind}": self.item.kind in (*_ALWAYS_NEEDED, Kind.DECISION),
            f"said {self.recurred + 1} times": self.recurred,
            f"recalled {self.recalled} times": self.recalled >= _RECALLS_THAT_COUNT,
            "you reviewed it": self.approved,
        }
        return [reason for reason, holds in reasons.items() if holds]

    @property
    def has_proved_useful(self) -> bool:
        return self.pinned or self.recurred > 0 or self.recalled >= _RECALLS_THAT_COUNT

    @property
    def is_eligible(self) -> bool:
        """Other people's words, and what a tool said, need a person."""
        item = self.item
        is_owners = item.chat == PRIVATE and item.speaker in (OWNER_SPEAKER, "assistant")
        lasts = item.until is None and item.kind not in LOOPS
        stands = item.kind in (*_ALWAYS_NEEDED, Kind.DECISION)
        return self.pinned or (is_owners and lasts and (stands or self.has_proved_useful))

    @property
    def score(self) -> int:
        return _ALWAYS_NEEDED.get(self.item.kind, 0) + 2 * self.recurred + self.recalled + self.approved


def distill(
    store: Store, *, apply: bool, only: Collection[str] | None = None, is_undoable: bool = False
) -> Distillation:
    """`only` has the ids of the moves to make. What runs on a schedule is not what `undo` means."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        everything = {placed.item.id: placed for placed in shelf.items()}
        sections = shelf.sections()
        was_in = {item: path for path, section in sections.items() for item in section.ids}
        deleted = store.receipts.flagged(_PROMOTED) - was_in.keys()
        # A line that a person has reworded stays where it is.
        staying = {id_ for section in sections.values() for id_ in section.reworded}
        live = [
            placed
            for id_, placed in everything.items()
            if id_ not in deleted and id_ not in staying and _is_live(store, shelf, placed)
        ]
        candidates = {candidate.item.id: candidate for candidate in _merits(store, live)}
        room = _room(sections[MAIN_FILE]) - len(sections[MAIN_FILE].reworded)
        homes = _homes(candidates.values(), _topic_files(sections), room)
        moving = [id_ for id_ in homes | was_in if id_ not in staying and homes.get(id_) != was_in.get(id_)]
        if only is not None:
            moving = _chosen(only, moving)
            staying |= was_in.keys() - moving
            homes = {id_: path for id_, path in homes.items() if id_ in moving}
        texts = {id_: everything[id_].item.text if id_ in everything else "" for id_ in moving}
        unrecorded = _records(store, sections, texts) if is_undoable else []

        diff = ""
        copies = Counter(id_ for section in sections.values() for id_ in set(section.ids))
        for path in dict.fromkeys([*sections, *homes.values()]):
            items = [c.item for id_, c in candidates.items() if homes.get(id_) == path]
            change = partial(_changed, partial(Sectioned.holding, items=items, besides=staying))
            before = read_lines(shelf.file(path))
            diff += "".join(
                f"{line}\n" for line in unified_diff(before, change(before), path, path, n=1, lineterm="")
            )
            if apply and change(before) != before:
                amend(shelf.file(path), change)
                while unrecorded:
                    store.verdicts.add(unrecorded.pop())
                # File by file, or after a failure our removal would pass for the user's.
                had = set(sections[path].ids) - staying if path in sections else set()
                for id_ in had ^ {item.id for item in items}:
                    copies[id_] += -1 if id_ in had else 1
                    store.receipts.set_flag(_PROMOTED, id_, copies[id_] > 0, store.clock())

    added = [
        Move(id_, texts[id_], homes[id_], ", ".join(candidates[id_].reasons))
        for id_ in moving
        if id_ in homes
    ]
    removed = [
        Move(id_, texts[id_], was_in[id_], _why_not(id_, homes, candidates))
        for id_ in moving
        if id_ in was_in
    ]
    return Distillation(added, removed, diff, applied=apply and bool(diff))


def _chosen(only: Collection[str], moving: list[str]) -> list[str]:
    wanted = set(map(bare_id, only))
    if unknown := sorted(wanted.difference(moving)):
        raise InputError(f"The plan does not move {', '.join(unknown)}. `memflush distill` shows the plan.")
    return [id_ for id_ in moving if id_ in wanted]


def _records(store: Store, sections: dict[str, Sectioned], texts: dict[str, str]) -> list[PastVerdict]:
    """For each item that moves, its copy as it is now."""
    copies = {
        copy.id: (section.inside[at], fingerprint(path, size=4))
        for path, section in sections.items()
        for at, copy in section.copies.items()
        if not copy.is_set_aside
    }
    batch, records = secrets.token_hex(4), []
    for id_, text in texts.items():
        line, file = copies.get(id_, ("", ""))
        records.append(
            PastVerdict(id_, DISTILL, store.clock(), text, line, False, bool(line), file, "", batch)
        )
    return records


def move_back(store: Store, move: PastVerdict) -> None:
    """Undo what `distill` did with one item."""
    shelf = Shelf(store)
    _change_copies(shelf, move.item, lambda section: section.releasing(move.item))
    for path in shelf.sections():
        if fingerprint(path, size=4) == move.files:
            amend(shelf.file(path), partial(_changed, partial(_with_copy, move)))
    store.receipts.set_flag(_PROMOTED, move.item, move.was_promoted, store.clock())


def _with_copy(move: PastVerdict, section: Sectioned) -> Sectioned:
    return section if move.item in section.ids else section.with_line(move.line)


def is_promoted(store: Store, item_id: str) -> bool:
    return any(item_id in section.ids for section in Shelf(store).sections().values())


def reworded_in(store: Store, item_id: str) -> list[str]:
    """The files in which a person has put its copy in their own words."""
    return [path for path, section in Shelf(store).sections().items() if item_id in section.reworded]


def linked_from(store: Store, item_id: str) -> list[str]:
    """Where a person's own lines link to it, such as a copy that was moved out of our section."""
    return [
        f"{path}:{number}"
        for path, section in Shelf(store).sections().items()
        for number, line in enumerate(section.lines, 1)
        if f"#^{item_id}]]" in line and line not in lines_of(section.inside)
    ]


def promote(store: Store, item_id: str) -> None:
    """On a person's word, so it also takes what `distill` would not."""
    if put_copy(store, item_id):
        store.receipts.set_flag(_PINNED, item_id, True, store.clock())


def put_copy(store: Store, item_id: str) -> bool:
    """Whether it had none."""
    shelf = Shelf(store)
    sections, item = shelf.sections(), shelf.find(item_id).item
    if any(item_id in section.ids for section in sections.values()):
        return False
    room = _room(sections[MAIN_FILE]) - len(sections[MAIN_FILE].ids)
    home = _homes([_Merit(item, pinned=True)], _topic_files(sections), room)[item_id]
    amend(shelf.file(home), partial(_changed, lambda section: section.with_item(item)))
    store.receipts.set_flag(_PROMOTED, item_id, True, store.clock())
    return True


def demote(store: Store, item_id: str) -> None:
    _change_copies(Shelf(store), item_id, lambda section: section.releasing(item_id))
    for flag in (_PROMOTED, _PINNED):
        store.receipts.set_flag(flag, item_id, False, store.clock())


def update_copies(store: Store, item_id: str) -> None:
    """After a verdict, so that the host stops reading the old text."""
    shelf = Shelf(store)
    placed = shelf.lookup(item_id)
    if not placed or placed.is_held or placed.mark in (Mark.DROPPED, Mark.RESOLVED):
        _change_copies(shelf, item_id, lambda section: section.without(item_id))
    elif _is_live(store, shelf, placed):
        _change_copies(shelf, item_id, lambda section: section.following(placed.item))
    follow(store)  # a verdict on one item can end or revive another


def follow(store: Store) -> None:
    """Take the words out of the copies of what no longer holds, and put back those of what holds again."""
    follow_notes(store.settings.workspace, store.index, store.ledger, store.writer, store.now().date())


def _change_copies(shelf: Shelf, item_id: str, change: Callable[[Sectioned], Sectioned]) -> None:
    for path, section in shelf.sections().items():
        if any(copy.id == item_id for copy in section.copies.values()):
            amend(shelf.file(path), partial(_changed, change))


def _changed(change: Callable[[Sectioned], Sectioned], lines: list[str]) -> list[str]:
    section = change(found := Sectioned.of(lines))
    return lines if section == found else section.lines


def _homes(candidates: Iterable[_Merit], topic_files: Sequence[str], room: int) -> dict[str, str]:
    """The file for each item that deserves one, by id. MEMORY.md takes the best `room` of its share."""
    eligible = (candidate for candidate in candidates if candidate.is_eligible)
    homes: dict[str, str] = {}
    for candidate in sorted(eligible, key=lambda c: (c.pinned, c.score, c.item.day), reverse=True):
        item = candidate.item
        if item.kind not in _ALWAYS_NEEDED and (topic := _topic_of(item, topic_files)):
            homes[item.id] = topic
        elif room > 0:
            homes[item.id], room = MAIN_FILE, room - 1
        elif candidate.has_proved_useful:
            name = f"decisions/{item.day.year}" if item.kind is Kind.DECISION else f"topics/{item.kind}s"
            homes[item.id] = f"{PRIVATE_NOTES}/{name}.md"
    return homes


def _topic_of(item: Item, topic_files: Sequence[str]) -> str | None:
    """The user's file that is named after something in the item; of several, that with the longest name."""
    edge = rf"[^\W{CJK}]"
    for path in sorted(topic_files, key=lambda path: -len(PurePosixPath(path).stem)):
        name = PurePosixPath(path).stem
        pattern = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", name)))
        if not name.isdecimal() and re.search(rf"(?<!{edge}){pattern}(?!{edge})", item.text, re.IGNORECASE):
            return path
    return None


def _topic_files(sections: dict[str, Sectioned]) -> list[str]:
    return [path for path in sections if path != MAIN_FILE]


def _room(main: Sectioned) -> int:
    others = len(main.before) + len(main.after) + len(lines_of(main.inside)) - len(main.ids)
    return MAIN_FILE_LINES - others - (_MARKER_LINES - 1 if main.inside else _MARKER_LINES)


def _is_live(store: Store, shelf: Shelf, placed: Placed) -> bool:
    today = store.now().date()
    has_ended = placed.item.until is not None and placed.item.until < today
    return not (placed.is_held or has_ended) and shelf.standing(placed)[0] is Status.LIVE


def _merits(store: Store, live: Sequence[Placed]) -> list[_Merit]:
    recalls, pinned = store.index.recalls(), store.receipts.flagged(_PINNED)
    private = Viewer(frozenset([PRIVATE]))
    recurrences = Counter(
        known
        for text in store.ledger.said_again(_RECENT_REPEATS)
        for known in store.index.similar_notes(text, private, 3)
        if repeats(text, known)
    )
    return [
        _Merit(
            placed.item,
            recurred=recurrences[placed.item.text],
            recalled=recalls[placed.item.id].times if placed.item.id in recalls else 0,
            approved=placed.mark in (Mark.KEPT, Mark.EDITED),
            pinned=placed.item.id in pinned,
        )
        for placed in live
    ]


def _why_not(item_id: str, homes: dict[str, str], candidates: dict[str, _Merit]) -> str:
    if item_id in homes:
        return f"it moves to {homes[item_id]}"
    return "better ones need the room" if item_id in candidates else "it is no longer live"
