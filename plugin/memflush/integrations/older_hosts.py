"""For hosts that cannot load the adapter: changes to their files stand in for its hooks."""

from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from memflush.config.settings import Settings
from memflush.doctor import status
from memflush.errors import InputError
from memflush.journal.records import Reason
from memflush.models.chat.choice import HOST, runs_in_gateway
from memflush.service import Service
from memflush.service.background import Activity
from memflush.store import Store
from memflush.transcripts.openclaw.discovery import HostHome, listed_keys

_POLL_SECONDS = 2.0


@dataclass(frozen=True)
class FileStates:
    """One agent's files at one moment."""

    files: frozenset[tuple[Path, int, int]] = frozenset()
    """The path, size and time of each."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The key of each current session, by id."""


def watch(settings: Settings, model: str | None, announce: Callable[[str], None]) -> status.MemoryStatus:
    """Journal and flush until interrupted. What is cut short stays pending for the next start."""
    model = reachable(model or settings.flush.model)
    if not settings.state_dir.is_dir():
        raise InputError(f"OpenClaw's folder {settings.state_dir} does not exist. Set OPENCLAW_STATE_DIR.")
    with closing(Store(replace(settings, flush=replace(settings.flush, model=model)))) as store:
        if store.runner.gateway_is_running():
            raise InputError(f"A gateway or another `memflush watch` already serves {settings.workspace}.")
        service = Service(store, datetime.fromtimestamp(store.clock(), UTC))
        seen = {agent: snapshot(settings, agent) for agent in settings.host_agents}
        service.start()
        try:
            with suppress(KeyboardInterrupt):
                announce(f"Watching agent {', '.join(seen)} in {settings.state_dir}, with model {model}.")
                _relay_changes(service, seen)
        finally:
            service.stop()
        return store.recovering(lambda: status.as_journalled(store))


def _relay_changes(service: Service, seen: dict[str, FileStates]) -> None:
    while True:
        service.store.sleep(_POLL_SECONDS)
        for agent, before in seen.items():
            seen[agent] = snapshot(service.store.settings, agent)
            for activity in activity_between(before, seen[agent], agent):
                service.hear(activity)


def reachable(model: str | None) -> str:
    """The model, unless it is the host's. Falling back to `local` would quietly make worse notes."""
    if model and not runs_in_gateway(model):
        return model
    direct = (model or HOST).removeprefix(f"{HOST}/")
    choices = (
        direct if direct.startswith(("anthropic/", "openai/")) else "anthropic/<model> or openai/<model>"
    )
    raise InputError(
        f"`memflush watch` cannot reach OpenClaw's own model. Pass --model {choices}, with its key in "
        "ANTHROPIC_API_KEY or OPENAI_API_KEY. `--model local` needs no key, but keeps less."
    )


def activity_between(before: FileStates, after: FileStates, agent: str) -> list[Activity]:
    """These hosts record no reset. After one, the session's key stands for a new id."""
    current = set(after.keys.values())
    reset = {key for session, key in before.keys.items() if key in current and session not in after.keys}
    if reset:
        return [Activity(agent, session_key=key, loses_context=Reason.RESET) for key in sorted(reset)]
    return [Activity(agent)] if after.files != before.files else []


def snapshot(settings: Settings, agent: str) -> FileStates:
    home = HostHome(settings, agent)
    folder, database = home.folder, home.store.path
    files = set()
    for path in [*folder.glob("*.jsonl*"), database, database.with_name(f"{database.name}-wal")]:
        with suppress(OSError):
            if (stat := path.stat()).st_size:
                files.add((path, stat.st_size, stat.st_mtime_ns))
    return FileStates(frozenset(files), listed_keys(home.listing))
