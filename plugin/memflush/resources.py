"""Files that ship with memflush, and the folder for those that it downloads."""

import os
from functools import cache
from pathlib import Path
from typing import Any, Literal

import orjson
import platformdirs

_PACKAGE = Path(__file__).parent
_IN_CHECKOUT = {"schemas": "schemas", "openclaw": "plugin/openclaw"}


def bundled(name: Literal["schemas", "openclaw"]) -> Path:
    """A folder from the wheel or, in an editable install, from the checkout."""
    in_wheel = _PACKAGE / "_data" / name
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / _IN_CHECKOUT[name]


@cache
def schema(name: str) -> dict[str, Any]:
    """The JSON schema in `schemas/<name>.schema.json`. It is shared: do not change it."""
    loaded: dict[str, Any] = orjson.loads((bundled("schemas") / f"{name}.schema.json").read_bytes())
    return loaded


def cache_dir() -> Path:
    # platformdirs follows XDG_CACHE_HOME on some systems only.
    chosen = os.environ.get("XDG_CACHE_HOME")
    return Path(chosen, "memflush") if chosen else platformdirs.user_cache_path("memflush")
