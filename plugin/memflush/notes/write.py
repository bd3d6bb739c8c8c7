"""Changing a note: a flush appends a block, and a verdict rewrites lines. Other bytes stay as they were."""

import os
import re
import shutil
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from html import unescape
from pathlib import Path

from memflush.errors import MemflushError
from memflush.notes.format import Block, closing_of_stub, items_marked, render_block
from memflush.notes.item import Item
from memflush.text import clean, decode, encoding_of, shorten

_ATTEMPTS = 5

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

Change = Callable[[list[str]], list[str]]
"""From a file's clean lines to those that it should have. It may be called more than once."""


def append_block(path: Path, block: Block) -> None:
    """Returns once the items are on disk. Repeated after a crash, it adds only those that are missing."""
    require_legible(block)
    path.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(_ATTEMPTS):
        # Each round opens the path anew, so it notices an editor that has swapped the file meanwhile.
        with path.open("a+b", buffering=0) as file:
            file.seek(0)
            addition = addition_for(file.readall(), block)
            if not addition:
                return
            _write_all_or_nothing(file.fileno(), addition, path)
    raise OSError(f"{path} keeps being replaced by another program")


def require_legible(block: Block) -> None:
    """Appending takes a file that holds the rendered block for done, so that must hold every item."""
    if lost := _missing_from("\n".join(render_block(block)) + "\n", block):
        raise MemflushError(
            f"The item `{shorten(lost[0].text, 60)}` would not read back, so it is not written."
        )


def _missing_from(text: str, block: Block) -> tuple[Item, ...]:
    first = block.items[0]
    marked = items_marked(text, (item.id for item in block.items), first.day, first.chat)
    present = {item.id for item in marked}
    return tuple(item for item in block.items if item.id not in present)


def addition_for(existing: bytes, block: Block) -> bytes:
    """The bytes that complete a file so that it holds the block's items."""
    text = decode(existing)
    missing = _missing_from(text, block)
    if not missing:
        return b""

    encoding = encoding_of(existing)
    newline = "\r\n" if "\r\n".encode(encoding) in existing else "\n"

    def spelled(lines: str) -> bytes:
        # A legacy code page lacks most letters. Markdown reads character references as those letters.
        return lines.replace("\n", newline).encode(encoding, "xmlcharrefreplace")

    title = f"# {block.items[0].day}\n\n"
    whole = "\n".join(render_block(block)) + "\n"
    if spelled(title + whole).startswith(existing):
        return spelled(title + whole)[len(existing) :]
    if rest := _rest_after_torn_write(existing, spelled(whole), "\n".encode(encoding)):
        return rest
    if encoding.startswith("utf-16") and len(existing) % 2:
        other_half = "\n".encode(encoding)[1:]
        return other_half + addition_for(existing + other_half, block)
    lead = title if not text else "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    lead = closing_of_stub(text) + lead + _closing_of_open_block(text)
    return spelled(lead + "\n".join(render_block(replace(block, items=missing))) + "\n")


def _rest_after_torn_write(existing: bytes, planned: bytes, newline: bytes) -> bytes:
    """If the file ends with the start of what was planned, the remainder of it."""
    for start in range(max(len(existing) - len(planned) + 1, 0), len(existing)):
        at_line_start = start == 0 or existing.endswith(newline, 0, start)
        if at_line_start and planned.startswith(existing[start:]):
            return planned[len(existing) - start :]
    return b""


def _closing_of_open_block(text: str) -> str:
    """A code fence that the user left open would swallow the block."""
    fence = ""
    for line in text.split("\n"):
        run = line[: len(line) - len(line.lstrip(line[:1]))] if line[:3] in ("```", "~~~") else ""
        if fence and run.startswith(fence) and not line[len(run) :].strip():
            fence = ""
        elif run and not fence and "`" not in line[len(run) :]:
            fence = run
    return f"{fence}\n\n" if fence else ""


def _write_all_or_nothing(descriptor: int, data: bytes, path: Path) -> None:
    size = os.fstat(descriptor).st_size
    written = 0
    try:
        while written < len(data):
            written += os.write(descriptor, data[written:])
        os.fsync(descriptor)
    except OSError as error:
        # A full disk takes part of a write. Take that back, unless somebody has written after it.
        if os.fstat(descriptor).st_size == size + written:
            os.ftruncate(descriptor, size)
        raise OSError(error.errno, error.strerror, str(path)) from error


def read_lines(path: Path) -> list[str]:
    return lines_in(_read(path))


def lines_in(data: bytes) -> list[str]:
    return [_cleaned(line) for line in _raw_lines(data)[0]]


def amend(path: Path, change: Change) -> None:
    """Like `rewrite`, but it returns only once it has read the change back."""
    meant: list[str] = []

    def remembered(lines: list[str]) -> list[str]:
        meant[:] = change(lines)
        return list(meant)

    with writing(path):
        rewrite(path, remembered)
        found = read_lines(path)
    # A legacy code page spells most letters as references, and an editor may have added to the change.
    if list(map(unescape, found)) != list(map(unescape, meant)) and change(list(found)) != found:
        raise MemflushError(
            f"The change is not in {path}. Another program may have saved over it. Try again."
        )


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MemflushError(f"Cannot write {path}: {error.strerror or error}") from error


def draft_of(path: Path) -> Path:
    """A kill in the middle of a rewrite leaves it behind."""
    path = path.resolve()
    return path.with_name(f".{path.name}.memflush")


def rewrite(path: Path, change: Change) -> None:
    replace_bytes(path, lambda data: changed(data, change))


def replace_bytes(path: Path, change: Callable[[bytes], bytes]) -> None:
    """A missing file counts as empty. If an editor saves meanwhile, the change is made to what it saved."""
    path = path.resolve()  # replace the file, and not a link to it
    draft = draft_of(path)
    for _ in range(_ATTEMPTS):
        before = _read(path)
        after = change(before)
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
    raw[:1] = [line.removeprefix(mark) for line in raw[:1]]
    # A line that stays keeps its bytes. Those between the first change and the last are found by their text.
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    spellings: dict[str, deque[str]] = defaultdict(deque)
    for line, spelling in zip(old[head : len(old) - tail], raw[head:], strict=False):
        spellings[line].append(spelling)
    middle = [
        spellings[line].popleft()
        if spellings[line]
        else line.encode(encoding, "xmlcharrefreplace").decode(encoding) + newline
        for line in new[head : len(new) - tail]
    ]
    lines = [line or newline for line in [*raw[:head], *middle, *raw[len(raw) - tail :]]]
    ended = [line if line[-1] in "\r\n" else line + newline for line in lines[:-1]] + lines[-1:]
    return (mark + "".join(ended)).encode(encoding, _keeping_bad_bytes(encoding))


def _alike(ours: list[str], theirs: list[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other)
    return next(differing, min(len(ours), len(theirs)))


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
