"""Who said a message in the user's role, in which chat, and which of its words are theirs."""

import re
from collections.abc import Set
from dataclasses import dataclass

import orjson

from memflush.audience import Sender, chat_of
from memflush.message import MEMORY_TAG, OWNER_SPEAKER, Session, Skip
from memflush.text import clean, one_line, shorten
from memflush.transcripts.source import Json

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

_LOCAL_CHANNELS = (None, "webchat")
"""These reach the gateway with its own token."""
_RESERVED_NAMES = (OWNER_SPEAKER, "user", "assistant")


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


def identify(metadata: Json, envelope: Unwrapped, session: Session, owners: Set[str]) -> tuple[str, str]:
    """The chat and the speaker. The host's metadata wins, because anyone can type an envelope."""
    transport = metadata.get("transport")
    transport = transport if isinstance(transport, dict) else {}
    channel = transport.get("channel")
    if "senderIsOwner" in metadata or metadata.get("senderId"):
        identifier = metadata.get("senderId")
        sender = Sender(
            channel and str(channel), identifier and str(identifier), metadata.get("senderIsOwner")
        )
        name, key = metadata.get("senderName"), session.key
        if not names_a_chat(key):
            key = session.groups.get(str(transport.get("conversationRef")), key)
    else:
        sender = _sender_on_older_host(envelope, session, owners)
        name = envelope.sender_name
        key = f"{envelope.channel or 'chat'}:group:{envelope.group}" if envelope.group else session.key
        if ":group:" in session.key or ":channel:" in session.key:
            key = session.key

    sender = resolve(sender, key, owners)
    chat = chat_of(key, sender, is_group=session.is_group)
    if sender.is_owner:
        return chat, OWNER_SPEAKER
    speaker = shorten(one_line(clean(str(name or sender.id or "someone"))), 40)
    return chat, f"{speaker} ({sender.id})" if speaker.casefold() in _RESERVED_NAMES else speaker


def resolve(sender: Sender, session_key: str, owners: Set[str]) -> Sender:
    """Fill in what the session key and the host's list of owners tell. An unknown sender is not the owner."""
    parts = session_key.split(":")
    channel, identifier = sender.channel, sender.id
    if len(parts) > 3 and {"direct", "dm", "group", "channel"}.intersection(parts[3:]):
        channel = channel or parts[2]
    if len(parts) > 3 and parts[-2] in ("direct", "dm"):
        identifier = identifier or parts[-1]
    is_owner = sender.is_owner
    if is_owner is None:
        is_owner = identifier is not None and (identifier in owners or f"{channel}:{identifier}" in owners)
    return Sender(channel, identifier, is_owner is True)


def names_a_chat(session_key: str) -> bool:
    """False for the main session, which direct chats and even groups can share."""
    return not {"direct", "dm", "group", "channel"}.isdisjoint(session_key.split(":")[2:-1])


def _sender_on_older_host(envelope: Unwrapped, session: Session, owners: Set[str]) -> Sender:
    shared = envelope.group or session.is_group or {"group", "channel"} & set(session.key.split(":"))
    if envelope.sender_id or shared:
        # With no list of owners, the one person in a direct chat that the owner replays is the owner.
        presumed = session.named_by_user and not owners and not shared
        return Sender(envelope.channel, envelope.sender_id, True if presumed else None)
    has_peer = {"direct", "dm"} & set(session.key.split(":"))
    is_local = bool(session.key) and not has_peer and envelope.channel in _LOCAL_CHANNELS
    return Sender(
        envelope.channel, None, True if is_local or (session.named_by_user and not has_peer) else None
    )
