"""One real OpenClaw in a scratch folder: its config, its gateway, and a client to chat with it."""

import http.client
import json
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import json5
import psutil

from tests.desk import is_under
from tests.gateway.host import OFFLINE, environment
from tests.gateway.loopback import eventually, free_port

TOKEN = "token-of-a-test-gateway"
CHILD_MODULE = "memflush.frontends.gateway"
RELOADED = "config hot reload applied"
MOVED_CLOCK = """\
import pathlib, time
real, ahead = time.time, pathlib.Path(__file__).with_name("ahead")
time.time = lambda: real() + int(ahead.read_text())
"""


def merged(base, *changes):
    for change in changes:
        base = base | {
            key: merged(base.get(key, {}), value) if isinstance(value, dict) else value
            for key, value in change.items()
        }
    return base


class Gateway:
    """Stopped until `start()`. Leaving the `with` block ends its processes."""

    def __init__(self, openclaw, home, model, *config):
        self.home = home
        self.state = home / ".openclaw"
        self.environment = environment(home)
        self.process = self._client = None
        self._openclaw = openclaw
        self._port = free_port()
        self._log = home / "gateway.log"
        self._config = self.state / "openclaw.json"
        self.state.mkdir()
        self._config.write_text("{}")
        self.configure(OFFLINE, self._base_config(model), *config)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def configure(self, *changes):
        config = merged(json5.loads(self._config.read_text()), *changes)
        draft = self._config.with_suffix(".draft")
        draft.write_text(json.dumps(config, indent=2))
        draft.replace(self._config)

    def reload(self, change):
        """Change the config of the running gateway, and wait until it has taken that in."""
        earlier = self.log().count(RELOADED)
        self.configure(change)
        eventually(lambda: self.log().count(RELOADED) > earlier, "the reload", seconds=120)

    def rig_clock(self):
        """Every Python that the host starts then adds the seconds in a file to the time."""
        folder = self.home / "clock"
        folder.mkdir()
        (folder / "ahead").write_text("0")
        (folder / "sitecustomize.py").write_text(MOVED_CLOCK)
        self.environment["PYTHONPATH"] = str(folder)

    def move_clock(self, days):
        """To so many days from now. The host's own stays."""
        draft = self.home / "clock/draft"
        draft.write_text(str(days * 86_400))
        draft.replace(self.home / "clock/ahead")

    def install(self):
        self.run("memflush", "install", "--yes", "--no-fetch")

    def run(self, *command):
        """The output of a command that is run in the host's environment, and must succeed."""
        done = subprocess.run(
            command, env=self.environment, cwd=self.home, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self):
        with self._log.open("a") as log:
            self.process = self._spawn(self._openclaw, "gateway", "run", stdout=log, stderr=log)
        eventually(self._is_ready, "the gateway to start", seconds=300)
        script, folder = Path(__file__).with_name("client.mjs"), self._openclaw.resolve().parent
        self._client = self._spawn(
            "node", script, folder, f"ws://127.0.0.1:{self._port}", TOKEN, stdout=subprocess.PIPE
        )

    def kill(self):
        """SIGKILL, for the gateway and not for its children."""
        if self.process and self.process.poll() is None:
            # The `openclaw` command may be only a launcher, with the gateway as its child.
            for process in psutil.Process(self.process.pid).children():
                with suppress(psutil.NoSuchProcess):
                    if process.name().startswith("openclaw"):
                        process.kill()
        for process in filter(None, [self._client, self.process]):
            with process:
                process.kill()
        self.process = self._client = None

    def request(self, method, **params):
        print(json.dumps({"method": method, "params": params}), file=self._client.stdin, flush=True)
        line = next(line for line in self._client.stdout if line.startswith("answer "))
        answer = json.loads(line.removeprefix("answer "))
        assert "error" not in answer, answer
        return answer.get("result")

    def say(self, session_key, text):
        """The reply to a message from the owner in the web chat."""
        end = self.request("chat.send", sessionKey=session_key, message=text)
        assert end["state"] == "final", end
        return "".join(part.get("text", "") for part in end.get("message", {}).get("content", []))

    def say_once(self, session_key, text):
        """The output of a one-shot run, which needs the gateway to be stopped."""
        return self.run("openclaw", "agent", "--local", "--session-key", session_key, "--message", text)

    def log(self):
        return self._log.read_text()

    def workspace(self, agent="main"):
        return self.home / f"workspace-{agent}"

    def notes(self, folder="memory", agent="main"):
        return "".join(path.read_text() for path in sorted((self.workspace(agent) / folder).rglob("*.md")))

    def wait_for_note(self, text, folder="memory", agent="main"):
        eventually(lambda: text in self.notes(folder, agent), f"{text!r} in {folder}/")

    def stores(self, text):
        """Whether any file that memflush writes holds the text."""
        return is_under([self.state / "memflush", *self.home.glob("workspace-*")], text)

    def children(self):
        """The memflush processes of this host, whether their parent lives or not."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            with suppress(psutil.Error):
                if CHILD_MODULE in (process.info["cmdline"] or []) and Path(process.cwd()) == self.home:
                    found.append(process)
        return found

    def _base_config(self, model):
        return {
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": self._port,
                "auth": {"mode": "token", "token": TOKEN},
                "controlUi": {"enabled": False},
            },
            "logging": {"file": str(self.home / "openclaw.log")},
            "models": {"mode": "replace", "providers": {"scripted": model.provider()}},
            "agents": {
                "defaults": {
                    "model": {"primary": "scripted/first"},
                    "heartbeat": {"every": "0m"},
                    "compaction": {"keepRecentTokens": 500},
                    "skipBootstrap": True,
                    "skills": [],
                },
                "entries": {"main": {"workspace": str(self.workspace())}},
            },
            "tools": {"profile": "coding"},
            "memory": {"search": {"provider": "none"}},
            "plugins": {
                "allow": ["memory-core", "telegram"],
                "entries": {"memory-core": {"config": {"dreaming": {"enabled": False}}}},
            },
        }

    def _spawn(self, *command, **streams):
        return subprocess.Popen(
            command, env=self.environment, cwd=self.home, stdin=subprocess.PIPE, text=True, **streams
        )

    def _is_ready(self):
        assert self.process.poll() is None, self.log()
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=10)
        with closing(connection), suppress(OSError):
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        return False
