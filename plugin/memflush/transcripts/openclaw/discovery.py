"""Finding the host's transcripts, and those with news at a cost that does not grow with the others.

Every session is looked at again only when the bookmark is void: its events have moved, the store is another
file or has no rowids, or the journal, the version or `excludeChats` has changed.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import orjson

from memflush.config.settings import Settings
from memflush.journal import Journal
from memflush.message import Session
from memflush.text import fingerprint
from memflush.transcripts.openclaw.host_store import Mark
from memflush.transcripts.openclaw.jsonl import JsonlFile
from memflush.transcripts.openclaw.places import LISTING, folder_beside, listing_of, store_of
from memflush.transcripts.source import Reach, Source, UnknownSchemaError
from memflush.version import __version__

_TRANSCRIPT_NAME = re.compile(r"(?P<id>[^.]+?)(-topic-[^.]+)?\.jsonl(\.(deleted|reset)\..+|\.zst|\.gz)?")

AUDITED_SESSIONS = 20
AUDITS_PER_LISTING = 360
"""Not every file system changes a folder's times when a file arrives."""
_COARSEST_CLOCK_SECONDS = 5


class HostHome:
    """Where the host keeps an agent's transcripts: a store, and a folder of archives and older files."""

    def __init__(self, settings: Settings, agent: str) -> None:
        self.store = store_of(settings, agent)
        self.listing = listing_of(settings, agent)
        self.folder = folder_beside(self.listing)
        self._agent = agent

    def is_missing(self) -> bool:
        return not (self.store.path.exists() or self.files(self.file_names()))

    @contextmanager
    def tolerating_older_hosts(self) -> Iterator[None]:
        """They have the store's file for other things, and name their transcript files in the listing."""
        try:
            yield
        except UnknownSchemaError:
            if self.listing == self.store.path or not self.listing.exists():
                raise

    def file_names(self, session_id: str | None = None) -> list[str]:
        try:
            names = [path.name for path in self.folder.iterdir() if path.name.startswith(session_id or "")]
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return []
        return sorted(name for name in names if (found := _id_in(name)) and session_id in (None, found))

    def files(self, names: Iterable[str]) -> dict[str, Source]:
        """By name, without those that are gone."""
        ids = {name: _id_in(name) for name in names if (self.folder / name).exists()}
        if not ids:
            return {}
        has_store = self.store.path.exists()
        keys = (self.store.keys_of(ids.values()) if has_store else {}) | listed_keys(self.listing)
        groups = self.store.groups() if has_store else {}
        return {
            name: JsonlFile(
                self.folder / name, replace(_session(id, keys.get(id, ""), self._agent), groups=groups)
            )
            for name, id in ids.items()
            if self.store.is_ours(keys.get(id, ""))
        }


def host_sources(settings: Settings, agent: str, session_id: str | None = None) -> list[Source]:
    """An agent's sessions in the host's store, its archives and older hosts' files; or just one session."""
    home = HostHome(settings, agent)
    stored: list[Source] = []
    if home.store.path.exists():
        with home.tolerating_older_hosts():
            stored += home.store.sessions([session_id] if session_id else None)
    if stored and session_id:
        return stored
    return [*home.files(home.file_names(session_id)).values(), *stored]


def named_file(path: Path, agent: str) -> Source:
    """A transcript that the user named. A file that is none is refused here."""
    key = listed_keys(path.with_name(LISTING)).get(path.name.partition(".")[0], "")
    source = JsonlFile(path, _session("", key, agent, named_by_user=True))
    _ = source.session
    return source


def listed_keys(listing: Path) -> dict[str, str]:
    """Session keys by session id, from the list that older hosts keep beside the transcripts."""
    if listing.suffix == ".sqlite":
        return {}
    try:
        listed = orjson.loads(listing.read_bytes())
        return {entry["sessionId"]: key for key, entry in listed.items() if "sessionId" in entry}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}  # with no key, a session's words are shown to the owner alone


def _id_in(file_name: str) -> str:
    """Empty unless the name is a transcript's."""
    name = _TRANSCRIPT_NAME.fullmatch(file_name)
    return name["id"] if name else ""


