"""memflush as other programs meet it: the command, the children that speak JSON-RPC, and PostgreSQL."""

import hashlib
import itertools
import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from memflush import __version__
from memflush.frontends.cli import main

ROOT = Path(__file__).parents[2]
RELEASES = ROOT / "fixtures" / "released"
_HUNG_SECONDS = 120


@contextmanager
def sandbox(folder):
    """An empty home with no keys, in which a download would meet a proxy that is not listening."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "HOME": str(folder),
            "XDG_CACHE_HOME": str(folder / ".cache"),
            "OPENCLAW_STATE_DIR": str(folder / "state"),
            "OPENCLAW_NO_AUTO_UPDATE": "1",
            "DO_NOT_TRACK": "1",
            "TZ": "UTC",
            "https_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}",
        }
        (folder / "state").mkdir(exist_ok=True)
        with patch.dict(os.environ, environment, clear=True):
            yield


def state_folder(workspace):
    """Where release 0a722a5 keeps a workspace's journal."""
    digest = hashlib.blake2b(str(workspace.resolve()).encode(), digest_size=8).hexdigest()
    return Path(os.environ["OPENCLAW_STATE_DIR"], "memflush", f"{workspace.name[:40]}-{digest}")


def require(program):
    return shutil.which(program) or pytest.skip(f"needs {program} on PATH")


def memflush(*arguments, code=0, answer=None):
    """What a command prints with --json."""
    with patch.object(logging.root, "handlers", []):  # a command sets up logging for itself
        result = CliRunner().invoke(main, [*map(str, arguments), "--json"], answer, catch_exceptions=False)
    assert result.exit_code == code, f"{arguments}: {result.output}"
    return json.loads(result.stdout)


@contextmanager
def child(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-P", "-m", *map(str, arguments)], **pipes, **options) as process:
        watchdog = threading.Timer(_HUNG_SECONDS, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            process.terminate()
            process.wait()
            watchdog.cancel()


class Peer:
    """The other end of a child's JSON-RPC. It keeps the child's own requests, and gives each one answer."""

    def __init__(self, process, answer=None):
        self._process, self._ids = process, itertools.count(1)
        self.answer, self.requests = answer, []

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._process.stdin, flush=True)

    def call(self, method, **params):
        id = next(self._ids)
        self.send(id=id, method=method, params=params)
        for message in map(json.loads, self._process.stdout):
            if "method" not in message and message["id"] == id:
                assert "error" not in message, f"{method}: {message['error']}"
                return message["result"]
            if "method" in message and "id" in message:
                self.requests.append(message)
                self.send(id=message["id"], result=self.answer)
        raise AssertionError(f"The child ended before it answered {method}.")


@contextmanager
def gateway(workspace, settings=None):
    """The gateway's child, started as the adapter starts it."""
    config = {
        "agents": {"defaults": {"workspace": str(workspace)}},
        "plugins": {"entries": {"memflush": {"config": settings or {}}}},
    }
    with child("memflush.frontends.gateway") as process:
        peer = Peer(process)
        state, now = os.environ["OPENCLAW_STATE_DIR"], time.time() * 1000
        peer.greeting = peer.call("start", version=__version__, started=now, stateDir=state, config=config)
        yield peer


@contextmanager
def postgres():
    """The URL of a new PostgreSQL on loopback. It refuses to run as root."""
    programs = Path(require("initdb")).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="memflush-postgres-") as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k {folder}")
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
