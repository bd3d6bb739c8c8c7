"""The environment variables that the host sees, and `${VAR}` in its config."""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memflush.config.files import read_text
from memflush.config.locations import Environment
from memflush.config.tree import Tree, object_at

_REFERENCE = re.compile(r"\$(?P<escaped>\$)?\{(?P<name>[A-Z_][A-Z0-9_]*)\}")


def host_environment(config: Tree, state_dir: Path) -> dict[str, str]:
    """The process's variables, over `<state>/.env`, over the config's `env` block."""
    block = {**object_at(config, ("env",)), **object_at(config, ("env", "vars"))}
    # A reference that is left unresolved must never be sent as a key.
    configured = {
        name: text for name, text in block.items() if isinstance(text, str) and not references(text)
    }
    layers = [configured, _dotenv(state_dir / ".env"), os.environ]
    return {name: text for layer in layers for name, text in layer.items() if text}


def references(text: str) -> list[str]:
    return [match["name"] for match in _REFERENCE.finditer(text) if not match["escaped"]]


def substituted(value: Any, environment: Environment) -> Any:
    """`${VAR}` filled in throughout. As in the host, a variable with no value stays as written."""

    def fill(match: re.Match[str]) -> str:
        return match[0][1:] if match["escaped"] else environment.get(match["name"]) or match[0]

    if isinstance(value, str):
        return _REFERENCE.sub(fill, value)
    if isinstance(value, list):
        return [substituted(item, environment) for item in value]
    if isinstance(value, Mapping):
        return {name: substituted(item, environment) for name, item in value.items()}
    return value


def _dotenv(path: Path) -> Mapping[str, str | None]:
    if not path.is_file():
        return {}
    from dotenv import dotenv_values

    return dotenv_values(stream=io.StringIO(read_text(path), newline=None), interpolate=False)
