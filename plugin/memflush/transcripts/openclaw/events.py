"""From the host's records, in any of its layouts, to messages and boundaries."""

import re
from collections.abc import Set
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memflush.audience import Sender, chat_of
from memflush.message import MEMORY_TAG, Boundary, BoundaryKind, Entry, Message, Role, Session, Skip, Usage
from memflush.redaction import redact
from memflush.text import clean, fingerprint, one_line, shorten
from memflush.tokens import count_tokens
from memflush.transcripts.openclaw import host_text, voices
from memflush.transcripts.source import Json

TOOL_OUTPUT_KEPT = 4_000
"""Characters of a tool's output that go into the journal: its start and its end."""

_CALL_KEPT = 300
_COUNTED = 200_000
_TELLING_ARGUMENTS = ("command", "path", "file_path", "url", "query", "pattern", "id", "name", "action")
_READS_MEMORY = re.compile(r"memflush_|memory_(?:search|get)|(?:^|[\s/])(?:memory/\S+|MEMORY|DREAMS)\.md")

_HOST_MODELS = ("gateway-injected", "delivery-mirror")
_CODEX_COMPACTION = ("custom", "openclaw.context-compaction")
_USAGE_PARTS = ("input", "output", "cacheRead", "cacheWrite")
_LATEST_SECOND = 32e9  # a number above this counts milliseconds


@dataclass(frozen=True)
class Turn:
    """What a record inherits from those before it. A reply belongs to the chat that asked."""

    chat: str | None = None
    skip: str | None = None
    at: float = 0
    last_id: str | None = None
    memory_reads: tuple[str, ...] = ()
    """The ids of open tool calls that read memory, whose results must not be remembered again."""


@dataclass(frozen=True)
class Interpreter:
    session: Session
    source: str
    owners: Set[str]
    now: datetime
    """Stands in for the time in a transcript that has none."""

    def read(self, record: Json, line: int, size: int, turn: Turn) -> tuple[list[Entry | Boundary], Turn]:
        kind, body = record.get("type"), record.get("message")
        body = body if isinstance(body, dict) else {}
        stamp = _seconds(record.get("timestamp")) or _seconds(body.get("timestamp"))
        host_id = clean(str(record.get("id") or ""))
        rewinds = bool(turn.last_id and record.get("parentId")) and record["parentId"] != turn.last_id
        turn = replace(
            turn, at=stamp or turn.at, last_id=None if kind == "session" else host_id or turn.last_id
        )
        at = datetime.fromtimestamp(turn.at, UTC) if turn.at else self.now
        # The session is left out where the time is known, so that a fork's copy is the same message.
        identity = (host_id, stamp) if stamp else (host_id or line, self.session.id)

        if (body.get("role"), body.get("customType")) == _CODEX_COMPACTION:
            kind = "compaction"
        if kind in ("compaction", "reset"):
            return [
                _boundary(record, BoundaryKind(kind), fingerprint(self.session.id, kind, *identity), at)
            ], turn
        if kind != "message":
            return [], turn
        if not body:
            raise ValueError("is a message record without a message")

        blocks = _blocks_of(body)
        text = _text_of(blocks)
        role = body.get("role")
        if role == "bashExecution":
            text = clean(f"$ {body.get('command', '')}\n{body.get('output', '')}")
        draft = Message(
            # The host shortens old tool results in place, so their text cannot identify them.
            key=fingerprint(*identity, role, body.get("toolCallId") or text),
            role=Role.TOOL,
            text=text,
            at=at,
            session=self.session.id,
            agent=self.session.agent,
            chat=turn.chat or self._chat_before_anyone_spoke(),
            source=self.source,
            line=line,
        )
        parts: list[Message] = []
        if role == "user":
            parts, skip, turn = self._user(body, replace(draft, rewinds=rewinds), turn)
            message = voices.as_one(parts)
        elif role == "assistant":
            message, skip, turn = _assistant(body, blocks, draft, turn)
        else:
            message, skip = _tool(body, draft, turn)

        skip = self._session_skip() or skip or (Skip(turn.skip) if turn.skip else None)
        if not (skip or message.text or message.calls):
            skip = Skip.EMPTY
        usage = _usage(body) if role == "assistant" else 0
        arguments = (value for block in blocks for value in _arguments_of(block).values())
        tokens = 0 if usage else _weigh(clean(" ".join([text, *arguments])))
        paid = _paid(body.get("usage")) if role == "assistant" else None
        whole = Entry(message, host_id, size, tokens, usage, skip, paid=paid)
        return _apart(whole, parts) if len(parts) > 1 and not skip else [whole], turn

    def _user(self, body: Json, draft: Message, turn: Turn) -> tuple[list[Message], Skip | None, Turn]:
        said, skip = voices.of(body, draft, self.session, self.owners)
        if skip:
            return said, skip, replace(turn, skip=skip)
        return said, None, replace(turn, chat=voices.answered_chat(said), skip=None)

    def _chat_before_anyone_spoke(self) -> str:
        sender = Sender(is_owner=self.session.named_by_user)
        return chat_of(self.session.key, sender, is_group=self.session.is_group)

    def _session_skip(self) -> Skip | None:
        if self.session.is_subagent:
            return Skip.SUBAGENT
        return Skip.AUTOMATED if {"cron", "heartbeat"} & set(self.session.key.split(":")[2:]) else None


def _apart(whole: Entry, parts: list[Message]) -> list[Entry | Boundary]:
    """No part has the record's key, so a receipt for that key always speaks of the whole record."""
    entries: list[Entry | Boundary] = []
    for number, part in enumerate(part for part in parts if part.text):
        message = replace(part, key=fingerprint(whole.message.key, number))
        later = Entry(replace(message, rewinds=False), "", 0, 0)
        entries.append(replace(later if number else replace(whole, message=message), part_of=whole))
    return entries


