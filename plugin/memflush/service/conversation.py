"""The chat that a request comes from, and so what it may see and do."""

from dataclasses import dataclass

from memflush.audience import PRIVATE, Viewer, viewer_in
from memflush.config.owners import command_to_list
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
    chat_as_guest: str | None = None
    """For the owner in private: where their words go if the host stores them as a guest's."""
    unlisted_sender: str | None = None
    """The sender of a direct chat, as `channel:id`, while the host has no owner at all."""
    is_own_turn: bool = False
    """For a tool: whether a person began this turn, and no heartbeat, job or other agent."""

    @property
    def viewer(self) -> Viewer:
        return viewer_in(self.chat, self.agent, self.session_key)

    @property
    def place(self) -> tuple[str, str]:
        """One chat's part of a session, which several can share."""
        return self.session_key, self.chat

    @property
    def is_private(self) -> bool:
        """Whether this is the owner, with nobody else listening."""
        return self.chat == PRIVATE

    @property
    def owner_advice(self) -> str | None:
        return self.unlisted_sender and (
            "OpenClaw has no owner, so memflush takes you for a guest: this chat has a memory of its own, "
            "and sees no other notes. If this agent is yours, run this where the gateway runs:\n"
            f"`{command_to_list(self.unlisted_sender)}`"
        )

    def require_owner(self) -> None:
        if not self.is_private:
            refusal = "Only the owner can do that, in a private chat."
            raise InputError("\n".join(filter(None, [refusal, self.owner_advice])))

    def require_owners_turn(self) -> None:
        self.require_owner()
        if not self.is_own_turn:
            raise InputError("Nothing was changed: only the owner's own message can ask for that.")


@dataclass(frozen=True)
class ChatStatus:
    on_record: bool
    pending_messages: int
    context_tokens: int
    overall: MemoryStatus | None
    """Only for the owner in private."""
    owner_advice: str | None = None
