"""Taking a verdict back, and nothing that a person has done to the line since."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memflush.curation import adding, promotion
from memflush.curation.audit import ChangedError, describe
from memflush.curation.items import Placed, Shelf, bare_id
from memflush.curation.verdicts import (
    Action,
    Ruling,
    as_it_stands,
    file_mark,
    judge,
    put_lines,
    require_version,
)
from memflush.errors import InputError
from memflush.journal.verdicts import PastVerdict
from memflush.notes.item import Item, Kind, Mark, Status
from memflush.notes.line import ItemLine
from memflush.store import Store
from memflush.text import count


def undo(
    store: Store, item_id: str | None = None, version: str | None = None, action: Action | None = None
) -> Ruling:
    """The last verdict, or the last on an item or of a kind. On an item with none, its replacement."""
    with store.writer.exclusive():
        shelf, named = Shelf(store), bare_id(item_id) if item_id is not None else None
        verdict = store.verdicts.last(named, action)
        if subject := named or (verdict and verdict.item):
            require_version(store, shelf, subject, version)
        if verdict is None:
            if named and not action and (old := _replaced(store, named)):
                return judge(store, old, Action.REINSTATE)
            raise InputError(f"There is no {action or 'verdict'} to undo.")
        if verdict.action == Action.DISTILL:
            return _undo_moves(store, [verdict] if named else store.verdicts.in_batch(verdict.batch))
        item_id = verdict.item
        if (latest := store.verdicts.on(item_id)[-1]) != verdict:
            raise InputError(f"The item {item_id} has had a {latest.action} since. Undo that first.")
        if not (placed := shelf.lookup(item_id)):
            store.verdicts.remove(verdict)
            raise ChangedError(f"The item {item_id} was deleted from the notes, so it stays as it is.")
        if verdict.action == Action.ADD:
            notice = _take_out(store, item_id)
            store.verdicts.remove(verdict)
            return Ruling(Action.ADD, as_it_stands(store, item_id), notice)
        earlier = dict(_earlier_lines(store, shelf, placed, verdict))
        list(put_lines(store, shelf, earlier, verdict.text, to_inbox=verdict.was_held))
        answer = adding.answer_to(store, item_id) if verdict.action == Action.RESOLVE else None
        notice = _take_out(store, answer) if answer else ""
        notice = _undo_promotion(store, verdict) or notice
        store.verdicts.remove(verdict)
        now = as_it_stands(store, item_id)
        if verdict.action == Action.RESOLVE and now.status is Status.RESOLVED:
            notice = "It is still closed, by an answer that was reworded or by an earlier tick or verdict."
        return Ruling(Action(verdict.action), now, notice)


def _take_out(store: Store, item_id: str) -> str:
    """Dropped, so that its words can be had back. The next `undo` goes on to what came before."""
    if as_it_stands(store, item_id).status is Status.DROPPED:
        return ""
    judge(store, item_id, Action.DROP)
    store.verdicts.set_aside(item_id)
    return f"What you typed is dropped; an undo of the item {item_id} brings it back."


def _earlier_lines(
    store: Store, shelf: Shelf, placed: Placed, verdict: PastVerdict
) -> Iterator[tuple[Placed, str]]:
    """Each copy with what it was. One that was made or moved since goes by the original."""
    entries = verdict.line.split("\n\n")
    files = verdict.files.split() or [""]
    met: dict[str, int] = defaultdict(int)
    for copy in placed.copies:
        file = file_mark(copy)
        own = [
            entry
            for entry, at in zip(entries, files, strict=True)
            if at == (file if file in files else files[0])
        ]
        entry = _taken_back(copy.parts, own[min(met[file], len(own) - 1)], verdict)
        met[file] += 1
        if entry is None:
            raise ChangedError(
                f"The item {verdict.item} was reworded at {copy.path}:{copy.line} after the {verdict.action},"
                " so nothing was undone.",
                describe(store, shelf, placed),
                verdict.text,
            )
        yield copy, entry


def _taken_back(now: ItemLine, entry: str, verdict: PastVerdict) -> str | None:
    """None if that would overwrite words that a person has typed since."""
    before = ItemLine.of(entry)
    assert before
    line = replace(
        now, marker=before.marker, kind=before.kind, box=now.box if now.kind is before.kind else before.box
    )
    if verdict.action == Action.RESOLVE and before.mark is not Mark.RESOLVED:
        line = line.reopened(before) if now.mark is Mark.RESOLVED else line
    elif verdict.action == Action.DROP and now.seal != before.seal:
        if now.text:
            return None
        line = replace(before, bullet=now.bullet, afterword=f"{before.afterword} {now.remark}".strip())
    elif verdict.action == Action.EDIT and now.seal != before.seal:
        if verdict.wrote not in (now.seal, ""):  # the first release did not record it
            return None
        line = replace(line, words=before.words, afterword=before.afterword)
    return entry if str(line) == str(before) else str(line)


def _undo_promotion(store: Store, verdict: PastVerdict) -> str:
    item_id, theirs = verdict.item, []
    if verdict.action == Action.PROMOTE and not verdict.was_promoted:
        theirs = promotion.reworded_in(store, item_id)
        promotion.demote(store, item_id)
    promotion.update_copies(store, item_id)
    if verdict.was_promoted and verdict.action in (Action.DROP, Action.RESOLVE):
        promotion.put_copy(store, item_id)
        promotion.follow(store)  # it may have been replaced meanwhile
    return f"The line that you reworded stays in {', '.join(theirs)}, as your own." if theirs else ""


def _undo_moves(store: Store, moves: Sequence[PastVerdict]) -> Ruling:
    theirs = [move.item for move in moves if promotion.reworded_in(store, move.item)]
    for move in moves:
        promotion.move_back(store, move)
        store.verdicts.remove(move)
    promotion.follow(store)
    shelf = Shelf(store)
    deleted = Placed(Item(moves[0].item, Kind.FACT, "", store.now().date()), "", 0, Mark.DROPPED)
    shown = next(filter(None, (shelf.lookup(move.item) for move in moves)), deleted)
    notice = f"That covers {count(len(moves), 'item')}."
    notice += f" What you reworded stays, as your own: {', '.join(theirs)}." if theirs else ""
    return Ruling(Action.DISTILL, describe(store, shelf, shown), notice)


def _replaced(store: Store, item_id: str) -> str | None:
    """Of a replacement in which the item has a part, the old item."""
    shelf = Shelf(store)
    if not (placed := shelf.lookup(item_id)):
        return None
    return placed.item.id if shelf.standing(placed)[1] else shelf.predecessor(placed)
