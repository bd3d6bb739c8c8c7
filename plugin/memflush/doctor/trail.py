"""Looks for a fact wherever it may have got stuck, and picks the trail that leads furthest."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path

from rapidfuzz.distance import OSA

from memflush.curation.audit import AuditedItem, describe
from memflush.curation.items import Placed, Shelf
from memflush.errors import MemflushError
from memflush.journal.records import Disposition, Finding
from memflush.journal.reports import Spoken
from memflush.language.terms import all_terms, subject_terms
from memflush.message import Entry, Message, Role, Skip
from memflush.notes.item import Status
from memflush.redaction import redact
from memflush.search.hit import Hit
from memflush.search.units import passages
from memflush.store import Store
from memflush.text import decode, is_question, one_line, sentences_of
from memflush.transcripts.source import Source

EXCLUDED = "excluded"
"""Beside the reasons of `Skip`, for a message that the journal never gets."""

_ENOUGH_OF_THE_WORDS = 0.45
_PASSAGE_TOKENS = 80
_SHORTEST_ROOT = 4
_SHORTEST_MISSPELT = 5

_NEARLY_AS_GOOD = 0.7
"""A note is shorter than what was said, so it may match this much less and still be the same thing."""
_ECHO = 0.75
"""The agent repeats the user's words, even to say that it does not know."""
_CONVINCING = 0.9
_GIST = 0.5
_TEXT_FILES = (".md", ".markdown", ".txt", ".rst", ".org")
_NOT_THE_USERS = {"node_modules", "venv", "site-packages"}
_MOST_FILES = 2_000
_MOST_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Place:
    path: str
    line: int
    is_searched: bool = True

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Trail:
    """How far one fact got, as far as anything still shows."""

    passage: str
    """The words that matched. Empty for what memflush was told not to keep."""
    spoken: Spoken | None = None
    proposal: Finding | None = None
    flush: int | None = None
    item: AuditedItem | None = None
    was_reworded: bool = False
    """Whether a person has changed the item, and it no longer says this."""
    place: Place | None = None


@dataclass(frozen=True)
class Match:
    share: float
    """Of the fact's words, from 0 to 1."""
    passage: str
    line: int = 1


class Sought:
    """Whether a text says roughly what the user typed. It needs no index, which may be the broken link."""

    def __init__(self, fact: str) -> None:
        self._weights = subject_terms(fact) or dict.fromkeys(all_terms(fact), 1.0)
        # A journal has millions of words, and few different ones.
        self._terms_in_word = cache(self._terms_like)

    @property
    def is_empty(self) -> bool:
        return not self._weights

    def find(self, text: str) -> Match | None:
        """The best passage. A long text has most words somewhere, so they must stand together."""
        if not self._share_of(text):
            return None
        matches = [
            Match(self._share_of(passage), one_line(passage), lines + 1)
            for lines, passage in passages(text, _PASSAGE_TOKENS)
        ]
        return max((match for match in matches if match.share), key=lambda match: match.share, default=None)

    def find_statement(self, text: str) -> Match | None:
        """Leaves questions out: whoever asks why it is not remembered has often just asked the agent."""
        if not self._share_of(text):
            return None
        return self.find(" ".join(s for s in sentences_of(text) if not is_question(s)))

    def share_kept(self, passage: str, note: str) -> float:
        """Of the fact's words that a passage has, the share that a note of it has too."""
        said = self._terms_in(passage)
        return len(said & self._terms_in(note)) / max(len(said), 1)

    def _terms_in(self, text: str) -> frozenset[str]:
        return frozenset[str]().union(*map(self._terms_in_word, set(text.split())))

    def _share_of(self, text: str) -> float:
        """0 unless it is enough. One word in common is chance."""
        found = self._terms_in(text)
        share = sum(self._weights[term] for term in found) / sum(self._weights.values())
        return share if share >= _ENOUGH_OF_THE_WORDS and len(found) >= min(2, len(self._weights)) else 0

    def _terms_like(self, word: str) -> frozenset[str]:
        terms = set(all_terms(word))
        long = [term for term in terms if len(term) >= _SHORTEST_ROOT]
        return frozenset(
            wanted for wanted in self._weights if wanted in terms or any(_alike(wanted, t) for t in long)
        )


