"""The built-in extractor: no model and no key. It keeps sentences word for word.

`sentences` finds the prose in a message, `cues` reads its wording, `worth` weighs that, and `statements`
and `replies` choose from the user's and the assistant's words. `replacing` finds the item that a
change of date outdates. This file follows the conversation.
"""

from collections.abc import Iterator, Sequence

from memflush.language.phrases import is_small_talk
from memflush.message import Message, Role
from memflush.models.proposal import Proposal
from memflush.models.rules.cues import lexicon_for
from memflush.models.rules.replacing import replaced_by
from memflush.models.rules.replies import accepted_proposal, declines, gist, reported_result
from memflush.models.rules.statements import Claim, is_bare_request, statements
from memflush.models.rules.worth import Occupation, Setting, is_concrete
from memflush.notes.item import Item, Kind

_NEARBY = 24
"""How many messages on either side show what sort of conversation a message is part of."""
_TOOL_SHARE_AT_WORK = 0.25


def extract(
    messages: Sequence[Message], context: Sequence[Message] = (), known: Sequence[Item] = ()
) -> list[Proposal]:
    """What is worth keeping of `messages`. Of `context`, only what one of them accepts or points at."""
    history = [*context[-_NEARBY:], *messages]
    settling = list(map(_settles_something, history, [None, *history]))
    found: dict[str, Proposal] = {}
    for index in range(len(history) - len(messages), len(history)):
        start, end = max(0, index - _NEARBY), index + _NEARBY + 1
        activity = _activity(history[start:end], settling[start:end])
        for finding in _findings(history[index], history[start:index], activity):
            text = finding.passage.text
            replaces = replaced_by(text, history[index], known, found)
            found.setdefault(text, Proposal(finding.kind, text, quote=text, replaces=replaces))
    return list(found.values())


def _settles_something(message: Message, previous: Message | None) -> bool | None:
    """Whether a user's message has what idle talk seldom has; None for other messages and for small talk."""
    if message.role is not Role.USER or is_small_talk(message.text):
        return None
    return any(
        finding.kind in (Kind.OPEN_QUESTION, Kind.CORRECTION)
        or finding.passage.source != message.text
        or is_concrete(finding.passage.text, lexicon_for(message.text).cues(finding.passage.text))
        for finding in _from_user(message.text, previous, Occupation.PLANNING)
    )


def _activity(nearby: Sequence[Message], settling: Sequence[bool | None]) -> Occupation:
    if sum(message.role is Role.TOOL for message in nearby) >= max(5, _TOOL_SHARE_AT_WORK * len(nearby)):
        return Occupation.WORKING
    settled, others = settling.count(True), settling.count(False)
    if settled >= max(3, others / 3):
        return Occupation.PLANNING
    return Occupation.CHATTING if others >= max(4, settled * 3) else Occupation.UNCLEAR


def _findings(message: Message, before: Sequence[Message], activity: Occupation) -> Iterator[Claim]:
    if message.role is Role.USER:
        spoken = [each for each in before if each.role in (Role.USER, Role.ASSISTANT) and each.text.strip()]
        yield from _from_user(message.text, spoken[-1] if spoken else None, activity)
    elif message.role is Role.ASSISTANT and not message.calls and activity is not Occupation.WORKING:
        # Without a tool behind it, "booked!" only echoes the user.
        has_acted = bool(before) and before[-1].role is Role.TOOL and not before[-1].is_error
        if has_acted and (result := reported_result(message.text)):
            yield Claim(Kind.OUTCOME, result)


def _from_user(text: str, previous: Message | None, activity: Occupation) -> Iterator[Claim]:
    lexicon = lexicon_for(text)
    offer = previous.text if previous and previous.role is Role.ASSISTANT else ""
    if previous and is_bare_request(text) and (meant := gist(previous.text)):
        yield Claim(Kind.FACT, meant)
    elif proposal := accepted_proposal(offer, text, lexicon, activity):
        yield Claim(Kind.DECISION, proposal)
    setting = Setting(
        activity,
        answers_question=offer.rstrip().endswith(("?", "？")),
        declines_offer=declines(offer, text, lexicon),
    )
    yield from statements(text, lexicon, setting)
