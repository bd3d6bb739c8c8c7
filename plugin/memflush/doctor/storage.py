"""Checks of the places that memflush reads and writes."""

import os
from collections.abc import Iterator
from pathlib import Path

from memflush.config.settings import Settings
from memflush.doctor.check import Check, advice, fault, ok, sentence
from memflush.doctor.installation import Service
from memflush.errors import MemflushError
from memflush.journal import receipts
from memflush.message import is_excluded
from memflush.notes.layout import CHAT_NOTES, INBOX, PRIVATE_NOTES
from memflush.store import Store
from memflush.text import count
from memflush.transcripts.source import UnknownSchemaError


def workspace(settings: Settings) -> Iterator[Check]:
    root = settings.workspace
    folders = [_nearest_existing(root / name) for name in (PRIVATE_NOTES, CHAT_NOTES, INBOX)]
    files = [path for path in [root / receipts.FILE_NAME] if path.exists()]
    if obstacle := next((path for path in folders if not path.is_dir()), None):
        yield fault("workspace", f"{obstacle} is not a folder, so notes cannot be written.", "Move it away.")
    elif locked := next((path for path in folders + files if not os.access(path, os.W_OK)), None):
        fix = "Give the user who runs OpenClaw write access to it."
        yield fault("workspace", f"{locked} is not writable.", fix)
    elif not root.exists():
        fix = "Check its name. If that is right, the first flush makes it."
        yield advice("workspace", f"{root} does not exist.", fix)
    else:
        yield ok("workspace", f"{root} is writable.")


def journal(store: Store) -> Iterator[Check]:
    if kept := sorted(store.folder.glob("journal.sqlite.damaged-*")):
        found = (
            f"A damaged journal was set aside as {kept[0]}. The new one is filled from OpenClaw's sessions."
        )
        yield advice("journal", found, "Delete the damaged copy: it holds the text of conversations.")
    messages = sum(store.ledger.count_by_state().values())
    yield ok("journal", f"{count(messages, 'message')} in {store.folder}.")


def transcripts(store: Store, service: Service) -> Iterator[Check]:
    """It lists the sessions and reads none, which after an install would take long."""
    settings = store.settings
    if not settings.host_agents:
        return
    try:
        sources = [each for agent in settings.host_agents for each in store.transcripts.of_host(agent)]
    except UnknownSchemaError as error:
        yield fault("transcripts", str(error), "Upgrade memflush, then run `memflush install`.")
        return
    except MemflushError as error:
        fix = "Check that this user may read the file. If it is damaged, run `openclaw doctor`."
        yield fault("transcripts", sentence(error), fix)
        return
    unread = [source for source in sources if not store.intake.has_read(source)]
    unread = [source for source in unread if not is_excluded(source.session, settings.excluded_chats)]
    if unread and not service.is_running:
        found = f"The journal is behind on {count(len(unread), 'session')} of OpenClaw's."
        yield advice("transcripts", found, "Run `memflush index`.")
    else:
        yield ok("transcripts", f"OpenClaw has {count(len(sources), 'session')} for this workspace.")


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))