def _assistant(
    body: Json, blocks: list[Json], draft: Message, turn: Turn
) -> tuple[Message, Skip | None, Turn]:
    calls = _calls_of(blocks)
    memory_reads = tuple(call_id for call_id, call in calls.items() if _reads_memory(call))
    text = redact(host_text.unwrap_assistant_text(draft.text))
    message = replace(draft, role=Role.ASSISTANT, speaker="assistant", text=text, calls=tuple(calls.values()))
    metadata = body.get("__openclaw")
    if isinstance(metadata, dict) and str(metadata.get("runId")).startswith("announce:"):
        # The host does not store a subagent's report, only the reply that passes it on.
        message = replace(message, role=Role.REPORT, speaker="another agent")
    skip = Skip.HOST if body.get("model") in _HOST_MODELS else None
    return message, skip, replace(turn, memory_reads=memory_reads) if calls else turn


def _tool(body: Json, draft: Message, turn: Turn) -> tuple[Message, Skip | None]:
    tool = one_line(clean(str(body.get("toolName") or "shell")))[:40]
    message = replace(
        draft,
        speaker=f"tool {tool}",
        text=_tool_output(draft.text),
        is_error=bool(body.get("isError") or body.get("exitCode")),
    )
    if body.get("role") not in ("toolResult", "tool", "bashExecution"):
        return message, Skip.HOST  # summaries and the messages of other plugins
    recalled = body.get("toolCallId") in turn.memory_reads or _reads_memory(tool)
    if recalled or f"<{MEMORY_TAG}>" in draft.text:
        return replace(message, text=""), Skip.RECALLED
    return message, None


def _boundary(record: Json, kind: BoundaryKind, key: str, at: datetime) -> Boundary:
    summary = record.get("summary")
    tokens = _count(record.get("tokensAfter")) or (_weigh(clean(summary)) if isinstance(summary, str) else 0)
    first_kept = record.get("firstKeptEntryId")
    return Boundary(key, kind, at, clean(str(first_kept)) if first_kept else None, tokens)


def _blocks_of(message: Json) -> list[Json]:
    content = message.get("content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _text_of(blocks: list[Json]) -> str:
    texts = (block.get("text") for block in blocks if block.get("type") == "text")
    return clean("\n".join(text for text in texts if isinstance(text, str))).strip()


def _calls_of(blocks: list[Json]) -> dict[str, str]:
    """Each tool call as one line with no secrets, by the call's id."""
    calls = (block for block in blocks if block.get("type") in ("toolCall", "tool_use"))
    return {clean(str(call.get("id", number))): _call_line(call) for number, call in enumerate(calls)}


def _reads_memory(call: str) -> bool:
    return _READS_MEMORY.search(call) is not None


def _tool_output(text: str) -> str:
    # A generous cut first bounds the work; the final one comes last, so that it cannot halve a secret.
    return _ends(redact(_ends(text, 8 * TOOL_OUTPUT_KEPT)), TOOL_OUTPUT_KEPT)


def _weigh(text: str) -> int:
    """Tokens, scaled up from a sample if the text is very long."""
    return count_tokens(text[:_COUNTED]) * max(len(text), _COUNTED) // _COUNTED


def _arguments_of(block: Json) -> dict[str, str]:
    arguments = block.get("arguments", block.get("input"))
    if not isinstance(arguments, dict):
        return {}
    return {name: str(value) for name, value in arguments.items() if isinstance(value, str | int | float)}


def _call_line(call: Json) -> str:
    arguments = _arguments_of(call)
    telling = next((arguments[name] for name in _TELLING_ARGUMENTS if name in arguments), None)
    detail = telling or " ".join(f"{name}={value[:_CALL_KEPT]}" for name, value in arguments.items())
    line = clean(f"{call.get('name', 'tool')} {detail[: 8 * _CALL_KEPT]}")
    return shorten(one_line(redact(line)), _CALL_KEPT)


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}\n…\n{text[-length // 2 :]}"


def _usage(body: Json) -> int:
    usage = body.get("usage")
    if not isinstance(usage, dict) or body.get("stopReason") in ("error", "aborted"):
        return 0
    return _count(usage.get("totalTokens")) or sum(_count(usage.get(part)) for part in _USAGE_PARTS)


def _paid(usage: object) -> Usage | None:
    """The host fills in a cost of 0 where it knows no price."""
    if not isinstance(usage, dict):
        return None
    total = sum(_count(usage.get(part)) for part in _USAGE_PARTS) or _count(usage.get("totalTokens"))
    written = _count(usage.get("output"))
    match usage.get("cost"):
        case {"total": int(usd) | float(usd)} if 0 < usd < 1e6:
            return Usage(1, total - written, written, priced_calls=1, usd=usd)
        case {"total": 0, "totalOrigin": "provider-billed"}:
            return Usage(1, total - written, written, priced_calls=1)
    return Usage(1, total - written, written) if total else None


def _count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 1e10 else 0


def _seconds(stamp: object) -> float:
    """A time as the host writes it, in seconds since 1970; 0 if it is none."""
    if isinstance(stamp, str):
        try:
            moment = datetime.fromisoformat(stamp)
        except ValueError:
            return 0
        stamp = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not isinstance(stamp, int | float) or not 0 < stamp < 1000 * _LATEST_SECOND:
        return 0
    return round(float(stamp / 1000 if stamp > _LATEST_SECOND else stamp), 3)
