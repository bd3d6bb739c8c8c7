"""`memflush agenda` and `memflush recap`."""

import click

from memflush.frontends.cli.common import Call, command


@command
def agenda(call: Call) -> None:
    """Show what is overdue, due within seven days, and open with no date."""
    from memflush.frontends import display

    with call.memory() as memory:
        found = memory.agenda()
    loops = [*found.overdue, *found.due, *reversed(found.open)]
    hint = f"`memflush resolve {loops[0].id}` closes the first." if loops else display.NO_AGENDA
    call.show(found, "\n".join([*display.agenda(found), hint]))


@command
@click.option("--project", metavar="NAME", help="Only this project, and nothing private.")
@click.option("--since", metavar="WHEN", help='Such as 2026-03-01, monday or "last week".')
def recap(call: Call, project: str | None, since: str | None) -> None:
    """Write where things stand, as Markdown that a colleague could be sent."""
    with call.memory() as memory:
        found = memory.recap(project=project, since=since)
    call.show(found, found.markdown.rstrip())


COMMANDS = [agenda, recap]
