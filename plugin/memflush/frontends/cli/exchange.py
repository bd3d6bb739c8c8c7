"""`memflush import`, `export`, `backup` and `restore`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from memflush.frontends.cli.common import FILE, Call, command, progress_bar

if TYPE_CHECKING:
    from memflush.exchange.restore import Restored

_location = click.argument("location", metavar="[URL|FILE]", required=False)
_user = click.option("--user", metavar="ID", help="Your user id in Mem0.")


@command
@click.argument("peer", type=click.Choice(["mem0", "mem9", "jsonl"], case_sensitive=False))
@_location
@_user
def import_(call: Call, peer: str, location: str | None, user: str | None) -> None:
    """Bring another tool's memories into your private notes, each under its own date.

    Secrets are removed and repeats left out. Running it again adds only what is new.

    \b
    mem0 --user ID       the hosted platform, with MEM0_API_KEY
    mem0 FILE --user ID  the open-source library; FILE is its configuration, in JSON
    mem9 [URL]           with MEM9_API_KEY
    jsonl FILE           lines like {"text": "…", "date": "2026-03-01"}
    """
    from memflush.text import count

    with call.memory(fills=True) as memory, progress_bar() as progress:
        result = memory.import_from(peer, location, user=user, progress=progress)
    call.show(
        result,
        f"Read {result.read:,} from {result.origin}. Wrote {count(result.written, 'item')} "
        f"into {count(len(result.notes), 'daily note')}; {result.repeats:,} were known already.",
    )


@command
@click.argument("peer", type=click.Choice(["mem0", "mem9", "cognee", "jsonl"], case_sensitive=False))
@_location
@_user
@click.option("--dataset", metavar="NAME", help="The dataset in Cognee.  [default: memflush]")
@click.option("--prune", is_flag=True, help="Also remove earlier exports of items that no longer hold.")
def export(
    call: Call, peer: str, location: str | None, user: str | None, dataset: str | None, prune: bool
) -> None:
    """Send your live, private items to another tool. Running it again sends only what is missing.

    \b
    mem0 --user ID       the hosted platform, with MEM0_API_KEY
    mem0 FILE --user ID  the open-source library; FILE is its configuration, in JSON
    mem9 [URL]           with MEM9_API_KEY
    cognee [URL]         a Cognee server, with COGNEE_API_KEY if it wants one
    jsonl FILE           one JSON object for each item
    """
    from memflush.text import count

    with call.memory() as memory, progress_bar() as progress:
        result = memory.export_to(peer, location, user=user, dataset=dataset, prune=prune, progress=progress)
    text = f"{result.destination} has your {count(result.live, 'live item')}; {result.sent:,} sent now."
    if result.removed:
        text += f" Removed {count(result.removed, 'outdated item')}."
    if result.outdated:
        text += f" It still has {count(result.outdated, 'outdated item')}, which --prune removes."
    call.show(result, text)


@command
@click.argument("file", type=FILE)
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup(call: Call, file: Path, overwrite: bool) -> None:
    """Save the notes, the journal and the receipts to one private zip file.

    The gateway may keep running. The file holds your conversations, and is not encrypted.
    """
    from humanfriendly import format_size

    from memflush.text import count

    with call.memory() as memory:
        result = memory.backup(file, overwrite=overwrite)
    saved = f"{count(result.notes, 'note')} and {count(result.messages, 'message')}"
    left_out = [f"Left out, as outside the workspace or unreadable: {name}" for name in result.left_out]
    call.show(result, "\n".join([f"Saved {saved} to {result.file} ({format_size(result.size)}).", *left_out]))


@command
@click.argument("file", type=FILE)
@click.option(
    "--prefer",
    type=click.Choice(["backup", "workspace"]),
    help="Which version of a note that differs to use. The other is set aside.",
)
@click.option("--merge", is_flag=True, help="Accept the backup of another memory.")
@click.option("--dry-run", is_flag=True, help="Check the file and show what would change.")
def restore(call: Call, file: Path, prefer: str | None, merge: bool, dry_run: bool) -> None:
    """Add what a backup has and this memory lacks, here or on another machine.

    What you have forgotten since stays forgotten. If it is cut short, run it again.
    """
    with call.memory(fills=True) as memory, progress_bar() as progress:
        result = memory.restore(file, prefer=prefer, merge=merge, dry_run=dry_run, progress=progress)
    call.show(result, _restored(result))


def _restored(result: "Restored") -> str:
    from memflush.text import count

    added = f"{count(len(result.written), 'note')} and {count(result.messages, 'message')}"
    lines = [f"{'Added' if result.applied else 'Would add'} {added} from the backup of {result.made:%F %R}."]
    if result.later_forgets:
        lines += [f"What {count(result.later_forgets, 'later forget')} took stays forgotten."]
    lines += [f"{'Settled' if result.set_aside else 'Differs'}: {name}" for name in result.differing]
    lines += [f"The other version: {name}" for name in result.set_aside]
    return "\n".join(lines)


COMMANDS = [import_, export, backup, restore]
