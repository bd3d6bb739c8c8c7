"""Edits JSON5 text in place. Every comment stays, and so does the layout of all that is not edited.

The text must be valid already: this finds where values are, and does not check them.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import json5

from memflush.config.tree import Key

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n\u2028\u2029]*|/\*.*?\*/)
      | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*'
      | [{}\[\]:,]
      | [^\s\ufeff{}\[\]:,/]+""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class _Node:
    """A value, and where it is in the text."""

    start: int
    end: int
    members: list["_Member"] = field(default_factory=list)


@dataclass
class _Member:
    """An entry of an object, or an element of a list, which is named by its index."""

    name: str
    start: int
    value: _Node
    comma: int | None


def put(text: str, key: Key, value: Any) -> str:
    """Set a value, and make the objects on the way to it. The index after a list's last appends."""
    node, missing = _descend(text, key)
    for name in reversed(missing[1:]):
        value = {name: value}
    if missing and text[node.start] in "{[":
        return _append(text, node, missing[0], value)
    written = _write(text, {missing[0]: value} if missing else value, _indent_at(text, node.start))
    return text[: node.start] + _comments(text, node.start, node.end) + written + text[node.end :]


def drop(text: str, key: Key) -> str:
    """Remove a value, if it is there."""
    parent, missing = _descend(text, key[:-1])
    member = None if missing else _member(parent, key[-1])
    if member is None:
        return text
    shorter = _remove(text, parent, member)
    # An object may name a key twice, and the earlier value must not come to light.
    return drop(shorter, key) if text[parent.start] == "{" else shorter


def _descend(text: str, key: Key) -> tuple[_Node, Key]:
    """The deepest value on the way to a key, and the rest of the way."""
    tokens = [token for token in _TOKEN.finditer(text) if not token["comment"]]
    node = _parse(tokens[::-1])
    for depth, name in enumerate(key):
        member = _member(node, name)
        if member is None:
            return node, key[depth:]
        node = member.value
    return node, ()


def _member(node: _Node, name: str) -> _Member | None:
    return next((member for member in reversed(node.members) if member.name == name), None)


def _parse(stack: list[re.Match[str]]) -> _Node:
    first = stack.pop()
    if first[0] not in ("{", "["):
        return _Node(*first.span())
    members: list[_Member] = []
    while stack[-1][0] not in ("}", "]"):
        start, name = stack[-1].start(), str(len(members))
        if first[0] == "{":
            name, _colon = _name(stack.pop()[0]), stack.pop()
        value = _parse(stack)
        members.append(_Member(name, start, value, stack.pop().start() if stack[-1][0] == "," else None))
    return _Node(first.start(), stack.pop().end(), members)


def _name(token: str) -> str:
    if "\\" in token:
        return str(next(iter(json5.loads(f"{{{token}: 0}}"))))
    return token[1:-1] if token[0] in "\"'" else token


def _append(text: str, node: _Node, name: str, value: Any) -> str:
    label = f"{_label(text, name)}: " if text[node.start] == "{" else ""
    last = node.members[-1] if node.members else None
    if last and "\n" not in text[node.start : node.end]:
        end = last.value.end
        return f"{text[:end]}, {label}{_write(text, value, indent=None)}{text[end:]}"

    outer = _indent_at(text, node.start)
    indent = _indent_at(text, last.start) if last else outer + _step(text)
    head = text[: node.end - 1].rstrip()
    gap = text[len(head) : node.end - 1]
    if not last and "\n" not in gap:
        gap = _newline(text) + outer
    if last and last.comma is None:
        head = f"{head[: last.value.end]},{head[last.value.end :]}"
    comma = "," if last and last.comma is not None else ""
    added = f"{_newline(text)}{indent}{label}{_write(text, value, indent)}{comma}"
    return head + added + gap + text[node.end - 1 :]


def _remove(text: str, parent: _Node, member: _Member) -> str:
    end = member.value.end if member.comma is None else member.comma + 1
    before, after = text[: member.start], text[end:]
    inside = text[parent.start + 1 : member.start] + text[end : parent.end - 1]
    if comments := _comments(text, member.start, end):
        before += comments
    elif not inside.strip():
        return text[: parent.start + 1] + text[parent.end - 1 :]
    leads = _starts_line(before) or before.endswith(("{", "["))
    if leads and not after.lstrip(" \t").startswith(("\r", "\n")):
        after = after.lstrip(" \t")
    else:
        before = before.rstrip(" \t").removesuffix("\n").removesuffix("\r")
    # Plain JSON must stay plain JSON, which has no comma after the last member.
    if member.comma is None and len(parent.members) > 1 and (comma := parent.members[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    return before + after


def _comments(text: str, start: int, end: int) -> str:
    """The comments within a stretch that is going away, to be left in its place."""
    line_end = _newline(text) + _indent_at(text, start)
    return "".join(token[0] + line_end for token in _TOKEN.finditer(text, start, end) if token["comment"])


def _write(text: str, value: Any, indent: str | None) -> str:
    """A value in the style of the text: on one line, or on several that start with `indent`."""
    if not isinstance(value, dict) or not value:
        return json.dumps(value, ensure_ascii=False)
    if indent is None:
        return "{ " + ", ".join(_entries(text, value, None)) + " }"
    inner, newline = indent + _step(text), _newline(text)
    body = ",".join(newline + inner + entry for entry in _entries(text, value, inner))
    return "{" + body + newline + indent + "}"


def _entries(text: str, value: dict[str, Any], indent: str | None) -> Iterator[str]:
    return (f"{_label(text, name)}: {_write(text, item, indent)}" for name, item in value.items())


def _label(text: str, name: str) -> str:
    """A key, bare if the text's first key is."""
    tokens = (token[0] for token in _TOKEN.finditer(text) if not token["comment"] and token[0] != "{")
    is_bare = next(tokens, "").isidentifier() and name.isidentifier() and name.isascii()
    return name if is_bare else json.dumps(name, ensure_ascii=False)


def _starts_line(before: str) -> bool:
    return before.rstrip(" \t").endswith("\n")


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    first_indent = re.search(r"^[ \t]+(?=[\"'\w$])", text, re.MULTILINE)
    return first_indent[0] if first_indent else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
