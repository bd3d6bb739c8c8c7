"""Search before the selector, beside two exact searches of the same rows."""

import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from statistics import fmean, median, quantiles

import numpy as np

from benchmarks.recall_quality import share_in
from benchmarks.scale_corpus import SMALL_GROUP, material_in
from benchmarks.scale_history import History, embedder_of
from memflush.audience import OWNER, Sender, Viewer, chat_of, viewer_in
from memflush.database import Database
from memflush.models.encoders.embedder import normalised
from memflush.search.index import sketches
from memflush.search.index.schema import any_of
from memflush.search.index.vectors import Cosines, Meaning
from memflush.search.query import parse_query
from memflush.search.ranking.fusion import Mix
from memflush.search.retrieval import Wanted, gather, retrieve
from memflush.search.weights import CANDIDATES
from memflush.store import Store

_GROUP = chat_of(f"agent:main:{SMALL_GROUP}", Sender())
_PLAIN_DEPTH = 100
_RANK_DAMPING = 60

# These hide the tables of the same names in the attached index, which then looks as if nothing were sealed.
_ALL_IN_FTS5 = """
CREATE VIRTUAL TABLE postings USING fts5 (
    terms, context, content = '', tokenize = "ascii tokenchars '-_./:@+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (postings, row);
CREATE TABLE segment_postings (term, units);
CREATE TABLE state (name PRIMARY KEY, value);
"""


class Exact:
    """Every row in one FTS5 table, and every vector in one float32 matrix."""

    def __init__(self, history: History, store: Store, model: str) -> None:
        self._mix = Mix(store.settings.search.text_weight, store.settings.search.vector_weight)
        self._today = datetime.now(UTC).date()
        self._database = database = Database(history.home / "exact.sqlite", [_ALL_IN_FTS5])
        database.execute("ATTACH ? AS ours", [str(store.folder / "index.sqlite")])
        with database.transaction():
            database.execute(
                """INSERT INTO postings (rowid, terms, context) SELECT id, terms, context FROM units
                   WHERE id > (SELECT coalesce(max(id), 0) FROM main.postings_docsize)"""
            )
            database.execute("INSERT INTO postings (postings) VALUES ('optimize')")
            database.execute("REPLACE INTO state SELECT name, iif(name = 'sealed', 0, value) FROM ours.state")
        self._load_vectors(model)

    def _load_vectors(self, model: str) -> None:
        units, width = self._database.rows("SELECT max(id), (SELECT max(width) FROM embedded) FROM units")[0]
        matrix, ids, in_group = np.empty((units, width), np.float32), [], []
        rows = sketches.vectors_between(self._database, model, 0, units)
        while batch := list(islice(rows, 1_000)):
            matrix[len(ids) : len(ids) + len(batch)] = normalised(sketches.codes_in(batch).astype(np.float32))
            ids += [row["id"] for row in batch]
            in_group += [row["chat"] == _GROUP for row in batch]
        self._matrix, self._ids, self._in_group = matrix[: len(ids)], np.array(ids), np.array(in_group)

    def plain(self, question: str, meaning: Meaning) -> list[str]:
        """An OR of the same stems, without function words, and a scan, merged by rank."""
        match = any_of(parse_query(question, self._today).keywords)
        sql = "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY bm25(postings) LIMIT ?"
        by_words = [row[0] for row in self._database.rows(sql, [match, _PLAIN_DEPTH])]
        cosines = self._matrix @ meaning.vector
        nearest = np.argpartition(cosines, -_PLAIN_DEPTH)[-_PLAIN_DEPTH:]
        scores: dict[int, float] = defaultdict(float)
        for ranking in (by_words, self._ids[nearest[np.argsort(-cosines[nearest])]].tolist()):
            for rank, id_ in enumerate(ranking):
                scores[id_] += 1 / (_RANK_DAMPING + rank)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:CANDIDATES]
        return [self._database.value("SELECT text FROM units WHERE id = ?", [id_]) for id_ in best]

    def exhaustive(self, viewer: Viewer, question: str, meaning: Meaning) -> list[str]:
        """memflush's own search, as it runs on a small index."""
        seen = slice(None) if viewer is OWNER else self._in_group
        values = self._matrix[seen] @ meaning.vector
        cosines = Cosines(self._ids[seen], values, float(values.mean()), lambda ids: {})
        wanted = Wanted(question, viewer, CANDIDATES, self._today)
        return [found.hit.text for found in retrieve(self._database, wanted, lambda: cosines, self._mix)]


def measure(history: History, asked: slice) -> dict[str, list[float]]:
    """The searches take turns on each question. Times are CPU times, without that of the query's vector."""
    owners, groups = (conversation.questions for conversation in material_in(history.data).hidden)
    with history.open() as memory:
        embedder = embedder_of(memory)
        exact = Exact(history, memory.store, embedder.name)
        memory.store.index.load_vectors(embedder.name)

        def ours(viewer: Viewer, question: str, meaning: Meaning) -> list[str]:
            found = gather(
                memory.store.index, memory.settings, question, viewer, CANDIDATES, meaning_of=lambda: meaning
            )
            return [each.hit.text for each in found]

        values: dict[str, list[float]] = defaultdict(list)
        for who, viewer, questions in (
            ("", OWNER, owners + groups),
            ("group, ", viewer_in(_GROUP, "main"), groups),
        ):
            searches: dict[str, Callable[[str, Meaning], list[str]]] = {
                "memflush": partial(ours, viewer),
                "exhaustive": partial(exact.exhaustive, viewer),
            } | ({"plain": exact.plain} if viewer is OWNER else {})
            for question, evidence in questions[asked]:
                began = time.process_time()
                meaning = Meaning(embedder.name, embedder.embed_query(question)[0])
                values["ms, the query's vector"].append(1000 * (time.process_time() - began))
                found = {}
                for name, search in searches.items():
                    began = time.thread_time()
                    found[name] = search(question, meaning)
                    values[f"ms, {who}{name}"].append(1000 * (time.thread_time() - began))
                    text = "\n".join(found[name])
                    values[f"% evidence in {CANDIDATES} hits, {who}{name}"].append(
                        share_in(text, len(text), evidence)
                    )
                    values[f"% evidence in 300 tokens, {who}{name}"].append(share_in(text, 300, evidence))
                same = [text in found["memflush"] for text in found["exhaustive"]]
                values[f"% of the exhaustive hits, {who}memflush"].append(fmean(same))
    return values


def summary(values: dict[str, list[float]]) -> dict[str, float]:
    figures = {
        name: 100 * fmean(each) if "%" in name else median(each) for name, each in sorted(values.items())
    }
    return figures | {
        "ms, memflush, 95th percentile": quantiles(values["ms, memflush"], n=20)[-1],
        "times faster than plain": figures["ms, plain"] / figures["ms, memflush"],
    }
