"""Where `session.store` puts an agent's transcripts. It names an older host's listing; all else follows."""

import glob
from contextlib import suppress
from pathlib import Path

from memflush.config.agents import MAIN
from memflush.config.locations import user_path
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.transcripts.openclaw.host_store import HostStore

LISTING = "sessions.json"

_AGENT = "{agentId}"
_DATABASE = "openclaw-agent"


def listing_of(settings: Settings, agent: str) -> Path:
    if settings.session_store:
        return user_path(settings.session_store.replace(_AGENT, agent), settings.environment)
    return settings.state_dir / "agents" / agent / "sessions" / LISTING


def folder_beside(listing: Path) -> Path:
    """That of the archives, and of an older host's transcripts."""
    return listing.parent.with_name("sessions") if listing.parent.name == "agent" else listing.parent


def is_relative(session_store: str) -> bool:
    return bool(session_store) and not (session_store.startswith("~") or Path(session_store).is_absolute())


def store_of(settings: Settings, agent: str) -> HostStore:
    """Its file need not exist yet."""
    is_shared = bool(settings.session_store) and _AGENT not in str(Path(settings.session_store).parent)
    return HostStore(_database(listing_of(settings, agent), agent), agent, is_shared=is_shared)


def _database(listing: Path, agent: str) -> Path:
    folder = listing.parent
    if listing.suffix == ".sqlite":
        return listing
    if listing.match(f"agents/*/sessions/{LISTING}"):
        return folder.parent / "agent" / f"{_DATABASE}.sqlite"
    # The plain name goes to one agent. The others get their id in it, and a number if that name is taken.
    base = _DATABASE if listing.name == LISTING else listing.stem
    plain, named = folder / f"{base}.sqlite", folder / f"{base}.{agent}.sqlite"
    numbered = sorted(folder.glob(f"{glob.escape(named.stem)}.*.sqlite"))
    for path in (plain, named, *numbered):
        with suppress(MemflushError):  # it is not there, or its reader will say what is wrong with it
            if HostStore(path, agent).owner() == agent:
                return path
    return plain if agent == MAIN else named
