"""Who may see what. Every message and note belongs to one chat, and a viewer sees chats."""

import re
from dataclasses import dataclass

from memflush.text import fingerprint

PRIVATE = "private"
"""The chat of the owner's direct conversations, on whatever channel, and of their own notes."""

UNKNOWN = "unknown"
"""The chat of words whose speaker cannot be told. Only the owner sees it."""

_GROUP_KINDS = {"group", "channel", "room"}
_THREAD = re.compile(
    r"(agent:[^:]+:(?:telegram|slack|mattermost|matrix|msteams|feishu|whatsapp):(?:group|channel|room):.+?)"
    r":(?:thread|topic):.+"
)
"""The key of a thread that its whole group can read. Discord's can be private, and its key does not tell."""


@dataclass(frozen=True)
class Viewer:
    chats: frozenset[str] | None
    """The chats that may be shown, or None for all."""
    agent: str | None = None
    """Whose memory may be shown where agents share a workspace, or None for that of all."""

    def sees(self, chat: str, agent: str | None) -> bool:
        """`agent` is None for what belongs to the workspace, such as the user's own notes."""
        return (self.chats is None or chat in self.chats) and (
            self.agent is None or agent is None or agent == self.agent
        )


OWNER = Viewer(chats=None)


@dataclass(frozen=True)
class Sender:
    """What the host has said of the person behind a message. None means that it has not said."""

    channel: str | None = None
    id: str | None = None
    is_owner: bool | None = None


def chat_of(session_key: str, sender: Sender, *, is_group: bool = False) -> str:
    """The chat that a message belongs to. The result is also the name of its folder of notes."""
    thread = _THREAD.fullmatch(session_key)
    parts = _parts(thread[1] if thread else session_key)
    if is_group or _GROUP_KINDS.intersection(parts[:-1]):
        return _folder_name(parts)
    if sender.is_owner:
        return PRIVATE
    if sender.channel and sender.id:
        return _folder_name([sender.channel, "direct", sender.id])
    return UNKNOWN


def thread_of(session_key: str, chat: str) -> str:
    """The name of a group's thread, or else the chat itself.

    A thread is taken off the record or excluded by this name, and older notes are filed under it.
    """
    return _folder_name(_parts(session_key)) if _THREAD.fullmatch(session_key) else chat


def is_direct(chat: str) -> bool:
    """Whether it is the direct chat of someone who is not the owner."""
    return chat.split(".")[1:2] == ["direct"]


def viewer_in(chat: str, agent: str, session_key: str = "") -> Viewer:
    if chat == PRIVATE:
        return Viewer(None, agent)
    return Viewer(frozenset() if chat == UNKNOWN else frozenset([chat, thread_of(session_key, chat)]), agent)


def _parts(session_key: str) -> list[str]:
    return session_key.split(":")[2 if session_key.startswith("agent:") else 0 :]


def _folder_name(parts: list[str]) -> str:
    """Readable, and never the same for two chats, even where file names ignore case."""
    name = ".".join(parts)
    if len(parts) > 1 and len(name) <= 80 and all(re.fullmatch(r"[a-z0-9_-]+", part) for part in parts):
        return name
    readable = re.sub(r"[^a-z0-9_-]+", ".", name.lower()).strip(".")[:60]
    return f"{readable}~{fingerprint(*parts, size=6)}"
