"""Telling a person's words from what the host wraps around them, or says in their name."""

import re
from dataclasses import dataclass, replace

import orjson

from memflush.message import MEMORY_TAG, Skip
from memflush.transcripts.openclaw import markup
from memflush.transcripts.openclaw.markup import Author

_INJECTED = {
    f"<{MEMORY_TAG}>": f"</{MEMORY_TAG}>",
    "<relevant-memories>": "</relevant-memories>",
    "<hindsight_memories>": "</hindsight_memories>",
    "<active_memory_plugin>": "</active_memory_plugin>",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>": "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    "<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>": "<<<END_UNTRUSTED_CHILD_RESULT>>>",
    **{
        f"<!-- openclaw:dreaming:{phase}:start -->": f"<!-- openclaw:dreaming:{phase}:end -->"
        for phase in ("light", "rem", "deep")
    },
}
_CHANNELS = (
    "Telegram|WhatsApp|Discord|Slack|Signal|iMessage|WebChat|Matrix|Teams|Google Chat|Zalo|Feishu|LINE|IRC"
)
_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,30}"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) "
_TIMESTAMP = re.compile(rf"\[(?:{_DAY})?{_TIME}\]\s*")
# A channel that a plugin adds is known by the sender's id and the time.
_ENVELOPE = re.compile(
    rf"\[(?P<channel>{_CHANNELS}|[A-Z]\w{{1,20}}(?= [^\]\n]{{0,200}}id:[^\]\n]{{1,100}} {_TIME}\]))"
    r" (?P<from>[^\]\n]{0,200}\d[^\]\n]{0,40})\]\s*"
)
_METADATA_LABEL = r"[^\n]{0,80}(?:\(untrusted[^\n]{0,40}|⟦openclaw:ctx⟧|Conversation info:|Sender:)"
_METADATA = re.compile(rf"(?P<label>{_METADATA_LABEL})\s{{0,8}}```json\n(?P<json>.*?)\n```\s*", re.DOTALL)
_MARKED_CONTEXT = r"[^\n]{1,200}⟦openclaw:ctx⟧\n(?:```json\n(?s:.*?)(?:\n```|\Z)|(?:[^\n]++\n?)*+)"
_MEDIA_NOTE = r"\[media attached(?: \d+/\d+)?: [^\n]{0,2000}?\](?=\s|\Z)"
_UNTRUSTED_HEADER = r"Untrusted context \(metadata, [^\n]{0,80}"
_NOTICE = re.compile(
    rf"(?:{_MEDIA_NOTE}|{_MARKED_CONTEXT}"
    r"|Note: The previous agent run was aborted[^\n\[]*|To send an image back, prefer [^\n]*"
    r"|Delivery: (?:to send a message, use|Final assistant text is not|No visible reply is)[^\n]*"
    r"|\[Bootstrap truncation warning\](?:\n[^\n]++)*+|\[User sent media without caption\]"
    r'|Current message:\n\[Replying to: "[^\n]*(?:\n#\S+:)?'
    rf"|(?:Context:|{_UNTRUSTED_HEADER})\n(?=<active_memory_plugin>))\s*"
)
_SYSTEM_EVENTS = re.compile(
    r"System(?: \(untrusted\))?: \[(?:\w{3} )?\d[^\n]*+(?:\n++System(?: \(untrusted\))?:[^\n]*+)*+"
)
_HISTORY = re.compile(r"\[(?:Chat messages since your last reply|Recent chat messages) - for context\]")
_CURRENT = "[Current message - respond to this]"
_QUEUE = re.compile(r"\[Queued messages while agent was busy\]")
_QUEUED = re.compile(r"\n---\nQueued #\d+(?: \(from [^\n]{0,200}\))?\n")
_SPACE = re.compile(r"\s*")

_QUOTE_START = re.compile(r"^\[(?:Replying to|Quoting|Reply chain) [^\n]{0,300}\]$", re.MULTILINE)
_QUOTE_END = re.compile(r"\[/(?:Replying|Quoting|Reply chain)\]")
_EXTERNAL = re.compile(
    r"<<<EXTERNAL_UNTRUSTED_CONTENT[^<>]{0,80}>>>(.*?)(?:<<<END_EXTERNAL_UNTRUSTED_CONTENT[^<>]{0,80}>>>|\Z)",
    re.DOTALL,
)
_FORWARDED = re.compile(r"^(?:[^\n]{1,80}: )?\[Forwarded (?:from|message)\b", re.MULTILINE)
_MEDIA_HEADING = re.compile(r"\[(?:Audio|Image|Video)(?: \d+/\d+)?\]\n|User text:\n")
_DESCRIPTION = re.compile(r"^(?:\[(?:Image|Video)(?: \d+/\d+)?\]\n)?Description:\n", re.MULTILINE)
_MEDIA_LABEL = re.compile(rf"^(?:{_MEDIA_HEADING.pattern}|Transcript:\n)", re.MULTILINE)
_HOST_LINES = re.compile(
    rf"^(?:(?:Context: ⟦openclaw:ctx⟧|{_UNTRUSTED_HEADER})$(?s:.*)|{_MARKED_CONTEXT}"
    rf"|(?:{_MEDIA_NOTE}|\[(?:message_id|from): [^\]\n]{{0,200}}\])$)",
    re.MULTILINE,
)
_REPLY_TAG = re.compile(r"\[\[\s*(?:reply_to_current|reply_to:[^\]\n]{0,80}|audio_as_voice)\s*\]\]\s*")

