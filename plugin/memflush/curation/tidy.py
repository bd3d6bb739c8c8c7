"""The monthly clean-up. It mends what is certain, and lists what needs a person."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path, PurePath

from memflush.audience import OWNER
from memflush.curation import expiry, verdicts
from memflush.curation.audit import ChangedError, describe
from memflush.curation.items import Shelf, day_of
from memflush.curation.promotion import MAIN_FILE_LINES
from memflush.flush.repeats import signature, statement_of
from memflush.language.words import is_negation
from memflush.notes.item import LOOPS, Item, Kind, Status
from memflush.notes.layout import MAIN_FILE, archived_note, chat_of_note, daily_note
from memflush.notes.links import Link, Vault, links_in
from memflush.notes.write import amend, read_lines, writing
from memflush.store import Store

_OLD_AFTER_DAYS = 30
_SHORTEST_FRAME = 3
_LARGEST_GROUP = 4
"""More items than this in one frame are a list, such as the ports of ten services, and no dispute."""
_AUXILIARIES = {"do", "doe", "did", "always", "must", "can", "should"}


@dataclass(frozen=True)
class Pair:
    earlier: Item
    later: Item


@dataclass(frozen=True)
class BrokenLink:
    path: str
    line: int
    target: str


@dataclass(frozen=True)
class Archiving:
    path: str
    to: str


@dataclass(frozen=True)
class Tidying:
    duplicates: list[Pair]
    """The later of each is dropped, which can be undone."""
    archive: list[Archiving]
    expired_messages: int
    contradictions: list[Pair]
    stale_questions: list[Item]
    broken_links: list[BrokenLink]
    left_in_place: list[str]
    """Old notes that are not archived, because a link by path to or from them would break."""
    overlong_memory_lines: int | None
    long_overdue: list[Item] = field(default_factory=list)

    @property
    def changes_something(self) -> bool:
        return bool(self.duplicates or self.archive or self.expired_messages)


def survey(store: Store) -> Tidying:
    shelf = Shelf(store)
    today = store.now().date()
    long_ago = today - timedelta(days=_OLD_AFTER_DAYS)
    everything = shelf.items()
    disputed = {each.item.id for each in everything if len({copy.item.text for copy in each.copies}) > 1}
    live = [
        placed.item
        for placed in everything
        if not placed.is_held
        and shelf.standing(placed)[0] is Status.LIVE
        and (placed.item.until or today) >= today
    ]
    vault = Vault(_all_files(store.settings.workspace))
    links = [
        (path, link, vault.resolve(link, path))
        for path in shelf.paths()
        for link in links_in(shelf.text(path))
    ]
    anchored = {end for path, link, targets in links if link.depends_on_place for end in [path, *targets]}
    old = {path: to for path in shelf.paths() if (to := _archive_of(path, long_ago))}
    memory_lines = len(read_lines(shelf.file(MAIN_FILE)))
    chosen = {id_ for section in shelf.sections().values() for id_ in section.ids}
    chosen |= {item.id for item in live if item.pinned}
    # One that replaces another is no mere copy: without it, the replaced item would hold again.
    spared = {entry.successor for entry in store.index.items(OWNER)} | disputed | chosen
    return Tidying(
        duplicates=[Pair(*pair) for pair in _duplicates(live) if pair[1].id not in spared],
        archive=[Archiving(path, to) for path, to in old.items() if path not in anchored],
        expired_messages=len(expiry.expired_messages(store)),
        contradictions=[Pair(*pair) for pair in contradictions(live)],
        stale_questions=[item for item in live if item.kind is Kind.OPEN_QUESTION and item.day < long_ago],
        broken_links=[
            BrokenLink(path, link.line, "#".join(filter(None, [link.target, link.anchor])))
            for path, link, targets in links
            if not _arrives(shelf, link, targets)
        ],
        left_in_place=[path for path in old if path in anchored],
        overlong_memory_lines=memory_lines if memory_lines > MAIN_FILE_LINES else None,
        long_overdue=[item for item in live if item.kind in LOOPS and (item.due or today) < long_ago],
    )


def tidy(store: Store, plan: Tidying) -> None:
    workspace = store.settings.workspace
    with store.writer.exclusive():
        shelf = Shelf(store)
        for item in (item for pair in plan.duplicates for item in (pair.earlier, pair.later)):
            _require_unchanged(store, shelf, item)
        for pair in plan.duplicates:
            verdicts.judge(store, pair.later.id, verdicts.Action.DROP)
        for move in plan.archive:
            with writing(workspace / move.path):
                _move(workspace / move.path, workspace / move.to)
    expiry.expire(store)
    store.index.refresh()


def _require_unchanged(store: Store, shelf: Shelf, seen: Item) -> None:
    placed = shelf.lookup(seen.id)
    now = describe(store, shelf, placed) if placed else None
    if not (now and now.status is Status.LIVE and now.text == seen.text):
        raise ChangedError(
            f"The item {seen.id} has changed since the plan was made. Nothing was tidied.", now
        )


def _duplicates(items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Pairs of an item and a later one of its kind with the very same words, in the same chat."""
    first: dict[tuple[object, ...], Item] = {}
    for item in items:
        original = first.setdefault(
            (item.agent, item.chat, item.kind, item.until, *signature(item.text)), item
        )
        if original.id != item.id:
            yield original, item


def contradictions(items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Pairs that are the same sentence but for one word, its numbers or a negation."""
    frames: dict[tuple[str, ...], dict[tuple[str, ...], Item]] = defaultdict(dict)
    for item in items:
        if item.kind not in (*LOOPS, Kind.OUTCOME):
            words = signature(statement_of(item.text))
            for frame in _frames(words):
                frames[item.agent, item.chat, *frame].setdefault(tuple(words), item)
    groups = (group.values() for group in frames.values() if len(group) <= _LARGEST_GROUP)
    yield from dict.fromkeys(pair for group in groups for pair in combinations(group, 2))


def _frames(words: list[str]) -> Iterator[list[str]]:
    """The sentence with each of the things blanked out that could have changed."""
    yield [word for word in words if not is_negation(word) and word not in _AUXILIARIES]
    if len(words) > _SHORTEST_FRAME:
        yield ["*" if word[0].isdecimal() else word for word in words]
        yield from ([*words[:at], "*", *words[at + 1 :]] for at in range(1, len(words)))


def _archive_of(path: str, long_ago: date) -> str | None:
    """Where a note goes, if it is an old one in a folder of daily notes and its name starts with its day."""
    note, day = PurePath(path), day_of(path)
    if day is None or day >= long_ago or not note.name.startswith(str(day)):
        return None
    chat = chat_of_note(note)
    if note.parent != daily_note(Path(), chat, day).parent:
        return None
    return archived_note(Path(), chat, day).with_name(note.name).as_posix()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        source.rename(target)
        return
    # A late flush has written to a day that was archived already.
    added = read_lines(source)
    added = added[1:] if added[:1] == read_lines(target)[:1] else ["", *added]
    amend(target, lambda lines: lines if lines[-len(added) :] == added else [*lines, *added])
    source.unlink()


def _arrives(shelf: Shelf, link: Link, targets: list[str]) -> bool:
    if not link.anchor.startswith("^"):
        return bool(targets)
    block = re.compile(rf"(?:^|\s){re.escape(link.anchor)}(?![\w-])")
    return any(block.search(shelf.text(target)) for target in targets)


def _all_files(workspace: Path) -> Iterator[str]:
    for folder, subfolders, files in os.walk(workspace):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "node_modules"]
        yield from (Path(folder, name).relative_to(workspace).as_posix() for name in [*files, *subfolders])
