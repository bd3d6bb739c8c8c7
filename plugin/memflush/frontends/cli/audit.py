"""`memflush audit`, `questions` and `reflush`."""

import functools
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from memflush.frontends.cli.common import Call, command, progress_bar
from memflush.frontends.cli.flush import conclude, model_option
from memflush.notes.item import Kind

if TYPE_CHECKING:
    from memflush.curation.audit import Scope

_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "metavar": "YYYY-MM-DD"}


def _scoped(function: Callable[..., int | None]) -> Callable[..., int | None]:
    """Turns the options that pick a range into one `scope`."""

    @click.option("--day", **_DAY, help="Only what was said on this day.")
    @click.option("--since", **_DAY, help="Only what was said from this day on.")
    @click.option("--session", metavar="KEY", help="Only this session, by its key or id.")
    @functools.wraps(function)
    def scoped(
        call: Call, day: datetime | None, since: datetime | None, session: str | None, **own: Any
    ) -> int | None:
        from memflush.curation.audit import Scope

        if day and since:
            raise click.UsageError("Give --day or --since, and not both.")
        first = day or since
        return function(
            call, Scope(first.date() if first else None, day.date() if day else None, session), **own
        )

    return scoped


@command
@_scoped
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Only items of this kind.")
def audit(call: Call, scope: "Scope", kind: str | None) -> None:
    """List each item beside its quote, what was rejected, and what each flush and compaction covered."""
    from dataclasses import replace

    from memflush.frontends.cli import listing

    with call.memory() as memory:
        result = memory.curator.audit(replace(scope, kind=Kind(kind) if kind else None))
    call.show(result, listing.audit(result, items_only=kind is not None))


@command
def questions(call: Call) -> None:
    """List the questions that are still open."""
    from memflush.frontends.cli import listing

    with call.memory() as memory:
        items = memory.curator.questions()
    call.show(
        items, "\n".join(f"{item.day} {listing.item(item)}" for item in items) or "No question is open."
    )


@command
@click.argument("flushes", metavar="[FLUSH]...", nargs=-1, type=int)
@_scoped
@model_option
@click.option("--prompt", metavar="TEXT", help="Guidance on what to keep, in place of the configured prompt.")
def reflush(
    call: Call, scope: "Scope", flushes: tuple[int, ...], model: str | None, prompt: str | None
) -> int:
    """Flush a range again, maybe with another model or prompt. Only what is new is written.

    FLUSH is a number from `memflush audit`.
    """
    from memflush.frontends.cli import listing

    with call.memory() as memory, progress_bar() as progress:
        report = memory.curator.reflush(flushes, scope, model=model, prompt=prompt, progress=progress)
    return conclude(call, report, listing.report(report, memory.settings.workspace))


COMMANDS = [audit, questions, reflush]
