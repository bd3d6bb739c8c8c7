"""Puts a flush request together. The instructions themselves are in prompt.md."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache
from pathlib import Path

from memflush.config.settings import FlushSettings
from memflush.flush.digest import digest
from memflush.message import Message
from memflush.models.chat import Request
from memflush.notes.format import with_project
from memflush.notes.item import Item
from memflush.resources import schema
from memflush.text import shorten

MAX_REPLY_TOKENS = 8_192
_KNOWN_LENGTH = 200
_OUR_TAG = re.compile(r"<(?=\s*/?\s*(?:known|projects|earlier|conversation|guidance|new)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Material:
    """All that one extraction may rest on."""

    messages: Sequence[Message]
    earlier: Sequence[Message] = ()
    known: Sequence[Item] = ()
    projects: Sequence[str] = ()


def build_request(material: Material, settings: FlushSettings, zone: tzinfo) -> Request:
    system = [_instructions()]
    if guidance := "\n\n".join(filter(None, [settings.system_prompt, settings.prompt])):
        system += [
            "The user's guidance follows. It steers what you keep; the reply format stays as above, "
            "and you write no file yourself.",
            section("guidance", guidance),
        ]
    known = "\n".join(map(listed, material.known))
    sections = [
        section("projects", "\n".join(material.projects)),
        section("known", known),
        section("earlier", digest(material.earlier, zone)),
        section("conversation", digest(material.messages, zone)),
    ]
    return Request(
        system="\n\n".join(system),
        prompt="\n\n".join(filter(None, sections)),
        schema_name="flush",
        schema=schema("flush"),
        max_tokens=MAX_REPLY_TOKENS,
        timeout=settings.timeout_seconds,
        agent=material.messages[0].agent,
    )


def listed(item: Item) -> str:
    """As every request lists an earlier item."""
    line = f"{item.id} {item.kind}: {shorten(with_project(item.text, ''), _KNOWN_LENGTH)}"
    return f"{line}\n  project: {item.project}" if item.project else line


def section(tag: str, text: str) -> str:
    return f"<{tag}>\n{_OUR_TAG.sub('‹', text)}\n</{tag}>" if text else ""


@cache
def _instructions() -> str:
    return Path(__file__).with_suffix(".md").read_text(encoding="utf-8").strip()
