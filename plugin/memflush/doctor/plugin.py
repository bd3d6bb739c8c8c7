"""Checks that OpenClaw has the plugin, allows it what it needs, and runs it.

It reads OpenClaw's files, since `openclaw` itself takes many seconds to start.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from memflush.config import locations, owners
from memflush.config.files import read_config
from memflush.config.load import host_config
from memflush.config.options import ENTRY, MODEL, OURS
from memflush.config.settings import Settings
from memflush.config.tree import Tree, dotted, key, list_at, lookup, text_at
from memflush.doctor.check import Check, advice, fault, ok
from memflush.errors import InputError
from memflush.models.chat.choice import HOST, runs_in_gateway
from memflush.setup.openclaw import adapter
from memflush.setup.openclaw.adapter import installed_folder
from memflush.setup.openclaw.draft import Draft
from memflush.setup.openclaw.grants import ACCESS, PLUGIN, PLUGIN_LIST, grant
from memflush.setup.openclaw.package import Package
from memflush.setup.openclaw.rescue import rescue
from memflush.setup.openclaw.takeover import HOST_FLUSH, hook_is_on
from memflush.store import Store
from memflush.version import __version__

_PYTHON = (*OURS, "python")
_DEFAULT_PYTHON = "python3"
_PRINT_VERSION = "from memflush.version import __version__; print(__version__)"
_START_SECONDS = 20
_NO_CHANNELS = {"defaults", "modelByChannel"}
"""Keys of the host's `channels` that hold shared settings."""

_RUN_INSTALL = "Run `memflush install`, then `openclaw gateway restart`."
_TWO_FLUSHES = "OpenClaw's own flush is on too, which costs twice and writes twice."
_OUR_FLUSH = (*OURS, "compaction", "memoryFlush", "enabled")


@dataclass(frozen=True)
class Installation:
    """How memflush is set up in OpenClaw."""

    config: Tree
    adapter: Path
    """Where the host keeps the plugin, if it has it."""
    package: Package | None = None

    @classmethod
    def at(cls, config: Path) -> "Installation | None":
        """None if the config cannot be read."""
        try:
            host = host_config(read_config(config, os.environ) if config.exists() else None)
        except InputError:
            return None
        package = Package.in_state(locations.state_dir(os.environ))
        return cls(host.tree, package.folder if package else installed_folder(config), package)

    @property
    def is_expected(self) -> bool:
        """Whether `memflush install` has been here. An entry alone may be for `memflush watch`."""
        return self.adapter.exists() or bool(text_at(self.config, _PYTHON))

    @property
    def python(self) -> str:
        return str(self.package.python) if self.package else text_at(self.config, _PYTHON) or _DEFAULT_PYTHON


class Follower(Enum):
    """What follows the workspace's conversations."""

    GATEWAY = auto()
    GATEWAY_DOWN = auto()
    WATCH = auto()
    WATCH_DOWN = auto()
    NOT_INSTALLED = auto()
    BY_HAND = auto()
    """An agent works here, but the user names the folder and has never had it followed."""
    NONE = auto()
    """No agent works here."""

    @property
    def is_running(self) -> bool:
        return self in (Follower.GATEWAY, Follower.WATCH)


def follower_of(store: Store, installation: Installation | None, is_workspace_named: bool) -> Follower:
    if installation is None:
        return Follower.NONE
    is_running = store.runner.gateway_is_running()  # `memflush watch` holds the same lock
    if installation.is_expected:
        return Follower.GATEWAY if is_running else Follower.GATEWAY_DOWN
    if is_running:
        return Follower.WATCH
    store.receipts.catch_up()
    if store.receipts.was_watching(store.clock()):
        return Follower.WATCH_DOWN
    return Follower.BY_HAND if is_workspace_named else Follower.NOT_INSTALLED


def checks(installation: Installation) -> Iterator[Check]:
    config = installation.config
    yield from _refused_settings(config)
    yield _files(installation)
    yield _enabled(config)
    yield _interpreter(installation.python)
    yield _access(config)
    yield from _other_grants(config)
    yield from _host_flush(config)


def following(follower: Follower, installation: Installation | None) -> Iterator[Check]:
    match follower:
        case Follower.GATEWAY:
            yield ok("gateway", "It is running memflush.")
        case Follower.GATEWAY_DOWN:
            yield fault(
                "gateway",
                "No running gateway has loaded memflush.",
                "Run `openclaw gateway restart`. If this stays, `/memflush` in a chat says why, "
                "and so do the lines of `openclaw logs` that start with `memflush:`.",
            )
        case Follower.WATCH:
            yield ok("gateway", "`memflush watch` is running in place of the plugin.")
        case Follower.WATCH_DOWN:
            yield fault(
                "gateway",
                "The plugin is not installed, and `memflush watch` has stopped.",
                "Run `memflush watch` again, or `memflush install`.",
            )
        case Follower.NOT_INSTALLED | Follower.BY_HAND:
            yield (fault if follower is Follower.NOT_INSTALLED else advice)(
                "plugin",
                "It is not installed, so OpenClaw's conversations are not flushed.",
                "Run `memflush install`; with an OpenClaw from before 2026.9, `memflush watch`.",
            )
        case Follower.NONE:
            yield ok("plugin", "Not needed: no agent of OpenClaw works in this workspace.")
    if follower is Follower.WATCH and installation and _flushes_twice(installation.config):
        fix = f"Set {dotted(HOST_FLUSH)} to false."
        yield advice("host flush", _TWO_FLUSHES, fix)


