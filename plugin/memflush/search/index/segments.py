"""The postings of all but the newest units, as arrays.

FTS5 scores every match, one row at a time, which takes a good part of a second in a million. So it keeps only
the newest units. Those before are sealed into segments, where numpy adds up the same BM25 for all at once.
No term and no unit is passed over.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from sqlite3 import Row
from typing import Self

import numpy as np
import orjson

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search.index.schema import as_json

UNITS = 16_384
"""How many FTS5 holds before they are sealed."""

_K1, _B = 1.2, 0.75  # as in FTS5
_LEAST_RARITY = 1e-6

# A posting is the unit's distance from the segment's first id, above one byte for the term's weight in it.
_POSTING = np.dtype("<u4")
_WEIGHT_BITS = 8
_FULL_WEIGHT = (1 << _WEIGHT_BITS) - 1
_WIDEST = 1 << 16

_AUDIENCE_NUMBER = np.dtype("<u2")
_SAMPLE_STEP = 32
_CHOSEN = "FROM units WHERE id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Audiences:
    """Who may see each of a run of units, in a form that can be applied to all of them at once."""

    distinct: list[tuple[str, str | None]]
    """Pairs of a chat and an agent."""
    numbers: np.ndarray
    """Which of those each unit has."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str | None]]) -> Self:
        known: dict[tuple[str, str | None], int] = {}
        numbers = np.fromiter((known.setdefault(pair, len(known)) for pair in pairs), _AUDIENCE_NUMBER)
        return cls(list(known), numbers)

    @classmethod
    def from_row(cls, row: Row) -> Self:
        return cls(orjson.loads(row["audiences"]), np.frombuffer(row["members"], _AUDIENCE_NUMBER))

    def columns(self) -> dict[str, bytes]:
        return {"audiences": orjson.dumps(self.distinct), "members": self.numbers.tobytes()}

    def only(self, rows: np.ndarray) -> Self:
        return type(self)(self.distinct, self.numbers[rows])

    def hidden_from(self, viewer: Viewer) -> np.ndarray | None:
        """None if no unit is, as for the owner."""
        is_hidden = [not viewer.sees(chat, agent) for chat, agent in self.distinct]
        return np.array(is_hidden).take(self.numbers) if any(is_hidden) else None


def sealed_through(database: Database) -> int:
    """FTS5 holds the units after this id."""
    return int(database.value("SELECT value FROM state WHERE name = 'sealed'"))


