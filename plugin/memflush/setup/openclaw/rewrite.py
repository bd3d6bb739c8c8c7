"""Carries edits of the whole config out in the files that make it up."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memflush.config.files import ConfigFiles, Part, parse
from memflush.config.tree import Key, list_at
from memflush.setup.openclaw import json5_text
from memflush.setup.openclaw.draft import Edit
from memflush.text import encoding_of


def rewritten(files: ConfigFiles, contents: dict[Path, bytes], edits: list[Edit]) -> dict[Path, bytes]:
    """The new contents of each file that the edits touch."""
    changed: dict[Path, bytes] = {}
    for edit in edits:
        for part in _parts_for(edit, files):
            local = Edit(edit.action, part.local(edit.key), edit.value)
            changed[part.path] = _edited(changed.get(part.path, contents[part.path]), part.path, [local])
    return {path: data for path, data in changed.items() if data != contents[path]}


def with_values_of(theirs: bytes, ours: bytes, path: Path) -> bytes:
    """Our text, comments and all, edited until it means what their text means."""
    old, new = (parse(_decode(data).removeprefix("\ufeff"), path) for data in (ours, theirs))
    return _edited(ours, path, list(_differences(old, new, ())))


def _parts_for(edit: Edit, files: ConfigFiles) -> list[Part]:
    if edit.action in ("put", "add"):
        return [files.owner(edit.key)]
    # A value that is removed from one file only would show through from the next.
    holders = [part for part in files.parts if part.holds(edit.key)]
    if edit.action == "drop":
        return [part for part in holders if part.local(edit.key)]
    return holders or [files.owner(edit.key)]


def _edited(data: bytes, path: Path, edits: list[Edit]) -> bytes:
    text = _decode(data)
    for edit in edits:
        if edit.action == "put":
            text = json5_text.put(text, edit.key, edit.value)
        elif edit.action == "drop":
            text = json5_text.drop(text, edit.key)
        else:
            text = _edited_list(text, edit, list_at(parse(text.removeprefix("\ufeff"), path), edit.key))
    return text.encode(encoding_of(data), "surrogateescape")


def _edited_list(text: str, edit: Edit, items: list[Any]) -> str:
    if edit.action == "add":
        return json5_text.put(text, (*edit.key, str(len(items))), edit.value)
    for index in reversed(range(len(items))):
        if items[index] == edit.value:
            text = json5_text.drop(text, (*edit.key, str(index)))
    return text


def _decode(data: bytes) -> str:
    """Without cleaning, so that encoding gives the same bytes back."""
    return data.decode(encoding_of(data), "surrogateescape")


def _differences(old: Any, new: Any, at: Key) -> Iterator[Edit]:
    if isinstance(old, dict) and isinstance(new, dict):
        yield from (Edit("drop", (*at, name)) for name in old if name not in new)
        for name, value in new.items():
            yield from _differences(old.get(name, ...), value, (*at, name))
    elif old != new:
        yield Edit("put", at, new)
