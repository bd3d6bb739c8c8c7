"""Finds the items that belong to a situation, whereas search finds what answers a question."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from memflush.audience import Viewer
from memflush.database import Database
from memflush.models.encoders.local import LocalEmbedder
from memflush.search import weights
from memflush.search.index import Index, gists
from memflush.search.index.gists import Gist
from memflush.search.index.vectors import Meaning
from memflush.search.ranking.situations import Situations
from memflush.search.units import IndexedItem

_TEXTS_A_BATCH = 32


@dataclass(frozen=True)
class Closeness:
    gist: Gist
    likeness: float
    """In multiples of the bar: at 1 it barely belongs."""
    heir: Gist
    """The last of those that replaced it, or else itself."""


@dataclass
class _Catalogue:
    """The gists of one revision of one index, with those vectors of one model that are made so far."""

    origin: tuple[Database, int, str]
    gists: list[Gist]
    situations: Situations
    vectors: dict[str, np.ndarray] = field(default_factory=dict)

    @cached_property
    def by_id(self) -> dict[str, Gist]:
        return {gist.entry.item.id: gist for gist in self.gists if gist.entry}

    def closest(
        self,
        text: str,
        vector: np.ndarray | None,
        model: LocalEmbedder | None,
        cue_share: float,
        least: float,
    ) -> Iterator[Closeness]:
        """Words alone judge where a vector is missing. Of equals, the newer comes first."""
        if not self.gists:
            return
        words = self.situations.by_words(text, cue_share)
        likeness = words / weights.LIKENESS_OF_WORDS
        if model and vector is not None:
            cosines = self.situations.by_meaning(vector, self.vectors, cue_share)
            both = (cosines + model.likeness.words * words) / model.likeness.bar
            likeness = np.where(np.isnan(cosines), likeness, both)
        for n in np.argsort(likeness, kind="stable")[::-1]:
            if likeness[n] < least:
                return
            yield Closeness(self.gists[n], float(likeness[n]), self._heir(self.gists[n]))

    def _heir(self, gist: Gist) -> Gist:
        def of_its_audience(id_: str) -> IndexedItem | None:
            later = self.by_id[id_]
            is_same = (later.unit.chat, later.unit.agent) == (gist.unit.chat, gist.unit.agent)
            return later.entry if is_same else None

        latest = gist.entry and gist.entry.latest(of_its_audience)
        return self.by_id[latest.item.id] if latest and latest is not gist.entry else gist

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

    def near(self, text: str, meaning: Meaning | None, viewer: Viewer) -> list[Closeness]:
        """Those that pass the bar, the closest first, as of the last refresh."""
        model, catalogue = self._current()
        vector = meaning.vector if model and meaning and meaning.model == model.name else None
        close = catalogue.closest(text, vector, model, weights.CUE, least=1)
        return [each for each in close if viewer.sees(each.gist.unit.chat, each.gist.unit.agent)]

    def alike(
        self, entry: IndexedItem, is_wanted: Callable[[IndexedItem, float], bool], most: int, least: float
    ) -> list[IndexedItem]:
        """The items that say something like this one, or apply to like requests. It runs no model."""
        model, catalogue = self._current()
        gist = catalogue.by_id.get(entry.item.id)

        def ranking(text: str, cue_share: float) -> Iterator[IndexedItem]:
            vector = catalogue.vectors.get(text) if model and model.reads(text) else None
            for each in catalogue.closest(text, vector, model, cue_share, least):
                if (other := each.gist.entry) and each.gist is not gist and is_wanted(other, each.likeness):
                    yield other

        by_text = list(islice(ranking(entry.item.text, 0), most))
        cues = gist.cues if gist else ()
        by_cues = (other for cue in cues for other in islice(ranking(cue, weights.CUE), 1))
        return list(dict.fromkeys([*by_text[: (most + 1) // 2], *by_cues, *by_text]))[:most]

    def entry(self, id_: str) -> IndexedItem | None:
        gist = self._current()[1].by_id.get(id_)
        return gist.entry if gist else None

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

    def _current(self) -> tuple[LocalEmbedder | None, _Catalogue]:
        model = self.model()
        return model, self._catalogue(model.name if model else "")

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
