"""Telling a person's words from what the host wraps around them, or says in their name."""

import re
from dataclasses import dataclass

import orjson

from memflush.message import MEMORY_TAG, Skip

_INJECTED = {
    f"<{MEMORY_TAG}>": f"</{MEMORY_TAG}>",
    "<relevant-memories>": "</relevant-memories>",
    "<hindsight_memories>": "</hindsight_memories>",
    "<active_memory_plugin>": "</active_memory_plugin>",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>": "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    "<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>": "<<<END_UNTRUSTED_CHILD_RESULT>>>",
    "<<<EXTERNAL_UNTRUSTED_CONTENT": "<<<END_EXTERNAL_UNTRUSTED_CONTENT",
    **{
        f"<!-- openclaw:dreaming:{phase}:start -->": f"<!-- openclaw:dreaming:{phase}:end -->"
        for phase in ("light", "rem", "deep")
    },
}
_CHANNELS = (
    "Telegram|WhatsApp|Discord|Slack|Signal|iMessage|WebChat|Matrix|Teams|Google Chat|Zalo|Feishu|LINE|IRC"
)
_ENVELOPE = re.compile(
    r"\[(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}\]\s*"
    rf"|\[(?P<channel>{_CHANNELS}) (?P<from>[^\]\n]{{0,200}}\d[^\]\n]{{0,40}})\]\s*"
)
_METADATA = re.compile(
    r"[^\n]{0,80}(?:\(untrusted[^\n]{0,40}|⟦openclaw:ctx⟧|Conversation info:|Sender:)"
    r"\s*```json\n(.*?)\n```\s*",
    re.DOTALL,
)
_SYSTEM_EVENTS = re.compile(r"(?:System(?: \(untrusted\))?: \[\d{4}-[^\n]*\n*)+")
_TRAILER = re.compile(r"\n\[message_id: [^\]\n]*\]\s*$")
_REPLY_TAG = re.compile(r"\[\[\s*(?:reply_to_current|reply_to:[^\]\n]{0,80}|audio_as_voice)\s*\]\]\s*")

_AUTOMATED = re.compile(
    r"Read HEARTBEAT\.md|Follow the heartbeat|\[OpenClaw (?:heartbeat|cron|exec|session event)|\[cron:"
    r"|A scheduled (?:reminder|cron job)|An async command you ran"
)
_HOST_PROMPT = re.compile(
    r"A new session was started via|Pre-compaction memory flush|\[Startup context|\[Subagent Context\]"
    r"|The conversation history before this point was compacted|\[Post-compaction context refresh\]"
    r"|You are running a boot check"
    r"|/(?:compact|flush|memflush|status|help|stop|context|usage)(?:@\w+)?(?:\s|$)"
    r"|/(?:new|reset)(?:@\w+)?$|/(?:model|think|verbose|reasoning|elevated)(?: \S+)?$"
)
_REPORT = re.compile(
    r"\[Inter-session message\]|\[Internal task completion|A (?:background|subagent) task \""
)
_SILENT_REPLY = re.compile(r"\W*(?:NO_REPLY|HEARTBEAT_OK|NO_FLUSH|ANNOUNCE_SKIP)\W*")


@dataclass(frozen=True)
class Unwrapped:
    text: str
    channel: str | None = None
    sender_id: str | None = None
    sender_name: str | None = None
    group: str | None = None


def without_injections(text: str) -> str:
    for opening, closing in _INJECTED.items():
        first, *rest = text.split(opening)
        # A mention of the tag with no closing one is just text.
        text = first + "".join(
            part.partition(closing)[2] if closing in part else opening + part for part in rest
        )
    return text.strip()


def unwrap_user_text(text: str) -> Unwrapped:
    """The user's own words, and what an older host's envelope says of the sender."""
    text = without_injections(text)
    facts: dict[str, str] = {}
    at = 0
    while wrapper := _SYSTEM_EVENTS.match(text, at) or _ENVELOPE.match(text, at) or _METADATA.match(text, at):
        if wrapper.re is _ENVELOPE and wrapper["channel"]:
            facts = _envelope_facts(wrapper["channel"], wrapper["from"]) | facts
        elif wrapper.re is _METADATA:
            facts = _metadata_facts(wrapper[1]) | facts
        at = wrapper.end()
    return Unwrapped(_TRAILER.sub("", text[at:]).strip(), **facts)


def unwrap_assistant_text(text: str) -> str:
    text = _REPLY_TAG.sub("", without_injections(text))
    return "" if _SILENT_REPLY.fullmatch(text) else text


def written_by_host(text: str) -> Skip | None:
    """Why a text in the user's role is not the user's, if it is not."""
    if _AUTOMATED.match(text):
        return Skip.AUTOMATED
    return Skip.HOST if _HOST_PROMPT.match(text) else None


def is_report(text: str) -> bool:
    return _REPORT.match(text) is not None


def _envelope_facts(channel: str, origin: str) -> dict[str, str]:
    facts = {"channel": channel.lower().replace(" ", "")}
    if found := re.search(r"(?:^| )id:(\S+)|^(\+\d{6,})", origin):
        identifier = found[1] or found[2]
        if identifier.startswith("-") or identifier.endswith("@g.us"):
            return facts | {"group": identifier}
        return facts | {"sender_id": identifier, "sender_name": origin[: found.start()].strip()}
    return facts


def _metadata_facts(block: str) -> dict[str, str]:
    try:
        metadata = orjson.loads(block)
    except orjson.JSONDecodeError:
        return {}
    if not isinstance(metadata, dict):
        return {}
    group = metadata.get("is_group_chat") and (metadata.get("conversation_label") or "unnamed")
    facts = {"sender_id": metadata.get("sender_id"), "sender_name": metadata.get("sender"), "group": group}
    return {name: str(value) for name, value in facts.items() if value}
