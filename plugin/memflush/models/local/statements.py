"""What a user says that will still matter later."""

import re
from dataclasses import dataclass

from memflush.models.local.cues import Cue, Lexicon
from memflush.models.local.sentences import Passage, clauses, sentences, word_count
from memflush.notes.item import Kind
from memflush.phrases import asks_to_remember, is_small_talk

_KINDS = {
    Cue.OPEN_QUESTION: Kind.OPEN_QUESTION,
    Cue.CORRECTION: Kind.CORRECTION,
    Cue.DECISION: Kind.DECISION,
    Cue.RULE: Kind.CONSTRAINT,
    Cue.PREFERENCE: Kind.PREFERENCE,
    Cue.OUTCOME: Kind.OUTCOME,
}
"""The cues that name a kind. Where a sentence has several, the first wins."""

_WEIGHTS = {
    Cue.STANDING: 2,
    Cue.MODAL: 0.5,
    Cue.PLAN: 1,
    Cue.STATE: 1,
    Cue.PERSONAL: 0.5,
    Cue.REASON: 0.5,
    Cue.PASSING: -2,
    Cue.REJECTION: -1.5,
}
_NAMED_KIND = 3
_SPECIFICS = 1.5
_ENOUGH = 3
_ENOUGH_AT_WORK = 5
"""While the agent works with tools, most of what the user says only steers the task in hand."""

_LONGEST_ITEM = 400
_SPECIFIC = re.compile(
    r"\d|\w[/@_\\]\w|[~\s]/\w|[a-z]\.[a-z]{2}|`|[a-zа-я,] [A-ZА-ЯĐ]\w|[\u4e00-\u9fff] ?[A-Za-z]{2}"
)
_ASKED = re.compile(r"[?？]\W*$")
_CLAUSE_SIGNS = ",;:，；：-—–"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    passage: Passage


@dataclass(frozen=True)
class Setting:
    """What surrounds a message."""

    answers_question: bool = False
    at_work: bool = False


def statements(text: str, lexicon: Lexicon, setting: Setting) -> list[Finding]:
    found: list[Finding] = []
    previous: Passage | None = None
    is_wanted = False
    for sentence in sentences(text):
        if _is_bare_request(sentence.text):
            # It points at the sentence after it, or else at the one before.
            is_wanted = True
            continue
        if lexicon.has(Cue.RETRACTION, sentence.text) and word_count(sentence.text) <= 4:
            found = found[:-1]
            continue
        if is_wanted or asks_to_remember(sentence.text):
            finding: Finding | None = Finding(_kind(lexicon.cues(sentence.text)), _after_request(sentence))
        else:
            finding = _judge(sentence, lexicon, setting)
        found[-1:] = _joined(found[-1] if found else None, finding, previous, sentence, lexicon)
        previous, is_wanted = sentence, False
    if is_wanted and previous and not (found and found[-1].passage.end >= previous.start):
        found.append(Finding(_kind(lexicon.cues(previous.text)), previous))
    return found


def points_back(text: str) -> bool:
    """Whether the message is only "remember this", and so means the message before it."""
    return _is_bare_request(text)


def is_specific(text: str, cues: frozenset[Cue]) -> bool:
    """Whether it has a number, a date, a name or a path."""
    return bool(cues & {Cue.DATE, Cue.QUANTITY} or _SPECIFIC.search(text))


def is_question(text: str, lexicon: Lexicon) -> bool:
    return bool(_ASKED.search(text)) or (not text.endswith((".", "。")) and lexicon.has(Cue.QUESTION, text))


def _is_bare_request(text: str) -> bool:
    return word_count(text) <= 4 and asks_to_remember(text) and not _SPECIFIC.search(text)


def _after_request(sentence: Passage) -> Passage:
    """Without the opening "remember this:"."""
    parts = clauses(sentence)
    for index, part in enumerate(parts[:-1][:2]):
        if _is_bare_request(sentence.through(part).text):
            return parts[index + 1].through(sentence)
    return sentence


