"""Works out what install and uninstall would change. Nothing here writes."""

import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from memflush.config.agents import DEFAULTS, agents_of
from memflush.config.load import host_config
from memflush.config.options import ENTRY, MODEL, OURS
from memflush.config.resolve import resolve
from memflush.config.tree import Key, dotted, has, leaves, lookup, object_at, text_at
from memflush.config.variables import references
from memflush.setup.openclaw import adapter
from memflush.setup.openclaw.draft import Draft, Edit
from memflush.setup.openclaw.grants import ACCESS, grant, revoke
from memflush.setup.openclaw.package import launcher
from memflush.setup.openclaw.rescue import rescue, rescue_deleted
from memflush.setup.openclaw.site import Site
from memflush.setup.openclaw.takeover import Handover, hand_back, take_over, take_over_again

_PYTHON = (*OURS, "python")
_HARMLESS_TEXT = {"python", "model", "backend", "paths", "forceFlushTranscriptBytes", "alsoAllow"}


@dataclass(frozen=True)
class Plan:
    site: Site
    draft: Draft
    record: Handover
    adapter_step: Literal["install", "refresh", "remove"] | None
    links_launcher: bool = False

    @property
    def changes(self) -> list[str]:
        """What will be done, as sentences. Empty if there is nothing to do."""
        folder = self.site.installed_adapter
        accept = f"and accept its tools ({', '.join(adapter.tool_names())}). It starts one Python process."
        steps = {
            "install": f"Copy the plugin to {folder}, {accept}",
            "refresh": f"Replace the plugin in {folder} with this version, {accept}",
            "remove": f"Remove the plugin from {folder}.",
        }
        first = [steps[self.adapter_step]] if self.adapter_step else []
        last = [f"Put the `memflush` command in {launcher().parent}."] if self.links_launcher else []
        return first + self.draft.changes + last

    @property
    def diff(self) -> list[str]:
        """The edits, key by key. Unlike a diff of lines, it cannot show a secret that stands nearby."""
        return [_diff_line(edit) for edit in self.draft.edits]

    @property
    def by_hand(self) -> str | None:
        """What the user must do, if we may not edit the config."""
        config = self.site.host.config
        if not self.draft.edits or (os.access(config, os.W_OK) and not self.site.is_read_only):
            return None
        return "\n".join([f"{config} is read-only. Make these edits where it is managed:", *self.diff])

    @property
    def warnings(self) -> list[str]:
        return self.draft.warnings


def plan_install(site: Site, *, keep_hook: bool = False, python: str = sys.executable) -> Plan:
    site.host.require_recent()
    if site.package and site.package.runs_this_process:
        return plan_consent(site, keep_hook=keep_hook)
    draft = Draft.of(site.files.tree)
    _name_python(draft, python)
    record = _configure(site, draft, keep_hook=keep_hook)
    if not site.installed_adapter.exists():
        return Plan(site, draft, record, "install")
    return Plan(site, draft, record, None if adapter.is_current(site.installed_adapter) else "refresh")


def plan_consent(site: Site, *, keep_hook: bool = False) -> Plan:
    """What is left to do where the host has the plugin already."""
    draft = Draft.of(site.files.tree)
    if site.package:
        draft.drop(_PYTHON, "Forget the Python of the earlier install, which you may then delete.")
    record = _configure(site, draft, keep_hook=keep_hook)
    return Plan(site, draft, record, None, links_launcher=bool(site.package and site.package.lacks_launcher))


def plan_switch(site: Site) -> Plan:
    """OpenClaw's own flush is on while the host has the plugin off."""
    draft, record = Draft.of(site.files.tree), site.record()
    if record.switches and site.has_plugin_off and not record.is_handed_back:
        hand_back(draft, record)
        record = replace(record, is_handed_back=True)
    # The host's uninstall takes the grants away, and then the user is asked anew.
    elif record.is_handed_back and not site.has_plugin_off and lookup(draft.tree, ACCESS) is True:
        record = take_over_again(draft, record)
    return Plan(site, draft, record, None)


def _configure(site: Site, draft: Draft, *, keep_hook: bool) -> Handover:
    record = site.record()
    draft.warnings += _check_settings(site)
    grant(draft, adapter.tool_names())
    rescue(draft)
    for at, value in leaves(record.settings):
        draft.put_if_missing((*OURS, *at), value, "Bring back your settings from before the uninstall.")
    if not site.record_path.exists():
        rescue_deleted(draft, site.host_backups())
    return take_over(draft, site.files.tree, record, keep_hook=keep_hook)


def plan_uninstall(site: Site) -> Plan:
    draft, record = Draft.of(site.files.tree), site.record()
    has_adapter = site.installed_adapter.exists()
    if has_adapter or record.switches or has(draft.tree, OURS):
        settings = {name: value for name, value in object_at(draft.tree, OURS).items() if name != "python"}
        kept = f" Your settings are kept in {site.record_path}, for the next install." if settings else ""
        draft.drop(ENTRY, f"Remove memflush's entry.{kept}")
        revoke(draft, adapter.tool_names())
        hand_back(draft, record)
        record = Handover(settings=settings or record.settings)
    return Plan(site, draft, record, "remove" if has_adapter else None)


def uses_agents_model(plan: Plan) -> bool:
    """Whether no model has been picked for flushes."""
    return not any(text_at(plan.draft.tree, (*place, *MODEL.key)) for place in (OURS, DEFAULTS))


def workspaces_of(site: Site) -> list[Path]:
    host = host_config(site.files)
    return list(dict.fromkeys(host.workspace_of(agent) for agent in agents_of(host.tree)))


def _check_settings(site: Site) -> list[str]:
    """Refuses a bad value while it is still where the user wrote it. Returns the warnings."""
    host = host_config(site.files)
    resolved = [resolve(host, agent, host.workspace_of(agent), ()) for agent in agents_of(host.tree)]
    return list(dict.fromkeys(warning for settings in resolved for warning in settings.warnings))


def _name_python(draft: Draft, python: str) -> None:
    if not references(text_at(draft.tree, _PYTHON)):
        draft.put(_PYTHON, python, f"Run memflush with {python}.")
    if any(part.startswith("archive-v") for part in Path(python).parts):
        draft.warnings.append("This Python is in uv's cache, which uv may empty. Use `uv tool install`.")


def _diff_line(edit: Edit) -> str:
    name = dotted(edit.key)
    lines = {
        "put": f"+ {name}: {_shown(edit.key, edit.value)}",
        "drop": f"- {name}",
        "add": f'+ {name}: [..., "{edit.value}"]',
        "discard": f'- {name}: [..., "{edit.value}"]',
    }
    return lines[edit.action]


def _shown(at: Key, value: Any) -> str:
    """Text that the user wrote is not repeated, because any of it may be a secret."""
    is_harmless = isinstance(value, bool | int | float) or at[-1] in _HARMLESS_TEXT
    return json.dumps(value, ensure_ascii=False) if is_harmless else "(as you wrote it)"
