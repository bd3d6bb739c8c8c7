"""Which messages memflush gets from the host, so that another plugin's copy of them adds none twice.

The journal's own test, the message's key, cannot tell: it needs the exact time, which such copies round.
"""

from bisect import bisect_left, insort
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from math import inf

from memflush.errors import InputError
from memflush.journal import Journal
from memflush.message import Entry, Session, Skip
from memflush.text import fingerprint, one_line
from memflush.transcripts.openclaw.events import Interpreter, Turn
from memflush.transcripts.source import Json, Source

_SLOW_TURN_SECONDS = 600
"""A copy may bear the time of either end of its turn."""
_READER = Interpreter(Session(""), "", frozenset(), datetime.fromtimestamp(0, UTC))


class Overlap:
    def __init__(self, from_host: Iterable[Source], journal: Journal, *, except_in: str) -> None:
        """The host has what it has not yet given; the journal has what the host has since dropped.

        `except_in` is how the ids of the copy's own sessions start.
        """
        self._ids: set[str] = set()
        self._first_said: dict[str, float] = {}
        self._withheld: list[float] = []
        for source in from_host:
            self._add_transcript(source)
        self._add_journalled(journal, except_in)

    def has(self, record: Json, host_id: str | None) -> bool:
        if host_id in self._ids:
            return True
        entry = _entry(record)
        if entry is None:
            return False
        message, at = entry.message, entry.message.at.timestamp()
        # A copy can be much younger than its message. The same words from earlier are another message.
        if self._first_said.get(_words(message.role, message.text), inf) <= at + _SLOW_TURN_SECONDS:
            return True
        return not host_id and self._was_withheld_around(at)

    def _was_withheld_around(self, at: float) -> bool:
        """Of what was forgotten or off the record there are no words to compare, only the time."""
        start, end = (bisect_left(self._withheld, at + side * _SLOW_TURN_SECONDS) for side in (-1, 1))
        return start < end

    def _add_transcript(self, source: Source) -> None:
        with suppress(InputError, FileNotFoundError):  # reported when the host's sessions are read
            batches = source.read({}, _READER.session, _READER.owners, _READER.now)
            for entry in (event for batch in batches for event in batch.events if isinstance(event, Entry)):
                self._add(entry.host_id, entry.message.role, entry.message.text, entry.message.at.timestamp())

    def _add_journalled(self, journal: Journal, except_in: str) -> None:
        for host_id, role, text, at, reason in journal.spoken_outside(except_in):
            self._add(host_id, role, text, at)
            if reason in (Skip.FORGOTTEN, Skip.OFF_RECORD):
                insort(self._withheld, at)

    def _add(self, host_id: str, role: str, text: str, at: float) -> None:
        if host_id:
            self._ids.add(host_id)
        if text:
            words = _words(role, text)
            self._first_said[words] = min(at, self._first_said.get(words, inf))


def _entry(record: Json) -> Entry | None:
    """Read as the journal reads it: without envelopes and secrets."""
    with suppress(ValueError, RecursionError):
        events, _ = _READER.read(record, 0, 0, Turn())
        return next((event for event in events if isinstance(event, Entry)), None)
    return None


def _words(role: str, text: str) -> str:
    return fingerprint(role, one_line(text))
