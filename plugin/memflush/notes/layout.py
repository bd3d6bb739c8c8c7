"""Where notes live in a workspace."""

from datetime import date
from pathlib import Path, PurePath

from memflush.audience import PRIVATE, UNKNOWN

PRIVATE_NOTES = "memory"
CHAT_NOTES = "chat-notes"
"""Other people's words stay out of `memory/`, which the host searches and promotes from."""


def daily_note(workspace: Path, chat: str, day: date) -> Path:
    folder = workspace / PRIVATE_NOTES if chat == PRIVATE else workspace / CHAT_NOTES / chat
    return folder / f"{day}.md"


def chat_of_note(relative: PurePath) -> str:
    """The chat that a file belongs to, by its path from the workspace."""
    if relative.parts[0] != CHAT_NOTES:
        return PRIVATE
    return relative.parts[1] if len(relative.parts) > 2 else UNKNOWN
