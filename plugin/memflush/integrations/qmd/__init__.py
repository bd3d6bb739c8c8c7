"""qmd (npm, @tobilu/qmd) as what searches the notes.

qmd indexes and returns whole files. So it is not shown the notes, but a copy with one file for each passage
that holds today, and one collection for each audience. It never sees a secret or a replaced item, and its
answer is a list of passages. Node is slow to start, so queries go to a `qmd mcp` that stays running.
"""

import re
import shutil
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path

from filelock import FileLock

from memflush.audience import Viewer
from memflush.errors import MemflushError
from memflush.integrations.qmd.program import Program, QueryServer
from memflush.language.terms import (
    CHINESE_FUNCTION_WORDS,
    all_terms,
    is_unspaced,
    subject_terms,
    terms_of,
    tokens_of,
)
from memflush.models.encoders.embedder import Embedder
from memflush.search.backend import BackendQuery, BackendSite, Condition, Published
from memflush.search.hit import Found, Hit, Score
from memflush.search.live import Selection, Snapshot
from memflush.search.query import parse_query
from memflush.search.ranking.bm25 import Statistics, coverage_of
from memflush.search.units import Candidate, Unit
from memflush.text import clean, fingerprint, one_line

_MOST_SEARCHES = 10  # qmd's limit for one query
_MOST_WORDS = 7
_LONGEST_QUERY = 2_000


def open_backend(site: BackendSite) -> "Qmd":
    return Qmd(site)


@dataclass(frozen=True)
class _Served:
    snapshot: Snapshot
    statistics: Statistics
    audiences: frozenset[tuple[str, str | None]]
    server: QueryServer


class Qmd:
    without_it = "Searched without qmd"
    scope = Selection()

    def __init__(self, site: BackendSite) -> None:
        self._holdings = site.holdings
        self._folder = site.folder
        self._program = Program(site)
        self._has_model = site.settings.qmd.model_path is not None
        self._lock = FileLock(site.folder.with_suffix(".lock"))
        self._served: _Served | None = None
        self._fault: str | None = None

    def prepare(self) -> None:
        self.publish()

    def publish(self) -> Published:
        with self._lock:
            snapshot, served = self._holdings.snapshot(self.scope), self._served
            if served and served.snapshot.digest == snapshot.digest and served.server.is_running:
                return Published(len(snapshot.passages))
            self.close()  # while it runs, deleted text stays in its write-ahead log
            units = [passage.unit for passage in snapshot.passages.values()]
            try:
                published = self._index(snapshot)
                self._served = _Served(
                    snapshot, _statistics(units), frozenset(map(_audience, units)), QueryServer(self._program)
                )
            except (MemflushError, OSError) as error:
                # An index that cannot be updated may be damaged, or hold what was forgotten.
                shutil.rmtree(self._folder, ignore_errors=True)
                self._fault = str(error)
                raise
            self._fault = None
            return published

    def has_published(self) -> bool:
        return self._folder.exists()

    def embed_some(self, embedder: Embedder) -> bool:
        return False  # qmd makes its own vectors, as part of `publish`

    def serves(self, viewer: Viewer) -> bool:
        return viewer.chats != frozenset()

    def gather(self, question: BackendQuery) -> list[Found]:
        served = self._served
        if served is None or served.snapshot.digest != self._holdings.snapshot(self.scope).digest:
            raise MemflushError(self._fault or "it has not read the notes yet")
        query, viewer = parse_query(question.text, question.today), question.viewer
        text = clean(question.text[:_LONGEST_QUERY])
        searches = [{"type": "vec", "query": _as_prose(text)}] if self._has_model and text.strip() else []
        searches += [{"type": "lex", "query": words} for words in keyword_queries(text, served.statistics)]
        seen = [audience for audience in served.audiences if viewer.sees(*audience)]
        if not (searches and seen):
            return []
        # With no collection named, qmd ranks them all as one. Otherwise each has a best match of its own.
        collections = [] if len(seen) == len(served.audiences) else sorted(map(_collection, seen))
        files = served.server.query(searches[:_MOST_SEARCHES], collections, 2 * question.count)
        passages = (served.snapshot.passages.get(Path(file).stem.removeprefix("p")) for file in files)
        units = [each.unit for each in passages if each and viewer.sees(*_audience(each.unit))]
        coverage = coverage_of(query, served.statistics)
        return [
            # qmd's scores are reciprocal ranks, which fall too fast to set beside ours.
            Found(Hit.of(unit, Score(words=10 / (10 + place))), coverage(_candidate(unit)))
            for place, unit in enumerate(units)
        ]

    def combine(self, built_in: list[Found], own: list[Found]) -> list[Found]:
        """qmd answers for the notes. Conversations are not copied to it."""
        messages = [each for each in built_in if each.hit.message and not each.hit.item]
        return sorted(own + messages, key=lambda each: -each.hit.score)

    def examine(self) -> Condition:
        held = self.publish().passages
        means = "keywords and vectors" if self._has_model else "keywords"
        return Condition(
            f"qmd searches the notes by {means}. Passages in its index: {held:,}.", is_behind=False
        )

    def close(self) -> None:
        served, self._served = self._served, None
        if served:
            served.server.close()

    def _index(self, snapshot: Snapshot) -> Published:
        self._program.find()  # before the copy is made in vain
        copies, done = self._folder / "passages", self._folder / "indexed"
        wanted = {
            copies / _collection(_audience(each.unit)) / f"p{key}.md": each.unit
            for key, each in snapshot.passages.items()
        }
        present = set(copies.glob("*/*.md"))
        state = fingerprint(snapshot.digest, self._program.model)
        is_indexed = done.exists() and done.read_text() == state and self._program.index.exists()
        if not (is_indexed and present == wanted.keys()):
            # `update` only marks a passage as gone. A run that was cut short may have left such marks.
            has_leftovers = present - wanted.keys() or (present and not done.exists())
            done.unlink(missing_ok=True)
            copies.mkdir(mode=0o700, parents=True, exist_ok=True)
            for file in present - wanted.keys():
                file.unlink()
            for file in wanted.keys() - present:
                file.parent.mkdir(exist_ok=True)
                draft = copies / "draft"
                draft.write_text(wanted[file].passage, "utf-8")
                draft.replace(file)
            # A collection that has become empty stays listed, or qmd would keep its text.
            self._program.configure(folder for folder in copies.iterdir() if folder.is_dir())
            self._program.run("update")
            if has_leftovers:
                self._program.run("cleanup")
            if self._has_model:
                self._program.run("embed")
            done.write_text(state)
        return Published(len(wanted), len(wanted.keys() - present), len(present - wanted.keys()))


