"""Memory on its way to the agent: unasked before each turn, and through its tools."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memflush.errors import MemflushError
from memflush.recall.expansion import Expansion
from memflush.recall.trace import Brief, Trace
from memflush.search.searcher import Results
from memflush.service.answering import answering
from memflush.service.conversation import Conversation
from memflush.service.recent import Recent
from memflush.store import Store

_BOOTSTRAP_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "MEMORY.md")
_DAILY_NOTE_IN_PROMPT = re.compile(r"^\[Untrusted daily memory: (.+)\]$", re.MULTILINE)
_CONVERSATIONS = 100
_DISCREET_NOTICE = "Search had to do without a model. The owner can see why."

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Additions:
    """What memory adds to one turn."""

    standing: str = ""
    """For the end of the system prompt, and the same from turn to turn."""
    brief: str = ""
    """To go before the person's message."""


class Recollection:
    def __init__(self, store: Store, catch_up: Callable[[Conversation], str | None]) -> None:
        """`catch_up` journals a conversation, and returns the id of its session."""
        self.store = store
        self._catch_up = catch_up
        self._briefs: Recent[tuple[str, str], Brief] = Recent(_CONVERSATIONS)

    @answering
    def before_turn(self, conversation: Conversation, prompt: str, bootstrap_limit: int) -> Additions:
        """`bootstrap_limit` is how many characters of a file such as MEMORY.md the host loads."""
        if not conversation.is_stored:
            return Additions()  # incognito, or mail and webhooks, which anyone can write
        recaller, viewer, session = self.store.recaller, conversation.viewer, self._session(conversation)
        loaded = _loaded_by_host(self.store.settings.workspace, prompt, bootstrap_limit)
        standing = [
            recaller.opening(viewer, session=session, loaded=loaded),
            recaller.handoff(session, viewer),
        ]
        # After those, since it leaves out what they hold.
        brief = recaller.recall(prompt, viewer, session=session, loaded=loaded)
        self._briefs.put(conversation.place, brief)
        _log_shortfall(brief.trace)
        return Additions("\n\n".join(filter(None, standing)), brief.text)

    @answering
    def last_brief(self, conversation: Conversation) -> Brief | None:
        brief = self._briefs.get(conversation.place)
        if brief is None:
            return None
        return replace(brief, trace=replace(brief.trace, notices=_for(conversation, brief.trace.notices)))

    @answering
    def search(self, conversation: Conversation, query: str, limit: int | None) -> Results:
        self.store.index.refresh_notes()
        most = limit or self.store.settings.search.max_results
        results = self.store.searcher.search(query, conversation.viewer, limit=most)
        hits = [replace(hit, notice="") for hit in results.hits]
        return replace(results, hits=hits, notices=_for(conversation, results.notices))

    @answering
    def expand(self, conversation: Conversation, reference: str) -> Expansion:
        return self.store.recaller.expand(reference, conversation.viewer)

    def _session(self, conversation: Conversation) -> str:
        """Read up to now, because a compaction or a reset may have come just before this turn."""
        session = conversation.session_id
        with suppress(MemflushError):  # the background meets the same fault, and tells the owner
            session = self._catch_up(conversation)
        return session or conversation.session_key


def _loaded_by_host(workspace: Path, prompt: str, bootstrap_limit: int) -> set[str]:
    """A file that the host may have cut short does not count."""
    files = (workspace / name for name in _BOOTSTRAP_FILES)
    whole = {file.name for file in files if file.is_file() and file.stat().st_size <= bootstrap_limit}
    return whole.union(_DAILY_NOTE_IN_PROMPT.findall(prompt))


def _for(conversation: Conversation, notices: list[str]) -> list[str]:
    """A notice can name the owner's folders and servers."""
    return [_DISCREET_NOTICE] if notices and not conversation.is_private else notices


def _log_shortfall(trace: Trace) -> None:
    if trace.timed_out:
        log.warning("a recall was cut short at recall.deadlineMs")
    for notice in trace.notices:
        log.warning("a recall fell short. %s", notice)
