"""The two ways to get `Settings`: from the files, and from a gateway that has read them."""

import os
from dataclasses import replace
from pathlib import Path

from memflush.config import locations
from memflush.config.agents import agent_id, agents_of, default_agent
from memflush.config.files import ConfigFiles, read_config
from memflush.config.resolve import HostConfig, resolve
from memflush.config.settings import Settings
from memflush.config.tree import Tree
from memflush.config.variables import host_environment, substituted
from memflush.errors import InputError

__all__ = ["agents_of", "host_config", "load_settings", "settings_from_host"]


def load_settings(
    workspace: Path | None = None, config: Path | None = None, agent: str | None = None
) -> Settings:
    """The settings for the command line and the Python API. With a workspace, no config is needed."""
    path = Path(config).expanduser().absolute() if config else locations.config_path(os.environ)
    if workspace is not None:
        workspace = Path(workspace).expanduser().resolve()
    agent = agent_id(agent) if agent else None
    if config or path.exists() or locations.variable(os.environ, "OPENCLAW_CONFIG_PATH"):
        return _settings_in(host_config(read_config(path, os.environ)), workspace, agent)

    host = host_config(None)
    if workspace is None and not host.state_dir.is_dir():
        remedy = (
            locations.profile_remedy(os.environ)
            or "Name a folder for notes with --workspace, or use --config."
        )
        raise InputError(f"There is no {path}. {remedy}")
    settings = _settings_in(host, workspace, agent)
    # Whoever names both a state dir and a workspace, with no config to say otherwise, means them as a pair.
    is_paired = locations.variable(os.environ, "OPENCLAW_STATE_DIR")
    if is_paired and (host.state_dir / "agents" / settings.agent).is_dir():
        return replace(settings, host_agents=settings.host_agents or (settings.agent,))
    return settings


def settings_from_host(
    config: Tree, *, state_dir: Path, agent: str, workspace: Path | None = None
) -> Settings:
    """The settings in the gateway, which has already resolved `$include` and `${VAR}`."""
    host = HostConfig(config, state_dir, host_environment(config, state_dir))
    agent = agent_id(agent)
    return _settings_in(host, workspace.resolve() if workspace else host.workspace_of(agent), agent)


def host_config(files: ConfigFiles | None) -> HostConfig:
    """The config as the host sees it, with its variables filled in."""
    state_dir = locations.state_dir(os.environ)
    environment = host_environment(files.tree if files else {}, state_dir)
    if files is None:
        return HostConfig({}, state_dir, environment)
    return HostConfig(
        substituted(files.tree, environment), state_dir, environment, lambda at: files.owner(at).path
    )


def _settings_in(host: HostConfig, workspace: Path | None, named: str | None) -> Settings:
    default = default_agent(host.tree)
    if workspace is None:
        if named and named not in (known := agents_of(host.tree)):
            raise InputError(f'{host.file_of(())} has no agent "{named}". Its agents: {", ".join(known)}.')
        workspace = host.workspace_of(named or default)
    working_here = host.agents_in(workspace)
    if named:
        return resolve(host, named, workspace, tuple(dict.fromkeys([*working_here, named])))
    agent = default if default in working_here or not working_here else working_here[0]
    return resolve(host, agent, workspace, working_here)
