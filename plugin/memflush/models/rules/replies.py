"""What is kept of the assistant's words: a proposal that the user accepted, and a result that lasts."""

from memflush.language.phrases import is_small_talk
from memflush.models.rules.cues import Cue, Lexicon, lexicon_for
from memflush.models.rules.sentences import Stretch, clauses, list_items, sentences, word_count
from memflush.models.rules.statements import is_question
from memflush.models.rules.worth import Occupation, is_specific

_LONGEST_PROPOSAL = 320
_ORDINALS = (Cue.FIRST, Cue.SECOND, Cue.THIRD)


def accepted_proposal(offer: str, answer: str, lexicon: Lexicon, activity: Occupation) -> Stretch | None:
    """The part of the assistant's `offer` to which the user's `answer` says yes."""
    said = sentences(answer)
    if not said or is_question(said[0].text, lexicon):
        return None
    cues = lexicon.cues(said[0].through(said[:2][-1]).text)
    if lexicon.has(Cue.REJECTION, said[0].text) or not cues & {Cue.ACCEPTANCE, Cue.ASSENT}:
        return None
    is_settling = activity in (Occupation.PLANNING, Occupation.UNCLEAR)
    wording = lexicon_for(offer)
    offered = sentences(offer)
    if activity is Occupation.WORKING:  # "shall I go on?" asks for leave to take a step, and decides nothing
        offered = [sentence for sentence in offered if not is_question(sentence.text, wording)]
    if Cue.ACCEPTANCE in cues:
        return _chosen_option(offer, cues, wording) or _proposal(offered, wording, is_certain=is_settling)
    # "ok" may only mean "I see": it counts as the whole answer to a plain offer, or in reply to a question.
    was_asked = bool(offered) and is_question(offered[-1].text, wording)
    is_answer = lexicon.has(Cue.ASSENT, clauses(said[0])[0].text) and Cue.PASSING not in cues
    if is_answer and is_settling and (was_asked or word_count(answer) <= 4):
        return _proposal(offered, wording, is_certain=False)
    return None


def declines(offer: str, answer: str, lexicon: Lexicon) -> bool:
    said = sentences(answer)
    return (
        bool(said)
        and lexicon.has(Cue.REJECTION, said[0].text)
        and lexicon_for(offer).has(Cue.PROPOSAL, offer[-2_000:])
    )


def reported_result(text: str) -> Stretch | None:
    """The sentence in which the assistant says what it has booked, set up or found to be the cause."""
    lexicon = lexicon_for(text)
    said = sentences(text)[:3]
    for index, sentence in enumerate(said):
        if lexicon.has(Cue.DONE, sentence.text):
            result = _extended(said[index:], lexicon)
            if not is_question(result.text, lexicon) and is_specific(result.text, lexicon.cues(result.text)):
                return result if word_count(result.text) >= 5 and not result.text.endswith(":") else None
    return None


def gist(text: str) -> Stretch | None:
    """The opening of a message, from its first sentence with content."""
    said = [sentence for sentence in sentences(text) if not is_small_talk(sentence.text)]
    return _extended(said, lexicon_for(text)) if said else None


def _chosen_option(offer: str, cues: frozenset[Cue], lexicon: Lexicon) -> Stretch | None:
    options = list_items(offer)
    for index, ordinal in enumerate(_ORDINALS):
        if ordinal in cues:
            named = [sentence for sentence in sentences(offer) if lexicon.has(ordinal, sentence.text)]
            return options[index].trimmed() if index < len(options) else next(iter(named), None)
    return None


def _proposal(offered: list[Stretch], lexicon: Lexicon, *, is_certain: bool) -> Stretch | None:
    def strength(index: int) -> tuple[int, int]:
        text = offered[index].text
        cues = lexicon.cues(text)
        return 2 * (Cue.PROPOSAL in cues) + 2 * is_specific(text, cues) - is_question(text, lexicon), -index

    candidates = [index for index, sentence in enumerate(offered) if _has_substance(sentence.text)]
    if not candidates:
        return None
    best = max(candidates, key=strength)
    if not is_certain and not _is_plain_offer(offered[best].text, lexicon):
        return None
    if best and offered[best - 1].is_followed_by(offered[best]):
        opening = clauses(offered[best])[0].text
        best -= lexicon.has(Cue.DEPENDENT, opening) or lexicon.has(Cue.PROPOSAL, offered[best - 1].text)
    return _extended(offered[best:], lexicon)


def _is_plain_offer(text: str, lexicon: Lexicon) -> bool:
    cues = lexicon.cues(text)
    return Cue.PROPOSAL in cues and (is_specific(text, cues) or word_count(text) >= 10)


def _has_substance(text: str) -> bool:
    return word_count(text) >= 5 and len(text) <= _LONGEST_PROPOSAL and not text.endswith((":", "："))


def _extended(said: list[Stretch], lexicon: Lexicon) -> Stretch:
    """The first sentence with those after it that carry its details."""
    whole = said[0]
    for sentence in said[1:3]:
        is_detail = not is_question(sentence.text, lexicon) and not is_small_talk(sentence.text)
        if not (
            is_detail and whole.is_followed_by(sentence) and sentence.end - whole.start <= _LONGEST_PROPOSAL
        ):
            break
        whole = whole.through(sentence)
    return whole
