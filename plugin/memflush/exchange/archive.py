"""The format of a backup: a zip file with `memflush-backup.json`, `journal.sqlite` and `workspace/`."""

import os
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import orjson

from memflush.errors import InputError
from memflush.journal import receipts
from memflush.notes.layout import CUES
from memflush.notes.write import draft_of
from memflush.version import __version__

VERSION = 1

_MANIFEST = "memflush-backup.json"
_JOURNAL = "journal.sqlite"
_WORKSPACE = "workspace/"
_ZIP_MAGIC = b"PK\x03\x04"
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, AttributeError, RuntimeError)


@dataclass(frozen=True)
class SavedFile:
    data: bytes
    mode: int
    modified: float
    """It dates a note that has no date in its name."""


@dataclass(frozen=True)
class Contents:
    made: datetime
    files: Mapping[str, SavedFile]
    """By their paths from the workspace."""


def may_hold(name: str) -> bool:
    """Only files of memory, and only inside the workspace, on any system."""
    anywhere = PureWindowsPath(name)
    is_inside = not anywhere.anchor and ".." not in anywhere.parts and "\0" not in name
    is_ours = name == receipts.FILE_NAME or PurePosixPath(name).name == CUES or name.lower().endswith(".md")
    return is_inside and is_ours


def write_archive(path: Path, contents: Contents, journal: IO[bytes]) -> None:
    """Whole or not at all, and never readable by others."""
    path, draft = path.resolve(), draft_of(path)
    files = {name: {"mode": each.mode, "modified": each.modified} for name, each in contents.files.items()}
    manifest = {"version": VERSION, "memflush": __version__, "made": contents.made, "files": files}
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with ZipFile(file, "w", ZIP_DEFLATED) as archive:
                archive.writestr(_MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
                for name, saved in contents.files.items():
                    archive.writestr(_WORKSPACE + name, saved.data)
                with archive.open(_JOURNAL, "w", force_zip64=True) as packed:
                    shutil.copyfileobj(journal, packed)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_archive(path: Path, journal: Path) -> Contents:
    """Unpacks the journal to `journal`. Each file has passed its checksum when this returns."""
    with _opened(path) as archive:
        if _MANIFEST not in archive.namelist():
            raise InputError(f"{path} is not a memflush backup: it has no {_MANIFEST}.")
        manifest = orjson.loads(archive.read(_MANIFEST))
        if manifest["version"] > VERSION:
            raise InputError(
                f"{path} has format {manifest['version']}, and this memflush reads {VERSION}. Upgrade it."
            )
        if strays := [name for name in manifest["files"] if not may_hold(name)]:
            raise InputError(f"{path} is not a memflush backup: it has the file {strays[0]!r}.")
        files = {
            name: SavedFile(
                archive.read(_WORKSPACE + name), listed["mode"] & 0o666, float(listed["modified"])
            )
            for name, listed in manifest["files"].items()
        }
        with archive.open(_JOURNAL) as packed, journal.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
        return Contents(datetime.fromisoformat(manifest["made"]), files)


def is_backup(path: Path) -> bool:
    with suppress(InputError), _opened(path) as archive:
        return _MANIFEST in archive.namelist()
    return False


def damaged(path: Path, how: object) -> InputError:
    return InputError(f"{path} is damaged, so nothing was restored: {how}.")


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC:
            raise InputError(f"{path} is not a memflush backup, which is a zip file.")
        try:
            with ZipFile(file) as archive:
                if any(member.header_offset < 0 for member in archive.infolist()):
                    raise BadZipFile("a part of it is missing")
                yield archive
        except _DAMAGE as error:
            raise damaged(path, error) from error
