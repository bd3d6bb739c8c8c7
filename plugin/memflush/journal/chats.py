"""What the journal has seen of a chat."""

from memflush.journal import Journal


def has_spoken(journal: Journal, chat: str) -> bool:
    """Whether any message has been filed under it, on the record or off."""
    return bool(journal.db.value("SELECT 1 FROM messages WHERE chat = ? LIMIT 1", [chat]))
