"""What the host's config says of its agents: their ids, workspaces and models."""

import re
from pathlib import Path

from memflush.config.locations import Environment, default_workspace, user_path
from memflush.config.tree import Key, Tree, key, list_at, lookup, object_at, text_at

MAIN = "main"
DEFAULTS = key("agents.defaults")


def agent_id(name: str) -> str:
    """The host's spelling of an id, which is also the name of the agent's folder."""
    lowered = name.strip().lower()
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", lowered):
        return lowered
    return re.sub(r"[^a-z0-9_-]+", "-", lowered).strip("-")[:64] or MAIN


def entry_keys(config: Tree) -> dict[str, Key]:
    """Where each agent's entry is: in `agents.entries`, or in the `agents.list` of older hosts."""
    if entries := object_at(config, key("agents.entries")):
        return {agent_id(name): ("agents", "entries", name) for name in entries}
    return {
        agent_id(text_at(entry, ("id",))): ("agents", "list", str(index))
        for index, entry in enumerate(list_at(config, key("agents.list")))
    }


def agents_of(config: Tree) -> list[str]:
    return list(entry_keys(config)) or [MAIN]


def default_agent(config: Tree) -> str:
    """The agent meant when none is named."""
    agents = agents_of(config)
    system_agent = text_at(config, (*DEFAULTS, "systemAgent", "agentId"))
    preferred = [_heir(config), system_agent and agent_id(system_agent), MAIN]
    return next((agent for agent in preferred if agent in agents), agents[0])


def workspace_of(config: Tree, agent: str, state_dir: Path, environment: Environment) -> Path:
    if own := text_at(_entry(config, agent), ("workspace",)):
        return user_path(own, environment)
    shared = text_at(config, (*DEFAULTS, "workspace"))
    if agent == _heir(config):
        return user_path(shared, environment) if shared else default_workspace(state_dir, environment)
    return user_path(shared, environment) / agent if shared else state_dir / f"workspace-{agent}"


def model_of(config: Tree, agent: str) -> str:
    """The agent's own model as `provider/model`, or "" if the config names none."""
    entry, defaults = _entry(config, agent), object_at(config, DEFAULTS)
    named = (text_at(place, at) for place in (entry, defaults) for at in (("model",), key("model.primary")))
    name = next(filter(None, named), "")
    aliases = {text_at(about, ("alias",)): model for model, about in object_at(defaults, ("models",)).items()}
    return name and aliases.get(name, name)


def context_window_of(config: Tree, agent: str) -> int | None:
    provider, _, model = model_of(config, agent).partition("/")
    catalogue = list_at(config, ("models", "providers", provider, "models"))
    described: Tree = next((entry for entry in catalogue if lookup(entry, ("id",)) == model), {})
    limits = [
        described.get("contextWindow"),
        described.get("contextTokens"),
        lookup(config, (*DEFAULTS, "contextTokens")),
    ]
    return min((limit for limit in limits if type(limit) is int and limit > 0), default=None)


def _entry(config: Tree, agent: str) -> Tree:
    at = entry_keys(config).get(agent)
    return object_at(config, at) if at else {}


def _heir(config: Tree) -> str | None:
    """The agent that gets the default workspace itself. With several, there may be none."""
    agents = agents_of(config)
    if len(agents) == 1:
        return agents[0]
    if lookup(config, key("agents.ownership")) == "explicit":
        return None
    return next((agent for agent in agents if _entry(config, agent).get("default") is True), agents[0])
