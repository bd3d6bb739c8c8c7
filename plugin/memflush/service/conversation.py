"""Who is asking, and so which chat they are in and what they may see."""

from dataclasses import dataclass

from memflush.audience import PRIVATE, Sender, Viewer, chat_of, viewer_in
from memflush.config.settings import Settings
from memflush.operations.status import Status
from memflush.transcripts.source import Session
from memflush.transcripts.speakers import is_excluded, resolve


@dataclass(frozen=True)
class Caller:
    agent: str
    session_key: str
    sender: Sender


@dataclass(frozen=True)
class Conversation:
    agent: str
    session_key: str
    chat: str
    is_stored: bool
    """False for incognito sessions and excluded chats."""

    @property
    def viewer(self) -> Viewer:
        return viewer_in(self.chat, self.agent)

    @property
    def is_private(self) -> bool:
        """Whether this is the owner, with nobody else listening."""
        return self.chat == PRIVATE


@dataclass(frozen=True)
class ChatStatus:
    on_record: bool
    pending_messages: int
    context_tokens: int
    overall: Status | None
    """Only for the owner in private."""


def conversation_of(caller: Caller, settings: Settings) -> Conversation:
    chat = chat_of(caller.session_key, resolve(caller.sender, caller.session_key, settings.owners))
    excluded = is_excluded(Session("", caller.session_key), settings.excluded_chats, chat)
    return Conversation(caller.agent, caller.session_key, chat, is_stored=not excluded)
