"""What a person can say of an item. Each verdict rewrites one line, and each can be undone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from memflush.curation import promotion
from memflush.curation.audit import AuditedItem, ChangedError, describe
from memflush.curation.items import Placed, Shelf, bare_id
from memflush.errors import InputError, MemflushError
from memflush.journal.verdicts import PastVerdict
from memflush.notes.format import Block, render_block, restyle, with_project
from memflush.notes.item import LOOPS, Mark, Status
from memflush.notes.layout import MAIN_FILE, daily_note, inbox_note
from memflush.notes.write import amend, append_block, read_lines, with_block, without_lines, writing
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
    PIN = "pin"
    UNPIN = "unpin"
    REINSTATE = "reinstate"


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


def judge(
    store: Store,
    item_id: str,
    action: Action,
    text: str | None = None,
    project: str | None = None,
    version: str | None = None,
) -> Ruling:
    """`text` and `project` are for an edit. Any verdict but a drop also approves an item that is held."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        _require_version(store, shelf, item_id, version)
        placed = shelf.find(item_id)
        if project is not None:
            text = with_project(placed.item.text if text is None else _checked_text(text), project)
        text = _checked_text(text) if action is Action.EDIT else None
        _refuse_nonsense(store, shelf, placed, action)
        item, line = placed.item, _line_of(shelf, placed)
        mark = _mark_for(action, placed.mark)
        judged = restyle(line, mark, text, **_fields_for(action, shelf, placed))
        # Recorded first, as after a drop the record has the only copy of the text.
        was_promoted = promotion.is_promoted(store, item.id)
        store.verdicts.add(
            PastVerdict(item.id, action, store.clock(), item.text, line, placed.is_held, was_promoted)
        )
        try:
            _put(store, shelf, placed, judged, held=False)
        except MemflushError:
            store.verdicts.remove_last_on(item.id)
            raise
        if placed.is_held:
            _take_out(shelf, placed)
            store.unreconciled.add([item.id])
        if action is Action.PROMOTE:
            promotion.promote(store, item.id)
        promotion.update_copies(store, item.id)
        now = _as_it_stands(store, item.id)
        if now.verdict is not mark:
            raise MemflushError(
                f"The item {item.id} still stands without this verdict at {now.path}:{now.line}."
            )
        if action is Action.PROMOTE and not promotion.is_promoted(store, item.id):
            raise MemflushError(
                f"The item {item.id} is kept, but not in {MAIN_FILE} or a searched topic file."
            )
        return Ruling(action, now)


