"""The messages that an item or a flush rests on, with the quote picked out."""

import re
from dataclasses import dataclass
from datetime import datetime

from memflush.curation.audit import flush_numbered
from memflush.message import Message, Role
from memflush.store import Store
from memflush.text import shorten

_REACH = 2
_AROUND_QUOTE = 600
_LONGEST_NEIGHBOUR = 400
_LONGEST_IN_RANGE = 2_000
_MOST_IN_RANGE = 200


@dataclass(frozen=True)
class Excerpt:
    """A message's text is `before + quote + after`. Only a source has the last two."""

    speaker: str
    role: Role
    at: datetime
    before: str
    quote: str = ""
    after: str = ""
    is_source: bool = False
    message: str = ""
    """Its key."""


@dataclass(frozen=True)
class Evidence:
    excerpts: list[Excerpt]
    """Empty if the journal no longer has the words."""
    session: str | None = None
    position: int | None = None
    """Where this is on the session's chart."""
    left_out: int = 0
    """How many more messages a long range has."""


def around(store: Store, message_key: str, quote: str) -> Evidence:
    """A message among its neighbours, of its own chat only."""
    source = store.journal.message(message_key)
    if source is None:
        return Evidence([])
    text = "\n".join(filter(None, [source.text, *source.calls]))
    if not text:
        return Evidence([], source.session, source.position)

    before, after = store.reports.dialogue_around(source, _REACH)
    at = source.at.astimezone(store.settings.zone)
    excerpts = [
        *(_excerpt(store, message, _LONGEST_NEIGHBOUR) for message in before),
        Excerpt(
            source.speaker, source.role, at, *split_at_quote(text, quote), is_source=True, message=source.key
        ),
        *(_excerpt(store, message, _LONGEST_NEIGHBOUR) for message in after),
    ]
    return Evidence(excerpts, source.session, source.position)


def of_flush(store: Store, number: int) -> Evidence:
    """The dialogue that a flush read."""
    flush = flush_numbered(store, number)
    messages = store.reports.dialogue_of(flush)
    excerpts = [_excerpt(store, message, _LONGEST_IN_RANGE) for message in messages[:_MOST_IN_RANGE]]
    return Evidence(excerpts, flush.session, flush.last, len(messages) - len(excerpts))


def split_at_quote(text: str, quote: str) -> tuple[str, str, str]:
    """What comes before the quote, the quote as the text spaces it, and what follows. The ends are cut."""
    found = re.search(r"\s+".join(map(re.escape, quote.split())), text)
    start, end = found.span() if found else (0, 0)
    before = text[:start] if start <= _AROUND_QUOTE else f"…{text[start - _AROUND_QUOTE : start]}"
    return before, text[start:end], shorten(text[end:], _AROUND_QUOTE if end else _LONGEST_IN_RANGE)


def _excerpt(store: Store, message: Message, length: int) -> Excerpt:
    at = message.at.astimezone(store.settings.zone)
    return Excerpt(message.speaker, message.role, at, shorten(message.text, length), message=message.key)
