"""From the host's config, already read and filled in, to the `Settings` of one agent."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from memflush.config.agents import DEFAULTS, agent_id, agents_of, context_window_of, entry_keys, workspace_of
from memflush.config.check import BadSetting, problems_in
from memflush.config.extra_paths import extra_paths
from memflush.config.locations import Environment
from memflush.config.options import MODEL, OPTIONS, OURS, Option, host_keys, our_keys
from memflush.config.settings import Settings
from memflush.config.tree import Key, Tree, dotted, key, list_at, lookup, object_at, text_at
from memflush.errors import InputError

_ZONE = (*DEFAULTS, "userTimezone")


@dataclass(frozen=True)
class HostConfig:
    tree: Tree
    state_dir: Path
    environment: Environment
    file_of: Callable[[Key], Path | str] = lambda _: "openclaw.json"
    """Names the file that sets a key, for messages."""

    def workspace_of(self, agent: str) -> Path:
        return workspace_of(self.tree, agent, self.state_dir, self.environment).resolve()

    def agents_in(self, workspace: Path) -> tuple[str, ...]:
        return tuple(agent for agent in agents_of(self.tree) if self.workspace_of(agent) == workspace)


@dataclass(frozen=True)
class _Found:
    option: Option
    at: Key
    value: Any


def resolve(host: HostConfig, agent: str, workspace: Path, host_agents: tuple[str, ...]) -> Settings:
    found = list(_find(host.tree, agent))
    if problems := dict.fromkeys(_problems(host.tree, found)):
        raise InputError("\n".join(f"{host.file_of(problem.key)}: {problem}" for problem in problems))
    zone, zone_warnings = _zone(text_at(host.tree, _ZONE))
    base = Settings(
        agent=agent,
        workspace=workspace,
        state_dir=host.state_dir,
        zone=zone,
        owners=frozenset(str(owner).strip() for owner in list_at(host.tree, key("commands.ownerAllowFrom"))),
        host_agents=host_agents,
        session_store=text_at(host.tree, key("session.store")),
        fallback_models={each: _fallbacks(host.tree, each) for each in agents_of(host.tree)},
        environment=dict(host.environment),
        warnings=(*zone_warnings, *_unknown_agents(host.tree)),
    )
    chosen: dict[str, Any] = {each.option.field: each.option.convert(each.value) for each in found}
    chosen["search.paths"] = (*chosen.get("search.paths", ()), *extra_paths(host.tree, agent))
    return _with_fields(base, _host_facts(host.tree, agent) | chosen)


def _find(config: Tree, agent: str) -> Iterator[_Found]:
    for option in OPTIONS:
        ours = our_keys(option, config, agent)
        for at in ours + host_keys(option, config, agent):
            value = lookup(config, at)
            if option is MODEL and at not in ours and isinstance(value, str):
                value = f"host/{value.strip()}" if value.strip() else None
            if value is not None:
                yield _Found(option, at, value)
                break


def _problems(config: Tree, found: list[_Found]) -> Iterator[BadSetting]:
    """All of our entry is checked. Of the host's settings, only the values that we take."""
    if (entry := lookup(config, OURS)) not in (None, {}):
        yield from problems_in(entry, setting=(), at=OURS)
    for each in found:
        if each.at[: len(OURS)] != OURS:
            yield from problems_in(each.value, setting=each.option.key, at=each.at)


def _host_facts(config: Tree, agent: str) -> dict[str, object]:
    facts = {
        "flush.host_reserve_tokens": lookup(config, (*DEFAULTS, "compaction", "reserveTokens")),
        "flush.context_window": context_window_of(config, agent),
    }
    return {field: count for field, count in facts.items() if type(count) is int and count >= 0}


def _fallbacks(config: Tree, agent: str) -> tuple[str, ...]:
    """An agent that has a model of its own does not inherit the default's fallbacks."""
    entry = entry_keys(config).get(agent)
    at = (*entry, "model") if entry and lookup(config, (*entry, "model")) else (*DEFAULTS, "model")
    return tuple(name for name in list_at(config, (*at, "fallbacks")) if isinstance(name, str) and name)


def _with_fields(settings: Settings, values: dict[str, object]) -> Settings:
    sections: dict[str, dict[str, Any]] = defaultdict(dict)
    for field, value in values.items():
        section, _, name = field.rpartition(".")
        sections[section][name] = value
    top = sections.pop("", {})
    top |= {section: replace(getattr(settings, section), **fields) for section, fields in sections.items()}
    return replace(settings, **top)


def _unknown_agents(config: Tree) -> Iterator[str]:
    for name in object_at(config, (*OURS, "agents")):
        if agent_id(name) not in agents_of(config):
            yield f"{dotted(OURS)}.agents.{name} has no effect, because there is no such agent."


def _zone(name: str) -> tuple[ZoneInfo, list[str]]:
    if name and (zone := _zone_named(name)):
        return zone, []
    zone = _system_zone()
    warning = f'{dotted(_ZONE)} is "{name}", not a zone such as "Europe/Paris". Notes are dated in {zone}.'
    return zone, [warning] if name else []


def _zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        # JavaScript, and so the host, ignores the case of a zone's name.
        spelled = next((known for known in available_timezones() if known.lower() == name.lower()), None)
        return ZoneInfo(spelled) if spelled else None


def _system_zone() -> ZoneInfo:
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except (LookupError, ValueError, OSError):
        return ZoneInfo("UTC")
