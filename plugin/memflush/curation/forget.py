"""Removing text for good: from the notes, the journal, the index, and the free pages and logs of both.

An `Erasure` says what would go. Making one removes nothing, so a person sees it before `forget` acts.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile

from memflush.audience import PRIVATE
from memflush.config.options import DAY_SECONDS
from memflush.curation.audit import describe, sessions_named
from memflush.curation.items import Placed, Shelf, amend
from memflush.errors import InputError, MemflushError
from memflush.flush.support import touches
from memflush.journal.erase import GAP
from memflush.message import Message, Role
from memflush.notes.cues import remove_cues
from memflush.notes.layout import CHAT_NOTES, CUES, cue_file
from memflush.notes.markdown import unescape
from memflush.notes.relation import without_relations
from memflush.notes.write import without_lines
from memflush.store import Store
from memflush.text import clean, fingerprint

_SHORTEST_PHRASE = 3
_TELLING_QUOTE = 16
"""A shorter quote, such as "ok do that", says other things in other messages."""
_LONGEST_TURN = 200
_MARKER = re.compile(r"<!--.*?-->(?:\s+\^[a-z0-9]+\s*$)?")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NoteLine:
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Erasure:
    items: list[str]
    """Their ids."""
    lines: list[NoteLine]
    """Removed from the notes, whole."""
    erased_messages: list[Message]
    cut_messages: list[Message]
    """These lose only the phrases."""
    copies_that_remain: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list, repr=False)
    session_ids: list[str] = field(default_factory=list)
    cut_lines: list[NoteLine] = field(default_factory=list)
    """These have the phrases only in the relations of their markers, and lose only those."""


def of_item(store: Store, item_id: str) -> Erasure:
    """The item, the message that it rests on, what echoed it in that turn, and its words anywhere else."""
    shelf = _ready(store)
    placed = shelf.find(item_id)
    item = describe(store, shelf, placed)
    judged = (verdict.text for verdict in store.verdicts.on(item.id))
    proposed = (each.finding.text for each in store.ledger.proposed_as(item.id))
    texts = [text for text in {item.text, *judged, *proposed} if _is_telling(text)]
    source = store.journal.message(item.message)
    echoes = [m for m in _rest_of_turn(store, source) if touches(_all_of(m), item.quote)] if source else []
    erasure = _erasure(store, shelf, [placed], [source, *echoes] if source else [], texts)
    quotes = [item.quote] if _is_telling(item.quote) else []
    return _with_cuts(store, replace(erasure, phrases=[*texts, *quotes]))


def of_session(store: Store, name: str) -> Erasure:
    shelf = _ready(store)
    sessions = sessions_named(store, name)
    marks = {fingerprint(session, size=4) for session in sessions}
    messages = [message for session in sessions for message in store.reports.messages_of(session)]
    keys = {message.key for message in messages}
    items = [
        placed for placed in shelf.items() if placed.item.session in marks or placed.item.message in keys
    ]
    return _with_cuts(store, replace(_erasure(store, shelf, items, messages, []), session_ids=sessions))


def of_phrase(store: Store, phrase: str) -> Erasure:
    phrase = clean(phrase).strip()
    if len(phrase.encode()) < _SHORTEST_PHRASE:
        raise InputError(f"A phrase to forget has at least {_SHORTEST_PHRASE} letters.")
    return _with_cuts(store, _erasure(store, _ready(store), [], [], [phrase]))


def forget(store: Store, erasure: Erasure) -> None:
    """The notes come last but for the clean-up, so that after a crash the same command finds the rest."""
    keys = [message.key for message in [*erasure.erased_messages, *erasure.cut_messages]]
    with store.writer.exclusive():
        store.receipts.forget(keys)
        _erase_from_journal(store, erasure)
        _erase_cues(store, erasure)
        by_path: dict[str, set[str]] = defaultdict(set)
        for line in erasure.lines:
            by_path[line.path].add(line.text)
        shelf, pattern = Shelf(store), _pattern_of(erasure.phrases)
        shown = [*erasure.lines, *erasure.cut_lines]
        before = {path: set(shelf.text(path).split("\n")) for path in {line.path for line in shown}}
        for path in before:
            amend(shelf.file(path), partial(_without, by_path[path], pattern))
        _leave_no_trace(store, keys)
        # Lines are removed as they were shown. One that has changed or moved since may still say it.
        missed = _pattern_of([]) if all(line.text in before[line.path] for line in shown) else pattern
        if left := _lines_to_remove(shelf, set(erasure.items), missed) or _lines_to_cut(shelf, missed):
            place = f"{left[0].path}:{left[0].line}"
            raise MemflushError(f"The notes changed meanwhile, and {place} still has it. Forget it again.")


def expired_messages(store: Store) -> list[str]:
    """The keys of the messages that are older than the setting allows, and not pending."""
    days = store.settings.curation.keep_transcript_days
    return store.eraser.expirable(store.clock() - days * DAY_SECONDS) if days else []


def expire(store: Store) -> int:
    """Drop old transcript text. The ledger keeps each message's state, and each item keeps its quote."""
    if not (keys := expired_messages(store)):
        return 0
    expired = store.eraser.expire(keys)
    _leave_no_trace(store, keys)
    return expired


