"""Vectors at one bit a dimension, which is enough to tell the few that deserve an exact cosine.

A model's vectors crowd around a centre, so their own signs say little. Each is split into the centre, a step
along the centre's direction, which is kept as a number, and the rest, of which only the signs are kept.
All this is done on `turned` vectors.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

_TINY = 1e-12
_SLICE_ROWS = 1_024
_TELLING_SHARE = 0.6
"""Of a query's dimensions. In the others it is so near zero that its sign would only add noise."""


@dataclass(frozen=True)
class Probe:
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

    def rough_cosines(self, probe: Probe) -> np.ndarray:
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

    def close_cosines(self, probe: Probe) -> np.ndarray:
        """With the query at full precision, at some thirty times the cost."""
        bits = np.unpackbits(self.signs.T.copy().view(np.uint8), axis=1, count=len(probe.rest))
        return self._cosines(probe, 2 * np.einsum("ij,j", bits, probe.rest) - probe.rest.sum())

    def _cosines(self, probe: Probe, along_signs: np.ndarray) -> np.ndarray:
        along_signs *= self.scales
        along_signs += probe.step * self.steps
        along_signs += probe.of_centre
        return along_signs


def probes(query: np.ndarray, sketches: Sequence[Sketch]) -> list[Probe]:
    """One for each sketch, all made at once."""
    query, centres = turned(query), np.array([sketch.centre for sketch in sketches])
    steps, rests = _split(query, centres)
    sizes = np.abs(rests)
    telling = sizes >= np.sort(sizes)[:, -round(_TELLING_SHARE * len(query)), None]
    worths = np.square(rests).sum(axis=1) / (sizes * telling).sum(axis=1).clip(min=_TINY)
    columns = (np.einsum("ij,j", centres, query), steps, rests, _words(rests > 0), _words(telling))
    return list(map(Probe, *columns, telling.sum(axis=1).tolist(), worths))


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
