"""Search, recall and their trial, for a caller who can wait for the index and the models to be ready."""

import logging
from pathlib import Path

from memflush.audience import OWNER
from memflush.errors import InputError, MemflushError
from memflush.notes.item import Status
from memflush.operations import intake
from memflush.progress import Progress
from memflush.recall import evaluation
from memflush.recall.gate import gate
from memflush.recall.trace import Brief
from memflush.search.hit import Hit
from memflush.search.relations.neighbourhood import Neighbourhood
from memflush.store import Store

_DRAFTED = 20

log = logging.getLogger(__name__)


def index(store: Store, transcripts: list[Path], progress: Progress) -> intake.Indexed:
    indexed = intake.index(store, transcripts, progress)
    _embed_all(store, progress)
    return indexed


def search(store: Store, query: str, limit: int | None, max_tokens: int | None) -> list[Hit]:
    _get_ready(store)
    most = store.settings.search.max_results if limit is None else limit
    results = store.searcher.search(query, OWNER, limit=most, max_tokens=max_tokens)
    for notice in results.notices:
        log.warning("%s", notice)
    return results.hits


def recall(store: Store, prompt: str, previous_turn: str, *, is_trial: bool = False) -> Brief:
    if store.settings.recall.enabled and gate(prompt, previous_turn).is_open:
        _get_ready(store)
        store.recaller.warm_up()
    return store.recaller.recall(prompt, OWNER, previous_turn=previous_turn, is_trial=is_trial)


def graph(store: Store, name: str, hops: int) -> Neighbourhood:
    store.index.refresh_notes()
    return store.index.neighbourhood(name, OWNER, hops)


def evaluate(store: Store, questions: Path, progress: Progress) -> dict[str, evaluation.Result]:
    cases = evaluation.read_cases(questions)
    index(store, [], progress)
    store.recaller.warm_up()
    return evaluation.evaluate(
        cases,
        {
            "keywords": lambda question: store.index.search(question, OWNER, limit=evaluation.TOP),
            "hybrid": lambda question: (
                store.searcher.search(question, OWNER, limit=evaluation.TOP, rerank=False).hits
            ),
            "selected": lambda question: store.recaller.recall(question, OWNER, is_trial=True).hits,
        },
    )


def draft_questions(store: Store, questions: Path) -> list[evaluation.Case]:
    """From the live items, or from any passages if those are few."""
    intake.catch_up(store)
    texts = [entry.item.text for entry in store.index.items(OWNER) if entry.status is Status.LIVE]
    if len(texts) < _DRAFTED:
        texts += store.index.sample_of_prose(10 * _DRAFTED)
    if cases := evaluation.draft_cases(texts, _DRAFTED):
        evaluation.write_cases(questions, cases)
        return cases
    raise InputError(f"There are no notes in {store.settings.workspace} to draft questions from.")


def _get_ready(store: Store) -> None:
    intake.catch_up(store)
    store.searcher.embed_briefly()


def _embed_all(store: Store, progress: Progress) -> None:
    total = store.searcher.status().waiting
    try:
        while store.searcher.embed_some():
            progress("Making vectors", total - store.searcher.status().waiting, total)
    except MemflushError as error:
        log.warning("Only keywords will find what is new: %s", error)
