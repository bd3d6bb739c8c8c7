"""`memflush replay`, `memflush flush`, `memflush score` and `memflush status`."""

from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memflush.frontends.cli.common import FAILED, FILE, Call, command, progress_bar

if TYPE_CHECKING:
    from memflush.curation.cueing import Cued
    from memflush.evaluation.scorecard import Scorecard
    from memflush.flush.reconciler import Reconciled
    from memflush.flush.runner import Report

MODELS = "anthropic/<model>, openai/<model> or local."

model_option = click.option("--model", metavar="MODEL", help=MODELS)


@command
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@model_option
@click.option("--context-window", type=click.IntRange(min=1), help="The agent's window, in tokens.")
@click.option("--dry-run", is_flag=True, help="Show the exact prompts. Call no model, and write nothing.")
def replay(
    call: Call, files: tuple[Path, ...], model: str | None, context_window: int | None, dry_run: bool
) -> int:
    """Feed transcripts through memflush as if they were live, and show each flush.

    With no model given or configured, the built-in `local` extractor picks the items.
    """
    from memflush.frontends.cli import listing

    if dry_run:
        from memflush.evaluation.examination import rehearse

        with progress_bar() as progress:
            rehearsal = rehearse(call.settings(), files, context_window, progress)
        prompts = [{"system": request.system, "prompt": request.prompt} for request in rehearsal.requests]
        call.show(asdict(rehearsal.report) | {"prompts": prompts}, listing.rehearsal(rehearsal))
        return 0
    with call.memory(fills=True) as memory, progress_bar() as progress:
        report = memory.replay(*files, model=model, context_window=context_window, progress=progress)
    return conclude(call, report, listing.report(report, memory.settings.workspace))


@command
@model_option
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Also flush the history from before the install, from this day on.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask after the estimate for --since.")
def flush(call: Call, model: str | None, since: datetime | None, yes: bool) -> int:
    """Flush every pending message now.

    With the host's model, a running gateway does the work and this command waits for it.
    """
    from memflush.frontends.cli import listing

    day = since.date() if since else None
    with call.memory() as memory:
        if day:
            with progress_bar() as progress:
                estimate = memory.estimate(day, progress)
            click.echo(listing.estimate(estimate, day), err=True)
            if estimate.messages and not call.confirm("Flush them?", yes=yes):
                call.show({"estimate": estimate, "flushes": []}, "Nothing was flushed.")
                return 0
        with progress_bar() as progress:
            report = memory.flush(model=model, since=day, progress=progress)
    return conclude(call, report, listing.report(report, memory.settings.workspace))


@command
@click.argument("folders", metavar="FOLDER...", nargs=-1, required=True, type=FILE)
@click.option("--model", metavar="MODEL", required=True, help=MODELS)
@click.option("--yes", "-y", is_flag=True, help="Do not ask after the estimate.")
def score(call: Call, folders: tuple[Path, ...], model: str, yes: bool) -> int:
    """Score a model's flush on labelled transcripts, and list what it missed.

    A folder holds transcripts, each with a NAME.labels.json, or AMI meetings. Your flush settings apply.
    Your notes are neither read nor written.
    """
    from memflush.evaluation import wording
    from memflush.evaluation.examination import Examination

    # It works in scratch folders, so it needs no openclaw.json to name a workspace.
    settings = replace(call, workspace=call.workspace or Path()).settings()
    examination = Examination(settings, folders, model)
    if not examination.is_free:
        with progress_bar() as progress:
            estimate = examination.estimate(progress)
        click.echo(wording.cost(estimate, model), err=True)
        if not call.confirm("Send them?", yes=yes):
            call.show({"estimate": estimate}, "Nothing was sent.")
            return 0
    with progress_bar() as progress:
        scorecard = examination.run(progress)
    return conclude(call, scorecard, wording.card(scorecard))


@command
def status(call: Call) -> None:
    """Show what is pending, what was flushed, what can be searched, and what it all costs."""
    from memflush.frontends import display

    with call.memory() as memory:
        state = memory.status()
    call.show(state, display.status(state))


def conclude(call: Call, report: "Report | Scorecard | Cued | Reconciled", text: str) -> int:
    call.show(report, text)
    if not report.error:
        return 0
    call.warn(report.error)
    return FAILED


COMMANDS = [replay, flush, score, status]
