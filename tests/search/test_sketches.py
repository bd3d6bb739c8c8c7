"""Sketches, on vectors that crowd around a centre and in clusters, as a model's do."""

import numpy as np
import pytest

from memflush.audience import OWNER, Viewer
from memflush.models.encoders.embedder import normalised
from memflush.search import weights
from memflush.search.index.segments import Audiences
from memflush.search.index.sketches import Sketch, Sketched, probes, sift


def run_of(vectors, first, chats):
    codes = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return Sketched(
        first + np.arange(len(codes)), Audiences.of((chat, None) for chat in chats), Sketch.of(codes)
    )


@pytest.mark.parametrize("width", [200, 384])
@pytest.mark.parametrize("viewer", [OWNER, Viewer(frozenset(["odd"]))])
def test_the_nearest_pass_both_sieves_and_the_mean_is_kept(monkeypatch, width, viewer):
    monkeypatch.setattr(weights, "ROUGHLY_NEAREST", 400)
    monkeypatch.setattr(weights, "CLOSELY_NEAREST", 100)
    random = np.random.default_rng(0)
    topics = random.normal(size=(100, width)) + 3 * random.normal(size=width)
    vectors = normalised(topics[random.integers(100, size=6_020)] + random.normal(size=(6_020, width)))
    vectors, queries = vectors[:6_000], vectors[6_000:]
    runs = [
        run_of(vectors[first : first + 2_000], first, ["even", "odd"] * 1_000) for first in (0, 2_000, 4_000)
    ]
    seen = np.arange(6_000) if viewer is OWNER else np.arange(1, 6_000, 2)

    for query in queries:
        cosines, sifted = vectors @ query, sift(runs, query, viewer)
        assert set(seen[np.argsort(cosines[seen])[-5:]]) <= set(sifted.nearest) <= set(seen)
        assert (len(sifted.nearest), sifted.others) == (100, len(seen) - 100)
        mean = (cosines[sifted.nearest].sum() + sifted.sum_of_others) / len(seen)
        assert mean == pytest.approx(cosines[seen].mean(), abs=0.003)


@pytest.mark.parametrize("value", [0, 127])
def test_vectors_that_are_all_alike_have_their_cosine(value):
    sketch = Sketch.of(np.full((3, 4), value, np.int8))
    (probe,) = probes(np.full(4, 0.5, np.float32), [sketch])
    assert sketch.rough_cosines(probe) == pytest.approx([value / 127] * 3, abs=0.001)
    assert sketch.close_cosines(probe) == pytest.approx([value / 127] * 3, abs=0.001)
