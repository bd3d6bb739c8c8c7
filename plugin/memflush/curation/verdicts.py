"""Keep, edit, drop, resolve and promote. Each rewrites one line, and each can be undone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from memflush.curation import promotion
from memflush.curation.audit import AuditedItem, describe
from memflush.curation.items import Placed, Shelf, bare_id
from memflush.errors import InputError
from memflush.journal.verdicts import PastVerdict
from memflush.notes.format import Block, render_block, restyle
from memflush.notes.item import Kind, Mark, Status
from memflush.notes.layout import daily_note, inbox_note
from memflush.notes.write import append_block, read_lines, rewrite, with_block, without_lines
from memflush.redaction import redact
from memflush.store import Store
from memflush.text import clean, one_line

LONGEST_TEXT = 4_000


class Action(StrEnum):
    KEEP = "keep"
    EDIT = "edit"
    DROP = "drop"
    RESOLVE = "resolve"
    PROMOTE = "promote"


_MARKS = {
    Action.KEEP: Mark.KEPT,
    Action.EDIT: Mark.EDITED,
    Action.DROP: Mark.DROPPED,
    Action.RESOLVE: Mark.RESOLVED,
}


@dataclass(frozen=True)
class Ruling:
    action: Action
    item: AuditedItem
    """As it stands now."""


def judge(store: Store, item_id: str, action: Action, text: str | None = None) -> Ruling:
    """`text` is for an edit. Any verdict but a drop also approves an item that is held."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        placed = shelf.find(item_id)
        text = _checked_text(text) if action is Action.EDIT else None
        _refuse_nonsense(action, placed, shelf.standing(placed)[0])
        item, line = placed.item, _line_of(shelf, placed)
        was_promoted = promotion.is_promoted(store, item.id)
        store.verdicts.add(
            PastVerdict(item.id, action, store.clock(), item.text, line, placed.is_held, was_promoted)
        )
        judged = restyle(line, _mark_for(action, placed.mark), text)
        _put(store, shelf, placed, judged, held=False)
        if action is Action.PROMOTE:
            promotion.promote(store, item.id)
        return _concluded(store, action, item.id)


def judge_all(store: Store, item_ids: Sequence[str], action: Action) -> list[Ruling]:
    """One wrong id refuses them all, so that an error never hides a change."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        named = {placed.item.id: placed for placed in map(shelf.find, item_ids)}
        for placed in named.values():
            _refuse_nonsense(action, placed, shelf.standing(placed)[0])
        return [judge(store, item_id, action) for item_id in named]


def undo(store: Store, item_id: str | None = None) -> Ruling:
    """Take back the last verdict, or the last one on an item."""
    with store.writer.exclusive():
        item_id = store.verdicts.last_judged() if item_id is None else bare_id(item_id)
        if not item_id or not (past := store.verdicts.on(item_id)):
            raise InputError("There is no verdict to undo.")
        verdict, shelf = past[-1], Shelf(store)
        placed = shelf.lookup(item_id)
        if placed:
            _put(store, shelf, placed, verdict.line, held=verdict.was_held)
            (promotion.promote if verdict.was_promoted else promotion.demote)(store, item_id)
        store.verdicts.remove_last_on(item_id)
        if not placed:
            raise InputError(f"The item {item_id} was deleted from the notes, so it stays as it is.")
        return _concluded(store, Action(verdict.action), item_id)


def _checked_text(text: str | None) -> str:
    text = one_line(redact(clean(text or "")))
    if not 0 < len(text) <= LONGEST_TEXT:
        raise InputError(f"An item's text has 1 to {LONGEST_TEXT:,} characters. To remove the item, drop it.")
    return text


def _refuse_nonsense(action: Action, placed: Placed, status: Status) -> None:
    item = placed.item
    if status is Status.DROPPED:
        raise InputError(f"The item {item.id} is dropped. `memflush undo {item.id}` brings it back.")
    if action is Action.RESOLVE and item.kind is not Kind.OPEN_QUESTION:
        raise InputError(f"The item {item.id} is a {item.kind}. Only an open question can be resolved.")
    if action is Action.PROMOTE and status is not Status.LIVE:
        raise InputError(f"The item {item.id} is {status}. Only a live item can be promoted.")


def _mark_for(action: Action, before: Mark | None) -> Mark:
    mark = _MARKS.get(action, Mark.KEPT)
    outranked = (mark is Mark.KEPT and before) or (mark is Mark.EDITED and before is Mark.RESOLVED)
    return before if before and outranked else mark


def _put(store: Store, shelf: Shelf, placed: Placed, line: str, *, held: bool) -> None:
    """Make this the item's line, in the inbox or out of it. It is written before the old one goes."""
    item, source = placed.item, shelf.file(placed.path)
    if held == placed.is_held:
        _replace_line(source, item.id, line)
        return
    target = (inbox_note if held else daily_note)(store.settings.workspace, item.chat, item.day)
    said = store.journal.message(item.message)
    at = (said.at if said else store.now()).astimezone(store.settings.zone)
    # With the new text from the start, so that a crash cannot leave what was dropped where the host reads.
    block = Block(at.time(), "to review" if held else "reviewed", (item,), {}, lines={item.id: line})
    rewrite(target, partial(_joined, block))
    append_block(target, block)
    rewrite(source, lambda lines: without_lines(lines, _places_of(item.id, lines)))
    if placed.is_held and not any(line.strip() and not line.startswith("# ") for line in read_lines(source)):
        source.unlink()


def _joined(block: Block, lines: list[str]) -> list[str]:
    is_there = _places_of(block.items[0].id, lines)
    return lines if is_there else with_block(lines, render_block(block)) or lines


def _replace_line(path: Path, item_id: str, new: str) -> None:
    def change(lines: list[str]) -> list[str]:
        places = _places_of(item_id, lines)
        return [new if at in places else line for at, line in enumerate(lines)]

    rewrite(path, change)


def _line_of(shelf: Shelf, placed: Placed) -> str:
    return shelf.text(placed.path).split("\n")[placed.line - 1]


def _places_of(item_id: str, lines: list[str]) -> set[int]:
    return {at for at, line in enumerate(lines) if re.search(rf"-->\s+\^{item_id}\s*$", line)}


def _concluded(store: Store, action: Action, item_id: str) -> Ruling:
    promotion.update_copies(store, item_id)
    shelf = Shelf(store)
    return Ruling(action, describe(store, shelf, shelf.find(item_id)))
