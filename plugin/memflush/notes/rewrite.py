"""Changing lines of a note, for a person's verdict: atomically, and with every other byte as it was."""

import os
import re
import shutil
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

from memflush.text import clean, encoding_of

Change = Callable[[list[str]], list[str]]
"""From a file's clean lines to those that it should have. It may be called more than once."""

_ATTEMPTS = 5
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_lines(path: Path) -> list[str]:
    return [_cleaned(line) for line in _raw_lines(_read(path))[0]]


def rewrite(path: Path, change: Change) -> None:
    """A missing file counts as empty. If an editor saves meanwhile, the change is made to what it saved."""
    path = path.resolve()  # replace the file, and not a link to it
    draft = path.with_name(f".{path.name}.memflush")
    for _ in range(_ATTEMPTS):
        before = _read(path)
        after = changed(before, change)
        if after == before:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(after)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            if _read(path) == before:
                draft.replace(path)
                return
        finally:
            draft.unlink(missing_ok=True)
    raise OSError(f"{path} keeps being changed by another program")


def changed(data: bytes, change: Change) -> bytes:
    raw, encoding = _raw_lines(data)
    old = [_cleaned(line) for line in raw]
    new = change(list(old))
    if new == old:
        return data
    newline = "\r\n" if any(line.endswith("\r\n") for line in raw) else "\n"
    mark = "\ufeff" if raw and raw[0].startswith("\ufeff") else ""
    lines: list[str] = []
    for action, start, end, new_start, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        if action == "equal":
            lines += raw[start:end]
        else:
            spelled = (
                line.encode(encoding, "xmlcharrefreplace").decode(encoding) for line in new[new_start:new_end]
            )
            lines += [line + newline for line in spelled]
    ended = [line if line[-1] in "\r\n" else line + newline for line in lines[:-1]] + lines[-1:]
    return (mark + "".join(ended).removeprefix(mark)).encode(encoding, _keeping_bad_bytes(encoding))


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _raw_lines(data: bytes) -> tuple[list[str], str]:
    encoding = encoding_of(data)
    whole = data[: len(data) // 2 * 2] if encoding.startswith("utf-16") else data
    return _LINE.findall(whole.decode(encoding, _keeping_bad_bytes(encoding))), encoding


def _cleaned(line: str) -> str:
    return clean(line.rstrip("\r\n"))


def _keeping_bad_bytes(encoding: str) -> str:
    return "surrogatepass" if encoding.startswith("utf-16") else "surrogateescape"
