# mypy: allow-untyped-calls
"""The tests' gateway, with what measuring needs: direct tool calls and time to index."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

from memflush.resources import cache_dir
from tests.gateway.gateway import TOKEN, Gateway
from tests.gateway.model import ScriptedModel

Json = dict[str, Any]


class Lab(Gateway):
    def invoke(self, tool: str, agent: str = "main", **arguments: object) -> tuple[Json, float]:
        """A tool's result, and the milliseconds until it had come back over HTTP."""
        body = json.dumps({"tool": tool, "args": arguments, "sessionKey": f"agent:{agent}:main"}).encode()
        headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
        began = time.perf_counter()
        with urlopen(Request(f"http://127.0.0.1:{self._port}/tools/invoke", body, headers)) as response:
            result = json.load(response)["result"]
        return result, 1000 * (time.perf_counter() - began)

    def index(self) -> None:
        """OpenClaw's own index, for all agents. The gateway must be stopped."""
        command = ["openclaw", "memory", "index", "--force"]
        subprocess.run(command, env=self.environment, cwd=self.home, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def lab(openclaw: Path, model: ScriptedModel, *config: Json) -> Iterator[Lab]:
    """Not yet started."""
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as home,
        Lab(openclaw, Path(home), model, *config) as gateway,
    ):
        gateway.environment["XDG_CACHE_HOME"] = str(cache_dir().parent)
        yield gateway
