"""Keeps the search models ready, the vectors up to date, and the memory free when nobody asks."""

from memflush.store import Store

_REST_SECONDS = 60.0


class ModelCare:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._warmed_up: tuple[str | None, str | None] | None = None

    def tend(self) -> float:
        """One batch of vectors at most. Returns the seconds until the next round."""
        store = self._store
        self._warm_up()
        began = store.clock()
        if store.searcher.embed_some():
            # A rest as long as the work, in which the gateway has every core and a recall has the model.
            return max(store.clock() - began, 0)
        store.searcher.release_if_idle()
        return _REST_SECONDS

    def _warm_up(self) -> None:
        """At the start, and again after a fetch or a change in the notes' language."""
        searcher = self._store.searcher
        status = searcher.status()
        chosen = (status.embedder, status.cross_encoder)
        if chosen == self._warmed_up:
            return
        if self._warmed_up:
            searcher.encoders.release()
        self._store.recaller.warm_up()
        self._warmed_up = chosen
