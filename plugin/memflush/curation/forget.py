"""What to forget. An `Erasure` says what would go, so that a person sees it before anything does."""

import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from math import inf
from pathlib import PurePosixPath

from memflush.audience import OWNER
from memflush.curation import remains
from memflush.curation.adding import answer_to
from memflush.curation.audit import describe, sessions_named, text_of
from memflush.curation.items import Placed, Shelf, bare_id
from memflush.curation.remains import Remains
from memflush.errors import InputError
from memflush.flush.support import touches
from memflush.forgetting import notes
from memflush.journal.oblivion import Oblivion
from memflush.language.likeness import resembling
from memflush.language.needles import Needle, as_seen
from memflush.language.terms import subject_words
from memflush.language.words import words
from memflush.message import Message, Role
from memflush.notes.cues import parse_cues
from memflush.notes.format import ids_in, project_name, statement_in
from memflush.notes.item import Item, Mark, project_in
from memflush.notes.layout import TOPIC_FOLDERS
from memflush.notes.wrapping import unwrapped
from memflush.notes.write import read_lines
from memflush.store import Store
from memflush.text import clean, fingerprint, sentences_of

_SHORTEST_PHRASE = 3
_TELLING_QUOTE = 16
"""A shorter quote, such as "ok do that", says other things in other messages."""
_LONGEST_TURN = 200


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
    """These keep their other words, or those on which other items rest."""
    copies_that_remain: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list, repr=False)
    session_ids: list[str] = field(default_factory=list)
    cut_lines: list[NoteLine] = field(default_factory=list)
    """These keep their other words."""
    files: list[str] = field(default_factory=list)
    """Topic files, which go whole."""
    records: int = 0
    """How many cues, proposals and earlier wordings have a phrase."""
    shared: list[Item] = field(default_factory=list)
    """They stay, and rest on a message, or stand in a file, that goes."""
    look_alikes: list[NoteLine] = field(default_factory=list)
    """They stay, though they have an item's words, the project's name, or a phrase in another form."""
    alike_messages: list[Message] = field(default_factory=list)
    """The same, as they will be afterwards."""
    revived: list[Item] = field(default_factory=list)
    """They hold again, since what had replaced or closed them goes."""
    oblivion: Oblivion = field(default=Oblivion(""), repr=False)

    @property
    def is_empty(self) -> bool:
        parts = [self.items, self.lines, self.cut_lines, self.erased_messages, self.cut_messages, self.files]
        return not (any(parts) or self.records)


@dataclass(frozen=True)
class Named:
    items: Sequence[str] = ()
    sessions: Sequence[str] = ()
    phrases: Sequence[str] = ()
    projects: Sequence[str] = ()


def erasure(store: Store, named: Named) -> Erasure:
    if not any(vars(named).values()):
        raise InputError("Name what to forget: an item's id, a session, a phrase or a project.")
    phrases = list(map(_checked, named.phrases))
    store.intake.read_host(changed_only=True)  # so that the preview shows it
    with store.writer.exclusive():
        shelf = Shelf(store)
    # What a restore has set aside comes first, so that the item in the notes stands for both.
    everything, salt = shelf.items(reversed(store.debts.note_paths())), secrets.token_hex(6)
    everything += _deleted_by_hand(store, everything)
    sessions = [session for name in named.sessions for session in sessions_named(store, name)]
    files = [path for path in shelf.paths() if _is_topic_of(named.projects, path)]
    oblivion = Oblivion(
        salt,
        inf,  # all that the journal has by now, even if the host's clock is ahead
        sessions=frozenset(fingerprint(session, size=4) for session in sessions),
        messages=frozenset(each.key for session in sessions for each in store.reports.messages_of(session)),
        files=frozenset(fingerprint(path, size=4) for path in files),
        phrases=[Needle.of(phrase, salt) for phrase in phrases],
    )
    chosen = _chosen(store, shelf, everything, named)
    swept = [placed.item for placed in everything if _is_swept_up(placed, oblivion)]
    ids = frozenset([*(placed.item.id for placed in chosen), *(item.id for item in swept)])
    wordings = [text for placed in chosen for text in _wordings(store, shelf, placed)]
    statements = [text for text in wordings if len(as_seen(text).encode()) >= _TELLING_QUOTE]
    sources = {item.message for item in [*(placed.item for placed in chosen), *swept] if item.message}
    oblivion = replace(
        oblivion,
        items=ids,
        messages=oblivion.messages.union(*(_said_in(store, shelf, placed) for placed in chosen)),
        turns=frozenset(key for key in sources if store.journal.message(key) is None),
        statements=[Needle.of(text.rstrip(".!?。！？"), salt) for text in statements],
    )
    staying = [each.item for each in everything if each.item.id not in ids and each.mark is not Mark.DROPPED]
    oblivion, shared = _sparing(store, oblivion, staying, wordings)
    in_files = {id_ for path in files for entry in shelf.entries(path).values() for id_ in ids_in(entry)}
    shared += [item for item in staying if item.id in in_files and item not in shared]
    sought = [*phrases, *statements, *filter(None, map(project_name, named.projects))]
    plan = _preview(store, shelf, oblivion, files, resembling(sought))
    revived = _revived(store, staying, ids)
    plan = replace(plan, phrases=sought, session_ids=sessions, shared=shared, revived=revived)
    said = [*plan.erased_messages, *plan.cut_messages]
    return replace(plan, copies_that_remain=remains.of_others(store, said, plan.phrases))


