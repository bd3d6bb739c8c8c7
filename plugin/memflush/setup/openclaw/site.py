"""One OpenClaw as it is on disk now, and the files that memflush's set-up keeps in it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from memflush.config import locations
from memflush.config.files import ConfigFiles, parse, read_config, read_text
from memflush.config.tree import Tree
from memflush.errors import InputError
from memflush.setup.openclaw.adapter import installed_folder
from memflush.setup.openclaw.grants import PLUGIN
from memflush.setup.openclaw.host import Host
from memflush.setup.openclaw.takeover import Handover

_HOST_BACKUPS = (".bak", ".bak.1", ".bak.2", ".bak.3", ".bak.4")


@dataclass(frozen=True)
class Site:
    host: Host
    files: ConfigFiles
    contents: dict[Path, bytes]
    """Of each file of the config, when it was read."""
    folder: Path
    """Holds the record, the backups, and the copy of the adapter that the host installs from."""
    installed_adapter: Path

    @classmethod
    def find(cls, config: Path | None = None) -> "Site":
        path = config.expanduser().absolute() if config else locations.config_path(os.environ)
        host = Host.on_path(path)
        if not path.exists():
            raise InputError(f"There is no {path}. Run `openclaw onboard` first, or use --config.")
        files = read_config(path, os.environ)
        return cls(
            host,
            files,
            contents={part.path: part.path.read_bytes() for part in files.parts},
            folder=locations.state_dir(os.environ) / PLUGIN / "setup",
            installed_adapter=installed_folder(path),
        )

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
