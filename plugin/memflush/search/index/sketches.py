"""Vectors at one bit a dimension, which is enough to tell the few of a million that deserve an exact cosine.

A model's vectors crowd around a centre, so their own signs say little. Each is split into the centre, a step
along the centre's direction, which is kept as a number, and the rest, of which only the signs are kept.
All this is done on `turned` vectors. Each sketch in the index stands for a run of units, from the oldest on.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from sqlite3 import Row
from typing import Self

import numpy as np

from memflush.audience import Viewer
from memflush.database import Database
from memflush.search import weights
from memflush.search.index.schema import as_json
from memflush.search.index.segments import Audiences

UNITS = 16_384
"""How many make a sketch. The newest, which are fewer, are searched exactly."""

_TINY = 1e-12
_SLICE_ROWS = 1_024
_SAMPLE_PER_PLACE = 4


@dataclass(frozen=True)
class _Probe:
    """A query, split as the vectors of one sketch are."""

    of_centre: float
    step: float
    rest: np.ndarray
    signs: np.ndarray
    telling: np.ndarray
    """Which of the signs are compared."""
    told: int
    """How many those are."""
    worth_of_a_sign: float


@dataclass(frozen=True)
class Sketch:
    centre: np.ndarray
    steps: np.ndarray
    scales: np.ndarray
    """What the signs of each vector are multiplied by, to stand in for its rest."""
    signs: np.ndarray
    """In 64-bit words, with a column for each vector: numpy is quick only along long rows."""

    @classmethod
    def of(cls, codes: np.ndarray) -> Self:
        slices = np.array_split(codes, len(codes) // _SLICE_ROWS + 1)  # as floats, all at once are large
        mean = turned(np.sum([_unit_length(each).sum(axis=0) for each in slices], axis=0)) / len(codes)
        # Rounded, or the other vectors and their exact mean would give away one that was deleted.
        centre = np.asarray(mean, np.float16).astype(np.float32)
        steps, scales, signs = [], [], []
        for each in slices:
            step, rest = _split(turned(_unit_length(each)) - centre, centre)
            steps.append(step)
            scales.append(np.square(rest).sum(axis=1) / np.abs(rest).sum(axis=1).clip(min=_TINY))
            signs.append(_words(rest > 0))
        return cls(centre, np.concatenate(steps), np.concatenate(scales), np.concatenate(signs).T.copy())

    def only(self, rows: np.ndarray) -> Self:
        return type(self)(self.centre, self.steps[rows], self.scales[rows], self.signs[:, rows])

    def rough_cosines(self, probe: _Probe) -> np.ndarray:
        """By counting the signs that differ from the query's."""
        differing, counts = np.empty(len(self.steps), np.uint64), np.empty(self.signs.shape, np.uint8)
        for signs, asked, mask, count in zip(self.signs, probe.signs, probe.telling, counts, strict=True):
            np.bitwise_xor(signs, asked, out=differing)  # in place, to stay in the processor's cache
            differing &= mask
            np.bitwise_count(differing, out=count)
        agreement = counts.sum(axis=0, dtype=np.min_scalar_type(probe.told)).astype(np.float32)
        agreement -= probe.told / 2
        agreement *= -2 * probe.worth_of_a_sign
        return self._cosines(probe, agreement)

    def close_cosines(self, probe: _Probe) -> np.ndarray:
        """With the query at full precision, at some thirty times the cost."""
        bits = np.unpackbits(self.signs.T.copy().view(np.uint8), axis=1, count=len(probe.rest))
        return self._cosines(probe, 2 * np.einsum("ij,j", bits, probe.rest) - probe.rest.sum())

    def _cosines(self, probe: _Probe, along_signs: np.ndarray) -> np.ndarray:
        along_signs *= self.scales
        along_signs += probe.step * self.steps
        along_signs += probe.of_centre
        return along_signs


