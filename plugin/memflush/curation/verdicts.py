"""What a person can say of an item. A verdict rewrites each copy of its line, and can be undone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import PurePosixPath

from memflush.curation import adding, promotion
from memflush.curation.audit import AuditedItem, ChangedError, describe, text_of
from memflush.curation.items import Placed, Shelf, bare_id, is_held
from memflush.errors import InputError, MemflushError
from memflush.journal.verdicts import PastVerdict
from memflush.notes.edit import Revision
from memflush.notes.format import Block, was_reworded
from memflush.notes.item import LOOPS, Item, Mark, Status
from memflush.notes.layout import MAIN_FILE, daily_note, inbox_note
from memflush.notes.revise import StaleLineError, move_in, swap
from memflush.notes.write import read_lines, writing
from memflush.redaction import redact
from memflush.store import Store
from memflush.text import clean, fingerprint, one_line

LONGEST_TEXT = 4_000
_UNREVISED = Revision()


class Action(StrEnum):
    KEEP = "keep"
    EDIT = "edit"
    DROP = "drop"
    RESOLVE = "resolve"
    PROMOTE = "promote"
    PIN = "pin"
    UNPIN = "unpin"
    REINSTATE = "reinstate"
    DISTILL = promotion.DISTILL
    ADD = adding.ADD
    """These two are no verdicts on an item, but they are undone like one."""


_MARKS = {
    Action.KEEP: Mark.KEPT,
    Action.EDIT: Mark.EDITED,
    Action.DROP: Mark.DROPPED,
    Action.RESOLVE: Mark.RESOLVED,
}
_REVISIONS = (Action.EDIT, Action.DROP, Action.RESOLVE)


@dataclass(frozen=True)
class Ruling:
    action: Action
    item: AuditedItem
    """As it stands now."""
    notice: str = ""
    """What the person would not expect, such as words of theirs that were left alone."""


def judge(
    store: Store,
    item_id: str,
    action: Action,
    edit: Revision = _UNREVISED,
    version: str | None = None,
) -> Ruling:
    """With a resolve, the edit's text is the answer. Any verdict but a drop approves an item that is held."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        require_version(store, shelf, item_id, version, edit.text or "")
        placed = shelf.find(item_id)
        _refuse_nonsense(store, shelf, placed, action)
        item, text, fields = placed.item, None, _fields_for(action, shelf, placed)
        if action is Action.EDIT:
            text, fields = _checked(edit).applied_to(item)
        elif action is Action.RESOLVE and edit.text:
            adding.add_answer(store, item, edit.text)  # first, as the answer alone closes it too
        judged = {
            copy: copy.parts.judged(
                _mark_for(action, copy), text if _is_meant(copy, item) else None, **fields
            )
            for copy in placed.copies
        }
        record = PastVerdict(
            item.id,
            action,
            store.clock(),
            text_of(store, placed),
            line="\n\n".join(copy.entry for copy in judged),
            was_held=placed.is_held,
            was_promoted=promotion.is_promoted(store, item.id),
            files=" ".join(map(file_mark, judged)),
            wrote="" if text is None else placed.parts.judged(_mark_for(action, placed), text, **fields).seal,
        )
        store.verdicts.add(record)  # first, as after a drop it has the only copy of the text
        is_begun = False
        try:
            for _ in put_lines(store, shelf, {copy: str(line) for copy, line in judged.items()}, text or ""):
                is_begun = True
        except MemflushError:
            if not is_begun:
                store.verdicts.remove(record)
            raise
        if placed.is_held:
            store.unreconciled.add([item.id])
        if action is Action.PROMOTE:
            promotion.promote(store, item.id)
        promotion.update_copies(store, item.id)
        return _confirmed(store, item.id, action, _mark_for(action, placed))


def judge_all(store: Store, item_ids: Sequence[str], action: Action) -> list[Ruling]:
    """One wrong id refuses them all, so that an error never hides a change."""
    with store.writer.exclusive():
        shelf = Shelf(store)
        named = {placed.item.id: placed for placed in map(shelf.find, item_ids)}
        for placed in named.values():
            _refuse_nonsense(store, shelf, placed, action)
        return [judge(store, item_id, action) for item_id in named]


def require_version(store: Store, shelf: Shelf, item_id: str, version: str | None, wanted: str = "") -> None:
    if version is None:
        return
    if not (placed := shelf.lookup(item_id)):
        raise ChangedError(f"The item {bare_id(item_id)} is no longer in the notes.", None, wanted)
    if (now := describe(store, shelf, placed)).version != version:
        message = f"The item {now.id} has changed since it was shown, so nothing was written."
        raise ChangedError(message, now, wanted)


def _fields_for(action: Action, shelf: Shelf, placed: Placed) -> dict[str, str]:
    if action is Action.REINSTATE:
        return {"despite": ".".join(filter(None, [placed.item.despite, shelf.standing(placed)[1]]))}
    return {Action.PIN: {"pin": "1"}, Action.UNPIN: {"pin": ""}}.get(action, {})


def _checked(edit: Revision) -> Revision:
    if edit == _UNREVISED:
        raise InputError("Say what to change: the text, kind, project or a date.")
    if edit.text is None:
        return edit
    text = one_line(redact(clean(edit.text)))
    if not 0 < len(text) <= LONGEST_TEXT:
        raise InputError(f"An item's text has 1 to {LONGEST_TEXT:,} characters. To remove the item, drop it.")
    return replace(edit, text=text)


