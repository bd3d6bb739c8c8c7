"""From a host's records to messages. No host's format leaves this package."""

import logging
import sqlite3
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memflush import extras
from memflush.audience import UNKNOWN, is_direct
from memflush.config.owners import command_to_list
from memflush.config.settings import Settings
from memflush.errors import InputError
from memflush.journal import Journal
from memflush.message import Entry, Role, Session
from memflush.text import clean, one_line
from memflush.transcripts.openclaw.discovery import HostHome, Lookout, host_sources, named_file
from memflush.transcripts.openclaw.host_store import MAGIC, HostStore
from memflush.transcripts.openclaw.host_text import unwrap_user_text, written_by_host
from memflush.transcripts.openclaw.places import is_relative, store_of
from memflush.transcripts.openclaw.session_dump import read_dump as read_dump
from memflush.transcripts.source import Batch, Json, Reach, Sighting, Source

_RELATIVE = "Make session.store an absolute path: OpenClaw takes it from the folder in which it was started."
_ELSEWHERE = (
    "Check that session.store and OPENCLAW_STATE_DIR are the gateway's, and restart it. "
    "If they are, upgrade memflush."
)

_NOBODY = frozenset({"*"})
"""A list of owners that matches no sender. With an empty one, the sender of a direct chat is presumed."""


@dataclass(frozen=True)
class Missing:
    found: str
    remedy: str


log = logging.getLogger(__name__)


class Transcripts:
    """Where one workspace's conversations can be read."""

    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal

    def of_host(self, agent: str, session_id: str | None = None) -> list[Source]:
        """All of an agent's sessions, or just one."""
        return host_sources(self._settings, agent, session_id)

    def note_talk(self, agent: str) -> None:
        """The host has said that the agent has a session, so its transcripts are somewhere."""
        if not self._journal.recall(f"talked {agent}"):
            self._journal.note(f"talked {agent}", 1)

    def missing(self) -> list[Missing]:
        """For each agent whose transcripts are not where the settings say, although it may have some."""
        settings = self._settings
        remedy = _RELATIVE if is_relative(settings.session_store) else _ELSEWHERE
        return [
            Missing(
                f'The transcripts of agent "{agent}" are not in {home.store.path}, so none is read.', remedy
            )
            for agent in settings.host_agents
            if remedy is _RELATIVE or self._journal.recall(f"talked {agent}")
            if (home := HostHome(settings, agent)).is_missing()
        ]

    def in_file(self, path: Path) -> list[Source]:
        """The sessions in a file that the user named. Anything that is no transcript is refused here.

        Another plugin's database gives only the messages that neither the host nor the journal has.
        """
        path, agent = path.expanduser().absolute(), self._settings.agent
        try:
            with path.open("rb") as file:
                is_database = file.read(len(MAGIC)) == MAGIC
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if not is_database:
            return [_Unpresuming(named_file(path, agent))]
        lossless_claw = extras.integration("lossless_claw")
        if lossless_claw.is_database(path):
            return list(lossless_claw.conversations(path, agent, self.of_host(agent), self._journal))
        own = store_of(self._settings, agent)
        is_own = own.path.resolve() == path.resolve()
        return list((own if is_own else HostStore(path, agent)).sessions())

    @contextmanager
    def look(self, reach: Reach, now: float) -> Iterator[Sighting]:
        """The host's sessions that may have news. They count as read only if the block ends well."""
        lookout = Lookout(self._settings, self._journal)
        looks = [lookout.look(agent, reach, now) for agent in self._settings.host_agents]
        sighting = Sighting([source for look in looks for source in look.sources])
        yield sighting
        for look in looks:
            # A bookmark only saves time, so a full disk need not stop a search.
            with suppress(sqlite3.OperationalError):
                lookout.conclude(look, sighting.unread)


class _Unpresuming:
    """A transcript in which nobody is presumed to be the owner if several people could be."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.name, self.short_name, self.id = source.name, source.short_name, source.id
        self.session = source.session

    def ends_at(self, cursor: Json) -> bool:
        return self._source.ends_at(cursor)

    def read(self, cursor: Json, session: Session, owners: Set[str], now: datetime) -> Iterator[Batch]:
        if not (owners or self.ends_at(cursor)) and self._has_several_senders(session, now):
            log.warning(
                "%s has several senders and no owner is listed, so none of them is taken for the owner. "
                "To name one, run `%s` first.",
                self.name,
                command_to_list(),
            )
            owners = _NOBODY
        return self._source.read(cursor, session, owners, now)

    def _has_several_senders(self, session: Session, now: datetime) -> bool:
        events = (event for batch in self._source.read({}, session, _NOBODY, now) for event in batch.events)
        said = (e.message for e in events if isinstance(e, Entry) and e.message.role is Role.USER)
        # Some envelopes name no channel, and then only the name tells senders apart.
        senders = (
            message.speaker if message.chat == UNKNOWN else message.chat
            for message in said
            if message.chat == UNKNOWN or is_direct(message.chat)
        )
        first = next(senders, None)
        return any(sender != first for sender in senders)


def typed_words(prompt: str) -> str | None:
    """What a person typed, without what the host wraps around it. None if the host wrote all of it."""
    text = unwrap_user_text(prompt).text
    return None if written_by_host(one_line(clean(text))) else text