def _session(session_id: str, key: str, agent: str, *, named_by_user: bool = False) -> Session:
    return Session(session_id, key, agent, is_subagent=":subagent:" in key, named_by_user=named_by_user)


@dataclass(frozen=True)
class Bookmark:
    """How far one agent's transcripts have been read."""

    terms: str
    """What it depends on. Under other terms it is void."""
    events: Mark = field(default_factory=list)
    folder: str = ""
    """The stamp of the folder of files when it was listed; empty if that listing cannot be relied on."""
    open_files: list[str] = field(default_factory=list)
    """The files that can have news while that stamp stays the same."""
    audits: int = 0
    audited_to: int = 0
    """The place in the host's list of sessions at which the next audit goes on."""


@dataclass(frozen=True)
class Look:
    agent: str
    stored: list[Source]
    files: dict[str, Source]
    bookmark: Bookmark
    """True once all of them have been read."""

    @property
    def sources(self) -> list[Source]:
        return [*self.files.values(), *self.stored]


class Lookout:
    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal

    def look(self, agent: str, reach: Reach, now: float) -> Look:
        home = HostHome(self._settings, agent)
        terms = self._terms(home)
        saved = orjson.loads(self._journal.recall(_note_of(agent)) or "{}")
        last = Bookmark(**saved) if saved.get("terms") == terms else Bookmark(terms)
        if reach is Reach.EVERYTHING:
            last = replace(last, events=[], folder="")
        elif reach is Reach.AUDIT:
            last = replace(last, audits=last.audits + 1)
            if last.audits % AUDITS_PER_LISTING == 0:
                last = replace(last, folder="")
        # The store first: a session that the host deletes meanwhile is then found in its archive.
        stored, bookmark = _in_store(home, last, AUDITED_SESSIONS if reach is Reach.AUDIT else 0)
        names, bookmark = _in_folder(home, bookmark, now)
        return Look(agent, stored, home.files(names), bookmark)

    def conclude(self, look: Look, unread: Collection[Source]) -> None:
        """After the reading, and never before. What could not be read is in the next look too."""
        if any(source in unread for source in look.stored):
            return
        failed = {name for name, source in look.files.items() if source in unread}
        bookmark = replace(look.bookmark, open_files=sorted(failed.union(look.bookmark.open_files)))
        saved = orjson.dumps(asdict(bookmark)).decode()
        if saved != self._journal.recall(_note_of(look.agent)):
            self._journal.note(_note_of(look.agent), saved)

    def _terms(self, home: HostHome) -> str:
        """The journal is among them because another thread may start a new one during the reading."""
        inode = home.store.path.stat().st_ino if home.store.path.exists() else None
        return fingerprint(__version__, self._journal.identity, self._settings.excluded_chats, inode)


def _note_of(agent: str) -> str:
    return f"bookmark {agent}"


def _in_store(home: HostHome, last: Bookmark, audited: int) -> tuple[list[Source], Bookmark]:
    with home.tolerating_older_hosts():
        if home.store.path.exists():
            mark, changed = home.store.changes_since(last.events)
            in_turn, audited_to = home.store.ids_after(last.audited_to, audited)
            sessions = home.store.sessions(None if changed is None else [*changed, *in_turn])
            return list(sessions), replace(last, events=mark, audited_to=audited_to)
    return [], replace(last, events=[])


def _in_folder(home: HostHome, last: Bookmark, now: float) -> tuple[list[str], Bookmark]:
    """An archive is written once, and its arrival changes the folder. An older host's file grows unseen."""
    stamp = _stamp(home.folder, now)
    names = last.open_files if stamp and stamp == last.folder else home.file_names()
    growing = [name for name in names if name.endswith(".jsonl") or not _stamp(home.folder / name, now)]
    return names, replace(last, folder=stamp, open_files=growing)


def _stamp(path: Path, now: float) -> str:
    """Empty for what changed so lately that it could change again and keep its times."""
    try:
        status = path.stat()
    except OSError:
        return ""
    if now - max(status.st_mtime, status.st_ctime) < _COARSEST_CLOCK_SECONDS:
        return ""
    return fingerprint(status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
