"""`memflush import` and `memflush export`."""

import click

from memflush.frontends.cli.common import Call, command, progress_bar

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


COMMANDS = [import_, export]
