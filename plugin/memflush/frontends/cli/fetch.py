"""`memflush fetch`."""

import click

from memflush.frontends.cli.common import Call, command


@command
@click.argument("what", type=click.Choice(["vocabulary"]))
def fetch(call: Call, what: str) -> None:
    """Download the vocabulary for exact token counts. No other command downloads."""
    from memflush.tokens import fetch_vocabulary

    path = fetch_vocabulary()
    call.show({"fetched": what, "path": path}, f"The {what} is in {path}.")


COMMANDS = [fetch]
