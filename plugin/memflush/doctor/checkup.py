"""Runs every check of the set-up. One that fails, or cannot be made, does not stop the others."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from memflush.config import locations
from memflush.config.load import load_settings
from memflush.config.settings import Settings
from memflush.doctor import flushing, plugin, storage
from memflush.doctor.check import Check, Diagnosis, advice, fault, ok, sentence
from memflush.doctor.plugin import Installation, follower_of
from memflush.errors import InputError, MemflushError
from memflush.store import Store


def checkup(workspace: Path | None = None, config: Path | None = None, agent: str | None = None) -> Diagnosis:
    """Takes what `load_settings` takes, since settings that cannot be read are a finding like any other."""
    return Diagnosis.of(_checks(workspace, config, agent))


def _checks(workspace: Path | None, config: Path | None, agent: str | None) -> Iterator[Check]:
    path = config.expanduser().absolute() if config else locations.config_path(os.environ)
    try:
        settings = load_settings(workspace, config, agent)
    except InputError as error:
        yield fault("settings", str(error), "Correct that. The checks that need the settings are left out.")
        yield from _plugin(Installation.at(path))
        return
    yield from _settings(settings, path)
    # A workspace in which no agent works is none of the plugin's business.
    installation = Installation.at(path) if settings.host_agents else None
    yield from _plugin(installation)
    if installation:
        yield from _guarded("owner", partial(plugin.owner, installation, settings))
    yield from _guarded("workspace", partial(storage.workspace, settings))
    try:
        store = Store(settings)
    except MemflushError as error:
        yield fault(
            "journal", sentence(error), "Correct that. The checks that need the journal are left out."
        )
        return
    with closing(store):
        yield from _guarded("journal", partial(_with_store, store, installation, workspace is not None))


def _settings(settings: Settings, path: Path) -> Iterator[Check]:
    for warning in settings.warnings:
        yield advice("settings", warning, f"Correct it in {path}.")
    if not settings.warnings:
        yield ok(
            "settings", f"Read from {path}." if path.exists() else "The defaults, as there is no config."
        )


def _plugin(installation: Installation | None) -> Iterator[Check]:
    if installation and installation.is_expected:
        yield from _guarded("plugin", partial(plugin.checks, installation))


def _with_store(store: Store, installation: Installation | None, is_workspace_named: bool) -> Iterator[Check]:
    follower = follower_of(store, installation, is_workspace_named)
    yield from plugin.following(follower, installation)
    examinations: dict[str, Callable[[Store], Iterable[Check]]] = {
        "journal": storage.journal,
        "forget": storage.forgetting,
        "restore": storage.restoring,
        "transcripts": partial(storage.transcripts, follower=follower),
        "model": partial(flushing.model, follower=follower),
        "threshold": flushing.threshold,
        "work": partial(flushing.work, follower=follower),
        "daily cap": flushing.daily_cap,
        "budget": flushing.budget,
        "review": flushing.review,
        "index": storage.index,
        "notes": storage.conflicts,
        "embedder": storage.embedder,
        "back end": storage.backend,
        "recall": storage.recall,
        "rules": storage.rules,
    }
    for name, examine in examinations.items():
        yield from _guarded(name, partial(examine, store))


def _guarded(name: str, examine: Callable[[], Iterable[Check]]) -> Iterator[Check]:
    try:
        yield from examine()
    except (MemflushError, OSError, sqlite3.Error) as error:
        yield fault(name, sentence(f"It cannot be checked: {error}"), "Correct that, and run this again.")
