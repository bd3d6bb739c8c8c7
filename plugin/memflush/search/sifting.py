"""From the sketches of a million vectors to the few hundred that may be the nearest, in two sieves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memflush.audience import Viewer
from memflush.search.audiences import Audiences
from memflush.search.sketch import Sketch, turned

ROUGHLY_NEAREST = 8_192
"""How many get a closer look."""
CLOSELY_NEAREST = 600
"""How many of those are worth reading from the index."""

_SAMPLE_PER_PLACE = 10


@dataclass(frozen=True)
class Sketched:
    """A run of units."""

    ids: np.ndarray
    audiences: Audiences
    sketch: Sketch


@dataclass(frozen=True)
class Sifted:
    nearest: list[int]
    """In the order of the runs."""
    others: int
    """How many more the viewer may see."""
    sum_of_others: float
    """Of their rough cosines, whose errors cancel."""


def sift(runs: Sequence[Sketched], query: np.ndarray, viewer: Viewer) -> Sifted:
    """What the viewer may not see is left out first, so it takes no place in either sieve."""
    visible = [(run, seen) for run in runs if (seen := run.audiences.seen_by(viewer)).any()]
    if not visible:
        return Sifted([], 0, 0)
    query = turned(query)
    rough = [run.sketch.rough_cosines(query)[seen] for run, seen in visible]

    ids, estimates, close = [], [], []
    for (run, seen), values, places in zip(visible, rough, _best_of(rough, ROUGHLY_NEAREST), strict=True):
        rows = places if len(values) == len(seen) else np.flatnonzero(seen)[places]
        ids.append(run.ids[rows])
        estimates.append(values[places])
        close.append(run.sketch.only(rows).close_cosines(query))

    chosen = _best(np.concatenate(close), CLOSELY_NEAREST)
    return Sifted(
        nearest=np.concatenate(ids)[chosen].tolist(),
        others=sum(map(len, rough)) - len(chosen),
        sum_of_others=sum(float(values.sum()) for values in rough) - np.concatenate(estimates)[chosen].sum(),
    )


def _best_of(arrays: Sequence[np.ndarray], count: int) -> list[np.ndarray]:
    """Where in each array the highest values of them all are."""
    places = _best(np.concatenate(arrays), count)
    starts = np.cumsum([0, *map(len, arrays[:-1])])
    shares = np.split(places, places.searchsorted(starts[1:]))
    return [share - start for share, start in zip(shares, starts, strict=True)]


def _best(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest values, ascending."""
    if len(values) <= count:
        return np.arange(len(values))
    # The best of a sample set a bar that most others miss, so only a few are left to order.
    sample = values[:: max(len(values) // (_SAMPLE_PER_PLACE * count), 1)]
    places = np.flatnonzero(values >= np.partition(sample, -count)[-count])
    return np.sort(places[np.argpartition(values[places], -count)[-count:]])
