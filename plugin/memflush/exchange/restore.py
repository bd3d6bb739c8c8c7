"""Merging a backup into a workspace: the receipts, then the notes, then the journal.

Memory is sound after each step, and each can be repeated, so the same command finishes what a kill cut short.
"""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum
from functools import partial
from pathlib import Path, PurePosixPath

from memflush.audience import PRIVATE
from memflush.errors import InputError, MemflushError
from memflush.exchange import versions
from memflush.exchange.archive import Contents, SavedFile, damaged, read_archive
from memflush.exchange.backup import staging
from memflush.exchange.versions import Kinship, own_ids
from memflush.flush.copies import follow_notes
from memflush.forgetting.notes import left_of
from memflush.journal import receipts, transfer
from memflush.journal.oblivion import Oblivion
from memflush.journal.records import Reason
from memflush.notes.cues import parse_cues, store_cues
from memflush.notes.format import items_marked
from memflush.notes.layout import CUES, SET_ASIDE, is_sync_conflict
from memflush.notes.revise import on_entries
from memflush.notes.wrapping import entries_of, revealed
from memflush.notes.write import Change, changed, lines_in, read_lines, replace_bytes, writing
from memflush.progress import Progress
from memflush.store import Store
from memflush.text import count, fingerprint

RESUME = "If it was cut short, run the same command again."

_INTENT = "restoring"
_MOST_NAMED = 20

log = logging.getLogger(__name__)


class Side(StrEnum):
    BACKUP = "backup"
    WORKSPACE = "workspace"


@dataclass(frozen=True)
class Restored:
    made: datetime
    """When the backup was."""
    written: list[str]
    """The notes that were missing, or have gained the backup's items."""
    differing: list[str]
    set_aside: list[str]
    """Where the version that was not preferred is, for each that differs."""
    messages: int
    """Those that the journal lacked."""
    later_forgets: int
    """What these took stays forgotten."""
    applied: bool


@dataclass(frozen=True)
class _Note:
    name: str
    ours: bytes
    theirs: SavedFile
    """As it is now, without what was forgotten or moved since."""
    kinship: Kinship

    def outcome(self, prefer: Side | None) -> bytes:
        if self.kinship is Kinship.APART:
            return _revised(self.ours, lambda ours: versions.joined(ours, _entries(self.theirs.data)))
        is_overruled = self.kinship is Kinship.DIFFERENT and prefer is Side.BACKUP
        return self.theirs.data if self.kinship is Kinship.MISSING or is_overruled else self.ours

    def loser(self, prefer: Side | None) -> tuple[str, bytes]:
        """Its name tells its content, so it never takes the place of another."""
        data, path = self.ours if prefer is Side.BACKUP else self.theirs.data, PurePosixPath(self.name)
        return f"{SET_ASIDE}/{path.with_stem(f'{path.stem} {fingerprint(data, size=4)}')}", data


def restore(
    store: Store, file: Path, *, prefer: Side | None, merge: bool, dry_run: bool, progress: Progress
) -> Restored:
    workspace = store.settings.workspace
    with staging(store) as staged, store.writer.exclusive():
        store.debts.pay()
        contents, known = _unpack(file, staged)
        their_receipts = saved.data if (saved := contents.files.get(receipts.FILE_NAME)) else b""
        forgets = _all_forgets(store, their_receipts, staged)
        later = [each for each in forgets if each.id not in known]
        here = {name: _entries((workspace / name).read_bytes()) for name in store.debts.note_paths()}
        notes = list(_compare(workspace, here, contents, later))
        if not (merge or store.receipts.share_any_of(their_receipts)):
            _refuse_another_memory(file, here, notes)
        differing = [note for note in notes if note.kinship is Kinship.DIFFERENT]
        with transfer.merging(store.journal, staged) as journal:
            result = Restored(
                made=contents.made,
                written=[each.name for each in notes if each.kinship in (Kinship.MISSING, Kinship.APART)],
                differing=[note.name for note in differing],
                set_aside=[note.loser(prefer)[0] for note in differing if prefer],
                messages=journal.count_new(),
                later_forgets=len(later),
                applied=not dry_run,
            )
            if dry_run:
                return result
            if differing and not prefer:
                raise _undecided(result.differing)
            store.writer.ensure_writable()
            store.journal.note(_INTENT, str(file))
            with writing(store.receipts.path):
                store.receipts.merge(their_receipts, forgets)
            items = {id_ for note in notes for id_ in _put(workspace, note, prefer)}
            _put_cues(workspace, contents, notes, later)
            with store.journal.transaction():
                for session in journal.run(items):
                    if store.settings.flush.enabled:
                        store.intake.demand(session, Reason.IDLE)
                store.journal.note(_INTENT, None)
    store.debts.pay()
    store.index.refresh(partial(progress, "Indexing"))
    store.intake.unindex_taken_back()
    follow_notes(workspace, store.index, store.ledger, store.writer, store.now().date())
    return result


def unfinished_restore(store: Store) -> str | None:
    file = store.journal.recall(_INTENT)
    return f"The restore of {file} has not finished." if file else None


def _unpack(file: Path, staged: Path) -> tuple[Contents, set[str]]:
    """With the ids of the forgets that the backup has been through."""
    with writing(staged):
        staged.parent.mkdir()
        contents = read_archive(file, staged)
    try:
        if transfer.is_sound(staged):
            return contents, {each.id for each in transfer.forgets_in(staged)}
    except sqlite3.DatabaseError as error:
        raise damaged(file, error) from error
    except MemflushError as error:
        raise InputError(f"{file} was written by a newer memflush. Upgrade to restore it.") from error
    raise damaged(file, "its journal fails SQLite's check")


