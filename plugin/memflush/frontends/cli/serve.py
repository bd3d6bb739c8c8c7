"""`memflush mcp` and `memflush watch`."""

import logging
import signal
from functools import partial

import click

from memflush import extras
from memflush.frontends.cli.common import Call, command


@command
def mcp(call: Call) -> None:
    """Offer search, recall, expand and remember to any agent, as an MCP server on stdio.

    The agent sees all that you do. Standard output is the protocol's, with or without --json.
    """
    extras.require("mcp", extra="mcp")
    from memflush.frontends.mcp import server_for

    # Python's own handling of Ctrl-C would wait for the thread that reads stdin. A write survives a kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with call.memory() as memory:
        server_for(memory).run("stdio")


@command
@click.option("--model", metavar="MODEL", help="anthropic/<model>, openai/<model> or local.")
def watch(call: Call, model: str | None) -> None:
    """Follow OpenClaw's transcripts and flush them, for versions that cannot load the plugin.

    OpenClaw's own model is out of reach from here, so name one. Runs until Ctrl-C or SIGTERM.
    """
    from memflush.integrations import older_hosts
    from memflush.text import count

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    logging.getLogger("memflush").setLevel(logging.INFO)
    state = older_hosts.watch(call.settings(), model, partial(click.echo, err=True))
    call.show(state, f"Stopped, with {count(state.pending_messages, 'message')} pending.")


COMMANDS = [mcp, watch]