_AUTOMATED = re.compile(
    r"Read HEARTBEAT\.md|Follow the heartbeat|\[OpenClaw (?:heartbeat|cron|exec|session event)|\[cron:"
    r"|A scheduled (?:reminder|cron )|An async command (?:you ran|completion)"
)
_HOST_PROMPT = re.compile(
    r"A new session was started via|Pre-compaction memory flush|\[Startup context|\[Subagent Context\]"
    r"|The conversation history before this point was compacted|\[Post-compaction context refresh\]"
    r"|You are running a boot check|OpenClaw runtime context\b[^\n]{0,60}[:.](?:\s|$)|<<<BEGIN_OPENCLAW_"
    r"|\[OpenClaw (?:session|room event|interruption)|\[System\] |Continue the OpenClaw runtime event"
    r"|/(?:compact|flush|memflush|status|help|stop|context|usage)(?:@\w+)?(?:\s|$)"
    r"|/(?:new|reset)(?:@\w+)?$|/(?:model|think|verbose|reasoning|elevated)(?: \S+)?$"
)
_REPORT = re.compile(
    r"\[Inter-session message\]|\[Internal task completion|A (?:background|subagent) task \""
    r"|\[System Message\]|\[Queued announce messages|\[OpenClaw runtime event\]|\[Queue overflow\]"
    r"|(?:Task: [^\n]{0,300}\s{1,4})?SECURITY NOTICE: The following content"
    # Nothing marks where the context that these open ends.
    r"|\[Thread (?:history|starter) - for context\]|\[Queued user message "
)
_AFTER_EVENTS = re.compile(
    rf"\n(?={_AUTOMATED.pattern}|{_ENVELOPE.pattern}|\[{_DAY}{_TIME}\]|Conversation info\b"
    rf"|{_HISTORY.pattern}|{_QUEUE.pattern}|{_REPORT.pattern})"
)
_SILENT_REPLY = re.compile(r"\W*(?:NO_REPLY|HEARTBEAT_OK|NO_FLUSH|ANNOUNCE_SKIP)\W*")


@dataclass(frozen=True)
class Unwrapped:
    text: str
    channel: str | None = None
    sender_id: str | None = None
    sender_name: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Passage:
    """What one sender's message holds."""

    words: Unwrapped
    attached: str = ""
    """What came with the words and may be anybody's: a file, a forwarded message, an unknown block."""
    is_doubtful: bool = False
    """Whether the words themselves may be another's."""
    is_sender_doubtful: bool = False
    """Whether someone else could have typed the envelope."""


def without_injections(text: str) -> str:
    for opening, closing in _INJECTED.items():
        first, *rest = text.split(opening)
        # A mention of the tag with no closing one is just text.
        text = first + "".join(
            part.partition(closing)[2] if closing in part else opening + part for part in rest
        )
    return text.strip()


def unwrap_user_text(text: str) -> Unwrapped:
    """The user's own words, and what an older host's envelope says of the first sender."""
    found = passages(text)
    return replace(found[0].words, text="\n\n".join(filter(None, (each.words.text for each in found))))


def passages(text: str) -> list[Passage]:
    """One, or one for each of the messages that the host queued and stored together."""
    head = _Head(text)
    if head.facts or not _QUEUE.match(text, head.end):
        return [head.passage()]
    _, *queued = _QUEUED.split(text[head.end :])
    # A quoted message can hold what looks like the start of the next one.
    opened = min((n for n, each in enumerate(queued) if _QUOTE_START.search(each)), default=len(queued))
    closed = max((n for n, each in enumerate(queued) if _QUOTE_END.search(each)), default=0)
    found = [_Head(each).passage() for each in queued]
    return [
        replace(each, is_doubtful=True) if opened < n <= closed else each for n, each in enumerate(found)
    ] or [Passage(Unwrapped(text), is_doubtful=True)]


def unwrap_assistant_text(text: str) -> str:
    text = _REPLY_TAG.sub("", _EXTERNAL.sub("", without_injections(markup.without_reasoning(text)))).strip()
    return "" if _SILENT_REPLY.fullmatch(text) else text


