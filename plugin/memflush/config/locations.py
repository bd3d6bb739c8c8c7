"""Where OpenClaw keeps its state and its config."""

from collections.abc import Mapping
from pathlib import Path

Environment = Mapping[str, str]


def variable(environment: Environment, name: str) -> str:
    return environment.get(name, "").strip()


def home(environment: Environment) -> Path:
    chosen = variable(environment, "OPENCLAW_HOME")
    return Path(chosen).expanduser().absolute() if chosen else Path.home()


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
    state = state_dir(environment)
    return _first_existing(state / "openclaw.json", state / "clawdbot.json")


def default_workspace(state: Path, environment: Environment) -> Path:
    if chosen := variable(environment, "OPENCLAW_WORKSPACE_DIR"):
        return user_path(chosen, environment)
    profile = variable(environment, "OPENCLAW_PROFILE")
    if profile.lower() not in ("", "default") and not variable(environment, "OPENCLAW_STATE_DIR"):
        return home(environment) / f".openclaw-{profile}" / "workspace"
    return state / "workspace"


def _first_existing(current: Path, legacy: Path) -> Path:
    return legacy if legacy.exists() and not current.exists() else current