def _judge(sentence: Passage, lexicon: Lexicon, setting: Setting) -> Finding | None:
    is_open = lexicon.has(Cue.OPEN_QUESTION, sentence.text)
    told = sentence if is_open else _told_part(sentence, lexicon)
    if told is None or len(told.text) > _LONGEST_ITEM or is_small_talk(told.text):
        return None
    cues = lexicon.cues(told.text)
    if Cue.HYPOTHETICAL in cues and not cues & {Cue.OPEN_QUESTION, Cue.DECISION, Cue.RULE}:
        return None
    if Cue.ACCEPTANCE in cues and word_count(lexicon.without(Cue.ACCEPTANCE, told.text)) <= 3:
        return None
    if _worth(told.text, cues, setting) < (_ENOUGH_AT_WORK if setting.at_work else _ENOUGH):
        return None
    return Finding(_kind(cues), told)


def _told_part(sentence: Passage, lexicon: Lexicon) -> Passage | None:
    """What is left without the asking, as "I'm vegan" is of "I'm vegan, what can I cook?"."""
    parts = clauses(sentence)
    asks = [is_question(part.text, lexicon) or _is_errand(part.text, lexicon) for part in parts]
    if not any(asks):
        return sentence
    first = asks.index(True)
    if first > 0 and word_count(parts[0].through(parts[first - 1]).text) >= 3:
        return parts[0].through(parts[first - 1]).trimmed(_CLAUSE_SIGNS)
    # What follows a request is mostly its material, unless it states a limit or a taste.
    rest = parts[len(asks) - asks[::-1].index(True) :]
    if rest and lexicon.cues(rest[0].through(sentence).text) & {*_KINDS, Cue.STANDING}:
        return sentence
    return None


def _is_errand(text: str, lexicon: Lexicon) -> bool:
    return lexicon.has(Cue.REQUEST, text) and not lexicon.cues(text) & {*_KINDS, Cue.STANDING} - {Cue.OUTCOME}


def _worth(text: str, cues: frozenset[Cue], setting: Setting) -> float:
    words = word_count(text)
    worth = sum(_WEIGHTS.get(cue, 0) for cue in cues)
    worth += _NAMED_KIND * bool(cues & _KINDS.keys())
    worth += _SPECIFICS * is_specific(text, cues)
    worth += 0.5 * setting.answers_question
    return worth + (-2 if words < 3 else 0 if words < 6 else 0.5 if words < 12 else 1)


def _kind(cues: frozenset[Cue]) -> Kind:
    for cue, kind in _KINDS.items():
        if cue in cues:
            return kind
    if Cue.STANDING in cues and not cues & {Cue.STATE, Cue.DATE}:
        return Kind.PREFERENCE
    return Kind.FACT


def _joined(
    last: Finding | None,
    finding: Finding | None,
    previous: Passage | None,
    sentence: Passage,
    lexicon: Lexicon,
) -> list[Finding]:
    """The last finding and the new one, as one where either makes no sense alone."""
    apart = [each for each in (last, finding) if each]
    if previous is None or not previous.is_followed_by(sentence):
        return apart
    leans_back = lexicon.has(Cue.DEPENDENT, clauses(sentence)[0].text)
    if last and last.passage.end == previous.end:
        whole = last.passage.through(finding.passage if finding else sentence)
        if len(whole.text) > _LONGEST_ITEM:
            return apart
        if finding is None:
            return [Finding(last.kind, whole)] if _adds_detail(sentence.text, lexicon, leans_back) else apart
        is_short = min(word_count(last.passage.text), word_count(finding.passage.text)) < 5
        if leans_back or is_short or Kind.FACT in (last.kind, finding.kind):
            return [Finding(finding.kind if last.kind is Kind.FACT else last.kind, whole)]
    elif finding and (leans_back or word_count(finding.passage.text) < 6):
        whole = previous.through(finding.passage)
        if len(whole.text) <= _LONGEST_ITEM and not is_small_talk(previous.text):
            return [*apart[:-1], Finding(finding.kind, whole)]
    return apart


def _adds_detail(text: str, lexicon: Lexicon, leans_back: bool) -> bool:
    cues = lexicon.cues(text)
    if (
        is_question(text, lexicon)
        or is_small_talk(text)
        or cues & {Cue.REQUEST, Cue.HYPOTHETICAL, Cue.PASSING}
    ):
        return False
    return leans_back or is_specific(text, cues) or bool(cues & {Cue.REASON, Cue.MODAL})
