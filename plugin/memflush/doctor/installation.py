"""How memflush is set up in OpenClaw, read from its files. `openclaw` itself takes many seconds to start."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from memflush.config.files import read_config
from memflush.config.load import host_config
from memflush.config.options import OURS
from memflush.config.tree import Tree, text_at
from memflush.errors import InputError
from memflush.setup.adapter import installed_folder
from memflush.store import Store
from memflush.version import __version__

_PYTHON = (*OURS, "python")
_ADAPTERS_DEFAULT = "python3"
_PRINT_VERSION = "from memflush.version import __version__; print(__version__)"
_START_SECONDS = 20


@dataclass(frozen=True)
class Installation:
    config: Tree
    adapter: Path
    """Where the host keeps the plugin, if it has it."""

    @classmethod
    def at(cls, config: Path) -> "Installation | None":
        """None if the config cannot be read."""
        try:
            host = host_config(read_config(config, os.environ) if config.exists() else None)
        except InputError:
            return None
        return cls(host.tree, installed_folder(config))

    @property
    def is_expected(self) -> bool:
        """Whether `memflush install` has been here. An entry alone may be for `memflush watch`."""
        return self.adapter.exists() or bool(text_at(self.config, _PYTHON))

    @property
    def python(self) -> str:
        return text_at(self.config, _PYTHON) or _ADAPTERS_DEFAULT


class Service(Enum):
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
        return self in (Service.GATEWAY, Service.WATCH)


def service_of(store: Store, installation: Installation | None, is_workspace_named: bool) -> Service:
    if installation is None:
        return Service.NONE
    is_running = store.runner.gateway_is_running()  # `memflush watch` holds the same lock
    if installation.is_expected:
        return Service.GATEWAY if is_running else Service.GATEWAY_DOWN
    if is_running:
        return Service.WATCH
    store.receipts.catch_up()
    if store.receipts.was_watching(store.clock()):
        return Service.WATCH_DOWN
    return Service.BY_HAND if is_workspace_named else Service.NOT_INSTALLED


def version_in(python: str) -> str | None:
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
