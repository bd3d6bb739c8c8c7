"""A workspace's folder in the state directory. It follows a workspace that is moved or renamed."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import orjson
from filelock import FileLock

from memflush.config.settings import Settings
from memflush.journal.receipts import identity_of
from memflush.text import fingerprint

STAGED = "staged"
"""The folder for the journal of a backup that is being made or restored."""
_PLATE = "workspace.json"

log = logging.getLogger(__name__)


class Home:
    """Outside the workspace, which people push to git and sandboxes mount."""

    def __init__(self, settings: Settings) -> None:
        self._workspace = settings.workspace
        self.folder = (
            settings.state_dir / "memflush" / f"{self._workspace.name[:40]}-{fingerprint(self._workspace)}"
        )
        self._is_signed = False

    def make(self) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        if not self.folder.exists():
            with FileLock(self.folder.parent / "moving.lock"):
                if not self.folder.exists() and (former := next(self._former(), None)):
                    log.info("The workspace has moved, and its journal follows it to %s.", self.folder)
                    former.rename(self.folder)
                self.folder.mkdir(exist_ok=True)
        for folder in (self.folder.parent, self.folder):
            folder.chmod(0o700)
        self._is_signed = False

    def sign(self) -> None:
        """Say whose folder it is, as soon as the workspace has a receipt to be known by."""
        with suppress(OSError):
            if not self._is_signed and (identity := identity_of(self._workspace)):
                plate = orjson.dumps({"identity": identity, "path": str(self._workspace)})
                path = self.folder / _PLATE
                if not path.exists() or path.read_bytes() != plate:
                    path.write_bytes(plate)
                self._is_signed = True

    def others(self) -> list[Path]:
        return sorted(each for each in self.folder.parent.iterdir() if each.is_dir() and each != self.folder)

    def journals_of(self, identity: str | None) -> list[Path]:
        """Those of the other workspaces that have, or had, this identity."""
        journals = (folder / "journal.sqlite" for folder, _ in self._signed(identity))
        return [path for path in journals if path.exists()]

    def delete_leftovers(self) -> None:
        """Damaged or staged journals, and those of earlier places. They may hold forgotten text."""
        for path in [*self.folder.glob("*.damaged-*"), *self.folder.glob(STAGED), *self._former()]:
            log.warning("Deleting %s, an older copy of the journal that may hold the text.", path)
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _former(self) -> Iterator[Path]:
        """A copy of a workspace has its identity too, but the original is then still in its place."""
        identity = identity_of(self._workspace)
        return (folder for folder, place in self._signed(identity) if identity_of(place) != identity)

    def _signed(self, identity: str | None) -> Iterator[tuple[Path, Path]]:
        """The other folders whose plates have it, each with its workspace."""
        for folder in self.others() if identity else ():
            with suppress(OSError, ValueError, KeyError, TypeError):
                plate = orjson.loads((folder / _PLATE).read_bytes())
                if plate["identity"] == identity:
                    yield folder, Path(plate["path"])