def probes(query: np.ndarray, sketches: Sequence[Sketch]) -> list[_Probe]:
    """One for each sketch, all made at once."""
    query, centres = turned(query), np.array([sketch.centre for sketch in sketches])
    steps, rests = _split(query, centres)
    sizes = np.abs(rests)
    telling = sizes >= np.sort(sizes)[:, -round(weights.TELLING_SHARE * len(query)), None]
    worths = np.square(rests).sum(axis=1) / (sizes * telling).sum(axis=1).clip(min=_TINY)
    columns = (np.einsum("ij,j", centres, query), steps, rests, _words(rests > 0), _words(telling))
    return list(map(_Probe, *columns, telling.sum(axis=1).tolist(), worths))


def turned(vectors: np.ndarray) -> np.ndarray:
    """A fixed rotation. It keeps every cosine, and spreads over all the signs what a few dimensions hold."""
    for seed in (b"once", b"twice"):
        coins = np.frombuffer(hashlib.shake_128(seed).digest(vectors.shape[-1]), np.int8)
        spectrum = np.fft.fft(np.where(coins < 0, -vectors, vectors).astype(np.float32), norm="ortho")
        vectors = spectrum.real - spectrum.imag  # Hartley's transform
    return vectors


def _unit_length(codes: np.ndarray) -> np.ndarray:
    vectors = codes.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1))


def _split(vectors: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far they go in the centre's direction, and what is left."""
    direction = centre / np.linalg.norm(centre, axis=-1, keepdims=True).clip(min=_TINY)
    step = np.einsum("...j,...j", vectors, direction)
    return step, vectors - step[..., None] * direction


def _words(bits: np.ndarray) -> np.ndarray:
    padded = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64) * 64), bool)
    padded[..., : bits.shape[-1]] = bits
    return np.packbits(padded, axis=-1).view(np.uint64)


@dataclass(frozen=True)
class Sketched:
    """A run of units."""

    ids: np.ndarray
    audiences: Audiences
    sketch: Sketch


@dataclass(frozen=True)
class _Sifted:
    nearest: list[int]
    """In the order of the runs."""
    others: int
    """How many more the viewer may see."""
    sum_of_others: float
    """Of their rough cosines, whose errors cancel."""


def sift(runs: Sequence[Sketched], query: np.ndarray, viewer: Viewer) -> _Sifted:
    """The few hundred that may be nearest, by two sieves. What the viewer may not see enters neither."""
    visible = [(run, rows) for run in runs if len(rows := _rows_seen(run, viewer))]
    if not visible:
        return _Sifted([], 0, 0)
    asked = probes(query, [run.sketch for run, _ in visible])
    rough = []
    for (run, rows), probe in zip(visible, asked, strict=True):
        values = run.sketch.rough_cosines(probe)
        rough.append(values if len(rows) == len(values) else values[rows])

    bar = _bar(rough, weights.ROUGHLY_NEAREST)
    ids, estimates, close = [], [], []
    for (run, rows), probe, values in zip(visible, asked, rough, strict=True):
        places = np.flatnonzero(values >= bar)
        passed = places if isinstance(rows, range) else rows[places]
        ids.append(run.ids[passed])
        estimates.append(values[places])
        close.append(run.sketch.only(passed).close_cosines(probe))

    chosen = np.sort(np.argsort(np.concatenate(close))[-weights.CLOSELY_NEAREST :])
    return _Sifted(
        nearest=np.concatenate(ids)[chosen].tolist(),
        others=sum(map(len, rough)) - len(chosen),
        sum_of_others=sum(float(values.sum()) for values in rough) - np.concatenate(estimates)[chosen].sum(),
    )


def _rows_seen(run: Sketched, viewer: Viewer) -> np.ndarray | range:
    hidden = run.audiences.hidden_from(viewer)
    return range(len(run.ids)) if hidden is None else np.flatnonzero(~hidden)


