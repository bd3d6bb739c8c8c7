"""Who is asking, and for which agent, from the little that the host says."""

from collections.abc import Set

from memflush.audience import Sender
from memflush.config.agents import agent_id
from memflush.frontends.gateway.rpc import Json
from memflush.service.recent import Recent
from memflush.transcripts.openclaw.speakers import names_a_chat

_OWNER_SCOPE = "operator.admin"
_LOCAL_CHANNELS = (None, "webchat")
_SENDERS = 1_000
_DEFAULT_BOOTSTRAP_LIMIT = 20_000


def agent_of(origin: Json, default: str) -> str:
    """Some hooks give only the session key, which reads `agent:<id>:…`."""
    prefix, _, rest = origin.get("sessionKey", "").partition(":")
    named = origin.get("agent") or (prefix == "agent" and rest.partition(":")[0])
    return agent_id(named) if named else default


def sender_of(caller: Json, owners: Set[str]) -> Sender:
    """The host tells a tool whether the sender is the owner, but does not tell a command."""
    channel, id_ = caller.get("channel"), caller.get("senderId")
    if "isOwner" in caller:
        is_owner = caller["isOwner"] is True
    elif "scopes" in caller:
        is_owner = _OWNER_SCOPE in caller["scopes"]
    elif id_:
        is_owner = not owners.isdisjoint([id_, f"{channel}:{id_}"])
    else:
        is_owner = None
    return Sender(channel, id_, is_owner)


class Acquaintances:
    """The host says who the owner is only after the prompt is built, so this goes by what it said before.

    It starts empty with each process, and a change to the list of owners starts a new process.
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
            return caller if known is None else caller | {"isOwner": known}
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
    return int(options.get("bootstrapMaxChars", _DEFAULT_BOOTSTRAP_LIMIT))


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