def judge_all(store: Store, item_ids: Sequence[str], action: Action) -> list[Ruling]:
    """One wrong id refuses them all, so that an error never hides a change."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        named = {placed.item.id: placed for placed in map(shelf.find, item_ids)}
        for placed in named.values():
            _refuse_nonsense(store, shelf, placed, action)
        return [judge(store, item_id, action) for item_id in named]


def undo(store: Store, item_id: str | None = None, version: str | None = None) -> Ruling:
    """Take back the last verdict, or the last one on an item. On an item with none, its replacement."""
    with store.writer.exclusive():
        if named := item_id or store.verdicts.last_judged():
            _require_version(store, Shelf(store), named, version)
        if item_id and not store.verdicts.on(bare_id(item_id)) and (old := _replaced(store, item_id)):
            return judge(store, old, Action.REINSTATE)
        item_id = store.verdicts.last_judged() if item_id is None else bare_id(item_id)
        if not item_id or not (past := store.verdicts.on(item_id)):
            raise InputError("There is no verdict to undo.")
        verdict, shelf = past[-1], Shelf(store)
        if not (placed := shelf.lookup(item_id)):
            store.verdicts.remove_last_on(item_id)
            raise InputError(f"The item {item_id} was deleted from the notes, so it stays as it is.")
        _put(store, shelf, placed, verdict.line, held=verdict.was_held)
        if placed.is_held != verdict.was_held:
            _take_out(shelf, placed)
        (promotion.promote if verdict.was_promoted else promotion.demote)(store, item_id)
        promotion.update_copies(store, item_id)
        store.verdicts.remove_last_on(item_id)
        return Ruling(Action(verdict.action), _as_it_stands(store, item_id))


def _require_version(store: Store, shelf: Shelf, item_id: str, version: str | None) -> None:
    if version is None:
        return
    if not (placed := shelf.lookup(item_id)):
        raise ChangedError(f"The item {bare_id(item_id)} is no longer in the notes, so nothing was written.")
    if (now := describe(store, shelf, placed)).version != version:
        raise ChangedError(f"The item {now.id} has changed since it was shown, so nothing was written.", now)


def _replaced(store: Store, item_id: str) -> str | None:
    """Of a replacement in which the item has a part, the old item."""
    shelf = Shelf(store)
    if not (placed := shelf.lookup(item_id)):
        return None
    return placed.item.id if shelf.standing(placed)[1] else shelf.predecessor(placed)


def _fields_for(action: Action, shelf: Shelf, placed: Placed) -> dict[str, str]:
    if action is Action.REINSTATE:
        return {"despite": ".".join(filter(None, [placed.item.despite, shelf.standing(placed)[1]]))}
    return {Action.PIN: {"pin": "1"}, Action.UNPIN: {"pin": ""}}.get(action, {})


def _checked_text(text: str | None) -> str:
    text = one_line(redact(clean(text or "")))
    if not 0 < len(text) <= LONGEST_TEXT:
        raise InputError(f"An item's text has 1 to {LONGEST_TEXT:,} characters. To remove the item, drop it.")
    return text


def _refuse_nonsense(store: Store, shelf: Shelf, placed: Placed, action: Action) -> None:
    item, status = placed.item, shelf.standing(placed)[0]
    if status is Status.DROPPED:
        raise InputError(f"The item {item.id} is dropped. `memflush undo {item.id}` brings it back.")
    if action is Action.RESOLVE and item.kind not in LOOPS:
        raise InputError(
            f"The item {item.id} is a {item.kind}. Only an open question or a task can be resolved."
        )
    if action is Action.REINSTATE and not shelf.standing(placed)[1]:
        raise InputError(f"No item has replaced or answered the item {item.id}.")
    if action is Action.UNPIN and not item.pinned:
        raise InputError(f"The item {item.id} is not pinned. To keep it out of the prompt, drop it.")
    if done := {Action.PROMOTE: "promoted", Action.PIN: "pinned"}.get(action):
        if status is not Status.LIVE:
            raise InputError(f"The item {item.id} is {status}. Only a live item can be {done}.")
        if item.until and item.until < store.now().date():
            raise InputError(f"The item {item.id} ended on {item.until}. Only a live item can be {done}.")


def _mark_for(action: Action, before: Mark | None) -> Mark:
    mark = _MARKS.get(action, Mark.KEPT)
    outranked = (mark is Mark.KEPT and before) or (mark is Mark.EDITED and before is Mark.RESOLVED)
    return before if before and outranked else mark


def _put(store: Store, shelf: Shelf, placed: Placed, line: str, *, held: bool) -> None:
    """Make this the item's line, in the inbox or out of it. If that moves it, the old line is still there."""
    item, source = placed.item, shelf.file(placed.path)
    if held == placed.is_held:
        _replace_line(source, item.id, line)
        return
    target = (inbox_note if held else daily_note)(store.settings.workspace, item.chat, item.day)
    said = store.journal.message(item.message)
    at = (said.at if said else store.now()).astimezone(store.settings.zone)
    # With the new text from the start, so that a crash cannot leave what was dropped where the host reads.
    block = Block(at.time(), "to review" if held else "reviewed", (item,), {}, lines={item.id: line})
    amend(target, partial(_joined, block))
    with writing(target):
        append_block(target, block)
    _replace_line(target, item.id, line)  # an earlier try may have left another line of it there


def _take_out(shelf: Shelf, placed: Placed) -> None:
    """Remove the old line of an item that has moved, and a note of the inbox with its last item."""
    source = shelf.file(placed.path)
    amend(source, lambda lines: without_lines(lines, _places_of(placed.item.id, lines)))
    if placed.is_held and not any(line.strip() and not line.startswith("# ") for line in read_lines(source)):
        with writing(source):
            source.unlink()


def _joined(block: Block, lines: list[str]) -> list[str]:
    is_there = _places_of(block.items[0].id, lines)
    return lines if is_there else with_block(lines, render_block(block)) or lines


def _replace_line(path: Path, item_id: str, new: str) -> None:
    def change(lines: list[str]) -> list[str]:
        if not (places := _places_of(item_id, lines)):
            raise MemflushError(f"The line of the item {item_id} is no longer in {path}.")
        return [new if at in places else line for at, line in enumerate(lines)]

    amend(path, change)


def _line_of(shelf: Shelf, placed: Placed) -> str:
    return shelf.text(placed.path).split("\n")[placed.line - 1]


def _places_of(item_id: str, lines: list[str]) -> set[int]:
    return {at for at, line in enumerate(lines) if re.search(rf"-->\s+\^{item_id}\s*$", line)}


def _as_it_stands(store: Store, item_id: str) -> AuditedItem:
    shelf = Shelf(store)
    return describe(store, shelf, shelf.find(item_id))
