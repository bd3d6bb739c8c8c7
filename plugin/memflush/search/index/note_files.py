"""Which files of a workspace are notes, and how to tell cheaply that none has changed."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from memflush.config.options import DAY_SECONDS
from memflush.notes.layout import CHAT_NOTES, PRIVATE_NOTES

_ALWAYS = ("MEMORY.md", "USER.md", PRIVATE_NOTES)
_HOST_DREAMS = f"/{PRIVATE_NOTES}/dreaming/"
_COARSEST_CLOCK_SECONDS = 2
_RESTING_SECONDS = 30 * DAY_SECONDS
_DAILY_NOTE = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d[^/]*$")


@dataclass(frozen=True)
class Listing:
    notes: dict[str, os.stat_result]
    """Each by its path from the workspace. A file with several names is listed once."""
    folders: dict[Path, os.stat_result]
    """Those in which notes were looked for, as they were before that."""


def signature_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def is_fresh(status: os.stat_result, now: float) -> bool:
    """A second edit within one tick of the file system's clock would leave the signature as it is."""
    return abs(now - max(status.st_mtime, status.st_ctime)) < _COARSEST_CLOCK_SECONDS


def find_notes(workspace: Path, patterns: Sequence[str], complain: Callable[[str, object], None]) -> Listing:
    found = Listing({}, {})
    seen: set[object] = set()

    def visit(path: str, name: str, *, follow_links: bool) -> None:
        if _HOST_DREAMS in f"/{name}/":
            return
        try:
            status = os.stat(path, follow_symlinks=follow_links)  # noqa: PTH116 (Path is slow, and there may be thousands)
            identity = (status.st_dev, status.st_ino or name)
            if identity in seen:
                return
            if stat.S_ISDIR(status.st_mode):
                seen.add(identity)
                found.folders.setdefault(Path(path), status)
                for child in sorted(os.listdir(path)):  # noqa: PTH208
                    if not child.startswith("."):
                        visit(
                            f"{path}/{child}", f"{name}/{child}".removeprefix("./"), follow_links=follow_links
                        )
            elif stat.S_ISREG(status.st_mode) and _is_note(name):
                name.encode()  # SQLite cannot store a name that is not Unicode
                seen.add(identity)
                found.notes[name] = status
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            complain(name, error)

    with suppress(OSError):
        found.folders[workspace] = workspace.stat()
    # A link in a chat's folder could show that chat a private file.
    visit(f"{workspace}/{CHAT_NOTES}/", CHAT_NOTES, follow_links=False)
    for pattern in (*_ALWAYS, *patterns):
        try:
            for root in _expand(workspace, pattern):
                name = Path(os.path.relpath(root, workspace)).as_posix()
                visit(str(root), name, follow_links=name.partition("/")[0] != CHAT_NOTES)
        except (OSError, ValueError, RuntimeError) as error:
            complain(pattern, error)
    return found


def _is_note(name: str) -> bool:
    file = name.rpartition("/")[2].lower()
    return file.endswith(".md") and file != "dreams.md"


def _expand(workspace: Path, pattern: str) -> Iterator[Path]:
    relative = Path(pattern).expanduser()
    path = workspace / relative
    if not set("*?[").intersection(pattern) or path.exists():
        yield path
        return
    base = Path(relative.anchor) if relative.is_absolute() else workspace
    for match in sorted(base.glob(str(path.relative_to(base)))):
        if not any(part.startswith(".") and part not in path.parts for part in match.parts):
            yield match


@dataclass(frozen=True)
class Watchlist:
    """What a turn looks at to tell that no note has changed, so that years of daily notes cost it nothing.

    It has the notes and their folders, but for daily notes that have rested for a month. One of those that is
    deleted, or saved by a rename, still shows in its folder.
    """

    signatures: Mapping[Path, str]

    @classmethod
    def of(cls, workspace: Path, listing: Listing, began: float) -> Self | None:
        """None if it would spare nothing, or a change could go unseen. `began` is when the listing did."""
        lively = {
            path: status
            for path, status in listing.notes.items()
            if began - status.st_mtime < _RESTING_SECONDS or not _DAILY_NOTE.search(path)
        }
        watched = {workspace / path: status for path, status in lively.items()}
        watched |= listing.folders
        if len(lively) == len(listing.notes) or any(is_fresh(status, began) for status in watched.values()):
            return None
        return cls({path: signature_of(status) for path, status in watched.items()})

    def is_unchanged(self) -> bool:
        try:
            return all(signature_of(path.stat()) == known for path, known in self.signatures.items())
        except OSError:
            return False
