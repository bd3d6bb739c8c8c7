"""Who is asking, and for which agent, from the little that the host says."""

from collections.abc import Set

from memflush.audience import Sender
from memflush.config.agents import agent_id
from memflush.frontends.gateway.rpc import Json

_OWNER_SCOPE = "operator.admin"
_LOCAL_CHANNELS = (None, "webchat")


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


def merges_groups(config: Json) -> bool:
    """Whether the host routes any group into the main session, where the key does not give it away."""
    routes = [config, *config.get("bindings", [])]
    return any(route.get("session", {}).get("groupScope") == "main" for route in routes)


def address_of(caller: Json) -> str | None:
    """None for the web chat and the terminal, which have no groups."""
    return None if caller.get("channel") in _LOCAL_CHANNELS else str(caller.get("address", ""))
