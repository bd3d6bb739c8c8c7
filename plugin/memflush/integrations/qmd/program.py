"""Running qmd: its commands, and the server that answers queries."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import orjson

from memflush.errors import MemflushError
from memflush.search.backend import BackendSite
from memflush.text import one_line, shorten
from memflush.version import __version__

INSTALL = "npm install -g @tobilu/qmd"

_ANSWER_SECONDS = 30
_INDEXING_SECONDS = 3_600
_INHERITED = ("PATH", "SYSTEMROOT", "TEMP", "TMPDIR", "LD_LIBRARY_PATH")


class Program:
    """The qmd command, with a home of its own and no way to download."""

    def __init__(self, site: BackendSite) -> None:
        self.folder = site.folder
        self.index = site.folder / "index.sqlite"
        self.model = site.settings.qmd.model_path
        self._command = site.settings.qmd.command
        # Its default models are addresses, which it fetches on first use. A path it only opens.
        absent = str(site.folder / "no-model.gguf")
        self._models = {"embed": str(self.model or absent), "generate": absent, "rerank": absent}
        inherited = os.environ | site.settings.environment
        self.environment = {name: inherited[name] for name in _INHERITED if name in inherited} | {
            "HOME": str(site.folder),
            "XDG_CACHE_HOME": str(site.folder),
            "QMD_CONFIG_DIR": str(site.folder),
            "INDEX_PATH": str(self.index),
            "NODE_LLAMA_CPP_SKIP_DOWNLOAD": "true",  # of llama.cpp's source, where no binary fits
            "NO_COLOR": "1",
            **{f"QMD_{role.upper()}_MODEL": path for role, path in self._models.items()},
        }

    def configure(self, collections: Iterable[Path]) -> None:
        listed = {folder.name: {"path": str(folder), "pattern": "*.md"} for folder in collections}
        config = {"collections": listed, "models": self._models}
        (self.folder / "memflush.yml").write_bytes(orjson.dumps(config))  # JSON is YAML

    def find(self) -> str:
        command = shutil.which(Path(self._command).expanduser(), path=self.environment.get("PATH"))
        if command is None:
            raise MemflushError(f"`{self._command}` was not found. To install it: {INSTALL}")
        if self.model and not self.model.is_file():
            raise MemflushError(f"memorySearch.qmd.modelPath is {self.model}, which is not a file")
        return command

    def arguments(self, step: str) -> list[str]:
        # With a name, it does not look for a project's `.qmd` in the folders above.
        return [self.find(), "--index", "memflush", step]

    def run(self, step: str) -> None:
        try:
            done = subprocess.run(
                self.arguments(step),
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_INDEXING_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise MemflushError(f"`qmd {step}` did not end") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines()
            said = next((line for line in lines if "Error:" in line), "".join(lines[-1:]))
            raise MemflushError(f"`qmd {step}` failed: {shorten(one_line(said), 200)}")


class QueryServer:
    """`qmd mcp` on stdio. It ends when its input does, so it cannot outlive memflush."""

    def __init__(self, program: Program) -> None:
        self._lock = threading.Lock()
        self._ids = count()
        self._process = subprocess.Popen(
            program.arguments("mcp"),
            cwd=program.folder,
            env=program.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # `qmd` is a launcher, and a child that hangs must be ended with it
        )
        client = {"name": "memflush", "version": __version__}
        self._call("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def query(self, searches: list[dict[str, str]], collections: list[str], limit: int) -> list[str]:
        arguments = {"searches": searches, "collections": collections, "limit": limit, "rerank": False}
        result = self._call(
            "tools/call", {"name": "query", "arguments": arguments | {"candidateLimit": limit}}
        )
        try:
            return [str(hit["file"]) for hit in result["structuredContent"]["results"]]
        except (KeyError, TypeError):
            raise MemflushError(f"its answer has no results: {shorten(str(result), 200)}") from None

    def close(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            assert self._process.stdin
            self._process.stdin.close()
            self._process.wait(2)
        if self.is_running and sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _call(self, method: str, params: Mapping[str, object]) -> Any:
        with self._lock:
            id_ = next(self._ids)
            watchdog = threading.Timer(_ANSWER_SECONDS, self.close)  # the next `publish` starts another
            watchdog.daemon = True
            watchdog.start()
            try:
                self._send({"id": id_, "method": method, "params": params})
                for line in self._process.stdout or ():
                    with suppress(orjson.JSONDecodeError, AttributeError):  # llama.cpp prints there too
                        if (message := orjson.loads(line)).get("id") == id_:
                            return message.get("result") or message.get("error")
            finally:
                watchdog.cancel()
        raise MemflushError("it has stopped")

    def _send(self, message: Mapping[str, object]) -> None:
        try:
            assert self._process.stdin
            self._process.stdin.write(orjson.dumps({"jsonrpc": "2.0", **message}) + b"\n")
            self._process.stdin.flush()
        except (OSError, ValueError):
            raise MemflushError("it has stopped") from None