def keyword_queries(text: str, statistics: Statistics) -> list[str]:
    """qmd wants every word of a query in a match, and a question has words that its answer lacks.

    So it gets several to fuse: all of the rarest words, each alone, then pairs. Only letters and digits are
    passed on, so nothing is read as an operator.
    """
    rarity: dict[str, float] = {}
    for token in tokens_of(re.sub(CHINESE_FUNCTION_WORDS, " ", text)):
        for word in map("".join, pairwise(token)) if is_unspaced(token) and len(token) > 1 else [token]:
            if known := [term for term in subject_terms(word) if term in statistics.frequencies]:
                phrase = " ".join(re.findall(r"[^\W_]+", word))
                rarity[f'"{phrase}"'] = max(map(statistics.rarity, known))
    words = sorted(rarity, key=lambda word: -rarity[word])[:_MOST_WORDS]
    queries = [" ".join(words), *words, *map(" ".join, combinations(words, 2))]
    return list(dict.fromkeys(filter(None, queries)))


def _as_prose(text: str) -> str:
    """qmd refuses a line break, and a dash that looks like a negation."""
    return re.sub(r"(?<!\S)-+", "", one_line(text))


def _audience(unit: Unit) -> tuple[str, str | None]:
    return unit.chat, unit.agent


def _collection(audience: tuple[str, str | None]) -> str:
    return f"c{fingerprint(*audience)}"


def _candidate(unit: Unit) -> Candidate:
    return Candidate.of(0, unit, *terms_of(unit.passage))


def _statistics(units: list[Unit]) -> Statistics:
    frequencies = Counter(term for unit in units for term in set(all_terms(unit.passage)))
    return Statistics(len(units), frequencies.total() / max(len(units), 1), frequencies)