def _alike(one: str, other: str) -> bool:
    """One root, as in "backup" and "back up", or a slip of one letter. Numbers must be exact."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < _SHORTEST_ROOT or not (one + other).isalpha():
        return False
    return longer.startswith(shorter) or (
        len(shorter) >= _SHORTEST_MISSPELT and OSA.distance(one, other, score_cutoff=1) <= 1
    )


@dataclass(frozen=True)
class _Lead:
    share: float
    trail: Trail
    rank: int = 0
    """Among equal shares, the higher wins."""


class Tracker:
    def __init__(self, store: Store, matcher: Sought) -> None:
        self._store = store
        self._matcher = matcher
        self._shelf = Shelf(store)
        self._paths = self._shelf.paths()
        self._items = {
            placed.item.id: placed for placed in self._shelf.items(filter(self._reads, self._paths))
        }

    def best_trail(self) -> Trail | None:
        proposals = list(self._proposals())
        furthest_first = [
            [*self._noted(), *self._own_notes(), *(lead for lead in proposals if lead.trail.item)],
            list(self._unsearched_files()),
            [lead for lead in proposals if not lead.trail.item],
            list(self._journalled()),
        ]
        if _best_share(furthest_first) < _CONVINCING:  # it means reading every transcript again
            furthest_first.append(list(self._withheld()))
        enough = _NEARLY_AS_GOOD * _best_share(furthest_first)
        bests = (max(leads, key=lambda lead: (lead.share, lead.rank)) for leads in furthest_first if leads)
        return next((lead.trail for lead in bests if lead.share >= enough), None)

    def trail_of(self, hit: Hit) -> Trail:
        """For what was found by its meaning, in other words."""
        if hit.item in self._items:
            return self._item_trail(self._items[hit.item])
        if hit.message:
            return self._message_trail(hit.message, hit.text)
        return Trail(hit.text, place=Place(hit.path, hit.line))

    def _noted(self) -> Iterator[_Lead]:
        for placed in self._items.values():
            if match := self._matcher.find(placed.item.text):
                trail = self._item_trail(placed)
                is_live = trail.item and trail.item.status is Status.LIVE and not placed.is_held
                yield _Lead(match.share, trail, 3 if is_live else 1)

    def _own_notes(self) -> Iterator[_Lead]:
        for path in self._paths:
            # Items have been looked at, and a line of ours has a marker.
            lines = ("" if "<!--" in line and "^" in line else line for line in self._text(path).split("\n"))
            yield from self._in_file(path, "\n".join(lines), is_searched=True)

    def _unsearched_files(self) -> Iterator[_Lead]:
        workspace = self._store.settings.workspace
        searched = {(workspace / path).resolve() for path in self._paths}
        for file in islice(_text_files(workspace), _MOST_FILES):
            if file.resolve() not in searched:
                path = file.relative_to(workspace).as_posix()
                yield from self._in_file(path, self._text(path), is_searched=False)

    def _in_file(self, path: str, text: str, *, is_searched: bool) -> Iterator[_Lead]:
        if match := self._matcher.find(text):
            # Narrowed to one line, if one says it all.
            lines = text.split("\n")[match.line - 1 :]
            narrowed = ((at, self._matcher.find(line)) for at, line in enumerate(lines, match.line))
            line, best = next(
                ((at, m) for at, m in narrowed if m and m.share >= match.share), (match.line, match)
            )
            yield _Lead(match.share, Trail(redact(best.passage), place=Place(path, line, is_searched)), 2)

    def _proposals(self) -> Iterator[_Lead]:
        """What a model made of the messages. The ledger keeps it after its line is changed or deleted."""
        for proposed in self._store.ledger.all_proposed():
            finding = proposed.finding
            match = self._matcher.find(finding.text) or self._matcher.find(finding.quote)
            if match is None:
                continue
            was_written = finding.verdict is Disposition.WRITTEN
            if was_written and (placed := self._items.get(finding.id)):
                was_reworded = placed.item.text != finding.text and not self._matcher.find(placed.item.text)
                yield _Lead(match.share, self._item_trail(placed, was_reworded))
                continue
            spoken = self._store.reports.spoken(finding.message)
            trail = Trail(finding.quote or finding.text, spoken, finding, proposed.flush)
            yield _Lead(match.share, trail, was_written)

    def _journalled(self) -> Iterator[_Lead]:
        """Oldest first, and only those that beat all before them."""
        best = 0.0
        for message in self._store.reports.all_messages():
            match = self._matcher.find_statement(message.text)
            if match and (share := _weighed(match.share, message.role)) > best:
                best = share
                yield _Lead(best, self._message_trail(message.key, match.passage))

    def _withheld(self) -> Iterator[_Lead]:
        """What OpenClaw still has and the journal may not. It is neither stored nor shown."""
        settings = self._store.settings
        for agent in settings.host_agents:
            with suppress(MemflushError, OSError):  # reading it into the journal has just said why
                for source in self._store.transcripts.of_host(agent):
                    with suppress(MemflushError, OSError):
                        yield from self._withheld_in(source)

    def _withheld_in(self, source: Source) -> Iterator[_Lead]:
        store = self._store
        now = datetime.fromtimestamp(store.clock(), UTC)
        batches = source.read({}, source.session, store.settings.owners, now)
        entries = (event for batch in batches for event in batch.events if isinstance(event, Entry))
        for message in (entry.message for entry in entries if entry.message.role is not Role.TOOL):
            if (match := self._matcher.find_statement(message.text)) and (why := self._why_withheld(message)):
                day = message.at.astimezone(store.settings.zone).date()
                spoken = Spoken(message, day, source.session.key, "skipped", why)
                yield _Lead(_weighed(match.share, message.role), Trail("", spoken))

    def _why_withheld(self, message: Message) -> str | None:
        if self._store.receipts.is_forgotten(message.key):
            return Skip.FORGOTTEN
        spoken = self._store.reports.spoken(message.key)
        if spoken is None:
            return EXCLUDED
        if spoken.reason == Skip.OFF_RECORD:
            return Skip.OFF_RECORD
        return Skip.EXPIRED if message.text and not spoken.message.text else None

    def _message_trail(self, key: str, passage: str) -> Trail:
        """It leads on to an item of that message, though the item alone has too few of the words."""
        noted = (placed for placed in self._items.values() if placed.item.message == key)
        kept = {placed: self._matcher.share_kept(passage, placed.item.text) for placed in noted}
        if kept and max(kept.values()) >= _GIST:
            return self._item_trail(max(kept, key=kept.__getitem__))
        return Trail(passage, self._store.reports.spoken(key))

    def _item_trail(self, placed: Placed, was_reworded: bool = False) -> Trail:
        item = describe(self._store, self._shelf, placed)
        spoken, place = self._store.reports.spoken(item.message), Place(item.path, item.line)
        return Trail(item.quote or item.text, spoken, None, item.flush, item, was_reworded, place)

    def _reads(self, path: str) -> bool:
        return os.access(self._shelf.file(path), os.R_OK)

    def _text(self, path: str) -> str:
        with suppress(OSError), self._shelf.file(path).open("rb") as file:
            return decode(file.read(_MOST_BYTES))
        return ""


def _best_share(kinds: list[list[_Lead]]) -> float:
    return max((lead.share for leads in kinds for lead in leads), default=0)


def _weighed(share: float, role: Role) -> float:
    return share if role is Role.USER else _ECHO * share


def _text_files(workspace: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(workspace):
        folders[:] = sorted(name for name in folders if not (name.startswith(".") or name in _NOT_THE_USERS))
        paths = (Path(folder, name) for name in sorted(names) if name.lower().endswith(_TEXT_FILES))
        yield from filter(Path.is_file, paths)
