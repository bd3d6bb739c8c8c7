"""The things that a passage names, found with no model.

Links, paths and capitals mark a name. Where there are none, as in "the backend serves the api" or in
Chinese, a thing is a run of words between verbs and function words, and counts by its place in the sentence.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from memflush.language import word_set
from memflush.language.terms import analyse, is_unspaced, tokens_of
from memflush.language.words import JOINTS_IN_TEXT, is_joint, is_time
from memflush.notes.format import statement_in
from memflush.notes.links import with_links_named
from memflush.tokens import estimate_tokens

NAME = 1.0
SUBJECT = 0.9
TITLE = 0.8
OBJECT = 0.75
ASIDE = 0.55
"""How surely a thing is one that the passage is about."""

_LONGEST_STATEMENT = 70
"""In tokens. A longer passage speaks of too much for any plain word to stand for it."""
_ARTICLES = word_set(lambda x: x.articles)
_DATED = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z])(?<!\bMrs)[.!?]\s|[。！？\n:：]")
_WITHIN_A_NAME = re.compile(r"[ ]*|\. | & ")
_IDENTIFIER = re.compile(r".*[^\W\d][-_./@\d].*|.*[a-z][A-Z].*")


@dataclass(frozen=True)
class Entity:
    name: str
    words: tuple[str, ...]
    """As they are compared: stems, whole identifiers, or single Chinese characters."""
    standing: float
    start: int = 0
    """Where its name begins in the `prose_of` its passage."""

    @cached_property
    def terms(self) -> list[str]:
        """By which the index finds it."""
        pairs = [a + b for a, b in pairwise(self.words) if is_unspaced(a) and is_unspaced(b)]
        return pairs + [word for word in self.words if not is_unspaced(word)]


@dataclass(frozen=True)
class _Word:
    key: str
    start: int
    end: int
    is_name: bool


def named(name: str, standing: float = NAME) -> Entity:
    """A thing whose name is known, from a link, a title, a model or the user."""
    keys = (key for token in tokens_of(name) if not _is_article(token) for key in _keys(token))
    return Entity(name, tuple(keys), standing)


def title_of(path: str, heading: str) -> str:
    """What the passages under a heading are about: it, or else their file. A day or MEMORY.md is no topic."""
    titles = [*reversed(heading.split(" › ")), PurePosixPath(path).stem if "/" in path else ""]
    return next((title for title in titles if title and not _DATED.search(title)), "")


def prose_of(text: str) -> str:
    return unicodedata.normalize("NFKC", with_links_named(statement_in(text)))


def entities_in(text: str) -> tuple[Entity, ...]:
    """In the order in which they are named."""
    prose = prose_of(text)
    entities: list[Entity] = []
    # Links are at the odd places, and are names whatever they look like.
    start = 0
    for n, piece in enumerate(re.split(r"\[\[(.*?)\]\]", prose)):
        if n % 2:
            entities.append(replace(named(piece), start=start + 2))
        else:
            entities += _runs(prose, _words(prose, start, start + len(piece)))
        start += len(piece) + 4 * (n % 2)
    entities = [entity for entity in entities if entity.terms and not "".join(entity.words).isdecimal()]
    if estimate_tokens(prose) > _LONGEST_STATEMENT:
        return tuple(entity for entity in entities if entity.standing == NAME)
    places = {len(entities) - 1: OBJECT, 0: SUBJECT}
    return tuple(replace(e, standing=max(e.standing, places.get(n, 0))) for n, e in enumerate(entities))


def _runs(prose: str, words: Iterator[_Word]) -> Iterator[Entity]:
    runs: list[list[_Word]] = []
    for word in words:
        gap = prose[runs[-1][-1].end : word.start] if runs else "\n"
        if _WITHIN_A_NAME.fullmatch(gap) and not _opens_sentence(prose, word.start):
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        # The capital that opens a sentence belongs to a name if the next word does: "Studio Fennel was…".
        if (
            len(run) > 1
            and run[1].is_name
            and prose[run[0].start].isupper()
            and prose[run[1].start].isupper()
        ):
            run[0] = replace(run[0], is_name=True)
        for is_name, part in groupby(run, key=lambda word: word.is_name):
            yield _entity(prose, list(part), NAME if is_name else ASIDE)


def _entity(prose: str, words: Sequence[_Word], standing: float) -> Entity:
    start = words[0].start
    return Entity(prose[start : words[-1].end], tuple(word.key for word in words), standing, start)


def _words(prose: str, start: int, end: int) -> Iterator[_Word]:
    """Those that may be part of a thing."""
    for token in tokens_of(JOINTS_IN_TEXT.sub(" ", prose[start:end])):
        at = prose.index(token, start)
        start = at + len(token)
        if is_unspaced(token):
            yield from (_Word(letter, n, n + 1, is_name=False) for n, letter in enumerate(token, at))
            continue
        has_capital = token[0].isupper() and len(token) > 1 and not _opens_sentence(prose, at)
        is_name = has_capital or _IDENTIFIER.fullmatch(token) is not None
        if not (_is_article(token) or is_time(token)) and (is_name or not is_joint(token)):
            yield _Word(_keys(token)[0], at, start, is_name)


def _opens_sentence(prose: str, at: int) -> bool:
    ends = _SENTENCE_END.finditer(prose, max(at - 8, 0), at)
    last = max((end.end() for end in ends), default=0)
    return not any(character.isalnum() for character in prose[max(last, at - 8) : at])


def _keys(token: str) -> Sequence[str]:
    parts, forms = analyse(token)
    return token if is_unspaced(token) else (forms or parts)[:1]


def _is_article(token: str) -> bool:
    return token.casefold() in _ARTICLES