def _all_forgets(store: Store, their_receipts: bytes, staged: Path) -> list[Oblivion]:
    """Also those made in the place that the backup came from, if its journal is on this machine."""
    forgets = store.receipts.oblivions()
    for path in store.home.journals_of(receipts.identity_in(their_receipts.splitlines(True))):
        try:
            forgets += transfer.forgets_in(path) if transfer.share_a_message(staged, path) else []
        except (sqlite3.Error, MemflushError) as error:
            log.warning("Cannot tell what was forgotten in %s: %s", path.parent, error)
    return list({each.id: each for each in forgets}.values())


def _compare(
    workspace: Path, here: Mapping[str, list[str]], contents: Contents, later: Sequence[Oblivion]
) -> Iterator[_Note]:
    saved = {name: each for name, each in contents.files.items() if name.lower().endswith(".md")}
    later = [_with_items_of_its_sessions(each, saved) for each in later]
    homes = {id_: lines for name, lines in here.items() if not _is_copy(name) for id_ in own_ids(lines)}
    for name, file in saved.items():
        if any(fingerprint(name, size=4) in each.files for each in later):
            continue
        path, data = workspace / name, file.data
        ours = path.read_bytes() if path.exists() else b""
        for oblivion in later:
            data = _revised(data, partial(left_of, oblivion))
        if not _is_copy(name):
            moved = (own_ids(_entries(data)) - own_ids(_entries(ours))) & homes.keys()
            data = _revised(data, partial(versions.without_moved, homes={id_: homes[id_] for id_ in moved}))
        yield _Note(name, ours, replace(file, data=data), versions.kinship(_entries(ours), _entries(data)))


def _with_items_of_its_sessions(oblivion: Oblivion, saved: Mapping[str, SavedFile]) -> Oblivion:
    """A forget lists only the items that the notes had at the time."""
    ids = set(oblivion.items)
    for lines in (lines_in(file.data) for file in saved.values() if oblivion.sessions):
        items = items_marked("\n".join(lines), [""], date.min, PRIVATE)
        ids.update(item.id for item in items if item.session in oblivion.sessions)
    return replace(oblivion, items=frozenset(ids))


def _entries(data: bytes) -> list[str]:
    return list(map(revealed, entries_of(lines_in(data))))


def _revised(data: bytes, change: Change) -> bytes:
    """A note that needs no change keeps its bytes."""
    return data if change(_entries(data)) == _entries(data) else changed(data, on_entries(change))


def _is_copy(name: str) -> bool:
    return name.startswith(f"{SET_ASIDE}/") or is_sync_conflict(name)


def _refuse_another_memory(file: Path, here: Mapping[str, list[str]], notes: Sequence[_Note]) -> None:
    ours = {id_ for lines in here.values() for id_ in own_ids(lines)}
    theirs = {id_ for note in notes for id_ in own_ids(_entries(note.theirs.data))}
    if ours and theirs and ours.isdisjoint(theirs):
        raise InputError(
            f"{file} is the backup of another memory: this workspace has {count(len(ours), 'item')}, and "
            "none is in it. Nothing was restored. To make one memory of the two, pass --merge."
        )


def _undecided(names: Sequence[str]) -> InputError:
    more = [f"… and {len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    lines = [
        "Nothing was restored, because the backup has another version of:",
        *(f"  {name}" for name in [*names[:_MOST_NAMED], *more]),
        f"Pass --prefer backup or --prefer workspace. The other versions then go to {SET_ASIDE}/.",
    ]
    return InputError("\n".join(lines))


def _put(workspace: Path, note: _Note, prefer: Side | None) -> set[str]:
    """Returns the ids of the items whose lines are now the backup's."""
    if note.kinship is Kinship.DIFFERENT:
        name, data = note.loser(prefer)
        _write(workspace / name, lambda _: data, note.theirs)
    outcome, path = note.outcome(prefer), workspace / note.name

    def unless_edited(found: bytes) -> bytes:
        if found != note.ours:
            raise MemflushError(f"{path} was changed during the restore. Run the same command again.")
        return outcome

    if outcome != note.ours:
        _write(path, unless_edited, note.theirs)
    return own_ids(list(set(_entries(outcome)).intersection(_entries(note.theirs.data))))


def _write(path: Path, change: Callable[[bytes], bytes], like: SavedFile) -> None:
    with writing(path):
        is_new = not path.exists()
        replace_bytes(path, change)
        if is_new:
            path.chmod(like.mode)
            os.utime(path, (like.modified, like.modified))


def _put_cues(workspace: Path, contents: Contents, notes: Sequence[_Note], later: Sequence[Oblivion]) -> None:
    items = {id_ for note in notes for id_ in own_ids(_entries(note.theirs.data))}
    for name, file in contents.files.items():
        if PurePosixPath(name).name == CUES:
            with writing(path := workspace / name):
                lacking = items - parse_cues(read_lines(path)).keys()
                cues = {
                    id_: when
                    for id_, when in parse_cues(lines_in(file.data)).items()
                    if id_ in lacking and not any(each.phrases_in(cue) for each in later for cue in when)
                }
                store_cues(path, cues)
