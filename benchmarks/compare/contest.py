"""The search contest: a contender tries its settings on one conversation, and plays the best few on all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, stdev

from benchmarks.compare.corpus import Layout, Shelf, evidence_recall, shelf_of, without_stop_words
from benchmarks.recall_data import Conversation

SMALL_BUDGET, LARGE_BUDGET = 300, 1_000
HITS = 40
"""Enough single turns to fill the large budget."""
_STILL_IN_THE_RACE = 0.06
"""How far behind the best a setting may be after one conversation, and yet prove better on all."""


@dataclass(frozen=True)
class Setting:
    layout: Layout
    mode: str
    drops_stop_words: bool = False

    def __str__(self) -> str:
        return f"{self.mode}, {self.layout}" + ", no stop words" * self.drops_stop_words


@dataclass(frozen=True)
class Job:
    shelf: Shelf
    mode: str


@dataclass(frozen=True)
class Answer:
    hits: list[str]
    milliseconds: float


@dataclass(frozen=True)
class Round:
    """A job done."""

    answers: list[Answer]
    cpu_seconds: float
    resident_bytes: int


@dataclass(frozen=True)
class Contender:
    name: str
    settings: Sequence[Setting]
    run: Callable[[Sequence[Job]], list[Round]]
    installed_bytes: int


@dataclass(frozen=True)
class Standing:
    name: str
    setting: str
    trials: dict[str, float]
    """Recall in the small budget on the first conversation, by setting."""
    finals: dict[str, float]
    """The same on all conversations, for the settings that were close."""
    small: list[float]
    """Recall in the small budget, for each question."""
    large: list[float]
    milliseconds: float
    cpu_milliseconds: float
    resident_bytes: int
    installed_bytes: int


def play(contender: Contender, conversations: Sequence[Conversation]) -> Standing:
    trials = _trials(contender, conversations[0]) if len(contender.settings) > 1 else {}
    bar = max(trials.values(), default=0) - _STILL_IN_THE_RACE
    close = [setting for setting in contender.settings if trials.get(str(setting), 0) >= bar]
    finalists = [_standing(contender, setting, conversations) for setting in close]
    finals = {each.setting: fmean(each.small) for each in finalists}
    return replace(max(finalists, key=lambda each: finals[each.setting]), trials=trials, finals=finals)


def _standing(contender: Contender, setting: Setting, conversations: Sequence[Conversation]) -> Standing:
    rounds = contender.run([_job(each, setting) for each in conversations])
    played = list(zip(conversations, rounds, strict=True))
    small, large = (
        [share for conversation, done in played for share in _recall(conversation, done.answers, budget)]
        for budget in (SMALL_BUDGET, LARGE_BUDGET)
    )
    return Standing(
        contender.name,
        str(setting),
        trials={},
        finals={},
        small=small,
        large=large,
        milliseconds=median(answer.milliseconds for done in rounds for answer in done.answers),
        cpu_milliseconds=1000 * sum(done.cpu_seconds for done in rounds) / len(small),
        resident_bytes=max(done.resident_bytes for done in rounds),
        installed_bytes=contender.installed_bytes,
    )


def lead(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, float]:
    """The mean difference over the same questions, and half the width of its 95% interval."""
    differences = [our - their for our, their in zip(ours, theirs, strict=True)]
    return fmean(differences), 1.96 * stdev(differences) / len(differences) ** 0.5


def _job(conversation: Conversation, setting: Setting) -> Job:
    shelf = shelf_of(conversation, setting.layout)
    if setting.drops_stop_words:
        shelf = replace(shelf, questions=list(map(without_stop_words, shelf.questions)))
    return Job(shelf, setting.mode)


def _trials(contender: Contender, conversation: Conversation) -> dict[str, float]:
    rounds = contender.run([_job(conversation, setting) for setting in contender.settings])
    return {
        str(setting): fmean(_recall(conversation, done.answers, SMALL_BUDGET))
        for setting, done in zip(contender.settings, rounds, strict=True)
    }


def _recall(conversation: Conversation, answers: Sequence[Answer], tokens: int) -> list[float]:
    asked = zip(conversation.questions, answers, strict=True)
    return [evidence_recall(answer.hits, evidence, tokens) for (_, evidence), answer in asked]