def forget(store: Store, plan: Erasure) -> Remains:
    """The receipt decides it. Whoever opens the store next finishes what this does not."""
    if plan.is_empty:
        return Remains([], 0)
    with store.writer.exclusive():
        store.receipts.forget(replace(plan.oblivion, at=store.clock()))
        store.debts.pay()
    return remains.in_our_files(store, plan.phrases)


def _checked(phrase: str) -> str:
    phrase = clean(phrase).strip()
    if len(as_seen(phrase).strip().encode()) < _SHORTEST_PHRASE:
        raise InputError(f"A phrase to forget has at least {_SHORTEST_PHRASE} letters.")
    return phrase


def _is_topic_of(projects: Sequence[str], path: str) -> bool:
    stem = words(re.sub("[_-]", " ", PurePosixPath(path).stem))
    return path.startswith(TOPIC_FOLDERS) and any(
        stem == words(re.sub("[_-]", " ", name)) for name in projects
    )


def _deleted_by_hand(store: Store, in_notes: Sequence[Placed]) -> list[Placed]:
    """The journal still has their words."""
    deleted = store.retracted.deleted({placed.item.id for placed in in_notes})
    return [
        Placed(replace(item, text=store.ledger.proposed_as(item.id)[-1].finding.text), "", 0, Mark.DROPPED)
        for item in deleted
    ]


def _chosen(store: Store, shelf: Shelf, everything: Sequence[Placed], named: Named) -> list[Placed]:
    """An id that is forgotten already is no mistake: the first try may have ended without a word."""
    gone = {id_ for each in store.receipts.oblivions() for id_ in each.items}
    known = {placed.item.id: placed for placed in everything}
    asked = [id_ for id_ in map(bare_id, named.items) if id_ in known or id_ not in gone]
    by_id = [known.get(id_) or shelf.find(id_) for id_ in asked]
    answers = (answer_to(store, each.item.id) for each in list(by_id))  # one repeats its question
    by_id += [shelf.find(id_) for id_ in answers if id_]
    projects = {as_seen(project_name(name)).strip() for name in named.projects} - {""}
    return by_id + [each for each in everything if as_seen(project_in(text_of(store, each))) in projects]


def _is_swept_up(placed: Placed, oblivion: Oblivion) -> bool:
    """A dropped item only loses a phrase: its record is what keeps the rest of its message from recall."""
    item = placed.item
    has_phrase = placed.mark is not Mark.DROPPED and bool(oblivion.phrases_in(item.text))
    return has_phrase or item.session in oblivion.sessions or item.message in oblivion.messages


def _wordings(store: Store, shelf: Shelf, placed: Placed) -> set[str]:
    item = describe(store, shelf, placed)
    written = [each.finding for each in store.ledger.proposed_as(item.id)]
    earlier = [each.text for each in store.verdicts.on(item.id)]
    texts = [item.text, *item.other_texts, *earlier, *(each.text for each in written)]
    return {*map(statement_in, texts), *(finding.quote for finding in written)}


