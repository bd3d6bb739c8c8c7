"""Why does it not remember? Follows one fact from the conversation to the agent."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from memflush.audience import OWNER, PRIVATE, viewer_in
from memflush.config.settings import Settings
from memflush.curation.audit import AuditedItem
from memflush.doctor.check import Check, Diagnosis, Level, advice, fault, ok, sentence
from memflush.doctor.trail import EXCLUDED, Sought, Tracker, Trail
from memflush.errors import InputError
from memflush.journal.ledger import STUBBORN
from memflush.journal.records import Disposition
from memflush.message import Skip
from memflush.notes.item import Status
from memflush.recall.gate import Signal
from memflush.recall.trace import Brief, Trace
from memflush.search.hit import Hit
from memflush.search.index.indexer import MAX_NOTE_BYTES
from memflush.store import Store
from memflush.text import clean, count, one_line, shorten

_SAY_AGAIN = 'Tell the agent again, with "remember this", or write it in MEMORY.md.'
_NOT_STORED: dict[str | None, tuple[str, str]] = {
    EXCLUDED: (
        "That chat is never stored: it is incognito, or matches excludeChats.",
        f"Take its pattern out of excludeChats, for what is said there later. {_SAY_AGAIN}",
    ),
    Skip.OFF_RECORD: ("That chat was off the record.", f"Send `/memflush on` there. {_SAY_AGAIN}"),
    Skip.FORGOTTEN: ("It was removed with `memflush forget`.", _SAY_AGAIN),
    Skip.EXPIRED: ("No note has it, and the message was older than keepTranscriptDays.", _SAY_AGAIN),
}


def inquire(store: Store, fact: str) -> Diagnosis:
    """The links as far as the first broken one. That is only advice if the fact is recalled all the same."""
    fact = clean(fact)
    matcher = Sought(fact)
    if matcher.is_empty:
        raise InputError('Give the fact in a few words, such as "the backup runs at night".')
    store.intake.catch_up()
    brief = _trial(store, fact)
    tracker = Tracker(store, matcher)
    if trail := tracker.best_trail():
        return Diagnosis.of(_links(store, trail, matcher, brief))
    if trail := _by_meaning(tracker, matcher, brief):
        found = "No passage has enough of these words. This is what recall brings up for them."
        guess = advice("words", found, "If it is something else, try the words that it was said in.")
        return Diagnosis.of([guess, *_links(store, trail, matcher, brief)])
    return Diagnosis.of([_never_said(store)])


def _links(store: Store, trail: Trail, matcher: Sought, brief: Brief) -> list[Check]:
    settings = store.settings
    today = store.now().date()
    *sound, last = _links_to_the_notes(trail, today, is_indexed=_is_indexed(store, trail))
    agent = trail.spoken.message.agent if trail.spoken else settings.agent
    recall = list(_links_to_the_agent(brief, partial(_is_it, trail, matcher), agent, settings))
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


def _by_meaning(tracker: Tracker, matcher: Sought, brief: Brief) -> Trail | None:
    """A hit that shares the words, yet left no trail, is only somebody asking the same."""
    hits = (hit for hit in brief.hits if not matcher.find(hit.text))
    return next(map(tracker.trail_of, hits), None)


def _is_indexed(store: Store, trail: Trail) -> bool:
    place = trail.place
    return place is not None and bool(store.index.around(place.path, place.line, 0, OWNER))


def _is_it(trail: Trail, matcher: Sought, hit: Hit) -> bool:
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
    unreadable = store.reports.count_textless()
    found = "No conversation, note or text file of this workspace says anything like it."
    if unreadable:
        found += f" Off the record, forgotten or expired, and so not seen: {count(unreadable, 'message')}."
    fix = f"Try the words and the language that it was said in, or another --agent. {_SAY_AGAIN}"
    return fault("said", found, fix)


def _links_to_the_notes(trail: Trail, today: date, *, is_indexed: bool) -> Iterator[Check]:
    """In order, up to the first that is broken. A link is None if the trail did not pass it."""
    chain = [_said(trail), _stored(trail), _flushed(trail), _accepted(trail), _written(trail, today)]
    for check in filter(None, [*chain, _in_paths(trail), _indexed(trail, is_indexed)]):
        yield check
        if check.level is Level.FAULT:
            return


def _said(trail: Trail) -> Check | None:
    spoken = trail.spoken
    if spoken is None:
        return None
    message = spoken.message
    where = spoken.session_key or message.source
    chat = "" if message.chat == PRIVATE else f" (chat {message.chat})"
    words = f": {_quoted(trail.passage)}" if trail.passage else "."
    return ok("said", f"By {message.speaker} on {spoken.day}, in {where}{chat}{words}")


def _stored(trail: Trail) -> Check | None:
    spoken = trail.spoken
    if spoken is None or not (spoken.message.text or spoken.message.calls):
        return None  # a note has outlived its message
    if spoken.reason in _NOT_STORED:
        return fault("stored", *_NOT_STORED[spoken.reason])
    return ok("stored", "The journal has the message.")


def _flushed(trail: Trail) -> Check | None:
    spoken = trail.spoken
    if trail.item or trail.proposal:
        return ok("flushed", f"By flush {trail.flush}.") if trail.flush else None
    if spoken is None:
        return None
    if spoken.reason == Skip.HISTORY:
        found = "It is history: memflush was not following the conversation then."
        return fault("flushed", found, f"Run `memflush flush --since {spoken.day}`.")
    if spoken.state == "skipped":
        return fault("flushed", f"Such a message is never flushed or searched: {spoken.reason}.", _SAY_AGAIN)
    if spoken.reason == STUBBORN:
        fix = "Run `memflush flush`, with another model as --model."
        return fault("flushed", "The model fails on this message, though others get through.", fix)
    if spoken.state == "pending" and spoken.error:
        found = sentence(f"It is pending, and the flush fails: {spoken.error}")
        return fault("flushed", found, "`memflush doctor` says how to mend that. Then run `memflush flush`.")
    if spoken.state == "pending":
        return fault("flushed", "It is pending: no flush has reached it yet.", "Run `memflush flush`.")
    outcome = "judged it NO_FLUSH" if spoken.state == "empty" else "read it, and made no item of it"
    return fault("flushed", f"The model {outcome}.", _reflush(spoken.flush or f"--day {spoken.day}"))


def _accepted(trail: Trail) -> Check | None:
    proposal = trail.proposal
    if proposal is None:
        return ok("accepted", f"As item {trail.item.id}.") if trail.item else None
    if proposal.verdict is Disposition.REJECTED:
        found = sentence(f"The item {_quoted(proposal.text)} was rejected: {proposal.reason}")
        return fault("accepted", found, _reflush(trail.flush))
    if proposal.verdict is Disposition.REPEAT:
        found = f"The item {_quoted(proposal.text)} was left out as a repeat, but no note says it now."
        return fault("accepted", found, "Write it in MEMORY.md.")
    return ok("accepted", f"As {_quoted(proposal.text)}")


def _written(trail: Trail, today: date) -> Check:
    if trail.item:
        return _standing(trail.item, today, trail.was_reworded)
    if trail.place:
        return ok("written", f"At {trail.place}: {_quoted(trail.passage)}")
    return fault("written", "Its line was deleted from the notes, and no flush brings it back.", _SAY_AGAIN)


def _standing(item: AuditedItem, today: date, was_reworded: bool) -> Check:
    place, undo = f"{item.path}:{item.line}", f"Run `memflush undo {item.id}`."
    if item.status is Status.DROPPED:
        return fault(
            "written", f"It was dropped, at {place}.", f"{undo} If you struck it out, remove the ~~."
        )
    if item.held:
        return fault("written", f"It is held for review, at {place}.", f"Run `memflush keep {item.id}`.")
    if was_reworded:
        found = f"It was edited, and {place} now reads {_quoted(item.text)}"
        return fault("written", found, f"If that is wrong, edit item {item.id} in `memflush review`.")
    if item.successor:
        found = f"It was {item.status} by item {item.successor}, which is recalled in its place."
        fix = f"See `memflush expand {item.successor}`. If both hold, `memflush reinstate {item.id}`."
        return fault("written", found, fix)
    if item.status is Status.RESOLVED:
        return fault("written", f"The question was closed, at {place}.", undo)
    if item.until and item.until < today:
        fix = f"If it still holds, delete `until={item.until}` from the comment at {place}."
        return fault("written", f"It expired after {item.until}.", fix)
    return ok("written", f"At {place}: {_quoted(item.text)}")


def _in_paths(trail: Trail) -> Check | None:
    place = trail.place
    if place is None:
        return None
    if place.is_searched:
        return ok("in paths", f"{place.path} is searched.")
    if place.path.lower().endswith("dreams.md") or place.path.startswith("memory/dreaming/"):
        return fault("in paths", "The files of OpenClaw's dreaming are never searched.", _SAY_AGAIN)
    if not place.path.lower().endswith(".md"):
        fix = "Give it the ending .md, and put it in memory/ or add it to memorySearch.paths."
        return fault("in paths", f"{place.path} is not searched: only Markdown is.", fix)
    fix = f'Add "{place.path}" to memorySearch.paths, or move it into memory/.'
    return fault("in paths", f"{place.path} is not searched.", fix)


def _indexed(trail: Trail, is_indexed: bool) -> Check:
    if is_indexed:
        return ok("indexed", "The index has it.")
    fix = f"Split the file if it is over {MAX_NOTE_BYTES >> 20} MB. Then run `memflush index`."
    return fault("indexed", f"The index does not have {trail.place}.", fix)


def _reflush(scope: object) -> str:
    return f"Run `memflush reflush {scope}`, maybe with another --model, or add it with `remember`."


def _links_to_the_agent(
    brief: Brief, is_it: Callable[[Hit], bool], agent: str, settings: Settings
) -> Iterator[Check]:
    """In order, up to the first that is broken. `agent` is the one to whom it was said."""
    trace = brief.trace
    if trace.gate.cue is Signal.OFF:
        yield fault("gate", "Recall is turned off.", "Set recall.enabled to true.")
        return
    if not trace.gate.is_open:
        fix = 'Name the subject, or refer to the past: "Do you remember …?"'
        yield fault("gate", f"Such a prompt starts no search: {trace.gate.cue}.", fix)
        return
    yield ok("gate", f"Such a prompt starts a search: {trace.gate.cue}.")

    rank = next((at for at, found in enumerate(trace.candidates, 1) if is_it(found)), None)
    if rank is None:
        yield _not_gathered(trace, agent, settings)
        return
    yield ok("gathered", f"As candidate {rank} of {len(trace.candidates)}.")
    if any(map(is_it, brief.hits)):
        yield ok(
            "selected",
            _with_notices(f"By {trace.judge or 'its situation'}, so the agent is given it.", trace),
        )
    else:
        yield _not_selected(trace, is_it, settings)


def _not_gathered(trace: Trace, agent: str, settings: Settings) -> Check:
    if agent != settings.agent:
        found = f"It is in the memory of agent {agent}, which agent {settings.agent} does not see."
        return fault("gathered", found, "Write it in MEMORY.md, which the agents of a workspace share.")
    if trace.timed_out and not trace.gathered:
        return _late("gathered", settings)
    return fault(
        "gathered",
        _with_notices("A search for these words does not find it.", trace),
        "Ask in words nearer to the note's. `memflush doctor` shows whether search by meaning works.",
    )


def _not_selected(trace: Trace, is_it: Callable[[Hit], bool], settings: Settings) -> Check:
    verdict = next((each for each in trace.verdicts if is_it(each.found.hit)), None)
    if verdict and not verdict.passed:
        return fault(
            "selected",
            _with_notices(f"The selector, {trace.judge}, judged it of no use for this prompt.", trace),
            "Ask more exactly, or set recall.selector to another. `promote` puts an item in "
            "MEMORY.md, which the agent always has.",
        )
    # A model that runs out of time fails just before the deadline, or just after it.
    if verdict is None and (trace.timed_out or trace.milliseconds >= settings.recall.deadline_ms):
        return _late("selected", settings)
    fix = "Ask more exactly, or raise recall.maxHits and recall.maxTokens."
    return fault("selected", _with_notices("Better matches left it no room in the brief.", trace), fix)


def _late(link: str, settings: Settings) -> Check:
    found = f"The deadline of {settings.recall.deadline_ms:g} ms passed first."
    return fault(link, found, "Raise recall.deadlineMs.")


def _quoted(text: str) -> str:
    return f"“{shorten(one_line(text), 200)}”"


def _with_notices(found: str, trace: Trace) -> str:
    return " ".join([found, *trace.notices])
