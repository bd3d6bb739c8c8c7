"""Bringing the search back end up to date with the notes."""

from memflush.errors import InputError
from memflush.operations import intake
from memflush.search.backend import Backend, Published
from memflush.store import Store


def publish_now(store: Store) -> Published:
    """All that is due, vectors included."""
    if store.backend is None:
        raise InputError('There is nowhere to publish: memorySearch.backend is "builtin".')
    intake.catch_up(store)
    published = store.backend.publish()
    while embed_some(store, store.backend):
        pass
    return published


def embed_some(store: Store, backend: Backend) -> bool:
    embedder = store.searcher.embedder()
    return embedder is not None and backend.embed_some(embedder)
