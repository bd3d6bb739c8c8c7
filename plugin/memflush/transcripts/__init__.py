"""From a host's records to messages. No host's format leaves this package."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memflush import extras
from memflush.config.settings import Settings
from memflush.errors import InputError
from memflush.journal import Journal
from memflush.text import clean, one_line
from memflush.transcripts.openclaw.discovery import Lookout, host_sources, named_file
from memflush.transcripts.openclaw.host_store import MAGIC, HostStore
from memflush.transcripts.openclaw.host_text import unwrap_user_text, written_by_host
from memflush.transcripts.source import Reach, Sighting, Source


class Transcripts:
    """Where one workspace's conversations can be read."""

    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal

    def of_host(self, agent: str, session_id: str | None = None) -> list[Source]:
        """All of an agent's sessions, or just one."""
        return host_sources(self._settings.state_dir, agent, session_id)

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
            return [named_file(path, agent)]
        lossless_claw = extras.integration("lossless_claw")
        if lossless_claw.is_database(path):
            return list(lossless_claw.conversations(path, agent, self.of_host(agent), self._journal))
        return list(HostStore(path, agent).sessions())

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


def typed_words(prompt: str) -> str | None:
    """What a person typed, without what the host wraps around it. None if the host wrote all of it."""
    text = unwrap_user_text(prompt).text
    return None if written_by_host(one_line(clean(text))) else text
