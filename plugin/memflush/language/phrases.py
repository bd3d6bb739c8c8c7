"""Set phrases that change what memflush does: requests to remember, small talk and chatter."""

import re
import unicodedata

from memflush.language import LANGUAGES, UNSPACED_LETTERS, any_of, any_whole, filled, word_set
from memflush.language.terms import FUNCTION_WORDS, subject_words, terms_of
from memflush.text import sentences_of

_ACCENTED = "".join(map(chr, [*range(0xC0, 0x1B1), *range(0x1EA0, 0x1EFA)]))
_PLAIN = {ord(letter): unicodedata.normalize("NFD", letter)[0] for letter in _ACCENTED}
_PLAIN |= dict(zip(map(ord, "đĐёЁİ’"), "dDеЕI'", strict=True))


def plain(text: str) -> str:
    """Lower case without accents, as people type in a hurry. Each character keeps its offset."""
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


# A request is an imperative, so it opens a clause, after at most a few words of politeness.
_CLAUSE_START = r"(?:^|(?<=[\n.,;:!?()\"*—–，。；：！？])|(?<=\s-))[ \t]{0,8}"
_CLAUSE_END = r"(?= *(?:$|[\n.,:!]))"
_REQUEST = re.compile(
    f"{_CLAUSE_START}(?:(?:{any_of(lambda x: x.requests.lead_ins)}) ){{0,4}}"
    + filled(
        f"(?:{any_of(lambda x: x.requests.imperatives)})|{any_of(lambda x: x.requests.anywhere)}",
        end=_CLAUSE_END,
    )
)
_REQUEST_STEM = re.compile(any_of(lambda x: x.requests.stems))
_ASKS_BACK = re.compile(rf"[^\n.!。！,:，：]{{0,200}}?(?:[?？]|{any_of(lambda x: x.requests.question_ends)})")
_POLITE_QUESTION = re.compile(any_of(lambda x: x.requests.polite))
_EDGE = 4_000
"""People ask before or after a long paste; a "remember" in the middle of it is not theirs."""

_WORD = re.compile(rf"[{UNSPACED_LETTERS}]|[^\W_{UNSPACED_LETTERS}]+")


def _squeezed(text: str) -> str:
    """Without doubled letters and punctuation, so that "thaaanks!!" is "thanks"."""
    return re.sub(r"([^\d])\1+", r"\1", plain(text).replace("'", ""))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_squeezed(text)))


_PHRASES = frozenset(_words(phrase) for language in LANGUAGES for phrase in language.small_talk.split(","))
_LONGEST_PHRASE = max(map(len, _PHRASES))
_LAUGHTER = re.compile(any_of(lambda x: x.laughter))
_SMALL_TALK_LENGTH = 300

_CHATTER = frozenset(terms_of(" ".join(word_set(lambda x: x.chatter)))[0])
_GLUED_CHATTER = re.compile(any_of(lambda x: x.glued_chatter))
_WISH = re.compile(any_whole(lambda x: x.wishes))

_LAST_WORD = re.compile(r"(?P<before>.*\w\W+)(?P<word>[^\W\d_]+)\W*")
_YES_OR_NO = re.compile(any_whole(lambda x: f"{x.stances.acceptances}|{x.stances.refusals}"))


def asks_to_remember(text: str) -> bool:
    """Whether the text tells the agent to remember something, as opposed to talking about remembering."""
    if len(text) > 2 * _EDGE:
        return asks_to_remember(text[:_EDGE]) or asks_to_remember(text[-_EDGE:])
    text = plain(unicodedata.normalize("NFC", text))
    return bool(_REQUEST_STEM.search(text)) and any(
        _POLITE_QUESTION.search(request[0]) or not _ASKS_BACK.match(text, request.end())
        for request in _REQUEST.finditer(text)
    )


def is_small_talk(text: str) -> bool:
    """Whether the text is made of set phrases and emoji only. One unknown word makes it content."""
    if len(text) > _SMALL_TALK_LENGTH:
        return text.isspace()
    words = tuple(
        word for word in _words(unicodedata.normalize("NFC", text)) if not _LAUGHTER.fullmatch(word)
    )
    reached = {0}
    for start in range(len(words)):
        if start in reached:
            ends = range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1)
            reached.update(end for end in ends if words[start:end] in _PHRASES)
    return len(words) in reached


def is_chatter(text: str) -> bool:
    """Whether the text only keeps a conversation going, and names nothing.

    `is_small_talk` errs towards content, because a flush must lose nothing. In recall the cost runs the
    other way: "that's awesome!" matches every earlier "that's awesome!" perfectly.
    """
    return subject_words(_GLUED_CHATTER.sub(" ", _without_wishes(text))) <= _CHATTER


def is_greeting(text: str) -> bool:
    """Whether it is small talk throughout, even with a wish or a name: "Hi Ana! Happy Friday!"."""
    return all(map(_is_pleasantry, sentences_of(text)))


def substance_of(text: str) -> str:
    """Its sentences, but for greetings and chatter."""
    return " ".join(each for each in sentences_of(text) if not (_is_pleasantry(each) or is_chatter(each)))


def _is_pleasantry(sentence: str) -> bool:
    if len(sentence) > _SMALL_TALK_LENGTH:
        return False
    sentence = _without_wishes(sentence).strip()
    if is_small_talk(sentence):
        return True
    last = _LAST_WORD.fullmatch(sentence)
    if not (last and last["word"].istitle() and is_small_talk(last["before"])):
        return False
    # "Thanks, Ana" calls someone by name. "Yes, Postgres" and "then Postgres" choose something.
    before = _WORD.findall(last["before"].lower())
    return not (
        before[0] in FUNCTION_WORDS or any(map(_YES_OR_NO.fullmatch, [" ".join(before), *before[-1:]]))
    )


def _without_wishes(text: str) -> str:
    for wish in _WISH.finditer(plain(text)):
        text = text[: wish.start()] + " " * len(wish[0]) + text[wish.end() :]
    return text
