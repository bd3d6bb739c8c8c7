"""Search with whatever models there are. If one is down or late, the rest answers and the result says so."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache, partial
from typing import TypeVar

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.models.encoders.choice import Encoders
from memflush.models.encoders.embedder import Embedder
from memflush.models.encoders.languages import model_set_for
from memflush.models.encoders.local import CrossEncoder
from memflush.search import retrieval
from memflush.search.backend import BackendQuery, Outpost
from memflush.search.hit import Found, Hit
from memflush.search.index import Index
from memflush.search.index.read import Graph
from memflush.search.index.retracted import Retracted
from memflush.search.index.vectors import Meaning
from memflush.search.matcher import Closeness, Matcher
from memflush.search.ranking.budget import within_budget
from memflush.search.ranking.fusion import readings_of, reranked
from memflush.search.ranking.relevance import is_beyond_doubt, nearness
from memflush.search.relations.neighbourhood import Neighbourhood, neighbourhood
from memflush.search.weights import CANDIDATES, DOUBTFUL_READ
from memflush.search.workers import Deadline, Workers
from memflush.text import clean

T = TypeVar("T")

_LONGEST_QUERY = 2_000
_LANGUAGE_SAMPLE = 300
_BRIEFLY_MS = 2_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gathered:
    found: list[Found]
    """Likeliest first."""
    notices: list[str] = field(default_factory=list)
    """What had to be done without, and why."""


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    notices: list[str]
    is_reranked: bool


@dataclass(frozen=True)
class ModelStatus:
    embedder: str | None
    cross_encoder: str | None
    waiting: int
    """About how many passages have no vector yet."""


class Searcher:
    def __init__(
        self,
        index: Index,
        retracted: Retracted,
        settings: Settings,
        clock: Callable[[], float],
        outpost: Outpost | None = None,
    ) -> None:
        self._outpost = outpost
        self._index = index
        self._settings = settings
        self._clock = clock
        self._workers = Workers("model")
        self._embedding = threading.Lock()
        self._last_used = clock()
        self._language = (0, model_set_for([]))
        self.encoders = Encoders(settings.embedding, settings.environment, self.best_model_set)
        self.matcher = Matcher(index, self.encoders.matcher)
        self.retracted = retracted

    def search(
        self, query: str, viewer: Viewer, *, limit: int, max_tokens: int | None = None, rerank: bool = True
    ) -> Results:
        """The best passages as of the last refresh, or none if none is relevant."""
        deadline = Deadline.after(self._settings.search.deadline_ms)
        if self._outpost and self._outpost.backend.serves(viewer):
            self._outpost.prepare(deadline.halfway())  # a recall has no time for this
        gathered = self.gather(query, viewer, max(limit, CANDIDATES), deadline)
        found, notices = gathered.found, gathered.notices
        margins = None
        if rerank and found and (judge := self.cross_encoder_for(query, deadline, notices)):
            readings = readings_of(found)
            margins = self._try(
                lambda: judge.margins(_readable(query), readings), deadline, notices, "Not reranked"
            )
        is_related = is_beyond_doubt(found, margins or []) or self._is_related(query, found, deadline)
        ranked = [] if is_related is False else reranked(found, margins or [])[: max(limit, 0)]
        hits = [replace(hit, notice=" ".join(notices), is_doubtful=not is_related) for hit in ranked]
        hits = self.retracted.marked(hits, datetime.fromtimestamp(self._clock(), self._settings.zone).date())
        return Results(within_budget(hits, query, max_tokens), notices, margins is not None)

    def by_keywords(
        self,
        query: str,
        viewer: Viewer,
        *,
        limit: int,
        max_tokens: int | None = None,
        today: date | None = None,
    ) -> list[Hit]:
        """With no model and no other back end, as of the last refresh."""
        found = retrieval.gather(self._index, self._settings, query, viewer, limit, today=today)
        return within_budget(reranked(found, [])[: max(limit, 0)], query, max_tokens)

    def gather(
        self,
        query: str,
        viewer: Viewer,
        count: int,
        deadline: Deadline,
        leave_out: Callable[[Hit], bool] | None = None,
    ) -> Gathered:
        """All that search and recall know of where candidates come from."""
        self._last_used = self._clock()
        notices: list[str] = []
        # The embedder reads the query while the index is searched for its words.
        embedding = self._workers.start(lambda: self._meaning_of(query))
        meaning_of = cache(partial(_waited_for, embedding, deadline.halfway(), notices, "Keywords only"))

        def built_in() -> list[Found]:
            return retrieval.gather(
                self._index, self._settings, query, viewer, count, meaning_of=meaning_of, leave_out=leave_out
            )

        if self._outpost is None:
            return Gathered(built_in(), notices)
        today = datetime.fromtimestamp(self._clock(), self._settings.zone).date()
        question = BackendQuery(query, viewer, count, today, meaning_of())
        return Gathered(self._outpost.gather(question, built_in, leave_out, deadline, notices), notices)

    def near(self, text: str, viewer: Viewer, deadline: Deadline, notices: list[str]) -> list[Closeness]:
        """The items that belong to the situation of which the text speaks."""
        self._last_used = self._clock()
        outcome = "Rules by keywords only"
        meaning = self._try(lambda: self.matcher.meaning_of(_readable(text)), deadline, notices, outcome)
        return self.matcher.near(text, meaning, viewer)

    def neighbourhood(self, name: str, viewer: Viewer, hops: int) -> Neighbourhood:
        today = datetime.now(self._settings.zone).date()
        return self._index.read(lambda db: neighbourhood(Graph(db, viewer, today), clean(name), hops))

    def embedder(self) -> Embedder | None:
        return self.encoders.embedder() if self._settings.search.vector_weight else None

    def cross_encoder_for(self, query: str, deadline: Deadline, notices: list[str]) -> CrossEncoder | None:
        """One that can read the query and is in memory in time."""
        model = self.encoders.cross_encoder()
        if model is None or not model.reads(query):
            return None
        if not model.is_loaded:
            self._try(model.load, deadline.halfway(), notices, "Not reranked")
        return model if model.is_loaded else None

    def embed_some(self) -> bool:
        """Make one batch of the missing vectors, and say whether to call again. A failure loses nothing."""
        embedder = self.embedder()
        with self._embedding:
            if self.matcher.embed_some():
                self._last_used = self._clock()
                return True
            if embedder is None:
                return False
            backlog = self._index.backlog(embedder.name, embedder.batch_size)
            if backlog is None:
                return False
            texts = list(backlog.passages.values())
            if texts:
                self._last_used = self._clock()
            vectors = list(embedder.embed_passages(texts)) if texts else []
            self._index.store_vectors(embedder.name, backlog, vectors)
        return self._index.backlog(embedder.name, 1) is not None

    def embed_briefly(self) -> None:
        """For a process with no background: catch up as far as a person at a terminal would wait."""
        deadline = Deadline.after(_BRIEFLY_MS)

        def embed() -> None:
            while not deadline.has_passed and self.embed_some():
                pass

        if not self._embedding.locked():
            self._try(embed, deadline, [], "")  # if the embedder is down, the search that follows says so

    def warm_up(self) -> None:
        """Load the models and the vectors now, so that the first question need not wait for them."""
        self._last_used = self._clock()
        embedder, cross_encoder = self.embedder(), self.encoders.cross_encoder()
        for model in filter(None, [embedder, cross_encoder, self.encoders.matcher()]):
            try:
                model.load()
            except (MemflushError, OSError) as error:
                log.debug("%s", error)  # each search that misses the model says why
        if embedder:
            self._index.load_vectors(embedder.name)
        if self._outpost:
            self._outpost.prepare(Deadline.after(self._settings.search.deadline_ms))

    def release_if_idle(self) -> bool:
        """Whether models were let go. They come back with the next question."""
        idle_seconds = 60 * self._settings.embedding.idle_minutes
        if not idle_seconds or self._clock() - self._last_used < idle_seconds:
            return False
        self._index.release_vectors()
        self.matcher.release()
        return self.encoders.release()

    def status(self) -> ModelStatus:
        embedder, cross_encoder = self.embedder(), self.encoders.cross_encoder()
        return ModelStatus(
            embedder.name if embedder else None,
            cross_encoder.name if cross_encoder else None,
            self._index.count_waiting(embedder.name) if embedder else 0,
        )

    def best_model_set(self) -> str:
        """By the language of what is indexed. It is judged again whenever that has grown by a tenth."""
        units, (judged_at, name) = self._index.size(), self._language
        if abs(units - judged_at) > judged_at / 10:
            name = model_set_for(self._index.sample(_LANGUAGE_SAMPLE))
            self._language = (units, name)
        return name

    def close(self) -> None:
        self._workers.close()

    def _is_related(self, query: str, found: list[Found], deadline: Deadline) -> bool | None:
        """None if no matcher can tell. One shared word may be chance, or may be the answer."""
        model = self.encoders.matcher()
        if not (found and model and model.reads(query)):
            return None
        texts = [_readable(query), *(each.reading for each in found[:DOUBTFUL_READ])]
        vectors = self._try(lambda: model.embed_passages(texts), deadline, [], "")
        if vectors is None:
            return None
        return nearness(found, (vectors[1:] * vectors[0]).sum(axis=1).tolist()) >= model.likeness.unrelated

    def _meaning_of(self, query: str) -> Meaning | None:
        embedder = self.embedder()
        if embedder is None or not query.strip() or not embedder.reads(query):
            return None
        meaning = Meaning(embedder.name, embedder.embed_query(_readable(query))[0])
        self._index.check_width(meaning)
        return meaning

    def _try(self, work: Callable[[], T], deadline: Deadline, notices: list[str], outcome: str) -> T | None:
        return _waited_for(self._workers.start(work), deadline, notices, outcome)


def _waited_for(work: Future[T], deadline: Deadline, notices: list[str], outcome: str) -> T | None:
    try:
        return deadline.wait_for(work)
    except TimeoutError:
        notices.append(f"{outcome}: the model was not ready in time.")
    except (MemflushError, OSError) as error:
        notices.append(f"{outcome}: {str(error).rstrip('.')}.")
    return None


def _readable(query: str) -> str:
    return clean(query[:_LONGEST_QUERY])
