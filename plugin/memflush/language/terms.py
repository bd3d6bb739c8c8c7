"""Text to the terms that are indexed and searched for. No step needs to know the text's language."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import Stemmer

from memflush.text import CJK

_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by can could
    d did didn do does doesn doing don done during each for from had has have having he her here hers him his
    how i if in into is isn it its just ll m many me might more most much my of on or other our ours re s she
    should so some such t than that the their them then there these they this those to too us ve very was
    wasn we were what when where whether which while who whom whose why will with would you your yours

    а без бы был была были было быть в вам вас во вот все вы где да для до его ее если есть еще же за зачем
    и из или им их к как какая какие каким каких какого какое какой каком какую ко когда кого кто куда ли мне
    мой моя мы на нам нас наш наша наши о об он она они оно от по почему при про с сколько со так там то ты у
    уже чего чем что чтобы эта эти это этот я

    à ai ạ bao bị các cái cho chúng có của đã đang đâu để đó được gì khi là mà mình một nào này nhé nhiêu
    những ở mấy tụi sao sẽ ta thì tôi trong và vào vậy về với
    cua duoc gi khi nao nhieu nhung trong voi
"""

FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
"""They say nothing of a query's subject. They are indexed, for queries that hold nothing else."""

CHINESE_FUNCTION_WORDS = "为什么|什么|怎么|哪个|哪些|哪里|多少|我们|你们|他们|[的了是吗呢吧啊我你他她谁哪]"
"""The same, as a pattern."""

_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came draw:drew,drawn drive:drove,driven eat:ate,eaten
    fall:fell,fallen feel:felt find:found fly:flew,flown forget:forgot,forgotten freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hear:heard hide:hid,hidden hold:held
    keep:kept know:knew,known lose:lost make:made man:men mean:meant meet:met pay:paid person:people
    ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent sing:sang,sung sleep:slept
    speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam take:took,taken teach:taught
    tell:told think:thought throw:threw,thrown understand:understood wear:wore,worn win:won woman:women
    write:wrote,written
"""

BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}
"""What a stemmer cannot know. "What did she buy?" is answered with "bought"."""

_LONGEST_TERM = 128
# Python's \w leaves out combining marks: stress accents, and the vowels of Indic scripts.
_LETTER = rf"(?:[^\W_{CJK}]|[\u0300-\u036f\u0900-\u0963\u0971-\u0dff])"
_TOKEN = re.compile(rf"(?:(?=\w)[{CJK}])+|{_LETTER}+(?:[-_./:@]{{1,3}}{_LETTER}+)*(?:\+\+|#)?")
_UNSPACED = re.compile(f"[{CJK}]")
_WORD = re.compile(f"{_LETTER}+")
_HUMP = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)|(?<=\d)(?=[A-Za-z]{2})"
)
_ACCENT = re.compile(r"(?<!и)[\u0300-\u036f]|\u0301")  # й is a letter of its own
_CYRILLIC = re.compile("[а-я]")

_STEMMERS = {language: Stemmer.Stemmer(language, 0) for language in ("english", "russian")}
_STEMMER_LOCK = threading.Lock()

WORD_WEIGHT = 1.0
_IDENTIFIER_WEIGHT = 2.0
HINT_WEIGHT = 0.5
"""One Chinese character of a word, or a word's accents: it adds to a match, and is none alone."""


def tokens_of(text: str) -> list[str]:
    """Words, whole identifiers, and runs of a script that has no spaces."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


def is_unspaced(token: str) -> bool:
    return bool(_UNSPACED.match(token))


def terms_of(text: str) -> tuple[list[str], list[str]]:
    """The terms of a text in reading order, and the further forms by which it can be found."""
    running: list[str] = []
    further: list[str] = []
    for token in tokens_of(text):
        parts, forms = analyse(token)
        running += parts
        further += forms
    return running, further


def all_terms(text: str) -> list[str]:
    running, further = terms_of(text)
    return running + further


@lru_cache(maxsize=20_000)
def analyse(token: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parts of a token, and its other forms: whole, with accents, or as single characters."""
    if is_unspaced(token):
        pairs = tuple(first + second for first, second in pairwise(token))
        return (pairs, tuple(token)) if pairs else ((token,), ())
    parts = tuple(stem(part) for word in _WORD.findall(token) for part in _HUMP.split(word))
    forms = dict.fromkeys(form[:_LONGEST_TERM] for form in _exact_forms(token))
    return parts, tuple(form for form in forms if form not in parts)


def _exact_forms(token: str) -> Iterator[str]:
    if not _WORD.fullmatch(token):
        yield fold(token)
        # A file in a path, a host before its port.
        yield from (fold(piece) for piece in re.split("[/:@]+", token) if not _WORD.fullmatch(piece))
    for word in _WORD.findall(token):
        yield stem(word)
        lower = word.casefold()
        if fold(word) != lower and not _CYRILLIC.search(lower):
            yield lower  # bán and bàn are two words to someone who types the accents


def fold(text: str) -> str:
    """Without case or accents."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("đ", "d")


def stem(word: str) -> str:
    folded = fold(word)[:_LONGEST_TERM]
    stemmer = _STEMMERS["russian" if _CYRILLIC.search(folded) else "english"]
    with _STEMMER_LOCK:
        return str(stemmer.stemWord(BASE_FORMS.get(folded, folded)))


def subject_terms(text: str) -> dict[str, float]:
    """The terms that say what a text is about, with their weights."""
    weights: dict[str, float] = {}
    for token in dict.fromkeys(tokens_of(re.sub(CHINESE_FUNCTION_WORDS, " ", text))):
        for term, weight in _weighted(token):
            weights[term] = max(weight, weights.get(term, 0))
    return weights


def subject_words(text: str) -> set[str]:
    """The same, without the further forms of a word."""
    tokens = tokens_of(re.sub(CHINESE_FUNCTION_WORDS, " ", text))
    return {part for token in tokens if any(_weighted(token)) for part in analyse(token)[0]}


def _weighted(token: str) -> Iterator[tuple[str, float]]:
    is_acronym = len(token) > 1 and token.isupper()  # IT, US, WHO
    if token.casefold() in FUNCTION_WORDS and not is_acronym:
        return
    parts, forms = analyse(token)
    is_identifier = not is_unspaced(token) and (len(parts) > 1 or token[-1] in "+#")
    for part in parts:
        yield (
            part,
            HINT_WEIGHT if is_identifier and (part in FUNCTION_WORDS or len(part) == 1) else WORD_WEIGHT,
        )
    for form in forms:
        yield form, _IDENTIFIER_WEIGHT if is_identifier else HINT_WEIGHT
