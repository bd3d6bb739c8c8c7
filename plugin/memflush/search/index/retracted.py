"""Gathers the items that do not hold, from the index, the inbox and the journal."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from memflush.audience import OWNER
from memflush.journal import Journal, context
from memflush.journal.ledger import Ledger
from memflush.message import Message, Role
from memflush.notes.format import parse_day, parse_note, statement_in, was_reworded
from memflush.notes.item import Item, Kind
from memflush.notes.layout import INBOX, chat_of_note
from memflush.search.hit import Hit
from memflush.search.index import Index, gists
from memflush.search.index.items import dropped_items
from memflush.search.index.note_files import signature_of
from memflush.search.index.retractions import Register, Retraction, Retractions, Withholding
from memflush.text import decode

_LONGEST_TURN = 12
_HELD_FILES = 1_000

log = logging.getLogger(__name__)


def held_items(workspace: Path) -> list[Item]:
    """Oldest first."""
    held: list[Item] = []
    for file in (workspace / INBOX).glob("*/*.md"):
        try:
            held += _held_in(workspace, file, signature_of(file.stat()))
        except FileNotFoundError:
            continue  # its last item has just been judged
        except OSError as error:
            log.warning("What is held in %s may be recalled from its source: %s", file, error)
    return sorted(held, key=lambda item: item.day)


@lru_cache(_HELD_FILES)
def _held_in(workspace: Path, file: Path, signature: str) -> list[Item]:
    day, chat = parse_day(file.name) or date.min, chat_of_note(file.relative_to(workspace))
    return list(parse_note(decode(file.read_bytes()), day, chat).items.values())


@dataclass
class Retracted:
    workspace: Path
    index: Index
    journal: Journal
    zone: tzinfo
    _latest: tuple[object, Register] | None = None

    def on(self, today: date) -> Retractions:
        """As of the last refresh. While nothing changes, it costs a look at the inbox."""
        held = held_items(self.workspace)
        origin = (self.index.read(lambda database: (database, gists.revision(database))), held, today)
        if (latest := self._latest) is None or latest[0] != origin:
            live = [entry.item for entry in self.index.items(OWNER) if entry.holds(today)]
            self._latest = latest = origin, Register(self._retractions(held, today), live)
        return Retractions(latest[1], self._turn_of)

    def marked(self, hits: list[Hit], today: date) -> list[Hit]:
        """What recall would withhold, a search shows as history."""
        retractions = self.on(today)

        def why(hit: Hit) -> Withholding | None:
            if not (hit.item and (entry := self.index.item(hit.item))):
                return retractions.remainder(hit).why
            if entry.item.resolved:
                return Withholding.CLOSED
            return Withholding.EXPIRED if entry.has_expired(today) else None

        return [replace(hit, outdated=str(why(hit) or "")) for hit in hits]

    def deleted(self, present: set[str]) -> list[Item]:
        """Those that were written, and whose line a person has taken out of the notes. With no text."""
        return [
            Item(id_, Kind(kind), "", datetime.fromtimestamp(at, self.zone).date(), message, chat=chat)
            for id_, kind, message, chat, at in Ledger(self.journal).written_besides(present)
        ]

    def _retractions(self, held: list[Item], today: date) -> Iterator[Retraction]:
        entries = self.index.items(OWNER)
        days = {entry.item.id: entry.item.day for entry in entries}
        dropped = self.index.read(dropped_items)
        deleted = self.deleted({*days, *(item.id for item in [*dropped, *held])})
        yield from (self._retraction(item, Withholding.DROPPED) for item in [*dropped, *deleted])
        yield from (self._retraction(item, Withholding.HELD) for item in held)
        for entry in entries:
            item = entry.item
            if item.until and entry.has_expired(today):
                yield self._retraction(item, Withholding.EXPIRED, item.until)
            elif entry.successor and item.kind is not Kind.OPEN_QUESTION:  # an answer needs its question
                yield self._retraction(item, Withholding.REPLACED, days.get(entry.successor, date.max))
            elif item.message and was_reworded(item.id, item.message, item.text):
                yield self._retraction(item, Withholding.EDITED)

    def _retraction(self, item: Item, why: Withholding, ended: date = date.max) -> Retraction:
        written = [each for each in Ledger(self.journal).written_from(item.message) if each.id == item.id]
        wordings = [text for each in written for text in (statement_in(each.text), each.quote)]
        if why not in (Withholding.DROPPED, Withholding.EDITED):
            wordings.append(statement_in(item.text))
        elif not written:  # its words went with an earlier journal, so all of its message must stand for it
            wordings += [message.text for message in context.showable(self.journal, [item.message])]
        return Retraction(item, why, tuple(dict.fromkeys(wordings)), ended)

    def _turn_of(self, key: str) -> list[Message]:
        for source in context.showable(self.journal, [key]):
            around = context.said_around(self.journal, source, _LONGEST_TURN)
            before = [message for message in around if message.position < source.position][-1:]
            after = [message for message in around if message.position > source.position]
            return [source, *filter(_is_reply, before), *takewhile(_is_reply, after)]
        return []


def _is_reply(message: Message) -> bool:
    return message.role is not Role.USER
