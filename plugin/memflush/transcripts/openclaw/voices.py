"""Whose words a record in the user's role holds. What cannot be told is a report, which decides nothing."""

from collections.abc import Set
from dataclasses import replace

from memflush.message import OWNER_SPEAKER, Message, Role, Session, Skip
from memflush.redaction import redact
from memflush.transcripts.openclaw import host_text, speakers
from memflush.transcripts.source import Json

_AGENT = "another agent"
_UNKNOWN = "quoted text"


def of(body: Json, draft: Message, session: Session, owners: Set[str]) -> tuple[list[Message], Skip | None]:
    """A message for each voice, and why to skip the record if the host wrote all of it."""
    origin = _object(body, "provenance").get("kind")
    metadata = _object(body, "__openclaw")
    is_sender_stored = "senderIsOwner" in metadata or bool(metadata.get("senderId"))
    said: list[Message] = []
    skip = None
    # Whoever wrote one queued message could have typed the envelopes of those after it.
    strangers: set[tuple[str, str]] = set()
    for passage in host_text.passages(draft.text):
        words = passage.words
        text = redact(words.text)
        if reason := Skip.AUTOMATED if origin == "internal_system" else host_text.written_by_host(text):
            skip = reason
            strangers.add((draft.chat, _AGENT))
            continue
        chat, speaker = speakers.identify(metadata, words, session, owners)
        may_be_forged = passage.is_sender_doubtful or bool(strangers - {(chat, speaker)})
        message = replace(draft, role=Role.USER, text=text, chat=chat, speaker=speaker)
        if origin == "inter_session" or host_text.is_report(text):
            # A guest who types a report's first words stays in their own chat.
            is_typed = origin != "inter_session" and (is_sender_stored or words.sender_id or words.group)
            message = _report(message if is_typed else draft, text, _AGENT)
        elif passage.is_doubtful or (may_be_forged and not is_sender_stored):
            message = _report(message, text, _UNKNOWN)
        voices = [message, _report(message, redact(passage.attached), _UNKNOWN)]
        said += [voice for voice in voices if voice.text] or [message]
        if message.speaker != OWNER_SPEAKER or passage.attached:
            strangers.add((message.chat, _UNKNOWN if passage.attached else message.speaker))
    if said:
        return said, None
    return [_report(draft, text, "host")], skip


def as_one(said: list[Message]) -> Message:
    """The record as a single message: its sender's words if it has one sender, else a report."""
    if len(said) == 1:
        return said[0]
    spoken = [message for message in said if message.role is Role.USER]
    if len({(message.chat, message.speaker) for message in spoken}) == 1:
        return replace(spoken[0], text=_joined(spoken))
    return _report(replace(said[0], chat=answered_chat(said)), _joined(said), _UNKNOWN)


def answered_chat(said: list[Message]) -> str:
    """That of the last sender who is known for sure."""
    return ([message for message in said if message.role is Role.USER] or said)[-1].chat


def _report(message: Message, text: str, speaker: str) -> Message:
    return replace(message, role=Role.REPORT, text=text, speaker=speaker)


def _joined(messages: list[Message]) -> str:
    return "\n\n".join(message.text for message in messages if message.text)


def _object(body: Json, name: str) -> Json:
    value = body.get(name)
    return value if isinstance(value, dict) else {}
