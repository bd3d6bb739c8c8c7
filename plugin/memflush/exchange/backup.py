"""Saving all of a workspace's memory to one file."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from memflush.errors import InputError, MemflushError
from memflush.exchange import archive
from memflush.exchange.archive import Contents, SavedFile
from memflush.home import STAGED
from memflush.journal.transfer import copy_journal
from memflush.notes.write import writing
from memflush.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BackedUp:
    file: Path
    version: int
    """Of the file's format."""
    size: int
    notes: int
    messages: int
    left_out: list[str]
    """Notes outside the workspace, and folders that cannot be read."""


def back_up(store: Store, file: Path, *, overwrite: bool) -> BackedUp:
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {file}: name a file in a folder that exists.")
    if file.exists() and not (overwrite and file.is_file()):
        raise InputError(f"{file} exists already. Choose another name, or pass --overwrite.")
    if file.exists() and file.stat().st_size and not archive.is_backup(file):
        raise InputError(f"{file} is no backup, so it is not overwritten. Choose another name.")
    if not store.settings.workspace.exists():  # as when its disk is not mounted
        raise InputError(f"There is no workspace at {store.settings.workspace} to back up.")
    try:
        store.intake.read_news()
    except MemflushError as error:
        log.warning("The backup may lack the latest messages: %s", error)
    workspace, left_out = store.settings.workspace, []
    with staging(store) as staged, writing(file), ExitStack() as opened:
        # No flush, verdict or forget is half done under the lock. The slow packing comes after it.
        with store.writer.exclusive():
            store.debts.pay()
            notes = store.debts.note_paths(lambda name, _: left_out.append(name))
            left_out += [name for name in notes if not archive.may_hold(name)]
            notes = [name for name in notes if archive.may_hold(name)]
            messages = sum(store.ledger.count_by_state().values())
            if not (notes or messages):
                raise InputError(f"There is nothing to back up in {workspace}.")
            staged.parent.mkdir()
            copy_journal(store.journal, staged)
            journal = opened.enter_context(staged.open("rb"))
            # The receipts after the journal, so that they hold all that it has read.
            paths = [*(workspace / name for name in notes), *store.debts.cue_files(), store.receipts.path]
            files = {path.relative_to(workspace).as_posix(): _saved(path) for path in paths if path.exists()}
        archive.write_archive(file, Contents(store.now(), files), journal)
    return BackedUp(file, archive.VERSION, file.stat().st_size, len(notes), messages, left_out)


@contextmanager
def staging(store: Store) -> Iterator[Path]:
    """Where a copy of the journal may lie. A forget deletes its folder, so make that under the write lock."""
    folder = store.folder / STAGED
    with FileLock(store.folder / "backup.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield folder / "journal.sqlite"
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _saved(path: Path) -> SavedFile:
    try:
        status = path.stat()
        return SavedFile(path.read_bytes(), status.st_mode & 0o666, status.st_mtime)
    except OSError as error:
        raise MemflushError(f"Cannot read {path}, so no backup was made: {error.strerror}.") from error
