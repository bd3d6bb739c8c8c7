"""The chat that a request comes from, and so what it may see and do."""

from dataclasses import dataclass

from memflush.audience import PRIVATE, Viewer, viewer_in
from memflush.doctor.status import MemoryStatus
from memflush.errors import InputError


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

    def require_owner(self) -> None:
        if not self.is_private:
            raise InputError("Only the owner can do that, in a private chat.")


@dataclass(frozen=True)
class ChatStatus:
    on_record: bool
    pending_messages: int
    context_tokens: int
    overall: MemoryStatus | None
    """Only for the owner in private."""
