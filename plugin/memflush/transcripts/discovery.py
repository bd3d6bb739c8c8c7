"""Finding transcripts: those that the host keeps for an agent, and those that the user names."""

import os
import re
from dataclasses import replace
from pathlib import Path

import orjson

from memflush import extras
from memflush.config import locations
from memflush.errors import InputError
from memflush.transcripts.host_store import MAGIC, HostStore, UnknownSchemaError
from memflush.transcripts.journal import Journal
from memflush.transcripts.jsonl import JsonlFile
from memflush.transcripts.source import Session, Source

_TRANSCRIPT_NAME = re.compile(r"(?P<id>[^.]+?)(-topic-[^.]+)?\.jsonl(\.(deleted|reset)\..+|\.zst|\.gz)?")


def host_sources(state_dir: Path, agent: str, session_id: str | None = None) -> list[Source]:
    """An agent's sessions in the host's store, its archives and older hosts' files; or just one session."""
    home = state_dir / "agents" / agent
    store = HostStore.of(state_dir, agent)
    stored: list[Source] = []
    keys: dict[str, str] = {}
    groups: dict[str, str] = {}
    if store.path.exists():
        try:
            stored += store.sessions(session_id)
        except UnknownSchemaError:
            # Older hosts have this file for other things, and list their transcript files in sessions.json.
            if not (home / "sessions" / "sessions.json").exists():
                raise
        if stored and session_id:
            return stored
        keys = store.archived_keys() | {source.session.id: source.session.key for source in stored}
        groups = store.groups()

    keys |= listed_keys(home / "sessions")
    files: list[Source] = [
        JsonlFile(path, replace(_session(name["id"], keys.get(name["id"], ""), agent), groups=groups))
        for path in sorted((home / "sessions").glob("*.jsonl*"))
        if (name := _TRANSCRIPT_NAME.fullmatch(path.name)) and session_id in (None, name["id"])
    ]
    return files + stored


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


def _session(session_id: str, key: str, agent: str, *, named_by_user: bool = False) -> Session:
    return Session(session_id, key, agent, is_subagent=":subagent:" in key, named_by_user=named_by_user)
