"""The adapter's files, as they are given to the host."""

import os
import shutil
from pathlib import Path
from typing import Any

import orjson

from memflush.config import locations
from memflush.config.check import config_schema
from memflush.resources import bundled
from memflush.setup.openclaw.grants import PLUGIN
from memflush.setup.openclaw.package import PAYLOAD
from memflush.version import __version__

_MANIFEST = "openclaw.plugin.json"


def adapter_files() -> dict[str, bytes]:
    """The contents by relative path, with the version and the config schema filled in."""
    source = bundled("openclaw")
    paths = [path for path in sorted(source.rglob("*")) if path.suffix in (".js", ".json")]
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    return files | {
        "package.json": _with(files["package.json"], version=__version__),
        _MANIFEST: _with(files[_MANIFEST], version=__version__, configSchema=config_schema()),
    }


def tool_names() -> list[str]:
    return list(orjson.loads((bundled("openclaw") / _MANIFEST).read_bytes())["contracts"]["tools"])


def installed_folder(config: Path) -> Path:
    """Where the host keeps its copy: beside the config, unless a state directory is named."""
    is_named = locations.variable(os.environ, "OPENCLAW_STATE_DIR")
    return (locations.state_dir(os.environ) if is_named else config.parent) / "extensions" / PLUGIN


def is_current(folder: Path) -> bool:
    return not (folder / PAYLOAD).exists() and all(
        (folder / name).is_file() and (folder / name).read_bytes() == data
        for name, data in adapter_files().items()
    )


def copy_to(folder: Path) -> None:
    """New files, because the host refuses the hard links with which uv installs a package."""
    shutil.rmtree(folder, ignore_errors=True)
    for name, data in adapter_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _with(document: bytes, **fields: Any) -> bytes:
    return orjson.dumps(orjson.loads(document) | fields, option=orjson.OPT_INDENT_2)
