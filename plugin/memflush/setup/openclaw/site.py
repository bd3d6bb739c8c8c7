"""One OpenClaw as it is on disk now, and the files that memflush's set-up keeps in it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from memflush.config import locations
from memflush.config.files import ConfigFiles, parse, read_config, read_text
from memflush.config.options import ENTRY
from memflush.config.tree import Tree, lookup
from memflush.errors import InputError
from memflush.setup.openclaw.adapter import installed_folder
from memflush.setup.openclaw.grants import PLUGIN
from memflush.setup.openclaw.host import Host
from memflush.setup.openclaw.package import Package
from memflush.setup.openclaw.takeover import Handover

_READ_ONLY_SWITCHES = ("OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE")
_HOST_BACKUPS = (".bak", ".bak.1", ".bak.2", ".bak.3", ".bak.4")


@dataclass(frozen=True)
class Site:
    host: Host
    files: ConfigFiles
    contents: dict[Path, bytes]
    """Of each file of the config, when it was read."""
    state_dir: Path
    package: Package | None
    installed_adapter: Path

    @classmethod
    def find(cls, config: Path | None = None, *, state_dir: Path | None = None) -> "Site":
        """A gateway names its state directory."""
        environment = dict(os.environ)
        if state_dir and state_dir != locations.state_dir(environment):
            environment["OPENCLAW_STATE_DIR"] = str(state_dir)
        path = config.expanduser().absolute() if config else locations.config_path(environment)
        state = locations.state_dir(environment)
        package = Package.in_state(state)
        if not path.exists():
            raise InputError(f"There is no {path}. Run `openclaw onboard` first, or use --config.")
        files = read_config(path, os.environ)
        return cls(
            Host(path),
            files,
            contents={part.path: part.path.read_bytes() for part in files.parts},
            state_dir=state,
            package=package,
            installed_adapter=package.folder if package else installed_folder(path),
        )

    @property
    def folder(self) -> Path:
        """Holds the record, the backups, and the copy of the adapter that the host installs from."""
        return self.state_dir / PLUGIN / "setup"

    @property
    def is_read_only(self) -> bool:
        """By the word of whoever manages the config, which holds even where the file could be written."""
        return any(os.environ.get(name) == "1" for name in _READ_ONLY_SWITCHES)

    @property
    def has_plugin_off(self) -> bool:
        """As the host leaves it both when it disables a plugin and when it uninstalls one."""
        return lookup(self.files.tree, (*ENTRY, "enabled")) is False

    @property
    def record_path(self) -> Path:
        return self.folder / "record.json"

    def record(self) -> Handover:
        try:
            return Handover(**orjson.loads(self.record_path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return Handover()

    def host_backups(self) -> list[tuple[str, Tree]]:
        """The host's own earlier versions of the config by file name, newest first."""
        backups = []
        for suffix in _HOST_BACKUPS:
            path = self.host.config.with_name(self.host.config.name + suffix)
            with suppress(InputError):
                backups.append((path.name, parse(read_text(path), path)))
        return backups