def _said_in(store: Store, shelf: Shelf, placed: Placed) -> list[str]:
    """The keys of its message, of a proposal that this only accepted, and of what echoed it in that turn."""
    if not (source := store.journal.message(placed.item.message)):
        return []
    item = describe(store, shelf, placed)
    later = store.reports.messages_of(source.session, after=source.position, limit=_LONGEST_TURN)
    around = list(takewhile(lambda message: message.role is not Role.USER, later))
    if not touches(source.text, item.text):
        around += store.reports.dialogue_around(source, 1)[0]
    told = f"{statement_in(item.text)} {item.quote}"
    return [source.key, *(each.key for each in around if touches("\n".join([each.text, *each.calls]), told))]


def _sparing(
    store: Store, oblivion: Oblivion, staying: Sequence[Item], forgotten: Sequence[str]
) -> tuple[Oblivion, list[Item]]:
    """With the sentences that other items need, and those items."""
    sources = {message.key: message for message, _ in store.eraser.changes(replace(oblivion, phrases=()))}
    needed = {
        item: _sentences_for(store, item, sources[item.message], forgotten)
        for item in staying
        if item.message in sources
    }
    needles = [Needle.of(text, oblivion.id) for texts in needed.values() for text in texts]
    return replace(oblivion, needed=needles), [item for item in needed if item.message in oblivion.messages]


def _sentences_for(store: Store, item: Item, source: Message, forgotten: Sequence[str]) -> list[str]:
    """Those in its quote, or else the likeliest. Of one with forgotten words, only the quote stays."""
    sentences = [text for text in sentences_of(source.text) if as_seen(text).strip()]
    quotes = [part for each in store.ledger.proposed_as(item.id) for part in sentences_of(each.finding.quote)]
    quoted = [text for text in sentences if _overlaps(text, quotes)]
    own = [text for text in quoted if not _overlaps(text, forgotten)]
    subject = subject_words(item.text)
    likeliest = sorted(quoted or sentences, key=lambda text: len(subject & subject_words(text)))[-1:]
    own += [quote for quote in quotes if not _overlaps(quote, [*forgotten, *own])]
    return own or [quote for quote in quotes for text in likeliest if quote in text] or likeliest


def _revived(store: Store, staying: Sequence[Item], going: frozenset[str]) -> list[Item]:
    successors = {entry.item.id: entry.successor for entry in store.index.items(OWNER)}
    return [item for item in staying if successors.get(item.id) in going and not item.resolved]


def _overlaps(sentence: str, texts: Iterable[str]) -> bool:
    seen = as_seen(sentence).strip()
    return any(other and (other in seen or seen in other) for other in map(as_seen, texts))


def _preview(
    store: Store, shelf: Shelf, oblivion: Oblivion, files: list[str], is_alike: Callable[[str], object]
) -> Erasure:
    removed: list[NoteLine] = []
    cut: list[NoteLine] = []
    alike: list[NoteLine] = []
    for path in store.debts.note_paths():
        entries = shelf.entries(path)
        numbers, lines = list(entries), list(map(unwrapped, entries.values()))
        changes = dict.fromkeys(range(len(lines))) if path in files else dict(notes.changes(lines, oblivion))
        for at, left in changes.items():
            (removed if left is None else cut).append(NoteLine(path, numbers[at], lines[at]))
        remaining = (changes.get(at, line) or "" for at, line in enumerate(lines))
        alike += [NoteLine(path, *each) for each in zip(numbers, remaining, strict=True) if is_alike(each[1])]
    said = list(store.eraser.changes(oblivion))
    afterwards = {message.key: left for message, left in said}
    unlike = {key for key, left in afterwards.items() if not is_alike(left.text)}
    similar = (message for message in store.eraser.messages_with(is_alike) if message.key not in unlike)
    cues = (
        cue
        for path in store.debts.cue_files()
        for when in parse_cues(read_lines(path)).values()
        for cue in when
    )
    records = store.eraser.count_records_with(oblivion.phrases_in) if oblivion.phrases else 0
    return Erasure(
        items=sorted(oblivion.items),
        lines=[line for line in removed if line.text.strip()],
        erased_messages=[message for message, left in said if not (left.text or left.calls)],
        cut_messages=[message for message, left in said if left.text or left.calls],
        cut_lines=cut,
        files=files,
        records=records + sum(bool(oblivion.phrases_in(cue)) for cue in cues),
        look_alikes=alike,
        alike_messages=[afterwards.get(message.key, message) for message in similar],
        oblivion=replace(oblivion, seen_in=frozenset(message.key for message, _ in said) - oblivion.messages),
    )
