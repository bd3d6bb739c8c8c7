"""Reads openclaw.json and the files that it includes. `${VAR}` is left as written."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from memflush.config.locations import Environment, user_path, variable
from memflush.config.tree import Key, Tree, has, merged
from memflush.errors import InputError
from memflush.text import encoding_of

INCLUDE = "$include"
_MAX_DEPTH = 10
_MAX_INCLUDED_BYTES = 2 * 1024 * 1024
_JSON5_ERROR = re.compile(r"<string>:(\d+) (.*)", re.DOTALL)


@dataclass(frozen=True)
class Part:
    """One file of a config."""

    path: Path
    mount: Key
    """Where its value goes in the whole config."""
    value: Any

    def local(self, key: Key) -> Key:
        return key[len(self.mount) :]

    def holds(self, key: Key) -> bool:
        return key[: len(self.mount)] == self.mount and has(self.value, self.local(key))


@dataclass(frozen=True)
class ConfigFiles:
    tree: Tree
    parts: tuple[Part, ...]
    """In the order of merging, so a later part wins. The last is the main file."""

    def owner(self, key: Key) -> Part:
        """The file that sets the key or, if none does, the one in which it belongs."""
        for length in range(len(key), -1, -1):
            if holders := [part for part in self.parts if part.holds(key[:length])]:
                # A file that only says `$include` here leaves the matter to the file that it names.
                return max(reversed(holders), key=lambda part: len(part.mount) == length)
        return self.parts[-1]


def read_config(path: Path, environment: Environment) -> ConfigFiles:
    extra_roots = variable(environment, "OPENCLAW_INCLUDE_ROOTS").split(os.pathsep)
    reader = _Reader([path.parent, *(user_path(root, environment) for root in extra_roots if root)])
    tree = reader.read((path,), mount=())
    if not isinstance(tree, Mapping):
        raise InputError(f"{path}: the config must be an object, in {{braces}}.")
    return ConfigFiles(tree, tuple(reader.parts))


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def parse(text: str, path: Path) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        import json5  # a hundred times slower, so only for the files that need it

    if not text.strip():
        raise InputError(f"{path} is empty. The smallest config is {{}}.")
    try:
        return json5.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        located = _JSON5_ERROR.match(str(error))
        line, problem = (f", line {located[1]}", located[2]) if located else ("", str(error))
        raise InputError(f"{path}{line}: not valid JSON5. {problem}.") from error


class _Reader:
    def __init__(self, roots: list[Path]) -> None:
        self._roots = [root.resolve() for root in roots]
        self.parts: list[Part] = []

    def read(self, chain: tuple[Path, ...], mount: Key) -> Any:
        """The value of the last file of `chain`, in which each file includes the next."""
        value = parse(read_text(chain[-1]), chain[-1])
        expanded = self._expand(value, chain, mount)
        self.parts.append(Part(chain[-1], mount, value))
        return expanded

    def _expand(self, value: Any, chain: tuple[Path, ...], at: Key) -> Any:
        if isinstance(value, list):
            return [self._expand(item, chain, (*at, str(index))) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        included: Any = {}
        targets = value.get(INCLUDE, [])
        for target in targets if isinstance(targets, list) else [targets]:
            included = merged(included, self.read((*chain, self._locate(target, chain)), at))
        own = {
            name: self._expand(item, chain, (*at, name)) for name, item in value.items() if name != INCLUDE
        }
        if own and not isinstance(included, dict):
            raise InputError(f"{chain[-1]}: {INCLUDE} has keys beside it, so {targets} must hold an object.")
        return merged(included, own) if own else included

    def _locate(self, target: object, chain: tuple[Path, ...]) -> Path:
        if not isinstance(target, str) or "\0" in target:
            raise InputError(f"{chain[-1]}: {INCLUDE} must be a path or a list of paths.")
        path = Path(os.path.normpath(chain[-1].parent / target))
        if not any(Path(os.path.realpath(path)).is_relative_to(root) for root in self._roots):
            problem = "is outside the config's folder and OPENCLAW_INCLUDE_ROOTS"
        elif path in chain:
            problem = "includes itself"
        elif len(chain) > _MAX_DEPTH:
            problem = f"is more than {_MAX_DEPTH} includes deep"
        elif not path.is_file():
            problem = "is not a file" if path.exists() else "does not exist"
        elif path.stat().st_size > _MAX_INCLUDED_BYTES:
            problem = "is larger than 2 MiB"
        else:
            return path
        raise InputError(f"{chain[-1]}: {INCLUDE} names {path}, which {problem}.")
