"""Checks that what is stored can be found."""

import os
from collections.abc import Iterator

from memflush.doctor.check import Check, advice, fault, ok, sentence
from memflush.errors import MemflushError
from memflush.journal import DIALOGUE
from memflush.models.encoders.catalog import ENGLISH, MODEL_SETS, MULTILINGUAL
from memflush.search.index.indexer import MAX_NOTE_BYTES
from memflush.search.index.note_files import find_notes
from memflush.store import Store
from memflush.text import count

_PROBE = "Hello."
_TURNED_OFF = ok("embedder", "It is turned off, so search goes by keywords.")


def index(store: Store) -> Iterator[Check]:
    store.index.refresh_notes()  # as each search does
    yield from _unsearchable_notes(store)
    indexed = store.index.counts()
    journalled = store.journal.db.value(f"SELECT count(*) FROM messages WHERE {DIALOGUE}")
    if store.settings.search.session_memory and journalled > indexed.messages:
        found = f"It is {count(journalled - indexed.messages, 'message')} behind the journal."
        yield advice("index", found, "Run `memflush index`.")
    else:
        yield ok(
            "index", f"Fresh, with {count(indexed.files, 'file')} and {count(indexed.messages, 'message')}."
        )


def embedder(store: Store) -> Iterator[Check]:
    settings, searcher = store.settings, store.searcher
    chosen = settings.embedding.model_set
    if not settings.search.vector_weight or settings.embedding.provider == "none":
        yield _TURNED_OFF
    elif model := searcher.encoders.embedder():
        try:
            model.embed_query(_PROBE)
        except (MemflushError, OSError) as error:
            yield fault("embedder", sentence(f"Search goes by keywords alone: {error}"), _mend_models(store))
        else:
            yield _readiness(store, model.name)
    elif chosen == "none":
        yield _TURNED_OFF
    else:
        fix = f"Run `memflush fetch {chosen if chosen in MODEL_SETS else searcher.best_model_set()}`."
        yield advice("embedder", "No model is fetched, so search goes by keywords alone.", fix)


def recall(store: Store) -> Iterator[Check]:
    if not store.settings.recall.enabled:
        yield advice(
            "recall", "It is off, so the agent must search by itself.", "Set recall.enabled to true."
        )
        return
    try:
        if model := store.searcher.encoders.cross_encoder():
            model.margins(_PROBE, [_PROBE])
    except (MemflushError, OSError) as error:
        yield fault("recall", sentence(f"The cross-encoder fails: {error}"), _mend_models(store))
    else:
        yield ok("recall", "Memories are brought up before each reply.")


def _unsearchable_notes(store: Store) -> Iterator[Check]:
    workspace = store.settings.workspace
    reasons: dict[str, object] = {}
    for path, status in find_notes(workspace, store.settings.search.paths, reasons.__setitem__).notes.items():
        if status.st_size > MAX_NOTE_BYTES:
            reasons[path] = f"it is larger than {MAX_NOTE_BYTES >> 20} MB"
        elif not os.access(workspace / path, os.R_OK):
            reasons[path] = "it cannot be read"
    for path, reason in reasons.items():
        fix = "Split a note that is too large, and make the others readable."
        yield fault("index", sentence(f"{path} is not searchable: {reason}"), fix)


def _readiness(store: Store, name: str) -> Check:
    settings = store.settings.embedding
    is_english = name.startswith(MODEL_SETS[ENGLISH].embedder.name)
    if is_english and settings.model_set == "auto" and store.searcher.best_model_set() == MULTILINGUAL:
        found = f"{name} reads only English, and the notes have other languages."
        return advice("embedder", found, f"Run `memflush fetch {MULTILINGUAL}`.")
    if waiting := store.searcher.status().waiting:
        found = f"{name} works, and has about {count(waiting, 'passage')} still to read."
        return advice("embedder", found, "Run `memflush index`.")
    return ok("embedder", f"{name} is ready.")


def _mend_models(store: Store) -> str:
    return (
        "Check the provider, its key and the model paths under memorySearch. If a fetched model is damaged, "
        f"delete its folder and run `memflush fetch {store.searcher.best_model_set()}`."
    )
