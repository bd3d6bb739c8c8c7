"""Keeps the search back end up to date, and keeps trying while it is away."""

import logging

from memflush.errors import MemflushError
from memflush.search.backend import Backend
from memflush.store import Store

_POLL_SECONDS = 3.0
"""It looks, and is not told: an editor or a command may change the notes as well as a flush."""
_LONGEST_PAUSE = 60.0

log = logging.getLogger(__name__)


class Publisher:
    """Text and vectors are two jobs, so that a slow embedder never delays a correction or a `forget`."""

    def __init__(self, store: Store, backend: Backend) -> None:
        self._store = store
        self._backend = backend
        self._pause = _POLL_SECONDS
        self._is_current = False

    def publish(self) -> float:
        """Returns the seconds until the next round."""
        name, was_failing = self._store.settings.search.backend, self._pause > _POLL_SECONDS
        try:
            self._store.recovering(self._backend.publish)
        except (MemflushError, OSError) as error:
            if not was_failing:
                log.warning("publishing to %s failed, and will be tried again: %s", name, error)
            self._is_current, self._pause = False, min(2 * self._pause, _LONGEST_PAUSE)
        else:
            if was_failing:
                log.info("publishing to %s has caught up", name)
            self._is_current, self._pause = True, _POLL_SECONDS
        return self._pause

    def embed(self) -> float:
        """One batch, and then a rest as long as the work."""
        began = self._store.clock()
        if self._is_current and self._store.embed_for_backend():
            return max(self._store.clock() - began, 0)
        return _POLL_SECONDS
