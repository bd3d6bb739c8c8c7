"""Where notes live in a workspace."""

import re
from datetime import date
from pathlib import Path, PurePath

from memflush.audience import PRIVATE, UNKNOWN

PRIVATE_NOTES = "memory"
CHAT_NOTES = "chat-notes"
"""Other people's words stay out of `memory/`, which the host searches and promotes from."""

INBOX = "memflush-inbox"
"""In review mode, new items wait here. Neither memflush nor the host searches it."""

SET_ASIDE = "memflush-set-aside"
"""The versions of notes that a restore did not prefer. Nothing searches it, but a forget does."""

ARCHIVE = "archive"
CUES = ".memflush-cues.jsonl"

MAIN_FILE = "MEMORY.md"
TOPIC_FOLDERS = tuple(f"{PRIVATE_NOTES}/{name}/" for name in ("people", "projects", "topics", "decisions"))


def daily_note(workspace: Path, chat: str, day: date) -> Path:
    folder = workspace / PRIVATE_NOTES if chat == PRIVATE else workspace / CHAT_NOTES / chat
    return folder / f"{day}.md"


def cue_file(workspace: Path, chat: str) -> Path:
    """Beside the chat's notes, where neither an editor nor the host shows it."""
    return daily_note(workspace, chat, date.min).with_name(CUES)


def archived_note(workspace: Path, chat: str, day: date) -> Path:
    """The name stays, so that wikilinks to it keep working."""
    note = daily_note(workspace, chat, day)
    return note.parent / ARCHIVE / str(day.year) / note.name


def inbox_note(workspace: Path, chat: str, day: date) -> Path:
    # Not named like the daily note, since a wikilink to that day must have one target.
    return workspace / INBOX / chat / f"held {day}.md"


def is_sync_conflict(name: str) -> bool:
    """As Dropbox, Nextcloud, Obsidian and Syncthing name the version that lost."""
    return bool(re.search(r"conflicted copy|\.sync-conflict-|\(conflict", name, re.IGNORECASE))


def distance_from_home(path: str, day: date) -> tuple[object, ...]:
    """Sorts the files that hold one item: its daily note first, and a sync tool's leftovers last."""
    name = path.rpartition("/")[2]
    return is_sync_conflict(name), name not in (f"{day}.md", f"held {day}.md"), day, path


def chat_of_note(relative: PurePath) -> str:
    """The chat that a file belongs to, by its path from the workspace."""
    if relative.parts[0] not in (CHAT_NOTES, INBOX):
        return PRIVATE
    return relative.parts[1] if len(relative.parts) > 2 else UNKNOWN
