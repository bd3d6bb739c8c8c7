"""What a user says that will still matter later."""

import re
from dataclasses import dataclass

from memflush.language.phrases import asks_to_remember, is_small_talk
from memflush.models.rules.cues import Cue, Lexicon, lexicon_for
from memflush.models.rules.sentences import Stretch, clauses, sentences, word_count
from memflush.models.rules.worth import KINDS, Occupation, Setting, is_specific, is_worth_keeping, kind_of
from memflush.notes.item import Kind

_LONGEST_ITEM = 400
_QUESTION_MARK = re.compile(r"[?？][^\w?？]{0,8}$")
_CLAUSE_SIGNS = ",;:，；：-—–"
_LASTING = {*KINDS, Cue.STANDING} - {Cue.OUTCOME}


@dataclass(frozen=True)
class Claim:
    kind: Kind
    passage: Stretch


def statements(text: str, lexicon: Lexicon, setting: Setting) -> list[Claim]:
    said = sentences(text)
    wanted = _pointed_at(said)
    found: list[Claim] = []
    for index, sentence in enumerate(said):
        if is_bare_request(sentence.text):
            continue
        if word_count(sentence.text) <= 4 and lexicon.has(Cue.RETRACTION, sentence.text):
            found = found[:-1]
            continue
        if index in wanted or asks_to_remember(sentence.text):
            finding: Claim | None = Claim(kind_of(lexicon.cues(sentence.text), setting), _gist(sentence))
        else:
            finding = _judge(sentence, lexicon, setting)
        last = found[-1] if found else None
        if index and (joined := _join(last, finding, said[index - 1], sentence, lexicon)):
            found = [*(each for each in found if each.passage.start < joined.passage.start), joined]
        elif finding:
            found.append(finding)
    return found


def is_bare_request(text: str) -> bool:
    """Whether the text is only "remember this", and so means something next to it."""
    return (
        len(text) < 60
        and asks_to_remember(text)
        and is_small_talk(lexicon_for(text).without(Cue.NOTING, text))
    )


def is_question(text: str, lexicon: Lexicon) -> bool:
    return bool(_QUESTION_MARK.search(text)) or lexicon.has(Cue.QUESTION, text)


def _pointed_at(said: list[Stretch]) -> set[int]:
    """A bare "remember this" means the next sentence or list, or else the sentence before it."""
    wanted: set[int] = set()
    for index, sentence in enumerate(said):
        if not is_bare_request(sentence.text):
            continue
        if sentence.text.endswith((":", "：")):
            wanted.update(range(index + 1, len(said)))
        else:
            points_ahead = index + 1 < len(said) and not is_small_talk(said[index + 1].text)
            wanted.add(index + 1 if points_ahead else index - 1)
    return {index for index in wanted if index >= 0 and not is_small_talk(said[index].text)}


def _gist(sentence: Stretch) -> Stretch:
    """Without an opening such as "remember this:"."""
    parts = clauses(sentence)
    while len(parts) > 1 and is_bare_request(parts[0].text):
        parts = parts[1:]
    return parts[0].through(sentence)


def _judge(sentence: Stretch, lexicon: Lexicon, setting: Setting) -> Claim | None:
    is_open = lexicon.has(Cue.OPEN_QUESTION, sentence.text)
    # "No, take the train" is worded as a request, but settles something.
    is_alternative = (
        setting.declines_offer
        and setting.activity is not Occupation.WORKING
        and not is_question(sentence.text, lexicon)
    )
    told = sentence if is_open or is_alternative else _told_part(sentence, lexicon)
    if told is None or len(told.text) > _LONGEST_ITEM or is_small_talk(told.text):
        return None
    cues = lexicon.cues(told.text)
    if Cue.HYPOTHETICAL in cues and _only_muses(told.text, cues, lexicon):
        return None
    if Cue.ACCEPTANCE in cues and word_count(lexicon.without(Cue.ACCEPTANCE, told.text)) <= 3:
        return None
    return Claim(kind_of(cues, setting), told) if is_worth_keeping(told.text, cues, setting) else None


