"""Finding transcripts: those that the host keeps for an agent, and those that the user names."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import orjson

from memflush import extras
from memflush.config import locations
from memflush.errors import InputError
from memflush.journal import Journal
from memflush.message import Session
from memflush.transcripts.host_store import MAGIC, HostStore, UnknownSchemaError
from memflush.transcripts.jsonl import JsonlFile
from memflush.transcripts.source import Source

_TRANSCRIPT_NAME = re.compile(r"(?P<id>[^.]+?)(-topic-[^.]+)?\.jsonl(\.(deleted|reset)\..+|\.zst|\.gz)?")


class HostHome:
    """Where the host keeps an agent's transcripts: a store, and a folder of archives and older files."""

    def __init__(self, state_dir: Path, agent: str) -> None:
        self.store = HostStore.of(state_dir, agent)
        self.folder = state_dir / "agents" / agent / "sessions"
        self._agent = agent

    @contextmanager
    def tolerating_older_hosts(self) -> Iterator[None]:
        """They have the store's file for other things, and list their transcript files in sessions.json."""
        try:
            yield
        except UnknownSchemaError:
            if not (self.folder / "sessions.json").exists():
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
        keys = (self.store.keys_of(ids.values()) if has_store else {}) | listed_keys(self.folder)
        groups = self.store.groups() if has_store else {}
        return {
            name: JsonlFile(
                self.folder / name, replace(_session(id, keys.get(id, ""), self._agent), groups=groups)
            )
            for name, id in ids.items()
        }


def host_sources(state_dir: Path, agent: str, session_id: str | None = None) -> list[Source]:
    """An agent's sessions in the host's store, its archives and older hosts' files; or just one session."""
    home = HostHome(state_dir, agent)
    stored: list[Source] = []
    if home.store.path.exists():
        with home.tolerating_older_hosts():
            stored += home.store.sessions([session_id] if session_id else None)
    if stored and session_id:
        return stored
    return [*home.files(home.file_names(session_id)).values(), *stored]


def named_sources(
    path: Path, agent: str, state_dir: Path | None = None, journal: Journal | None = None
) -> list[Source]:
    """The sessions in a file that the user named. Anything that is no transcript is refused here.

    Another plugin's database gives only the messages that neither the host nor the journal has.
    """
    path = path.expanduser().absolute()
    try:
        with path.open("rb") as file:
            is_store = file.read(len(MAGIC)) == MAGIC
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if is_store:
        lossless_claw = extras.integration("lossless_claw")
        if lossless_claw.is_database(path):
            from_host = host_sources(state_dir or locations.state_dir(os.environ), agent)
            return list(lossless_claw.conversations(path, agent, from_host, journal))
        return list(HostStore(path, agent).sessions())
    key = listed_keys(path.parent).get(path.name.partition(".")[0], "")
    source = JsonlFile(path, _session("", key, agent, named_by_user=True))
    _ = source.session
    return [source]


def listed_keys(folder: Path) -> dict[str, str]:
    """Session keys by session id, from the list that older hosts keep beside the transcripts."""
    try:
        listed = orjson.loads((folder / "sessions.json").read_bytes())
        return {entry["sessionId"]: key for key, entry in listed.items() if "sessionId" in entry}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}  # with no key, a session's words are shown to the owner alone


def _id_in(file_name: str) -> str:
    """Empty unless the name is a transcript's."""
    name = _TRANSCRIPT_NAME.fullmatch(file_name)
    return name["id"] if name else ""


def _session(session_id: str, key: str, agent: str, *, named_by_user: bool = False) -> Session:
    return Session(session_id, key, agent, is_subagent=":subagent:" in key, named_by_user=named_by_user)
