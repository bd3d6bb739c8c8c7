"""`memflush review`."""

import os
import signal
import sys
from contextlib import suppress

import click

from memflush.frontends.cli.common import Call, command


@command
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any that is free.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def review(call: Call, port: int, no_open: bool) -> None:
    """Check and mend memory in a browser. The page is served to this machine only, until Ctrl-C."""
    from memflush.frontends.review.server import ReviewServer

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with call.memory() as memory, ReviewServer(memory.curator, port) as server, suppress(KeyboardInterrupt):
        memory.curator.overview()  # notes that changed are indexed now, and not behind a blank page
        call.show({"url": server.url}, f"Review your memory at {server.url}\nCtrl-C stops it.")
        if not (no_open or call.as_json) and _has_a_desktop():
            click.launch(server.url)
        server.serve_forever()


def _has_a_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    has_display = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    return sys.stdout.isatty() and (has_display or sys.platform in ("darwin", "win32"))


COMMANDS = [review]
