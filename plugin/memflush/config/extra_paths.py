"""The host's `extraPaths`, as the paths and patterns that search takes."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from memflush.config.options import Option, host_keys
from memflush.config.tree import Tree, list_at, text_at

_EXTRA_PATHS = Option("memorySearch.extraPaths", "search.paths", tuple, inherited=True)
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")


def extra_paths(config: Tree, agent: str) -> Iterator[str]:
    """As in the host, an agent's own add to everyone's, and an empty entry names nothing."""
    for at in host_keys(_EXTRA_PATHS, config, agent):
        for entry in list_at(config, at):
            path = text_at(entry, ()) or text_at(entry, ("path",))
            pattern = text_at(entry, ("pattern",)).replace("\\", "/")
            if path and pattern and Path(path).suffix != ".md":
                yield from (f"{glob.escape(path)}/{each}" for each in _globs(pattern))
            elif path:
                yield path


def _globs(pattern: str) -> Iterator[str]:
    """Python's have no braces. And the host's match only files, so `*` must not bring in a whole folder."""
    if choice := _CHOICE.search(pattern):
        for each in choice[1].split(","):
            yield from _globs(pattern[: choice.start()] + each + pattern[choice.end() :])
    else:
        yield f"{pattern}.md" if pattern.endswith("*") and not pattern.endswith("**") else pattern
