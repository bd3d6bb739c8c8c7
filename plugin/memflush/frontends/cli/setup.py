"""`memflush install`, `uninstall` and `fetch`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from memflush.errors import InputError, MemflushError
from memflush.frontends.cli.common import Call, command, progress_bar
from memflush.models.encoders.catalog import MODEL_SETS, ModelSet

if TYPE_CHECKING:
    from memflush.setup.openclaw.plan import Plan


_RESTART = "Restart the gateway with `openclaw gateway restart`"
_CHEAP_MODEL = """\
Flushes use each agent's own model. A small model does this job for less.
Pick one from `openclaw models list`, and name it in plugins.entries.memflush.config:
  compaction: { memoryFlush: { model: "host/<provider>/<model>" } }"""

_yes = click.option("--yes", "-y", is_flag=True, help="Make the changes without asking.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@command
@_yes
@_dry_run
@click.option("--no-fetch", is_flag=True, help="Do not download the models for search, or the vocabulary.")
@click.option("--keep-hook", is_flag=True, help="Leave OpenClaw's session-memory hook on.")
def install(call: Call, yes: bool, dry_run: bool, no_fetch: bool, keep_hook: bool) -> None:
    """Set memflush up in the OpenClaw on PATH.

    Shows the changes to openclaw.json and asks first. Keeps a backup, and your comments.
    Run it again after upgrading memflush.
    """
    from memflush.setup.openclaw.plan import plan_install, uses_agents_model
    from memflush.setup.openclaw.site import Site
    from memflush.setup.openclaw.takeover import hook_is_on

    site = Site.find(call.config)
    if hook_is_on(site.files.tree) and not (yes or dry_run or keep_hook) and _can_ask():
        question = "OpenClaw's session-memory hook saves a second summary on /new. Turn it off?"
        keep_hook = not click.confirm(question, default=True, err=True)
    plan = plan_install(site, keep_hook=keep_hook)
    result = _carry_out(call, plan, yes=yes, dry_run=dry_run)
    if not plan.changes:
        lines = ["memflush is installed and up to date."]
    elif result["applied"]:
        restart = f" {_RESTART}, then send /memflush in a chat." if plan.adapter_step else ""
        lines = [f"memflush is installed.{restart}", _backup_line(result)]
        lines += ["", _CHEAP_MODEL] if uses_agents_model(plan) else []
    else:
        lines = ["Nothing was changed."]
    if (result["applied"] or not plan.changes) and not (dry_run or no_fetch):
        _fetch_vocabulary(result)
        _fetch_models(plan, result, ask=not yes and _can_ask())
    call.show(result, "\n".join(lines))
    if result["applied"] and not call.as_json:
        _offer_history(plan, result, ask=not yes and _can_ask())


@command
@_yes
@_dry_run
def uninstall(call: Call, yes: bool, dry_run: bool) -> None:
    """Take memflush out of OpenClaw, and leave your notes.

    OpenClaw's own flush goes back to what it was. Your settings are kept for the next install.
    """
    from memflush.setup.openclaw.package import remove_environments
    from memflush.setup.openclaw.plan import plan_uninstall
    from memflush.setup.openclaw.site import Site

    plan = plan_uninstall(Site.find(call.config))
    result = _carry_out(call, plan, yes=yes, dry_run=dry_run)
    if result["applied"]:
        _stop_watching(plan, result)
        text = f"memflush is uninstalled, and your notes stay. {_RESTART}.\n{_backup_line(result)}"
    else:
        text = "Nothing was changed." if plan.changes else "memflush is not installed."
    call.show(result, text)
    if result["applied"]:
        remove_environments(plan.site.state_dir)


def _carry_out(call: Call, plan: "Plan", *, yes: bool, dry_run: bool) -> dict[str, Any]:
    from memflush.setup.openclaw.apply import apply

    result: dict[str, Any] = {
        "config": str(plan.site.host.config),
        "changes": plan.changes,
        "diff": plan.diff,
        "warnings": [],
        "applied": False,
        "backup": None,
    }
    if plan.changes:
        click.echo(_describe(plan), err=call.as_json)
    for warning in plan.warnings:
        _warn(warning, result)
    if plan.changes and not dry_run and (yes or _confirm()):
        click.echo("Waiting for OpenClaw, which can take half a minute...", err=True)
        result |= {"backup": str(apply(plan)), "applied": True}
    return result


def _describe(plan: "Plan") -> str:
    lines = ["The changes:", *(f"  - {change}" for change in plan.changes), ""]
    if plan.diff:
        lines += [f"In {plan.site.host.config}:"]
        lines += [click.style(f"  {line}", fg="green" if line[0] == "+" else "red") for line in plan.diff]
        lines += [""]
    return "\n".join(lines)


def _can_ask() -> bool:
    return sys.stdin.isatty()


def _confirm() -> bool:
    if not _can_ask():
        raise InputError("Nothing was changed, because there is no terminal to ask on. Add --yes to agree.")
    return click.confirm("Make these changes?", default=True, err=True)


def _fetch_vocabulary(result: dict[str, Any]) -> None:
    from memflush.tokens import fetch_vocabulary

    try:
        fetch_vocabulary()
    except MemflushError as error:
        _warn(f"{error} Try again with `memflush fetch vocabulary`.", result)


def _fetch_models(plan: "Plan", result: dict[str, Any], *, ask: bool) -> None:
    from memflush.config.load import load_settings
    from memflush.setup.models import model_sets_for
    from memflush.setup.openclaw.plan import workspaces_of

    agents = [load_settings(workspace, plan.site.host.config) for workspace in workspaces_of(plan.site)]
    for name in model_sets_for(agents):
        size = MODEL_SETS[name].megabytes_missing()
        question = f"Download the {name} models ({size} MB), so that search goes by meaning too?"
        if not size or (ask and not click.confirm(question, default=True, err=True)):
            continue
        try:
            fetch_models(name)
        except (MemflushError, OSError) as error:
            _warn(f"{error} Search goes by keywords until `memflush fetch {name}`.", result)


def _offer_history(plan: "Plan", result: dict[str, Any], *, ask: bool) -> None:
    """In each workspace that has had no flush yet. It costs money, so --yes does not agree to it."""
    from memflush.frontends import display
    from memflush.frontends.pasting import Invocation
    from memflush.memory import Memory
    from memflush.setup.history import BEGINNING, heritage_of
    from memflush.setup.openclaw.plan import workspaces_of

    for workspace in filter(lambda folder: folder.is_dir(), workspaces_of(plan.site)):
        try:
            with Memory(workspace, config=plan.site.host.config) as memory, progress_bar() as progress:
                if memory.store.ledger.last_flush():
                    continue
                found = heritage_of(memory.store, progress=progress)
                click.echo(f"\n{workspace}\n{display.heritage(found)}")
                if found.history.messages and ask and click.confirm("Flush them now?", err=True):
                    report = memory.flush(since=BEGINNING, progress=progress)
                    click.echo(display.first_items(report))
                elif found.history.messages:
                    advice = f"`memflush flush --since {BEGINNING}` does that, and so does /memflush learn."
                    click.echo(Invocation.of(workspace, plan.site.host.config, None).complete(advice))
        except MemflushError as error:
            _warn(f"The past sessions of {workspace} could not be read: {error}", result)


def _stop_watching(plan: "Plan", result: dict[str, Any]) -> None:
    """So that a later install does not flush what was said in between."""
    from memflush.memory import Memory
    from memflush.setup.openclaw.plan import workspaces_of

    for workspace in filter(lambda folder: folder.is_dir(), workspaces_of(plan.site)):
        try:
            with Memory(workspace, config=plan.site.host.config) as memory:
                memory.stop_watching()
        except MemflushError as error:
            _warn(f"The journal of {workspace} was left open: {error}", result)


def _backup_line(result: dict[str, Any]) -> str:
    return f"The config as it was is in {result['backup']}."


def _warn(warning: str, result: dict[str, Any]) -> None:
    result["warnings"].append(warning)
    click.echo(f"Warning: {warning}", err=True)


@command
@click.argument("what", type=click.Choice([*MODEL_SETS, "vocabulary"]))
def fetch(call: Call, what: str) -> None:
    """Download the models for search, or the vocabulary for exact token counts.

    No other command downloads, except `install` through this one.
    """
    from memflush.tokens import fetch_vocabulary

    path = fetch_models(what).embedder.folder.parent if what in MODEL_SETS else fetch_vocabulary()
    call.show({"fetched": what, "path": path}, f"Fetched {what} into {path}.")


def fetch_models(name: str) -> ModelSet:
    from memflush.models.encoders.download import fetch_model

    models = MODEL_SETS[name]
    if models.missing():
        click.echo(f"Downloading the {name} models, {models.megabytes_missing()} MB.", err=True)
    for model in models.missing():
        fetch_model(model)
    return models


COMMANDS = [install, uninstall, fetch]
