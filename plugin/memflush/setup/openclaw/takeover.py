"""Turns off what memflush replaces in the host, and turns it back to what it was."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from memflush.config.options import ENTRY, OURS
from memflush.config.tree import Key, Tree, dotted, has, key, lookup, object_at
from memflush.setup.openclaw.draft import Draft

HOST_FLUSH = key("agents.defaults.compaction.memoryFlush.enabled")
_ALL_HOOKS = key("hooks.internal.enabled")
_HOOK = key("hooks.internal.entries.session-memory.enabled")
_NAMES = {HOST_FLUSH: "own memory flush", _HOOK: "session-memory hook"}


@dataclass(frozen=True)
class Handover:
    """What install and uninstall leave for each other."""

    switches: dict[str, Any] = field(default_factory=dict)
    """What each switch that we turned off was before, by its dotted key. None: it was not set."""
    created: list[list[str]] = field(default_factory=list)
    """The keys of the objects and lists that we made."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The user's memflush settings, while memflush is uninstalled."""
    is_handed_back: bool = False
    """The host has disabled or removed the plugin, and its switches are as they were."""


def hook_is_on(config: Tree) -> bool:
    """Whether the host writes its own summary of a session into memory/ on /new."""
    switches = (lookup(config, _ALL_HOOKS), lookup(config, _HOOK))
    return has(config, _HOOK[:-1]) and False not in switches


def take_over(draft: Draft, before: Tree, record: Handover, *, keep_hook: bool) -> Handover:
    """Returns what `hand_back` needs, once all other edits have been made in the draft."""
    switches = dict(record.switches)
    for switch in [HOST_FLUSH] if keep_hook or not hook_is_on(before) else [HOST_FLUSH, _HOOK]:
        was = lookup(before, switch)
        # If it is off and we are installed, it is off because of us, and says nothing of the user's wish.
        if was is not False or not (has(before, OURS) or (record.switches and not record.is_handed_back)):
            switches[dotted(switch)] = was
        draft.put(switch, False, f"Turn off OpenClaw's {_NAMES[switch]}, which memflush replaces.")
    # With no hook named, all of them run. Naming this one, even as off, would stop the others.
    if lookup(before, _ALL_HOOKS) is True and not object_at(before, _HOOK[:-2]):
        draft.warnings.append(
            "All of OpenClaw's hooks are on, so session-memory writes its own summaries beside memflush's "
            f"notes. To stop that, name the hooks that you want in {dotted(_HOOK[:-2])}."
        )
    on_the_way = {edit.key[:length] for edit in draft.edits for length in range(1, len(edit.key) + 1)}
    created = {at for at in on_the_way if not has(before, at) and at[: len(ENTRY)] != ENTRY}
    return Handover(switches, sorted(map(list, created | set(map(tuple, record.created)))))


def take_over_again(draft: Draft, record: Handover) -> Handover:
    """The same switches as the user agreed to before."""
    return take_over(draft, deepcopy(draft.tree), record, keep_hook=dotted(_HOOK) not in record.switches)


def hand_back(draft: Draft, record: Handover) -> None:
    # Without a record, a flush that the user did not want is a smaller harm than none at all.
    for name, was in ({dotted(HOST_FLUSH): None} | record.switches).items():
        switch = key(name)
        if switch in _NAMES and lookup(draft.tree, switch) is False:
            why = f"Turn OpenClaw's {_NAMES[switch]} back on."
            if was is None:
                draft.drop(switch, why)
            else:
                draft.put(switch, was, why)
    created: list[Key] = sorted(map(tuple, record.created), key=len, reverse=True)
    for at in created:
        if lookup(draft.tree, at) in ({}, []):
            draft.drop(at, "Remove the sections that this leaves empty.")
