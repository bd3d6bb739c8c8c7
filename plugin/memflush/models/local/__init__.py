"""The built-in extractor: no model and no key. It keeps sentences word for word."""

from collections.abc import Iterator, Sequence

from memflush.models.local.cues import lexicon_for
from memflush.models.local.replies import accepted_proposal, gist, reported_result
from memflush.models.local.statements import Finding, Setting, points_back, statements
from memflush.models.proposal import Proposal
from memflush.notes.item import Kind
from memflush.transcripts.message import Message, Role

_NEARBY = 12
_BUSY = 4
"""With this many tool results among the nearby messages, the agent is at work on a task."""


def extract(messages: Sequence[Message], context: Sequence[Message] = ()) -> list[Proposal]:
    """What is worth keeping of `messages`. Of `context`, only what one of them accepts or points at."""
    history = [*context, *messages]
    found: dict[str, Kind] = {}
    for index in range(len(context), len(history)):
        for finding in _findings(history, index):
            found.setdefault(finding.passage.text, finding.kind)
    return [Proposal(kind, text, quote=text) for text, kind in found.items()]


def _findings(history: Sequence[Message], index: int) -> Iterator[Finding]:
    message = history[index]
    before = history[max(0, index - _NEARBY) : index]
    at_work = sum(each.role is Role.TOOL for each in [*before, *history[index : index + _NEARBY]]) >= _BUSY
    if message.role is Role.USER:
        spoken = [each for each in before if each.role in (Role.USER, Role.ASSISTANT) and each.text.strip()]
        yield from _from_user(message.text, spoken[-1] if spoken else None, at_work=at_work)
    elif message.role is Role.ASSISTANT and not message.calls and not at_work:
        # Without a tool behind it, "booked!" only echoes the user.
        did_something = bool(before) and before[-1].role is Role.TOOL and not before[-1].is_error
        if did_something and (result := reported_result(message.text)):
            yield Finding(Kind.OUTCOME, result)


def _from_user(text: str, previous: Message | None, *, at_work: bool) -> Iterator[Finding]:
    lexicon = lexicon_for(text)
    offer = previous.text if previous and previous.role is Role.ASSISTANT else ""
    if previous and points_back(text) and (meant := gist(previous.text)):
        yield Finding(Kind.FACT, meant)
    elif offer and (proposal := accepted_proposal(offer, text, lexicon)):
        yield Finding(Kind.DECISION, proposal)
    yield from statements(text, lexicon, Setting(offer.rstrip().endswith(("?", "？")), at_work))
