"""Who said a message in the user's role, and in which chat."""

from collections.abc import Set

from memflush.audience import Sender, chat_of
from memflush.config.owners import is_listed
from memflush.message import OWNER_SPEAKER, Session
from memflush.text import clean, one_line, shorten
from memflush.transcripts.openclaw.host_text import Unwrapped
from memflush.transcripts.source import Json

_LOCAL_CHANNELS = (None, "webchat")
"""These reach the gateway with its own token."""
_RESERVED_NAMES = (OWNER_SPEAKER, "user", "assistant")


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
    parts = session_key.partition(":thread:")[0].split(":")
    channel, identifier = sender.channel, sender.id
    if len(parts) > 3 and {"direct", "dm", "group", "channel"}.intersection(parts[3:]):
        channel = channel or parts[2]
    if len(parts) > 3 and parts[-2] in ("direct", "dm"):
        identifier = identifier or parts[-1]
    is_owner = sender.is_owner
    if is_owner is None:
        is_owner = identifier is not None and is_listed(channel, identifier, owners)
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
