"""Who is asking, and so which chat they are in and what they may see."""

from collections.abc import Sequence
from dataclasses import dataclass

from memflush.audience import PRIVATE, UNKNOWN, Sender, Viewer, chat_of, viewer_in
from memflush.config.settings import Settings
from memflush.doctor.status import MemoryStatus
from memflush.message import Session, is_excluded
from memflush.transcripts.openclaw.host_store import ChannelChat, HostStore
from memflush.transcripts.openclaw.speakers import names_a_chat, resolve


@dataclass(frozen=True)
class Caller:
    agent: str
    session_key: str
    sender: Sender
    session_id: str | None = None
    address: str | None = None
    """Of the chat on its channel, or "" if the host did not say. None unless it may be a merged group."""


@dataclass(frozen=True)
class Conversation:
    agent: str
    session_key: str
    session_id: str | None
    chat: str
    is_stored: bool
    """False for incognito sessions and excluded chats."""

    @property
    def viewer(self) -> Viewer:
        return viewer_in(self.chat, self.agent)

    @property
    def place(self) -> tuple[str, str]:
        """One chat's part of a session, which several can share."""
        return self.session_key, self.chat

    @property
    def is_private(self) -> bool:
        """Whether this is the owner, with nobody else listening."""
        return self.chat == PRIVATE


@dataclass(frozen=True)
class ChatStatus:
    on_record: bool
    pending_messages: int
    context_tokens: int
    overall: MemoryStatus | None
    """Only for the owner in private."""


def conversation_of(caller: Caller, settings: Settings) -> Conversation:
    sender = resolve(caller.sender, caller.session_key, settings.owners)
    if caller.address is None or names_a_chat(caller.session_key):
        chat = chat_of(caller.session_key, sender)
    else:
        host = HostStore.of(settings.state_dir, caller.agent)
        chat = _chat_at(caller.address, sender, host.chats() if host.path.exists() else [])
    excluded = is_excluded(Session("", caller.session_key), settings.excluded_chats, chat)
    return Conversation(caller.agent, caller.session_key, caller.session_id, chat, is_stored=not excluded)


def _chat_at(address: str, sender: Sender, known: Sequence[ChannelChat]) -> str:
    """In a session that groups share with direct chats, a chat is direct only if something shows it."""
    if _is_of(address, sender.id):
        return chat_of("", sender)
    matches = [
        chat
        for chat in known
        if chat.channel == sender.channel and (address == chat.address or _is_of(address, chat.peer))
    ]
    # As such a session changes hands, the host lists a chat under both kinds. The group then wins.
    if group_key := next((chat.group_key for chat in matches if chat.group_key), None):
        return chat_of(group_key, sender)
    return chat_of("", sender) if matches else UNKNOWN


def _is_of(address: str, peer: str | None) -> bool:
    """Channels put their own prefixes before an id, as in `telegram:group:-100`."""
    return bool(peer) and f":{address}".endswith(f":{peer}")
