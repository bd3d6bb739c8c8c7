"""The `openclaw` command."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from memflush.config.options import ENTRY
from memflush.config.tree import Tree
from memflush.errors import InputError, MemflushError
from memflush.setup.openclaw.draft import Draft
from memflush.setup.openclaw.grants import PLUGIN, PLUGIN_LIST
from memflush.text import clean

_OLDEST = (2026, 9)
_TIMEOUT_SECONDS = 300
_DOCTOR = (
    "If it names settings that OpenClaw has retired, run `openclaw doctor --fix` and then try again. "
    "`memflush install` brings back the flush settings that the doctor deletes."
)


@dataclass(frozen=True)
class Host:
    config: Path

    @property
    def command(self) -> str:
        command = shutil.which("openclaw")
        if command is None:
            raise InputError("There is no `openclaw` on PATH. Install OpenClaw, or add its folder to PATH.")
        return command

    def require_recent(self) -> None:
        answer = self._run("--version", config=self.config)
        version = re.search(r"\b(\d{4})\.(\d+)\.\d+", answer)
        if version and (int(version[1]), int(version[2])) < _OLDEST:
            raise InputError(
                f"This is OpenClaw {version[0]}, and the plugin needs {_OLDEST[0]}.{_OLDEST[1]} or later. "
                "Run `openclaw update`. Or stay on it, and run `memflush watch`, which needs no plugin."
            )

    def validate(self) -> None:
        self._run("config", "validate", config=self.config)

    def install_plugin(self, source: Path, config: Tree) -> None:
        # --force confirms a local source and replaces an older copy. The host's install policy still applies.
        self._manage_plugins(config, "install", str(source), "--force", "--accept-capabilities")

    def uninstall_plugin(self, config: Tree) -> None:
        self._manage_plugins(config, "uninstall", PLUGIN, "--force")

    def _manage_plugins(self, config: Tree, *arguments: str) -> None:
        """The host rewrites the config that it is given, without the comments, so it is given a copy."""
        copy = Draft.of(config)
        why = "A config that names a plugin which is not there yet makes the host record a failed upgrade."
        copy.drop(ENTRY, why)
        copy.discard(PLUGIN_LIST, PLUGIN, why)
        # Beside the real one, because the host finds other files from there.
        handle, name = tempfile.mkstemp(prefix=".memflush-", suffix=".json", dir=self.config.parent)
        path = Path(name)
        try:
            with os.fdopen(handle, "w") as file:
                json.dump(copy.tree, file, indent=2)
            self._run("plugins", *arguments, config=path)
        finally:
            for left in path.parent.glob(f"{path.name}*"):
                left.unlink(missing_ok=True)

    def _run(self, *arguments: str, config: Path) -> str:
        shown = " ".join(["openclaw", *arguments[:2]])
        try:
            done = subprocess.run(
                [self.command, *arguments],
                env={**os.environ, "OPENCLAW_CONFIG_PATH": str(config), "NO_COLOR": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise MemflushError(f"`{shown}` did not finish in {_TIMEOUT_SECONDS} seconds.") from error
        except OSError as error:
            raise MemflushError(f"Cannot run {self.command}: {error.strerror}.") from error
        output = clean(done.stdout.decode(errors="replace")).replace(config.name, self.config.name).strip()
        if done.returncode == 0:
            return output
        if re.search(r"config (is )?invalid|invalid config", output, re.IGNORECASE):
            raise InputError(f"OpenClaw does not accept the config:\n\n{output}\n\n{_DOCTOR}")
        raise MemflushError(f"`{shown}` failed:\n\n{output}\n")
