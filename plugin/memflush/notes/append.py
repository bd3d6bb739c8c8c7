"""Adding a block to a daily note: once, after the bytes that are there, in the file's own spelling."""

import os
from dataclasses import replace
from pathlib import Path

from memflush.notes.format import Block, items_marked, render_block
from memflush.text import decode, encoding_of

_ATTEMPTS = 5


def append_block(path: Path, block: Block) -> None:
    """Returns once the items are on disk. Repeated after a crash, it adds only those that are missing."""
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


def addition_for(existing: bytes, block: Block) -> bytes:
    """The bytes that complete a file so that it holds the block's items."""
    text = decode(existing)
    first = block.items[0]
    marked = items_marked(text, (item.id for item in block.items), first.day, first.chat)
    present = {item.id for item in marked}
    missing = tuple(item for item in block.items if item.id not in present)
    if not missing:
        return b""

    encoding = encoding_of(existing)
    newline = "\r\n" if "\r\n".encode(encoding) in existing else "\n"

    def spelled(lines: str) -> bytes:
        # A legacy code page lacks most letters. Markdown reads character references as those letters.
        return lines.replace("\n", newline).encode(encoding, "xmlcharrefreplace")

    title = f"# {first.day}\n\n"
    whole = "\n".join(render_block(block)) + "\n"
    if spelled(title + whole).startswith(existing):
        return spelled(title + whole)[len(existing) :]
    if rest := _rest_after_torn_write(existing, spelled(whole), "\n".encode(encoding)):
        return rest
    if encoding.startswith("utf-16") and len(existing) % 2:
        other_half = "\n".encode(encoding)[1:]
        return other_half + addition_for(existing + other_half, block)
    lead = title if not text else "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return spelled(
        lead + _closing_of_open_block(text) + "\n".join(render_block(replace(block, items=missing))) + "\n"
    )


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