def written_by_host(text: str) -> Skip | None:
    """Why a text in the user's role is not the user's, if it is not."""
    if _AUTOMATED.match(text):
        return Skip.AUTOMATED
    return Skip.HOST if _HOST_PROMPT.match(text) else None


def is_report(text: str) -> bool:
    return _REPORT.match(text) is not None


class _Head:
    """What stands before a user's words, read up to `end`."""

    def __init__(self, text: str) -> None:
        self.facts: dict[str, str] = {}
        self._text = text
        self._attached: list[str] = []
        self._is_doubtful = self._is_sender_doubtful = self._is_past_events = False
        self.end = _after_space(text, 0)
        while not self._is_doubtful and (end := self._wrapper() or self._context() or self._block()):
            self.end = _after_space(text, end)

    def passage(self) -> Passage:
        words, following = _own_words(self._text[self.end :])
        attached = "\n\n".join(filter(None, map(str.strip, [*self._attached, *following])))
        return Passage(Unwrapped(words, **self.facts), attached, self._is_doubtful, self._is_sender_doubtful)

    def _wrapper(self) -> int | None:
        text, at = self._text, self.end
        if found := _TIMESTAMP.match(text, at):
            return found.end()
        if found := _ENVELOPE.match(text, at):
            self._learn(_envelope_facts(found["channel"], found["from"]))
        elif found := _METADATA.match(text, at):
            if "Conversation info" in found["label"] or "Sender" in found["label"]:
                self._learn(_metadata_facts(found["json"]))
        else:
            found = _NOTICE.match(text, at)
        return found.end() if found else None

    def _learn(self, facts: dict[str, str]) -> None:
        """Only the first wrapper names the sender, who could have typed any later one."""
        if not self.facts:
            self.facts = facts
        elif "channel" in facts:
            self.facts.setdefault("channel", facts["channel"])

    def _context(self) -> int | None:
        """Other people's messages and the host's events, which can hold anything, even wrappers."""
        text, at = self._text, self.end
        if _HISTORY.match(text, at):
            last = text.rfind(_CURRENT, at)
            self._is_doubtful = last < 0
            self._is_sender_doubtful |= text.find(_CURRENT, at) != last
            return None if last < 0 else last + len(_CURRENT)
        if not (events := _SYSTEM_EVENTS.match(text, at)):
            return None
        # An older host marks only the first line of an event.
        following = None if self._is_past_events or self.facts else _AFTER_EVENTS.search(text, events.end())
        self._is_past_events = True
        if following:
            return following.end()
        self._is_doubtful = text[events.end() : events.end() + 2].strip() != ""
        return None if self._is_doubtful else events.end()

    def _block(self) -> int | None:
        text, at = self._text, self.end
        for opening, closing in _INJECTED.items():
            if text.startswith(opening, at) and (end := text.find(closing, at)) >= 0:
                return end + len(closing)
        if not (element := markup.element_at(text, at)):
            return None
        author = markup.author_of(element, text)
        following = _after_space(text, element.end)
        if author is Author.USER and (self.facts or not _ENVELOPE.match(text, following)):
            return None
        if author is not Author.PLUGIN:
            self._attached.append(text[at : element.end])
        return element.end


def _own_words(body: str) -> tuple[str, list[str]]:
    """The sender's words, and what was attached to them. What the host quotes as context is neither."""
    if quote := _QUOTE_START.search(body):
        end = max((found.end() for found in _QUOTE_END.finditer(body, quote.end())), default=len(body))
        body = body[: quote.start()] + body[end:]
    body = _HOST_LINES.sub("", without_injections(body)).strip()
    attached: list[str] = []
    end = len(body)
    while (element := markup.element_before(body, end)) and (
        author := markup.author_of(element, body)
    ) is not Author.USER:
        if author is Author.UNKNOWN:
            attached.append(body[element.start : end])
        end = element.start
        while end and body[end - 1].isspace():
            end -= 1
    attached.reverse()
    body = body[:end]
    attached += _EXTERNAL.findall(body)
    body = _EXTERNAL.sub("", body)
    has_media = _MEDIA_HEADING.match(body)
    for foreign in (_FORWARDED, _DESCRIPTION) if has_media else (_FORWARDED,):
        if found := foreign.search(body):
            attached.append(body[found.start() :])
            body = body[: found.start()]
    return (_MEDIA_LABEL.sub("", body) if has_media else body).strip(), attached


def _after_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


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
    sender = metadata.get("sender")
    if not isinstance(sender, dict):
        sender = {"id": metadata.get("sender_id"), "name": sender}
    facts = {"sender_id": sender.get("id"), "sender_name": sender.get("name"), "group": group}
    return {name: str(value) for name, value in facts.items() if value}
