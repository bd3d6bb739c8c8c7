"""`python -m memflush.frontends.gateway`: serves the adapter on stdio until stdin ends."""

import ctypes
import io
import logging
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import BinaryIO

_EXIT_SECONDS = 3
_REQUEST_THREADS = 4
_M_ARENA_MAX = -8


def main() -> None:
    output = _claim_stdout()
    if isinstance(sys.stderr, io.TextIOWrapper):
        # The adapter reads UTF-8, and a pipe on Windows has a legacy code page.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    _share_one_heap()
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("memflush").setLevel(logging.INFO)
    # Ctrl-C reaches the whole process group, and the gateway still has events to send as it stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    # Imported only now, when nothing that a library prints on import can reach the adapter.
    from memflush.frontends.gateway.logs import Repeats
    from memflush.frontends.gateway.rpc import Method, Peer
    from memflush.frontends.gateway.server import Server

    logging.getLogger().handlers[0].addFilter(Repeats())
    peer = Peer(output)
    server = Server(peer)
    in_order, any_order = ThreadPoolExecutor(1), ThreadPoolExecutor(_REQUEST_THREADS)
    # A lane of their own, so that a slow tool keeps no reply waiting.
    turns = ThreadPoolExecutor(_REQUEST_THREADS)
    methods = {
        "start": Method(server.start, in_order),
        "event": Method(server.event, in_order),
        "prompt": Method(server.prompt, turns),
        "turn": Method(server.turn, turns),
        "tool": Method(server.tool, any_order),
        "command": Method(server.command, any_order),
    }
    peer.serve(sys.stdin.buffer, methods)
    wait([in_order.submit(server.stop)], _EXIT_SECONDS)
    # A normal exit would wait for a thread in a model call. Whatever is cut short stays pending.
    os._exit(0)


def _share_one_heap() -> None:
    """glibc gives each thread a heap, and each would stay as large as the longest note that it has parsed."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").mallopt(_M_ARENA_MAX, 1)


def _claim_stdout() -> BinaryIO:
    """The real stdout. Anything else that writes there, even from C, goes to stderr from now on."""
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    return output


if __name__ == "__main__":
    main()
