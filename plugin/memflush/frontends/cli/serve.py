"""The commands that keep running: `memflush mcp`, `watch` and `review`."""

import logging
import os
import signal
import sys
from contextlib import suppress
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


@command
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any that is free.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def review(call: Call, port: int, no_open: bool) -> None:
    """Check and mend memory in a browser. The page is served to this machine only, until Ctrl-C."""
    from memflush.frontends.review.server import ReviewServer

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        call.memory() as memory,
        ReviewServer(memory, call.invocation, port) as server,
        suppress(KeyboardInterrupt),
    ):
        memory.curator.overview()  # notes that changed are indexed now, and not behind a blank page
        call.show({"url": server.url}, f"Review your memory at {server.url}\nCtrl-C stops it.")
        if not (no_open or call.as_json) and _has_a_desktop():
            click.launch(server.url)
        server.serve_forever()


def _has_a_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))


COMMANDS = [mcp, watch, review]
