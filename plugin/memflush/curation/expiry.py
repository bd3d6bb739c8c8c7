"""Dropping old transcript text, as `keepTranscriptDays` asks."""

from memflush.config.options import DAY_SECONDS
from memflush.store import Store


def expired_messages(store: Store) -> list[str]:
    """The keys of the messages that are older than the setting allows, and not pending."""
    days = store.settings.curation.keep_transcript_days
    return store.eraser.expirable(store.clock() - days * DAY_SECONDS) if days else []


def expire(store: Store) -> int:
    """The ledger keeps each message's state, and each item keeps its quote."""
    if not (keys := expired_messages(store)):
        return 0
    expired = store.eraser.expire(keys)
    store.index.purge(keys)
    store.eraser.scrub()
    store.home.delete_leftovers()
    return expired