def owner(installation: Installation, settings: Settings) -> Iterator[Check]:
    """The web chat and the terminal need no list of owners, but on a channel nobody is one without it."""
    config, channels = installation.config, _channels(installation.config)
    if owners.names_anyone(settings.owners) or not channels:
        return
    senders = {
        f"{channel}:{str(sender).removeprefix(f'{channel}:')}"
        for channel in channels
        for sender in list_at(config, ("channels", channel, "allowFrom"))
        if sender != "*"
    }
    command = owners.command_to_list(senders.pop() if len(senders) == 1 else owners.ANY_SENDER)
    yield advice(
        "owner",
        f"{owners.SETTING} names nobody, so on a channel you are a guest, who sees only that chat's notes.",
        f"Run `{command}`, with your own id. `/memflush` in your direct chat gives the exact line.",
    )


def _channels(config: Tree) -> list[str]:
    channels = lookup(config, key("channels"))
    names = channels.keys() - _NO_CHANNELS if isinstance(channels, dict) else ()
    return [name for name in names if lookup(config, ("channels", name, "enabled")) is not False]


def _refused_settings(config: Tree) -> Iterator[Check]:
    draft = Draft.of(config)
    rescue(draft)
    if misplaced := [dotted(edit.key) for edit in draft.edits if edit.action == "drop"]:
        found = f"OpenClaw refuses to start with {', '.join(misplaced)}."
        yield fault("settings", found, "Run `memflush install`, which moves them.")


def _files(installation: Installation) -> Check:
    folder = installation.adapter
    if not folder.exists():
        return fault("plugin", f"It is configured, but {folder} is missing.", _RUN_INSTALL)
    if installation.package and (version := installation.package.version) != __version__:
        found = f"OpenClaw has version {version}, and this command is of {__version__}."
        return fault("plugin", found, "`/memflush` in a chat says how the upgrade is going.")
    if not (installation.package or adapter.is_current(folder)):
        return fault(
            "plugin", f"The copy in {folder} is not that of this memflush, {__version__}.", _RUN_INSTALL
        )
    return ok("plugin", f"Version {__version__} is in {folder}.")


def _enabled(config: Tree) -> Check:
    allowed = list_at(config, PLUGIN_LIST)
    if lookup(config, key("plugins.enabled")) is False:
        return fault("enabled", "plugins.enabled is false, so no plugin loads.", "Set it to true.")
    if PLUGIN in list_at(config, key("plugins.deny")):
        return fault("enabled", "plugins.deny names memflush.", "Take it out of that list.")
    if lookup(config, (*ENTRY, "enabled")) is False:
        return fault("enabled", f"{dotted(ENTRY)}.enabled is false.", _RUN_INSTALL)
    if allowed and PLUGIN not in allowed:
        return fault("enabled", f"{dotted(PLUGIN_LIST)} leaves memflush out.", _RUN_INSTALL)
    return ok("enabled", "OpenClaw may load it.")


def _interpreter(python: str) -> Check:
    try:
        version = _version_in(python)
    except OSError as error:
        return fault("python", f"The gateway cannot run {python}: {error.strerror}.", _RUN_INSTALL)
    if version is None:
        return fault("python", f"{python} cannot import memflush.", _RUN_INSTALL)
    if version != __version__:
        return fault("python", f"{python} has memflush {version}, and this is {__version__}.", _RUN_INSTALL)
    return ok("python", python)


def _version_in(python: str) -> str | None:
    """The version of memflush that an interpreter imports. Raises `OSError` if it cannot be run."""
    if shutil.which(python) == sys.executable:
        return __version__
    try:
        done = subprocess.run(
            [python, "-P", "-c", _PRINT_VERSION],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_START_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise OSError(0, f"no answer in {_START_SECONDS} seconds") from None
    return (done.returncode == 0 and done.stdout.decode(errors="replace").strip()) or None


def _access(config: Tree) -> Check:
    if lookup(config, ACCESS) is True:
        return ok("access", "It may read conversations.")
    return fault("access", f"{dotted(ACCESS)} is not true, so memflush is not told of a turn.", _RUN_INSTALL)


def _other_grants(config: Tree) -> Iterator[Check]:
    """Whatever else an install would grant."""
    draft = Draft.of(config)
    with suppress(InputError):  # the plugin is barred, which `_enabled` reports
        grant(draft, adapter.tool_names())
    if unset := [dotted(edit.key) for edit in draft.edits if edit.key[:-1] == (*ENTRY, "llm")]:
        found = f"Without {' and '.join(unset)}, OpenClaw may refuse memflush's calls to a model."
        is_needed = runs_in_gateway(text_at(config, (*OURS, *MODEL.key)) or HOST)
        yield (fault if is_needed else advice)("access", found, _RUN_INSTALL)
    for name in dict.fromkeys(dotted(edit.key[:-1]) for edit in draft.edits if "tools" in edit.key):
        yield advice("tools", f"The policy in {name} hides memflush's tools from the agent.", _RUN_INSTALL)
    for warning in draft.warnings:
        yield advice("tools", warning, "Edit that list, if the agent should have them.")


def _host_flush(config: Tree) -> Iterator[Check]:
    if _flushes_twice(config):
        yield fault("host flush", _TWO_FLUSHES, _RUN_INSTALL)
    else:
        is_off = lookup(config, HOST_FLUSH) is False
        yield ok("host flush", "OpenClaw's own flush is off." if is_off else "It is on, in place of ours.")
    if hook_is_on(config):
        found = "OpenClaw's session-memory hook writes a second summary on /new."
        yield advice("host flush", found, "`memflush install` offers to turn it off.")


def _flushes_twice(config: Tree) -> bool:
    return all(lookup(config, switch) is not False for switch in (HOST_FLUSH, _OUR_FLUSH))
