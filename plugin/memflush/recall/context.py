"""All that memory adds to one turn: the standing text and the brief."""

import re
from dataclasses import dataclass
from pathlib import Path

from memflush.audience import Viewer
from memflush.recall.recaller import Recaller
from memflush.recall.trace import Brief

_BOOTSTRAP_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")
_DAILY_NOTE_IN_PROMPT = re.compile(r"^\[Untrusted daily memory: (.+)\]$", re.MULTILINE)


@dataclass(frozen=True)
class Additions:
    """What memory adds to one turn."""

    standing: str = ""
    """For the end of the system prompt, and the same from turn to turn."""
    brief: str = ""
    """To go before the person's message."""


def context_for(
    recaller: Recaller, prompt: str, viewer: Viewer, session: str, loaded: set[str]
) -> tuple[str, Brief]:
    """The standing text and the brief. Neither repeats the files that the host has `loaded`."""
    standing = [recaller.opening(viewer, session=session, loaded=loaded), recaller.handoff(session, viewer)]
    # After those, since it leaves out what they hold.
    brief = recaller.recall(prompt, viewer, session=session, loaded=loaded)
    return "\n\n".join(filter(None, standing)), brief


def loaded_by_host(workspace: Path, prompt: str, bootstrap_limit: int) -> set[str]:
    """A file that the host may have cut short does not count."""
    files = (workspace / name for name in _BOOTSTRAP_FILES)
    whole = {file.name for file in files if file.is_file() and file.stat().st_size <= bootstrap_limit}
    return whole.union(_DAILY_NOTE_IN_PROMPT.findall(prompt))
