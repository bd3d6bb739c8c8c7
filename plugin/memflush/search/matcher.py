"""Finds the items that belong to a situation, whereas search finds what answers a question."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from memflush.audience import Viewer
from memflush.database import Database
from memflush.models.encoders.local import LocalEmbedder
from memflush.search import weights
from memflush.search.index import Index, gists
from memflush.search.index.gists import Gist
from memflush.search.index.vectors import Meaning
from memflush.search.ranking.situations import Situations

_TEXTS_A_BATCH = 32


@dataclass(frozen=True)
class Closeness:
    gist: Gist
    margin: float
    """At 0 it barely belongs."""


@dataclass
class _Catalogue:
    """The gists of one revision of one index, with those vectors of one model that are made so far."""

    origin: tuple[Database, int, str]
    gists: list[Gist]
    situations: Situations
    vectors: dict[str, np.ndarray] = field(default_factory=dict)

    def lacking(self) -> list[str]:
        """The newest first, since a flush's items are the ones that are needed next."""
        return list(dict.fromkeys(t for t in reversed(self.situations.texts) if t not in self.vectors))


class Matcher:
    def __init__(self, index: Index, model: Callable[[], LocalEmbedder | None]) -> None:
        self._index = index
        self.model = model
        self._lock = threading.Lock()
        self._latest: _Catalogue | None = None

    def meaning_of(self, text: str) -> Meaning | None:
        """None if no model reads it, or there is nothing to compare it with."""
        model = self.model()
        if model is None or not model.reads(text) or not self._catalogue(model.name).vectors:
            return None
        return Meaning(model.name, model.embed_query(text)[0])

    def near(self, text: str, meaning: Meaning | None, viewer: Viewer, least: float = 0) -> list[Closeness]:
        """The closest first, as of the last refresh. Words alone judge those that have no vectors yet."""
        model = self.model()
        catalogue = self._catalogue(model.name if model else "")
        if not catalogue.gists:
            return []
        words = catalogue.situations.by_words(text)
        margins = words - weights.LIKENESS_OF_WORDS
        if model and meaning and meaning.model == model.name:
            cosines = catalogue.situations.by_meaning(meaning.vector, catalogue.vectors)
            both = cosines + model.likeness.words * words - model.likeness.bar
            margins = np.where(np.isnan(cosines), margins, both)
        close = (Closeness(catalogue.gists[n], float(margins[n])) for n in np.flatnonzero(margins >= least))
        seen = [each for each in close if viewer.sees(each.gist.unit.chat, each.gist.unit.agent)]
        return sorted(seen, key=lambda each: each.margin)[::-1]  # of equals, the newer first

    def embed_some(self) -> bool:
        """Make one batch of the missing vectors. Whether there was any to make."""
        if (model := self.model()) is None:
            return False
        catalogue = self._catalogue(model.name)
        if not (texts := catalogue.lacking()[:_TEXTS_A_BATCH]):
            return False
        vectors = self._index.read(lambda database: gists.vectors_of(database, model.name, texts))
        if unmade := [text for text in texts if text not in vectors]:  # another process may have been quicker
            vectors |= zip(unmade, model.embed_passages(unmade), strict=True)
            self._index.store_gist_vectors(model.name, vectors, catalogue.origin[1])
        with self._lock:
            catalogue.vectors = catalogue.vectors | vectors
        return True

    def release(self) -> None:
        self._latest = None

    def _catalogue(self, model: str) -> _Catalogue:
        def read(database: Database) -> _Catalogue:
            origin = (database, gists.revision(database), model)
            if (latest := self._latest) and latest.origin == origin:
                return latest
            found = gists.all_gists(database)
            situations = Situations([gist.texts for gist in found])
            return _Catalogue(origin, found, situations, gists.vectors_of(database, model, situations.texts))

        with self._lock:
            self._latest = catalogue = self._index.read(read)
        return catalogue