def _bar(arrays: Sequence[np.ndarray], count: int) -> float:
    """A value that about `count` of them all reach, going by a sample."""
    step = max(sum(map(len, arrays)) // (_SAMPLE_PER_PLACE * count), 1)
    sample = np.sort(np.concatenate([values[::step] for values in arrays]))
    return float(sample[-max(count // step, 1) :][0])


def sketched_through(database: Database, model: str) -> int:
    return int(database.value("SELECT sketched FROM embedded WHERE model = ?", (model,)) or 0)


def numbers(database: Database, model: str) -> list[int]:
    """Oldest units first. A sketch that changes gets a new number, so what was read under one stays true."""
    rows = database.rows("SELECT number FROM sketches WHERE model = ? ORDER BY last", (model,))
    return [row["number"] for row in rows]


def read(database: Database, number: int) -> Sketched:
    (row,) = database.rows("SELECT * FROM sketches WHERE number = ?", (number,))
    ids = np.frombuffer(row["ids"], np.int64)
    centre, steps, scales = (np.frombuffer(row[name], np.float32) for name in ("centre", "steps", "scales"))
    signs = np.frombuffer(row["signs"], np.uint64).reshape(-1, len(ids))
    return Sketched(ids, Audiences.from_row(row), Sketch(centre, steps, scales, signs))


def vectors_between(database: Database, model: str, first: int, last: int) -> Iterator[Row]:
    return database.execute(
        """SELECT id, chat, agent, vector FROM units CROSS JOIN vectors USING (passage)
           WHERE model = ? AND id BETWEEN ? AND ? ORDER BY id""",
        (model, first, last),
    )


def codes_in(rows: Sequence[Row]) -> np.ndarray:
    return np.frombuffer(b"".join(row["vector"] for row in rows), np.int8).reshape(len(rows), -1)


def extend(database: Database, model: str, embedded: int) -> None:
    """Sketch each full run of the units that have their vectors, which are those up to `embedded`."""
    while embedded - (sketched := sketched_through(database, model)) >= UNITS:
        last = database.value(
            "SELECT id FROM units WHERE id > ? AND id <= ? ORDER BY id LIMIT 1 OFFSET ?",
            (sketched, embedded, UNITS - 1),
        )
        if last is None:
            return
        _make(database, model, sketched + 1, last)
        database.execute("UPDATE embedded SET sketched = ? WHERE model = ?", (last, model))


def remove(database: Database, ids: Sequence[int]) -> None:
    for number, model in database.rows(
        """SELECT number, model FROM sketches
           WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE value BETWEEN first AND last)""",
        (as_json(ids),),
    ):
        old = read(database, number)
        database.execute("DELETE FROM sketches WHERE number = ?", (number,))
        if len(kept := np.flatnonzero(~np.isin(old.ids, ids))):
            rest = Sketched(old.ids[kept], old.audiences.only(kept), old.sketch.only(kept))
            _insert(database, model, rest, was_cut=True)


def remake_cut(database: Database) -> None:
    """A centre is a mean, and so has a trace of the vectors that were removed from around it."""
    for number, *run in database.rows("SELECT number, model, first, last FROM sketches WHERE was_cut"):
        with database.transaction():
            if database.execute("DELETE FROM sketches WHERE number = ?", (number,)).rowcount:
                _make(database, *run)


def _make(database: Database, model: str, first: int, last: int) -> None:
    if rows := list(vectors_between(database, model, first, last)):
        ids = np.array([row["id"] for row in rows], np.int64)
        audiences = Audiences.of((row["chat"], row["agent"]) for row in rows)
        _insert(database, model, Sketched(ids, audiences, Sketch.of(codes_in(rows))), was_cut=False)


def _insert(database: Database, model: str, run: Sketched, *, was_cut: bool) -> None:
    arrays = {"ids": run.ids, **vars(run.sketch)}
    row = {"model": model, "first": int(run.ids[0]), "last": int(run.ids[-1]), "was_cut": was_cut}
    row |= run.audiences.columns() | {name: values.tobytes() for name, values in arrays.items()}
    database.execute(f"INSERT INTO sketches ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