def _refuse_nonsense(store: Store, shelf: Shelf, placed: Placed, action: Action) -> None:
    item, status = placed.item, shelf.standing(placed)[0]
    if action in (Action.DISTILL, Action.ADD):
        raise InputError(f"`{action}` is no verdict on an item. To copy one, promote it.")
    has_words = not all(copy.parts.is_bare for copy in placed.copies)
    if status is Status.DROPPED and not (action is Action.DROP and has_words):
        if placed.item.text:
            where = (
                f"at {placed.path}:{placed.line}" if placed.mark is Mark.DROPPED else "where it is promoted"
            )
            raise InputError(f"The item {item.id} is struck out {where}.")
        raise InputError(f"The item {item.id} is dropped. `memflush undo {item.id}` brings it back.")
    if action is Action.RESOLVE and item.kind not in LOOPS:
        raise InputError(
            f"The item {item.id} is a {item.kind}. Only an open question or a task can be resolved."
        )
    if action is Action.RESOLVE and (answer := adding.answer_to(store, item.id)):
        raise InputError(f"The item {item.id} has an answer already, {answer}. To change it, edit that item.")
    if action is Action.REINSTATE and not shelf.standing(placed)[1]:
        raise InputError(f"No item has replaced or answered the item {item.id}.")
    if action is Action.UNPIN and not item.pinned:
        raise InputError(f"The item {item.id} is not pinned. To keep it out of the prompt, drop it.")
    if done := {Action.PROMOTE: "promoted", Action.PIN: "pinned"}.get(action):
        if status is not Status.LIVE:
            raise InputError(f"The item {item.id} is {status}. Only a live item can be {done}.")
        if item.until and item.until < store.now().date():
            raise InputError(f"The item {item.id} ended on {item.until}. Only a live item can be {done}.")


def _mark_for(action: Action, placed: Placed) -> Mark:
    mark, before = _MARKS.get(action, Mark.KEPT), placed.mark
    outranked = (mark is Mark.KEPT and before) or (mark is Mark.EDITED and before is Mark.RESOLVED)
    return before if before and outranked else mark


def _is_meant(copy: Placed, shown: Item) -> bool:
    """An edit replaces the text that was shown, and ours. Another wording of the person's stays."""
    return copy.item.text == shown.text or not was_reworded(shown.id, copy.item.message, copy.item.text)


def file_mark(copy: Placed) -> str:
    """By name, which stays when a note is archived."""
    return fingerprint(PurePosixPath(copy.path).name, size=4)


def put_lines(
    store: Store, shelf: Shelf, lines: Mapping[Placed, str], wanted: str, *, to_inbox: bool = False
) -> Iterator[None]:
    """Give each copy its line, and move the original into the inbox or out. It yields after each write."""
    files: dict[str, list[Placed]] = defaultdict(list)
    for copy in lines:
        files[copy.path].append(copy)
    original = next(iter(lines))
    is_returning = to_inbox and not any(copy.is_held for copy in lines)
    moving = [original.path] if is_returning else [] if to_inbox else list(filter(is_held, files))
    try:
        for path in sorted(files, key=moving.__contains__):
            new = [lines[copy] for copy in files[path]]
            if path in moving:
                # With the new text from the start, so that no crash leaves dropped words for the host.
                _move_in(store, files[path][0].item, new, to_inbox)
                yield
            swap(
                shelf.file(path),
                original.item.id,
                [c.entry for c in files[path]],
                [] if path in moving else new,
            )
            yield
            if is_held(path) and all(
                line.startswith("# ") for line in read_lines(shelf.file(path)) if line.strip()
            ):
                with writing(shelf.file(path)):
                    shelf.file(path).unlink()
    except StaleLineError as error:
        now = (shelf := Shelf(store)).lookup(original.item.id)
        raise ChangedError(str(error), describe(store, shelf, now) if now else None, wanted) from None


def _move_in(store: Store, item: Item, lines: list[str], to_inbox: bool) -> None:
    target = (inbox_note if to_inbox else daily_note)(store.settings.workspace, item.chat, item.day)
    said = store.journal.message(item.message)
    at = (said.at if said else store.now()).astimezone(store.settings.zone)
    title = "to review" if to_inbox else "reviewed"
    move_in(target, Block(at.time(), title, (item,), {}, lines={item.id: "\n".join(lines)}))


def _confirmed(store: Store, item_id: str, action: Action, mark: Mark) -> Ruling:
    now = as_it_stands(store, item_id)
    if now.verdict is not mark:
        raise MemflushError(f"The item {item_id} still stands without this verdict at {now.path}:{now.line}.")
    if action is Action.PROMOTE and not promotion.is_promoted(store, item_id):
        raise MemflushError(f"The item {item_id} is kept, but not in {MAIN_FILE} or a searched topic file.")
    others = "".join(f" “{text}”" for text in now.other_texts)
    theirs = ", ".join(promotion.linked_from(store, item_id)) if action in _REVISIONS else ""
    notices = [
        others and f"Another copy of its line says:{others}",
        theirs and f"Check your own line at {theirs}.",
    ]
    return Ruling(action, now, " ".join(filter(None, notices)))


def as_it_stands(store: Store, item_id: str) -> AuditedItem:
    shelf = Shelf(store)
    return describe(store, shelf, shelf.find(item_id))
