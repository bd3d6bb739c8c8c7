"""`memflush publish` and `memflush team`."""

import os

import click

from memflush.errors import InputError
from memflush.frontends.cli.common import Call, command


@command
def publish(call: Call) -> None:
    """Bring the search back end up to date now: the team's database, or qmd's index.

    A running gateway does this by itself. Running it again changes nothing.
    """
    from memflush.text import count

    with call.memory() as memory:
        result = memory.publish()
    held = f"{memory.settings.search.backend} has {count(result.passages, 'passage')} of this workspace"
    call.show(result, f"{held}: {result.added:,} added now, {result.removed:,} removed.")


@command
@click.argument("action", type=click.Choice(["setup", "add", "remove", "list"]))
@click.argument("member", required=False)
@click.option(
    "--team", "team_name", metavar="NAME", default="team", show_default=True, help="The team to add to."
)
@click.option("--yes", is_flag=True, help="Remove without asking.")
def team(call: Call, action: str, member: str | None, team_name: str, yes: bool) -> None:
    """Administer a team's PostgreSQL database. MEMFLUSH_ADMIN_URL holds its owner's connection URL.

    \b
    setup          make the tables and their policies
    add MEMBER     make a login for one gateway, and print its URL once
    remove MEMBER  delete the login, and all that it has published
    list           show the members of every team
    """
    from memflush.integrations.postgres.administration import ADMIN_URL, Administration

    if (member is None) == (action in ("add", "remove")):
        raise InputError(f"`team {action}` takes {'no' if member else 'a'} member's name.")
    database = Administration(os.environ.get(ADMIN_URL))
    if action == "setup":
        created = database.set_up()
        call.show({"created": created}, "The database is set up." if created else "It was set up already.")
    elif member is None:
        members = database.members()
        lines = [f"{its_team}  {name}" for name, its_team in members.items()]
        call.show({"members": members}, "\n".join(lines) or "There are no members yet.")
    elif action == "add":
        url = database.add(member, team_name)
        text = f"Give this to {member}, for memorySearch.postgres.url. It is not shown again.\n{url}"
        call.show({"member": member, "team": team_name, "url": url}, text)
    else:
        if agreed := call.confirm(f"Remove {member}, and all that they have published?", yes=yes):
            database.remove(member)
        call.show({"removed": agreed}, f"Removed {member}." if agreed else "Nothing was changed.")


COMMANDS = [publish, team]