def seal_if_full(database: Database) -> None:
    sealed = sealed_through(database)
    last = database.value("SELECT coalesce(max(id), 0) FROM units")
    if last - sealed < UNITS or database.value("SELECT count(*) FROM units WHERE id > ?", (sealed,)) < UNITS:
        return
    newest = "SELECT id, chat, agent, terms, context FROM units WHERE id > ? ORDER BY id"
    sizes = [len(_terms_in(row)) for row in database.execute(newest, (sealed,))]
    mean_size = max(sum(sizes), 1) / len(sizes)
    for _, rows in groupby(database.execute(newest, (sealed,)), lambda row: (row["id"] - sealed) // _WIDEST):
        _store(database, rows, mean_size)
    database.execute("INSERT INTO postings (postings) VALUES ('delete-all')")
    database.execute("REPLACE INTO state VALUES ('sealed', ?), ('mean size', ?)", (last, mean_size))


def remove(database: Database, ids: Sequence[int]) -> None:
    """Before these units are deleted. A term goes with the last unit that holds it."""
    rows = database.rows(
        f"""SELECT (SELECT max(first) FROM segments WHERE first <= id) AS segment, id, terms, context
            {_CHOSEN} AND id <= ? ORDER BY id""",
        (as_json(ids), sealed_through(database)),
    )
    for first, leaving in groupby(rows, lambda row: row["segment"]):
        stays, terms = np.ones(_WIDEST, bool), set()
        for row in leaving:
            stays[row["id"] - first] = False
            terms.update(_terms_in(row))
        for rowid, term, packed in database.rows(
            """SELECT segment_postings.rowid, term, postings FROM json_each(?)
               CROSS JOIN segment_postings ON term = value AND segment = ?""",
            (as_json(list(terms)), first),
        ):
            postings = np.frombuffer(packed, _POSTING)
            database.execute("DELETE FROM segment_postings WHERE rowid = ?", (rowid,))
            _insert(database, first, {term: postings[stays[postings >> _WEIGHT_BITS]]})
        database.execute(
            """DELETE FROM segments WHERE first = ? AND NOT EXISTS (SELECT 1 FROM units
               WHERE id BETWEEN first AND last AND id NOT IN (SELECT value FROM json_each(?)))""",
            (first, as_json(ids)),
        )


def frequencies(database: Database, terms: Iterable[str]) -> dict[str, int]:
    """In how many sealed units each of the terms is, if in any."""
    rows = database.rows(
        """SELECT term, sum(units) FROM segment_postings
           WHERE term IN (SELECT value FROM json_each(?)) GROUP BY term""",
        (as_json(list(terms)),),
    )
    return dict(map(tuple, rows))


def rarity(found: int, units: int) -> float:
    """The IDF of FTS5."""
    return max(math.log((max(units - found, 0) + 0.5) / (found + 0.5)), _LEAST_RARITY)


def best_matches(
    database: Database, rarities: Mapping[str, float], viewer: Viewer, count: int
) -> dict[int, float]:
    """The best sealed units that the viewer may see, with their scores. Of equals, the newer."""
    lowest, highest = database.rows("SELECT min(first), max(last) FROM segments")[0]
    if lowest is None:
        return {}
    scores = np.zeros(highest - lowest + 1, np.float32)
    for term, worth in rarities.items():
        if rows := database.rows(
            "SELECT segment, units, postings FROM segment_postings WHERE term = ?", (term,)
        ):
            firsts, sizes, packed = zip(*rows, strict=True)
            postings = np.frombuffer(b"".join(packed), _POSTING)
            places = np.repeat(np.array(firsts) - lowest, sizes) + (postings >> _WEIGHT_BITS)
            np.add.at(scores, places, (postings & _FULL_WEIGHT).astype(np.float32) * worth)
    for row in database.execute("SELECT * FROM segments"):
        if (hidden := Audiences.from_row(row).hidden_from(viewer)) is not None:
            scores[row["first"] - lowest : row["last"] - lowest + 1] *= ~hidden
    # The best of a sample set a bar that nearly all others miss, so only a few are left to order.
    bar = np.sort(scores[::_SAMPLE_STEP])[-count:][0] if len(scores) >= count * _SAMPLE_STEP else 0
    places = np.flatnonzero(scores >= bar if bar else scores > 0)
    places = places[np.argsort(scores[places], kind="stable")[-count:]]
    return dict(zip((places + lowest).tolist(), scores[places].tolist(), strict=True))


def scores_of(database: Database, ids: Sequence[int], rarities: Mapping[str, float]) -> dict[int, float]:
    """What these units would score if they were sealed. FTS5 knows a term's rarity only among its own."""
    mean_size = database.value("SELECT value FROM state WHERE name = 'mean size'")
    scores = {}
    for row in database.rows(f"SELECT id, terms, context {_CHOSEN}", (as_json(ids),)):
        terms = _terms_in(row)
        weights = _weights(filter(rarities.__contains__, terms), len(terms) / mean_size)
        scores[row["id"]] = sum(rarities[term] * weight for term, weight in weights.items())
    return scores


def _store(database: Database, rows: Iterable[Row], mean_size: float) -> None:
    postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
    audiences: list[tuple[str, str | None]] = []
    first = 0
    for row in rows:
        first = first or row["id"]
        distance, terms = row["id"] - first, _terms_in(row)
        # An id that is no longer in use has no postings, so any audience will do for it.
        audiences += [(row["chat"], row["agent"])] * (distance + 1 - len(audiences))
        for term, weight in _weights(terms, len(terms) / mean_size).items():
            postings[term].append(distance << _WEIGHT_BITS | weight)
    database.execute(
        "INSERT INTO segments VALUES (:first, :last, :audiences, :members)",
        {"first": first, "last": first + len(audiences) - 1, **Audiences.of(audiences).columns()},
    )
    _insert(database, first, postings)


def _insert(database: Database, first: int, postings: Mapping[str, "array[int] | np.ndarray"]) -> None:
    database.connection.executemany(
        "INSERT INTO segment_postings VALUES (?, ?, ?, ?)",
        (
            (term, first, len(each), np.asarray(each, _POSTING).tobytes())
            for term, each in sorted(postings.items())
            if len(each)
        ),
    )


def _terms_in(row: Row) -> list[str]:
    return f"{row['terms']} {row['context']}".split()


def _weights(terms: Iterable[str], relative_size: float) -> dict[str, int]:
    """The part of BM25 that does not change as the index grows."""
    damping = _K1 * (1 - _B + _B * relative_size)
    return {term: round(_FULL_WEIGHT * n / (n + damping)) or 1 for term, n in Counter(terms).items()}
