"""The npm package, where the host has installed it. `plugin/openclaw/environments.js` keeps its folder."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import orjson

PAYLOAD = "python"
"""The folder of the package that holds the wheel. The adapter that `memflush install` copies has none."""


@dataclass(frozen=True)
class Package:
    folder: Path
    environments: Path

    @classmethod
    def in_state(cls, state_dir: Path) -> "Package | None":
        """None until it has begun to set itself up, and once it has been removed or replaced."""
        environments = environments_in(state_dir)
        try:
            folder = Path((environments / "plugin-folder").read_text(encoding="utf-8"))
        except OSError:
            return None
        return cls(folder, environments) if (folder / PAYLOAD).is_dir() else None

    @property
    def version(self) -> str:
        return str(orjson.loads((self.folder / "package.json").read_bytes())["version"])

    @property
    def python(self) -> Path:
        return self.environments / "current" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def runs_this_process(self) -> bool:
        return Path(sys.prefix).resolve().parent == self.environments.resolve()

    @property
    def lacks_launcher(self) -> bool:
        """Another `memflush` in that place stays. Windows lets few users make links."""
        return os.name != "nt" and not os.path.lexists(launcher())

    def link_launcher(self) -> None:
        launcher().parent.mkdir(parents=True, exist_ok=True)
        launcher().symlink_to(self.python.with_name("memflush"))


def launcher() -> Path:
    """Where uv and pipx put commands too."""
    return Path.home() / ".local/bin/memflush"


def environments_in(state_dir: Path) -> Path:
    return state_dir / "tools" / "memflush"


def remove_environments(state_dir: Path) -> None:
    """This process may run from one of them, and can import nothing afterwards."""
    folder = environments_in(state_dir)
    if launcher().is_symlink() and launcher().readlink().is_relative_to(folder):
        launcher().unlink()
    shutil.rmtree(folder, ignore_errors=True)
