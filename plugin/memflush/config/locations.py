"""Where OpenClaw keeps its state and its config."""

import glob
from collections.abc import Mapping
from pathlib import Path

Environment = Mapping[str, str]


def variable(environment: Environment, name: str) -> str:
    return environment.get(name, "").strip()


def home(environment: Environment) -> Path:
    chosen = variable(environment, "OPENCLAW_HOME")
    return Path.home() if chosen in ("", "undefined", "null") else Path(chosen).expanduser().absolute()


def user_path(path: str, environment: Environment) -> Path:
    """A path as the user wrote it, made absolute."""
    if path == "~" or path.startswith(("~/", "~\\")):
        return home(environment) / path[2:]
    return Path(path.replace("\0", "")).absolute()


def state_dir(environment: Environment) -> Path:
    if chosen := variable(environment, "OPENCLAW_STATE_DIR"):
        return user_path(chosen, environment)
    return _first_existing(home(environment) / ".openclaw", home(environment) / ".clawdbot")


def config_path(environment: Environment) -> Path:
    if chosen := variable(environment, "OPENCLAW_CONFIG_PATH"):
        return user_path(chosen, environment)
    folders = [state_dir(environment)]
    if not variable(environment, "OPENCLAW_STATE_DIR"):
        folders.append(home(environment) / ".clawdbot")
    return _first_existing(*(each / name for each in folders for name in ("openclaw.json", "clawdbot.json")))


def default_workspace(state: Path, environment: Environment) -> Path:
    if chosen := variable(environment, "OPENCLAW_WORKSPACE_DIR"):
        return Path(chosen).absolute()  # the host expands no ~ here
    if variable(environment, "OPENCLAW_STATE_DIR"):
        return state / "workspace"
    return home(environment) / f".openclaw{_profile_suffix(environment)}" / "workspace"


def profile_remedy(environment: Environment) -> str:
    """For someone who seems to run `openclaw --profile`, which moves the state for OpenClaw alone."""
    suffix = _profile_suffix(environment)
    if variable(environment, "OPENCLAW_STATE_DIR") or (not suffix and config_path(environment).exists()):
        return ""
    configs = sorted(home(environment).glob(f".openclaw{glob.escape(suffix) or '-*'}/openclaw.json"))
    folders = " or ".join(str(config.parent) for config in configs)
    return folders and f"If OpenClaw runs with --profile, set OPENCLAW_STATE_DIR to {folders}."


def _profile_suffix(environment: Environment) -> str:
    profile = variable(environment, "OPENCLAW_PROFILE")
    return "" if profile.lower() in ("", "default") else f"-{profile}"


def _first_existing(*paths: Path) -> Path:
    """Or else the first."""
    return next((path for path in paths if path.exists()), paths[0])
