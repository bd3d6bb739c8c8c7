"""All that memory adds to one turn: the standing text and the brief."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from memflush.audience import PRIVATE, Viewer, viewer_in
from memflush.config.settings import Settings
from memflush.notes.item import Item
from memflush.notes.promoted import Sectioned
from memflush.recall.instructions import Instructions, Section
from memflush.recall.recaller import Recaller
from memflush.recall.trace import Brief
from memflush.text import decode
from memflush.tokens import count_tokens

BOOTSTRAP_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")
TASK_FILES = ("AGENTS.md",)
"""All that the host gives a subagent. A scheduled job may get more, but never MEMORY.md."""
BOOTSTRAP_LIMIT = 20_000
"""How many characters of each file the host loads, unless it is told otherwise."""
PARTS = ("rules", "opening", "handoff", "brief")
"""What a prompt can be given. The opening is the latest notes."""

_DAILY_NOTE_IN_PROMPT = re.compile(r"^\[Untrusted daily memory: (.+)\]$", re.MULTILINE)


@dataclass(frozen=True)
class Additions:
    """What the host is sent of a `Context`."""

    standing: str = ""
    brief: str = ""


@dataclass(frozen=True)
class ContextLine:
    part: str
    """`standing` or `brief`."""
    text: str
    reason: str
    tokens: int
    reference: str
    """The id of its item, or another name for its source."""


@dataclass(frozen=True)
class Context:
    standing: str
    """For the end of the system prompt, and the same from turn to turn."""
    brief: Brief
    """To go before the person's message."""
    lines: list[ContextLine]
    unfitted: list[Item]
    """The rules that `recall.standingTokens` has no room for."""
    parts: dict[str, str] = field(default_factory=dict, repr=False)
    """The same text as in `standing` and `brief`, by its name in `PARTS`."""


@dataclass(frozen=True)
class Loaded:
    """What the host puts into the prompt by itself."""

    paths: Collection[str] = ()
    text: str = ""
    """Of the files that it loads on every turn."""

    @cached_property
    def reworded(self) -> set[str]:
        """The ids of the items that it has in a person's own words, which ours would contradict."""
        return Sectioned.of(self.text.split("\n")).reworded


def context_for(
    recaller: Recaller,
    prompt: str,
    viewer: Viewer,
    loaded: Loaded,
    session: str | None = None,
    *,
    turn: str | None = None,
    is_task: bool = False,
    is_trial: bool = False,
) -> Context:
    """Nothing in it is said twice. A task, such as a subagent's, has no use for the latest notes.

    `turn` is the host's name for a person's turn. Without one, it is taken for the first of the day.
    """
    texts = recaller.standing

    def choose() -> tuple[Instructions, dict[str, Section]]:
        rules = texts.rules.given(viewer, session, prompt, loaded.text)
        sections = {"rules": rules.block}
        in_view = rules.block.marks | loaded.reworded
        if not is_task:
            sections["opening"] = texts.opening(viewer, session, loaded.paths, in_view)
        if session:
            sections["handoff"] = texts.handoff(session, viewer, in_view)
        return rules, sections

    rules, named = recaller.in_time(choose) or (Instructions(), {})
    sections = list(named.values())
    standing = _joined(*(section.text for section in sections))
    given = {mark for section in [*sections, rules.amendments] for mark in section.marks} | loaded.reworded
    brief = recaller.recall(
        prompt, viewer, session=session, loaded=loaded.paths, given=given, is_trial=is_trial
    )
    told = [hit.reference for hit in brief.hits]
    due = None if is_task else recaller.in_time(lambda: recaller.reminder(viewer, turn, told))
    leading = [rules.amendments, due or Section()]
    lines = [*_lines("standing", sections), *_lines("brief", leading), *_recalled(brief)]
    amended = replace(brief, text=_joined(*(section.text for section in leading), brief.text))
    parts = {name: section.text for name, section in named.items()} | {"brief": amended.text}
    return Context(standing, amended, lines, list(rules.unfitted), parts)


def rules_of_new_session(recaller: Recaller, settings: Settings) -> Instructions:
    """For a private one, before anything is said."""
    loaded = loaded_by_host(settings.workspace, "", BOOTSTRAP_LIMIT)
    return recaller.standing.rules.given(viewer_in(PRIVATE, settings.agent), None, "", loaded.text)


def loaded_by_host(
    workspace: Path, prompt: str, bootstrap_limit: int, names: Sequence[str] = BOOTSTRAP_FILES
) -> Loaded:
    """A file that the host may have cut short does not count."""
    files = (workspace / name for name in names)
    whole = [file for file in files if file.is_file() and file.stat().st_size <= bootstrap_limit]
    paths = {file.name for file in whole}.union(_DAILY_NOTE_IN_PROMPT.findall(prompt))
    return Loaded(paths, "\n".join(map(_text_of, whole)))


def _text_of(file: Path) -> str:
    try:
        return decode(file.read_bytes())
    except OSError:
        return ""  # nor can the host read it, and the index reports it


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _lines(part: str, sections: Sequence[Section]) -> Iterator[ContextLine]:
    for line in (line for section in sections for line in section.lines):
        yield ContextLine(part, line.text, str(line.reason), count_tokens(line.text), line.mark)


def _recalled(brief: Brief) -> Iterator[ContextLine]:
    """A brief that a model has retold has no line for each hit."""
    shown = [line for line in brief.text.split("\n") if line.startswith("- ")]
    for hit in brief.hits:
        text = next((line for line in shown if line.endswith(f"{hit.reference})")), f"- {hit.text}")
        reason = "bears on this message"
        if hit in brief.trace.corrections:
            reason = "replaces a line of the standing text"
        yield ContextLine("brief", text, reason, count_tokens(text), hit.reference)
