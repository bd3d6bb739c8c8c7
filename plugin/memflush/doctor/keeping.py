"""The links from a message to a line of the notes. Pure. A link is None if the trail did not pass it."""

from collections.abc import Iterator
from datetime import date

from memflush.audience import PRIVATE
from memflush.curation.audit import AuditedItem
from memflush.doctor.check import Check, Level, fault, ok, sentence
from memflush.doctor.trail import EXCLUDED, Trail
from memflush.journal.ledger import STUBBORN
from memflush.journal.records import Disposition
from memflush.message import Skip
from memflush.notes.item import Status
from memflush.search.index.indexer import MAX_NOTE_BYTES
from memflush.text import one_line, shorten

SAY_AGAIN = 'Tell the agent again, with "remember this", or write it in MEMORY.md.'
_NOT_STORED: dict[str | None, tuple[str, str]] = {
    EXCLUDED: (
        "That chat is never stored: it is incognito, or matches excludeChats.",
        f"Take its pattern out of excludeChats, for what is said there later. {SAY_AGAIN}",
    ),
    Skip.OFF_RECORD: ("That chat was off the record.", f"Send `/memflush on` there. {SAY_AGAIN}"),
    Skip.FORGOTTEN: ("It was removed with `memflush forget`.", SAY_AGAIN),
    Skip.EXPIRED: ("No note has it, and the message was older than keepTranscriptDays.", SAY_AGAIN),
}


def links(trail: Trail, today: date, *, is_indexed: bool) -> Iterator[Check]:
    """In order, up to the first that is broken."""
    chain = [_said(trail), _stored(trail), _flushed(trail), _accepted(trail), _written(trail, today)]
    for check in filter(None, [*chain, _in_paths(trail), _indexed(trail, is_indexed)]):
        yield check
        if check.level is Level.FAULT:
            return


def quoted(text: str) -> str:
    return f"“{shorten(one_line(text), 200)}”"


def _said(trail: Trail) -> Check | None:
    spoken = trail.spoken
    if spoken is None:
        return None
    message = spoken.message
    where = spoken.session_key or message.source
    chat = "" if message.chat == PRIVATE else f" (chat {message.chat})"
    words = f": {quoted(trail.passage)}" if trail.passage else "."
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
        return fault("flushed", f"Such a message is never flushed or searched: {spoken.reason}.", SAY_AGAIN)
    if spoken.reason == STUBBORN:
        fix = "Run `memflush flush --model MODEL` with another model."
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
        found = sentence(f"The item {quoted(proposal.text)} was rejected: {proposal.reason}")
        return fault("accepted", found, _reflush(trail.flush))
    if proposal.verdict is Disposition.REPEAT:
        found = f"The item {quoted(proposal.text)} was left out as a repeat, but no note says it now."
        return fault("accepted", found, "Write it in MEMORY.md.")
    return ok("accepted", f"As {quoted(proposal.text)}")


def _written(trail: Trail, today: date) -> Check:
    if trail.item:
        return _standing(trail.item, today, trail.was_reworded)
    if trail.place:
        return ok("written", f"At {trail.place}: {quoted(trail.passage)}")
    return fault("written", "Its line was deleted from the notes, and no flush brings it back.", SAY_AGAIN)


def _standing(item: AuditedItem, today: date, was_reworded: bool) -> Check:
    place, undo = f"{item.path}:{item.line}", f"Run `memflush undo {item.id}`."
    if item.status is Status.DROPPED:
        return fault("written", f"It was dropped, at {place}.", undo)
    if item.held:
        return fault("written", f"It is held for review, at {place}.", f"Run `memflush keep {item.id}`.")
    if was_reworded:
        found = f"It was edited, and {place} now reads {quoted(item.text)}"
        return fault("written", found, f"Run `memflush edit {item.id} TEXT`.")
    if item.successor:
        found = f"It was {item.status} by item {item.successor}, which is recalled in its place."
        fix = f"See `memflush expand {item.successor}`. If that is wrong, `memflush drop {item.successor}`."
        return fault("written", found, fix)
    if item.status is Status.RESOLVED:
        return fault("written", f"The question was closed, at {place}.", undo)
    if item.until and item.until < today:
        fix = f"If it still holds, delete `until={item.until}` from the comment at {place}."
        return fault("written", f"It expired after {item.until}.", fix)
    return ok("written", f"At {place}: {quoted(item.text)}")


def _in_paths(trail: Trail) -> Check | None:
    place = trail.place
    if place is None:
        return None
    if place.is_searched:
        return ok("in paths", f"{place.path} is searched.")
    if place.path.lower().endswith("dreams.md") or place.path.startswith("memory/dreaming/"):
        return fault("in paths", "The files of OpenClaw's dreaming are never searched.", SAY_AGAIN)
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
    return f'Run `memflush reflush {scope} --model MODEL --prompt "Keep …"`, or write it in MEMORY.md.'
