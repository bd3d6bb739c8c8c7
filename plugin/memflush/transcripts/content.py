"""The parts of a message's content: what was said, which tools were called, and what it weighs."""

import re

from memflush.redaction import redact
from memflush.text import clean, one_line, shorten
from memflush.tokens import count_tokens
from memflush.transcripts.source import Json

TOOL_OUTPUT_KEPT = 4_000
"""Characters of a tool's output that go into the journal: its start and its end."""

_CALL_KEPT = 300
_COUNTED = 200_000
_TELLING_ARGUMENTS = ("command", "path", "file_path", "url", "query", "pattern", "id", "name", "action")
_READS_MEMORY = re.compile(r"memflush_|memory_(?:search|get)|(?:^|[\s/])(?:memory/\S+|MEMORY|DREAMS)\.md")


def blocks_of(message: Json) -> list[Json]:
    content = message.get("content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def text_of(blocks: list[Json]) -> str:
    texts = (block.get("text") for block in blocks if block.get("type") == "text")
    return clean("\n".join(text for text in texts if isinstance(text, str))).strip()


def calls_of(blocks: list[Json]) -> dict[str, str]:
    """Each tool call as one line with no secrets, by the call's id."""
    calls = (block for block in blocks if block.get("type") in ("toolCall", "tool_use"))
    return {clean(str(call.get("id", number))): _call_line(call) for number, call in enumerate(calls)}


def reads_memory(call: str) -> bool:
    return _READS_MEMORY.search(call) is not None


def tool_output(text: str) -> str:
    # A generous cut first bounds the work; the final one comes last, so that it cannot halve a secret.
    return _ends(redact(_ends(text, 8 * TOOL_OUTPUT_KEPT)), TOOL_OUTPUT_KEPT)


def weigh(text: str) -> int:
    """Tokens, scaled up from a sample if the text is very long."""
    return count_tokens(text[:_COUNTED]) * max(len(text), _COUNTED) // _COUNTED


def arguments_of(block: Json) -> dict[str, str]:
    arguments = block.get("arguments", block.get("input"))
    if not isinstance(arguments, dict):
        return {}
    return {name: str(value) for name, value in arguments.items() if isinstance(value, str | int | float)}


def _call_line(call: Json) -> str:
    arguments = arguments_of(call)
    telling = next((arguments[name] for name in _TELLING_ARGUMENTS if name in arguments), None)
    detail = telling or " ".join(f"{name}={value[:_CALL_KEPT]}" for name, value in arguments.items())
    line = clean(f"{call.get('name', 'tool')} {detail[: 8 * _CALL_KEPT]}")
    return shorten(one_line(redact(line)), _CALL_KEPT)


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}\n…\n{text[-length // 2 :]}"
