"""Why does it not remember? Follows one fact from the conversation to the agent."""

from dataclasses import replace
from functools import partial

from memflush.audience import OWNER, PRIVATE, viewer_in
from memflush.doctor import keeping, recalling
from memflush.doctor.check import Check, Diagnosis, Level, advice, fault
from memflush.doctor.evidence import Evidence
from memflush.doctor.matching import Matcher
from memflush.doctor.trail import Trail
from memflush.errors import InputError
from memflush.message import Skip
from memflush.recall.trace import Brief
from memflush.search.hit import Hit
from memflush.store import Store
from memflush.text import clean, count, one_line


def inquire(store: Store, fact: str) -> Diagnosis:
    """The links as far as the first broken one. That is only advice if the fact is recalled all the same."""
    fact = clean(fact)
    matcher = Matcher(fact)
    if matcher.is_empty:
        raise InputError('Give the fact in a few words, such as "the backup runs at night".')
    store.intake.catch_up()
    brief = _trial(store, fact)
    evidence = Evidence(store, matcher)
    if trail := evidence.best_trail():
        return Diagnosis.of(_links(store, trail, matcher, brief))
    if trail := _by_meaning(evidence, matcher, brief):
        found = "No passage has enough of these words. This is what recall brings up for them."
        guess = advice("words", found, "If it is something else, try the words that it was said in.")
        return Diagnosis.of([guess, *_links(store, trail, matcher, brief)])
    return Diagnosis.of([_never_said(store)])


def _links(store: Store, trail: Trail, matcher: Matcher, brief: Brief) -> list[Check]:
    settings = store.settings
    today = store.now().date()
    *sound, last = keeping.links(trail, today, is_indexed=_is_indexed(store, trail))
    agent = trail.spoken.message.agent if trail.spoken else settings.agent
    recall = list(recalling.links(brief, partial(_is_it, trail, matcher), agent, settings))
    if last.level is Level.OK:
        return [*sound, last, *recall]
    if recall[-1].level is Level.OK:
        found = f"{last.found} It is recalled all the same, from the conversation."
        return [*sound, replace(last, level=Level.ADVICE, found=found), *recall]
    return [*sound, last]


def _trial(store: Store, prompt: str) -> Brief:
    """As if the owner had sent it in a new private chat."""
    store.searcher.embed_briefly()
    store.recaller.warm_up()
    return store.recaller.recall(prompt, viewer_in(PRIVATE, store.settings.agent), is_trial=True)


def _by_meaning(evidence: Evidence, matcher: Matcher, brief: Brief) -> Trail | None:
    """A hit that shares the words, yet left no trail, is only somebody asking the same."""
    hits = (hit for hit in brief.hits if not matcher.find(hit.text))
    return next(map(evidence.trail_of, hits), None)


def _is_indexed(store: Store, trail: Trail) -> bool:
    place = trail.place
    return place is not None and bool(store.index.around(place.path, place.line, 0, OWNER))


def _is_it(trail: Trail, matcher: Matcher, hit: Hit) -> bool:
    """Search shows an item or its message, and only one of two copies."""
    if trail.was_reworded and hit.item:
        return False
    if trail.item and hit.item == trail.item.id:
        return True
    if trail.passage and one_line(trail.passage) in one_line(hit.text):
        return trail.place is None or trail.place.is_searched
    is_from_there = (trail.spoken and hit.message == trail.spoken.message.key) or (
        trail.place and hit.path == trail.place.path and not (trail.item or hit.item)
    )
    return bool(is_from_there and matcher.find(hit.text))


def _never_said(store: Store) -> Check:
    unreadable = store.journal.db.value(
        "SELECT count(*) FROM messages WHERE reason IN (?, ?, ?)",
        [Skip.OFF_RECORD, Skip.FORGOTTEN, Skip.EXPIRED],
    )
    found = "No conversation, note or text file of this workspace says anything like it."
    if unreadable:
        found += f" Off the record, forgotten or expired, and so not seen: {count(unreadable, 'message')}."
    fix = f"Try the words and the language that it was said in, or another --agent. {keeping.SAY_AGAIN}"
    return fault("said", found, fix)