def _only_muses(text: str, cues: frozenset[Cue], lexicon: Lexicon) -> bool:
    """As "maybe we could switch" does. In "we switch, as it might rain" only the reason is in doubt."""
    if Cue.OPEN_QUESTION in cues:
        return False
    return Cue.DECISION not in cues or lexicon.precedes(Cue.HYPOTHETICAL, Cue.DECISION, text)


def _told_part(sentence: Stretch, lexicon: Lexicon) -> Stretch | None:
    """What is left without the asking, as "I'm vegan" is of "I'm vegan, what can I cook?"."""
    parts = clauses(sentence)
    asking = [index for index, part in enumerate(parts) if _asks(part.text, lexicon)]
    if not asking:
        return sentence
    if lexicon.has(Cue.HYPOTHETICAL, sentence.text):
        return None
    before, after = parts[: asking[0]], parts[asking[-1] + 1 :]
    # What follows a request is mostly its material, unless it is about the user or sets a limit.
    if after and lexicon.cues(after[0].through(sentence).text) & {*_LASTING, Cue.PERSONAL, Cue.PROFILE}:
        return sentence if before else after[0].through(sentence)
    if before and word_count(before[0].through(before[-1]).text) >= 3:
        return before[0].through(before[-1]).trimmed(_CLAUSE_SIGNS)
    return None


def _asks(text: str, lexicon: Lexicon) -> bool:
    """A question, or a request for this once."""
    cues = lexicon.cues(text)
    if cues >= {Cue.REQUEST, Cue.STANDING}:  # "could you always answer in French?"
        return False
    if _QUESTION_MARK.search(text) or (Cue.QUESTION in cues and Cue.REBUKE not in cues):
        return True
    return Cue.REQUEST in cues and not cues & _LASTING


def _join(
    last: Claim | None, finding: Claim | None, previous: Stretch, sentence: Stretch, lexicon: Lexicon
) -> Claim | None:
    """This sentence and the one before as a single finding, if either makes no sense alone."""
    if not previous.is_followed_by(sentence):
        return None
    leans_back = lexicon.has(Cue.DEPENDENT, clauses(sentence)[0].text)
    joined = None
    if last and last.passage.end == previous.end:
        if finding is None:
            if _adds_detail(sentence.text, lexicon, leans_back=leans_back):
                joined = Claim(last.kind, last.passage.through(sentence))
        elif leans_back or not (_stands_alone(last, lexicon) and _stands_alone(finding, lexicon)):
            kind = last.kind if _names_kind(last, lexicon) else finding.kind
            joined = Claim(kind, last.passage.through(finding.passage))
    elif finding and (leans_back or _is_short(finding)) and _gives_subject(previous.text, lexicon):
        joined = Claim(finding.kind, previous.through(finding.passage))
    return joined if joined and len(joined.passage.text) <= _LONGEST_ITEM else None


def _stands_alone(finding: Claim, lexicon: Lexicon) -> bool:
    return _names_kind(finding, lexicon) and not _is_short(finding)


def _names_kind(finding: Claim, lexicon: Lexicon) -> bool:
    return bool(lexicon.cues(finding.passage.text) & {*KINDS, Cue.STANDING})


def _is_short(finding: Claim) -> bool:
    return word_count(finding.passage.text) < 5


def _gives_subject(text: str, lexicon: Lexicon) -> bool:
    idle = {Cue.HYPOTHETICAL, Cue.ACCEPTANCE, Cue.JEST, Cue.PASSING}
    return not (is_small_talk(text) or is_bare_request(text) or lexicon.cues(text) & idle)


def _adds_detail(text: str, lexicon: Lexicon, *, leans_back: bool) -> bool:
    cues = lexicon.cues(text)
    if _asks(text, lexicon) or not _gives_subject(text, lexicon):
        return False
    return leans_back or word_count(text) >= 4 or is_specific(text, cues) or Cue.MODAL in cues
