"""Moves settings out of the places that the host has retired. It refuses to start while they are there."""

from collections.abc import Iterator, Sequence
from typing import Any

from memflush.config.agents import DEFAULTS
from memflush.config.check import problems_in
from memflush.config.options import OURS
from memflush.config.tree import Key, Tree, dotted, has, key, leaves, lookup, object_at
from memflush.setup.openclaw.draft import Draft

_RETIRED = [
    key("compaction.reserveTokensFloor"),
    key("compaction.memoryFlush.prompt"),
    key("compaction.memoryFlush.systemPrompt"),
]
_SEARCH = ("memorySearch",)
_OUR_SEARCH = [key("experimental.sessionMemory"), ("backend",), ("maxResults",), ("paths",)]
_NOT_THE_HOSTS = [("backend",), ("paths",)]
_RENAMED_BY_THE_HOST: dict[Key, Key] = {("maxResults",): key("query.maxResults")}


def rescue(draft: Draft) -> None:
    why = "Move settings that OpenClaw has retired, and would refuse or delete, to memflush's entry."
    for _, new, value in list(_retired_settings(draft.tree)):
        draft.put_if_missing(new, value, why)
    for setting in _RETIRED:
        draft.drop((*DEFAULTS, *setting), why)
    for old, _, hosts in _search_blocks(draft.tree):
        for name, value in leaves(object_at(draft.tree, old)):
            if name not in _NOT_THE_HOSTS:
                new = (*hosts, *_RENAMED_BY_THE_HOST.get(name, name))
                draft.put_if_missing(new, value, f"Move OpenClaw's own search settings to {dotted(hosts)}.")
        draft.drop(old, why)


def rescue_deleted(draft: Draft, backups: Sequence[tuple[str, Tree]]) -> None:
    """Bring back what `openclaw doctor --fix` deleted, from the newest of the named backups that has any."""
    for name, backup in backups:
        if found := list(_retired_settings(backup)):
            for setting, new, value in found:
                if _was_deleted(setting) and not any(problems_in(value, setting=setting, at=new)):
                    draft.put_if_missing(
                        new, value, f"Bring back settings that OpenClaw deleted, from {name}."
                    )
            return


def _was_deleted(setting: Key) -> bool:
    """The others were moved to `memory.search`, where the user may have changed them since."""
    return setting in _RETIRED or setting[1:] in _NOT_THE_HOSTS


def _retired_settings(config: Tree) -> Iterator[tuple[Key, Key, Any]]:
    """Each one's name, its key in our entry, and its value."""
    for setting in _RETIRED:
        if (value := lookup(config, (*DEFAULTS, *setting))) is not None:
            yield setting, (*OURS, *setting), value
    for old, ours, _ in _search_blocks(config):
        for name in _OUR_SEARCH:
            if (value := lookup(config, (*old, *name))) is not None:
                yield (*_SEARCH, *name), (*ours, *_SEARCH, *name), value


def _search_blocks(config: Tree) -> list[tuple[Key, Key, Key]]:
    """Each `memorySearch`, the part of our entry that it speaks for, and the host's new place for it."""
    blocks = [((*scope, *_SEARCH), OURS, key("memory.search")) for scope in (DEFAULTS, ())]
    for agent in object_at(config, key("agents.entries")):
        entry = ("agents", "entries", agent)
        blocks.append(((*entry, *_SEARCH), (*OURS, "agents", agent), (*entry, "memory", "search")))
    return [block for block in blocks if has(config, block[0])]
