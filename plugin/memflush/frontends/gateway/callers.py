"""Who is asking, and for which agent, from the little that the host says."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from memflush.audience import PRIVATE, UNKNOWN, Sender, chat_of, is_direct
from memflush.config.agents import agent_id
from memflush.config.owners import is_listed, names_anyone
from memflush.config.settings import Settings
from memflush.frontends.gateway.rpc import Json
from memflush.message import Session, is_excluded
from memflush.recall.context import BOOTSTRAP_LIMIT
from memflush.service.conversation import Conversation
from memflush.service.recent import Recent
from memflush.transcripts.openclaw.host_store import ChannelChat
from memflush.transcripts.openclaw.places import store_of
from memflush.transcripts.openclaw.speakers import names_a_chat, resolve

_OWNER_SCOPE = "operator.admin"
_LOCAL_CHANNELS = (None, "webchat")
_SENDERS = 1_000


@dataclass(frozen=True)
class Caller:
    agent: str
    session_key: str
    sender: Sender
    session_id: str | None = None
    address: str | None = None
    """Of the chat on its channel, or "" if the host did not say. None unless it may be a merged group."""


def agent_of(origin: Json, default: str) -> str:
    """Some hooks give only the session key, which reads `agent:<id>:…`."""
    prefix, _, rest = origin.get("sessionKey", "").partition(":")
    named = origin.get("agent") or (prefix == "agent" and rest.partition(":")[0])
    return agent_id(named) if named else default


def sender_of(caller: Json, owners: Set[str]) -> Sender:
    """The host's verdict, where the adapter could get one. Otherwise the list of owners decides."""
    channel, id_ = caller.get("channel"), _id_as_stored(caller)
    if "isOwner" in caller:
        is_owner = caller["isOwner"] is True
    elif "scopes" in caller:
        is_owner = _OWNER_SCOPE in caller["scopes"]
    elif id_:
        is_owner = is_listed(channel, id_, owners)
    else:
        is_owner = None
    return Sender(channel, id_, is_owner)


def _id_as_stored(caller: Json) -> str | None:
    """A command gets the sender's id in lower case. The address of their direct chat has it as it is."""
    id_: str | None = caller.get("senderId")
    peer = str(caller.get("address", "")).rpartition(":")[2]
    return peer if id_ and peer.lower() == id_ else id_


class Acquaintances:
    """Of an owner whom no id in the list names, the host tells only after the prompt is built.

    So this goes by what it said before. It starts empty with each process, and a change to the list of
    owners starts a new process.
    """

    def __init__(self) -> None:
        self._is_owner: Recent[tuple[object, ...], bool] = Recent(_SENDERS)

    def meet(self, caller: Json) -> None:
        if "isOwner" in caller and (caller.get("senderId") or _is_local(caller)):
            self._is_owner.put(_identity(caller), caller["isOwner"] is True)

    def recognise(self, caller: Json) -> Json:
        """The caller of a prompt, with whatever is known of whether they are the owner."""
        known = self._is_owner.get(_identity(caller))
        if not _is_local(caller):
            return caller if known is None else {"isOwner": known} | caller
        if known is not False and names_a_chat(caller.get("sessionKey", "")):
            # The reply may be delivered to that chat, so the key alone says who is listening.
            return caller | {"channel": None, "senderId": None}
        # A local client holds the gateway's token, with which it can read every session anyway.
        return caller | {"isOwner": known is not False}


def is_subagent(caller: Json, prompt: str = "") -> bool:
    """The host reports a subagent's turn as a user's, and not every subagent has it in its key."""
    return ":subagent:" in caller.get("sessionKey", "") or "[Subagent Context]" in prompt


def bootstrap_limit(config: Json, agent: str) -> int:
    """How many characters of MEMORY.md and its like the host puts into the agent's prompt."""
    agents = config.get("agents", {})
    options = agents.get("defaults", {}) | agents.get("entries", {}).get(agent, {})
    if options.get("contextInjection", "always") != "always":
        return 0
    return int(options.get("bootstrapMaxChars", BOOTSTRAP_LIMIT))


def merges_groups(config: Json) -> bool:
    """Whether the host routes any group into the main session, where the key does not give it away."""
    routes = [config, *config.get("bindings", [])]
    return any(route.get("session", {}).get("groupScope") == "main" for route in routes)


def address_of(caller: Json) -> str | None:
    """None for the web chat and the terminal, which have no groups."""
    return None if _is_local(caller) else str(caller.get("address", ""))


def _is_local(caller: Json) -> bool:
    return caller.get("channel") in _LOCAL_CHANNELS


def _identity(caller: Json) -> tuple[object, ...]:
    """The id of a local client names its program, which several people can use."""
    return caller.get("channel"), caller.get("senderId"), _is_local(caller) and caller.get("sessionKey")


def conversation_of(caller: Caller, settings: Settings) -> Conversation:
    sender = resolve(caller.sender, caller.session_key, settings.owners)
    if caller.address is None or names_a_chat(caller.session_key):
        chat = chat_of(caller.session_key, sender)
    else:
        host = store_of(settings, caller.agent)
        chat = _chat_at(caller.address, sender, host.chats() if host.path.exists() else [])
    excluded = is_excluded(Session("", caller.session_key), settings.excluded_chats, chat)
    is_unclaimed = (
        is_direct(chat) and sender.channel not in _LOCAL_CHANNELS and not names_anyone(settings.owners)
    )
    return Conversation(
        caller.agent,
        caller.session_key,
        caller.session_id,
        chat,
        is_stored=not excluded,
        chat_as_guest=chat_of("", replace(sender, is_owner=False)) if chat == PRIVATE and sender.id else None,
        unlisted_sender=f"{sender.channel}:{sender.id}" if is_unclaimed else None,
    )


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