def _pattern_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the phrases, whatever their letter case and spacing. With none, it finds nothing."""
    spaced = (
        r"\s+".join(map(re.escape, phrase.split())) for phrase in sorted(phrases, key=len, reverse=True)
    )
    return re.compile("|".join(filter(None, spaced)) or "(?!)", re.IGNORECASE)


def _ready(store: Store) -> Shelf:
    """What the host has and the journal has not would come in later, so it is read first."""
    store.intake.read_host(changed_only=True)
    with store.writer.exclusive():
        return Shelf(store)


def _erasure(
    store: Store, shelf: Shelf, items: Sequence[Placed], messages: Sequence[Message], phrases: list[str]
) -> Erasure:
    pattern = _pattern_of(phrases)
    ids = {placed.item.id for placed in items}
    ids |= {placed.item.id for placed in shelf.items() if pattern.search(placed.item.text)}
    erased = [m for m in messages if m.text or m.calls]
    lines, cut = _lines_to_remove(shelf, ids, pattern), _lines_to_cut(shelf, pattern)
    return Erasure(sorted(ids), lines, erased, [], phrases=phrases, cut_lines=cut)


def _lines_to_remove(shelf: Shelf, ids: set[str], pattern: re.Pattern[str]) -> list[NoteLine]:
    return [
        NoteLine(path, at + 1, text_lines[at])
        for path in shelf.paths()
        for text_lines in [shelf.text(path).split("\n")]
        for at in sorted(_lines_with(text_lines, ids, pattern))
    ]


def _lines_to_cut(shelf: Shelf, pattern: re.Pattern[str]) -> list[NoteLine]:
    return [
        NoteLine(path, number, text)
        for path in shelf.paths()
        for number, text in enumerate(shelf.text(path).split("\n"), 1)
        if without_relations(text, pattern) != text
    ]


def _lines_with(lines: list[str], ids: set[str], pattern: re.Pattern[str]) -> set[int]:
    """The items' own lines, their promoted copies, and the lines that a phrase is on or runs over."""
    own = re.compile(r"(?:-->\s+\^([a-z0-9]+)|#\^([a-z0-9]+)\]\] <!-- [0-9a-f]+ -->)\s*$")
    found = {
        at for at, line in enumerate(lines) if (mark := own.search(line)) and (mark[1] or mark[2]) in ids
    }
    # Our markers are not the user's text, though a phrase such as "decision" is in them.
    prose = "\n".join(
        unescape(_MARKER.sub("", line) if own.search(line) or "memflush:" in line else line) for line in lines
    )
    for match in pattern.finditer(prose):
        first = prose.count("\n", 0, match.start())
        found.update(range(first, first + match[0].count("\n") + 1))
    return found


def _with_cuts(store: Store, erasure: Erasure) -> Erasure:
    pattern, erased = _pattern_of(erasure.phrases), {message.key for message in erasure.erased_messages}
    everything = store.reports.all_messages() if erasure.phrases else ()
    cut = [m for m in everything if m.key not in erased and pattern.search(f"{_all_of(m)}\n{m.speaker}")]
    return replace(
        erasure, cut_messages=cut, copies_that_remain=_copies(store, [*erasure.erased_messages, *cut])
    )


def _copies(store: Store, messages: Sequence[Message]) -> list[str]:
    settings = store.settings
    copies = [
        f"OpenClaw's transcript of the session {source.removeprefix('session:')}, in "
        f"{settings.state_dir / 'agents' / agent}, and the agent's context until that session is reset"
        if source.startswith("session:")
        else f"the transcript file {source}"
        for source, agent in dict.fromkeys((message.source, message.agent) for message in messages)
        if source.startswith("session:") or "/" in source or "\\" in source
    ]
    copies.append("OpenClaw's own memory index until it next syncs, and whatever its dreaming has copied")
    if (settings.workspace / ".git").exists():
        copies.append(f"the git history of {settings.workspace}")
    return [*copies, "your backups and exports, and what the model's provider keeps"]


def _rest_of_turn(store: Store, source: Message) -> Iterator[Message]:
    later = store.reports.messages_of(source.session, after=source.position, limit=_LONGEST_TURN)
    return takewhile(lambda message: message.role is not Role.USER, later)


def _all_of(message: Message) -> str:
    return "\n".join([message.text, *message.calls])


def _is_telling(text: str) -> bool:
    return len(text.encode()) >= _TELLING_QUOTE


def _erase_from_journal(store: Store, erasure: Erasure) -> None:
    eraser, pattern = store.eraser, _pattern_of(erasure.phrases)
    with store.journal.transaction():
        eraser.erase_messages([message.key for message in erasure.erased_messages])
        eraser.erase_items(erasure.items)
        eraser.erase_flushes_of(erasure.session_ids)
        eraser.cut(
            [message.key for message in erasure.cut_messages],
            from_text=partial(pattern.sub, GAP),
            from_marker=lambda line: without_relations(line, pattern),
        )


def _erase_cues(store: Store, erasure: Erasure) -> None:
    pattern, workspace = _pattern_of(erasure.phrases), store.settings.workspace
    for path in [cue_file(workspace, PRIVATE), *workspace.glob(f"{CHAT_NOTES}/*/{CUES}")]:
        remove_cues(path, lambda item_id, cues: item_id in erasure.items or any(map(pattern.search, cues)))


def _leave_no_trace(store: Store, message_keys: list[str]) -> None:
    store.index.purge(message_keys)
    store.eraser.scrub()
    for damaged in store.folder.glob("*.damaged-*"):
        log.warning("Deleting %s, a damaged copy of the journal that may hold the text.", damaged)
        damaged.unlink()


def _without(texts: set[str], phrases: re.Pattern[str], lines: list[str]) -> list[str]:
    kept = without_lines(lines, {at for at, line in enumerate(lines) if line in texts and line.strip()})
    return [without_relations(line, phrases) for line in kept]
