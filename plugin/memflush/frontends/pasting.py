"""Advice names a command in backticks. Here it gets what it needs to reach the same memory when pasted."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from memflush.doctor.check import Diagnosis

COMMAND = re.compile(r"`memflush ([a-z][^`\n]*)`")


@dataclass(frozen=True)
class Invocation:
    """What stands before and after a command's own words, quoted for the shell."""

    program: str = "memflush"
    options: str = ""

    @classmethod
    def of(cls, workspace: Path | None, config: Path | None, agent: str | None) -> Self:
        """Paths are made absolute, as the command may be pasted in another folder."""
        paths = {"--workspace": workspace, "--config": config}
        given = [(name, str(path.expanduser().absolute())) for name, path in paths.items() if path]
        options = [word for pair in [*given, ("--agent", agent or "")] if pair[1] for word in pair]
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        program = ["memflush"] if shutil.which("memflush") else [sys.executable, "-m", "memflush"]
        return cls(join(program), join(options))

    def complete(self, text: str, is_quoted: Callable[[str], bool] = lambda command: False) -> str:
        """A command that is part of somebody's words stays as it is."""

        def completed(found: re.Match[str]) -> str:
            line = " ".join(filter(None, [self.program, found[1], self.options]))
            return found[0] if is_quoted(found[0]) else f"`{line}`"

        return COMMAND.sub(completed, text)

    def complete_fixes(self, diagnosis: Diagnosis) -> Diagnosis:
        checks = [replace(check, fix=self.complete(check.fix)) for check in diagnosis.checks]
        return replace(diagnosis, checks=checks)
