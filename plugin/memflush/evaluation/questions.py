"""Search and recall tried on the user's own questions."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import json5
import orjson

from memflush.audience import OWNER
from memflush.errors import InputError
from memflush.language.terms import fold, subject_words, tokens_of
from memflush.notes.item import Status
from memflush.search.hit import Hit
from memflush.store import Store
from memflush.text import decode, one_line

_DRAFTED = 20
TOP = 5
_EXPECTED_WORDS = 5
_ASKED_WORDS = 4


@dataclass(frozen=True)
class Question:
    question: str
    expect: list[str]
    """A hit is useful if it holds one of these. With none, the right answer is silence."""

    def is_answered_by(self, hit: Hit) -> bool:
        return any(_bare(expected) in _bare(hit.text) for expected in self.expect)


@dataclass(frozen=True)
class Accuracy:
    useful: float | None
    """The share of the questions with an answer that had it in the top five."""
    junk_first: float
    """The share of all questions whose first hit was of no use. No hit is no junk."""
    median_ms: int
    missed: list[str]


def read_cases(path: Path) -> list[Question]:
    try:
        entries = json5.loads(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not isinstance(entries, list) or not entries:
        raise InputError(
            f'{path} must hold a list such as [{{"question": "Which port?", "expect": "8265"}}].'
        )
    return [_case(entry, f"{path}, entry {number}") for number, entry in enumerate(entries, 1)]


def write_cases(path: Path, cases: Sequence[Question]) -> None:
    lines = ",\n".join(f"  {orjson.dumps(case).decode()}" for case in cases)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(f"[\n{lines}\n]\n")
    except FileExistsError:
        raise InputError(f"{path} exists, and a draft would overwrite it. Name a new file.") from None


def evaluate(
    cases: Sequence[Question], methods: Mapping[str, Callable[[str], list[Hit]]]
) -> dict[str, Accuracy]:
    return {name: _try(method, cases) for name, method in methods.items()}


def draft_cases(passages: Sequence[str], count: int) -> list[Question]:
    """For the user to reword: each asks with the first words of a passage, and expects its last."""
    cases = []
    for passage in dict.fromkeys(passages):
        # Where words are not spaced, two characters stand in for one.
        text = one_line(passage)
        space = " " if text.count(" ") > len(text) // 12 else ""
        words = text.split(" ") if space else [text[n : n + 2] for n in range(0, len(text), 2)]
        asked = [word.strip(",.:;") for word in words[:-_EXPECTED_WORDS] if subject_words(word)]
        expected = space.join(words[-_EXPECTED_WORDS:])
        if len(asked) >= 2 and _bare(expected):
            cases.append(Question(space.join(asked[:_ASKED_WORDS]) + "?", [expected]))
    return cases[:: max(len(cases) // count, 1)][:count]


def _case(entry: object, where: str) -> Question:
    if not isinstance(entry, dict) or not isinstance(entry.get("question"), str) or "expect" not in entry:
        raise InputError(f'{where} needs a "question" and an "expect".')
    expect = entry["expect"]
    texts = [] if expect is None else list(map(str, expect)) if isinstance(expect, list) else [str(expect)]
    if not all(map(_bare, texts)):
        raise InputError(f'{where}: "expect" must be some words, a list of them, or [] for silence.')
    return Question(entry["question"], texts)


def _try(method: Callable[[str], list[Hit]], cases: Sequence[Question]) -> Accuracy:
    seconds, junk, missed = [], [], []
    for case in cases:
        started = time.perf_counter()
        hits = method(case.question)[:TOP]
        seconds.append(time.perf_counter() - started)
        junk.append(bool(hits) and not case.is_answered_by(hits[0]))
        if case.expect and not any(map(case.is_answered_by, hits)):
            missed.append(case.question)
    answerable = sum(bool(case.expect) for case in cases)
    useful = 1 - len(missed) / answerable if answerable else None
    return Accuracy(useful, fmean(junk), round(1000 * median(seconds)), missed)


def _bare(text: str) -> str:
    return "".join(tokens_of(fold(text)))


def try_on(store: Store, cases: list[Question]) -> dict[str, Accuracy]:
    store.recaller.warm_up()
    return evaluate(
        cases,
        {
            "keywords": lambda question: store.searcher.by_keywords(question, OWNER, limit=TOP),
            "hybrid": lambda question: store.searcher.search(question, OWNER, limit=TOP, rerank=False).hits,
            "selected": lambda question: store.recaller.recall(question, OWNER, is_trial=True).hits,
        },
    )


def draft_from(store: Store, questions: Path) -> list[Question]:
    """From the live items, or from any passages if those are few."""
    store.intake.catch_up()
    texts = [entry.item.text for entry in store.index.items(OWNER) if entry.status is Status.LIVE]
    if len(texts) < _DRAFTED:
        texts += store.index.sample_of_prose(10 * _DRAFTED)
    if cases := draft_cases(texts, _DRAFTED):
        write_cases(questions, cases)
        return cases
    raise InputError(f"There are no notes in {store.settings.workspace} to draft questions from.")
