"""Which files of a workspace are notes."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from memflush.notes.layout import CHAT_NOTES, PRIVATE_NOTES

_ALWAYS = ("MEMORY.md", "USER.md", PRIVATE_NOTES)
_HOST_DREAMS = f"/{PRIVATE_NOTES}/dreaming/"


def find_notes(
    workspace: Path, patterns: Sequence[str], complain: Callable[[str, object], None]
) -> dict[str, os.stat_result]:
    """Each note by its path from the workspace. A file with several names is listed once."""
    found: dict[str, os.stat_result] = {}
    seen: set[object] = set()

    def visit(path: str, name: str, *, follow_links: bool) -> None:
        if _HOST_DREAMS in f"/{name}/":
            return
        try:
            status = os.stat(path, follow_symlinks=follow_links)  # noqa: PTH116 (Path is slow, and this runs every turn)
            identity = (status.st_dev, status.st_ino or name)
            if identity in seen:
                return
            if stat.S_ISDIR(status.st_mode):
                seen.add(identity)
                for child in sorted(os.listdir(path)):  # noqa: PTH208
                    if not child.startswith("."):
                        visit(
                            f"{path}/{child}", f"{name}/{child}".removeprefix("./"), follow_links=follow_links
                        )
            elif stat.S_ISREG(status.st_mode) and _is_note(name):
                name.encode()  # SQLite cannot store a name that is not Unicode
                seen.add(identity)
                found[name] = status
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            complain(name, error)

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
